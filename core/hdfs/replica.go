package hdfs

import "iter"

// Replica is what a DataNode has of a block.
type Replica struct {
	ID     BlockID
	Stamp  uint64
	Length int64 // 0 while it is being written
	State  ReplicaState
}

// replicaCells is how many numbers a replica takes in a report.
const replicaCells = 4

// Append packs the replica into a report, which may hold millions.
func (r Replica) Append(report []uint64) []uint64 {
	return append(report, uint64(r.ID), r.Stamp, uint64(r.Length), uint64(r.State))
}

// Replicas unpacks a report.
func Replicas(report []uint64) iter.Seq[Replica] {
	return func(yield func(Replica) bool) {
		for r := report; len(r) >= replicaCells; r = r[replicaCells:] {
			if !yield(Replica{BlockID(r[0]), r[1], int64(r[2]), ReplicaState(r[3])}) {
				return
			}
		}
	}
}

// CountReplicas returns how many replicas a report has.
func CountReplicas(report []uint64) int { return len(report) / replicaCells }
