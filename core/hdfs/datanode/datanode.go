// Package datanode is the daemon that stores replicas, serves them, and takes part in write
// pipelines. Package node starts it. It is not for use outside Howdah.
package datanode

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/topology"
)

// versionFile names the format of the folder and the pool that its blocks belong to.
const (
	versionFile   = "VERSION"
	versionPrefix = "howdah datanode 1\npool "
)

// diskChecks is how many checks in a row a disk must fail to count as broken.
const diskChecks = 3

// Config configures a DataNode.
type Config struct {
	Self     env.Peer
	Rack     topology.Rack
	Masters  topology.Masters
	Settings *config.Settings
}

// DataNode is the daemon.
type DataNode struct {
	env      *env.Env
	config   Config
	settings *config.Settings
	host     *hdfs.Host
	store    *store
	reports  []*reporter
	failures env.Queue[error]

	pool      string
	poolSaved bool
	tokenKey  hdfs.TokenKey // nil until the pool is saved
	joined    env.Signal
	term      uint64
	copying   []uint64
	trims     trims
	// After a write has failed, the node asks for no new blocks until then.
	unwritableUntil env.Instant
}

// New returns a DataNode that is ready to Run.
func New(e *env.Env, config Config) *DataNode {
	d := &DataNode{env: e, config: config, settings: config.Settings}
	d.host = &hdfs.Host{Name: config.Self.Name, Address: config.Self.Address, Rack: string(config.Rack)}
	d.store = &store{env: e, replicas: map[hdfs.BlockID]stored{}, claims: map[hdfs.BlockID]claim{}, changed: d.report}
	d.trims.pending = map[uint64]struct{}{}
	return d
}

// Run serves until the node cannot go on. Blocks.
func (d *DataNode) Run() error {
	if err := d.readVersion(); err != nil {
		return err
	}
	if err := d.store.load(); err != nil {
		return err
	}
	if d.pool == "" && len(d.store.replicas) > 0 {
		return fmt.Errorf("there are replicas but no %s file to say whose they are", versionFile)
	}
	d.store.sweep()
	server := rpc.NewServer(d.env, hdfs.DataNode)
	hdfs.ReadBlock.Handle(server, d.serveRead)
	hdfs.WriteBlock.Handle(server, d.serveWrite)
	hdfs.Seal.Handle(server, d.seal)
	hdfs.Verify.Handle(server, d.verify)
	d.spawn("trim", d.trimForever)
	d.spawn("accept", server.Serve)
	d.spawn("scan", d.scanForever)
	d.spawn("watch-disk", d.watchDisk)
	client := rpc.NewClient(d.env, hdfs.NameNode)
	for _, master := range d.config.Masters {
		r := &reporter{node: d, client: client, master: master}
		d.reports = append(d.reports, r)
		d.spawn("heartbeat", r.run)
	}
	failures, err := d.failures.Take(d.env, env.Forever)
	return errors.Join(append(failures, err)...)
}

func (d *DataNode) spawn(name string, run func() error) {
	d.env.Spawn(name, func() { d.failures.Put(run()) })
}

func (d *DataNode) readVersion() error {
	text, err := env.ReadFile(d.env.Disk, versionFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	rest, known := strings.CutPrefix(string(text), versionPrefix)
	if d.pool, _, _ = strings.Cut(rest, "\n"); !known || string(text) != version(d.pool) {
		return fmt.Errorf("%s is damaged, or in a format newer than this program reads", versionFile)
	}
	d.poolSaved = true
	return nil
}

func version(pool string) string {
	text := versionPrefix + pool + "\n"
	return fmt.Sprintf("%scrc %08x\n", text, env.CRC([]byte(text)))
}

// join takes the pool and its key from a NameNode. The pool is on the disk before any block is. Blocks.
func (d *DataNode) join(orders *hdfs.Orders) error {
	if d.pool == "" {
		d.pool = orders.Pool
		if err := env.ReplaceFile(d.env.Disk, versionFile, []byte(version(d.pool))); err != nil {
			return err
		}
		d.poolSaved = true
	}
	if d.poolSaved {
		d.tokenKey = orders.TokenKey
		d.joined.Notify()
	}
	return nil
}

// authorize checks a block token, once the node has the key to check it with. Blocks.
func (d *DataNode) authorize(token []byte, access hdfs.Access, block *hdfs.Block) error {
	if d.env.Await(&d.joined, d.settings.Heartbeat, func() bool { return d.tokenKey != nil }) != nil {
		return status.Retry.Errorf("the DataNode has yet to hear from a NameNode")
	}
	return d.tokenKey.Check(token, access, block)
}

// watchDisk stops the node if its disk can no longer be read, so that its blocks are copied
// elsewhere. A disk that is only full, or read-only, goes on serving what it has.
func (d *DataNode) watchDisk() error {
	for failures := 0; ; {
		pause := d.settings.DeadAfter / 2
		if failures > 0 {
			pause = d.settings.Heartbeat
		}
		if err := d.env.Sleep(pause); err != nil {
			return err
		}
		if _, err := env.ReadFile(d.env.Disk, versionFile); err == nil || !d.poolSaved {
			failures = 0
			d.store.sweep()
		} else if failures++; failures == diskChecks {
			d.env.Probe.Hit(probe.DiskFailed)
			return fmt.Errorf("the disk has failed: %w", err)
		}
	}
}

// wrote notes the outcome of writing to the disk, and returns it.
func (d *DataNode) wrote(err error) error {
	if _, fromDisk := errors.AsType[*fs.PathError](err); fromDisk {
		d.env.Probe.Hit(probe.WriteFailed)
		d.env.Log.Warn("could not write", "error", err)
		d.unwritableUntil = d.env.Now().Add(d.settings.StaleAfter)
	}
	return err
}
