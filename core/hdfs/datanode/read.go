package datanode

import (
	"errors"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

func (d *DataNode) serveRead(stream env.Stream, r *hdfs.ReadRequest) error {
	if err := d.authorize(r.Token, hdfs.Read, r.Block); err != nil {
		return err
	}
	replica, ok := d.store.replicas[r.Block.BlockID()]
	switch {
	case !ok || replica.State == hdfs.ReplicaState_WRITING || replica.Stamp != r.Block.Stamp || replica.Length != r.Block.Length:
		return status.NotFound.Errorf("no such replica")
	case r.From < 0 || r.From%env.ChunkBytes != 0 || r.From >= r.To || r.To > replica.Length:
		return status.Invalid.Errorf("cannot read from %d to %d in a block of %d bytes", r.From, r.To, replica.Length)
	}
	to := min((r.To+env.ChunkBytes-1)/env.ChunkBytes*env.ChunkBytes, replica.Length)
	// A reader may pause for as long as it likes. If it dies, the stream breaks.
	return d.read(replica, r.From, to, func(c hdfs.Chunks) error { return c.Send(stream, env.Forever) })
}

// read hands on verified chunks of a finished replica, and condemns it if it is damaged. Blocks.
func (d *DataNode) read(replica stored, from, to int64, use func(hdfs.Chunks) error) error {
	file, err := openReplicaFile(d.env.Disk, replica.file, replica.ID)
	if err != nil {
		d.store.condemn(replica, err)
		return err
	}
	defer file.Close()
	_, err = file.scan(d.env, from, to, d.settings.PacketSize, use)
	if _, unreadable := errors.AsType[diskError](err); unreadable || errors.Is(err, status.Corrupt) {
		d.store.condemn(replica, err)
	}
	return err
}

// scanForever reads each finished replica once a period, so that damage is found while the other
// replicas are still good. It begins anywhere, or a node that often restarts would never reach the end.
func (d *DataNode) scanForever() error {
	for {
		ids := env.SortedKeys(d.store.replicas)
		pause, first := d.settings.ScanPeriod/time.Duration(len(ids)+1), d.env.Rand.IntN(len(ids)+1)
		for i := range len(ids) + 1 {
			if err := d.env.Sleep(pause); err != nil {
				return err
			}
			if next := (first + i) % (len(ids) + 1); next < len(ids) {
				if replica := d.store.replicas[ids[next]]; replica.State == hdfs.ReplicaState_FINAL {
					_ = d.read(replica, 0, replica.Length, nil) // it has dealt with any damage
				}
			}
		}
	}
}

// copy fetches a block from its holders, and replaces any replica that is here. Blocks.
func (d *DataNode) copy(block *hdfs.LocatedBlock) error {
	replica := Replica{ID: block.Block.BlockID(), Stamp: block.Block.Stamp, Length: block.Block.Length, State: hdfs.ReplicaState_FINAL}
	if err := d.store.claim(replica.ID, replica.Stamp); err != nil {
		return err
	}
	defer d.store.release(replica.ID)
	if d.store.replicas[replica.ID].Replica == replica {
		return nil
	}
	name := BlocksDir + "/" + replica.ID.String() + copySuffix
	file, err := d.store.create(name, replica.ID, replica.Length)
	if err != nil {
		return d.wrote(err)
	}
	defer file.Close()
	source := &hdfs.BlockReader{Env: d.env, Block: block, To: replica.Length, Timeout: d.settings.DataTimeout}
	defer source.Close()
	for err == nil && source.From < source.To {
		var chunks hdfs.Chunks
		if chunks, err = source.Next(); err == nil {
			err = d.wrote(file.write(chunks))
		}
	}
	if err == nil {
		err = d.wrote(d.store.finalize(file, name, replica))
	}
	if err != nil {
		d.store.discard(name)
	}
	return err
}
