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

// Holds reports whether some disk has a good copy of a finished block, or the disks have enough shards of a group.
func (d Disks) Holds(b hdfs.BlockView) bool {
	if b.ID.IsGroup() {
		return decodable(b, d.Holds)
	}
	return slices.ContainsFunc(d[b.ID], func(r Replica) bool { return r.intact(b.Stamp, b.Length) })
}

// Serves is Holds for the nodes that are reachable.
func (d Disks) Serves(b hdfs.BlockView) bool {
	if b.ID.IsGroup() {
		return decodable(b, d.Serves)
	}
	return slices.ContainsFunc(d[b.ID], func(r Replica) bool { return r.Reachable && r.intact(b.Stamp, b.Length) })
}

// Ledger has the blocks and shards that injected faults have destroyed a copy of, and for each 0 if that was ever the last good
// one, or else 1. For a group it has the fewest shards that such a fault left. Only what faults left too little of may be lost.
type Ledger map[hdfs.BlockID]int

// Excuses reports whether a block, a shard or a group may be lost.
func (l Ledger) Excuses(b hdfs.BlockView) bool {
	left, harmed := l[b.ID]
	return harmed && left < Needed(b)
}

func (l Ledger) note(id hdfs.BlockID, left int) {
	if least, harmed := l[id]; !harmed || left < least {
		l[id] = left
	}
}

// Record compares the disks just before a destructive fault and just after it. They have all of each group that it touched.
func (l Ledger) Record(before, after Disks) {
	left := func(id hdfs.BlockID, counts func(Replica) bool) int {
		if slices.ContainsFunc(after[id], func(r Replica) bool { return !r.GivenUp && counts(r) }) {
			return 1
		}
		return 0
	}
	for id, replicas := range before {
		for _, r := range replicas {
			if r.Rotted || r.GivenUp || left(id, func(other Replica) bool { return other.Node == r.Node && other.replaces(r) }) > 0 {
				continue
			}
			l.note(id, left(id, func(other Replica) bool { return !other.Unsettled && other.replaces(r) }))
			if id.Coded() {
				shards := 0
				for _, shard := range id.Pieces() {
					shards += left(shard, func(other Replica) bool {
						return !other.Unsettled && other.replaces(Replica{Stamp: r.Stamp, State: r.State, Length: other.Length})
					})
				}
				l.note(id.Whole(), shards)
			}
		}
	}
}

// replaces reports whether r has all that was promised of another replica's bytes.
func (r Replica) replaces(other Replica) bool {
	return !r.Rotted && (r.Stamp > other.Stamp || r.Stamp == other.Stamp && (other.State == hdfs.ReplicaState_WRITING || r.intact(other.Stamp, other.Length)))
}

// Finished calls visit for each block and group that is not under construction.
func Finished(ns hdfs.NamespaceView, visit func(hdfs.FileView, hdfs.BlockView)) {
	for _, file := range ns.Files {
		for _, block := range file.Blocks {
			if !block.Building {
				visit(file, block)
			}
		}
	}
}

// Stored is Finished with each group's shards in its place. The file then has a replication of 1.
func Stored(ns hdfs.NamespaceView, visit func(hdfs.FileView, hdfs.BlockView)) {
	Finished(ns, func(file hdfs.FileView, block hdfs.BlockView) {
		if !block.ID.IsGroup() {
			visit(file, block)
			return
		}
		file.Replication = 1
		for _, shard := range Shards(block) {
			visit(file, shard)
		}
	})
}

// BlocksHeld checks that every finished block has a good copy on some disk, or is excused.
func BlocksHeld(ns hdfs.NamespaceView, disks Disks, excused Ledger) (err error) {
	Finished(ns, func(file hdfs.FileView, block hdfs.BlockView) {
		if err == nil && !disks.Holds(block) && !excused.Excuses(block) {
			err = Violated(CheckBlocksHeld, "no disk has %v of %s (stamp %d, %d bytes), and no fault destroyed its last copy", block.ID, file.Path, block.Stamp, block.Length)
		}
	})
	return err
}

// Drained checks that each block of a node which has just been decommissioned has enough copies
// elsewhere: one, or as many as it has always been due and there are nodes in service for.
func Drained(node string, ns hdfs.NamespaceView, disks Disks, harmed Ledger, due map[hdfs.BlockID]int, inService int) (err error) {
	Stored(ns, func(file hdfs.FileView, block hdfs.BlockView) {
		_, excused := harmed[block.ID]
		held, elsewhere := false, 0
		for _, r := range disks[block.ID] {
			if held = held || r.Node == node && r.intact(block.Stamp, block.Length); r.Node != node && r.Stamp >= block.Stamp {
				elsewhere++
			}
		}
		if err == nil && !excused && held && elsewhere < max(min(due[block.ID], file.Replication, inService), 1) {
			err = Violated(CheckDrained, "%s is decommissioned, and %v of %s has only %d other copies", node, block.ID, file.Path, elsewhere)
		}
	})
	return err
}

// Located checks that a NameNode knows of every good replica that it could hear of. One that its node
// has failed to read is stored afresh, except on a node that is leaving, where it stays known as damaged.
func Located(master string, ns hdfs.NamespaceView, disks Disks, holders func(hdfs.BlockID) (whole, damaged []string)) (err error) {
	Stored(ns, func(file hdfs.FileView, block hdfs.BlockView) {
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
