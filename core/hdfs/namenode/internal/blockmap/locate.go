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
	corruptPenalty = 1 << 11
)

// Locate returns where to read a finished block, nearest first. Damaged replicas come last,
// because most of their chunks are still good.
func (m *Map) Locate(block namespace.Block, reader topology.Place) *hdfs.LocatedBlock {
	type choice struct {
		host *hdfs.Host
		cost int
	}
	var choices []choice
	add := func(n *node, cost int) {
		if n.liveness == stale {
			cost += stalePenalty
		}
		choices = append(choices, choice{n.host, cost + topology.Distance(reader, n.host.Place())})
	}
	for _, r := range m.replicas[block.ID] {
		if r.counts(block) {
			add(r.node, 0)
		} else if r.state == hdfs.ReplicaState_CORRUPT && r.matches(block) && r.node.liveness != dead {
			add(r.node, corruptPenalty)
		}
	}
	for _, n := range m.unreported(block) {
		add(n, 0)
	}
	m.Rand.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(a.cost, b.cost) })
	located := &hdfs.LocatedBlock{Block: block.Message(), Offset: block.Offset}
	for _, c := range choices {
		located.Hosts = append(located.Hosts, c.host)
	}
	located.Token = hdfs.TokenKey(m.Namespace.Pool().TokenKey).Token(hdfs.Read, located.Block)
	return located
}

// holders returns the nodes whose replicas of a finished block count.
func (m *Map) holders(block namespace.Block) (nodes []*node) {
	for _, r := range m.replicas[block.ID] {
		if r.counts(block) {
			nodes = append(nodes, r.node)
		}
	}
	return nodes
}

// Replicas returns how many good replicas of a finished block have been reported.
func (m *Map) Replicas(block namespace.Block) int { return len(m.holders(block)) }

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

// candidates returns the nodes that take new blocks, and brings m.racks up to date.
func (m *Map) candidates() []topology.Place {
	if m.writable == nil {
		racks := map[string]bool{}
		for _, n := range m.nodes {
			if n.liveness == fresh && !n.unwritable {
				m.writable, racks[n.host.Rack] = append(m.writable, n.host.Place()), true
			}
		}
		m.racks = len(racks)
	}
	return m.writable
}

// choose asks the policy for up to n more nodes.
func (m *Map) choose(request placement.Request, n int) (chosen []*node) {
	request.Nodes, request.Rand = m.candidates(), m.Rand
	for range n {
		place, ok := m.Policy.Next(&request)
		if !ok {
			break
		}
		chosen, request.Have = append(chosen, m.node(place.Node)), append(request.Have, place)
	}
	return chosen
}

// Pipeline chooses the nodes of a new block. It returns none if the writer had better wait.
func (m *Map) Pipeline(replication int, writer topology.Place, avoid []string) (hosts []*hdfs.Host) {
	chosen := m.choose(placement.Request{Writer: writer, Avoid: avoid}, replication)
	if len(chosen) == 0 {
		chosen = m.choose(placement.Request{Writer: writer}, replication)
	}
	if len(chosen) < replication && m.Clock.Now().Sub(m.started) < m.Settings.StaleAfter && m.SafeMode() {
		return nil
	}
	for _, n := range chosen {
		hosts = append(hosts, n.host)
	}
	return hosts
}
