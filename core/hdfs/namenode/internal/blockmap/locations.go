package blockmap

import (
	"iter"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/internal/idtable"
)

// usual is how many replicas of a block are stored compactly.
const usual = 4

// nodeID counts the DataNodes from 1, in the order in which this member heard of them.
type nodeID uint16

type replica struct {
	node   *node
	stamp  uint64
	length int64
	state  hdfs.ReplicaState
}

// settled is finished replicas that are alike, as nearly all are.
type settled struct {
	stamp  uint64
	length int64
	nodes  [usual]nodeID
}

// locations is every replica that has been reported, by block. There is no index by node: that
// would cost more than all the rest, and a walk through the table is quick.
type locations struct {
	byID    []*node
	settled idtable.Table[hdfs.BlockID, settled] // has every block that has a replica
	others  idtable.Table[hdfs.BlockID, []replica]
}

// of appends a block's replicas to a list.
func (l *locations) of(id hdfs.BlockID, list []replica) []replica {
	s := l.settled.At(id)
	for _, n := range s.nodes {
		if n != 0 {
			list = append(list, replica{l.byID[n-1], s.stamp, s.length, hdfs.ReplicaState_FINAL})
		}
	}
	return append(list, l.others.At(id)...)
}

// on returns a node's replica of a block, whose state is GONE if it has none.
func (l *locations) on(n *node, id hdfs.BlockID) replica {
	for _, r := range l.of(id, make([]replica, 0, usual)) {
		if r.node == n {
			return r
		}
	}
	return replica{node: n}
}

// set records a node's replica, and reports whether that is news.
func (l *locations) set(id hdfs.BlockID, r replica) bool {
	list := l.of(id, make([]replica, 0, usual))
	if i := slices.IndexFunc(list, func(old replica) bool { return old.node == r.node }); i >= 0 {
		if list[i] == r {
			return false
		}
		r.node.blocks, r.node.used = r.node.blocks-1, r.node.used-list[i].length
		list = slices.Delete(list, i, i+1)
	} else if r.state == hdfs.ReplicaState_GONE {
		return false
	}
	if r.state != hdfs.ReplicaState_GONE {
		list, r.node.blocks, r.node.used = append(list, r), r.node.blocks+1, r.node.used+r.length
	}
	l.store(id, list)
	return true
}

func (l *locations) store(id hdfs.BlockID, list []replica) {
	var (
		s      settled
		count  int
		others []replica
	)
	for _, r := range list {
		if r.state == hdfs.ReplicaState_FINAL && count < usual && (count == 0 || r.stamp == s.stamp && r.length == s.length) {
			s.stamp, s.length, s.nodes[count], count = r.stamp, r.length, r.node.id, count+1
		} else {
			others = append(others, r)
		}
	}
	if len(list) > 0 {
		l.settled.Set(id, s)
	} else {
		l.settled.Delete(id)
	}
	if others != nil {
		l.others.Set(id, others)
	} else {
		l.others.Delete(id)
	}
}

// held yields the blocks from one id on, and for each whether some such node has a replica. The
// loop must not change the locations.
func (l *locations) held(from hdfs.BlockID, by func(*node) bool) iter.Seq2[hdfs.BlockID, bool] {
	return func(yield func(hdfs.BlockID, bool) bool) {
		for id, s := range l.settled.From(from) {
			held := l.others.Len() > 0 && slices.ContainsFunc(l.others.At(id), func(r replica) bool { return by(r.node) })
			for _, n := range s.nodes {
				held = held || n != 0 && by(l.byID[n-1])
			}
			if !yield(id, held) {
				return
			}
		}
	}
}

// walk yields the blocks and groups that some such node holds any of, in batches, between which the locations may change.
func (l *locations) walk(by func(*node) bool) iter.Seq[[]hdfs.BlockID] {
	return func(yield func([]hdfs.BlockID) bool) {
		for from, more := hdfs.BlockID(0), true; more; {
			var ids []hdfs.BlockID
			seen := 0
			more = false
			for id, held := range l.held(from, by) {
				if seen++; len(ids) == Batch || seen > 32*Batch {
					from, more = id, true
					break
				} else if held && (len(ids) == 0 || ids[len(ids)-1] != id.Whole()) {
					ids = append(ids, id.Whole())
				}
			}
			if !yield(ids) {
				return
			}
		}
	}
}
