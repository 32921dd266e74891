// Package datanode is the daemon that stores replicas, serves them, and takes part in write
// pipelines. Package node starts it. It is not for use outside Howdah.
package datanode

import (
	"errors"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/topology"
)

// Config configures a DataNode.
type Config struct {
	Self     env.Peer
	Rack     topology.Rack
	Masters  topology.Masters
	Settings *config.Settings
	// Gateway is where the node serves Hadoop's protocol, if it does.
	Gateway string
}

// DataNode is the daemon.
type DataNode struct {
	env      *env.Env
	config   Config
	settings *config.Settings
	host     *hdfs.Host
	store    *store
	peers    *rpc.Client
	reports  []*reporter
	failures env.Queue[error]

	pools   [hdfs.MaxPools]pool
	names   poolNames
	joined  env.Signal
	copying []uint64
	trims   trims
	// copiesUntil is when the bytes that copies have fetched will have had their time.
	copiesUntil env.Instant
	fetched     int64
}

// pool is what the DataNode has heard from one namespace.
type pool struct {
	tokenKey hdfs.TokenKey // nil until a NameNode has answered
	term     uint64
}

// New returns a DataNode that is ready to Run.
func New(e *env.Env, config Config) *DataNode {
	d := &DataNode{env: e, config: config, settings: config.Settings, peers: rpc.NewClient(e, hdfs.DataNode)}
	d.host = &hdfs.Host{Name: config.Self.Name, Address: config.Self.Address, Rack: string(config.Rack), Gateway: config.Gateway}
	d.store = &store{env: e, settings: config.Settings, claims: map[hdfs.BlockID]claim{}, changed: d.report}
	for _, name := range config.Settings.Disks {
		d.store.volumes = append(d.store.volumes, &volume{env: e, settings: config.Settings, name: name})
	}
	d.trims.pending = map[uint64]struct{}{}
	return d
}

// Run serves until the node cannot go on. Blocks.
func (d *DataNode) Run() error {
	for _, v := range d.store.volumes {
		err := d.check(v)
		if _, fatal := errors.AsType[refusal](err); !fatal {
			err = d.setFailure(v, err)
		}
		if err != nil {
			return err
		}
	}
	server := rpc.NewServer(d.env, hdfs.DataNode)
	hdfs.ReadBlock.Handle(server, d.serveRead)
	hdfs.GetPiece.Handle(server, d.getPiece)
	hdfs.Visible.Handle(server, d.visible)
	hdfs.Checksum.Handle(server, d.checksum)
	hdfs.Verify.Handle(server, d.verify)
	hdfs.WriteBlock.Handle(server, d.serveWrite)
	hdfs.PutBlock.Handle(server, d.putBlock)
	hdfs.Seal.Handle(server, d.seal)
	hdfs.Clone.Handle(server, d.clone)
	d.spawn("accept", server.Serve)
	d.spawn("scan", d.scanForever)
	d.spawn("trim", d.trimForever)
	for _, v := range d.store.volumes {
		d.spawn("watch-disk", func() error { return d.watchForever(v) })
		d.spawn("pack", v.packForever)
	}
	for _, pool := range hdfs.Mounts(d.settings.Mounts).Pools() {
		client := rpc.NewClient(d.env, pool.Service())
		for _, master := range d.config.Masters.Present() {
			r := &reporter{node: d, pool: pool, client: client, master: master}
			d.reports = append(d.reports, r)
			d.spawn("heartbeat", r.run)
		}
	}
	failures, err := d.failures.Take(d.env, env.Forever)
	return errors.Join(append(failures, err)...)
}

func (d *DataNode) spawn(name string, run func() error) {
	d.env.Spawn(name, func() { d.failures.Put(run()) })
}

// join takes a pool's name and its key from a NameNode, and gives new disks a moment to be labelled. Blocks.
func (d *DataNode) join(pool hdfs.Pool, orders *hdfs.Orders) {
	d.names[pool], d.pools[pool].tokenKey = orders.Pool, orders.TokenKey
	d.joined.Notify()
	for _, v := range d.store.volumes {
		v.littered.Notify()
	}
	_ = d.env.Await(&d.joined, d.settings.Heartbeat, func() bool { // if they take longer, the node reports that it is unwritable
		return slices.ContainsFunc(d.store.volumes, func(v *volume) bool { return v.takes(pool) })
	})
}

// authorize checks a block token, once the node has the key to check it with. Blocks.
func (d *DataNode) authorize(token []byte, access hdfs.Access, block *hdfs.Block) error {
	pool := &d.pools[block.BlockID().Pool()]
	if d.env.Await(&d.joined, d.settings.Heartbeat, func() bool { return pool.tokenKey != nil }) != nil {
		return status.Retry.Errorf("the DataNode has yet to hear from a NameNode")
	}
	return pool.tokenKey.Check(token, access, block)
}
