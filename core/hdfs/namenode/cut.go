package namenode

import (
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/topology"
)

// cutsAtOnce bounds the truncated blocks that are replaced in parallel.
const cutsAtOnce = 16

// cutForever replaces truncated blocks with shorter ones.
func (n *NameNode) cutForever(own *consensus.Call) {
	for n.env.Await(&n.chores, env.Forever, n.ns.Cutting) == nil {
		cuts, failed := n.ns.Cuts(), false
		err := n.env.Parallel("cut", len(cuts), cutsAtOnce, func(i int) error {
			failed = !n.cut(own, cuts[i]) || failed
			return nil
		})
		if n.cloning = nil; err != nil || failed && n.env.Sleep(n.config.Settings.Heartbeat) != nil {
			return
		}
	}
}

// cut has the beginning of a block or a group stored as its heir. Blocks.
func (n *NameNode) cut(own *consensus.Call, cut *namespace.Cut) (done bool) {
	block, exists := n.ns.Block(hdfs.BlockID(cut.Block))
	heir, waits := n.ns.Block(hdfs.BlockID(cut.Heir))
	if !exists || !waits {
		return true
	}
	source, clone := n.blocks.Readable(block, topology.Place{}), n.cloneBlock
	if heir.Length, source.Block.Length = cut.Length, cut.Length; len(source.Hosts) == 0 || n.ns.SafeMode() {
		return false
	} else if block.ID.Coded() {
		clone = n.cloneGroup
	}
	holders, enough := clone(block, heir, source)
	if !enough {
		return false
	}
	n.env.Probe.Hit(probe.BlockCut)
	_, err := n.commit.finishCut(own, &namespace.CutRequest{Cut: cut, Holders: holders})
	return err == nil
}

// clone returns the names of the targets that have made their replicas, and an empty one for each of the others. Blocks.
func (n *NameNode) clone(source *hdfs.LocatedBlock, targets []*hdfs.Host, as func(i int) namespace.Block) []string {
	holders := make([]string, len(targets))
	for _, target := range targets {
		n.cloning = append(n.cloning, target.Name)
	}
	_ = n.env.Parallel("clone", len(targets), len(targets), func(i int) error { // each counts for itself
		if replica := as(i); replica.Length > 0 {
			request := &hdfs.CloneRequest{Source: source, Clone: replica.Message()}
			if _, err := hdfs.Clone.Call(n.dataNodes, targets[i].Peer(), request, hdfs.DiskTimeout(n.config.Settings.DataTimeout, source.Block.Length)); err == nil {
				holders[i] = targets[i].Name
			}
		}
		return nil
	})
	return holders
}

// cloneBlock asks the block's holders, or else other nodes. Blocks.
func (n *NameNode) cloneBlock(block, heir namespace.Block, source *hdfs.LocatedBlock) (holders []string, enough bool) {
	replication, targets := n.ns.Replication(block), n.blocks.Reopening(block, topology.Place{}, nil)
	if len(targets) == 0 {
		targets = n.blocks.Pipeline(replication, topology.Place{}, nil)
	}
	holders = slices.DeleteFunc(n.clone(source, targets, func(int) namespace.Block { return heir }), func(name string) bool { return name == "" })
	return holders, len(holders) >= max(min(durableReplicas, replication, n.ns.InService()), 1)
}

// cloneGroup needs every shard, since the old group still serves. Blocks.
func (n *NameNode) cloneGroup(_, heir namespace.Block, source *hdfs.LocatedBlock) (holders []string, enough bool) {
	coding := heir.ID.Coding()
	holders = n.clone(source, n.blocks.Stripe(coding, nil), heir.Shard)
	enough = len(holders) > 0 && !slices.ContainsFunc(heir.Shards(), func(shard namespace.Block) bool { return holders[shard.ID.Index()] == "" })
	if enough = enough && (coding.Outlasts(heir.Length, holders) || n.ns.InService() < coding.FewestNodes()); enough {
		n.env.Probe.Hit(probe.GroupCut)
	}
	return holders, enough
}
