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
	gatherTime = 50 * time.Millisecond
	// timePerReplica is added to the time that a NameNode has to answer.
	timePerReplica = 20 * time.Microsecond
	// maxRepeated bounds the changes that are kept for a NameNode that does not answer.
	maxRepeated = 10_000
)

// reporter keeps one NameNode informed. It reports the present state of each replica that has
// changed, so a report can be repeated or lost without harm.
type reporter struct {
	node   *DataNode
	pool   hdfs.Pool
	client *rpc.Client
	master env.Peer

	session, sequence uint64
	listing           bool // a full report is under way, and has come as far as listed
	listed            hdfs.BlockID
	fullDue           env.Instant
	changed           map[hdfs.BlockID]struct{}
	urgent            bool
	news              env.Signal
}

// report has each NameNode of its pool told of a replica. One that is being written can wait for the next heartbeat.
func (d *DataNode) report(id hdfs.BlockID) {
	for _, r := range d.reports {
		if r.pool != id.Pool() {
			continue
		}
		r.note(id)
		if d.store.get(id).State != hdfs.ReplicaState_WRITING {
			r.urgent = true
			r.news.Notify()
		}
	}
}

// reportAll has a full report follow any that is under way.
func (r *reporter) reportAll() {
	r.fullDue, r.urgent = 0, true
	r.news.Notify()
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
		replicas := hdfs.CountReplicas(beat.Changed) + hdfs.CountReplicas(beat.Inventory.GetReplicas())
		orders, err := hdfs.SendHeartbeat.Call(r.client, r.master, beat, settings.StaleAfter/2+time.Duration(replicas)*timePerReplica)
		switch {
		case errors.Is(err, status.Denied):
			return err
		case err != nil:
			r.takeBack(beat)
			err, pause = e.Sleep(e.Jitter(pause)), min(2*pause, settings.Heartbeat)
		case orders.Session != 0:
			r.session, r.listing, r.fullDue = orders.Session, false, 0
			r.node.join(r.pool, orders)
		default:
			if r.node.obey(&r.node.pools[r.pool], orders); beat.Inventory != nil {
				if r.listed, r.listing = hdfs.BlockID(beat.Inventory.To), beat.Inventory.To != 0; r.listing {
					continue
				}
			}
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
		Host: d.host, Pool: d.names[r.pool], Session: r.session, Sequence: r.sequence, Term: d.pools[r.pool].term,
		Copying: r.own(slices.Clone(d.copying)), Trimming: r.own(env.SortedKeys(d.trims.pending)), Unwritable: true,
	}
	for _, v := range d.store.volumes {
		if beat.Unwritable = beat.Unwritable && !v.writable(r.pool); v.failed {
			beat.FailedDisks++
		} else {
			beat.Capacity, beat.Remaining = beat.Capacity+v.capacity, beat.Remaining+v.free
		}
	}
	changed := r.changed
	if r.changed, r.urgent = nil, false; r.session == 0 {
		return beat
	}
	for id := range env.Sorted(changed) {
		beat.Changed = d.store.get(id).Append(beat.Changed)
	}
	if !r.listing && (d.env.Now() >= r.fullDue || d.env.Probe.Rare(probe.RareFullReport)) {
		r.listing, r.listed, r.fullDue = true, 0, d.env.Now().Add(d.settings.FullReport)
	}
	if r.listing {
		beat.Inventory = d.inventory(r.pool, r.listed)
	}
	return beat
}

// own leaves out the ids of other pools.
func (r *reporter) own(ids []uint64) []uint64 {
	return slices.DeleteFunc(ids, func(id uint64) bool { return hdfs.BlockID(id).Pool() != r.pool })
}

// inventory returns the part of a full report that begins at an id.
func (d *DataNode) inventory(pool hdfs.Pool, from hdfs.BlockID) *hdfs.Inventory {
	part := &hdfs.Inventory{From: uint64(from)}
	for id, replica := range d.store.replicas.From(max(from, hdfs.BlockID(pool.Base()))) {
		if id.Pool() != pool {
			break
		}
		if hdfs.CountReplicas(part.Replicas) == d.settings.ReportPart {
			part.To = uint64(id)
			break
		} else if !replica.volume.failed {
			part.Replicas = replica.Append(part.Replicas)
		}
	}
	return part
}

// takeBack arranges to repeat a report that may not have arrived.
func (r *reporter) takeBack(beat *hdfs.Heartbeat) {
	if hdfs.CountReplicas(beat.Changed) > maxRepeated {
		r.session = 0 // a member that is down for long gets a full report when it is back
		return
	}
	for replica := range hdfs.Replicas(beat.Changed) {
		r.note(replica.ID)
	}
}

// obey takes a leader's orders without blocking, so that the next heartbeat reflects them.
func (d *DataNode) obey(from *pool, orders *hdfs.Orders) {
	if orders.Term < from.term {
		if orders.Term != 0 {
			d.env.Probe.Hit(probe.OldOrdersRefused)
		}
		return
	}
	from.term = orders.Term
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
				if err := d.copy(block, block.Block); err != nil {
					d.env.Log.Info("could not copy a block", "block", block.Block.BlockID(), "error", err)
				}
				d.copying = slices.DeleteFunc(d.copying, func(id uint64) bool { return id == block.Block.Id })
			})
		}
	}
}
