package blockmap

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/topology"
)

// To the rest of the map a shard is a block with one replica. Here is what concerns a group as a whole.

func (n *node) crowding(others []topology.Place) placement.Crowding {
	return placement.CrowdingAt(n.host.Place(), others)
}

// spread returns the best node for one more shard, or nil.
func (m *Map) spread(have []topology.Place, avoid []string) *node {
	place, _ := m.offer(&placement.Request{Have: have, Avoid: avoid}).Spread()
	return m.node(place.Node)
}

// Stripe chooses the node of each shard of a new group. It returns none if the writer had better wait.
func (m *Map) Stripe(coding hdfs.Coding, avoid []string) []*hdfs.Host {
	usable := len(m.offer(&placement.Request{}).Nodes.All)
	if usable == 0 || usable < coding.Shards() && m.expectsMore() {
		return nil
	}
	hosts, have := make([]*hdfs.Host, coding.Shards()), []topology.Place{}
	for i := range hosts {
		n := m.spread(have, avoid)
		if n == nil {
			n = m.spread(have, nil)
		}
		// Parity is placed first, so that the shards of a short group are spread as well as they can be.
		hosts[(i+coding.Data())%len(hosts)], have = n.host, append(have, n.host.Place())
	}
	return hosts
}

func (m *Map) locateGroup(group namespace.Block, reader topology.Place) *hdfs.LocatedBlock {
	located := &hdfs.LocatedBlock{Block: group.Message()}
	for i := range group.ID.Coding().Shards() {
		shard := &hdfs.LocatedBlock{Block: group.Shard(i).Message()}
		if shard.Block.Length > 0 {
			shard = m.Locate(group.Shard(i), reader)
		}
		located.Shards, located.Good, located.Corrupt = append(located.Shards, shard), located.Good+min(shard.Good, 1), located.Corrupt+shard.Corrupt
		for _, host := range shard.Hosts {
			if !slices.Contains(located.Hosts, host) {
				located.Hosts = append(located.Hosts, host)
			}
		}
	}
	return located
}

// sources returns what a node can copy a block from, or make a shard from.
func (m *Map) sources(block namespace.Block, n *node) *hdfs.LocatedBlock {
	whole, _ := m.Namespace.Block(block.ID.Whole())
	located := m.Readable(whole, n.host.Place())
	located.Block = block.Message()
	return located
}

// Outlasts reports whether a finished group has been reported on enough nodes to lose any one.
func (m *Map) Outlasts(group namespace.Block) bool {
	nodes := make([]string, group.ID.Coding().Shards())
	for i := range nodes {
		whole, _ := m.Holders(group.Shard(i))
		nodes[i] = strings.Join(whole, " ") // a shard that is on two goes with neither
	}
	return group.ID.Coding().Outlasts(group.Length, nodes)
}

// judgeGroup has each shard on one node in service. Only when that is so does it spread them further.
func (m *Map) judgeGroup(id hdfs.BlockID) {
	for _, shard := range id.Pieces() {
		m.review(shard)
	}
	m.leader.starved.remove(id)
	group, exists := m.Namespace.Block(id)
	if !exists || group.Building != nil {
		return
	}
	var (
		have             []topology.Place
		missing, doubled []namespace.Block
	)
	shards, busy := group.Shards(), false
	for _, shard := range shards {
		good, targets := m.good(shard), m.leader.targets[shard.ID]
		switch busy = busy || len(targets) > 0; {
		case len(good) > 1:
			doubled = append(doubled, shard)
		case len(good)+len(targets) == 0:
			missing = append(missing, shard)
		default:
			have = append(have, append(good, targets...)[0].host.Place())
		}
	}
	for _, shard := range doubled {
		have = append(have, m.keepOne(shard, have).host.Place())
	}
	if len(missing) > 0 {
		m.planRebuilds(group, missing, have)
	} else if !busy && len(doubled) == 0 {
		m.planSpread(shards, have)
	}
}

// keepOne condemns all but the best placed copy of a shard, and returns the node of that.
func (m *Map) keepOne(shard namespace.Block, others []topology.Place) *node {
	m.suspect(shard.ID) // until the excess is gone
	unwelcome := func(n *node) int64 {
		if n == m.leader.moves.At(shard.ID).from {
			return math.MaxInt64
		}
		return n.fullness()
	}
	kept := slices.MinFunc(m.good(shard), func(a, b *node) int {
		return cmp.Or(a.crowding(others).Compare(b.crowding(others)), cmp.Compare(unwelcome(a), unwelcome(b)))
	})
	if !slices.Contains(m.keepers(shard, nil), kept) {
		m.Probe.Hit(probe.TrimDeferred)
		return kept
	}
	for _, n := range m.holders(shard) {
		if n != kept && n.liveness == fresh {
			n.work.condemned.add(shard.ID)
		}
	}
	return kept
}

// planRebuilds has shards copied from nodes that are leaving, or decoded from the others.
func (m *Map) planRebuilds(group namespace.Block, missing []namespace.Block, have []topology.Place) {
	located, gone := m.locateGroup(group, topology.Place{}), 0
	for _, shard := range located.Shards {
		if shard.Block.Length > 0 && len(shard.Hosts) == 0 {
			gone++
		}
	}
	for _, shard := range missing {
		if gone > group.ID.Coding().Parity() && len(located.Shards[shard.ID.Index()].Hosts) == 0 {
			continue // a report or a revival will bring the group up again
		}
		setback := m.leader.setbacks[shard.ID]
		if m.Clock.Now() < setback.retry {
			m.suspect(group.ID)
			continue
		}
		var avoid []string
		if setback.failures%2 == 1 { // the best node may be the one that cannot do it
			avoid = []string{setback.by.host.Name}
		}
		if to := cmp.Or(m.spread(have, avoid), m.spread(have, nil)); to == nil {
			m.leader.starved.add(group.ID)
		} else {
			m.planCopy(shard.ID, to, min(min(max(located.Spare(), 0), leastUrgent-1)+setback.failures, leastUrgent))
			have = append(have, to.host.Place())
		}
	}
}

// planSpread moves one shard that shares its node, or is on a rack with more than the group can lose, if there is a better place.
func (m *Map) planSpread(shards []namespace.Block, have []topology.Place) {
	for i, shard := range shards {
		others := slices.Delete(slices.Clone(have), i, i+1)
		now := placement.CrowdingAt(have[i], others)
		if now.Node == 0 && now.Rack < shard.ID.Coding().Parity() {
			continue
		}
		m.leader.starved.add(shard.ID.Whole())
		if to := m.spread(others, nil); to == nil || to.crowding(others).Compare(now) >= 0 {
			continue
		} else if m.Clock.Now() < m.leader.setbacks[shard.ID].retry {
			m.suspect(shard.ID)
		} else {
			m.Probe.Hit(probe.ShardSpread)
			m.move(shard, m.node(have[i].Node), to)
			return
		}
	}
}
