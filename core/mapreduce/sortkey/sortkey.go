// Package sortkey encodes fields so that keys made of several sort by their bytes. It is not for use outside Howdah.
package sortkey

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// A field's zero bytes are each followed by escape, and it ends with two zeros.
const escape = 0xff

// Seal makes a field of the bytes from an offset on.
func Seal(b []byte, start int) []byte {
	if zeros := bytes.Count(b[start:], []byte{0}); zeros > 0 {
		from := len(b)
		b = slices.Grow(b, zeros+2)[:from+zeros]
		for to := len(b); to > from; {
			if from--; b[from] == 0 {
				to--
				b[to] = escape
			}
			to--
			b[to] = b[from]
		}
	}
	return append(b, 0, 0)
}

// Invert reverses the order of fields, or undoes that.
func Invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}

// Cut returns the contents of the field that b begins with, and what follows it.
func Cut(b []byte) (field, rest []byte) {
	rest = Skip(b)
	end := len(b) - len(rest) - 2
	if field = b[:end:end]; bytes.IndexByte(field, 0) >= 0 {
		field = bytes.ReplaceAll(field, []byte{0, escape}, []byte{0})
	}
	return field, rest
}

// Skip returns what follows the field that b begins with.
func Skip(b []byte) []byte { return b[bytes.Index(b, []byte{0, 0})+2:] }

// AppendFloat adds eight bytes that sort as the number does. Both zeros give the same, and so do all NaNs.
func AppendFloat(b []byte, x float64) []byte {
	const sign = 1 << 63
	if x < 0 {
		return binary.BigEndian.AppendUint64(b, ^math.Float64bits(x))
	} else if math.IsNaN(x) {
		x = math.NaN()
	}
	return binary.BigEndian.AppendUint64(b, math.Float64bits(x)|sign)
}
