package blockmap

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/topology"
)

// movesAtOnce bounds the blocks that are on the move.
const movesAtOnce = 1000

// move is a replica that has been copied to even out the disks or a group, so that it can be trimmed where it was.
type move struct {
	from   *node
	length int64
}

// scale returns n * part / whole, for a part of at most the whole.
func scale(n, part, whole int64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(part))
	scaled, _ := bits.Div64(high, low, uint64(whole))
	return int64(scaled)
}

// scales weighs the nodes that take part in balancing.
type scales struct {
	nodes []*node
	// By node: the bytes over its fair share, and how far off it may be.
	surplus, slack map[*node]int64
}

func (m *Map) weigh(threshold int64) scales {
	s := scales{surplus: map[*node]int64{}, slack: map[*node]int64{}}
	var used, capacity int64
	for _, n := range m.nodes {
		if n.liveness == fresh && n.reported && !n.leaving && n.capacity > 0 {
			s.nodes, used, capacity = append(s.nodes, n), used+n.used, capacity+n.capacity
		}
	}
	for _, n := range s.nodes {
		s.surplus[n], s.slack[n] = n.used-scale(used, n.capacity, capacity), scale(n.capacity, threshold, 1e6)
	}
	s.sort()
	return s
}

func (s scales) sort() {
	slices.SortStableFunc(s.nodes, func(a, b *node) int { return cmp.Compare(s.surplus[a], s.surplus[b]) })
}

// Balance plans moves towards an even use of the disks, unless earlier ones are under way. The
// threshold is in millionths of a node's capacity. A call considers only some of the blocks.
func (m *Map) Balance(threshold int64) *hdfs.BalanceProgress {
	l, s, progress := m.leader, m.weigh(threshold), &hdfs.BalanceProgress{}
	var over, under int64
	for _, n := range s.nodes {
		over, under = over+max(s.surplus[n]-s.slack[n], 0), under+max(-s.surplus[n]-s.slack[n], 0)
	}
	if progress.Left = max(over, under); progress.Left > 0 && l.moves.Len() == 0 {
		ids := m.Namespace.BlockIDs(l.balanceFrom, 16*Batch)
		for _, id := range ids {
			if l.moves.Len() == movesAtOnce {
				break
			}
			l.balanceFrom, l.unmoved = id+1, l.unmoved+1
			if block, _ := m.Namespace.Block(id); m.planMove(block, s) {
				l.unmoved = 0
			}
		}
		if len(ids) < 16*Batch && l.moves.Len() < movesAtOnce {
			l.balanceFrom = 0
		}
		if progress.Stuck = l.moves.Len() == 0 && l.unmoved >= m.Namespace.BlockCount(); progress.Stuck {
			l.unmoved = 0
		}
	}
	for _, move := range l.moves.From(0) {
		progress.Moving += move.length
	}
	return progress
}

// planMove moves a block from its fullest holder, if that brings two nodes closer and keeps its racks.
func (m *Map) planMove(block namespace.Block, s scales) bool {
	if block.Building == nil && block.ID.Coded() {
		return m.planShardMove(block, s)
	} else if block.Building != nil || !m.well(block) || len(m.leader.targets[block.ID]) > 0 {
		return false
	}
	holders := m.holders(block)
	from := slices.MaxFunc(holders, func(a, b *node) int { return cmp.Compare(s.surplus[a], s.surplus[b]) })
	rest := places(slices.DeleteFunc(slices.Clone(holders), func(n *node) bool { return n == from }))
	racks, spread := topology.CountRacks(places(holders)), m.Policy.Racks(len(holders))
	return m.moveFrom(block, from, s, func(to *node) bool {
		after := topology.CountRacks(append(rest, to.host.Place()))
		return !slices.Contains(holders, to) && after >= spread && (spread != 1 || after <= racks)
	})
}

// planShardMove moves one shard of a group that is whole, to a node where it is no more crowded.
func (m *Map) planShardMove(group namespace.Block, s scales) bool {
	shards := group.Shards()
	var holders []*node
	for _, shard := range shards {
		if !m.well(shard) || len(m.leader.targets[shard.ID]) > 0 {
			return false
		}
		holders = append(holders, m.holders(shard)...)
	}
	for i, from := range holders {
		others := slices.Delete(places(holders), i, i+1)
		if m.moveFrom(shards[i], from, s, func(to *node) bool { return to != from && to.crowding(others).Compare(from.crowding(others)) <= 0 }) {
			return true
		}
	}
	return false
}

// moveFrom moves a replica to the emptiest node that suits, if that brings the two closer.
func (m *Map) moveFrom(block namespace.Block, from *node, s scales, suits func(to *node) bool) bool {
	if _, weighed := s.surplus[from]; !weighed {
		return false
	}
	for _, to := range s.nodes {
		if s.surplus[from]-s.surplus[to] <= block.Length {
			break
		}
		if needed := s.surplus[from] > s.slack[from] || -s.surplus[to] > s.slack[to]; !needed || to.unwritable || !suits(to) {
			continue
		}
		m.move(block, from, to)
		s.surplus[from], s.surplus[to] = s.surplus[from]-block.Length, s.surplus[to]+block.Length
		s.sort()
		return true
	}
	return false
}

func (m *Map) move(block namespace.Block, from, to *node) {
	m.planCopy(block.ID, to, leastUrgent)
	m.leader.moves.Set(block.ID, move{from, block.Length})
}

func (v move) trimming(id hdfs.BlockID) bool { return v.from != nil && v.from.work.deleting.has(id) }

func (n *node) fullness() int64 { return scale(1<<60, min(n.used, n.capacity), max(n.capacity, 1)) }
