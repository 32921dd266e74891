package hdfs

import (
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
)

// Layout is an open file, and where a replica's checksums and data are in it. The DataNode reads
// through it, and so does a client on its host.
type Layout struct {
	env.File
	SumsAt, DataAt int64
}

// Read returns so many bytes from a chunk boundary, or those before the first damage. Blocks.
func (l Layout) Read(e *env.Env, from, n int64) (c Chunks, err error) {
	if c.Sums, err = l.ReadPayload(l.SumsAt+env.ChecksumsLen(from), env.ChecksumsLen(n)); err == nil {
		c.Data, err = l.ReadPayload(l.DataAt+from, n)
	}
	if c.Offset = from; err != nil {
		return Chunks{Offset: from}, err
	}
	return c.Intact(e), nil
}

// readInto is Read into the caller's memory. It returns how much of that is good. Blocks.
func (l Layout) readInto(e *env.Env, from int64, b []byte) int64 {
	sums, err := l.ReadPayload(l.SumsAt+env.ChecksumsLen(from), env.ChecksumsLen(int64(len(b))))
	if err == nil {
		_, err = l.ReadAt(b, l.DataAt+from)
	}
	if err != nil {
		return 0
	}
	return Chunks{Sums: sums, Data: env.Bytes(b)}.Intact(e).Data.Len()
}

// Share sends the file to a reader on the same host. Blocks.
func (l Layout) Share(stream env.Stream, timeout time.Duration) error {
	return rpc.SendFile(stream, "file", &Packet{SumsAt: l.SumsAt, DataAt: l.DataAt}, timeout, l.File)
}
