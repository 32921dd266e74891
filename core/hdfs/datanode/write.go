package datanode

import (
	"errors"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// maxBlockSize is the largest that dfs.blocksize can be.
const maxBlockSize = 1 << 40

// serveWrite is this node's part in a pipeline. It passes each packet on before it writes it, and
// acknowledges it once the nodes downstream have. An error is this node's own failure.
func (d *DataNode) serveWrite(upstream env.Stream, r *hdfs.WriteRequest) error {
	if err := d.authorize(r.Token, hdfs.Write, r.Block); err != nil {
		return err
	}
	if r.BlockSize > maxBlockSize || r.Block.Length < 0 || r.Block.Length > r.BlockSize {
		return status.Invalid.Errorf("cannot write from %d in a block of %d bytes", r.Block.Length, r.BlockSize)
	}
	replica := Replica{ID: r.Block.BlockID(), Stamp: r.Block.Stamp, State: hdfs.ReplicaState_WRITING}
	if err := d.store.claim(replica.ID, replica.Stamp); err != nil {
		return err
	}
	defer d.store.release(replica.ID)
	relay, err := d.newRelay(upstream, r)
	if err != nil {
		return relay.blame(1, err)
	}
	defer relay.close()
	file, err := d.begin(replica, r)
	if err != nil {
		return d.wrote(err)
	}
	defer file.Close()
	if r.Block.Length > 0 {
		relay.acknowledge(false)
	}
	for offset, last := r.Block.Length, false; !last; {
		// An idle writer is no fault. A time limit here would get this node blamed for a slow one upstream.
		chunks, err := hdfs.RecvChunks(d.env, upstream, offset, env.Forever)
		if err != nil {
			return err
		}
		if offset, last = chunks.End(), chunks.Last; !relay.forward(chunks) {
			break
		}
		d.env.Probe.Hit(probe.PacketReceived)
		if err = file.write(chunks); err == nil && last {
			err = d.store.finalize(file, replica.fileName(), Replica{ID: replica.ID, Stamp: replica.Stamp, Length: offset})
		}
		if err != nil {
			return d.wrote(err)
		}
		relay.acknowledge(last)
	}
	return relay.wait()
}

// begin creates a replica, or gives the one that is here its new stamp. Blocks.
func (d *DataNode) begin(replica Replica, r *hdfs.WriteRequest) (*replicaFile, error) {
	old, exists := d.store.replicas[replica.ID]
	switch {
	case exists && old.Stamp >= replica.Stamp:
		return nil, status.Exists.Errorf("%v has been written under stamp %d", replica.ID, old.Stamp)
	case !exists && r.Block.Length > 0:
		return nil, status.NotFound.Errorf("no replica to resume")
	case !exists:
		file, err := d.store.create(replica.fileName(), replica.ID, r.BlockSize)
		if err == nil {
			d.store.set(stored{replica, replica.fileName()})
		}
		return file, err
	}
	file, length, err := d.reopen(old)
	if err != nil {
		return nil, err
	}
	if length < r.Block.Length {
		d.env.Probe.Hit(probe.ResumeTooShort)
		err = status.Corrupt.Errorf("the replica has %d of the %d bytes that were acknowledged", length, r.Block.Length)
	} else {
		err = d.store.rename(replica)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// reopen opens a replica whose writer was interrupted, and finds how much of it is intact: a loss
// of power may have taken any part. Blocks.
func (d *DataNode) reopen(r stored) (*replicaFile, int64, error) {
	file, err := openReplicaFile(d.env.Disk, r.file, r.ID)
	if err != nil {
		return nil, 0, err
	}
	length, err := file.intactLength(d.env, d.settings.PacketSize)
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, length, nil
}

// seal finishes a replica with whatever it holds, for a writer that has lost its lease.
func (d *DataNode) seal(_ env.Principal, r *hdfs.SealRequest) (*hdfs.Block, error) {
	id := hdfs.BlockID(r.Id)
	if err := d.store.claim(id, r.NewStamp); err != nil {
		return nil, err
	}
	defer d.store.release(id)
	old, exists := d.store.replicas[id]
	if !exists || old.Stamp < r.OldestStamp {
		return nil, status.NotFound
	}
	file, length, err := d.reopen(old)
	if errors.Is(err, status.Corrupt) {
		return nil, status.NotFound
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	sealed := &hdfs.Block{Id: r.Id, Stamp: r.NewStamp, Length: length}
	return sealed, d.wrote(d.store.finalize(file, old.file, Replica{ID: id, Stamp: r.NewStamp, Length: length}))
}
