package datanode

import (
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/stripe"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// copyBurst is how far copies may run ahead of their rate.
const copyBurst = 100 * time.Millisecond

// copy fetches the beginning of a block from its holders, or makes a shard from its group, and stores that as a
// replica, in place of any that is here. Blocks.
func (d *DataNode) copy(from *hdfs.LocatedBlock, as *hdfs.Block) error {
	replica := hdfs.Replica{ID: as.BlockID(), Stamp: as.Stamp, Length: as.Length, State: hdfs.ReplicaState_FINAL}
	if err := d.store.claim(replica.ID, replica.Stamp); err != nil {
		return err
	}
	defer d.store.release(replica.ID)
	if d.store.get(replica.ID).Replica == replica {
		return nil
	}
	if replica.ID.Coded() {
		return d.makeShard(from, replica)
	}
	from.Block.Length = as.Length
	reader := &hdfs.BlockReader{Env: d.env, Calls: d.peers, Settings: d.settings, Block: from, To: as.Length}
	defer reader.Close()
	return d.store.fill(replica, 0, func(use func(hdfs.Chunks) error) (err error) {
		for err == nil && reader.From < reader.To {
			var chunks hdfs.Chunks
			if chunks, err = reader.Next(); err == nil {
				err = errors.Join(use(chunks), d.throttle(chunks.Data.Len()))
			}
		}
		return err
	})
}

// makeShard makes one of the located group, or of a shorter group that is to take its place. Blocks.
func (d *DataNode) makeShard(from *hdfs.LocatedBlock, replica hdfs.Replica) error {
	part := &hdfs.BlockReader{Env: d.env, Calls: d.peers, Settings: d.settings, Block: from, To: from.Block.Length}
	if from.Block.BlockID() == replica.ID {
		part.To = stripe.Length(from)
	}
	reader, throttled := stripe.NewReader(part, nil), int64(0)
	defer reader.Close()
	err := d.store.fill(replica, 0, func(use func(hdfs.Chunks) error) error {
		return reader.Shard(replica.ID.Index(), func(chunks hdfs.Chunks) error {
			fetched := reader.Fetched - throttled
			throttled = reader.Fetched
			return errors.Join(use(chunks), d.throttle(fetched))
		})
	})
	if err == nil && len(from.Shards[replica.ID.Index()].Hosts) == 0 {
		d.env.Probe.Hit(probe.ShardRebuilt)
	}
	return err
}

// throttle keeps all the node's copies together to their rate. Blocks.
func (d *DataNode) throttle(bytes int64) error {
	d.fetched += bytes
	d.copiesUntil = max(d.copiesUntil, d.env.Now()).Add(env.Cost(bytes, d.settings.CopyRate))
	if ahead := d.copiesUntil.Sub(d.env.Now()); ahead > copyBurst {
		return d.env.Sleep(ahead - copyBurst)
	}
	return nil
}

func (d *DataNode) clone(_ env.Principal, r *hdfs.CloneRequest) (*rpc.Empty, error) {
	if r.Source.GetBlock() == nil || r.Clone.GetLength() < 1 || r.Clone.BlockID().Coded() && !r.Source.Makes(r.Clone) {
		return nil, status.Invalid
	}
	if i := slices.IndexFunc(r.Source.Hosts, func(host *hdfs.Host) bool { return host.Name == d.host.Name }); i > 0 {
		r.Source.Hosts[0], r.Source.Hosts[i] = r.Source.Hosts[i], r.Source.Hosts[0]
	}
	return &rpc.Empty{}, d.copy(r.Source, r.Clone)
}

// rewrite stores the beginning of a claimed replica afresh, as the given one. Blocks.
func (d *DataNode) rewrite(old stored, have extent, as hdfs.Replica, room int64) error {
	file, err := d.store.open(old)
	if err != nil {
		return err
	}
	defer file.Close()
	return d.store.fill(as, room, func(use func(hdfs.Chunks) error) error { return d.scanTo(file, have, 0, as.Length, use) })
}

// seal finishes a replica with whatever it holds, for a writer that has lost its lease. It makes a
// new file, which has nothing beyond its end and owes nothing to a sync that failed.
func (d *DataNode) seal(_ env.Principal, r *hdfs.SealRequest) (_ *hdfs.Holding, err error) {
	id := hdfs.BlockID(r.Id)
	if err := d.store.claim(id, r.NewStamp); err != nil {
		return nil, err
	}
	defer d.store.release(id)
	old := d.store.get(id)
	if i := slices.IndexFunc(d.store.volumes, func(v *volume) bool { return v.failed }); i >= 0 && old.State == hdfs.ReplicaState_GONE {
		return nil, status.Retry.Errorf("the replica may be on a disk that has failed: %v", d.store.volumes[i].failure)
	}
	if old.State == hdfs.ReplicaState_GONE || old.Stamp < r.OldestStamp {
		return nil, status.NotFound
	}
	have := extent{length: old.Length}
	if old.State == hdfs.ReplicaState_WRITING {
		if have, err = d.examine(old); err != nil {
			return nil, status.Retry.Errorf("%v", err)
		}
	}
	held := &hdfs.Holding{Length: have.length, Certain: old.progress != nil && old.progress.certain && have.length >= old.progress.acked}
	if old.Stamp == r.Closed.GetStamp() {
		held.Length = min(held.Length, r.Closed.Length) // any more is an earlier writer's, which was given up
	}
	if held.Length < max(r.Closed.GetLength(), 1) {
		return nil, status.NotFound
	}
	if err = d.rewrite(old, have, hdfs.Replica{ID: id, Stamp: r.NewStamp, Length: held.Length}, 0); errors.Is(err, status.Corrupt) {
		return nil, status.NotFound
	}
	return held, err
}
