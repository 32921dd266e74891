package namenode

import (
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/topology"
)

const (
	// cutsAtOnce bounds the truncated blocks that are replaced in parallel.
	cutsAtOnce = 16
	// longestTrashPause is the most that passes between two checkpoints of a trash.
	longestTrashPause = time.Hour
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

// cutForever replaces truncated blocks with shorter ones.
func (n *NameNode) cutForever(own *consensus.Call) {
	for n.env.Await(&n.chores, env.Forever, n.ns.Cutting) == nil {
		cuts, failed := n.ns.Cuts(), false
		err := n.env.Parallel("cut", len(cuts), cutsAtOnce, func(i int) error {
			failed = !n.cut(own, cuts[i]) || failed
			return nil
		})
		if err != nil || failed && n.env.Sleep(n.config.Settings.Heartbeat) != nil {
			return
		}
	}
}

// cut has the beginning of a block stored as its heir, by its holders or else by other nodes. Blocks.
func (n *NameNode) cut(own *consensus.Call, cut *namespace.Cut) (done bool) {
	block, exists := n.ns.Block(hdfs.BlockID(cut.Block))
	heir, waits := n.ns.Block(hdfs.BlockID(cut.Heir))
	if !exists || !waits {
		return true
	}
	request := &hdfs.CloneRequest{Source: n.blocks.Readable(block, topology.Place{}), Clone: heir.Message()}
	if request.Clone.Length = cut.Length; len(request.Source.Hosts) == 0 || n.ns.SafeMode() {
		return false
	}
	replication := n.ns.Replication(block)
	targets, result := n.blocks.Reopening(block, topology.Place{}, nil), &namespace.CutRequest{Cut: cut}
	if len(targets) == 0 {
		targets = n.blocks.Pipeline(replication, topology.Place{}, nil)
	}
	err := n.env.Parallel("clone", len(targets), len(targets), func(i int) error {
		if _, err := hdfs.Clone.Call(n.dataNodes, targets[i].Peer(), request, hdfs.DiskTimeout(n.config.Settings.DataTimeout, cut.Length)); err == nil {
			result.Holders = append(result.Holders, targets[i].Name)
		}
		return nil
	})
	if err != nil || len(result.Holders) < max(min(durableReplicas, replication, n.ns.InService()), 1) {
		return false
	}
	n.env.Probe.Hit(probe.BlockCut)
	_, err = n.commit.finishCut(own, result)
	return err == nil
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
		if member.Service == hdfs.Service_DECOMMISSIONING {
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

// emptyTrashForever deletes what has been in any user's trash for long enough.
func (n *NameNode) emptyTrashForever() {
	interval := n.config.Settings.TrashInterval
	if interval == 0 {
		return
	}
	if n.self == nil {
		n.self = client.New(n.env, client.Config{Masters: n.config.Masters, Settings: n.config.Settings})
	}
	system := n.self.OnBehalf(n.ns.Pool().Superuser, 0)
	for n.env.Sleep(min(interval/2, longestTrashPause)) == nil {
		homes, _ := system.List(fs.Homes) // if it fails, there is no trash or there will be another try
		for _, home := range homes {
			removed, err := fs.Trash{System: system, Home: home.Path}.Expunge(n.env.Wall(), interval)
			if removed > 0 {
				n.env.Probe.Hit(probe.TrashEmptied)
			}
			if err != nil && !errors.Is(err, env.ErrCanceled) {
				n.env.Log.Warn("could not empty a trash", "error", err)
			}
		}
	}
}
