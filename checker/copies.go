package checker

import (
	"encoding/binary"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// Where a replica's file says that its data begins, and where its checksums do.
const (
	dataOffsetAt = 24
	sumsAt       = 64
)

// Copies checks the bytes of replicas, since a client reads only one of each block. The zero value is ready for use.
type Copies struct {
	first map[hdfs.BlockView]firstCopy
}

type firstCopy struct {
	node string
	sums env.Payload
}

// Check reads a finished replica's file, and checks that it is whole and the same as the block's other replicas.
func (c *Copies) Check(node string, block hdfs.BlockView, read func(offset, n int64) env.Payload) error {
	var data env.Payload
	if field := read(dataOffsetAt, 8).Bytes(); len(field) == 8 {
		data = read(int64(binary.BigEndian.Uint64(field)), block.Length)
	}
	sums := data.Checksums()
	if data.Len() != block.Length || !sums.Equal(read(sumsAt, sums.Len())) {
		return Violated(CheckReplicasIntact, "%s has finished %v (stamp %d), but it is short or fails its checksums", node, block.ID, block.Stamp)
	}
	if c.first == nil {
		c.first = map[hdfs.BlockView]firstCopy{}
	}
	if first, seen := c.first[block]; !seen {
		c.first[block] = firstCopy{node, sums}
	} else if !first.sums.Equal(sums) {
		return Violated(CheckReplicasIntact, "%s and %s have different bytes in %v (stamp %d)", first.node, node, block.ID, block.Stamp)
	}
	return nil
}
