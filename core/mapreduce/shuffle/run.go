// Package shuffle takes records from maps to reduces: it sorts and spills them, serves and fetches
// the sorted runs, and merges them. It is not for use outside Howdah.
package shuffle

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/howdah/howdah/core/env"
)

// A run is records in key order, in blocks. A block is the length of its records, their CRC32C,
// and the records. A record is the key's length and the value's as uvarints, the key and the value.
// Runs last no longer than their job, so the format has no version.
const (
	blockHeader = 8
	// blockBytes is the size at which a block is ended.
	blockBytes = 64 << 10
	// writeBytes is how much is gathered for one write.
	writeBytes = 256 << 10
)

// LostError says that some maps' output is missing or damaged, so they must run again.
type LostError struct {
	Attempts []string
	Cause    error
}

func (e *LostError) Error() string {
	return fmt.Sprintf("could not get the output of %s: %v", strings.Join(e.Attempts[:min(len(e.Attempts), 3)], ", "), e.Cause)
}

func appendRecord(b, key, value []byte) []byte {
	if len(key)|len(value) < 0x80 {
		b = append(b, byte(len(key)), byte(len(value)))
	} else {
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(len(key))), uint64(len(value)))
	}
	return append(append(b, key...), value...)
}

// splitRecord returns the key and the value of the record that b begins with, and its size.
func splitRecord(b []byte) (key, value []byte, size int) {
	keyLen, valueLen, start := int(b[0]), int(b[1]), 2
	if keyLen|valueLen >= 0x80 {
		k, n := binary.Uvarint(b)
		v, m := binary.Uvarint(b[n:])
		keyLen, valueLen, start = int(k), int(v), n+m
	}
	middle, end := start+keyLen, start+keyLen+valueLen
	return b[start:middle:middle], b[middle:end:end], end
}

// span is where a run lies in its file.
type span struct{ offset, length int64 }

// runWriter writes runs one after another into a file.
type runWriter struct {
	file    env.File
	buffer  []byte
	block   int   // where the open block begins in the buffer
	open    bool  // there is one
	written int64 // before the buffer
	start   int64 // of the present run
	err     error
}

// add appends an encoded record.
func (w *runWriter) add(record []byte) {
	if !w.open {
		w.block, w.open, w.buffer = len(w.buffer), true, append(w.buffer, make([]byte, blockHeader)...)
	}
	if w.buffer = append(w.buffer, record...); len(w.buffer)-w.block >= blockBytes {
		w.endBlock()
	}
}

func (w *runWriter) endBlock() {
	if !w.open {
		return
	}
	header, records := w.buffer[w.block:], w.buffer[w.block+blockHeader:]
	binary.LittleEndian.PutUint32(header, uint32(len(records)))
	binary.LittleEndian.PutUint32(header[4:], env.CRC(records))
	if w.open = false; len(w.buffer) >= writeBytes {
		_ = w.flush() // the error is kept
	}
}

// endRun returns where the records since the last call lie. They are in the file after flush.
func (w *runWriter) endRun() span {
	w.endBlock()
	run := span{w.start, w.written + int64(len(w.buffer)) - w.start}
	w.start += run.length
	return run
}

func (w *runWriter) flush() error {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.file.WriteAt(w.buffer, w.written)
	}
	w.written, w.buffer = w.written+int64(len(w.buffer)), w.buffer[:0]
	return w.err
}

// run is a run to be merged: in memory, or in a file on the task's disk.
type run struct {
	span
	file   string
	memory []byte
	// attempt is the map that wrote it. It is empty for the result of a merge.
	attempt string
}

// cursor reads a run.
type cursor struct {
	run
	env    *env.Env
	rate   int64 // of the merge and the reduce function, for the simulator
	source env.File
	buffer []byte
	header [blockHeader]byte // of the next block, read with the one before
	rest   []byte            // the block's records after the present one

	record, key, value []byte
	prefix             uint64
	done               bool
}

var errDamaged = errors.New("a run fails its checksum")

func (c *cursor) open() error {
	if c.memory == nil {
		source, err := c.env.Disk.Open(c.file)
		if err != nil {
			return c.blame(err)
		}
		c.source = source
	}
	header, err := c.read(blockHeader)
	if err != nil {
		return c.blame(err)
	}
	copy(c.header[:], header)
	return c.advance()
}

func (c *cursor) blame(err error) error {
	if c.attempt == "" {
		return err
	}
	return &LostError{[]string{c.attempt}, err}
}

func (c *cursor) read(n int64) (b []byte, err error) {
	if n > c.length {
		return nil, errDamaged
	}
	if c.memory != nil {
		b = c.memory[c.offset:][:n]
	} else {
		if int64(cap(c.buffer)) < n {
			c.buffer = make([]byte, n+n/8)
		}
		b = c.buffer[:n]
		if got, failure := c.source.ReadAt(b, c.offset); got < len(b) {
			err = errors.Join(io.ErrUnexpectedEOF, failure)
		}
	}
	c.offset, c.length = c.offset+n, c.length-n
	return b, err
}

// advance moves to the next record, or sets done.
func (c *cursor) advance() error {
	if len(c.rest) == 0 {
		if c.length == 0 {
			c.done, c.prefix = true, ^uint64(0)
			return nil
		}
		if err := c.nextBlock(); err != nil {
			return c.blame(err)
		}
	}
	var size int
	c.key, c.value, size = splitRecord(c.rest)
	c.record, c.rest, c.prefix = c.rest[:size], c.rest[size:], prefixOf(c.key)
	return nil
}

func (c *cursor) nextBlock() error {
	size, sum := int64(binary.LittleEndian.Uint32(c.header[:])), binary.LittleEndian.Uint32(c.header[4:])
	n := size
	if size < c.length {
		n += blockHeader
	}
	b, err := c.read(n)
	if err != nil {
		return err
	}
	if c.rest = b[:size]; size == 0 || env.CRC(c.rest) != sum {
		return errDamaged
	}
	copy(c.header[:], b[size:])
	c.env.Compute(env.Cost(size, c.rate), nil)
	return c.env.Canceled()
}

func (c *cursor) close() {
	if c.source != nil {
		_ = c.source.Close() // it was only read
	}
}
