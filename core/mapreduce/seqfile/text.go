package seqfile

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// Text returns a key or a value as Java prints it, if its class is one of Hadoop's simple ones.
func Text(class string, serialized []byte) (text string, err error) {
	in := &input{from: bytes.NewReader(serialized)}
	switch name := strings.TrimSuffix(strings.TrimPrefix(class, "org.apache.hadoop.io."), "Writable"); name {
	case "Text":
		text = string(in.sized())
	case "Bytes":
		text = fmt.Sprintf("% x", in.bytes(in.number(4)))
	case "Null":
		text = "(null)"
	case "Boolean":
		text = strconv.FormatBool(in.number(1) != 0)
	case "Byte", "Short", "Int", "Long":
		text = strconv.FormatInt(in.number(map[string]int{"Byte": 1, "Short": 2, "Int": 4, "Long": 8}[name]), 10)
	case "VInt", "VLong":
		text = strconv.FormatInt(in.varying(), 10)
	case "Float":
		text = javaFloat(float64(math.Float32frombits(uint32(in.number(4)))), 32)
	case "Double":
		text = javaFloat(math.Float64frombits(uint64(in.number(8))), 64)
	default:
		return "", status.Unsupported.Errorf("only Java can print a %.100s", class)
	}
	return text, in.err
}

func javaFloat(x float64, bits int) string {
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 0):
		return map[bool]string{true: "-"}[x < 0] + "Infinity"
	}
	format := byte('E')
	if x == 0 || math.Abs(x) >= 1e-3 && math.Abs(x) < 1e7 {
		format = 'f'
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, format, -1, bits), "E")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if power, err := strconv.Atoi(exponent); err == nil {
		digits += "E" + strconv.Itoa(power)
	}
	return digits
}
