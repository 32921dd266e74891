package datanode

import (
	"crypto/md5"
	"errors"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// find returns the replica that a request is for, and how much of it there is. Blocks.
func (d *DataNode) find(r *hdfs.ReadRequest) (replica stored, length int64, err error) {
	if err := d.authorize(r.Token, hdfs.Read, r.Block); err != nil {
		return replica, 0, err
	}
	switch replica = d.store.get(r.Block.BlockID()); {
	case replica.State == hdfs.ReplicaState_GONE || replica.Stamp < r.Block.Stamp:
		return replica, 0, status.NotFound.Errorf("no such replica")
	case replica.State != hdfs.ReplicaState_WRITING:
		return replica, replica.Length, nil
	case replica.progress == nil: // it was being written when the node stopped
		known := replica
		known.progress = &progress{}
		if known.progress.written, err = d.examine(replica); err != nil {
			return replica, 0, status.Retry.Errorf("%v", err)
		}
		if known.progress.acked = known.progress.written.length; d.store.get(replica.ID) == replica && d.store.tryClaim(replica.ID) {
			d.store.replicas.Set(replica.ID, known)
			d.store.release(replica.ID)
		}
		replica = known
	}
	return replica, replica.progress.written.length, nil
}

// examine returns how much of a replica that is being written is intact. Blocks.
func (d *DataNode) examine(r stored) (extent, error) {
	file, err := d.store.open(r)
	if errors.Is(err, status.Corrupt) {
		return extent{}, nil
	} else if err != nil {
		return extent{}, err
	}
	defer file.Close()
	return file.examine(d.settings.PacketSize, nil)
}

// findRange is find for a request for some bytes. It returns where they end, with the rest of their chunk. Blocks.
func (d *DataNode) findRange(r *hdfs.ReadRequest) (replica stored, to int64, err error) {
	replica, length, err := d.find(r)
	switch {
	case err != nil:
	case r.From < 0 || r.From%env.ChunkBytes != 0 || r.From >= r.To || r.To > r.Block.Length:
		err = status.Invalid.Errorf("cannot read from %d to %d in a block of %d bytes", r.From, r.To, r.Block.Length)
	case length < r.Block.Length:
		err = status.NotFound.Errorf("the replica has only %d bytes", length)
	}
	return replica, min(hdfs.ChunkStart(r.To+env.ChunkBytes-1), r.Block.GetLength()), err
}

func (d *DataNode) serveRead(stream env.Stream, r *hdfs.ReadRequest) error {
	replica, to, err := d.findRange(r)
	if err != nil {
		return err
	}
	// The file must hold nothing that the token does not cover.
	if r.Local && stream.Local() && replica.segment == nil && replica.State == hdfs.ReplicaState_FINAL && replica.Length == r.Block.Length {
		if file, err := d.store.open(replica); err == nil {
			defer file.Close()
			return file.Share(stream, d.settings.DataTimeout)
		}
	}
	// A reader may pause for as long as it likes. If it dies, the stream breaks.
	return d.read(replica, r.From, to, func(c hdfs.Chunks) error { return c.Send(stream, env.Forever) })
}

func (d *DataNode) getPiece(_ env.Principal, r *hdfs.ReadRequest) (*hdfs.Piece, error) {
	replica, to, err := d.findRange(r)
	if err != nil {
		return nil, err
	}
	piece := &hdfs.Piece{}
	err = d.read(replica, r.From, min(to, r.From+hdfs.SmallBytes), func(c hdfs.Chunks) error {
		piece.Sums, piece.Data = append(piece.Sums, c.Sums.Bytes()...), append(piece.Data, c.Data.Bytes()...)
		return nil
	})
	if len(piece.Data) > 0 {
		return piece, nil // the reader will meet any damage with its next call
	}
	return nil, err
}

func (d *DataNode) visible(_ env.Principal, r *hdfs.ReadRequest) (*hdfs.Holding, error) {
	replica, length, err := d.find(r)
	if p := replica.progress; err == nil && p != nil {
		return &hdfs.Holding{Length: p.acked, Certain: p.certain}, nil
	}
	return &hdfs.Holding{Length: length}, err
}

func (d *DataNode) checksum(_ env.Principal, r *hdfs.ReadRequest) (*hdfs.Digest, error) {
	replica, to, err := d.findRange(r)
	hash := md5.New()
	if err == nil {
		err = d.read(replica, r.From, to, func(c hdfs.Chunks) error {
			_, err := hash.Write(c.Sums.Bytes())
			return err
		})
	}
	return &hdfs.Digest{Md5: hash.Sum(nil)}, err
}

// read hands on verified chunks of a replica, and condemns it if it is damaged. Blocks.
func (d *DataNode) read(replica stored, from, to int64, use func(hdfs.Chunks) error) error {
	have := extent{length: replica.Length}
	if replica.progress != nil {
		have = replica.progress.written
	}
	file, err := d.store.open(replica)
	if err == nil {
		defer file.Close()
		err = d.scanTo(file, have, from, to, use)
		if _, unreadable := errors.AsType[diskError](err); !unreadable && !errors.Is(err, status.Corrupt) {
			return err
		}
	}
	if !d.store.condemn(replica, err) {
		return status.Retry.Errorf("the replica is changing: %v", err)
	}
	return err
}

// scanTo is scan to any offset, also in a replica whose last chunk a writer may be changing. Blocks.
func (d *DataNode) scanTo(file *replicaFile, have extent, from, to int64, use func(hdfs.Chunks) error) error {
	clipped := func(c hdfs.Chunks) error {
		if use == nil {
			return nil
		} else if c.End() > to {
			c = hdfs.NewChunks(d.env, c.Offset, c.Data.Slice(0, to-c.Offset))
		}
		return use(c)
	}
	stable := have.length - have.tail.Len()
	_, err := file.scan(from, min(hdfs.ChunkStart(to+env.ChunkBytes-1), stable), d.settings.PacketSize, clipped)
	if err == nil && to > stable {
		err = clipped(hdfs.NewChunks(d.env, stable, have.tail))
	}
	return err
}

// scanForever reads each finished replica once a period, so that damage is found while the other
// replicas are still good. It begins anywhere, or a node that often restarts would never reach the end.
func (d *DataNode) scanForever() error {
	replicas, next := &d.store.replicas, hdfs.BlockID(0)
	if ids := replicas.Keys(0, 1+d.env.Rand.IntN(replicas.Len()+1)); len(ids) > 0 {
		next = ids[len(ids)-1]
	}
	for {
		if err := d.env.Sleep(d.settings.ScanPeriod / time.Duration(replicas.Len()+1)); err != nil {
			return err
		}
		ids := replicas.Keys(next, 1)
		if next = 0; len(ids) > 0 {
			if replica := d.store.get(ids[0]); replica.State == hdfs.ReplicaState_FINAL {
				_ = d.read(replica, 0, replica.Length, nil) // it has dealt with any damage
			}
			next = ids[0] + 1
		}
	}
}
