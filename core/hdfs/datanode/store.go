package datanode

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// store is the replicas on the disk. Only the task that holds a block's claim changes its file.
type store struct {
	env      *env.Env
	replicas map[hdfs.BlockID]stored
	claims   map[hdfs.BlockID]claim
	released env.Signal
	littered bool // some file may be no replica
	// changed hears of each change that the NameNodes should know.
	changed func(hdfs.BlockID)
}

// stored is a replica, and its file's name, which lags behind if the disk refuses a rename.
type stored struct {
	Replica
	file string
}

// claim is the right to change a block's file. One of a higher stamp interrupts it.
type claim struct {
	task  env.Task // nil if it cannot be interrupted
	stamp uint64
}

// load lists the replicas. Blocks.
func (s *store) load() error {
	disk := s.env.Disk
	if err := disk.Mkdir(BlocksDir); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// What was renamed just before the process died must be durable before it is reported.
	if err := errors.Join(disk.SyncDir("."), disk.SyncDir(BlocksDir)); err != nil {
		return err
	}
	names, err := disk.List(BlocksDir)
	for _, name := range names {
		r, ok := ParseReplica(name)
		other := s.replicas[r.ID] // there are two if a copy was replacing a bad replica
		if ok && cmp.Or(cmp.Compare(r.Stamp, other.Stamp), cmp.Compare(r.rank(), other.rank())) >= 0 {
			s.replicas[r.ID] = stored{r, r.fileName()}
		}
	}
	s.littered = len(names) > len(s.replicas)
	return err
}

// discard removes a claimed block's file that is not its replica. If that fails, a sweep will. Blocks.
func (s *store) discard(name string) {
	if err := s.env.Disk.Remove(name); err != nil {
		s.env.Log.Warn("could not remove a file", "error", err)
		s.littered = true
	}
}

// sweep removes the blocks' files that are no replicas, if there may be any. Blocks.
func (s *store) sweep() {
	if !s.littered {
		return
	}
	names, err := s.env.Disk.List(BlocksDir)
	s.littered = err != nil
	for _, name := range names {
		id, ours := blockOf(name)
		switch name = BlocksDir + "/" + name; {
		case !ours || s.replicas[id].file == name:
		case s.tryClaim(id):
			s.discard(name)
			s.release(id)
		default:
			s.littered = true
		}
	}
}

func (r Replica) rank() int {
	if r.State == hdfs.ReplicaState_FINAL {
		return 1
	}
	return 0
}

// claim waits for a block's claim, interrupting the work of an older stamp. Blocks.
func (s *store) claim(id hdfs.BlockID, stamp uint64) error {
	for {
		holder, held := s.claims[id]
		switch {
		case !held && s.replicas[id].Stamp <= stamp:
			s.claims[id] = claim{s.env.Current(), stamp}
			return nil
		case !held || holder.stamp > stamp:
			s.env.Probe.Hit(probe.OldStampRefused)
			return status.Fenced.Errorf("%v has moved on from stamp %d", id, stamp)
		case holder.stamp < stamp && holder.task != nil:
			s.env.Probe.Hit(probe.WriterInterrupted)
			holder.task.Cancel()
		}
		if err := s.env.Await(&s.released, env.Forever, func() bool { return s.claims[id] != holder }); err != nil {
			return err
		}
	}
}

// tryClaim takes a claim that nobody holds, for a short job that must not be interrupted.
func (s *store) tryClaim(id hdfs.BlockID) bool {
	if _, held := s.claims[id]; held {
		return false
	}
	s.claims[id] = claim{stamp: s.replicas[id].Stamp}
	return true
}

func (s *store) release(id hdfs.BlockID) {
	delete(s.claims, id)
	s.released.Notify()
}

func (s *store) set(r stored) {
	s.env.Log.Debug("a replica changes", "block", r.ID, "state", r.State, "stamp", r.Stamp, "length", r.Length)
	if s.replicas[r.ID] = r; r.State == hdfs.ReplicaState_GONE {
		delete(s.replicas, r.ID)
	}
	s.changed(r.ID)
}

// rename gives a claimed replica another stamp or state, not yet durably. Blocks.
func (s *store) rename(to Replica) error {
	if err := s.env.Disk.Rename(s.replicas[to.ID].file, to.fileName()); err != nil {
		return err
	}
	s.set(stored{to, to.fileName()})
	return nil
}

// create makes the file of a claimed block. Blocks.
func (s *store) create(name string, id hdfs.BlockID, capacity int64) (*replicaFile, error) {
	file, err := createReplicaFile(s.env.Disk, name, id, capacity)
	if err != nil {
		s.discard(name)
	}
	return file, err
}

// finalize makes a file durable as the block's replica, in place of any other. After a crash the
// file is under its old name, or whole under the new. Blocks.
func (s *store) finalize(file *replicaFile, name string, r Replica) error {
	r.State = hdfs.ReplicaState_FINAL
	if err := file.Sync(); err != nil {
		// The kernel may have dropped the pages' writes, and would let a second sync succeed.
		s.env.Probe.Hit(probe.SyncFailed)
		if old := s.replicas[r.ID]; old.file == name && old.State == hdfs.ReplicaState_WRITING {
			s.set(stored{Replica: Replica{ID: r.ID}})
			s.discard(name)
		}
		return err
	}
	s.env.Probe.Hit(probe.ReplicaSynced)
	if err := s.env.Disk.Rename(name, r.fileName()); err != nil {
		return err
	}
	var err error
	if old, ok := s.replicas[r.ID]; ok && old.file != name && old.file != r.fileName() {
		err = s.env.Disk.Remove(old.file) // while it is there, a restart could prefer it
		s.littered = s.littered || err != nil
	}
	if err = errors.Join(err, s.env.Disk.SyncDir(BlocksDir)); err != nil {
		s.set(stored{Replica{r.ID, r.Stamp, r.Length, hdfs.ReplicaState_CORRUPT}, r.fileName()})
		return err
	}
	s.set(stored{r, r.fileName()})
	s.env.Probe.Hit(probe.ReplicaFinalized)
	return nil
}

// delete forgets a replica at once, and removes its file in another task. A replica that is in use
// is only interrupted; the NameNode will ask again.
func (s *store) delete(id hdfs.BlockID, stamp uint64) {
	r, ok := s.replicas[id]
	if !ok || r.Stamp != stamp {
		return
	}
	if !s.tryClaim(id) {
		if holder := s.claims[id]; holder.task != nil && r.State == hdfs.ReplicaState_WRITING && holder.stamp == stamp {
			holder.task.Cancel()
		}
		return
	}
	s.set(stored{Replica: Replica{ID: id}})
	s.env.Spawn("delete", func() {
		defer s.release(id)
		s.discard(r.file)
	})
}

// condemn marks a finished replica that could not be read, unless it has changed meanwhile. It is
// kept until the block has been copied, since the other replicas may be damaged too. Blocks.
func (s *store) condemn(r stored, cause error) {
	if s.replicas[r.ID] != r || !s.tryClaim(r.ID) {
		return
	}
	defer s.release(r.ID)
	switch {
	case errors.Is(cause, fs.ErrNotExist):
		s.env.Log.Warn("has lost a replica", "block", r.ID)
		s.set(stored{Replica: Replica{ID: r.ID}})
	case r.State == hdfs.ReplicaState_FINAL:
		s.env.Log.Warn("found a damaged replica", "block", r.ID, "error", cause)
		s.env.Probe.Hit(probe.ReplicaCorrupt)
		if r.State = hdfs.ReplicaState_CORRUPT; s.rename(r.Replica) != nil {
			s.set(r)
		}
	}
}
