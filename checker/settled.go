package checker

import (
	"maps"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/hdfs"
)

// WellFormed checks that each file is its blocks, that each block is in one file of the tree or in a snapshot, and that the
// directories' totals are right.
func WellFormed(ns hdfs.NamespaceView) error {
	seen, totals := make(map[hdfs.BlockID]bool, ns.Blocks), make(map[string]*hdfs.DirectoryView, len(ns.Directories))
	count := func(path string, directories, files, length, space int64) {
		for end := strings.LastIndexByte(path, '/'); end >= 0; end = strings.LastIndexByte(path[:end], '/') {
			if t := totals[path[:end]]; t != nil {
				t.Directories, t.Files, t.Length, t.Space = t.Directories+directories, t.Files+files, t.Length+length, t.Space+space
			}
		}
	}
	for _, dir := range ns.Directories { // each comes after those above it
		totals[dir.Path] = &hdfs.DirectoryView{Path: dir.Path}
		count(dir.Path, 1, 0, 0, 0)
	}
	kept := map[hdfs.BlockID]bool{}
	for _, file := range ns.Files {
		if file.Kept {
			for _, block := range file.Blocks {
				if kept[block.ID] = true; block.ID == 0 || !file.Open && file.Length > block.Length {
					return Violated(CheckNamespace, "a block of %s is unknown or too short", file.Path)
				}
			}
			continue
		}
		var length, space int64
		for i, block := range file.Blocks {
			switch {
			case block.ID == 0 || seen[block.ID]:
				return Violated(CheckNamespace, "block %d of %s is unknown or in another file too", i, file.Path)
			case block.Building && (!file.Open || i < len(file.Blocks)-1):
				return Violated(CheckNamespace, "%v is under construction, but is not the last block of an open file (%s)", block.ID, file.Path)
			case !block.Building && block.Length-block.Cut < 1:
				return Violated(CheckNamespace, "%v of %s is finished and empty", block.ID, file.Path)
			}
			seen[block.ID], length, space = true, length+block.Length-block.Cut, space+spaceOf(file, block)
		}
		if length != file.Length {
			return Violated(CheckNamespace, "%s has %d bytes, and its blocks have %d", file.Path, file.Length, length)
		}
		count(file.Path, 0, 1, length, space)
	}
	if maps.Copy(seen, kept); len(seen)+ns.Loose != ns.Blocks {
		return Violated(CheckNamespace, "there are %d blocks, and the files have %d", ns.Blocks-ns.Loose, len(seen))
	}
	for _, dir := range ns.Directories {
		if dir != *totals[dir.Path] {
			return Violated(CheckNamespace, "the totals of %s/ are %+v, and what is in it adds up to %+v", dir.Path, dir, *totals[dir.Path])
		}
	}
	return nil
}

// Goal is what the reachable workers allow.
type Goal struct {
	// Pool is the namespace's. The replicas of others are left out.
	Pool hdfs.Pool
	// Workers has the rack of each that is in service.
	Workers map[string]string
	// Racks is over how many racks a block with several replicas should lie.
	Racks int
	// Scanned says that there has been time for the scanner to find rot.
	Scanned bool
	// Whole says that every worker is reachable.
	Whole bool
}

// Restored checks that the reachable workers have settled: every file is closed, every block that
// is not lost has just as many good replicas in service as it should, spread over racks, and there
// is nothing else. In a whole cluster that has lost nothing, the nodes that are leaving have left.
func Restored(ns hdfs.NamespaceView, disks Disks, goal Goal) (err error) {
	wanted := map[hdfs.BlockID]bool{}
	for _, file := range ns.Files {
		if file.Open {
			return Violated(CheckFilesClosed, "%s is still open", file.Path)
		}
		for _, block := range file.Blocks {
			if wanted[block.ID], wanted[block.Heir] = true, true; !disks.Holds(block) {
				goal.Whole = false
			} else if err == nil && block.ID.IsGroup() {
				err = restoredGroup(file, block, disks, ns.Leaving, goal)
			} else if err == nil {
				err = restored(file, block, disks[block.ID], ns.Leaving, goal)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(disks)) {
		if i := slices.IndexFunc(disks[id], func(r Replica) bool { return r.Reachable }); err == nil && i >= 0 && id.Pool() == goal.Pool && !wanted[id.Whole()] {
			err = Violated(CheckGarbage, "%s still has %v, which is in no file", disks[id][i].Node, id)
		}
	}
	for _, node := range slices.Sorted(maps.Keys(ns.Leaving)) {
		if err == nil && goal.Whole && ns.Leaving[node] != hdfs.Service_DECOMMISSIONED {
			err = Violated("decommission-ends", "%s is still being decommissioned", node)
		}
	}
	return err
}

func restored(file hdfs.FileView, block hdfs.BlockView, replicas []Replica, leaving map[string]hdfs.Service, goal Goal) error {
	good, racks, bad := 0, map[string]bool{}, ""
	for _, r := range replicas {
		switch r.Rotted = r.Rotted && goal.Scanned; {
		case !r.Reachable || leaving[r.Node] != hdfs.Service_IN_SERVICE:
		case r.State == hdfs.ReplicaState_FINAL && r.intact(block.Stamp, block.Length):
			good, racks[r.Rack] = good+1, true
		default:
			bad = r.Node
		}
	}
	switch want := min(file.Replication, len(goal.Workers)); {
	case good != want:
		return Violated(CheckReplication, "%v of %s has %d good replicas, and should have %d", block.ID, file.Path, good, want)
	case len(racks) < min(goal.Racks, want):
		return Violated(CheckReplication, "%v of %s is on one rack", block.ID, file.Path)
	case bad != "":
		return Violated(CheckGarbage, "%s still has a stale or damaged replica of %v", bad, block.ID)
	case block.Cut > 0:
		return Violated(CheckGarbage, "%v still has the bytes that were truncated from %s", block.ID, file.Path)
	}
	return nil
}
