package blockmap

import (
	"iter"
	"slices"
	"time"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/topology"
)

// AllBlocks yields the ids of all blocks in batches, between which anything may change.
func (m *Map) AllBlocks() iter.Seq[[]hdfs.BlockID] {
	return func(yield func([]hdfs.BlockID) bool) {
		for ids := m.Namespace.BlockIDs(0, Batch); len(ids) > 0 && yield(ids); {
			ids = m.Namespace.BlockIDs(ids[len(ids)-1]+1, Batch)
		}
	}
}

// Count adds a block to a report's totals, unless it is well.
func (m *Map) Count(id hdfs.BlockID, into *hdfs.ClusterReport) {
	block, exists := m.Namespace.Block(id)
	if !exists || block.Building != nil || !id.Coded() && m.well(block) {
		return
	}
	located := m.Locate(block, topology.Place{})
	if located.Corrupt > 0 {
		into.Corrupt++
	}
	if located.Lost() {
		into.Missing++
	} else if int(located.Good) < max(m.Namespace.Replication(block), located.Stored()) {
		into.UnderReplicated++
	}
}

// Nodes describes the registered DataNodes.
func (m *Map) Nodes() (reports []*hdfs.NodeReport) {
	for _, member := range m.Namespace.Members() {
		r := &hdfs.NodeReport{Host: member.Host, Service: member.Service, Dead: true}
		if n := m.node(member.Host.Name); n != nil && n.known {
			r.Dead, r.Capacity, r.Used, r.Remaining, r.Blocks, r.FailedDisks = n.liveness == dead, n.capacity, n.used, n.remaining, n.blocks, n.failedDisks
			r.HeardMillis = m.Clock.Wall().Add(time.Duration(n.heard - m.Clock.Now())).UnixMilli()
		}
		reports = append(reports, r)
	}
	return reports
}

// Needs reports whether a block still needs a node that is leaving: it is being written there, or is
// short of replicas elsewhere. A node may have any block if it has gone silent, has a failed disk, or has yet
// to report in this term: an earlier leader may have moved the block there.
func (m *Map) Needs(id hdfs.BlockID, name string) bool {
	block, exists := m.Namespace.Block(id)
	if !exists {
		return false
	}
	if block.Building != nil {
		return slices.Contains(block.Building.Pipeline, name) || slices.Contains(block.Building.Ejected, name)
	} else if id.IsGroup() {
		return slices.ContainsFunc(block.Shards(), func(shard namespace.Block) bool { return m.Needs(shard.ID, name) })
	}
	if n := m.node(name); n != nil && m.leader != nil && n.reported && n.term == m.leader.term && m.Clock.Now().Sub(n.heard) < m.Settings.StaleAfter && !n.hiding &&
		m.locations.on(n, id).state == hdfs.ReplicaState_GONE && !slices.Contains(m.unreported(block), n) {
		return false
	}
	return !m.safeWithoutLeavers(block)
}

func (m *Map) safeWithoutLeavers(block namespace.Block) bool {
	return m.leader != nil && len(m.keepers(block, nil)) >= max(min(m.Namespace.Replication(block), m.Namespace.InService()), 1)
}
