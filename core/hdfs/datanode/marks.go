package datanode

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// A flush can end inside a chunk. The next write changes both that chunk and its checksum, and a
// crash may keep one change without the other. So a flush leaves a mark in the header: the length,
// the checksum of the chunk so far, and the CRC of those. Syncs take two marks in turn, so that one
// is durable while the other is written. A plain flush takes the third.
const (
	marksAt   = 64
	markBytes = 16
	flushMark = 2
)

// extent is how much of a replica that is being written is there, and the bytes of its last chunk if that is not full.
type extent struct {
	length int64
	tail   env.Payload
}

func encodeMark(x extent) []byte {
	b := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, uint64(x.length)), env.CRC(x.tail.Bytes()))
	return binary.BigEndian.AppendUint32(b, env.CRC(b))
}

// flush makes what has been written survive a crash of the process. Blocks.
func (f *replicaFile) flush(x extent) error {
	return f.WritePayload(env.Bytes(encodeMark(x)), marksAt+flushMark*markBytes)
}

// sync makes it survive a loss of power too. Blocks.
func (f *replicaFile) sync(x extent) error {
	if err := f.WritePayload(env.Bytes(encodeMark(x)), marksAt+int64(f.nextMark)*markBytes); err != nil {
		return err
	}
	f.nextMark = 1 - f.nextMark
	return f.Sync()
}

// examine finds how much of a replica is intact whose writer was interrupted: a loss of power may
// have taken any part. It hands that on, and sets the next mark to the one that is of less use. Blocks.
func (f *replicaFile) examine(packetSize int64, use func(hdfs.Chunks) error) (x extent, err error) {
	size, err := f.Size()
	if err != nil {
		return x, err
	}
	x.length, err = f.scan(0, max(size-f.DataAt, 0), packetSize, func(c hdfs.Chunks) error {
		if x.tail = c.Data.Slice(hdfs.ChunkStart(c.Data.Len()), c.Data.Len()); use == nil {
			return nil
		}
		return use(c)
	})
	if err != nil && !errors.Is(err, status.Corrupt) {
		return x, err
	}
	var marks [flushMark + 1]extent
	for i := range marks {
		if marks[i], err = f.readMark(i, x.length); err != nil {
			return x, err
		}
	}
	if f.nextMark = 0; marks[0].length > marks[1].length {
		f.nextMark = 1
	}
	scanned := x.length
	for _, mark := range marks {
		if mark.length > x.length {
			x = mark
		}
	}
	if x.length > scanned {
		if f.env.Probe.Hit(probe.TailRescued); use != nil {
			err = use(hdfs.NewChunks(f.env, hdfs.ChunkStart(x.length), x.tail))
		}
	}
	return x, err
}

// readMark returns what a mark vouches for, which is nothing unless it adjoins the intact bytes. Blocks.
func (f *replicaFile) readMark(i int, intact int64) (x extent, err error) {
	mark, err := f.ReadPayload(marksAt+int64(i)*markBytes, markBytes)
	if err == nil {
		x.length = int64(binary.BigEndian.Uint64(mark.Bytes()))
		if start := hdfs.ChunkStart(x.length); x.length > 0 && start <= intact {
			x.tail, err = f.ReadPayload(f.DataAt+start, x.length-start)
			if err == nil && mark.Equal(env.Bytes(encodeMark(x))) {
				return x, nil
			}
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return extent{}, err
}

// extentAt returns the first so many bytes of a replica that is intact to a greater length. Blocks.
func (f *replicaFile) extentAt(length, intact int64) (x extent, err error) {
	start := hdfs.ChunkStart(length)
	if x.length = length; start < length {
		_, err = f.scan(start, min(start+env.ChunkBytes, intact), env.ChunkBytes, func(c hdfs.Chunks) error {
			x.tail = c.Data.Slice(0, length-start)
			return nil
		})
	}
	return x, err
}
