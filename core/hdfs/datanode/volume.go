package datanode

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// diskChecks is how many checks in a row a disk must fail to count as broken.
const diskChecks = 3

// volume is one disk.
type volume struct {
	env      *env.Env
	settings *config.Settings
	name     string

	loaded bool      // its replicas are in the store
	names  poolNames // as in its VERSION
	// A failed disk's replicas are hidden until it works again.
	failed          bool
	failure         error
	unwritableUntil env.Instant
	capacity, free  int64

	segments    map[int]*segment
	lastSegment int
	current     *segment
	packing     env.Queue[*packing]

	litter   []stored // no longer replicas, and still on the disk
	untidy   bool     // some segment may be sparse
	littered env.Signal
}

func (v *volume) path(name string) string {
	return strings.TrimSuffix(v.name+"/"+BlocksDir+"/"+name, "/")
}

// takes reports whether a pool's replicas may be put on it.
func (v *volume) takes(pool hdfs.Pool) bool { return v.names[pool] != "" && !v.failed }

func (v *volume) writable(pool hdfs.Pool) bool {
	return v.takes(pool) && v.env.Now() >= v.unwritableUntil
}

// wrote notes the outcome of writing to the disk, and returns it.
func (v *volume) wrote(err error) error {
	if _, fromDisk := errors.AsType[*fs.PathError](err); fromDisk {
		v.env.Probe.Hit(probe.WriteFailed)
		v.env.Log.Warn("could not write", "error", err)
		v.unwritableUntil = v.env.Now().Add(v.settings.StaleAfter)
	}
	return err
}

// choose returns the disk for a new replica. They take turns; one on which a write has just failed comes last.
func (s *store) choose(pool hdfs.Pool) (*volume, error) {
	for _, suits := range []func(*volume, hdfs.Pool) bool{(*volume).writable, (*volume).takes} {
		for range s.volumes {
			if s.turn = (s.turn + 1) % len(s.volumes); suits(s.volumes[s.turn], pool) {
				return s.volumes[s.turn], nil
			}
		}
	}
	return nil, status.Retry.Errorf("no disk can be written")
}

// discard has something taken off the disk that is not a replica, or is no longer one.
func (v *volume) discard(r stored) {
	if g := r.segment; g != nil {
		g.live, g.liveBytes = g.live-1, g.liveBytes-packedBytes(r.Length)
		v.untidy = v.untidy || g.sparse()
	}
	v.litter = append(v.litter, r)
	v.littered.Notify()
}

// refusal is a reason not to start that no retry will cure.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// load takes in a disk's replicas. Blocks.
func (d *DataNode) load(v *volume) error {
	names, err := v.readVersion()
	if err != nil {
		return err
	}
	found, err := v.list()
	if err != nil {
		return err
	} else if slices.ContainsFunc(found, func(r stored) bool { return names[r.ID.Pool()] == "" }) {
		return refusal{fmt.Errorf("%s has replicas, but no %s file to say whose they are", v.name, versionFile)}
	} else if err := d.recognise(v, names); err != nil {
		return err
	}
	for _, r := range found {
		if r.State == hdfs.ReplicaState_GONE {
			v.discard(r)
		} else if err := d.store.adopt(r); err != nil {
			return refusal{err} // the disk is half taken in
		}
	}
	v.loaded, v.untidy = true, true
	return nil
}

// list returns the disk's replicas, and its unfinished copies as replicas that are GONE. Blocks.
func (v *volume) list() (found []stored, err error) {
	disk := v.env.Disk
	for _, dir := range []string{v.name, v.path("")} {
		if err := disk.Mkdir(dir); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	// What was renamed just before the process died must be durable before it is reported.
	if err := errors.Join(disk.SyncDir("."), disk.SyncDir(v.name), disk.SyncDir(v.path(""))); err != nil {
		return nil, err
	}
	names, err := disk.List(v.path(""))
	v.segments = map[int]*segment{}
	for _, name := range names {
		if r, ok := ParseReplica(name); ok {
			found = append(found, stored{Replica: r, place: place{volume: v, file: name}})
		} else if id, ok := parseCopy(name); ok {
			found = append(found, stored{Replica: hdfs.Replica{ID: id}, place: place{volume: v, file: name}})
		} else if number, tableBytes, ok := ParseSegment(name); ok {
			v.segments[number], v.lastSegment = &segment{name: name, number: number, tableBytes: tableBytes, end: tableBytes}, max(v.lastSegment, number)
		}
	}
	for number, g := range env.Sorted(v.segments) {
		if err == nil {
			var packed []stored
			packed, err = v.loadSegment(g, number == v.lastSegment)
			found = append(found, packed...)
		}
	}
	return found, err
}

// check finds out whether a disk can be read, and how full it is. Blocks.
func (d *DataNode) check(v *volume) (err error) {
	if v.loaded {
		_, err = v.readVersion()
	} else {
		err = d.load(v)
	}
	if err != nil {
		return err
	}
	capacity, free, err := d.env.Disk.Space(v.name)
	if err == nil {
		v.capacity, v.free = capacity, free
	}
	return err
}

// watchForever looks after one disk. The blocks of one that cannot be read are copied elsewhere.
// One that is only full, or read-only, goes on serving what it has.
func (d *DataNode) watchForever(v *volume) error {
	for failures, due := 0, d.env.Now().Add(d.settings.DeadAfter/2); ; {
		tidy := v.failed || d.label(v) == nil && d.sweep(v)
		pause := due.Sub(d.env.Now())
		if !tidy {
			pause = min(pause, d.settings.Heartbeat)
		}
		work := func() bool { return tidy && !v.failed && (len(v.litter) > 0 || v.names != d.names) }
		if err := d.env.Await(&v.littered, pause, work); errors.Is(err, env.ErrCanceled) {
			return err
		} else if d.env.Now() < due {
			continue
		}
		err := d.check(v)
		if _, fatal := errors.AsType[refusal](err); fatal {
			return err
		}
		if failures, due = failures+1, d.env.Now().Add(d.settings.DeadAfter/2); err == nil {
			failures = 0
		} else if failures < diskChecks && !v.failed {
			due = d.env.Now().Add(d.settings.Heartbeat)
			continue
		}
		if err := d.setFailure(v, err); err != nil {
			return err
		}
	}
}

// setFailure hides a disk's replicas, or shows them again. It fails if no disk is left.
func (d *DataNode) setFailure(v *volume, failure error) error {
	if v.failed == (failure != nil) {
		return nil
	}
	if v.failed, v.failure = failure != nil, failure; v.failed {
		d.env.Log.Warn("gives up on a disk", "disk", v.name, "error", failure)
		d.env.Probe.Hit(probe.DiskFailed)
	} else {
		d.env.Log.Info("uses a disk again", "disk", v.name)
		d.env.Probe.Hit(probe.DiskRejoined)
	}
	for _, r := range d.reports {
		r.reportAll()
	}
	if !slices.ContainsFunc(d.store.volumes, func(v *volume) bool { return !v.failed }) {
		return fmt.Errorf("every disk has failed: %w", failure)
	}
	return nil
}

// sweep clears away litter and sparse segments, and reports whether nothing had to be left for later. Blocks.
func (d *DataNode) sweep(v *volume) (tidy bool) {
	s, litter := d.store, v.litter
	v.litter, tidy = nil, true
	for _, r := range litter {
		if !s.clear(r) {
			v.litter, tidy = append(v.litter, r), false
		}
	}
	if v.untidy {
		v.untidy = false
		for _, g := range env.Sorted(v.segments) {
			if g.sparse() && d.compact(v, g) != nil {
				v.untidy, tidy = true, false
			}
		}
	}
	return tidy
}

// clear erases one piece of litter. A file's name may be in use again. Blocks.
func (s *store) clear(r stored) bool {
	if r.segment == nil {
		if !s.tryClaim(r.ID) {
			return false
		}
		defer s.release(r.ID)
		if s.replicas.At(r.ID).place == r.place {
			return true
		}
	}
	err := r.erase(false)
	if err != nil {
		s.env.Log.Warn("could not remove a replica", "error", err)
	}
	return err == nil
}
