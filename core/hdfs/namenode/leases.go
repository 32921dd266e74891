package namenode

import (
	"errors"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
)

// recoveriesAtOnce bounds the files that the leader closes in parallel.
const recoveriesAtOnce = 256

// leases is when the leader last heard from each writer. A new leader gives them all a full term.
type leases struct {
	since   env.Instant
	renewed map[string]env.Instant
	revoked env.Signal
}

func (n *NameNode) silence(writer string) time.Duration {
	return n.env.Since(max(n.leases.since, n.leases.renewed[writer]))
}

// renewing makes a call count as a renewal of its client's lease.
func renewing[Q, R rpc.Message](n *NameNode, handle func(*consensus.Call, Q) (R, error)) func(*consensus.Call, Q) (R, error) {
	return func(call *consensus.Call, request Q) (R, error) {
		n.leases.renewed[call.Client] = n.env.Now()
		reply, err := handle(call, request)
		n.leases.renewed[call.Client] = n.env.Now()
		return reply, err
	}
}

type pathRequest interface {
	rpc.Message
	GetPath() string
}

// preempting lets a call take its file from a writer that has been silent past the soft limit.
func preempting[Q pathRequest, R rpc.Message](n *NameNode, handle func(*consensus.Call, Q) (R, error)) func(*consensus.Call, Q) (R, error) {
	return func(call *consensus.Call, request Q) (R, error) {
		file, err := n.ns.Writable(call.User, request.GetPath())
		if lease := n.ns.Lease(file.ID); err == nil && lease != nil && lease.Writer != call.Client && n.expired(lease, n.config.Settings.LeaseSoftLimit) {
			n.env.Probe.Hit(probe.LeasePreempted)
			n.revoke(call.Own(), lease)
		}
		return handle(call, request)
	}
}

func (n *NameNode) expired(lease *namespace.Lease, limit time.Duration) bool {
	return lease.Writer != namespace.Recovering && n.silence(lease.Writer) >= limit && !n.ns.SafeMode()
}

// revoke takes a file from its writer, unless that has closed it meanwhile. Blocks.
func (n *NameNode) revoke(own *consensus.Call, lease *namespace.Lease) {
	if _, err := n.commit.revoke(own, &namespace.Lease{File: lease.File, Writer: lease.Writer}); err == nil {
		n.env.Log.Info("takes a file from its writer", "inode", lease.File)
		n.env.Probe.Hit(probe.LeaseExpired)
		n.leases.revoked.Notify()
	}
}

// watchLeases closes the files whose writers have gone silent or have lost them, until it is canceled.
func (n *NameNode) watchLeases(own *consensus.Call) {
	limit, tasks := n.config.Settings.LeaseLimit, map[uint64]env.Task{}
	defer func() {
		for _, task := range env.Sorted(tasks) {
			task.Cancel()
		}
	}()
	for {
		for _, lease := range n.ns.Leases() {
			if tasks[lease.File] != nil || len(tasks) == recoveriesAtOnce || lease.Writer != namespace.Recovering && !n.expired(lease, limit) {
				continue
			}
			tasks[lease.File] = n.env.Spawn("recover-lease", func() {
				defer delete(tasks, lease.File)
				if lease.Writer != namespace.Recovering {
					n.revoke(own, lease)
				}
				if n.recoverFile(own, hdfs.InodeID(lease.File)) && len(tasks) == recoveriesAtOnce {
					n.leases.revoked.Notify() // others may be waiting for a turn
				}
			})
		}
		for writer := range env.Sorted(n.leases.renewed) {
			if n.silence(writer) >= max(limit, n.config.Settings.LeaseSoftLimit) {
				delete(n.leases.renewed, writer)
			}
		}
		if errors.Is(n.env.Wait(&n.leases.revoked, min(limit/4, time.Minute)), env.ErrCanceled) {
			return
		}
	}
}
