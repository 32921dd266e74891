package hdfs

import (
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// checksumRate is the speed of CRC32C, for the simulator.
const checksumRate = 8000 * env.MiB

// ChunkStart rounds an offset down to a chunk boundary.
func ChunkStart(offset int64) int64 { return offset / env.ChunkBytes * env.ChunkBytes }

// Chunks is a run of a block's bytes, with its checksums. Only a writer that has flushed sends one
// that does not begin at a chunk boundary.
type Chunks struct {
	Offset     int64
	Sums, Data env.Payload
	// Last ends a write, and Sync makes it durable so far.
	Last, Sync bool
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
	var size int64
	e.Compute(env.Cost(c.Data.Len(), checksumRate), func() { size = c.Data.Intact(c.Sums) })
	if size == c.Data.Len() {
		return c
	}
	return Chunks{Offset: c.Offset, Sums: c.Sums.Slice(0, env.ChecksumsLen(size)), Data: c.Data.Slice(0, size)}
}

// verified is for chunks that have been received. Blocks.
func (c Chunks) verified(e *env.Env) (Chunks, error) {
	if c.Sums.Len() != env.ChecksumsLen(c.Data.Len()) {
		return Chunks{}, status.Invalid.Errorf("%d bytes came with %d of checksums", c.Data.Len(), c.Sums.Len())
	}
	if intact := c.Intact(e); intact.End() < c.End() {
		return Chunks{}, status.Corrupt.Errorf("Checksum error at offset %d of the block, as received", intact.End())
	}
	return c, nil
}

// Chunks verifies a piece that begins at an offset. Blocks.
func (p *Piece) Chunks(e *env.Env, offset int64) (Chunks, error) {
	return Chunks{Offset: offset, Sums: env.Bytes(p.GetSums()), Data: env.Bytes(p.GetData())}.verified(e)
}

// Send sends the chunks as a packet. Blocks.
func (c Chunks) Send(stream env.Stream, timeout time.Duration) error {
	return rpc.Send(stream, "packet", &Packet{Offset: c.Offset, Last: c.Last, Sync: c.Sync}, timeout, c.Sums, c.Data)
}

// RecvChunks receives the packet that should begin at an offset, and verifies it. Blocks.
func RecvChunks(e *env.Env, stream env.Stream, offset int64, timeout time.Duration) (Chunks, error) {
	frame, packet, err := recvPacket(stream, timeout)
	if frame.File != nil {
		_ = frame.File.Close() // none was asked for
	}
	if err != nil {
		return Chunks{}, err
	}
	return packet.chunks(e, frame.Body, offset)
}

func recvPacket(stream env.Stream, timeout time.Duration) (env.Frame, *Packet, error) {
	packet := &Packet{}
	frame, err := rpc.RecvFrame(stream, packet, timeout)
	return frame, packet, err
}

func (p *Packet) chunks(e *env.Env, body []env.Payload, offset int64) (Chunks, error) {
	if len(body) != 2 || p.Offset != offset {
		return Chunks{}, status.Invalid.Errorf("a malformed packet for offset %d came in place of offset %d", p.Offset, offset)
	}
	return Chunks{offset, body[0], body[1], p.Last, p.Sync}.verified(e)
}

// PipelineTimeout is how long to wait for a pipeline of so many nodes. The node just before a
// stuck one gives up first, so the right one is blamed.
func PipelineTimeout(dataTimeout time.Duration, nodes int) time.Duration {
	return dataTimeout + dataTimeout/4*time.Duration(nodes-1)
}
