package datanode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// A replica is one file, so one sync covers it: a header, room for the checksums of a full block,
// and from a page boundary the data. The header is the magic, the block's id, the data's offset
// and the CRC of those. The file's name holds the rest, so a rename changes it atomically:
//
//	blk_ID_STAMP_0.writing  blk_ID_STAMP_LENGTH.final  blk_ID_STAMP_LENGTH.corrupt  blk_ID.copy
const (
	replicaMagic = "howdah replica 1"
	headerBytes  = 64
	pageBytes    = 4096
	copySuffix   = ".copy"
)

// BlocksDir holds the replicas, in a DataNode's folder.
const BlocksDir = "blocks"

// Replica is what a DataNode knows of one of its files. It is replaced, never changed.
type Replica struct {
	ID     hdfs.BlockID
	Stamp  uint64
	Length int64 // 0 while it is being written
	State  hdfs.ReplicaState
}

func (r Replica) fileName() string {
	return fmt.Sprintf("%s/%v_%d_%d.%s", BlocksDir, r.ID, r.Stamp, r.Length, strings.ToLower(r.State.String()))
}

// ParseReplica reads the name of a file in a DataNode's blocks directory.
func ParseReplica(name string) (Replica, bool) {
	stem, suffix, _ := strings.Cut(name, ".")
	fields := strings.Split(stem, "_")
	if len(fields) != 4 {
		return Replica{}, false
	}
	// A field that does not parse comes out of fileName differently.
	id, _ := strconv.ParseUint(fields[1], 10, 64)
	stamp, _ := strconv.ParseUint(fields[2], 10, 64)
	length, _ := strconv.ParseInt(fields[3], 10, 64)
	r := Replica{hdfs.BlockID(id), stamp, length, hdfs.ReplicaState(hdfs.ReplicaState_value[strings.ToUpper(suffix)])}
	return r, r.State != hdfs.ReplicaState_GONE && r.fileName() == BlocksDir+"/"+name
}

// blockOf returns the block that a replica or an unfinished copy is of. Any other file is not the DataNode's to remove.
func blockOf(name string) (hdfs.BlockID, bool) {
	if r, ok := ParseReplica(name); ok {
		return r.ID, true
	}
	id, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(name, "blk_"), copySuffix), 10, 64)
	return hdfs.BlockID(id), err == nil && name == hdfs.BlockID(id).String()+copySuffix
}

// replicaFile is an open replica.
type replicaFile struct {
	env.File
	dataStart int64
}

func header(id hdfs.BlockID, dataStart int64) []byte {
	b := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte(replicaMagic), uint64(id)), uint64(dataStart))
	return binary.BigEndian.AppendUint32(b, env.CRC(b))
}

func createReplicaFile(disk env.Disk, name string, id hdfs.BlockID, capacity int64) (*replicaFile, error) {
	file, err := disk.Create(name)
	if err != nil {
		return nil, err
	}
	f := &replicaFile{file, (headerBytes + env.ChecksumsLen(capacity) + pageBytes - 1) / pageBytes * pageBytes}
	if err := file.WritePayload(env.Bytes(header(id, f.dataStart)), 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func openReplicaFile(disk env.Disk, name string, id hdfs.BlockID) (*replicaFile, error) {
	file, err := disk.Open(name)
	if err != nil {
		return nil, err
	}
	read, err := file.ReadPayload(0, int64(len(header(id, 0))))
	if err == nil {
		dataStart := int64(binary.BigEndian.Uint64(read.Bytes()[len(replicaMagic)+8:]))
		if bytes.Equal(read.Bytes(), header(id, dataStart)) {
			return &replicaFile{file, dataStart}, nil
		}
	}
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		err = status.Corrupt.Errorf("Checksum error in the header of %v", id)
	}
	return nil, errors.Join(err, file.Close())
}

func sumsOffset(dataOffset int64) int64 { return headerBytes + env.ChecksumsLen(dataOffset) }

func (f *replicaFile) write(c hdfs.Chunks) error {
	if sumsOffset(c.End()) > f.dataStart {
		return status.Invalid.Errorf("a packet ends at %d, past the size of the block", c.End())
	}
	if c.Data.Len() == 0 {
		return nil
	}
	if err := f.WritePayload(c.Sums, sumsOffset(c.Offset)); err != nil {
		return err
	}
	return f.WritePayload(c.Data, f.dataStart+c.Offset)
}

// scan hands on the verified chunks between two offsets, a packet at a time. It returns how far
// the replica is intact, and status.Corrupt if that is short of the end.
func (f *replicaFile) scan(e *env.Env, from, to, packetSize int64, use func(hdfs.Chunks) error) (int64, error) {
	for from < to {
		n := min(to-from, packetSize)
		c := hdfs.Chunks{Offset: from}
		var err error
		if c.Sums, err = f.ReadPayload(sumsOffset(from), env.ChecksumsLen(n)); err == nil {
			c.Data, err = f.ReadPayload(f.dataStart+from, n)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return from, status.Corrupt.Errorf("Checksum error: the replica ends before offset %d", from+n)
		} else if err != nil {
			return from, diskError{err}
		}
		if c = c.Intact(e); use != nil && c.Data.Len() > 0 {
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

// intactLength returns how much of a replica that was being written is there and passes its checksums.
func (f *replicaFile) intactLength(e *env.Env, packetSize int64) (int64, error) {
	size, err := f.Size()
	if err != nil {
		return 0, err
	}
	length, err := f.scan(e, 0, max(size-f.dataStart, 0), packetSize, nil)
	if errors.Is(err, status.Corrupt) {
		err = nil
	}
	return length, err
}

// diskError is a failure to read a replica, as opposed to a failure to send it.
type diskError struct{ error }
