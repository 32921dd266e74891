// Package seqfile reads and writes Hadoop's SequenceFiles. It is not for use outside Howdah.
package seqfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/mapreduce/writable"
	"github.com/howdah/howdah/core/status"
)

// Magic begins a SequenceFile of version 6, which Hadoop has written since 2007.
const Magic = "SEQ\x06"

const (
	// SyncBytes is the size of a file's marker.
	SyncBytes = 16
	// syncEscape stands in place of a record's length before a marker.
	syncEscape = "\xff\xff\xff\xff"
)

var errDamaged = status.Corrupt.Errorf("the SequenceFile is damaged")

// Reader yields a file's records as data of its classes.
type Reader struct {
	KeyClass, ValueClass writable.Class

	from       *bufio.Reader
	at, end    int64
	limit      int
	err        error // after one, the primitives yield zeros
	stored     []byte
	decompress *codec.Codec // nil if nothing is compressed
	inBlocks   bool
	sync       []byte // with its escape
	// What is left of a block: so many records, in its keys' lengths, keys, values' lengths and values.
	left    int64
	parts   [4][]byte
	buffers [4]bytes.Buffer
}

// NewReader reads the header. The limit bounds a record, and each part of a compressed block.
func NewReader(from io.Reader, limit int) (*Reader, error) {
	r := &Reader{from: bufio.NewReader(from), end: math.MaxInt64, limit: limit}
	if magic, err := r.from.Peek(len(Magic)); string(magic) != Magic {
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return nil, status.Invalid.Errorf("it is not a SequenceFile of version 6")
	}
	r.bytes(int64(len(Magic)))
	r.KeyClass = writable.Class(r.sized())
	r.ValueClass = writable.Class(r.sized())
	compressed := r.number(1) != 0
	if r.inBlocks = r.number(1) != 0; compressed || r.inBlocks {
		class := string(r.sized())
		if r.decompress = codec.Named(class); r.decompress == nil && r.err == nil {
			return nil, status.Unsupported.Errorf("the codec %.100q is not supported", class)
		}
	}
	for texts := 2 * r.number(4); texts > 0 && r.err == nil; texts-- {
		r.sized() // metadata
	}
	r.sync = append([]byte(syncEscape), r.bytes(SyncBytes)...)
	return r, r.err
}

// Confine keeps the reader to the records between the first marker at or after one offset and the
// first at or after another. Seek must move the file, and return its reader.
func (r *Reader) Confine(start, end int64, seek func(int64) (io.Reader, error)) error {
	if r.end = end; start == 0 {
		return nil
	}
	r.at = max(r.at, start)
	from, err := seek(r.at)
	for r.from.Reset(from); err == nil && r.at < end; {
		var window []byte
		window, err = r.from.Peek(r.from.Size())
		i := bytes.Index(window, r.sync)
		skip := i
		if i < 0 {
			skip = max(len(window)-len(r.sync)+1, 0)
		}
		_, _ = r.from.Discard(skip) // it is in the buffer
		if r.at += int64(skip); i >= 0 {
			return nil
		}
	}
	if r.err = cmp.Or(err, io.EOF); errors.Is(r.err, io.EOF) {
		return nil
	}
	return err
}

// Offset returns how far the file has been read.
func (r *Reader) Offset() int64 { return r.at }

// bytes returns the next ones, which the next call overwrites.
func (r *Reader) bytes(n int64) []byte {
	if r.err == nil && n < 0 {
		r.err = errDamaged
	}
	if r.err != nil {
		return nil
	}
	if r.stored, r.err = writable.Fill(r.from, r.stored[:0], n, r.limit); errors.Is(r.err, io.ErrUnexpectedEOF) {
		r.err = errDamaged
	}
	r.at += n
	return r.stored
}

// number reads a signed one of so many bytes.
func (r *Reader) number(size int64) int64 {
	var all [8]byte
	copy(all[:], r.bytes(size))
	return int64(binary.BigEndian.Uint64(all[:])) >> (64 - 8*size)
}

func (r *Reader) varying() int64 {
	size := 1
	if first, err := r.from.Peek(1); err == nil { // an error comes again below
		size = writable.VLongSize(first[0])
	}
	n, _, _ := writable.CutVLong(r.bytes(int64(size)))
	return n
}

func (r *Reader) sized() []byte { return r.bytes(r.varying()) }

// Next returns the next record, which the next call overwrites, or io.EOF.
func (r *Reader) Next() (key, value []byte, err error) {
	if key, value = r.serialized(); r.err != nil {
		return nil, nil, r.err
	}
	key, keyErr := r.KeyClass.Unwrap(key)
	value, err = r.ValueClass.Unwrap(value)
	return key, value, cmp.Or(keyErr, err)
}

func (r *Reader) serialized() (key, value []byte) {
	for r.left <= 0 && r.err == nil {
		next, err := r.from.Peek(len(syncEscape))
		switch {
		case len(next) == 0:
			r.err = err
		case string(next) != syncEscape && !r.inBlocks:
			return r.readRecord()
		case r.at >= r.end:
			r.err = io.EOF
		case !bytes.Equal(r.bytes(int64(len(r.sync))), r.sync):
			r.err = cmp.Or(r.err, errDamaged)
		case r.inBlocks:
			r.left = r.varying()
			for i := range r.parts {
				r.parts[i] = r.plain(r.sized(), &r.buffers[i])
			}
		}
	}
	r.left--
	return r.cut(0), r.cut(2)
}

func (r *Reader) readRecord() (key, value []byte) {
	length := r.number(4)
	keyLength := r.number(4)
	record := r.bytes(length)
	if r.err != nil || keyLength < 0 || keyLength > length {
		r.err = cmp.Or(r.err, errDamaged)
		return nil, nil
	}
	return record[:keyLength], r.plain(record[keyLength:], &r.buffers[0])
}

// cut takes the next item of a block, given which part has its length.
func (r *Reader) cut(part int) (item []byte) {
	lengths, items := &r.parts[part], &r.parts[part+1]
	n, rest, ok := writable.CutVLong(*lengths)
	if !ok || n < 0 || n > int64(len(*items)) {
		r.err = cmp.Or(r.err, errDamaged)
		return nil
	}
	item, *lengths, *items = (*items)[:n], rest, (*items)[n:]
	return item
}

func (r *Reader) plain(stored []byte, into *bytes.Buffer) []byte {
	if r.decompress == nil || r.err != nil {
		return stored
	}
	if into.Reset(); len(stored) == 0 {
		return nil
	}
	from, err := r.decompress.Reader(bytes.NewReader(stored))
	if err == nil {
		_, err = into.ReadFrom(io.LimitReader(from, int64(r.limit)+1))
	}
	if err != nil {
		r.err = errDamaged
	} else if into.Len() > r.limit {
		r.err = status.TooLarge.Errorf("a record or a block has more than the limit of %d bytes", r.limit)
	}
	return into.Bytes()
}
