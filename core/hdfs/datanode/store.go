package datanode

import (
	"errors"
	"io/fs"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/internal/idtable"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// store is the replicas on the disks. Only the task that holds a block's claim changes its replica.
type store struct {
	env      *env.Env
	settings *config.Settings
	volumes  []*volume
	turn     int // of the volume that was last given a replica
	replicas idtable.Table[hdfs.BlockID, stored]
	claims   map[hdfs.BlockID]claim
	released env.Signal
	// changed hears of each change that the NameNodes should know.
	changed func(hdfs.BlockID)
}

// stored is a replica and where it is.
type stored struct {
	hdfs.Replica
	place
	progress *progress // of one that is being written, if that is known
}

// place is a file of a replica's own, whose name lags behind if the disk refuses a rename, or a slot.
type place struct {
	volume  *volume
	file    string
	segment *segment
	slot    int
}

func (p place) path() string {
	if p.segment != nil {
		return p.volume.path(p.segment.name)
	}
	return p.volume.path(p.file)
}

// progress is how far a replica that is being written can be read.
type progress struct {
	written extent
	// acked is what the rest of the pipeline has too.
	acked int64
	// certain says that this process has taken part in every acknowledgement under the replica's stamp.
	certain bool
}

// claim is the right to change a block's replica. One of a higher stamp interrupts it.
type claim struct {
	task  env.Task // nil if it cannot be interrupted
	stamp uint64
}

// get returns a replica, whose state is GONE if there is none or its disk has failed.
func (s *store) get(id hdfs.BlockID) stored {
	if r, ok := s.replicas.Get(id); ok && !r.volume.failed {
		return r
	}
	return stored{Replica: hdfs.Replica{ID: id}}
}

// claim waits for a block's claim, interrupting the work of an older stamp. Blocks.
func (s *store) claim(id hdfs.BlockID, stamp uint64) error {
	for {
		holder, held := s.claims[id]
		switch {
		case !held && s.replicas.At(id).Stamp <= stamp:
			s.claims[id] = claim{s.env.Current(), stamp}
			return nil
		case !held || holder.stamp > stamp:
			s.env.Probe.Hit(probe.OldStampRefused)
			return status.Fenced.Errorf("%v has moved on from stamp %d", id, stamp)
		case holder.stamp < stamp && holder.task != nil:
			s.env.Probe.Hit(probe.WriterInterrupted)
			holder.task.Cancel()
		}
		if err := s.env.Await(&s.released, env.Forever, func() bool {
			now, held := s.claims[id]
			return !held || now != holder
		}); err != nil {
			return err
		}
	}
}

// tryClaim takes a claim that nobody holds, for a short job that must not be interrupted.
func (s *store) tryClaim(id hdfs.BlockID) bool {
	if _, held := s.claims[id]; held {
		return false
	}
	s.claims[id] = claim{stamp: s.replicas.At(id).Stamp}
	return true
}

func (s *store) release(id hdfs.BlockID) {
	delete(s.claims, id)
	s.released.Notify()
}

func (s *store) set(r stored) {
	s.env.Log.Debug("a replica changes", "block", r.ID, "state", r.State, "stamp", r.Stamp, "length", r.Length)
	if r.State == hdfs.ReplicaState_GONE {
		s.replicas.Delete(r.ID)
	} else {
		s.replicas.Set(r.ID, r)
	}
	s.changed(r.ID)
}

// replace is set for a replica in another place than the old one, which is thrown away.
func (s *store) replace(r stored) {
	if old, ok := s.replicas.Get(r.ID); ok && old.place != r.place {
		old.volume.discard(old)
	}
	s.set(r)
}

// install makes a durable replica the block's own. Blocks.
func (s *store) install(r stored) (err error) {
	if old, ok := s.replicas.Get(r.ID); ok && old.Stamp == r.Stamp && old.Length != r.Length && old.State != hdfs.ReplicaState_WRITING {
		if err = old.erase(true); err != nil { // while it is there, a restart could prefer it
			r.State = hdfs.ReplicaState_CORRUPT
		}
	}
	s.replace(r)
	s.env.Probe.Hit(probe.ReplicaFinalized)
	return err
}

// adopt takes in a replica that was found on a disk. There are two of a block if one was replacing the other. Blocks.
func (s *store) adopt(r stored) error {
	if err := s.env.Await(&s.released, env.Forever, func() bool { return s.tryClaim(r.ID) }); err != nil {
		return err
	}
	defer s.release(r.ID)
	best, exists := s.replicas.Get(r.ID)
	spare, final := r, func(r stored) bool { return r.State == hdfs.ReplicaState_FINAL }
	if !exists || r.Stamp > best.Stamp || r.Stamp == best.Stamp && final(r) && !final(best) {
		best, spare = r, best
	}
	// One that was condemned may only have been unreadable for a while.
	if exists && best.Stamp == spare.Stamp && (final(best) == final(spare) || spare.State == hdfs.ReplicaState_CORRUPT && spare.Length == best.Length) {
		if err := s.check(best); errors.Is(err, status.Corrupt) {
			best = spare
		} else if err != nil {
			return err
		}
	}
	if best == r {
		s.replace(r)
	} else {
		r.volume.discard(r)
	}
	return nil
}

// check reads a finished replica through. Blocks.
func (s *store) check(r stored) error {
	file, err := s.open(r)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.scan(0, r.Length, s.settings.PacketSize, nil)
	return err
}

// relabel gives a claimed replica another stamp or state. For one in a file of its own, that is not yet durable. Blocks.
func (s *store) relabel(r stored, to hdfs.Replica) (stored, error) {
	from := r.path()
	if r.Replica = to; r.segment != nil {
		return r, r.writeSlot(r.slotRecord(), true) // the old label may be what has rotted
	}
	r.file = fileName(to)
	return r, s.env.Disk.Rename(from, r.path())
}

// create makes a file for a claimed block. Blocks.
func (s *store) create(r hdfs.Replica, name string, capacity int64) (stored, *replicaFile, error) {
	v, err := s.choose(r.ID.Pool())
	if err != nil {
		return stored{}, nil, err
	}
	draft := stored{Replica: r, place: place{volume: v, file: name}}
	file, err := createReplicaFile(s.env, draft.path(), r.ID, capacity)
	if v.wrote(err) != nil {
		v.discard(draft)
	}
	return draft, file, err
}

// finalize makes a file durable as the block's replica, in place of any other. After a crash the
// file is under its old name, or whole under the new. Blocks.
func (s *store) finalize(file *replicaFile, draft stored, length int64) error {
	if err := file.Sync(); err != nil {
		s.env.Probe.Hit(probe.SyncFailed)
		return err
	}
	s.env.Probe.Hit(probe.ReplicaSynced)
	r, err := s.relabel(draft, hdfs.Replica{ID: draft.ID, Stamp: draft.Stamp, Length: length, State: hdfs.ReplicaState_FINAL})
	if err != nil {
		return err
	}
	r.progress = nil
	err = s.env.Disk.SyncDir(r.volume.path(""))
	switch {
	case s.replicas.At(r.ID).place == draft.place:
		if err != nil { // it may not count as finished, but a writer can still resume it
			r.State, r.Length = hdfs.ReplicaState_WRITING, 0
		}
		s.set(r)
	case err != nil:
		r.volume.discard(r)
	}
	if err != nil {
		return err
	}
	return s.install(r)
}

// source hands on the chunks of a block, in order.
type source func(use func(hdfs.Chunks) error) error

// fill makes a finished replica of a claimed block, in place of any other. If it is to grow, it has
// room for so many bytes; otherwise a small one shares a segment. Blocks.
func (s *store) fill(r hdfs.Replica, room int64, from source) error {
	if r.State = hdfs.ReplicaState_FINAL; room == 0 && r.Length <= s.settings.SmallBlock {
		var sums, data []env.Payload
		if err := from(func(c hdfs.Chunks) error {
			sums, data = append(sums, c.Sums), append(data, c.Data)
			return nil
		}); err != nil {
			return err
		}
		return s.pack(r, hdfs.Chunks{Sums: env.Join(sums...), Data: env.Join(data...)})
	}
	draft, file, err := s.create(r, r.ID.String()+copySuffix, max(room, r.Length))
	if err != nil {
		return err
	}
	defer file.Close()
	if err = from(func(c hdfs.Chunks) error { return draft.volume.wrote(file.write(c)) }); err == nil {
		err = draft.volume.wrote(s.finalize(file, draft, r.Length))
	}
	if err != nil {
		draft.volume.discard(draft)
	}
	return err
}

// delete forgets a replica at once. One that is in use is only interrupted; the NameNode will ask again.
func (s *store) delete(id hdfs.BlockID, stamp uint64) {
	r := s.get(id)
	switch holder, held := s.claims[id]; {
	case r.State == hdfs.ReplicaState_GONE || r.Stamp != stamp:
	case !held:
		s.replace(stored{Replica: hdfs.Replica{ID: id}})
	case holder.task != nil && r.State == hdfs.ReplicaState_WRITING && holder.stamp == stamp:
		holder.task.Cancel()
	}
}

// condemn marks a finished replica that could not be read, and reports whether it did: it may have
// changed meanwhile. It is kept until the block has been copied, since the others may be damaged too. Blocks.
func (s *store) condemn(r stored, cause error) bool {
	if r.State == hdfs.ReplicaState_WRITING || s.get(r.ID) != r || !s.tryClaim(r.ID) {
		return false
	}
	defer s.release(r.ID)
	switch {
	case errors.Is(cause, fs.ErrNotExist):
		s.env.Log.Warn("has lost a replica", "block", r.ID)
		s.replace(stored{Replica: hdfs.Replica{ID: r.ID}})
	case r.State == hdfs.ReplicaState_FINAL:
		s.env.Log.Warn("found a damaged replica", "block", r.ID, "error", cause)
		s.env.Probe.Hit(probe.ReplicaCorrupt)
		r.State = hdfs.ReplicaState_CORRUPT
		if marked, err := s.relabel(r, r.Replica); err == nil {
			r = marked
		}
		s.set(r)
	}
	return true
}
