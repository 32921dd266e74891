package consensus

import (
	"errors"
	"fmt"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

const (
	logFile = "log"
	// maxPadding bounds the zeros written ahead of the log's end. A sync that need not record a
	// new file size is several times faster.
	maxPadding = 1 << 20
	// seal is a record that follows the last real one, so that damage to that one is not taken
	// for a torn write. It decodes as an empty LogRecord. The next write replaces it.
	seal = "\x18\x00"
)

// raftLog is the durable log, and raft's view of it in memory. One task at a time writes to it.
type raftLog struct {
	env    *env.Env
	member memberID
	memory *raft.MemoryStorage
	hard   *raftpb.HardState

	file      env.File
	end, size int64 // of the records, and of the zeros after them
}

func newLog(e *env.Env, member memberID) *raftLog {
	return &raftLog{env: e, member: member, memory: raft.NewMemoryStorage(), hard: &raftpb.HardState{}}
}

// must unwraps the result of a raft or protobuf call that fails only if an invariant is broken.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// readLog loads the log into memory. It is not yet open for writing: call rewrite.
func readLog(e *env.Env) (*raftLog, error) {
	file, err := env.ReadFile(e.Disk, logFile)
	if err != nil {
		return nil, err
	}
	records, torn, err := readRecords(logFile, file, logMagic)
	if err != nil {
		return nil, err
	}
	if torn {
		e.Probe.Hit(probe.TornLogTail)
	}
	l := newLog(e, 0)
	for i, data := range records {
		if err := l.replay(data); err != nil {
			return nil, status.Corrupt.Errorf("record %d of %s: %v", i, logFile, err)
		}
	}
	return l, nil
}

func (l *raftLog) replay(data []byte) error {
	record := &LogRecord{}
	if err := record.UnmarshalVT(data); err != nil {
		return err
	}
	if record.Member != 0 {
		l.member = memberID(record.Member)
	}
	if len(record.Snapshot) > 0 {
		meta := &raftpb.SnapshotMetadata{}
		if err := errors.Join(proto.Unmarshal(record.Snapshot, meta), l.memory.ApplySnapshot(&raftpb.Snapshot{Metadata: meta})); err != nil {
			return err
		}
	}
	entries := make([]*raftpb.Entry, len(record.Entries))
	for i, encoded := range record.Entries {
		entries[i] = &raftpb.Entry{}
		if err := proto.Unmarshal(encoded, entries[i]); err != nil {
			return err
		}
	}
	return errors.Join(proto.Unmarshal(record.HardState, l.hardFor(record)), l.memory.Append(entries))
}

// hardFor returns where a record's hard state goes. The seal has none, and must not clear it.
func (l *raftLog) hardFor(record *LogRecord) *raftpb.HardState {
	if len(record.HardState) == 0 {
		return &raftpb.HardState{}
	}
	return l.hard
}

func (l *raftLog) snapshot() *raftpb.SnapshotMetadata { return must(l.memory.Snapshot()).GetMetadata() }

func (l *raftLog) record(entries []*raftpb.Entry) *LogRecord {
	record := &LogRecord{HardState: must(proto.Marshal(l.hard)), Entries: make([][]byte, len(entries))}
	for i, entry := range entries {
		record.Entries[i] = must(proto.Marshal(entry))
	}
	return record
}

// append makes the hard state and the entries durable. After a crash the log has all of them or
// none. After an error it must not be used again. Blocks.
func (l *raftLog) append(entries []*raftpb.Entry) error {
	data := appendRecord(nil, l.end, rpc.Encode(l.record(entries)))
	start := l.end
	l.end += int64(len(data))
	if needed := l.end + recordHeader + int64(len(seal)); needed > l.size {
		l.size = needed + min(needed, maxPadding)
		data = append(data, make([]byte, l.size-l.end)...)
	}
	if err := l.file.WritePayload(env.Bytes(data), start); err != nil {
		return err
	}
	l.env.Probe.Hit(probe.LogUnsynced)
	if err := l.file.Sync(); err != nil {
		return err
	}
	return l.file.WritePayload(env.Bytes(appendRecord(nil, l.end, []byte(seal))), l.end)
}

// rewrite atomically replaces the file with one that begins at the snapshot in memory, whose own
// file must be durable. Blocks.
func (l *raftLog) rewrite() error {
	meta := l.snapshot()
	l.hard.Commit = new(max(l.hard.GetCommit(), meta.GetIndex()))
	var entries []*raftpb.Entry
	if last := must(l.memory.LastIndex()); last > meta.GetIndex() {
		entries = must(l.memory.Entries(meta.GetIndex()+1, last+1, ^uint64(0)))
	}
	first := l.record(entries)
	if first.Member = uint64(l.member); meta.GetIndex() > 0 {
		first.Snapshot = must(proto.Marshal(meta))
	}
	data := appendRecord(preamble(logMagic), 0, rpc.Encode(first))
	l.end = int64(len(data))
	data = appendRecord(data, 0, []byte(seal))
	l.size = int64(len(data))
	err := env.ReplaceFile(l.env.Disk, logFile, data)
	if l.file != nil {
		err = errors.Join(err, l.file.Close())
	}
	if err != nil {
		return fmt.Errorf("rewriting the log: %w", err)
	}
	l.file, err = l.env.Disk.Open(logFile)
	return err
}
