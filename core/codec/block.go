package codec

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"

	"github.com/howdah/howdah/core/status"
)

// maxPiece bounds a piece of a block, compressed or not. Hadoop's are 256 KiB by default.
const maxPiece = 64 << 20

var errFraming = status.Corrupt.Errorf("it is damaged, or not framed as Hadoop frames snappy and lz4")

// blockReader reads Hadoop's framing. A block is its plain length and then some pieces, each its own
// length and its compressed bytes.
type blockReader struct {
	from io.Reader
	// decode returns a piece's plain bytes, in a buffer that has room for them.
	decode         func(room, piece []byte) ([]byte, error)
	left           int // of the block
	piece          []byte
	buffer, unread []byte
}

func decodeSnappy(room, piece []byte) ([]byte, error) {
	if size, err := s2.DecodedLen(piece); err != nil || size > len(room) {
		return nil, errFraming
	}
	return s2.Decode(room, piece)
}

func decodeLZ4(room, piece []byte) ([]byte, error) {
	n, err := lz4.UncompressBlock(piece, room)
	return room[:max(n, 0)], err
}

func (r *blockReader) Read(b []byte) (n int, err error) {
	for len(r.unread) == 0 && err == nil {
		if r.left == 0 {
			r.left, err = r.length()
		} else if err = r.nextPiece(); errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
	}
	n = copy(b, r.unread)
	r.unread = r.unread[n:]
	return n, err
}

func (r *blockReader) length() (int, error) {
	var b [4]byte
	_, err := io.ReadFull(r.from, b[:])
	return int(binary.BigEndian.Uint32(b[:])), err
}

func (r *blockReader) nextPiece() error {
	size, err := r.length()
	if err != nil {
		return err
	} else if size > maxPiece {
		return errFraming
	}
	room := min(r.left, maxPiece, 255*size) // neither format packs more into a byte
	r.piece, r.buffer = slices.Grow(r.piece[:0], size)[:size], slices.Grow(r.buffer[:0], room)[:room]
	if _, err := io.ReadFull(r.from, r.piece); err != nil {
		return err
	}
	plain, err := r.decode(r.buffer, r.piece)
	if err != nil || len(plain) == 0 {
		return errFraming
	}
	r.unread, r.left = plain, r.left-len(plain)
	return nil
}

func (r *blockReader) Reset(from io.Reader) error {
	r.from, r.left, r.unread = from, 0, nil
	return nil
}

// writtenPiece is small enough that even one that grows fits the 256 KiB of Hadoop's reader.
const writtenPiece = 128 << 10

// blockWriter writes blocks of one piece each.
type blockWriter struct {
	to            io.Writer
	encode        func(room, plain []byte) []byte
	plain, framed []byte
}

func encodeSnappy(room, plain []byte) []byte { return s2.EncodeSnappy(room, plain) }

func newLZ4Encoder() func(room, plain []byte) []byte {
	var compressor lz4.Compressor
	return func(room, plain []byte) []byte {
		n, _ := compressor.CompressBlock(plain, room) // it cannot fail with room for the worst case
		return room[:n]
	}
}

func (w *blockWriter) Reset(to io.Writer) { w.to, w.plain = to, w.plain[:0] }

func (w *blockWriter) Write(b []byte) (written int, err error) {
	for written < len(b) && err == nil {
		n := min(len(b)-written, writtenPiece-len(w.plain))
		if w.plain, written = append(w.plain, b[written:written+n]...), written+n; len(w.plain) == writtenPiece {
			err = w.Close()
		}
	}
	return written, err
}

// Close ends the block.
func (w *blockWriter) Close() error {
	if len(w.plain) == 0 {
		return nil
	}
	size := 8 + max(s2.MaxEncodedLen(len(w.plain)), lz4.CompressBlockBound(len(w.plain)))
	w.framed = slices.Grow(w.framed[:0], size)[:size]
	piece := w.encode(w.framed[8:], w.plain)
	framed := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(w.framed[:0], uint32(len(w.plain))), uint32(len(piece)))
	w.plain = w.plain[:0]
	_, err := w.to.Write(append(framed, piece...))
	return err
}
