package namenode

import (
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// durableReplicas is how many synced replicas a block must have before its file is closed.
const durableReplicas = 2

type blockHandler = func(*consensus.Call, *hdfs.WriterRequest) (*hdfs.LocatedBlock, error)

// serveWriters answers the calls of a file's writer. A check here that finds no lease leaves the
// answer to the log, because the call may be a repeat of one that succeeded.
func (n *NameNode) serveWriters() {
	g := n.group
	addBlock := consensus.Define(g, "AddBlock", n.ns.AddBlock)
	complete := consensus.Define(g, "Complete", silent(n.ns.Complete))
	n.commit.finishBlock = consensus.Define(g, "FinishBlock", silent(func(c consensus.Context, r *hdfs.WriterRequest) error {
		// The leader commits this by itself, so the writer's Complete can still be repeated.
		if file := n.ns.Inode(hdfs.InodeID(r.File)); file != nil && file.Writer != namespace.Recovering {
			c.Client = file.Writer
		}
		return n.ns.FinishBlock(c, r)
	}))
	hdfs.AddBlock.Handle(g, renewing(n, n.withToken(func(call *consensus.Call, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
		r.Pipeline = nil
		if file, _, err := n.ns.Leased(call.Client, hdfs.InodeID(r.File)); err == nil {
			if r.Pipeline = n.blocks.Pipeline(int(file.Replication), r.Near.Place(), r.Avoid); len(r.Pipeline) == 0 {
				return nil, status.Retry.Errorf("no DataNode can take a new block")
			}
		}
		r.Near, r.Avoid = nil, nil
		return addBlock(call, r)
	})))
	hdfs.AbandonBlock.Handle(g, renewing(n, consensus.Define(g, "AbandonBlock", silent(n.ns.AbandonBlock))))
	hdfs.NewStamp.Handle(g, renewing(n, n.withToken(consensus.Define(g, "NewStamp", n.ns.NewStamp))))
	hdfs.UpdatePipeline.Handle(g, renewing(n, consensus.Define(g, "UpdatePipeline", silent(n.ns.UpdatePipeline))))
	hdfs.Complete.Handle(g, renewing(n, func(call *consensus.Call, r *hdfs.WriterRequest) (*rpc.Empty, error) {
		if err := n.awaitDurable(call, r); err != nil {
			return nil, err
		}
		return complete(call, r)
	}))
	hdfs.RenewLease.Handle(g, renewing(n, consensus.Read(func(*rpc.Empty) (*rpc.Empty, error) { return &rpc.Empty{}, nil })))
}

func (n *NameNode) withToken(handle blockHandler) blockHandler {
	return func(call *consensus.Call, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
		located, err := handle(call, r)
		if err == nil {
			located.Token = hdfs.TokenKey(n.ns.Pool().TokenKey).Token(hdfs.Write, located.Block)
		}
		return located, err
	}
}

// awaitDurable holds up the close of a file while a block that was written to too few nodes is copied.
func (n *NameNode) awaitDurable(call *consensus.Call, r *hdfs.WriterRequest) error {
	file, last, _ := n.ns.Leased(call.Client, hdfs.InodeID(r.File))
	if file == nil {
		return nil
	}
	need := min(durableReplicas, int(file.Replication), n.ns.HostCount())
	if last != nil && len(last.Building.Pipeline) < need {
		if _, err := n.commit.finishBlock(call.Own(), r); err != nil {
			return err
		}
	}
	durable := func() bool {
		return !slices.ContainsFunc(file.Blocks, func(id hdfs.BlockID) bool {
			block, exists := n.ns.Block(id)
			return exists && block.Building == nil && block.Written < need && n.blocks.Replicas(block) < need
		})
	}
	if durable() {
		return nil
	}
	n.env.Probe.Hit(probe.CloseAwaitsCopy)
	n.hurry()
	if n.env.Await(&n.reported, n.group.Hold(), durable) != nil {
		return status.Retry.Errorf("a block of the file is on fewer than %d DataNodes", need)
	}
	return nil
}
