// Package table reads rows of text as people and spreadsheets save them. It is not for use outside Howdah.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
)

// Row is one that is not empty. Its cells have no spaces around them, and the last is not empty.
type Row struct {
	Line  int
	Cells []string
}

var total = regexp.MustCompile(`(?i)^(grand[ -]|sub-?)?(totals?|sum):?$`)

// Total reports whether a row's name says that it sums up others.
func Total(name string) bool { return total.MatchString(name) }

// sampledLines is how many the separator is judged by.
const sampledLines = 50

// Read returns a file's rows. Their separator is a tab, a semicolon, a bar or a comma, whichever is the first
// to give so many cells in half of the first lines, or else white space. Lines that begin with # or ``` are left out.
func Read(name string, file []byte, cells int) (rows []Row, err error) {
	text, err := config.Text(file)
	if err != nil {
		return nil, fmt.Errorf("%s: it is not UTF-8 text; a spreadsheet must be saved as CSV UTF-8", name)
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.LazyQuotes = separator(text, cells), '#', -1, true
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for i, cell := range record {
			record[i] = strings.Trim(strings.TrimSpace(cell), `"`)
		}
		if reader.Comma == ' ' {
			record = slices.DeleteFunc(record, func(cell string) bool { return cell == "" })
		}
		for len(record) > 0 && record[len(record)-1] == "" {
			record = record[:len(record)-1]
		}
		if line, _ := reader.FieldPos(0); len(record) > 0 && !strings.HasPrefix(record[0], "```") {
			rows = append(rows, Row{line, record})
		}
	}
}

func separator(text []byte, cells int) rune {
	var lines [][]byte
	for line := range bytes.Lines(text) {
		if line = bytes.Trim(line, " \n"); len(line) > 0 && line[0] != '#' && len(lines) < sampledLines {
			lines = append(lines, line)
		}
	}
	for _, mark := range "\t;|," {
		fitting := 0
		for _, line := range lines {
			if bytes.Count(line, []byte(string(mark))) >= cells-1 {
				fitting++
			}
		}
		if fitting > 0 && 2*fitting >= len(lines)-2 { // a title or two may have none
			return mark
		}
	}
	return ' '
}
