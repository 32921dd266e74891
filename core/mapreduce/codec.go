package mapreduce

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/howdah/howdah/core/mapreduce/sortkey"
)

// Codec turns keys or values into bytes and back. Keys sort by their bytes.
type Codec[T any] struct {
	// Append adds v's encoding to b. If b is nil, the result may refer to v.
	Append func(b []byte, v T) []byte
	// Decode undoes Append. Its result may refer to b.
	Decode func(b []byte) T
	// Text likewise adds v to a line of output, for a job without a Reduce. A value without it is left out.
	Text func(b []byte, v T) []byte
	// Plain says that T holds no pointer, slice, string or map. Such values are combined in a hash
	// table as they are emitted, which is much faster than sorting them first.
	Plain bool

	// borrows says that a nil b spares a copy.
	borrows bool
}

// Bytes is the codec of byte slices, which it takes as they are.
func Bytes() Codec[[]byte] {
	add := func(b, v []byte) []byte {
		if b == nil {
			return v[:len(v):len(v)]
		}
		return append(b, v...)
	}
	return Codec[[]byte]{Append: add, Decode: func(b []byte) []byte { return b }, Text: add, borrows: true}
}

// String is the codec of strings.
func String() Codec[string] {
	add := func(b []byte, v string) []byte { return append(b, v...) }
	return Codec[string]{Append: add, Decode: func(b []byte) string { return string(b) }, Text: add}
}

const sign = 1 << 63

// Int64 is the codec of integers, which sort by their value.
func Int64() Codec[int64] {
	return Codec[int64]{
		Append: func(b []byte, v int64) []byte { return binary.BigEndian.AppendUint64(b, uint64(v)^sign) },
		Decode: func(b []byte) int64 { return int64(binary.BigEndian.Uint64(b) ^ sign) },
		Text:   func(b []byte, v int64) []byte { return strconv.AppendInt(b, v, 10) },
		Plain:  true,
	}
}

// Float64 is the codec of floating-point numbers, which sort by their value. The two zeros are
// one, and so are all NaNs, which come last.
func Float64() Codec[float64] {
	return Codec[float64]{
		Append: sortkey.AppendFloat,
		Decode: func(b []byte) float64 {
			bits := binary.BigEndian.Uint64(b)
			if bits&sign == 0 {
				return math.Float64frombits(^bits)
			}
			return math.Float64frombits(bits ^ sign)
		},
		Text: func(b []byte, v float64) []byte {
			if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e21) {
				return strconv.AppendFloat(b, v, 'e', -1, 64)
			}
			return strconv.AppendFloat(b, v, 'f', -1, 64)
		},
		Plain: true,
	}
}

// None is the codec for a job that has only keys.
func None() Codec[struct{}] {
	return Codec[struct{}]{
		Append: func(b []byte, _ struct{}) []byte { return b },
		Decode: func([]byte) struct{} { return struct{}{} },
		Plain:  true,
	}
}

// Struct is the codec of a type whose fields are exported and of fixed size, as encoding/binary
// has it. It suits values; as keys, negative numbers would sort last. It panics on any other type.
func Struct[T any]() Codec[T] {
	var zero T
	must := func(err error) {
		if err != nil {
			panic(fmt.Sprintf("mapreduce.Struct[%T]: %v", zero, err))
		}
	}
	c := Codec[T]{
		Append: func(b []byte, v T) []byte {
			b, err := binary.Append(b, binary.BigEndian, &v)
			must(err)
			return b
		},
		Decode: func(b []byte) (v T) {
			_, err := binary.Decode(b, binary.BigEndian, &v)
			must(err)
			return v
		},
		Text:  func(b []byte, v T) []byte { return fmt.Append(b, v) },
		Plain: true,
	}
	c.Decode(c.Append(nil, zero)) // so that a wrong type shows before the job is submitted
	return c
}

// Pair is two things that sort by the first, and then by the second.
type Pair[A, B any] struct {
	First  A
	Second B
}

// PairOf returns the codec of pairs. Their text has a tab between the two.
func PairOf[A, B any](first Codec[A], second Codec[B]) Codec[Pair[A, B]] {
	c := Codec[Pair[A, B]]{
		Append: func(b []byte, v Pair[A, B]) []byte { return second.Append(appendField(b, first, v.First), v.Second) },
		Decode: func(b []byte) Pair[A, B] {
			field, rest := sortkey.Cut(b)
			return Pair[A, B]{first.Decode(field), second.Decode(rest)}
		},
		Plain: first.Plain && second.Plain,
	}
	if first.Text != nil && second.Text != nil {
		c.Text = func(b []byte, v Pair[A, B]) []byte {
			return second.Text(append(first.Text(b, v.First), '\t'), v.Second)
		}
	}
	return c
}

// Descending returns a codec whose keys sort the other way round.
func Descending[T any](ascending Codec[T]) Codec[T] {
	return Codec[T]{
		Append: func(b []byte, v T) []byte {
			field := appendField(b, ascending, v)
			sortkey.Invert(field[len(b):])
			return field
		},
		Decode: func(b []byte) T {
			b = bytes.Clone(b)
			sortkey.Invert(b)
			field, _ := sortkey.Cut(b)
			return ascending.Decode(field)
		},
		Text: ascending.Text, Plain: ascending.Plain,
	}
}

func appendField[T any](b []byte, c Codec[T], v T) []byte {
	if b == nil {
		b = []byte{} // the field is changed in place
	}
	return sortkey.Seal(c.Append(b, v), len(b))
}

// encoder keeps a buffer for a codec that needs one.
type encoder[T any] struct {
	add    func([]byte, T) []byte
	buffer []byte
}

func newEncoder[T any](add func([]byte, T) []byte, borrows bool) encoder[T] {
	if borrows {
		return encoder[T]{add: add}
	}
	return encoder[T]{add, []byte{}}
}

// encode's result lasts until the next call, or until v changes.
func (e *encoder[T]) encode(v T) []byte {
	b := e.add(e.buffer, v)
	if e.buffer != nil && cap(b) > cap(e.buffer) {
		e.buffer = b[:0]
	}
	return b
}
