package checker

import (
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
	// GivenUp says that its DataNode has begun to remove it, so that it is no longer a copy to count on.
	GivenUp bool
	// Unsettled says that it cannot be counted on, though harm to it counts: its node has yet to take it in, or is
	// about to delete it on the word of another that its own was intact a moment before.
	Unsettled bool
}

// Disks is every replica on every worker's disk.
type Disks map[hdfs.BlockID][]Replica

func (r Replica) intact(stamp uint64, length int64) bool {
	return r.State != hdfs.ReplicaState_WRITING && !r.Rotted && r.Stamp == stamp && r.Length == length
}

// Holds reports whether some disk has a good copy of a finished block.
func (d Disks) Holds(b hdfs.BlockView) bool {
	return slices.ContainsFunc(d[b.ID], func(r Replica) bool { return r.intact(b.Stamp, b.Length) })
}

// Serves reports whether a reachable node has a good copy of a block.
func (d Disks) Serves(b hdfs.BlockView) bool {
	return slices.ContainsFunc(d[b.ID], func(r Replica) bool { return r.Reachable && r.intact(b.Stamp, b.Length) })
}

// Ledger has the blocks that injected faults have destroyed a copy of, and for each whether it was
// the last good one. Only those may be lost.
type Ledger map[hdfs.BlockID]bool

// Excuses reports whether a block may be lost.
func (l Ledger) Excuses(id hdfs.BlockID) bool { return l[id] }

// Record compares the disks just before a destructive fault and just after it.
func (l Ledger) Record(before, after Disks) {
	for id, replicas := range before {
		kept := slices.DeleteFunc(slices.Clone(after[id]), func(left Replica) bool { return left.GivenUp })
		for _, r := range replicas {
			if !r.Rotted && !r.GivenUp && !slices.ContainsFunc(kept, func(left Replica) bool { return left.Node == r.Node && left.replaces(r) }) {
				l[id] = l[id] || !slices.ContainsFunc(kept, func(left Replica) bool { return !left.Unsettled && left.replaces(r) })
			}
		}
	}
}

// replaces reports whether r has all that was promised of another replica's bytes.
func (r Replica) replaces(other Replica) bool {
	return !r.Rotted && (r.Stamp > other.Stamp || r.Stamp == other.Stamp && (other.State == hdfs.ReplicaState_WRITING || r.intact(other.Stamp, other.Length)))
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
		if err == nil && !disks.Holds(block) && !excused.Excuses(block.ID) {
			err = Violated(CheckBlocksHeld, "no disk has %v of %s (stamp %d, %d bytes), and no fault destroyed its last copy", block.ID, file.Path, block.Stamp, block.Length)
		}
	})
	return err
}

// Drained checks that each block of a node which has just been decommissioned has enough copies
// elsewhere: one, or as many as it has always been due.
func Drained(node string, ns hdfs.NamespaceView, disks Disks, harmed Ledger, due map[hdfs.BlockID]int) (err error) {
	Finished(ns, func(file hdfs.FileView, block hdfs.BlockView) {
		_, excused := harmed[block.ID]
		held, elsewhere := false, 0
		for _, r := range disks[block.ID] {
			if held = held || r.Node == node && r.intact(block.Stamp, block.Length); r.Node != node && r.Stamp >= block.Stamp {
				elsewhere++
			}
		}
		if err == nil && !excused && held && elsewhere < max(min(due[block.ID], file.Replication), 1) {
			err = Violated(CheckDrained, "%s is decommissioned, and %v of %s has only %d other copies", node, block.ID, file.Path, elsewhere)
		}
	})
	return err
}

// Located checks that a NameNode knows of every good replica that it could hear of. One that its node
// has failed to read is stored afresh, except on a node that is leaving, where it stays known as damaged.
func Located(master string, ns hdfs.NamespaceView, disks Disks, holders func(hdfs.BlockID) (whole, damaged []string)) (err error) {
	Finished(ns, func(file hdfs.FileView, block hdfs.BlockView) {
		known, damaged := holders(block.ID)
		for _, node := range damaged {
			if _, leaving := ns.Leaving[node]; leaving {
				known = append(known, node)
			}
		}
		for _, r := range disks[block.ID] {
			if err == nil && r.Reachable && r.State == hdfs.ReplicaState_FINAL && r.intact(block.Stamp, block.Length) && !slices.Contains(known, r.Node) {
				err = Violated(CheckLocated, "%s does not know that %s has %v of %s", master, r.Node, block.ID, file.Path)
			}
		}
	})
	return err
}
