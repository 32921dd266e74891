package writable

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/howdah/howdah/core/status"
)

// The codes that begin a value in typed bytes. Those from firstOwn to lastOwn are laid out as typedBytes.
const (
	typedBytes byte = iota
	typedByte
	typedBool
	typedInt
	typedLong
	typedFloat
	typedDouble
	typedString
	typedVector
	typedList
	typedMap
	firstOwn, lastOwn = 50, 200
	endOfList         = 255
)

// maxDepth bounds the nesting of vectors, lists and maps.
const maxDepth = 1000

var (
	scalars      = [...]Class{typedByte: Byte, typedBool: Boolean, typedInt: Int, typedLong: Long, typedFloat: Float, typedDouble: Double}
	scalarWidths = [...]int64{typedByte: 1, typedBool: 1, typedInt: 4, typedLong: 8, typedFloat: 4, typedDouble: 8}
	errNotTyped  = status.Corrupt.Errorf("these are not typed bytes, or they nest more than %d deep", maxDepth)
)

func isScalar(code byte) bool { return code >= typedByte && code <= typedDouble }
func isSized(code byte) bool {
	return code == typedBytes || code == typedString || code >= firstOwn && code <= lastOwn
}

// AppendTyped adds a datum as typed bytes.
func (c Class) AppendTyped(b, datum []byte) []byte {
	switch c {
	case TypedBytes:
		return append(b, datum...)
	case Text:
		return Bytes.Wrap(append(b, typedString), datum)
	case Bytes:
		return Bytes.Wrap(append(b, typedBytes), datum)
	case VInt:
		n, _ := c.Integer(datum)
		return binary.BigEndian.AppendUint32(append(b, typedInt), uint32(n))
	case VLong:
		n, _ := c.Integer(datum)
		return binary.BigEndian.AppendUint64(append(b, typedLong), uint64(n))
	}
	if code := slices.Index(scalars[:], c); code > 0 {
		return append(append(b, byte(code)), datum...)
	}
	// Any other travels with the name of its class.
	return Bytes.Wrap(append(b, firstOwn), append(Bytes.Wrap(nil, []byte(c)), datum...))
}

// Fill adds n bytes from a reader to b, which may grow to limit. It takes memory only as the bytes
// come, since a damaged length may be anything.
func Fill(from io.Reader, b []byte, n int64, limit int) ([]byte, error) {
	if n < 0 || int64(len(b))+n > int64(limit) {
		return b, status.TooLarge.Errorf("a record says that it has %d bytes, and the limit is %d", int64(len(b))+n, limit)
	}
	for end := len(b) + int(n); len(b) < end; {
		if step := max(1<<20, 15*len(b)); len(b) == cap(b) {
			b = slices.Grow(b, min(end-len(b), step))
		}
		got, err := io.ReadFull(from, b[len(b):min(end, cap(b))])
		if b = b[:len(b)+got]; errors.Is(err, io.EOF) {
			return b, io.ErrUnexpectedEOF
		} else if err != nil {
			return b, err
		}
	}
	return b, nil
}

// ReadRaw adds the next value of Streaming's raw bytes to b, or returns io.EOF.
func ReadRaw(from *bufio.Reader, b []byte, limit int) ([]byte, error) {
	if _, err := from.Peek(1); err != nil {
		return b, err
	}
	length, err := Fill(from, b, 4, limit)
	if err != nil {
		return b, err
	}
	return Fill(from, length[:len(b)], int64(int32(binary.BigEndian.Uint32(length[len(b):]))), limit)
}

// ReadTyped adds the next value of typed bytes to b, or returns io.EOF.
func ReadTyped(from *bufio.Reader, b []byte, limit int) ([]byte, error) {
	if _, err := from.Peek(1); err != nil {
		return b, err
	}
	r := &typedReader{from: from, value: b, limit: limit}
	if r.read(0) == endOfList && r.err == nil {
		r.err = errNotTyped
	}
	return r.value, r.err
}

type typedReader struct {
	from  io.Reader
	value []byte
	limit int
	err   error
}

// take returns the next bytes as a number, if there are at most four.
func (r *typedReader) take(n int64) (number uint32) {
	if r.err == nil {
		r.value, r.err = Fill(r.from, r.value, n, r.limit)
	}
	for i := n; i > 0 && n <= 4 && r.err == nil; i-- {
		number = number<<8 | uint32(r.value[len(r.value)-int(i)])
	}
	return number
}

func (r *typedReader) read(depth int) (code byte) {
	switch code = byte(r.take(1)); {
	case r.err != nil || code == endOfList:
	case isScalar(code):
		r.take(scalarWidths[code])
	case isSized(code):
		r.take(int64(r.take(4)))
	case depth == maxDepth || code > typedMap:
		r.err = errNotTyped
	case code == typedList:
		for last := code; last != endOfList && r.err == nil; {
			last = r.read(depth + 1)
		}
	default:
		for n := itemsOf(code, r.take(4)); n > 0 && r.err == nil; n-- {
			if r.read(depth+1) == endOfList {
				r.err = errNotTyped
			}
		}
	}
	return code
}

func itemsOf(code byte, count uint32) int64 {
	if code == typedMap {
		return 2 * int64(count)
	}
	return int64(count)
}

// appendTypedText adds the first value as Java prints it, except that a map keeps its order.
func appendTypedText(b, typed []byte, depth int) (text, rest []byte, err error) {
	if len(typed) == 0 || depth > maxDepth {
		return b, nil, errNotTyped
	}
	code, rest, count := typed[0], typed[1:], int64(-1)
	if isScalar(code) {
		count = scalarWidths[code]
	} else if code != typedList && len(rest) >= 4 {
		count, rest = itemsOf(code, binary.BigEndian.Uint32(rest)), rest[4:]
	}
	switch {
	case count > int64(len(rest)) || count < 0 && code != typedList || code > typedMap && !isSized(code):
		return b, nil, errNotTyped
	case isScalar(code):
		b, err = scalars[code].AppendText(b, rest[:count])
		return b, rest[count:], err
	case code == typedString:
		return append(b, rest[:count]...), rest[count:], nil
	case isSized(code):
		b, err = Bytes.AppendText(b, rest[:count])
		return b, rest[count:], err
	}
	brackets, separators := "[]", [2]string{", ", ", "}
	if code == typedMap {
		brackets, separators[1] = "{}", "="
	}
	b = append(b, brackets[0])
	for i := int64(0); i != count && err == nil; i++ {
		if code == typedList && len(rest) > 0 && rest[0] == endOfList {
			rest = rest[1:]
			break
		} else if i > 0 {
			b = append(b, separators[i%2]...)
		}
		b, rest, err = appendTypedText(b, rest, depth+1)
	}
	return append(b, brackets[1]), rest, err
}
