package datanode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// A replica's own file is a header, its marks, room for the checksums of a full block, and from a
// page boundary the data, so one sync covers it all. The header is the magic, the block's id, the
// data's offset and the CRC of those.
const (
	replicaMagic = "howdah replica 1"
	// HeaderBytes is where the checksums begin.
	HeaderBytes = 128
	pageBytes   = 4096
)

// replicaFile is an open replica, in a file of its own or in a segment.
type replicaFile struct {
	hdfs.Layout
	env *env.Env
	id  hdfs.BlockID
	// For a writer: the bytes of the last chunk if it is not full, and the mark that the next sync takes.
	tail     env.Payload
	nextMark int
}

func header(id hdfs.BlockID, dataAt int64) []byte {
	b := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte(replicaMagic), uint64(id)), uint64(dataAt))
	return binary.BigEndian.AppendUint32(b, env.CRC(b))
}

// ParseHeader returns where the data is in a replica's own file, given its first HeaderBytes.
func ParseHeader(id hdfs.BlockID, head []byte) (dataAt int64, ok bool) {
	if len(head) < HeaderBytes {
		return 0, false
	}
	dataAt = int64(binary.BigEndian.Uint64(head[len(replicaMagic)+8:]))
	return dataAt, bytes.HasPrefix(head, header(id, dataAt))
}

func createReplicaFile(e *env.Env, name string, id hdfs.BlockID, capacity int64) (*replicaFile, error) {
	file, err := e.Disk.Create(name)
	if err != nil {
		return nil, err
	}
	f := &replicaFile{Layout: hdfs.Layout{File: file, SumsAt: HeaderBytes}, env: e, id: id}
	f.DataAt = (HeaderBytes + env.ChecksumsLen(capacity) + pageBytes - 1) / pageBytes * pageBytes
	if err := f.writeHeader(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func (f *replicaFile) writeHeader() error {
	return f.WritePayload(env.Bytes(header(f.id, f.DataAt)), 0)
}

// open opens a replica, and checks its header or its slot. Blocks.
func (s *store) open(r stored) (*replicaFile, error) {
	file, err := s.env.Disk.Open(r.path())
	if err != nil {
		return nil, err
	}
	f := &replicaFile{Layout: hdfs.Layout{File: file, SumsAt: HeaderBytes}, env: s.env, id: r.ID}
	var (
		head  env.Payload
		sound bool
	)
	if r.segment == nil {
		head, err = file.ReadPayload(0, int64(len(header(0, 0))))
		f.DataAt, sound = ParseHeader(r.ID, append(make([]byte, 0, HeaderBytes), head.Bytes()...)[:HeaderBytes])
	} else {
		head, err = file.ReadPayload(slotOffset(r.slot), slotBytes)
		slot, _ := parseSlot(head.Bytes())
		f.SumsAt, f.DataAt, sound = slot.SumsAt, slot.DataAt, slot.ID == r.ID && slot.Stamp == r.Stamp
	}
	if err == nil && sound {
		return f, nil
	}
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		err = status.Corrupt.Errorf("Checksum error in the header of %v", r.ID)
	}
	return nil, errors.Join(err, file.Close())
}

func (f *replicaFile) holds(length int64) bool { return f.SumsAt+env.ChecksumsLen(length) <= f.DataAt }

// write adds a packet. One that goes on in a chunk changes that chunk's checksum. Blocks.
func (f *replicaFile) write(c hdfs.Chunks) error {
	if !f.holds(c.End()) {
		return status.Invalid.Errorf("a packet ends at %d, past the size of the block", c.End())
	}
	if c.Data.Len() == 0 {
		return nil
	}
	if c.Offset%env.ChunkBytes != 0 {
		c = hdfs.NewChunks(f.env, c.Offset-f.tail.Len(), env.Join(f.tail, c.Data))
	}
	if err := f.WritePayload(c.Data, f.DataAt+c.Offset); err != nil {
		return err
	}
	f.tail = c.Data.Slice(hdfs.ChunkStart(c.Data.Len()), c.Data.Len())
	return f.WritePayload(c.Sums, f.SumsAt+env.ChecksumsLen(c.Offset))
}

// scan hands on the verified chunks between two offsets, a packet at a time. It returns how far
// the replica is intact, and status.Corrupt if that is short of the end. Blocks.
func (f *replicaFile) scan(from, to, packetSize int64, use func(hdfs.Chunks) error) (int64, error) {
	for from < to {
		n := min(to-from, packetSize)
		c, err := f.Read(f.env, from, n)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return from, status.Corrupt.Errorf("Checksum error: the replica ends before offset %d", from+n)
		} else if err != nil {
			return from, diskError{err}
		}
		if use != nil && c.Data.Len() > 0 {
			if err := use(c); err != nil {
				return from, err
			}
		}
		if from = c.End(); c.Data.Len() < n {
			return from, status.Corrupt.Errorf("Checksum error at offset %d of the replica", from)
		}
	}
	return to, nil
}

// diskError is a failure to read a replica, as opposed to a failure to send it.
type diskError struct{ error }

func (e diskError) Unwrap() error { return e.error }
