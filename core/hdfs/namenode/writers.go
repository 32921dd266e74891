package namenode

import (
	"math"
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
	addBlock := consensus.Define(g, "AddBlock", writing(n, n.ns.AddBlock))
	complete := consensus.Define(g, "Complete", writing(n, silent(n.ns.Complete)))
	hdfs.AddBlock.Handle(g, renewing(n, n.withToken(func(call *consensus.Call, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
		r.Pipeline = nil
		if file, last, err := n.ns.Leased(call.Client, hdfs.InodeID(r.File)); err == nil {
			if n.choosePipeline(file, last, r); len(r.Pipeline) == 0 {
				return nil, status.Retry.Errorf("no DataNode can take a new block")
			}
		}
		r.Near, r.Avoid = nil, nil
		located, err := addBlock(call, r)
		if file, _ := n.ns.Inode(hdfs.InodeID(r.File)); err == nil {
			block, _ := n.ns.Block(located.Block.BlockID())
			located.Thin = len(located.Hosts) < n.durable(file) || block.ID.Coded() && block.Building != nil && block.Thin(block.ID.Coding().Capacity(file.BlockSize))
		}
		return located, err
	})))
	hdfs.AbandonBlock.Handle(g, renewing(n, consensus.Define(g, "AbandonBlock", writing(n, silent(n.ns.AbandonBlock)))))
	hdfs.NewStamp.Handle(g, renewing(n, n.withToken(consensus.Define(g, "NewStamp", writing(n, n.ns.NewStamp)))))
	hdfs.UpdatePipeline.Handle(g, renewing(n, consensus.Define(g, "UpdatePipeline", writing(n, silent(n.ns.UpdatePipeline)))))
	hdfs.Flushed.Handle(g, renewing(n, consensus.Define(g, "Flushed", writing(n, silent(n.ns.Flushed)))))
	hdfs.Secure.Handle(g, renewing(n, func(call *consensus.Call, r *hdfs.WriterRequest) (*rpc.Empty, error) {
		if err := call.Barrier(); err != nil {
			return nil, err
		}
		n.env.Probe.Hit(probe.FlushSecured)
		return &rpc.Empty{}, n.awaitDurable(call, r, math.MaxInt)
	}))
	hdfs.Release.Handle(g, consensus.Define(g, "Release", writing(n, silent(func(c consensus.Context, r *hdfs.WriterRequest) error {
		defer n.leases.revoked.Notify()
		return n.ns.Revoke(c, &namespace.Lease{File: r.File, Writer: c.Client})
	}))))
	hdfs.Complete.Handle(g, renewing(n, func(call *consensus.Call, r *hdfs.WriterRequest) (*rpc.Empty, error) {
		if err := n.awaitDurable(call, r, durableReplicas); err != nil {
			return nil, err
		}
		return complete(call, r)
	}))
	hdfs.RenewLease.Handle(g, renewing(n, consensus.Read(func(string, *rpc.Empty) (*rpc.Empty, error) { return &rpc.Empty{}, nil })))
}

// writing makes a writer's command wait while the file system is read-only.
func writing[R rpc.Message](n *NameNode, apply func(consensus.Context, *hdfs.WriterRequest) (R, error)) func(consensus.Context, *hdfs.WriterRequest) (R, error) {
	return func(c consensus.Context, r *hdfs.WriterRequest) (reply R, err error) {
		if n.ns.SafeMode() {
			return reply, status.Retry.Errorf("%v", status.SafeMode)
		}
		return apply(c, r)
	}
}

// finishBlock is committed by the leader itself, so that the writer's Complete can still be repeated.
func (n *NameNode) finishBlock(c consensus.Context, r *hdfs.WriterRequest) error {
	if lease := n.ns.Lease(hdfs.InodeID(r.File)); lease.GetWriter() != namespace.Recovering {
		c.Client = lease.GetWriter()
	}
	return n.ns.FinishBlock(c, r)
}

// choosePipeline fills in a request for a block.
func (n *NameNode) choosePipeline(file namespace.Inode, last namespace.Block, r *hdfs.WriterRequest) {
	if r.Extend && n.ns.Extensible(file, last) {
		r.Last, r.Pipeline = last.Message(), n.blocks.Reopening(last, r.Near.Place(), r.Avoid)
	}
	if r.Extend = len(r.Pipeline) > 0; r.Extend {
		return
	} else if coding := n.ns.NextCoding(file, last, r.Last); coding != 0 {
		r.Pipeline = n.blocks.Stripe(coding, r.Avoid)
	} else {
		r.Pipeline = n.blocks.Pipeline(file.Replicas(), r.Near.Place(), r.Avoid)
	}
}

func (n *NameNode) withToken(handle blockHandler) blockHandler {
	return func(call *consensus.Call, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
		located, err := handle(call, r)
		if err == nil {
			located.Token = n.token(hdfs.Write, located.Block)
		}
		return located, err
	}
}

// durable returns how many replicas each of a file's blocks needs for it to be closed.
func (n *NameNode) durable(file namespace.Inode) int {
	return min(file.Replicas(), n.ns.InService(), durableReplicas)
}

// awaitDurable holds up a writer while a block that was written to too few nodes is copied. First it
// finishes the request's block, so that it can be copied, unless that is on enough nodes.
func (n *NameNode) awaitDurable(call *consensus.Call, r *hdfs.WriterRequest, enough int) error {
	file, last, err := n.ns.Leased(call.Client, hdfs.InodeID(r.File))
	if err != nil || n.durable(file) < durableReplicas {
		return nil
	}
	if last.Building != nil && last.ID == r.Last.BlockID() && (len(last.Building.Pipeline) < enough || last.Thin(r.Last.Length)) {
		if _, err := n.commit.finishBlock(call.Own(), r); err != nil && status.Of(err) != status.LeaseLost {
			return err
		}
	}
	durable := func() bool {
		return !slices.ContainsFunc(n.ns.Lease(file.ID).GetThin(), func(id uint64) bool {
			block, exists := n.ns.Block(hdfs.BlockID(id))
			return exists && !n.safe(block)
		})
	}
	if durable() {
		return nil
	}
	n.env.Probe.Hit(probe.CloseAwaitsCopy)
	n.hurry()
	if n.env.Await(&n.reported, n.group.Hold(), durable) != nil {
		return status.Retry.Errorf("a block of the file is on too few DataNodes to outlast the loss of one")
	}
	return nil
}

// safe reports whether a finished block can outlast the loss of a node. Where too few are in service, a group need only be whole.
func (n *NameNode) safe(block namespace.Block) bool {
	switch coding := block.ID.Coding(); {
	case coding == 0:
		return n.blocks.Replicas(block) >= durableReplicas
	case n.ns.InService() < coding.FewestNodes():
		return !slices.ContainsFunc(block.Shards(), func(shard namespace.Block) bool { return n.blocks.Replicas(shard) == 0 })
	}
	return n.blocks.Outlasts(block)
}
