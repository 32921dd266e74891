// Package blockmap is a NameNode's soft state: which DataNodes are alive and which replicas they
// hold, and on the leader what to copy and delete. It does no I/O.
//
// Replicas are kept as they were reported, and judged against the namespace only when needed. So a
// report that is ahead of this member's log, or behind it, does no harm.
package blockmap

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/topology"
)

type liveness uint8

const (
	fresh liveness = iota
	stale          // gets no new blocks and is read last, but its replicas count
	dead
)

type blockSet map[hdfs.BlockID]struct{}

func (s *blockSet) add(id hdfs.BlockID) {
	if *s == nil {
		*s = blockSet{}
	}
	(*s)[id] = struct{}{}
}

type node struct {
	host       *hdfs.Host
	heard      env.Instant
	liveness   liveness
	unwritable bool
	blocks     blockSet

	// A full report is accepted only under the session that was last given out, so one that was
	// delayed from the DataNode's former life cannot pass for news.
	session, sequence uint64
	reported          bool   // since the session was given out
	term              uint64 // it had seen when it last reported

	work work
}

type replica struct {
	node   *node
	stamp  uint64
	length int64
	state  hdfs.ReplicaState
}

func (r replica) matches(b namespace.Block) bool { return r.stamp == b.Stamp && r.length == b.Length }

// counts reports whether the replica is whole, on a live node, and not on its way out.
func (r replica) counts(b namespace.Block) bool {
	_, doomed := r.node.work.deleting[b.ID]
	return r.state == hdfs.ReplicaState_FINAL && r.matches(b) && r.node.liveness != dead && !doomed
}

// Options are what a Map depends on.
type Options struct {
	Settings *config.Settings
	Policy   placement.Policy
	Clock    env.Clock
	Rand     *rand.Rand
	Probe    env.Probe
}

// Map is the state.
type Map struct {
	Options
	// Namespace is the namespace that the map observes.
	Namespace *namespace.Namespace
	started   env.Instant
	nodes     []*node // by name
	replicas  map[hdfs.BlockID][]replica
	writable  []topology.Place // nil when out of date
	racks     int              // that the writable nodes are on
	leader    *leader          // nil unless this member leads
}

// New returns an empty map, with an empty namespace.
func New(options Options) *Map {
	m := &Map{Options: options, started: options.Clock.Now(), replicas: map[hdfs.BlockID][]replica{}}
	m.Namespace = namespace.New(m)
	return m
}

func (m *Map) find(name string) (int, bool) {
	return slices.BinarySearchFunc(m.nodes, name, func(n *node, name string) int { return cmp.Compare(n.host.Name, name) })
}

func (m *Map) node(name string) *node {
	if i, ok := m.find(name); ok {
		return m.nodes[i]
	}
	return nil
}

// Heartbeat takes in a DataNode's report and returns its orders.
func (m *Map) Heartbeat(beat *hdfs.Heartbeat) *hdfs.Orders {
	i, known := m.find(beat.Host.Name)
	if !known {
		m.nodes = slices.Insert(m.nodes, i, &node{host: beat.Host, liveness: dead, blocks: blockSet{}})
	}
	n := m.nodes[i]
	if beat.Session == 0 || beat.Session != n.session || !n.reported && !beat.Full {
		n.session, n.sequence, n.reported = m.Rand.Uint64()|1, 0, false
		pool := m.Namespace.Pool()
		return &hdfs.Orders{Session: n.session, Pool: pool.Id, TokenKey: pool.TokenKey}
	}
	if beat.Sequence <= n.sequence {
		return &hdfs.Orders{} // it was overtaken, and the DataNode no longer waits for the answer
	}
	if n.unwritable != beat.Unwritable || n.host.Rack != beat.Host.Rack {
		m.candidatesChanged()
	}
	n.host, n.heard, n.sequence, n.reported = beat.Host, m.Clock.Now(), beat.Sequence, true
	n.term, n.unwritable = beat.Term, beat.Unwritable
	m.setLiveness(n, fresh)
	if beat.Full {
		m.dropUnlisted(n, beat.Replicas)
	}
	for _, r := range beat.Replicas {
		m.update(n, r.Block.BlockID(), replica{n, r.Block.GetStamp(), r.Block.GetLength(), r.State})
	}
	if m.leader == nil {
		return &hdfs.Orders{}
	}
	return m.orders(n, beat)
}

func (m *Map) dropUnlisted(n *node, listed []*hdfs.Replica) {
	gone := maps.Clone(n.blocks)
	for _, r := range listed {
		delete(gone, r.Block.BlockID())
	}
	for _, id := range env.SortedKeys(gone) {
		m.update(n, id, replica{})
	}
}

func (m *Map) update(n *node, id hdfs.BlockID, r replica) {
	if slices.Contains(m.replicas[id], r) {
		return
	}
	list := slices.DeleteFunc(m.replicas[id], func(old replica) bool { return old.node == n })
	if r.state == hdfs.ReplicaState_GONE {
		delete(n.blocks, id)
	} else {
		list, n.blocks[id] = append(list, r), struct{}{}
	}
	if m.replicas[id] = list; len(list) == 0 {
		delete(m.replicas, id)
	}
	m.suspect(id)
}

// CheckLiveness notices the nodes that have gone silent, and returns those that have just died.
func (m *Map) CheckLiveness() (died []string) {
	for _, n := range m.nodes {
		switch silence := m.Clock.Now().Sub(n.heard); {
		case n.liveness == dead:
		case silence >= m.Settings.DeadAfter:
			m.setLiveness(n, dead)
			died = append(died, n.host.Name)
		case silence >= m.Settings.StaleAfter:
			m.setLiveness(n, stale)
		}
	}
	return died
}

func (m *Map) setLiveness(n *node, now liveness) {
	was := n.liveness
	if n.liveness = now; was == now {
		return
	}
	m.candidatesChanged()
	if m.leader == nil {
		return
	}
	if now != fresh {
		m.dropCopies(n)
	}
	if was == dead || now == dead {
		for _, id := range env.SortedKeys(n.blocks) {
			m.suspect(id)
		}
	}
}

// SafeMode reports whether the member has just started and still waits for some registered
// DataNode's first report. Until then a block that looks short of replicas may not be.
func (m *Map) SafeMode() bool {
	return m.Clock.Now().Sub(m.started) < m.Settings.DeadAfter && slices.ContainsFunc(m.Namespace.Hosts(), func(host *hdfs.Host) bool {
		n := m.node(host.Name)
		return n == nil || n.liveness == dead
	})
}

// Unregistered returns the nodes that the namespace does not know as they now are.
func (m *Map) Unregistered() (hosts []*hdfs.Host) {
	for _, n := range m.nodes {
		if n.reported && !m.registered(n) {
			hosts = append(hosts, n.host)
		}
	}
	return hosts
}

// Registered reports whether the namespace knows a DataNode as it now is.
func (m *Map) Registered(name string) bool { return m.registered(m.node(name)) }

func (m *Map) registered(n *node) bool {
	known := m.Namespace.Host(n.host.Name)
	return known != nil && known.Address == n.host.Address && known.Rack == n.host.Rack
}

// Live returns the registered nodes that are not stale.
func (m *Map) Live() (names []string) {
	for _, n := range m.nodes {
		if n.liveness == fresh && n.reported && m.registered(n) {
			names = append(names, n.host.Name)
		}
	}
	return names
}

// Dead reports whether a DataNode has been silent for long enough to be given up.
func (m *Map) Dead(name string) bool {
	n := m.node(name)
	return (n == nil || n.liveness == dead) && m.Clock.Now().Sub(m.started) >= m.Settings.DeadAfter
}

// Host returns a DataNode that has been heard of or registered, or nil.
func (m *Map) Host(name string) *hdfs.Host {
	if n := m.node(name); n != nil {
		return n.host
	}
	return m.Namespace.Host(name)
}
