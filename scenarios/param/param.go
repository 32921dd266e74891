// Package param declares and reads the parameters of workloads and faults.
package param

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
)

// Param declares a parameter.
type Param struct {
	Name string
	// Default may be empty, for a parameter that need not be set.
	Default string
	// Check refuses a bad value. Nil accepts any text.
	Check func(text string) error
	Help  string
}

// Values are parameters as they were written. The getters are for values that have been checked,
// and give zero for one that is not set.
type Values map[string]string

// Error is a problem with one parameter.
type Error struct {
	Name  string
	Cause error
}

func (e *Error) Error() string { return e.Name + ": " + e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// Resolve checks the given values, and returns them with the defaults filled in. An error is an *Error.
func Resolve(params []Param, given Values) (Values, error) {
	values, names := Values{}, make([]string, len(params))
	for i, p := range params {
		values[p.Name], names[i] = p.Default, p.Name
	}
	for name, text := range env.Sorted(given) {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, &Error{name, Unknown("parameter", name, names)}
		}
		if values[name] = text; params[i].Check != nil {
			if err := params[i].Check(text); err != nil {
				return nil, &Error{name, err}
			}
		}
	}
	return values, nil
}

// Unknown returns the error for a name that is not among the known ones.
func Unknown(what, name string, known []string) error {
	if hint := config.Suggest(name, known); hint != "" {
		return fmt.Errorf("no such %s%s", what, hint)
	}
	return fmt.Errorf("no such %s; there are: %s", what, strings.Join(known, ", "))
}

// Range is written "low..high", or as one value.
type Range[T ~int64] struct{ Low, High T }

// Draw returns a value from the range. A range of durations gives whole milliseconds above its low end.
func (r Range[T]) Draw(random *rand.Rand) T {
	n := T(random.Int64N(int64(r.High-r.Low) + 1))
	if _, timed := any(n).(time.Duration); timed {
		n -= n % T(time.Millisecond)
	}
	return r.Low + n
}

func (r Range[T]) String() string {
	if r.Low == r.High {
		return fmt.Sprint(r.Low)
	}
	return fmt.Sprintf("%v..%v", r.Low, r.High)
}

// ParseRange reads a range with the parser of its values.
func ParseRange[T ~int64](text string, parse func(string) (T, error)) (r Range[T], err error) {
	low, high, two := strings.Cut(text, "..")
	r.Low, err = parse(strings.TrimSpace(low))
	if r.High = r.Low; two && err == nil {
		r.High, err = parse(strings.TrimSpace(high))
	}
	if err == nil && r.High < r.Low {
		err = fmt.Errorf("%q ends before it begins", text)
	}
	return r, err
}

// MaxDuration bounds every duration in a scenario.
const MaxDuration = 366 * 24 * time.Hour

// ParseDuration reads a duration such as 90s.
func ParseDuration(text string) (time.Duration, error) {
	d, err := config.ParseDuration(text)
	if d > MaxDuration {
		err = fmt.Errorf("%s is longer than a year", text)
	}
	return d, err
}

// ParseOffset reads a duration that may have a sign.
func ParseOffset(text string) (time.Duration, error) {
	rest, negative := strings.CutPrefix(text, "-")
	d, err := ParseDuration(rest)
	if negative {
		d = -d
	}
	return d, err
}

// ParseSize reads a size such as 64KiB.
func ParseSize(text string) (int64, error) { return config.ParseSize(text, 1) }

// ParseBool reads true or false, yes or no, on or off.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is not true or false", text)
}

// ParseInt reads a whole number between two bounds. It may end in the given unit, such as % or x.
func ParseInt(text, unit string, low, high int) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(strings.ToLower(text), unit)))
	if err != nil || n < low || n > high {
		return 0, fmt.Errorf("%q is not a whole number from %d%s to %d%s", text, low, unit, high, unit)
	}
	return n, nil
}

// Checks returns the Check that goes with a parser.
func Checks[T any](parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

// Int checks for a whole number between two bounds, which may end in a unit.
func Int(unit string, low, high int) func(string) error {
	return Checks(func(text string) (int, error) { return ParseInt(text, unit, low, high) })
}

// Sizes checks for a size, or a range of sizes, between two bounds.
func Sizes(low, high int64) func(string) error {
	return func(text string) error {
		r, err := ParseRange(text, ParseSize)
		if err == nil && (r.Low < low || r.High > high) {
			err = fmt.Errorf("%s is not from %s to %s", text, config.FormatSize(low), config.FormatSize(high))
		}
		return err
	}
}

// OneOf checks for one of some words, in any letter case.
func OneOf(words ...string) func(string) error {
	return func(text string) error {
		if !slices.Contains(words, strings.ToLower(text)) {
			return fmt.Errorf("%q is not one of: %s", text, strings.Join(words, ", "))
		}
		return nil
	}
}

// Word returns a word in lower case.
func (v Values) Word(name string) string { return strings.ToLower(v[name]) }

// Int returns a number without its unit.
func (v Values) Int(name string) int {
	n, _ := strconv.Atoi(strings.TrimRight(v.Word(name), "%x "))
	return n
}

// Duration returns a duration.
func (v Values) Duration(name string) time.Duration {
	d, _ := ParseOffset(v[name])
	return d
}

// Sizes returns a range of sizes.
func (v Values) Sizes(name string) Range[int64] {
	r, _ := ParseRange(v[name], ParseSize)
	return r
}

// Bool returns a truth value.
func (v Values) Bool(name string) bool {
	b, _ := ParseBool(v[name])
	return b
}
