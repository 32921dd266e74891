package shuffle

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
)

const (
	// entryBytes is what sorting costs for each record: an entry and its scratch.
	entryBytes = 32
	// maxRecordBytes bounds a key and its value together.
	maxRecordBytes = 1<<30 + 1<<20
	// sortRate is the speed of a sort, for the simulator.
	sortRate = 300 * env.MiB
	// gatherAhead is how many sorted records are fetched from memory together.
	gatherAhead = 16
)

// Combine folds the values of one key into one, which it appends to b.
type Combine func(b []byte, values [][]byte) []byte

// Memory is a Sorter's buffers. A process keeps them from one task to the next.
type Memory struct {
	arena            []byte
	entries, scratch []entry
	touched          byte
}

// SorterOptions configure a Sorter.
type SorterOptions struct {
	Attempt    string
	Partitions int
	// Ordered cuts the partitions at Boundaries. Otherwise a key's partition is Hadoop's hash of it.
	Ordered    bool
	Boundaries [][]byte
	// Budget is the bytes held before a spill.
	Budget  int64
	Combine Combine
	Memory  *Memory
}

// Sorter writes a map's output: for each spill a sorted run of each partition, and then an index.
// Spills are not merged here, since the reduce has to merge in any case.
type Sorter struct {
	SorterOptions
	env    *env.Env
	out    runWriter
	spills [][]span
	values [][]byte
	folded []byte
}

// NewSorter creates the attempt's output file. Blocks.
func NewSorter(e *env.Env, options SorterOptions) (*Sorter, error) {
	file, err := e.Disk.Create(outputFile(options.Attempt))
	if err != nil {
		return nil, err
	}
	m := options.Memory
	m.arena, m.entries = m.arena[:0], m.entries[:0]
	return &Sorter{SorterOptions: options, env: e, out: runWriter{file: file}}, nil
}

// Partition is Hadoop's default partitioner for text keys.
func Partition(key []byte, partitions int) int {
	hash := int32(1)
	for _, b := range key {
		hash = 31*hash + int32(int8(b))
	}
	return int(uint32(hash&0x7fffffff) % uint32(partitions))
}

// Add takes a copy of a record. Blocks, if it spills.
func (s *Sorter) Add(key, value []byte) error {
	m, size := s.Memory, len(key)+len(value)
	if size > maxRecordBytes {
		return fmt.Errorf("a key and its value have %d bytes, which is over the limit of %d", size, maxRecordBytes)
	}
	if int64(len(m.arena)+size+entryBytes*len(m.entries)) > s.Budget && len(m.entries) > 0 {
		s.env.Probe.Hit(probe.MapSpilled)
		if err := s.spill(); err != nil {
			return err
		}
	}
	e := entry{prefix: prefixOf(key), position: uint32(len(m.arena))}
	if s.Partitions > 1 && !s.Ordered {
		e.partition = uint32(Partition(key, s.Partitions))
	}
	// Append would grow these in small steps, and copy them many times over.
	if cap(m.arena)-len(m.arena) < size+16 {
		m.arena = slices.Grow(m.arena, max(size+16, min(3*len(m.arena), int(s.Budget)-len(m.arena))))
	}
	if len(m.entries) == cap(m.entries) {
		m.entries = slices.Grow(m.entries, len(m.entries)+1)
	}
	m.arena, m.entries = appendRecord(m.arena, key, value), append(m.entries, e)
	return nil
}

func (s *Sorter) spill() error {
	m := s.Memory
	var partitions [][]entry
	s.env.Compute(env.Cost(int64(len(m.arena)), sortRate), func() { partitions = s.sort() })
	runs := make([]span, s.Partitions)
	for p, entries := range partitions {
		if s.Combine != nil {
			s.writeCombined(entries)
		} else {
			s.write(entries)
		}
		runs[p] = s.out.endRun()
	}
	s.spills, m.arena, m.entries = append(s.spills, runs), m.arena[:0], m.entries[:0]
	return errors.Join(s.out.err, s.env.Canceled())
}

// sort returns the entries of each partition, in key order.
func (s *Sorter) sort() [][]entry {
	m := s.Memory
	m.scratch = slices.Grow(m.scratch[:0], len(m.entries))[:len(m.entries)]
	partitions := make([][]entry, s.Partitions)
	if s.Ordered || s.Partitions == 1 {
		sortEntries(m.arena, m.entries, m.scratch, 0)
		rest := m.entries
		for p, boundary := range s.Boundaries {
			n := sort.Search(len(rest), func(i int) bool { return bytes.Compare(s.key(rest[i]), boundary) >= 0 })
			partitions[p], rest = rest[:n], rest[n:]
		}
		partitions[len(s.Boundaries)] = rest
		return partitions
	}
	counts, start := make([]int, s.Partitions), 0
	for _, e := range m.entries {
		counts[e.partition]++
	}
	for p, count := range counts {
		partitions[p], start = m.scratch[start:start:start+count], start+count
	}
	for _, e := range m.entries {
		partitions[e.partition] = append(partitions[e.partition], e)
	}
	for _, entries := range partitions {
		sortEntries(m.arena, entries, m.entries[:len(entries)], 0)
	}
	return partitions
}

func (s *Sorter) key(e entry) []byte {
	key, _, _ := splitRecord(s.Memory.arena[e.position:])
	return key
}

func (s *Sorter) write(entries []entry) {
	arena := s.Memory.arena
	for group := range slices.Chunk(entries, gatherAhead) {
		// Sorted records lie all over the arena. These loads do not wait for each other, so their cache misses overlap.
		var touched byte
		for _, e := range group {
			touched += arena[e.position] + arena[min(int(e.position)+64, len(arena)-1)]
		}
		s.Memory.touched = touched
		for _, e := range group {
			_, _, size := splitRecord(arena[e.position:])
			s.out.add(arena[e.position:][:size])
		}
	}
}

func (s *Sorter) writeCombined(entries []entry) {
	var record []byte
	for len(entries) > 0 {
		key := s.key(entries[0])
		for s.values = s.values[:0]; len(entries) > 0; entries = entries[1:] {
			other, value, _ := splitRecord(s.Memory.arena[entries[0].position:])
			if !bytes.Equal(key, other) {
				break
			}
			s.values = append(s.values, value)
		}
		s.folded = s.Combine(s.folded[:0], s.values)
		record = appendRecord(record[:0], key, s.folded)
		s.out.add(record)
	}
}

// Finish spills what is left and writes the index. Blocks.
func (s *Sorter) Finish() (*wire.MapOutput, error) {
	if len(s.Memory.entries) > 0 {
		if err := s.spill(); err != nil {
			return nil, err
		}
	}
	output := &wire.MapOutput{Attempt: s.Attempt, IndexOffset: s.out.start, Spills: int32(len(s.spills))}
	s.out.buffer = appendIndex(s.out.buffer, s.spills, s.Partitions)
	return output, s.out.flush()
}

// Close closes the file.
func (s *Sorter) Close() error { return s.out.file.Close() }
