package namenode

import (
	"errors"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// recoveriesAtOnce bounds the files that the leader closes in parallel.
const recoveriesAtOnce = 16

// leases is when the leader last heard from each writer. A new leader gives them all a full term.
type leases struct {
	since   env.Instant
	renewed map[string]env.Instant
}

// renewing makes a call count as a renewal of its client's lease.
func renewing[Q, R rpc.Message](n *NameNode, handle func(*consensus.Call, Q) (R, error)) func(*consensus.Call, Q) (R, error) {
	return func(call *consensus.Call, request Q) (R, error) {
		if n.leases.renewed == nil {
			n.leases.renewed = map[string]env.Instant{}
		}
		defer func() {
			if n.leases.renewed != nil {
				n.leases.renewed[call.Client] = n.env.Now()
			}
		}()
		n.leases.renewed[call.Client] = n.env.Now()
		return handle(call, request)
	}
}

// watchLeases closes the files whose writers have gone silent, until it is canceled.
func (n *NameNode) watchLeases(own *consensus.Call) {
	limit := n.config.Settings.LeaseLimit
	for n.env.Sleep(limit/4) == nil {
		var expired []hdfs.InodeID
		for _, id := range n.ns.OpenFiles() {
			writer := n.ns.Inode(id).Writer
			if writer == namespace.Recovering || n.env.Since(max(n.leases.since, n.leases.renewed[writer])) >= limit {
				expired = append(expired, id)
			}
		}
		for writer, renewed := range env.Sorted(n.leases.renewed) {
			if n.env.Since(renewed) >= limit {
				delete(n.leases.renewed, writer)
			}
		}
		_ = n.env.Parallel("recover-lease", len(expired), recoveriesAtOnce, func(i int) error { // fails only if canceled
			if err := n.recoverLease(own, expired[i]); err != nil {
				n.env.Log.Warn("could not close a file yet", "inode", uint64(expired[i]), "error", err)
			}
			return nil
		})
	}
}

// recoverLease closes a file at the greatest length that a replica of its last block has.
func (n *NameNode) recoverLease(own *consensus.Call, file hdfs.InodeID) error {
	seal, err := n.commit.beginRecovery(own, &hdfs.WriterRequest{File: uint64(file)})
	if err != nil {
		return err
	}
	n.env.Log.Info("takes a file from its writer", "inode", uint64(file), "block", hdfs.BlockID(seal.Id))
	n.env.Probe.Hit(probe.LeaseExpired)
	block, exists := n.ns.Block(hdfs.BlockID(seal.Id))
	if !exists || block.Building == nil {
		return nil
	}
	pipeline := block.Building.Pipeline
	result := &hdfs.WriterRequest{File: uint64(file), Last: &hdfs.Block{Id: seal.Id, Stamp: seal.NewStamp}}
	var unanswered error
	if err := n.env.Parallel("seal", len(pipeline), len(pipeline), func(i int) error {
		host := n.blocks.Host(pipeline[i])
		sealed, err := hdfs.Seal.Call(n.dataNodes, host.Peer(), seal, n.config.Settings.DataTimeout)
		switch {
		case errors.Is(err, status.NotFound), err != nil && n.blocks.Dead(host.Name):
		case err != nil:
			unanswered = err
		case sealed.Length > result.Last.Length:
			result.Last.Length, result.Pipeline = sealed.Length, []*hdfs.Host{host}
		case sealed.Length == result.Last.Length:
			result.Pipeline = append(result.Pipeline, host)
		}
		return nil
	}); err != nil {
		return err
	}
	if result.Last.Length == 0 && unanswered != nil {
		return unanswered // that node may have the only bytes, and may yet answer
	}
	n.env.Probe.Hit(probe.BlockSealed)
	_, err = n.commit.finishRecovery(own, result)
	return err
}
