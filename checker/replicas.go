package checker

import (
	"maps"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
)

// Replica is a file on a worker's disk, as it really is.
type Replica struct {
	Node, Rack string
	Stamp      uint64
	Length     int64
	State      hdfs.ReplicaState
	// Rotted says that a fault has changed its bytes.
	Rotted bool
	// Reachable says that its node is running and part of the cluster.
	Reachable bool
}

// Disks is every replica on every worker's disk.
type Disks map[hdfs.BlockID][]Replica

func (r Replica) intact(stamp uint64, length int64) bool {
	return r.State != hdfs.ReplicaState_WRITING && !r.Rotted && r.Stamp == stamp && r.Length == length
}

// Holds reports whether some disk has a good copy of a block.
func (d Disks) Holds(b hdfs.BlockView) bool {
	return slices.ContainsFunc(d[b.ID], func(r Replica) bool { return r.intact(b.Stamp, b.Length) })
}

// Serves reports whether a reachable node has a good copy of a block.
func (d Disks) Serves(b hdfs.BlockView) bool {
	return slices.ContainsFunc(d[b.ID], func(r Replica) bool { return r.Reachable && r.intact(b.Stamp, b.Length) })
}

// Ledger lists the blocks whose last good copy an injected fault destroyed. Only those may be lost.
type Ledger map[hdfs.BlockID]bool

// Record compares the disks just before a destructive fault and just after it.
func (l Ledger) Record(before, after Disks) {
	for id, replicas := range before {
		for _, r := range replicas {
			if r.intact(r.Stamp, r.Length) && !after.Holds(hdfs.BlockView{ID: id, Stamp: r.Stamp, Length: r.Length}) && newest(r, replicas) {
				l[id] = true
			}
		}
	}
}

// newest reports whether no finished replica has a later stamp, so that r may be of the block as it is.
func newest(r Replica, replicas []Replica) bool {
	return !slices.ContainsFunc(replicas, func(other Replica) bool { return other.State != hdfs.ReplicaState_WRITING && other.Stamp > r.Stamp })
}

// Finished calls visit for each block that is not under construction.
func Finished(ns hdfs.NamespaceView, visit func(hdfs.FileView, hdfs.BlockView)) {
	for _, file := range ns.Files {
		for _, block := range file.Blocks {
			if !block.Building {
				visit(file, block)
			}
		}
	}
}

// BlocksHeld checks that every finished block has a good copy on some disk, or is excused.
func BlocksHeld(ns hdfs.NamespaceView, disks Disks, excused Ledger) (err error) {
	Finished(ns, func(file hdfs.FileView, block hdfs.BlockView) {
		if err == nil && !disks.Holds(block) && !excused[block.ID] {
			err = Violated(CheckBlocksHeld, "no disk has %v of %s (stamp %d, %d bytes), and no fault destroyed its last copy", block.ID, file.Path, block.Stamp, block.Length)
		}
	})
	return err
}

// WellFormed checks that each file is its blocks, and that each block is in one file.
func WellFormed(ns hdfs.NamespaceView) error {
	seen := make(map[hdfs.BlockID]bool, ns.Blocks)
	for _, file := range ns.Files {
		var length int64
		for i, block := range file.Blocks {
			switch {
			case block.ID == 0 || seen[block.ID]:
				return Violated(CheckNamespace, "block %d of %s is unknown or in another file too", i, file.Path)
			case block.Building && (!file.Open || i < len(file.Blocks)-1):
				return Violated(CheckNamespace, "%v is under construction, but is not the last block of an open file (%s)", block.ID, file.Path)
			case !block.Building && block.Length < 1:
				return Violated(CheckNamespace, "%v of %s is finished and empty", block.ID, file.Path)
			}
			seen[block.ID], length = true, length+block.Length
		}
		if length != file.Length {
			return Violated(CheckNamespace, "%s has %d bytes, and its blocks have %d", file.Path, file.Length, length)
		}
	}
	if len(seen) != ns.Blocks {
		return Violated(CheckNamespace, "there are %d blocks, and the files have %d", ns.Blocks, len(seen))
	}
	return nil
}

// Goal is what the reachable workers allow.
type Goal struct {
	Workers int
	// Racks is over how many racks a block with several replicas should lie.
	Racks int
	// Scanned says that there has been time for the scanner to find rot.
	Scanned bool
}

// Restored checks that the reachable workers have settled: every file is closed, every block that
// is not lost has just as many good replicas as it should, spread over racks, and there is nothing else.
func Restored(ns hdfs.NamespaceView, disks Disks, goal Goal) (err error) {
	wanted := map[hdfs.BlockID]bool{}
	for _, file := range ns.Files {
		if file.Open {
			return Violated(CheckFilesClosed, "%s is still open", file.Path)
		}
		for _, block := range file.Blocks {
			if wanted[block.ID] = true; disks.Holds(block) && err == nil {
				err = restored(file, block, disks[block.ID], goal)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(disks)) {
		if i := slices.IndexFunc(disks[id], func(r Replica) bool { return r.Reachable }); err == nil && i >= 0 && !wanted[id] {
			err = Violated(CheckGarbage, "%s still has %v, which is in no file", disks[id][i].Node, id)
		}
	}
	return err
}

func restored(file hdfs.FileView, block hdfs.BlockView, replicas []Replica, goal Goal) error {
	good, racks, bad := 0, map[string]bool{}, ""
	for _, r := range replicas {
		switch r.Rotted = r.Rotted && goal.Scanned; {
		case !r.Reachable:
		case r.State == hdfs.ReplicaState_FINAL && r.intact(block.Stamp, block.Length):
			good, racks[r.Rack] = good+1, true
		default:
			bad = r.Node
		}
	}
	switch want := min(file.Replication, goal.Workers); {
	case good != want:
		return Violated(CheckReplication, "%v of %s has %d good replicas, and should have %d", block.ID, file.Path, good, want)
	case len(racks) < min(goal.Racks, want):
		return Violated(CheckReplication, "%v of %s is on one rack", block.ID, file.Path)
	case bad != "":
		return Violated(CheckGarbage, "%s still has a stale or damaged replica of %v", bad, block.ID)
	}
	return nil
}
