// Package swim reads the traces of jobs that the SWIM project publishes. It is not for use outside Howdah.
package swim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/table"
)

// MaxJobs bounds a trace.
const MaxJobs = 1_000_000

// Job is when one is submitted, and its bytes.
type Job struct {
	Name                   string
	At                     time.Duration
	Input, Shuffle, Output int64
}

// The columns of a trace, in SWIM's order.
const (
	nameColumn = iota
	submitColumn
	gapColumn
	inputColumn
	shuffleColumn
	outputColumn
	columns
)

func columnNames() [columns]string {
	return [...]string{"name", "submit second", "gap", "input bytes", "shuffle bytes", "output bytes"}
}

// Parse passes over the rows before the first job that have fewer than two numbers. One of them may name the columns.
// It passes over rows of totals too.
func Parse(name string, file []byte) (jobs []Job, _ error) {
	rows, err := table.Read(name, file, columns-1)
	if err != nil {
		return nil, err
	}
	places, titles := [columns]int{0, 1, 2, 3, 4, 5}, 0
	for ; titles < len(rows) && isTitle(rows[titles].Cells); titles++ {
		if places, err = findColumns(rows[titles].Cells, places); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, rows[titles].Line, err)
		}
	}
	rows = slices.DeleteFunc(rows[titles:], func(row table.Row) bool { return table.Total(row.Cells[0]) })
	if len(rows) == 0 || len(rows) > MaxJobs {
		return nil, fmt.Errorf("%s has %d jobs; a trace has from 1 to %d, each a row of %s", name, len(rows), MaxJobs, strings.Join(new(columnNames())[:], ", "))
	}
	for i, row := range rows {
		a, err := parseJob(row.Cells, places)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, row.Line, err)
		}
		a.Name = cmp.Or(a.Name, fmt.Sprint("job-", i+1))
		jobs = append(jobs, a)
	}
	if endsInSums(jobs) {
		return nil, fmt.Errorf("%s:%d: the last row holds the sums of the others; remove it, or name it Total", name, rows[len(rows)-1].Line)
	}
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(a.At, b.At) })
	return jobs, nil
}

func endsInSums(jobs []Job) bool {
	rest := jobs[len(jobs)-1]
	for _, a := range jobs[:len(jobs)-1] {
		rest.Input, rest.Shuffle, rest.Output = rest.Input-a.Input, rest.Shuffle-a.Shuffle, rest.Output-a.Output
	}
	// Round sizes that were typed by hand add up by chance.
	return len(jobs) > 2 && jobs[len(jobs)-1].Input%100 != 0 && jobs[len(jobs)-1].Input%1024 != 0 && rest.Input == 0 && rest.Shuffle == 0 && rest.Output == 0
}

func isTitle(cells []string) bool {
	numbers := 0
	for _, cell := range cells {
		if strings.Trim(cell, "0123456789.,+-eE ") == "" && strings.ContainsAny(cell, "0123456789") {
			numbers++
		}
	}
	return numbers < 2
}

// findColumns goes by a header that names the three sizes, and otherwise keeps the places that it is given.
func findColumns(header []string, given [columns]int) (places [columns]int, _ error) {
	find := func(words ...string) int {
		for _, word := range words {
			if i := slices.IndexFunc(header, func(cell string) bool {
				cell = strings.ToLower(cell)
				return strings.Contains(cell, word) && !notAColumn.MatchString(cell)
			}); i >= 0 {
				return i
			}
		}
		return -1
	}
	places = [...]int{find("name", "job", "id"), find("submit", "start", "arriv", "time"), -1, find("input", "read"), find("shuffle"), find("output", "writ")}
	if sizes := places[inputColumn:]; slices.Min(sizes) < 0 || len(slices.Compact(slices.Sorted(slices.Values(sizes)))) < len(sizes) || len(header) < columns-2 {
		return given, nil
	} else if places[submitColumn] < 0 {
		return places, errors.New("the header names no column of submit seconds")
	}
	for _, i := range places[submitColumn:] {
		if i >= 0 && otherUnit.MatchString(strings.ToLower(header[i])) {
			return places, fmt.Errorf("%q is in another unit; a trace has seconds and bytes", header[i])
		}
	}
	return places, nil
}

var (
	notAColumn = regexp.MustCompile(`gap|inter|since|previous|path|ratio\b`)
	otherUnit  = regexp.MustCompile(`(^|[^a-z])([kmgt]i?b|(kilo|mega|giga|tera)bytes?|ms|milli[a-z]*|min(ute)?s?|hours?)($|[^a-z])`)
	// grouped finds thousands that are set apart, and zeros after a decimal mark.
	grouped = regexp.MustCompile(`^(\d+|\d{1,3}(,\d{3})+|\d{1,3}(\.\d{3}){2,}|\d{1,3}([ '\x{a0}\x{202f}]\d{3})+)([.,]00?)?$`)
)

func parseJob(cells []string, places [columns]int) (a Job, err error) {
	if need := slices.Max(places[:]) + 1; len(cells) < need {
		return a, fmt.Errorf("the row has %d cells, and needs %d: %s", len(cells), need, strings.Join(new(columnNames())[:], ", "))
	} else if places[nameColumn] >= 0 {
		a.Name = cells[places[nameColumn]]
	}
	for i, bytes := range []*int64{&a.Input, &a.Shuffle, &a.Output} {
		if *bytes, err = parseWhole(cells[places[inputColumn+i]]); err != nil {
			return a, fmt.Errorf("%s: %w", columnNames()[inputColumn+i], err)
		}
	}
	text := cells[places[submitColumn]]
	whole, err := parseWhole(text)
	seconds := float64(whole)
	if err != nil && !thousandsOrDecimals.MatchString(text) {
		seconds, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	}
	if err != nil || !(seconds >= 0 && seconds <= param.MaxDuration.Seconds()) {
		return a, fmt.Errorf("submit second: %.40q is not plainly a number of seconds from the trace's start, within a year", text)
	}
	a.At = time.Duration(math.Round(seconds*1000)) * time.Millisecond
	return a, nil
}

var thousandsOrDecimals = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

func parseWhole(text string) (int64, error) {
	parts := grouped.FindStringSubmatch(text)
	switch {
	case parts == nil && strings.Contains(strings.ToUpper(text), "E+"):
		return 0, fmt.Errorf("%.40q has been rounded, as a spreadsheet does; format the column as a whole number", text)
	case parts == nil && thousandsOrDecimals.MatchString(text):
		return 0, fmt.Errorf("%q may have a fraction or thousands; save the column without a separator", text)
	case parts == nil:
		return 0, fmt.Errorf("%.40q is not a whole number from 0 up", text)
	}
	n, err := strconv.ParseInt(strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, parts[1]), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is too large", text)
	}
	return n, nil
}
