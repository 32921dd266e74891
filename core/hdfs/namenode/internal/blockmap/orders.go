package blockmap

import (
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
)

const (
	// maxDeletes bounds the deletions that a DataNode has in hand.
	maxDeletes = 10_000
	// leastUrgent is the rank of a copy that only balances, or that has failed several times.
	leastUrgent = 3
)

// work is what the leader has planned for a node. A DataNode takes up its orders before its next
// heartbeat or never, so that heartbeat says what became of them.
type work struct {
	// queued copies, most urgent first.
	queued  [leastUrgent + 1][]hdfs.BlockID
	copying []hdfs.BlockID
	// condemned replicas are judged once more before they are ordered deleted.
	condemned, deleting blockSet
}

func (m *Map) planCopy(id hdfs.BlockID, to *node, urgency int) {
	to.work.queued[urgency], m.leader.targets[id] = append(to.work.queued[urgency], id), append(m.leader.targets[id], to)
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
	setbacks[id] = setback{failures + 1, m.Clock.Now().Add(min(m.Settings.Heartbeat*(1<<min(failures, 16)-1), m.Settings.DeadAfter)), n}
}

func (m *Map) dropCopies(n *node) {
	w := &n.work
	for _, id := range slices.Concat(append(w.queued[:], w.copying)...) {
		m.endCopy(n, id)
	}
	w.queued, w.copying = [leastUrgent + 1][]hdfs.BlockID{}, nil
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
	if n.unwritable || n.leaving {
		m.dropCopies(n)
	}
	for id := range w.deleting.all() {
		m.suspect(id)
	}
	w.deleting = nil
	for _, id := range beat.Trimming {
		w.deleting.add(hdfs.BlockID(id))
	}
	orders := &hdfs.Orders{Term: m.leader.term}
	if !n.reported || m.Namespace.SafeMode() {
		return orders
	}
	m.deletions(n, orders, maxDeletes-len(beat.Trimming))
	orders.Copy = m.copies(n, m.Settings.CopyStreams-len(beat.Copying))
	return orders
}

// deletions is the only place where a replica is ordered deleted. It goes by the state that has
// been committed and the reports that have come, as they are now.
func (m *Map) deletions(n *node, orders *hdfs.Orders, room int) {
	for id := range n.work.condemned.all() {
		if len(orders.Delete)+len(orders.Trim) >= room {
			break
		}
		n.work.condemned.remove(id)
		r := m.locations.on(n, id)
		if r.state == hdfs.ReplicaState_GONE || n.work.deleting.has(id) {
			continue
		}
		block, exists := m.Namespace.Block(id)
		switch {
		case m.unwanted(id, r):
			if exists {
				m.Probe.Hit(probe.BadReplicaDeleted)
			}
		case exists && block.Building == nil && r.counts(block) && m.spare(block, n):
			if m.Probe.Hit(probe.ExcessTrimmed); m.leader.moves.At(id).from == n {
				m.Probe.Hit(probe.BlockMoved)
			}
		default:
			m.suspect(id)
			continue
		}
		n.work.deleting.add(id)
		if exists && r.matches(block) {
			orders.Trim = append(orders.Trim, m.Readable(block, n.host.Place()))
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
			_, moving := m.leader.moves.Get(id)
			if holders := m.holders(block); !exists || block.Building != nil || slices.Contains(holders, n) || !moving && m.lacking(block, places(holders)) == 0 {
				m.endCopy(n, id)
				continue
			}
			m.Probe.Hit(probe.CopyOrdered)
			blocks, w.copying = append(blocks, m.sources(block, n)), append(w.copying, id)
		}
	}
	return blocks
}
