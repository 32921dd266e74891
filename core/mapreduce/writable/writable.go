// Package writable knows the bytes and the text of Hadoop's simple classes, and of Streaming's typed
// bytes. It is not for use outside Howdah.
package writable

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// Class is the full name of a Java class. A datum of it is what the class serializes, except that
// Text, Bytes and TypedBytes go without their length.
type Class string

// The classes.
const (
	Text       Class = "org.apache.hadoop.io.Text"
	Bytes      Class = "org.apache.hadoop.io.BytesWritable"
	TypedBytes Class = "org.apache.hadoop.typedbytes.TypedBytesWritable"
	Null       Class = "org.apache.hadoop.io.NullWritable"
	Boolean    Class = "org.apache.hadoop.io.BooleanWritable"
	Byte       Class = "org.apache.hadoop.io.ByteWritable"
	Short      Class = "org.apache.hadoop.io.ShortWritable"
	Int        Class = "org.apache.hadoop.io.IntWritable"
	Long       Class = "org.apache.hadoop.io.LongWritable"
	VInt       Class = "org.apache.hadoop.io.VIntWritable"
	VLong      Class = "org.apache.hadoop.io.VLongWritable"
	Float      Class = "org.apache.hadoop.io.FloatWritable"
	Double     Class = "org.apache.hadoop.io.DoubleWritable"
)

func (c Class) malformed() error { return status.Corrupt.Errorf("a %.100s is malformed", c) }

// AppendVLong adds a number whose first byte is itself, or else gives its sign and how many bytes follow.
func AppendVLong(b []byte, n int64) []byte {
	if n >= -112 && n <= 127 {
		return append(b, byte(n))
	}
	first := -112
	if n < 0 {
		n, first = ^n, -120
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	var all [8]byte
	binary.BigEndian.PutUint64(all[:], uint64(n))
	return append(append(b, byte(first-size)), all[8-size:]...)
}

// VLongSize returns the length of the number that begins with a byte.
func VLongSize(first byte) int {
	if int8(first) >= -112 {
		return 1
	}
	return int(-113-int8(first))%8 + 2
}

// CutVLong undoes AppendVLong.
func CutVLong(b []byte) (n int64, rest []byte, ok bool) {
	if len(b) == 0 || len(b) < VLongSize(b[0]) {
		return 0, nil, false
	}
	size := VLongSize(b[0])
	if size == 1 {
		return int64(int8(b[0])), b[1:], true
	}
	for _, digit := range b[1:size] {
		n = n<<8 | int64(digit)
	}
	if int8(b[0]) < -120 {
		n = ^n
	}
	return n, b[size:], true
}

// Sized reports whether the class is a string of bytes.
func (c Class) Sized() bool { return c == Text || c == Bytes || c == TypedBytes }

// Unwrap returns the datum that some bytes serialize.
func (c Class) Unwrap(serialized []byte) ([]byte, error) {
	if !c.Sized() {
		return serialized, nil
	}
	length, datum, ok := CutVLong(serialized)
	if c != Text {
		if ok = len(serialized) >= 4; ok {
			length, datum = int64(binary.BigEndian.Uint32(serialized)), serialized[4:]
		}
	}
	if !ok || length != int64(len(datum)) {
		return nil, c.malformed()
	}
	return datum, nil
}

// Wrap undoes Unwrap.
func (c Class) Wrap(b, datum []byte) []byte {
	if c == Text {
		b = AppendVLong(b, int64(len(datum)))
	} else if c.Sized() {
		b = binary.BigEndian.AppendUint32(b, uint32(len(datum)))
	}
	return append(b, datum...)
}

// width returns the bytes of a class of whole numbers that has a fixed size, or else 0.
func (c Class) width() int {
	switch c {
	case Byte:
		return 1
	case Short:
		return 2
	case Int:
		return 4
	case Long:
		return 8
	}
	return 0
}

// Integer returns a datum's value, if it is a whole number.
func (c Class) Integer(datum []byte) (n int64, ok bool) {
	if c == VInt || c == VLong {
		n, rest, ok := CutVLong(datum)
		return n, ok && len(rest) == 0
	}
	if len(datum) != c.width() || len(datum) == 0 {
		return 0, false
	}
	var all [8]byte
	copy(all[:], datum)
	return int64(binary.BigEndian.Uint64(all[:])) >> (64 - 8*len(datum)), true
}

// AppendText adds a datum as Java prints it.
func (c Class) AppendText(b, datum []byte) ([]byte, error) {
	if n, ok := c.Integer(datum); ok {
		return strconv.AppendInt(b, n, 10), nil
	}
	switch {
	case c == Text:
		return append(b, datum...), nil
	case c == Bytes:
		return fmt.Appendf(b, "% x", datum), nil
	case c == TypedBytes:
		b, _, err := appendTypedText(b, datum, 0)
		return b, err
	case c == Null:
		return append(b, "(null)"...), nil
	case c == Boolean && len(datum) == 1:
		return strconv.AppendBool(b, datum[0] != 0), nil
	case c == Float && len(datum) == 4:
		return AppendFloat(b, float64(math.Float32frombits(binary.BigEndian.Uint32(datum))), 32), nil
	case c == Double && len(datum) == 8:
		return AppendFloat(b, math.Float64frombits(binary.BigEndian.Uint64(datum)), 64), nil
	case c.Known():
		return b, c.malformed()
	}
	return b, status.Unsupported.Errorf("only Java can print a %.100s", c)
}

// Known reports whether the class is one of those above.
func (c Class) Known() bool {
	return c.Sized() || c.width() > 0 || c == Null || c == Boolean || c == VInt || c == VLong || c == Float || c == Double
}

// Parse adds the datum that a number's or a truth's text stands for. For another class the text is the datum.
func (c Class) Parse(b, text []byte) ([]byte, error) {
	switch c {
	case Null:
		return b, nil
	case Boolean:
		if truth, err := strconv.ParseBool(string(text)); !truth {
			return append(b, 0), err
		}
		return append(b, 1), nil
	case Float:
		x, err := strconv.ParseFloat(string(text), 32)
		return binary.BigEndian.AppendUint32(b, math.Float32bits(float32(x))), err
	case Double:
		x, err := strconv.ParseFloat(string(text), 64)
		return binary.BigEndian.AppendUint64(b, math.Float64bits(x)), err
	case VInt, VLong:
		n, err := strconv.ParseInt(string(text), 10, 64)
		return AppendVLong(b, n), err
	case Byte, Short, Int, Long:
		n, err := strconv.ParseInt(string(text), 10, 8*c.width())
		return binary.BigEndian.AppendUint64(b, uint64(n)<<(64-8*c.width()))[:len(b)+c.width()], err
	}
	return append(b, text...), nil
}

// AppendFloat adds a number of 32 or 64 bits as Java prints it.
func AppendFloat(b []byte, x float64, bits int) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(b, strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(x))...)
	}
	format := byte('E')
	if x == 0 || math.Abs(x) >= 1e-3 && math.Abs(x) < 1e7 {
		format = 'f'
	}
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(nil, x, format, -1, bits), []byte("E"))
	if b = append(b, digits...); !bytes.Contains(digits, []byte(".")) {
		b = append(b, ".0"...)
	}
	if power, err := strconv.Atoi(string(exponent)); err == nil {
		b = strconv.AppendInt(append(b, 'E'), int64(power), 10)
	}
	return b
}
