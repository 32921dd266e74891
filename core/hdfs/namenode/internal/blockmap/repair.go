package blockmap

import (
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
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
	// young blocks were just finished on nodes whose reports may still be on their way.
	young map[hdfs.BlockID]youth
	// targets are the nodes that are to copy a block, or are copying it.
	targets  map[hdfs.BlockID][]*node
	setbacks map[hdfs.BlockID]setback
}

// setback is how many copies of a block have failed in a row, and when to try again.
type setback struct {
	failures int
	retry    env.Instant
}

type youth struct {
	pipeline []string
	until    env.Instant
}

// Lead begins a term as leader, in which every block is judged afresh.
func (m *Map) Lead(term uint64) {
	m.leader = &leader{
		term: term, suspects: blockSet{}, starved: blockSet{}, young: map[hdfs.BlockID]youth{},
		targets: map[hdfs.BlockID][]*node{}, setbacks: map[hdfs.BlockID]setback{},
	}
	for _, n := range m.nodes {
		n.work = work{}
	}
	for _, id := range env.SortedKeys(m.replicas) {
		m.suspect(id)
	}
}

// Follow ends a term as leader, unless a later one has begun.
func (m *Map) Follow(term uint64) {
	if m.leader != nil && m.leader.term == term {
		m.leader = nil
	}
}

func (m *Map) suspect(id hdfs.BlockID) {
	if m.leader != nil {
		m.leader.suspects[id] = struct{}{}
	}
}

// Finished implements namespace.Observer.
func (m *Map) Finished(id hdfs.BlockID, pipeline []string) {
	if m.leader != nil {
		m.leader.young[id] = youth{pipeline, m.Clock.Now().Add(m.Settings.StaleAfter)}
		m.suspect(id)
	}
}

// Freed implements namespace.Observer.
func (m *Map) Freed(id hdfs.BlockID) { m.suspect(id) }

// unreported returns the live nodes that wrote a young block and have yet to say so.
func (m *Map) unreported(block namespace.Block) (nodes []*node) {
	if m.leader == nil {
		return nil
	}
	for _, name := range m.leader.young[block.ID].pipeline {
		n := m.node(name)
		if n != nil && n.liveness != dead && !slices.ContainsFunc(m.replicas[block.ID], func(r replica) bool {
			return r.node == n && r.matches(block) && r.state != hdfs.ReplicaState_WRITING
		}) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Suspects returns the blocks that are due to be judged, and forgets them.
func (m *Map) Suspects() []hdfs.BlockID {
	l := m.leader
	if l == nil || len(l.suspects) == 0 && !l.retryStarved || m.SafeMode() {
		return nil
	}
	ids := env.SortedKeys(l.suspects)
	if l.retryStarved {
		ids, l.starved, l.retryStarved = append(ids, env.SortedKeys(l.starved)...), blockSet{}, false
	}
	l.suspects = blockSet{}
	return ids
}

// Judge plans the copies and the deletions that a block needs. They go out with heartbeats.
func (m *Map) Judge(id hdfs.BlockID) {
	l := m.leader
	if l == nil {
		return
	}
	block, exists := m.Namespace.Block(id)
	if y, ok := l.young[id]; ok && exists && m.Clock.Now() < y.until && len(m.unreported(block)) > 0 {
		m.suspect(id)
	} else {
		delete(l.young, id)
	}
	delete(l.starved, id)
	if exists && block.Building != nil {
		return
	}
	if exists {
		m.planCopies(block)
	} else {
		delete(l.setbacks, id)
	}
	for _, r := range m.replicas[id] {
		if r.node.liveness != dead && m.unwanted(id, r) {
			r.node.work.condemned.add(id)
		}
	}
	if exists {
		m.planTrim(block)
	}
}

func (m *Map) replication(block namespace.Block) int {
	return int(m.Namespace.Inode(block.File).Replication)
}

// lacking returns how many more replicas a block needs than those at the given places.
func (m *Map) lacking(block namespace.Block, have []topology.Place) int {
	replication := m.replication(block)
	if len(have) < replication {
		return replication - len(have)
	}
	if topology.CountRacks(have) < m.Policy.Racks(replication) {
		return 1
	}
	return 0
}

func (m *Map) planCopies(block namespace.Block) {
	good := append(m.holders(block), m.unreported(block)...)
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
	chosen := m.choose(placement.Request{Have: have}, want)
	if len(have) >= m.replication(block) { // only another rack helps
		chosen = slices.DeleteFunc(chosen, func(n *node) bool {
			return topology.CountRacks(append(have, n.host.Place())) == topology.CountRacks(have)
		})
	}
	if len(chosen) < want {
		m.leader.starved[block.ID] = struct{}{}
	}
	for _, n := range chosen {
		n.work.enqueue(block.ID, len(good), setback.failures)
		m.leader.targets[block.ID] = append(m.leader.targets[block.ID], n)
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
	case !exists:
		return m.Namespace.Issued(id)
	case block.Building != nil || r.stamp > block.Stamp || r.state == hdfs.ReplicaState_FINAL && r.matches(block):
		return false
	case r.state == hdfs.ReplicaState_WRITING && r.stamp == block.Stamp:
		return false // the report that it is finished may be on its way
	}
	return m.Replicas(block) >= m.replication(block)
}

// spare reports whether a block is as safe as it should be without one of its good replicas.
func (m *Map) spare(block namespace.Block, n *node) bool {
	replication, rest := m.replication(block), places(m.keepers(block, n))
	racks := min(m.Policy.Racks(replication), topology.CountRacks(places(m.holders(block))))
	return len(rest) >= replication && topology.CountRacks(rest) >= racks
}

// planTrim condemns one excess replica, on the fullest node that can spare it.
func (m *Map) planTrim(block namespace.Block) {
	holders := m.holders(block)
	if len(holders) <= m.replication(block) {
		return
	}
	m.suspect(block.ID) // until the excess is gone
	var victim *node
	for _, n := range holders {
		if n.liveness == fresh && m.spare(block, n) && (victim == nil || len(n.blocks) > len(victim.blocks)) {
			victim = n
		}
	}
	if victim == nil {
		m.Probe.Hit(probe.TrimDeferred)
		return
	}
	victim.work.condemned.add(block.ID)
}
