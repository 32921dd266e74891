// Package namenode is the daemon that keeps one of HDFS's namespaces, as one member of a raft group, and
// looks after the replicas. Package node starts it. It is not for use outside Howdah.
package namenode

import (
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/blockmap"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// Config configures a NameNode.
type Config struct {
	consensus.Config
	Policy placement.Policy
	// Pool says which namespace it keeps.
	Pool hdfs.Pool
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
	self      *client.Client // made when first needed

	made     env.Signal // the namespace has its pool
	reported env.Signal // a DataNode has reported
	urgent   env.Queue[struct{}]
	leases   leases
	chores   env.Signal            // there may be something to reap or to cut
	cloning  []string              // the nodes that hold an heir which the namespace may not know of yet
	noting   map[hdfs.InodeID]bool // files whose access time is being renewed
}

// commands commit what the leader decides by itself.
type commands struct {
	init           func(*consensus.Call, *namespace.Pool) (*rpc.Empty, error)
	register       func(*consensus.Call, *namespace.Registration) (*rpc.Empty, error)
	setService     func(*consensus.Call, *hdfs.ServiceRequest) (*rpc.Empty, error)
	reap           func(*consensus.Call, *namespace.ReapRequest) (*rpc.Empty, error)
	noteAccess     func(*consensus.Call, *namespace.AccessRequest) (*rpc.Empty, error)
	finishCut      func(*consensus.Call, *namespace.CutRequest) (*rpc.Empty, error)
	finishBlock    func(*consensus.Call, *hdfs.WriterRequest) (*rpc.Empty, error)
	revoke         func(*consensus.Call, *namespace.Lease) (*rpc.Empty, error)
	beginRecovery  func(*consensus.Call, *hdfs.WriterRequest) (*hdfs.SealRequest, error)
	finishRecovery func(*consensus.Call, *hdfs.WriterRequest) (*rpc.Empty, error)
}

// New returns a NameNode that is ready to Run.
func New(e *env.Env, config Config) *NameNode {
	n := &NameNode{env: e, config: config, dataNodes: rpc.NewClient(e, hdfs.DataNode), noting: map[hdfs.InodeID]bool{}}
	n.blocks = blockmap.New(blockmap.Options{Settings: config.Settings, Policy: config.Policy, Clock: e.Clock, Rand: e.Rand, Probe: e.Probe})
	n.ns = n.blocks.Namespace
	server := rpc.NewServer(e, config.Service)
	g := consensus.New(e, server, config.Config, n)
	n.group = g
	n.commit = commands{
		init: consensus.Define(g, "Init", sure(func(c consensus.Context, pool *namespace.Pool) {
			n.ns.Init(pool, c.UnixMillis)
			n.made.Notify()
		})),
		register:       consensus.Define(g, "Register", sure(func(_ consensus.Context, r *namespace.Registration) { n.ns.Register(r.Hosts) })),
		setService:     consensus.Define(g, "SetService", privileged(n, n.ns.SetService)),
		reap:           consensus.Define(g, "Reap", sure(func(_ consensus.Context, r *namespace.ReapRequest) { n.ns.Reap(r) })),
		noteAccess:     consensus.Define(g, "NoteAccess", sure(n.ns.NoteAccess)),
		finishCut:      consensus.Define(g, "FinishCut", silent(func(_ consensus.Context, r *namespace.CutRequest) error { return n.ns.FinishCut(r) })),
		finishBlock:    consensus.Define(g, "FinishBlock", silent(n.finishBlock)),
		revoke:         consensus.Define(g, "Revoke", silent(n.ns.Revoke)),
		beginRecovery:  consensus.Define(g, "BeginRecovery", n.ns.BeginRecovery),
		finishRecovery: consensus.Define(g, "FinishRecovery", silent(n.ns.FinishRecovery)),
	}
	hdfs.SendHeartbeat.Handle(server, n.heartbeat)
	n.serveTree()
	n.serveWriters()
	n.serveOperator()
	return n
}

// sure adapts a command that has no result and cannot fail.
func sure[Q rpc.Message](apply func(consensus.Context, Q)) func(consensus.Context, Q) (*rpc.Empty, error) {
	return func(c consensus.Context, request Q) (*rpc.Empty, error) {
		apply(c, request)
		return &rpc.Empty{}, nil
	}
}

// silent adapts a command that has no result.
func silent[Q rpc.Message](apply func(consensus.Context, Q) error) func(consensus.Context, Q) (*rpc.Empty, error) {
	return func(c consensus.Context, request Q) (*rpc.Empty, error) { return &rpc.Empty{}, apply(c, request) }
}

func (n *NameNode) token(access hdfs.Access, block *hdfs.Block) []byte {
	return hdfs.TokenKey(n.ns.Pool().TokenKey).Token(access, block)
}

// breathe lets calls in after work on so many blocks. Blocks.
func (n *NameNode) breathe(blocks int) error {
	n.env.Compute(time.Duration(blocks)*time.Microsecond, nil)
	return n.env.Canceled()
}

// Run serves until the disk fails. Blocks.
func (n *NameNode) Run() error { return n.group.Run() }

// Group returns the member's part in its raft group.
func (n *NameNode) Group() *consensus.Node { return n.group }

// View lists the files. It changes nothing.
func (n *NameNode) View() hdfs.NamespaceView { return n.ns.View() }

// Block describes a finished block, group or shard, and says how many replicas it should have. That is 0 for any other. It changes nothing.
func (n *NameNode) Block(id hdfs.BlockID) (_ hdfs.BlockView, replication int) {
	block, exists := n.ns.Block(id)
	if !exists || block.Building != nil {
		return hdfs.BlockView{}, 0
	}
	return hdfs.BlockView{ID: id, Stamp: block.Stamp, Length: block.Length}, n.ns.Replication(block)
}

// Live returns the DataNodes that this member has heard from lately, by name.
func (n *NameNode) Live() []string { return n.blocks.Live() }

// Holders returns the DataNodes that this member knows to have a block. It changes nothing.
func (n *NameNode) Holders(id hdfs.BlockID) (whole, damaged []string) {
	block, _ := n.ns.Block(id)
	return n.blocks.Holders(block)
}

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
	orders, err := n.blocks.Heartbeat(beat)
	if n.reported.Notify(); err == nil && beat.Inventory != nil && !n.blocks.Registered(caller.Name) {
		n.hurry()
	}
	return orders, err
}
