package hdfs

import (
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// checksumRate is the speed of CRC32C, for the simulator.
const checksumRate = 8000 * env.MiB

// Chunks is a run of a block's bytes that begins at a chunk boundary, with its checksums.
type Chunks struct {
	Offset     int64
	Sums, Data env.Payload
	// Last ends a write.
	Last bool
}

// NewChunks checksums data. Blocks.
func NewChunks(e *env.Env, offset int64, data env.Payload) Chunks {
	c := Chunks{Offset: offset, Data: data}
	e.Compute(env.Cost(data.Len(), checksumRate), func() { c.Sums = data.Checksums() })
	return c
}

// End returns the offset after the last byte.
func (c Chunks) End() int64 { return c.Offset + c.Data.Len() }

// Intact returns the chunks up to the first that fails its checksum. Blocks.
func (c Chunks) Intact(e *env.Env) Chunks {
	actual := NewChunks(e, c.Offset, c.Data).Sums
	if actual.Equal(c.Sums) {
		return c
	}
	var good int64 // in bytes of checksums
	for limit := min(actual.Len(), c.Sums.Len()); good+env.ChecksumBytes <= limit; good += env.ChecksumBytes {
		if !actual.Slice(good, good+env.ChecksumBytes).Equal(c.Sums.Slice(good, good+env.ChecksumBytes)) {
			break
		}
	}
	size := min(good/env.ChecksumBytes*env.ChunkBytes, c.Data.Len())
	return Chunks{Offset: c.Offset, Sums: c.Sums.Slice(0, good), Data: c.Data.Slice(0, size)}
}

// Send sends the chunks as a packet. Blocks.
func (c Chunks) Send(stream env.Stream, timeout time.Duration) error {
	return rpc.Send(stream, "packet", &Packet{Offset: c.Offset, Last: c.Last}, timeout, c.Sums, c.Data)
}

// RecvChunks receives the packet that should begin at an offset, and verifies it. Blocks.
func RecvChunks(e *env.Env, stream env.Stream, offset int64, timeout time.Duration) (Chunks, error) {
	var packet Packet
	body, err := rpc.Recv(stream, &packet, timeout)
	if err != nil {
		return Chunks{}, err
	}
	if len(body) != 2 || packet.Offset != offset || offset%env.ChunkBytes != 0 || body[0].Len() != env.ChecksumsLen(body[1].Len()) {
		return Chunks{}, status.Invalid.Errorf("a malformed packet for offset %d came in place of offset %d", packet.Offset, offset)
	}
	c := Chunks{offset, body[0], body[1], packet.Last}
	if intact := c.Intact(e); intact.End() < c.End() {
		return Chunks{}, status.Corrupt.Errorf("Checksum error at offset %d of the block, as received", intact.End())
	}
	return c, nil
}

// PipelineTimeout is how long to wait for a pipeline of so many nodes. The node just before a
// stuck one gives up first, so the right one is blamed.
func PipelineTimeout(dataTimeout time.Duration, nodes int) time.Duration {
	return dataTimeout + dataTimeout/4*time.Duration(nodes-1)
}
