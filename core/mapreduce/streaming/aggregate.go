package streaming

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/writable"
	"github.com/howdah/howdah/core/status"
)

// aggregator folds the values of one key, for "-reducer aggregate".
type aggregator interface {
	add(value []byte) error
	// partial returns values that stand for all so far, and report the result.
	partial() [][]byte
	report() []byte
}

func newAggregator(function string, limit int) aggregator {
	switch function {
	case "LongValueSum":
		return &folding[int64]{parse: parseLong, format: formatLong, fold: func(a, b int64) (int64, bool) { return a + b, a+b > a == (b > 0) }}
	case "LongValueMax":
		return &folding[int64]{parse: parseLong, format: formatLong, fold: greater[int64]}
	case "LongValueMin":
		return &folding[int64]{parse: parseLong, format: formatLong, fold: lesser[int64]}
	case "DoubleValueSum":
		return &folding[float64]{parse: parseDouble, format: formatDouble, fold: func(a, b float64) (float64, bool) { return a + b, true }}
	case "StringValueMax":
		return &folding[string]{parse: parseString, format: formatString, fold: greater[string]}
	case "StringValueMin":
		return &folding[string]{parse: parseString, format: formatString, fold: lesser[string]}
	case "UniqValueCount", "ValueHistogram":
		return &tally{counts: map[string]int64{}, histogram: function == "ValueHistogram", room: limit}
	}
	return nil
}

// aggregate folds the values of each key, which is "Function:id". Unless final, it only combines.
func aggregate(c *task.Context, next source, final bool, emit task.Sink) error {
	var present []byte
	for key, value, more := next(); more; {
		present = append(present[:0], key...)
		function, id, named := bytes.Cut(present, []byte(":"))
		a := newAggregator(string(function), c.Limit)
		if a == nil || !named {
			return fmt.Errorf("the key %.100q is not a function and an id, such as LongValueSum:apples", key)
		}
		for ; more && bytes.Equal(key, present); key, value, more = next() {
			if err := a.add(value); err != nil {
				return fmt.Errorf("aggregating %.100q: %w", present, err)
			}
		}
		var err error
		if c.Step(); final {
			err = emit(id, a.report())
		} else {
			for _, value := range a.partial() {
				err = cmp.Or(err, emit(present, value))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// folding keeps one value. Its fold reports whether the result is exact.
type folding[T any] struct {
	parse  func([]byte) (T, error)
	format func(T) []byte
	fold   func(a, b T) (T, bool)
	value  T
	begun  bool
}

func (f *folding[T]) add(text []byte) error {
	value, err := f.parse(text)
	if f.begun && err == nil {
		var exact bool
		if value, exact = f.fold(f.value, value); !exact {
			return errors.New("the sum does not fit in 64 bits")
		}
	}
	f.value, f.begun = value, true
	return err
}

func (f *folding[T]) partial() [][]byte { return [][]byte{f.report()} }
func (f *folding[T]) report() []byte    { return f.format(f.value) }

func greater[T cmp.Ordered](a, b T) (T, bool) { return max(a, b), true }
func lesser[T cmp.Ordered](a, b T) (T, bool)  { return min(a, b), true }

func parseLong(text []byte) (int64, error) { return strconv.ParseInt(string(text), 10, 64) }
func formatLong(n int64) []byte            { return strconv.AppendInt(nil, n, 10) }
func parseDouble(text []byte) (float64, error) {
	return strconv.ParseFloat(string(bytes.TrimSpace(text)), 64)
}
func formatDouble(x float64) []byte           { return writable.AppendFloat(nil, x, 64) }
func parseString(text []byte) (string, error) { return string(text), nil }
func formatString(s string) []byte            { return []byte(s) }

// tally counts each distinct value. For a histogram, one may end in a tab and its own count.
type tally struct {
	counts    map[string]int64
	histogram bool
	room      int
}

// tallyBytes is about what a distinct value takes, besides its own bytes.
const tallyBytes = 96

func (t *tally) add(value []byte) (err error) {
	count := int64(1)
	if i := bytes.LastIndexByte(value, '\t'); t.histogram && i >= 0 {
		count, err = parseLong(value[i+1:])
		value = value[:i]
	}
	if _, known := t.counts[string(value)]; !known {
		if t.room -= len(value) + tallyBytes; t.room < 0 {
			return status.TooLarge.Errorf("its distinct values take more than two fifths of the task's memory")
		}
	}
	t.counts[string(value)] += count
	return err
}

func (t *tally) partial() (values [][]byte) {
	for value, count := range env.Sorted(t.counts) {
		if t.histogram {
			value += "\t" + strconv.FormatInt(count, 10)
		}
		values = append(values, []byte(value))
	}
	return values
}

// report gives the number of distinct values and, for a histogram, the least, median, greatest and mean count and their deviation.
func (t *tally) report() []byte {
	if !t.histogram {
		return formatLong(int64(len(t.counts)))
	}
	counts := slices.Sorted(maps.Values(t.counts))
	var total, squares float64
	for _, count := range counts {
		total += float64(count)
	}
	n := len(counts)
	mean := total / float64(n)
	for _, count := range counts {
		squares += float64((float64(count) - mean) * (float64(count) - mean)) // the conversion keeps it from being fused
	}
	return fmt.Appendf(nil, "%d\t%d\t%d\t%d\t%s\t%s", n, counts[0], counts[n/2], counts[n-1], formatDouble(mean), formatDouble(math.Sqrt(squares/float64(n))))
}
