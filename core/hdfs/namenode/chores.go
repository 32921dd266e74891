package namenode

import (
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
)

// reapForever frees deleted trees a step at a time, so that other commands go in between.
func (n *NameNode) reapForever(own *consensus.Call) {
	for n.env.Await(&n.chores, env.Forever, n.ns.Doomed) == nil {
		n.env.Probe.Hit(probe.TreeReaped)
		if _, err := n.commit.reap(own, &namespace.ReapRequest{Steps: int64(n.config.Settings.ReapStep)}); err != nil {
			return
		}
	}
}

// decommissionForever declares a node decommissioned once no block has needed it in two passes, the
// second of which sees what was still on its way during the first.
func (n *NameNode) decommissionForever(own *consensus.Call) {
	var drained []string
	for n.env.Sleep(2*n.config.Settings.Heartbeat) == nil {
		if n.ns.Leaving() == 0 {
			drained = nil
			continue
		}
		before := drained
		drained = n.drained()
		done := slices.DeleteFunc(slices.Clone(drained), func(name string) bool { return !slices.Contains(before, name) })
		if len(done) == 0 {
			continue
		}
		n.env.Log.Info("has decommissioned DataNodes", "datanodes", done)
		if _, err := n.commit.setService(own, &hdfs.ServiceRequest{Nodes: done, Service: hdfs.Service_DECOMMISSIONED}); err != nil {
			return
		}
		n.env.Probe.Hit(probe.Decommissioned)
	}
}

// drained returns the nodes that are being decommissioned, and that no block needs. Blocks.
func (n *NameNode) drained() (names []string) {
	for _, member := range n.ns.Members() {
		if member.Service == hdfs.Service_DECOMMISSIONING && !slices.Contains(n.cloning, member.Host.Name) {
			names = append(names, member.Host.Name)
		}
	}
	for ids := range n.blocks.AllBlocks() {
		names = slices.DeleteFunc(names, func(name string) bool {
			return slices.ContainsFunc(ids, func(id hdfs.BlockID) bool { return n.blocks.Needs(id, name) })
		})
		if len(names) == 0 || n.breathe(len(ids)) != nil {
			return nil
		}
	}
	return names
}
