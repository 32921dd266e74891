// Package shuffle takes records from maps to reduces: it sorts and spills them, serves and fetches
// the sorted runs, and merges them. It is not for use outside Howdah.
package shuffle

import (
	"encoding/binary"
	"errors"
	"fmt"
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

func appendLengths(b, key, value []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(b, uint64(len(key))), uint64(len(value)))
}

func appendRecord(b, key, value []byte) []byte {
	if len(key)|len(value) < 0x80 {
		b = append(b, byte(len(key)), byte(len(value)))
	} else {
		b = appendLengths(b, key, value)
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
	largest int64 // block
	err     error
}

// add appends an encoded record.
func (w *runWriter) add(record []byte) {
	if len(record) > writeBytes {
		w.addLarge(record)
		return
	}
	if !w.open {
		w.block, w.open, w.buffer = len(w.buffer), true, append(w.buffer, make([]byte, blockHeader)...)
	}
	if w.buffer = append(w.buffer, record...); len(w.buffer)-w.block >= blockBytes {
		w.endBlock()
	}
}

// addLarge writes a block of one record, given in pieces, without copying it.
func (w *runWriter) addLarge(pieces ...[]byte) {
	var size, sum uint32
	for _, piece := range pieces {
		size, sum = size+uint32(len(piece)), env.ExtendCRC(sum, piece)
	}
	w.endBlock()
	w.buffer, w.largest = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(w.buffer, size), sum), max(w.largest, int64(size))
	_ = w.flush() // the error is kept
	for _, piece := range pieces {
		w.write(piece)
	}
}

func (w *runWriter) endBlock() {
	if !w.open {
		return
	}
	header, records := w.buffer[w.block:], w.buffer[w.block+blockHeader:]
	binary.LittleEndian.PutUint32(header, uint32(len(records)))
	binary.LittleEndian.PutUint32(header[4:], env.CRC(records))
	if w.open, w.largest = false, max(w.largest, int64(len(records))); len(w.buffer) >= writeBytes {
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
	w.write(w.buffer)
	w.buffer = w.buffer[:0]
	return w.err
}

func (w *runWriter) write(b []byte) {
	if w.err == nil && len(b) > 0 {
		_, w.err = w.file.WriteAt(b, w.written)
	}
	w.written += int64(len(b))
}

var errDamaged = errors.New("a run fails its checksum")

// verifier checks a run's blocks as its bytes pass, in pieces of any size.
type verifier struct {
	header    []byte
	left      int // of the present block
	sum, want uint32
}

func (v *verifier) pass(b []byte) error {
	for len(b) > 0 {
		if v.left == 0 {
			n := min(blockHeader-len(v.header), len(b))
			if v.header, b = append(v.header, b[:n]...), b[n:]; len(v.header) == blockHeader {
				v.left, v.want, v.sum, v.header = int(binary.LittleEndian.Uint32(v.header)), binary.LittleEndian.Uint32(v.header[4:]), 0, v.header[:0]
			}
			continue
		}
		n := min(v.left, len(b))
		if v.sum, v.left, b = env.ExtendCRC(v.sum, b[:n]), v.left-n, b[n:]; v.left == 0 && v.sum != v.want {
			return errDamaged
		}
	}
	return nil
}

// end fails unless the bytes so far are whole blocks.
func (v *verifier) end() error {
	if v.left+len(v.header) > 0 {
		return errDamaged
	}
	return nil
}
