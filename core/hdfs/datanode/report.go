package datanode

import (
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

const (
	// gatherTime lets a burst of changes share one report.
	gatherTime = 5 * time.Millisecond
	// timePerReplica is added to the time that a NameNode has to answer.
	timePerReplica = 20 * time.Microsecond
	// maxRepeated bounds the changes that are kept for a NameNode that does not answer.
	maxRepeated = 10_000
)

// reporter keeps one NameNode informed. It reports the present state of each replica that has
// changed, so a report can be repeated or lost without harm.
type reporter struct {
	node   *DataNode
	client *rpc.Client
	master env.Peer

	session, sequence uint64
	full              bool // the next report must be
	lastFull          env.Instant
	changed           map[hdfs.BlockID]struct{}
	urgent            bool
	news              env.Signal
}

// report has every NameNode told of a replica. One that is being written can wait for the next heartbeat.
func (d *DataNode) report(id hdfs.BlockID) {
	for _, r := range d.reports {
		r.note(id)
		if d.store.replicas[id].State != hdfs.ReplicaState_WRITING {
			r.urgent = true
			r.news.Notify()
		}
	}
}

func (r *reporter) note(id hdfs.BlockID) {
	if r.changed == nil {
		r.changed = map[hdfs.BlockID]struct{}{}
	}
	r.changed[id] = struct{}{}
}

func (r *reporter) run() error {
	e, settings := r.node.env, r.node.settings
	for pause := settings.Heartbeat / 32; ; {
		beat := r.compose()
		orders, err := hdfs.SendHeartbeat.Call(r.client, r.master, beat, settings.StaleAfter/2+time.Duration(len(beat.Replicas))*timePerReplica)
		switch {
		case errors.Is(err, status.Denied):
			return err
		case err != nil:
			r.takeBack(beat)
			err, pause = e.Sleep(e.Jitter(pause)), min(2*pause, settings.Heartbeat)
		case orders.Session != 0:
			r.session, r.full = orders.Session, true
			err = r.node.join(orders)
		default:
			r.node.obey(orders)
			pause = settings.Heartbeat / 32
			if err = e.Await(&r.news, settings.Heartbeat, func() bool { return r.urgent }); errors.Is(err, env.ErrTimeout) {
				err = nil
			} else if err == nil {
				err = e.Sleep(gatherTime)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (r *reporter) compose() *hdfs.Heartbeat {
	d := r.node
	r.sequence++
	beat := &hdfs.Heartbeat{
		Host: d.host, Pool: d.pool, Session: r.session, Sequence: r.sequence, Term: d.term,
		Copying: slices.Clone(d.copying), Trimming: env.SortedKeys(d.trims.pending), Unwritable: d.env.Now() < d.unwritableUntil,
	}
	ids := env.SortedKeys(r.changed)
	if r.session == 0 {
		ids = nil
	} else if beat.Full = r.full || d.env.Since(r.lastFull) >= d.settings.FullReport || d.env.Probe.Rare(probe.RareFullReport); beat.Full {
		ids, r.lastFull = env.SortedKeys(d.store.replicas), d.env.Now()
	}
	blocks, replicas := make([]hdfs.Block, len(ids)), make([]hdfs.Replica, len(ids))
	beat.Replicas = make([]*hdfs.Replica, len(ids))
	for i, id := range ids {
		replica := d.store.replicas[id]
		blocks[i] = hdfs.Block{Id: uint64(id), Stamp: replica.Stamp, Length: replica.Length}
		replicas[i] = hdfs.Replica{Block: &blocks[i], State: replica.State}
		beat.Replicas[i] = &replicas[i]
	}
	r.full, r.changed, r.urgent = false, nil, false
	return beat
}

// takeBack arranges to repeat a report that may not have arrived.
func (r *reporter) takeBack(beat *hdfs.Heartbeat) {
	if beat.Full || len(beat.Replicas) > maxRepeated {
		r.session = 0 // a member that is down for long should not cost a full report each time
		return
	}
	for _, replica := range beat.Replicas {
		r.note(replica.Block.BlockID())
	}
}

// obey takes a leader's orders without blocking, so that the next heartbeat reflects them.
func (d *DataNode) obey(orders *hdfs.Orders) {
	if orders.Term < d.term {
		if orders.Term != 0 {
			d.env.Probe.Hit(probe.OldOrdersRefused)
		}
		return
	}
	d.term = orders.Term
	for _, block := range orders.Delete {
		d.env.Log.Debug("is told to delete a replica", "block", block.BlockID(), "term", orders.Term)
		d.store.delete(block.BlockID(), block.Stamp)
	}
	for _, block := range orders.Trim {
		d.env.Log.Debug("is told to trim a replica", "block", block.Block.BlockID(), "term", orders.Term)
		d.trims.add(block)
	}
	for _, block := range orders.Copy {
		if !slices.Contains(d.copying, block.Block.Id) {
			d.copying = append(d.copying, block.Block.Id)
			d.env.Log.Debug("is told to copy a block", "block", block.Block.BlockID(), "term", orders.Term)
			d.env.Spawn("copy", func() {
				if err := d.copy(block); err != nil {
					d.env.Log.Info("could not copy a block", "block", block.Block.BlockID(), "error", err)
				}
				d.copying = slices.DeleteFunc(d.copying, func(id uint64) bool { return id == block.Block.Id })
			})
		}
	}
}
