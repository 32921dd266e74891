package blockmap

import (
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
)

// maxDeletes bounds the deletions that a DataNode has in hand.
const maxDeletes = 10_000

// work is what the leader has planned for a node. A DataNode takes up its orders before its next
// heartbeat or never, so that heartbeat says what became of them.
type work struct {
	// queued copies, most urgent first.
	queued  [4][]hdfs.BlockID
	copying []hdfs.BlockID
	// condemned replicas are judged once more before they are ordered deleted.
	condemned, deleting blockSet
}

// enqueue ranks a block by its good replicas. Each copy of it that has failed moves it back, or
// blocks that cannot be saved would keep those that can waiting for ever.
func (w *work) enqueue(id hdfs.BlockID, good, failures int) {
	urgency := min(min(good, 2)+failures, len(w.queued)-1)
	w.queued[urgency] = append(w.queued[urgency], id)
}

func (m *Map) endCopy(n *node, id hdfs.BlockID) {
	targets := m.leader.targets
	if targets[id] = slices.DeleteFunc(targets[id], func(other *node) bool { return other == n }); len(targets[id]) == 0 {
		delete(targets, id)
	}
	m.suspect(id)
}

// noteCopy remembers whether a copy that is over has failed.
func (m *Map) noteCopy(n *node, id hdfs.BlockID) {
	setbacks := m.leader.setbacks
	if block, exists := m.Namespace.Block(id); !exists || slices.Contains(m.holders(block), n) {
		delete(setbacks, id)
		return
	}
	m.Probe.Hit(probe.CopyFailed)
	failures := setbacks[id].failures
	setbacks[id] = setback{failures + 1, m.Clock.Now().Add(min(m.Settings.Heartbeat*(1<<min(failures, 16)-1), m.Settings.DeadAfter))}
}

func (m *Map) dropCopies(n *node) {
	w := &n.work
	for _, id := range slices.Concat(append(w.queued[:], w.copying)...) {
		m.endCopy(n, id)
	}
	w.queued, w.copying = [4][]hdfs.BlockID{}, nil
}

func (m *Map) orders(n *node, beat *hdfs.Heartbeat) *hdfs.Orders {
	w := &n.work
	w.copying = slices.DeleteFunc(w.copying, func(id hdfs.BlockID) bool {
		over := !slices.Contains(beat.Copying, uint64(id))
		if over {
			m.noteCopy(n, id)
			m.endCopy(n, id)
		}
		return over
	})
	if n.unwritable {
		m.dropCopies(n)
	}
	for _, id := range env.SortedKeys(w.deleting) {
		m.suspect(id)
	}
	w.deleting = nil
	for _, id := range beat.Trimming {
		w.deleting.add(hdfs.BlockID(id))
	}
	orders := &hdfs.Orders{Term: m.leader.term}
	m.deletions(n, orders)
	orders.Copy = m.copies(n, m.Settings.CopyStreams-len(beat.Copying))
	return orders
}

// deletions is the only place where a replica is ordered deleted. It goes by the state that has
// been committed and the reports that have come, as they are now.
func (m *Map) deletions(n *node, orders *hdfs.Orders) {
	for id := range env.Sorted(n.work.condemned) {
		if len(n.work.deleting) >= maxDeletes {
			break
		}
		delete(n.work.condemned, id)
		i := slices.IndexFunc(m.replicas[id], func(r replica) bool { return r.node == n })
		if _, begun := n.work.deleting[id]; begun || i < 0 {
			continue
		}
		r := m.replicas[id][i]
		block, exists := m.Namespace.Block(id)
		switch {
		case m.unwanted(id, r):
			if exists {
				m.Probe.Hit(probe.BadReplicaDeleted)
			}
		case exists && r.counts(block) && m.spare(block, n):
			m.Probe.Hit(probe.ExcessTrimmed)
		default:
			m.suspect(id)
			continue
		}
		n.work.deleting.add(id)
		if exists && r.matches(block) {
			orders.Trim = append(orders.Trim, m.Locate(block, n.host.Place()))
		} else {
			orders.Delete = append(orders.Delete, &hdfs.Block{Id: uint64(id), Stamp: r.stamp})
		}
	}
}

// copies returns the most urgent of a node's queued copies that are still needed.
func (m *Map) copies(n *node, room int) (blocks []*hdfs.LocatedBlock) {
	w := &n.work
	for urgency := range w.queued {
		for queue := &w.queued[urgency]; len(*queue) > 0 && len(blocks) < room; *queue = (*queue)[1:] {
			id := (*queue)[0]
			block, exists := m.Namespace.Block(id)
			if holders := m.holders(block); !exists || slices.Contains(holders, n) || m.lacking(block, places(holders)) == 0 {
				m.endCopy(n, id)
				continue
			}
			m.Probe.Hit(probe.CopyOrdered)
			blocks, w.copying = append(blocks, m.Locate(block, n.host.Place())), append(w.copying, id)
		}
	}
	return blocks
}
