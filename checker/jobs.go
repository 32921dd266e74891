package checker

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Lines returns a file's records, read from its start by Hadoop's rules.
func Lines(name string, file []byte) ([]string, error) { return Records(name, file, "") }

// Records is Lines with a delimiter in place of the line ends, if one is given.
func Records(name string, file []byte, delimiter string) (_ []string, err error) {
	var r io.Reader = bytes.NewReader(file)
	switch suffix := strings.ToLower(path.Ext(name)); {
	case len(file) == 0:
	case suffix == ".gz":
		r, err = gzip.NewReader(r)
	case suffix == ".bz2":
		r = bzip2.NewReader(r)
	case slices.Contains([]string{".deflate", ".zst", ".snappy", ".lz4"}, suffix):
		err = fmt.Errorf("the check of a job's output reads .gz and .bz2 files, but not %s", suffix)
	}
	if err == nil {
		file, err = io.ReadAll(r)
	}
	if err == nil && len(file) > 1 && (file[0] == 0xff && file[1] == 0xfe || file[0] == 0xfe && file[1] == 0xff) {
		file, err = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(file)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	text := strings.TrimPrefix(string(file), "\ufeff")
	if delimiter == "" {
		text, delimiter = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n"
	}
	records := strings.Split(text, delimiter)
	if records[len(records)-1] == "" {
		records = records[:len(records)-1]
	}
	return records, nil
}

// Output is what a job should write.
type Output struct {
	Lines []string
	// Ordered says that the parts, one after another, must have the lines in this order.
	Ordered bool
}

// Words returns those between ASCII white space.
func Words(line string) iter.Seq[string] {
	return strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
}

// WordCount counts words sequentially.
func WordCount(lines []string) Output {
	counts := map[string]int{}
	for _, line := range lines {
		for word := range Words(line) {
			counts[word]++
		}
	}
	var out Output
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		out.Lines = append(out.Lines, fmt.Sprintf("%s\t%d", word, counts[word]))
	}
	return out
}

// Sort sorts lines sequentially.
func Sort(lines []string) Output { return Output{slices.Sorted(slices.Values(lines)), true} }

// Grep counts matches sequentially.
func Grep(lines []string, pattern *regexp.Regexp) Output {
	counts := map[string]int{}
	for _, line := range lines {
		for _, match := range pattern.FindAllString(line, -1) {
			counts[match]++
		}
	}
	out := Output{Ordered: true}
	for _, match := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		out.Lines = append(out.Lines, fmt.Sprintf("%d\t%s", counts[match], match))
	}
	return out
}

// CheckNames judges the names in the output directory of a job that succeeded. Parts begin with the prefix.
func CheckNames(dir string, names []string, prefix string, parts int) error {
	want := []string{"_SUCCESS"}
	for i := range parts {
		want = append(want, fmt.Sprintf("%s%05d", prefix, i))
	}
	if !slices.Equal(names, want) {
		return Violated(CheckJobOutput, "%s holds %v, and not _SUCCESS and %d parts", dir, names, parts)
	}
	return nil
}

// Check judges the contents of a job's part files.
func (o Output) Check(dir string, parts [][]byte) error {
	var got []string
	for i, part := range parts {
		if len(part) == 0 {
			continue
		}
		text, ended := strings.CutSuffix(string(part), "\n")
		if !ended {
			return Violated(CheckJobOutput, "part %d of %s ends in the middle of a line", i, dir)
		}
		got = append(got, strings.Split(text, "\n")...)
	}
	var want []string
	for _, line := range o.Lines {
		want = append(want, strings.Split(line, "\n")...) // a record may have line feeds in it
	}
	if !o.Ordered {
		got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			return Violated(CheckJobOutput, "%s has %.80q where a sequential run has %.80q", dir, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return Violated(CheckJobOutput, "%s has %d lines, and a sequential run has %d", dir, len(got), len(want))
	}
	return nil
}

// Command runs a command on some input, and returns what it prints.
type Command func(input string) (string, error)

// Streaming pipes lines through a mapper, a sort and a reducer. Without a reducer the sorted lines are
// the output. As in Hadoop, a line that a command prints without a tab gains one.
func Streaming(lines []string, mapper, reducer Command) (Output, error) {
	pipe := func(command Command, lines []string) ([]string, error) {
		printed, err := command(strings.Join(append(slices.Clip(lines), ""), "\n"))
		lines, _ = Lines("", []byte("\ufeff"+printed)) // so that a BOM of its own stays
		for i, line := range lines {
			if !strings.Contains(line, "\t") {
				lines[i] += "\t"
			}
		}
		return lines, err
	}
	lines, err := pipe(mapper, lines)
	slices.SortStableFunc(lines, func(a, b string) int {
		return cmp.Compare(a[:strings.IndexByte(a, '\t')], b[:strings.IndexByte(b, '\t')])
	})
	if err == nil && reducer != nil && len(lines) > 0 {
		lines, err = pipe(reducer, lines)
	}
	return Output{Lines: lines}, err
}
