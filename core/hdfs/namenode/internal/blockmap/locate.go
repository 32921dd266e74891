package blockmap

import (
	"cmp"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/topology"
)

// Penalties in the order of a block's locations. Each is more than any distance.
const (
	stalePenalty   = 1 << 10
	leavingPenalty = 1 << 11
	corruptPenalty = 1 << 12
)

// Locate returns where to read a block, nearest first, without a token. Damaged replicas come last,
// because most of their chunks are still good.
func (m *Map) Locate(block namespace.Block, reader topology.Place) *hdfs.LocatedBlock {
	if block.ID.IsGroup() {
		return m.locateGroup(block, reader)
	}
	type choice struct {
		host *hdfs.Host
		cost int
	}
	located, choices := &hdfs.LocatedBlock{Block: block.Message(), Growing: block.Building.GetFlushed()}, make([]choice, 0, usual)
	add := func(n *node, cost int) {
		if n.leaving {
			cost += leavingPenalty
		} else if cost == 0 {
			located.Good++
		}
		if n.liveness == stale {
			cost += stalePenalty
		}
		choices = append(choices, choice{n.host, cost + topology.Distance(reader, n.host.Place())})
	}
	for _, r := range m.replicas(block.ID) {
		switch {
		case block.Building != nil:
		case r.serves(block):
			add(r.node, 0)
		case r.state == hdfs.ReplicaState_CORRUPT && r.matches(block) && r.node.liveness != dead:
			add(r.node, corruptPenalty)
			located.Corrupt++
		}
	}
	for _, n := range m.unreported(block) {
		add(n, 0)
	}
	if len(choices) == 0 && block.Building == nil { // a block only grows, so one that has since a backup still has its bytes
		for _, r := range m.replicas(block.ID) {
			if r.state == hdfs.ReplicaState_FINAL && r.stamp > block.Stamp && r.length >= block.Length && r.node.liveness != dead {
				add(r.node, leavingPenalty)
			}
		}
	}
	for _, name := range block.Building.GetPipeline() {
		if n := m.node(name); n != nil {
			add(n, 0)
		} else if host := m.Host(name); host != nil {
			choices = append(choices, choice{host, stalePenalty})
		}
	}
	m.Rand.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(a.cost, b.cost) })
	located.Hosts = make([]*hdfs.Host, len(choices))
	for i, c := range choices {
		located.Hosts[i] = c.host
	}
	located.Doubtful = block.ID.Coded() && len(choices) > 0 && choices[0].cost&(stalePenalty|corruptPenalty) != 0
	return located
}

// Readable is Locate with a token.
func (m *Map) Readable(block namespace.Block, reader topology.Place) *hdfs.LocatedBlock {
	located := m.Locate(block, reader)
	located.Token = hdfs.TokenKey(m.Namespace.Pool().TokenKey).Token(hdfs.Read, located.Block)
	return located
}

func (m *Map) replicas(id hdfs.BlockID) []replica {
	return m.locations.of(id, make([]replica, 0, usual))
}

// holders returns the nodes whose replicas of a finished block count.
func (m *Map) holders(block namespace.Block) (nodes []*node) {
	for _, r := range m.replicas(block.ID) {
		if r.counts(block) {
			nodes = append(nodes, r.node)
		}
	}
	return nodes
}

// Replicas returns how many whole replicas of a finished block have been reported.
func (m *Map) Replicas(block namespace.Block) int {
	whole, _ := m.Holders(block)
	return len(whole)
}

// Holders returns the nodes of those, and of the damaged ones.
func (m *Map) Holders(block namespace.Block) (whole, damaged []string) {
	for _, r := range m.replicas(block.ID) {
		if r.serves(block) {
			whole = append(whole, r.node.host.Name)
		} else if r.state == hdfs.ReplicaState_CORRUPT && r.matches(block) {
			damaged = append(damaged, r.node.host.Name)
		}
	}
	return whole, damaged
}

func places(nodes []*node) []topology.Place {
	list := make([]topology.Place, len(nodes))
	for i, n := range nodes {
		list[i] = n.host.Place()
	}
	return list
}

func (m *Map) candidatesChanged() {
	m.writable = nil
	if m.leader != nil {
		m.leader.retryStarved = true
	}
}

// nodesThat returns a set for the policy.
func (m *Map) nodesThat(suit func(*node) bool) *placement.Nodes {
	return placement.NewNodes(places(slices.DeleteFunc(slices.Clone(m.nodes), func(n *node) bool { return !suit(n) })))
}

// offer fills in the nodes that a request may choose from.
func (m *Map) offer(request *placement.Request) *placement.Request {
	if m.writable == nil {
		m.writable = m.nodesThat(func(n *node) bool { return n.liveness == fresh && !n.unwritable && !n.leaving })
	}
	if m.known == nil {
		m.known = m.nodesThat(func(*node) bool { return true })
	}
	request.Nodes, request.Known, request.Settings, request.Rand = m.writable, m.known, m.Settings, m.Rand
	return request
}

// choose asks the policy for up to n more nodes.
func (m *Map) choose(request placement.Request, n int) (chosen []*node) {
	for _, place := range m.offer(&request).Fill(m.Policy, n) {
		chosen = append(chosen, m.node(place.Node))
	}
	return chosen
}

// Pipeline chooses the nodes of a new block. It returns none if the writer had better wait.
func (m *Map) Pipeline(replication int, writer topology.Place, avoid []string) (hosts []*hdfs.Host) {
	chosen := m.choose(placement.Request{Writer: writer, Replication: replication, Avoid: avoid}, replication)
	if len(chosen) == 0 {
		chosen = m.choose(placement.Request{Writer: writer, Replication: replication}, replication)
	}
	if len(chosen) < replication && m.expectsMore() {
		return nil
	}
	for _, n := range chosen {
		hosts = append(hosts, n.host)
	}
	return hosts
}

// expectsMore reports whether more DataNodes are likely to report in a moment.
func (m *Map) expectsMore() bool {
	return m.Clock.Now().Sub(m.started) < m.Settings.StaleAfter && m.Starting()
}

// Reopening returns the pipeline on which a finished block can grow. It returns none if the block
// is short of replicas that could take part, since its closed bytes would then depend on fewer. Nor does it if a replica
// would be left behind to go stale, which may be the only one that has not rotted.
func (m *Map) Reopening(block namespace.Block, writer topology.Place, avoid []string) []*hdfs.Host {
	located := m.Locate(block, writer)
	hosts := slices.DeleteFunc(located.Hosts[:len(located.Hosts)-int(located.Corrupt)], func(host *hdfs.Host) bool {
		n := m.node(host.Name)
		return n.liveness != fresh || n.unwritable || n.leaving || slices.Contains(avoid, host.Name)
	})
	if len(hosts) < min(m.Namespace.Replication(block), m.Namespace.InService()) || slices.ContainsFunc(m.replicas(block.ID), func(r replica) bool {
		return r.state == hdfs.ReplicaState_FINAL && r.matches(block) && !slices.Contains(hosts, r.node.host)
	}) {
		return nil
	}
	return hosts
}
