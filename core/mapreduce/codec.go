package mapreduce

import (
	"encoding/binary"
	"strconv"
)

// Codec turns keys or values into bytes and back. Keys sort by their bytes.
type Codec[T any] struct {
	// Append adds v's encoding to b.
	Append func(b []byte, v T) []byte
	// Decode undoes Append. Its result may refer to b.
	Decode func(b []byte) T
	// Text adds v to a line of output, for a job without a Reduce. A value without it is left out.
	Text func(b []byte, v T) []byte
	// Plain says that T holds no pointer, slice, string or map. Such values are combined in a hash
	// table as they are emitted, which is much faster than sorting them first.
	Plain bool
}

// Bytes is the codec of byte slices, which it takes as they are.
func Bytes() Codec[[]byte] {
	add := func(b, v []byte) []byte { return append(b, v...) }
	return Codec[[]byte]{Append: add, Decode: func(b []byte) []byte { return b }, Text: add}
}

// String is the codec of strings.
func String() Codec[string] {
	add := func(b []byte, v string) []byte { return append(b, v...) }
	return Codec[string]{Append: add, Decode: func(b []byte) string { return string(b) }, Text: add}
}

// Int64 is the codec of integers, which sort by their value.
func Int64() Codec[int64] {
	const sign = 1 << 63
	return Codec[int64]{
		Append: func(b []byte, v int64) []byte { return binary.BigEndian.AppendUint64(b, uint64(v)^sign) },
		Decode: func(b []byte) int64 { return int64(binary.BigEndian.Uint64(b) ^ sign) },
		Text:   func(b []byte, v int64) []byte { return strconv.AppendInt(b, v, 10) },
		Plain:  true,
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
