// Package namenode is the daemon that keeps HDFS's namespace, as one member of a raft group, and
// looks after the replicas. Package node starts it. It is not for use outside Howdah.
package namenode

import (
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/blockmap"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// Config configures a NameNode.
type Config struct {
	consensus.Config
	// Superuser owns the root of a new file system.
	Superuser string
	Policy    placement.Policy
}

// NameNode is one member.
type NameNode struct {
	env       *env.Env
	config    Config
	group     *consensus.Node
	ns        *namespace.Namespace
	blocks    *blockmap.Map
	dataNodes *rpc.Client
	commit    commands

	made     env.Signal // the namespace has its pool
	reported env.Signal // a DataNode has reported
	urgent   env.Queue[struct{}]
	leases   leases
}

// commands commit what the leader decides by itself.
type commands struct {
	init           func(*consensus.Call, *namespace.Pool) (*rpc.Empty, error)
	register       func(*consensus.Call, *namespace.Registration) (*rpc.Empty, error)
	finishBlock    func(*consensus.Call, *hdfs.WriterRequest) (*rpc.Empty, error)
	beginRecovery  func(*consensus.Call, *hdfs.WriterRequest) (*hdfs.SealRequest, error)
	finishRecovery func(*consensus.Call, *hdfs.WriterRequest) (*rpc.Empty, error)
}

// New returns a NameNode that is ready to Run.
func New(e *env.Env, config Config) *NameNode {
	n := &NameNode{env: e, config: config, dataNodes: rpc.NewClient(e, hdfs.DataNode)}
	n.blocks = blockmap.New(blockmap.Options{Settings: config.Settings, Policy: config.Policy, Clock: e.Clock, Rand: e.Rand, Probe: e.Probe})
	n.ns = n.blocks.Namespace
	server := rpc.NewServer(e, hdfs.NameNode)
	n.group = consensus.New(e, server, config.Config, n)
	hdfs.SendHeartbeat.Handle(server, n.heartbeat)
	n.serveTree()
	n.serveWriters()
	n.commit.init = consensus.Define(n.group, "Init", silent(func(c consensus.Context, pool *namespace.Pool) error {
		n.ns.Init(pool, c.UnixMillis)
		n.made.Notify()
		return nil
	}))
	n.commit.register = consensus.Define(n.group, "Register", silent(func(_ consensus.Context, r *namespace.Registration) error {
		n.ns.Register(r.Hosts)
		return nil
	}))
	n.commit.beginRecovery = consensus.Define(n.group, "BeginRecovery", n.ns.BeginRecovery)
	n.commit.finishRecovery = consensus.Define(n.group, "FinishRecovery", silent(n.ns.FinishRecovery))
	return n
}

// silent adapts a command that has no result.
func silent[Q rpc.Message](apply func(consensus.Context, Q) error) func(consensus.Context, Q) (*rpc.Empty, error) {
	return func(c consensus.Context, request Q) (*rpc.Empty, error) { return &rpc.Empty{}, apply(c, request) }
}

// Run serves until the disk fails. Blocks.
func (n *NameNode) Run() error { return n.group.Run() }

// Group returns the member's part in its raft group.
func (n *NameNode) Group() *consensus.Node { return n.group }

// View lists the files. It changes nothing.
func (n *NameNode) View() hdfs.NamespaceView { return n.ns.View() }

// Live returns the DataNodes that this member has heard from lately, by name.
func (n *NameNode) Live() []string { return n.blocks.Live() }

// Snapshot implements consensus.Machine.
func (n *NameNode) Snapshot() func() [][]byte { return n.ns.Snapshot() }

// Restore implements consensus.Machine.
func (n *NameNode) Restore(records [][]byte) error {
	defer n.made.Notify()
	return n.ns.Restore(records)
}

func (n *NameNode) heartbeat(caller env.Principal, beat *hdfs.Heartbeat) (*hdfs.Orders, error) {
	if beat.Host.GetName() != caller.Name {
		return nil, status.Denied.Errorf("%s may not report for %q", caller, beat.Host.GetName())
	}
	if n.env.Await(&n.made, n.config.Settings.Heartbeat/2, func() bool { return n.ns.Pool() != nil }) != nil {
		return nil, status.Retry
	}
	if pool := n.ns.Pool().Id; beat.Pool != "" && beat.Pool != pool {
		return nil, status.Denied.Errorf("%s holds the blocks of pool %s, but this cluster's pool is %s", caller.Name, beat.Pool, pool)
	}
	orders := n.blocks.Heartbeat(beat)
	n.reported.Notify()
	if beat.Full && !n.blocks.Registered(caller.Name) {
		n.hurry()
	}
	return orders, nil
}
