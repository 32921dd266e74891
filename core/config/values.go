package config

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/howdah/howdah/core/codec"
)

const sizeLetters = "KMGTP"

// ParseSize reads a size such as 64KiB, 128m or 1.5G. As in Hadoop, every unit is a power of 1024.
// A bare number counts bareUnit bytes.
func ParseSize(text string, bareUnit int64) (int64, error) {
	upper := strings.ToUpper(strings.TrimSpace(text))
	suffix := strings.TrimLeft(upper, "0123456789.")
	number, ok := new(big.Rat).SetString(upper[:len(upper)-len(suffix)])
	unit := bareUnit
	switch suffix = strings.TrimSpace(suffix); {
	case suffix == "B":
		unit = 1
	case suffix != "":
		power := strings.IndexByte(sizeLetters, suffix[0]) + 1
		unit, ok = 1<<(10*power), ok && power > 0 && (suffix[1:] == "" || suffix[1:] == "B" || suffix[1:] == "IB")
	}
	if !ok || !number.Mul(number, big.NewRat(unit, 1)).IsInt() || !number.Num().IsInt64() {
		return 0, fmt.Errorf("%q is not a size, such as 64KiB or 128MiB", text)
	}
	return number.Num().Int64(), nil
}

// FormatSize prints a size exactly, in the largest unit that divides it.
func FormatSize(n int64) string {
	unit := "B"
	for i := 0; n != 0 && n%1024 == 0 && i < len(sizeLetters); i++ {
		n, unit = n/1024, sizeLetters[i:i+1]+"iB"
	}
	return strconv.FormatInt(n, 10) + unit
}

// ParseDuration reads a duration such as 500ms, 90s or 1h30m.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	d, err := time.ParseDuration(plain)
	if days, ok := strings.CutSuffix(plain, "d"); ok && strings.Trim(days, "0123456789.") == "" {
		if d, err = time.ParseDuration(days + "h"); d > math.MaxInt64/24 {
			d = -1
		}
		d *= 24
	}
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration, such as 500ms, 90s or 5m", text)
	}
	return d, nil
}

// size is a number of bytes. A bare number is in the unit that Hadoop's key has.
type size struct {
	field               *int64
	bareUnit, low, high int64
}

func (v size) String() string { return FormatSize(*v.field) }

func (v size) Set(text string) error {
	n, err := ParseSize(text, v.bareUnit)
	if err != nil {
		return err
	}
	if n < v.low || n > v.high {
		return fmt.Errorf("%s is not from %s to %s", FormatSize(n), FormatSize(v.low), FormatSize(v.high))
	}
	*v.field = n
	return nil
}

// span is a positive duration. A bare number is in the unit that Hadoop's key has.
type span struct {
	field    *time.Duration
	bareUnit time.Duration
}

const longestSpan = 10 * 365 * 24 * time.Hour

func (v span) String() string { return v.field.String() }

func (v span) Set(text string) error {
	d, err := ParseDuration(text)
	if n, bare := strconv.ParseInt(text, 10, 64); bare == nil && n >= 0 {
		d, err = time.Duration(min(n, int64(longestSpan/v.bareUnit)+1))*v.bareUnit, nil
	}
	if err != nil {
		return err
	}
	if v.bareUnit >= ms && d < 10*ms || d > longestSpan {
		return fmt.Errorf("%q means %v, which is not from 10ms to 10 years", text, d)
	}
	*v.field = d
	return nil
}

type count struct {
	field     *int
	low, high int
}

func (v count) String() string { return strconv.Itoa(*v.field) }

func (v count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < v.low || n > v.high {
		return fmt.Errorf("%q is not a whole number from %d to %d", text, v.low, v.high)
	}
	*v.field = n
	return nil
}

type word struct{ field *string }

func (v word) String() string { return *v.field }

func (v word) Set(text string) error {
	if text == "" {
		return errors.New("the value is empty")
	}
	*v.field = strings.ToLower(text)
	return nil
}

// optionalSpan is a span, or 0 for never.
type optionalSpan struct{ span }

func (v optionalSpan) Set(text string) error {
	if d, err := ParseDuration(text); err == nil && d == 0 {
		*v.field = 0
		return nil
	}
	return v.span.Set(text)
}

// octal is permission bits.
type octal struct{ field *int }

func (v octal) String() string { return fmt.Sprintf("%03o", *v.field) }

func (v octal) Set(text string) error {
	n, err := strconv.ParseUint(text, 8, 9)
	if err != nil {
		return fmt.Errorf("%q is not an octal number up to 777", text)
	}
	*v.field = int(n)
	return nil
}

type choice struct {
	field *string
	from  []string
}

func (v choice) String() string { return *v.field }

func (v choice) Set(text string) error {
	if !slices.Contains(v.from, strings.ToLower(text)) {
		return fmt.Errorf("%q is not %s", text, strings.Join(v.from, " or "))
	}
	*v.field = strings.ToLower(text)
	return nil
}

// names is a list of folders that are side by side.
type names struct{ field *[]string }

const maxNames = 256

func (v names) String() string { return strings.Join(*v.field, ",") }

func (v names) Set(text string) error {
	var list []string
	for name := range strings.SplitSeq(text, ",") {
		switch name = strings.TrimSpace(name); {
		case name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00"):
			return fmt.Errorf("%q is not the name of a folder; to use a disk elsewhere, make the folder a link to it", name)
		case slices.Contains(list, name) || len(list) == maxNames:
			return fmt.Errorf("there may be up to %d folders, each named once", maxNames)
		}
		list = append(list, name)
	}
	*v.field = list
	return nil
}

// fileName is any text, or none.
type fileName struct{ field *string }

func (v fileName) String() string { return *v.field }

func (v fileName) Set(text string) error {
	*v.field = text
	return nil
}

// verbatim is text in which even white space counts.
type verbatim fileName

func (v verbatim) String() string        { return *v.field }
func (v verbatim) Set(text string) error { return fileName(v).Set(text) }

type boolean struct{ field *bool }

func (v boolean) String() string { return strconv.FormatBool(*v.field) }

func (v boolean) Set(text string) (err error) {
	if *v.field, err = strconv.ParseBool(strings.ToLower(text)); err != nil {
		return fmt.Errorf("%q is not true or false", text)
	}
	return nil
}

type codecName struct{ field *string }

func (v codecName) String() string { return *v.field }

func (v codecName) Set(text string) error {
	if codec.Named(text) == nil {
		return fmt.Errorf("%q is not a codec that Howdah has: gzip, bzip2, deflate, zstd, snappy or lz4", text)
	}
	*v.field = text
	return nil
}

// Bare prints a value as Hadoop would: a size or a time as a number in its key's unit, if it is a whole one.
func Bare(value Value) string {
	if optional, ok := value.(optionalSpan); ok {
		value = optional.span
	}
	if v, ok := value.(size); ok && *v.field%v.bareUnit == 0 {
		return strconv.FormatInt(*v.field/v.bareUnit, 10)
	} else if v, ok := value.(span); ok && *v.field%v.bareUnit == 0 {
		return strconv.FormatInt(int64(*v.field/v.bareUnit), 10)
	}
	return value.String()
}

// mounts is a list of directories in the root.
type mounts struct{ field *[]string }

// MaxMounts bounds it.
const MaxMounts = 15

func (v mounts) String() string { return strings.Join(*v.field, ",") }

func (v mounts) Set(text string) error {
	var list []string
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		switch name := strings.Trim(field, "/"); {
		case name == "" || name[0] == '.' || strings.ContainsAny(name, "/:\x00") || len(name) > 255 || !utf8.ValidString(name):
			return fmt.Errorf("%.300q is not a directory of the root, such as /logs", field)
		case slices.Contains(list, "/"+name) || len(list) == MaxMounts:
			return fmt.Errorf("there may be up to %d directories, each named once", MaxMounts)
		default:
			list = append(list, "/"+name)
		}
	}
	*v.field = list
	return nil
}
