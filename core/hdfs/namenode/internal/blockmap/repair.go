package blockmap

import (
	"iter"
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/internal/idtable"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/topology"
)

// leader is what a member knows only while it leads.
type leader struct {
	term uint64
	// suspects wait to be judged. Starved blocks were, and lack a node to be copied to.
	suspects, starved blockSet
	retryStarved      bool
	// suspectNodes are those all of whose blocks wait to be judged.
	suspectNodes map[*node]bool
	// young blocks were just finished on nodes whose reports may still be on their way.
	young map[hdfs.BlockID]youth
	// targets are the nodes that are to copy a block, or are copying it.
	targets  map[hdfs.BlockID][]*node
	setbacks map[hdfs.BlockID]setback

	moves idtable.Table[hdfs.BlockID, move]
	// Where the balancer goes on, and how many blocks in a row it could not move.
	balanceFrom hdfs.BlockID
	unmoved     int
}

// setback is how many copies of a block have failed in a row, and when to try again.
type setback struct {
	failures int
	retry    env.Instant
	by       *node // the last to fail
}

type youth struct {
	pipeline []string
	until    env.Instant
}

// Lead begins a term as leader, in which every block is judged afresh.
func (m *Map) Lead(term uint64) {
	m.leader = &leader{
		term: term, young: map[hdfs.BlockID]youth{},
		targets: map[hdfs.BlockID][]*node{}, setbacks: map[hdfs.BlockID]setback{},
	}
	for _, n := range m.nodes {
		n.work = work{}
		m.suspectAllOn(n)
	}
}

// Leads reports whether a term as leader has begun and not ended.
func (m *Map) Leads() bool { return m.leader != nil }

// Follow ends a term as leader, unless a later one has begun.
func (m *Map) Follow(term uint64) {
	if m.leader != nil && m.leader.term == term {
		m.leader = nil
		for _, n := range m.nodes {
			n.work = work{}
		}
	}
}

func (m *Map) suspect(id hdfs.BlockID) {
	if m.leader != nil {
		m.leader.suspects.add(id.Whole())
	}
}

func (m *Map) suspectAllOn(n *node) {
	if l := m.leader; l != nil && l.suspectNodes == nil {
		l.suspectNodes = map[*node]bool{n: true}
	} else if l != nil {
		l.suspectNodes[n] = true
	}
}

// Finished implements namespace.Observer.
func (m *Map) Finished(id hdfs.BlockID, pipeline []string) {
	if m.leader != nil {
		m.leader.young[id] = youth{pipeline, m.Clock.Now().Add(m.Settings.StaleAfter)}
		m.suspect(id)
	}
}

// Changed implements namespace.Observer.
func (m *Map) Changed(id hdfs.BlockID) { m.suspect(id) }

// unreported returns the live nodes that wrote a young block and have yet to say so.
func (m *Map) unreported(block namespace.Block) (nodes []*node) {
	if m.leader == nil || block.Building != nil {
		return nil
	}
	for _, name := range m.leader.young[block.ID].pipeline {
		n := m.node(name)
		if n != nil && n.liveness != dead && !slices.ContainsFunc(m.replicas(block.ID), func(r replica) bool {
			return r.node == n && r.matches(block) && r.state != hdfs.ReplicaState_WRITING
		}) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Suspects yields the blocks that are due to be judged in batches, and forgets them. Between
// batches anything may change.
func (m *Map) Suspects() iter.Seq[[]hdfs.BlockID] {
	return func(yield func([]hdfs.BlockID) bool) {
		l := m.leader
		if l == nil || len(l.suspects)+len(l.suspectNodes) == 0 && !l.retryStarved || m.Starting() || m.Namespace.SafeMode() {
			return
		}
		due, nodes := []blockSet{l.suspects}, l.suspectNodes
		if l.suspects, l.suspectNodes = nil, nil; l.retryStarved {
			due, l.starved, l.retryStarved = append(due, l.starved), nil, false
		}
		var ids []hdfs.BlockID
		for _, set := range due {
			for id := range set.all() {
				if ids = append(ids, id); len(ids) == Batch {
					if !yield(ids) {
						return
					}
					ids = ids[:0]
				}
			}
		}
		if yield(ids) && len(nodes) > 0 {
			m.locations.walk(func(n *node) bool { return nodes[n] })(yield)
		}
	}
}

// Judge plans the copies and the deletions that a block needs. They go out with heartbeats.
func (m *Map) Judge(id hdfs.BlockID) {
	if m.leader == nil {
		return
	} else if id.Coded() {
		m.judgeGroup(id.Whole())
	} else if block, unwell := m.review(id); unwell {
		m.planCopies(block)
		m.planTrim(block)
	}
}

// review condemns the replicas of a block or a shard that are of no use, and reports whether it may need more.
func (m *Map) review(id hdfs.BlockID) (_ namespace.Block, unwell bool) {
	l := m.leader
	block, exists := m.Namespace.Block(id)
	if y, ok := l.young[id]; ok && exists && m.Clock.Now() < y.until && len(m.unreported(block)) > 0 {
		m.suspect(id)
	} else if ok {
		delete(l.young, id)
	}
	l.starved.remove(id)
	if l.moves.Len() > 0 && len(l.targets[id]) == 0 && (!exists || block.Building != nil || m.Replicas(block) <= m.Namespace.Replication(block) && !l.moves.At(id).trimming(id)) {
		l.moves.Delete(id)
	}
	if exists && (block.Building != nil || m.well(block)) {
		return block, false
	}
	for _, r := range m.replicas(id) {
		if r.node.liveness != dead && m.unwanted(id, r) {
			r.node.work.condemned.add(id)
		}
	}
	if !exists {
		delete(l.setbacks, id)
	}
	return block, exists
}

// well reports whether a finished block has just the replicas that it should. It is the quick way
// past nearly every block.
func (m *Map) well(block namespace.Block) bool {
	have := make([]topology.Place, 0, usual)
	for _, r := range m.replicas(block.ID) {
		if !r.counts(block) {
			return false
		}
		have = append(have, r.node.host.Place())
	}
	return len(have) == m.Namespace.Replication(block) && topology.CountRacks(have) >= m.Policy.Racks(len(have))
}

// lacking returns how many more replicas a block needs than those at the given places.
func (m *Map) lacking(block namespace.Block, have []topology.Place) int {
	replication := m.Namespace.Replication(block)
	if len(have) < replication {
		return replication - len(have)
	}
	if topology.CountRacks(have) < m.Policy.Racks(replication) {
		return 1
	}
	return 0
}

// good returns the holders of a block, and those in service that are about to say that they are.
func (m *Map) good(block namespace.Block) []*node {
	return append(m.holders(block), slices.DeleteFunc(m.unreported(block), func(n *node) bool { return n.leaving })...)
}

func (m *Map) planCopies(block namespace.Block) {
	good := m.good(block)
	have := places(good)
	for _, n := range m.leader.targets[block.ID] {
		if !slices.Contains(good, n) {
			have = append(have, n.host.Place())
		}
	}
	want := m.lacking(block, have)
	if want == 0 || len(good) == 0 && len(m.Locate(block, topology.Place{}).Hosts) == 0 {
		return // a report or a revival will bring the block up again
	}
	setback := m.leader.setbacks[block.ID]
	if m.Clock.Now() < setback.retry {
		m.suspect(block.ID)
		return
	}
	chosen := m.choose(placement.Request{Have: have, Replication: m.Namespace.Replication(block)}, want)
	if len(have) >= m.Namespace.Replication(block) { // only another rack helps
		chosen = slices.DeleteFunc(chosen, func(n *node) bool {
			return topology.CountRacks(append(have, n.host.Place())) == topology.CountRacks(have)
		})
	}
	if len(chosen) < want {
		m.leader.starved.add(block.ID)
	}
	// Each copy that has failed moves a block back, or those that cannot be saved would keep the rest waiting.
	for _, n := range chosen {
		m.planCopy(block.ID, n, min(min(max(len(good)-1, 0), leastUrgent-1)+setback.failures, leastUrgent))
	}
}

// keepers returns the holders of a block, other than one, that are known to have it now. A holder
// that has not reported in this term may have been told to delete it by an earlier leader.
func (m *Map) keepers(block namespace.Block, except *node) []*node {
	return slices.DeleteFunc(m.holders(block), func(n *node) bool {
		return n == except || !n.reported || n.term != m.leader.term || m.Clock.Now().Sub(n.heard) >= m.Settings.StaleAfter
	})
}

// unwanted reports whether a replica is of a freed block, or is bad and has been made up for.
func (m *Map) unwanted(id hdfs.BlockID, r replica) bool {
	block, exists := m.Namespace.Block(id)
	switch {
	case !m.Namespace.Issued(id, r.stamp):
		return false
	case !exists:
		return true
	case block.Building != nil || r.state == hdfs.ReplicaState_FINAL && r.matches(block):
		return false
	case r.stamp > block.Stamp: // of an append that was undone; its node can take no copy until it has gone
		return m.Replicas(block) > 0
	case r.state == hdfs.ReplicaState_WRITING && r.stamp == block.Stamp:
		return false // the report that it is finished may be on its way
	}
	return m.Replicas(block) >= m.Namespace.Replication(block)
}

// spare reports whether a block is as safe as it should be without one of its good replicas.
func (m *Map) spare(block namespace.Block, n *node) bool {
	replication, rest := m.Namespace.Replication(block), places(m.keepers(block, n))
	racks := min(m.Policy.Racks(replication), topology.CountRacks(places(m.holders(block))))
	return len(rest) >= replication && topology.CountRacks(rest) >= racks
}

// planTrim condemns one excess replica, on the node that the balancer chose or else the fullest, if that can spare it.
func (m *Map) planTrim(block namespace.Block) {
	holders := m.holders(block)
	if len(holders) <= m.Namespace.Replication(block) {
		return
	}
	m.suspect(block.ID) // until the excess is gone
	var victim *node
	moved := m.leader.moves.At(block.ID).from
	for _, n := range holders {
		if n.liveness == fresh && m.spare(block, n) && (victim == nil || n == moved || victim != moved && n.fullness() > victim.fullness()) {
			victim = n
		}
	}
	if victim == nil {
		m.Probe.Hit(probe.TrimDeferred)
		return
	}
	victim.work.condemned.add(block.ID)
}
