package examples

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// condition tests one column of a row.
type condition struct {
	column string
	holds  func(field string, separator rune) (bool, error)
}

func parseCondition(text string) (condition, error) {
	m := regexp.MustCompile(`(?s)^(.+?)(!=|<=|>=|==|=|<|>|~)(.*)$`).FindStringSubmatch(text)
	if m == nil {
		return condition{}, status.Invalid.Errorf("%q is not a condition: a column, one of = != < <= > >= ~, and a value", text)
	}
	c, relation, value := condition{column: strings.TrimSpace(m[1])}, m[2], strings.TrimSpace(m[3])
	if relation == "~" {
		pattern, err := regexp.Compile(m[3])
		if err != nil {
			return c, status.Invalid.Errorf("%v", err)
		}
		c.holds = func(field string, _ rune) (bool, error) { return pattern.MatchString(field), nil }
		return c, nil
	}
	bound, numeric := number(value)
	ordering := strings.ContainsAny(relation, "<>")
	meets := func(sign int) bool { return strings.Contains(relation, "<=>"[sign+1:sign+2]) }
	c.holds = func(field string, separator rune) (bool, error) {
		if field = strings.TrimSpace(field); !ordering {
			return field == value == (relation != "!="), nil
		} else if !numeric || field == "" {
			return field != "" && meets(strings.Compare(field, value)), nil
		}
		all := readings(field, separator)
		if len(all) == 0 {
			return false, fmt.Errorf("%s is %.100q, which cannot be compared with the number %s", c.column, field, value)
		}
		first, last := all[0], all[len(all)-1]
		if meets(cmp.Compare(first, bound)) != meets(cmp.Compare(last, bound)) {
			return false, fmt.Errorf("%s is %.100q, which may mean %v or %v; save the file without separators of thousands", c.column, field, first, last)
		}
		return meets(cmp.Compare(first, bound)), nil
	}
	return c, nil
}

func number(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// The ways in which spreadsheets write a number: with a decimal point, and with a decimal comma.
var (
	pointed = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:[,'’ \x{a0}\x{202f}]\d{3})+|[-+]?\d+)(?:\.(\d+))?$`)
	commaed = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:[.'’ \x{a0}\x{202f}]\d{3})+|[-+]?\d+)(?:,(\d+))?$`)
)

// readings returns the numbers that a field may mean. Semicolons part the fields where the comma is taken.
func readings(field string, separator rune) (all []float64) {
	if x, ok := number(field); ok {
		if all = append(all, x); separator != ';' || !strings.Contains(field, ".") {
			return all
		}
	}
	parts := func(r rune) bool { return !strings.ContainsRune("-+0123456789", r) }
	for _, form := range []*regexp.Regexp{pointed, commaed} {
		if m := form.FindStringSubmatch(field); m != nil {
			if x, ok := number(strings.Join(strings.FieldsFunc(m[1], parts), "") + "." + m[2]); ok {
				all = append(all, x)
			}
		}
	}
	return all
}
