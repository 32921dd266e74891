package examples

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/mapreduce"
)

// headerBytes is how far into a file its header is looked for.
const headerBytes = 256 << 10

// csvFilter gives each file a map of its own, since a line break may be inside quotes.
func csvFilter(params []string) (mapreduce.Definition, error) {
	conditions := make([]condition, len(params))
	for i, param := range params {
		var err error
		if conditions[i], err = parseCondition(param); err != nil {
			return nil, err
		}
	}
	return mapreduce.Job[struct{}, struct{}]{
		MapOnly: true, Formats: []mapreduce.Format{mapreduce.WholeFiles().Apart()},
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[struct{}, struct{}]) error {
			to := csv.NewWriter(out.Part())
			err := filterRows(in.Contents, conditions, to, out.Task)
			to.Flush()
			return cmp.Or(err, to.Error())
		},
	}, nil
}

func filterRows(file io.Reader, conditions []condition, to *csv.Writer, task *mapreduce.Task) error {
	rows, header, columns, err := openTable(file, conditions)
	if rows == nil {
		return err
	}
	var kept, all int64
	for err = to.Write(header); err == nil; {
		var row []string
		if row, err = rows.Read(); err != nil || strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		line, _ := rows.FieldPos(0)
		keep := true
		for i := 0; i < len(conditions) && keep; i++ {
			if columns[i] >= len(row) {
				return fmt.Errorf("line %d has only %d of the %d fields", line, len(row), len(header))
			} else if keep, err = conditions[i].holds(row[columns[i]], rows.Comma); err != nil {
				return fmt.Errorf("line %d: %w", line, err)
			}
		}
		if all++; keep {
			kept, err = kept+1, to.Write(row)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	task.Count("csvfilter", "rows", all)
	task.Count("csvfilter", "kept", kept)
	return nil
}

// openTable reads through the header: the first row that, with some usual separator, has every column.
// It returns no reader for a file that is empty.
func openTable(file io.Reader, conditions []condition) (rows *csv.Reader, header []string, columns []int, err error) {
	buffered := bufio.NewReaderSize(file, headerBytes)
	start, err := buffered.Peek(headerBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, nil, err
	} else if len(bytes.TrimSpace(start)) == 0 {
		return nil, nil, nil, nil
	}
	ends := func(r io.Reader) io.Reader { return r }
	if first := bytes.IndexAny(start, "\r\n"); first >= 0 && start[first] == '\r' && !bytes.HasPrefix(start[first:], []byte("\r\n")) {
		ends = func(r io.Reader) io.Reader { return crToLF{r} }
	}
	var (
		separator rune
		offset    int64 // of the header's end
	)
	for _, candidate := range ",;\t|" {
		trial := csv.NewReader(ends(bytes.NewReader(start)))
		trial.Comma, trial.FieldsPerRecord, trial.LazyQuotes = candidate, -1, true
		for row, err := trial.Read(); err == nil; row, err = trial.Read() {
			if found := findColumns(row, conditions); found != nil {
				if len(row) > len(header) {
					separator, offset, header, columns = candidate, trial.InputOffset(), row, found
				}
				break
			}
		}
	}
	if header == nil {
		return nil, nil, nil, errors.New("no row near the top names every column that the conditions do")
	}
	text := ends(buffered)
	var above bytes.Buffer
	if _, err = io.CopyN(&above, text, offset); err != nil {
		return nil, nil, nil, err
	}
	// Empty lines, which are passed over, keep the line numbers right.
	rows = csv.NewReader(io.MultiReader(strings.NewReader(strings.Repeat("\n", bytes.Count(above.Bytes(), []byte("\n")))), text))
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	return rows, header, columns, nil
}

func findColumns(row []string, conditions []condition) (columns []int) {
	for _, c := range conditions {
		i := slices.Index(row, c.column)
		if i < 0 {
			i = slices.IndexFunc(row, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), c.column) })
		}
		if i < 0 {
			return nil
		}
		columns = append(columns, i)
	}
	return columns
}

// crToLF is for a file whose lines end in CR alone.
type crToLF struct{ from io.Reader }

func (r crToLF) Read(b []byte) (int, error) {
	n, err := r.from.Read(b)
	copy(b, bytes.ReplaceAll(b[:n], []byte("\r"), []byte("\n")))
	return n, err
}
