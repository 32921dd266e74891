package datanode

import (
	"errors"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// maxBlockSize is the largest that dfs.blocksize can be.
const maxBlockSize = 1 << 40

// claimNew takes the claim for a writer, whose stamp must be newer than any replica's here. Blocks.
func (d *DataNode) claimNew(token []byte, block *hdfs.Block) error {
	if err := d.authorize(token, hdfs.Write, block); err != nil {
		return err
	}
	if err := d.store.claim(block.BlockID(), block.Stamp); err != nil {
		return err
	}
	if d.store.replicas.At(block.BlockID()).Stamp == block.Stamp {
		d.store.release(block.BlockID())
		return status.Exists.Errorf("%v has been written under stamp %d", block.BlockID(), block.Stamp)
	}
	return nil
}

func (d *DataNode) putBlock(_ env.Principal, r *hdfs.PutRequest) (*rpc.Empty, error) {
	if length := len(r.Piece.GetData()); length == 0 || length > hdfs.SmallBytes {
		return nil, status.Invalid.Errorf("a call cannot bring a block of %d bytes", length)
	}
	if err := d.claimNew(r.Token, r.Block); err != nil {
		return nil, err
	}
	defer d.store.release(r.Block.BlockID())
	d.env.Probe.Hit(probe.PacketReceived)
	chunks, err := r.Piece.Chunks(d.env, 0)
	if err == nil {
		replica := hdfs.Replica{ID: r.Block.BlockID(), Stamp: r.Block.Stamp, Length: chunks.End()}
		err = d.store.fill(replica, 0, func(use func(hdfs.Chunks) error) error { return use(chunks) })
	}
	return &rpc.Empty{}, err
}

// serveWrite is this node's part in a pipeline. It passes each packet on before it writes it, and
// acknowledges it once the nodes downstream have. An error is this node's own failure.
func (d *DataNode) serveWrite(upstream env.Stream, r *hdfs.WriteRequest) error {
	if r.BlockSize > maxBlockSize || r.Block.GetLength() < 0 || r.Block.GetLength() > r.BlockSize {
		return status.Invalid.Errorf("cannot write from %d in a block of %d bytes", r.Block.GetLength(), r.BlockSize)
	}
	if err := d.checkSound(r); err != nil {
		return err
	}
	if err := d.claimNew(r.Token, r.Block); err != nil {
		return err
	}
	defer d.store.release(r.Block.BlockID())
	state := &progress{acked: r.Block.Length, certain: true}
	relay, err := d.newRelay(upstream, r, state)
	if err != nil {
		return relay.blame(1, err)
	}
	defer relay.close()
	w, err := d.begin(r, state)
	if err != nil {
		return err
	}
	defer w.file.Close()
	if r.Block.Length > 0 {
		relay.acknowledge(r.Block.Length, false)
	}
	for last := false; !last; {
		// An idle writer is no fault. A time limit here would get this node blamed for a slow one upstream.
		chunks, err := hdfs.RecvChunks(d.env, upstream, state.written.length, env.Forever)
		if err != nil {
			return err
		}
		if last = chunks.Last; !relay.forward(chunks) {
			break
		}
		d.env.Probe.Hit(probe.PacketReceived)
		if err := w.volume.wrote(d.write(w, chunks)); err != nil {
			return err
		}
		relay.acknowledge(chunks.End(), last)
	}
	return relay.wait()
}

// checkSound reads a finished replica that is to grow while others are left behind. It comes before
// the claim, under which a damaged replica could not be condemned. Blocks.
func (d *DataNode) checkSound(r *hdfs.WriteRequest) error {
	old := d.store.get(r.Block.BlockID())
	if !r.Verify || r.Block.GetLength() == 0 || old.State != hdfs.ReplicaState_FINAL {
		return nil
	} else if err := d.authorize(r.Token, hdfs.Write, r.Block); err != nil {
		return err
	}
	return d.read(old, 0, old.Length, nil)
}

// writing is a replica and its open file.
type writing struct {
	stored
	file  *replicaFile
	named bool // its name is durable
}

func (d *DataNode) write(w *writing, chunks hdfs.Chunks) error {
	if err := w.file.write(chunks); err != nil {
		return err
	}
	written := extent{chunks.End(), w.file.tail}
	switch w.progress.written = written; {
	case chunks.Last:
		return d.store.finalize(w.file, w.stored, written.length)
	case chunks.Sync:
		if err := w.file.sync(written); err != nil || w.named {
			return err
		}
		w.named = true
		return d.env.Disk.SyncDir(w.volume.path(""))
	case written.tail.Len() > 0:
		return w.file.flush(written)
	}
	return nil
}

// begin creates a replica, or gives the one that is here its new stamp. Blocks.
func (d *DataNode) begin(r *hdfs.WriteRequest, state *progress) (w *writing, err error) {
	replica := hdfs.Replica{ID: r.Block.BlockID(), Stamp: r.Block.Stamp, State: hdfs.ReplicaState_WRITING}
	if w = new(writing); r.Block.Length == 0 {
		if w.stored, w.file, err = d.store.create(replica, fileName(replica), r.BlockSize); err == nil {
			w.progress = state
			d.store.replace(w.stored)
		}
		return w, err
	}
	if w.stored, w.file, err = d.openToGrow(replica.ID, r.BlockSize); err != nil {
		return nil, err
	}
	if state.written, err = d.secure(w, r.Block.Length); err == nil {
		w.stored, err = d.store.relabel(w.stored, replica)
	}
	if err == nil {
		w.progress, w.file.tail, w.named = state, state.written.tail, true
		d.store.set(w.stored)
		err = d.env.Disk.SyncDir(w.volume.path("")) // under its old name, it must not be found to have grown
	}
	if err != nil {
		return nil, errors.Join(w.volume.wrote(err), w.file.Close())
	}
	return w, nil
}

// openToGrow opens a claimed replica in a file of its own, with room for a whole block. Blocks.
func (d *DataNode) openToGrow(id hdfs.BlockID, blockSize int64) (stored, *replicaFile, error) {
	old := d.store.get(id)
	switch old.State {
	case hdfs.ReplicaState_GONE:
		return old, nil, status.NotFound.Errorf("no replica to resume")
	case hdfs.ReplicaState_CORRUPT:
		return old, nil, status.Corrupt.Errorf("the replica is damaged")
	}
	file, err := d.store.open(old)
	if err != nil || old.State == hdfs.ReplicaState_WRITING || old.segment == nil && file.holds(blockSize) {
		return old, file, err
	}
	if err := errors.Join(file.Close(), d.rewrite(old, extent{length: old.Length}, old.Replica, blockSize)); err != nil {
		return old, nil, err
	}
	moved := d.store.replicas.At(id)
	file, err = d.store.open(moved)
	return moved, file, err
}

// secure makes all that a replica has safe from the writes that follow, and returns its first so many bytes. Blocks.
func (d *DataNode) secure(w *writing, length int64) (x extent, err error) {
	if w.State == hdfs.ReplicaState_WRITING {
		// If a sync has failed, what can be read may be in memory only. So it is written again.
		if x, err = w.file.examine(d.settings.PacketSize, w.file.write); err == nil {
			err = errors.Join(w.file.writeHeader(), w.file.Sync())
		}
	} else {
		x, err = w.file.extentAt(w.Length, w.Length)
	}
	switch {
	case err != nil:
		return x, err
	case x.length < length:
		d.env.Probe.Hit(probe.ResumeTooShort)
		return x, status.Corrupt.Errorf("the replica has %d of the %d bytes that were acknowledged", x.length, length)
	}
	if err := w.file.sync(x); err != nil {
		return x, err
	}
	return w.file.extentAt(length, x.length)
}
