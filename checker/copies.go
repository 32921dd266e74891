package checker

import (
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// Copies checks the bytes of replicas, since a client reads only one of each block. The zero value is ready for use.
type Copies struct {
	first map[hdfs.Replica]firstCopy
	// The bytes of each shard, until its group's parity has been checked.
	shards map[hdfs.Replica]env.Payload
	sound  map[hdfs.BlockID]bool
}

type firstCopy struct {
	node string
	sums env.Payload
}

// Check checks that a finished replica is whole, and the same as the block's other replicas.
func (c *Copies) Check(node string, r hdfs.Replica, stored, data env.Payload) error {
	sums := data.Checksums()
	if data.Len() != r.Length || !sums.Equal(stored) {
		return Violated(CheckReplicasIntact, "%s has finished %v (stamp %d), but it is short or fails its checksums", node, r.ID, r.Stamp)
	}
	if c.first == nil {
		c.first, c.shards, c.sound = map[hdfs.Replica]firstCopy{}, map[hdfs.Replica]env.Payload{}, map[hdfs.BlockID]bool{}
	}
	if first, seen := c.first[r]; !seen {
		if c.first[r] = (firstCopy{node, sums}); r.ID.Coded() {
			c.shards[r] = data
		}
	} else if !first.sums.Equal(sums) {
		return Violated(CheckReplicasIntact, "%s and %s have different bytes in %v (stamp %d)", first.node, node, r.ID, r.Stamp)
	}
	return nil
}
