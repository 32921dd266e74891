// Package seqfile reads Hadoop's SequenceFiles. The shell uses it. It is not for use outside Howdah.
package seqfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/status"
)

// Magic begins a SequenceFile of version 6, which Hadoop has written since 2007.
const Magic = "SEQ\x06"

const (
	syncBytes = 16
	// syncEscape stands in place of a record's length before a sync marker.
	syncEscape = -1
	// maxBytes bounds a record, and each part of a compressed block.
	maxBytes = 1 << 30
)

var errDamaged = status.Corrupt.Errorf("the SequenceFile is damaged")

// input decodes Hadoop's primitives. After an error it yields zeros.
type input struct {
	from io.Reader
	err  error
}

// bytes takes memory only as the bytes come, since a damaged length may be anything.
func (in *input) bytes(n int64) []byte {
	var b bytes.Buffer
	if in.err == nil && (n < 0 || n > maxBytes) {
		in.err = errDamaged
	} else if in.err == nil {
		if _, in.err = io.CopyN(&b, in.from, n); errors.Is(in.err, io.EOF) {
			in.err = errDamaged
		}
	}
	return b.Bytes()
}

// number reads a signed one of so many bytes.
func (in *input) number(size int) int64 {
	var b [8]byte
	if in.err == nil {
		if _, in.err = io.ReadFull(in.from, b[:size]); errors.Is(in.err, io.ErrUnexpectedEOF) || errors.Is(in.err, io.EOF) {
			in.err = errDamaged
		}
	}
	return int64(binary.BigEndian.Uint64(b[:])) >> (64 - 8*size)
}

// varying reads a number whose first byte is itself, or else gives its sign and how many bytes follow.
func (in *input) varying() int64 {
	first := in.number(1)
	if first >= -112 {
		return first
	}
	size := int(-113-first)%8 + 1
	magnitude := int64(uint64(in.number(size)) << (64 - 8*size) >> (64 - 8*size))
	if first < -120 {
		return ^magnitude
	}
	return magnitude
}

func (in *input) sized() []byte { return in.bytes(in.varying()) }

// Reader yields a file's records, as their classes serialize them.
type Reader struct {
	KeyClass, ValueClass string

	in         input
	decompress codec.Codec // nil if nothing is compressed
	inBlocks   bool
	sync       []byte
	// What is left of a block: so many records, in its keys' lengths, keys, values' lengths and values.
	left  int64
	parts [4]input
}

// NewReader reads the header. The reader should be buffered.
func NewReader(from io.Reader) (*Reader, error) {
	r := &Reader{in: input{from: from}}
	in := &r.in
	if string(in.bytes(int64(len(Magic)))) != Magic {
		return nil, status.Invalid.Errorf("it is not a SequenceFile of version 6")
	}
	r.KeyClass, r.ValueClass = string(in.sized()), string(in.sized())
	compressed := in.number(1) != 0
	if r.inBlocks = in.number(1) != 0; compressed || r.inBlocks {
		class := string(in.sized())
		if r.decompress = codec.ForClass(class); r.decompress == nil && in.err == nil {
			return nil, status.Unsupported.Errorf("the codec %.100q is not supported", class)
		}
	}
	for texts := 2 * in.number(4); texts > 0 && in.err == nil; texts-- {
		in.sized() // metadata
	}
	r.sync = in.bytes(syncBytes)
	return r, in.err
}

// Next returns the next record, or io.EOF.
func (r *Reader) Next() (key, value []byte, err error) {
	for r.left <= 0 {
		var length int32
		if err := binary.Read(r.in.from, binary.BigEndian, &length); err != nil {
			return nil, nil, err
		}
		switch {
		case length != syncEscape && !r.inBlocks:
			key = r.in.bytes(r.in.number(4))
			value = r.plain(r.in.bytes(int64(length) - int64(len(key))))
			return key, value, r.in.err
		case length != syncEscape || !bytes.Equal(r.in.bytes(syncBytes), r.sync):
			return nil, nil, errDamaged
		case r.inBlocks:
			if err := r.readBlock(); err != nil {
				return nil, nil, err
			}
		}
	}
	r.left--
	p := &r.parts
	key, value = p[1].bytes(p[0].varying()), p[3].bytes(p[2].varying())
	return key, value, errors.Join(p[0].err, p[1].err, p[2].err, p[3].err)
}

func (r *Reader) readBlock() error {
	r.left = r.in.varying()
	for i := range r.parts {
		r.parts[i] = input{from: bytes.NewReader(r.plain(r.in.sized()))}
	}
	return r.in.err
}

func (r *Reader) plain(stored []byte) (plain []byte) {
	if r.decompress == nil || r.in.err != nil || len(stored) == 0 {
		return stored
	}
	from, err := r.decompress(bytes.NewReader(stored))
	if err == nil {
		plain, err = io.ReadAll(io.LimitReader(from, maxBytes+1))
	}
	if err != nil || len(plain) > maxBytes {
		r.in.err = errDamaged
	}
	return plain
}
