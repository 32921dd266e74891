package codec

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/howdah/howdah/core/status"
)

// A bzip2 stream is a header, blocks that each begin with a mark and their CRC, and an end mark with
// the CRC of all. Marks lie at any bit. Streams may follow each other, each beginning at a whole byte.
const (
	blockMark, endMark = 0x314159265359, 0x177245385090
	markBits, crcBits  = 48, 32
	streamHeader       = "BZh9"
	// longestBlock is more than 900,000 symbols can take.
	longestBlock = 3 << 20
)

var errBzip2 = status.Corrupt.Errorf("the bzip2 data is damaged")

// Bzip2Blocks decodes a bzip2 file from anywhere in it, a block at a time.
type Bzip2Blocks struct {
	from   io.Reader
	err    error  // of from
	window []byte // the file from base on
	base   int64
	// bit is where in the window the next mark is, or if lost, where the search for one goes on.
	bit           int
	lost, between bool // between streams, bit is where a header or the end of the file is due
	stream        []byte
	plain         bytes.Buffer
}

// NewBzip2Blocks takes a reader that stands at the given offset of the file.
func NewBzip2Blocks(from io.Reader, offset int64) *Bzip2Blocks {
	return &Bzip2Blocks{from: from, base: offset, lost: offset > 0, between: offset == 0}
}

// Next returns the next block's plain bytes and the offset of the byte in which it begins, or io.EOF.
// Until it has found a block it passes over damage, which the reader of the block before will meet.
func (z *Bzip2Blocks) Next() (plain []byte, offset int64, err error) {
	for {
		z.window, z.base, z.bit = z.window[z.bit/8:], z.base+int64(z.bit/8), z.bit%8
		switch {
		case z.lost:
			if !z.has(z.bit + markBits) {
				return nil, 0, z.err
			}
			if at := z.findMark(z.bit); at != z.bit {
				z.bit = at
				continue
			}
			if z.bits(z.bit, markBits) == blockMark && z.decode() == nil {
				z.lost = false
				return z.plain.Bytes(), z.base, nil
			}
			z.bit++
		case z.between:
			if !z.has(8) {
				return nil, 0, z.err
			} else if z.has(8 * len(streamHeader)); !bytes.HasPrefix(z.window, []byte(streamHeader[:3])) {
				return nil, 0, errBzip2
			} else if !z.has(8 * len(streamHeader)) {
				return nil, 0, z.cutShort()
			}
			z.bit, z.between = 8*len(streamHeader), false
		case !z.has(z.bit + markBits + crcBits):
			return nil, 0, z.cutShort()
		case z.bits(z.bit, markBits) == endMark:
			z.bit, z.between = (z.bit+markBits+crcBits+7)/8*8, true
		default:
			err := z.decode()
			return z.plain.Bytes(), z.base, err
		}
	}
}

func (z *Bzip2Blocks) cutShort() error {
	if errors.Is(z.err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return z.err
}

// has reports whether the window can be made to hold so many bits.
func (z *Bzip2Blocks) has(bits int) bool {
	for 8*len(z.window) < bits && z.err == nil {
		var n int
		z.window = slices.Grow(z.window, 4<<10)
		n, z.err = z.from.Read(z.window[len(z.window):cap(z.window)])
		z.window = z.window[:len(z.window)+n]
	}
	return 8*len(z.window) >= bits
}

func (z *Bzip2Blocks) bits(at, n int) (value uint64) {
	for _, b := range z.window[at/8 : (at+n+7)/8] {
		value = value<<8 | uint64(b)
	}
	return value >> (-(at + n) & 7) & (1<<n - 1)
}

// findMark returns the first bit from this one on at which a mark lies, or at which the window no longer tells.
func (z *Bzip2Blocks) findMark(from int) int {
	var recent uint64
	for i, b := range z.window[from/8:] {
		recent = recent<<8 | uint64(b)
		for shift := 7; shift >= 0; shift-- {
			if mark := recent >> shift & (1<<markBits - 1); mark == blockMark || mark == endMark {
				if at := 8*(from/8+i+1) - shift - markBits; at >= from {
					return at
				}
			}
		}
	}
	return max(from, 8*len(z.window)-markBits+1)
}

// decode decodes the block at the present bit, and moves past it. What looks like the next mark may
// by chance be part of the block, so a later one gets a try as well.
func (z *Bzip2Blocks) decode() error {
	var first error
	for end, tries := z.bit+markBits+crcBits, 0; tries < 3 && end < 8*longestBlock; {
		if !z.has(end + markBits) {
			if first == nil || !errors.Is(z.err, io.EOF) {
				return z.cutShort()
			}
			break
		}
		if at := z.findMark(end); at != end {
			end = at
			continue
		}
		z.plain.Reset()
		_, err := z.plain.ReadFrom(bzip2.NewReader(bytes.NewReader(z.alone(end))))
		if err == nil {
			z.bit = end
			return nil
		} else if first == nil {
			first = fmt.Errorf("%w: %w", errBzip2, err)
		}
		end, tries = end+1, tries+1
	}
	return cmp.Or(first, errBzip2)
}

// alone returns a stream of the one block that goes from the present bit to another.
func (z *Bzip2Blocks) alone(end int) []byte {
	stream, at := z.stream[:0], z.bit
	stream = append(stream, streamHeader...)
	for ; at+8 <= end; at += 8 {
		stream = append(stream, byte(z.bits(at, 8)))
	}
	pending, count := z.bits(at, end-at), end-at
	for _, field := range [][2]uint64{{endMark, markBits}, {z.bits(z.bit+markBits, crcBits), crcBits}, {0, 7}} {
		for pending, count = pending<<field[1]|field[0], count+int(field[1]); count >= 8; count -= 8 {
			stream = append(stream, byte(pending>>(count-8)))
		}
	}
	z.stream = stream
	return stream
}

// sticky repeats its first error. Package bzip2 reads on after one, once for each bit that it lacks, and each read of
// a lost block takes a client's whole patience.
type sticky struct {
	io.Reader
	err error
}

func (s *sticky) Read(b []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(b)
	}
	return n, s.err
}
