package experiment

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/howdah/howdah/real/yamltree"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/internal/shelf"
	"github.com/howdah/howdah/scenarios/table"
)

var (
	// remarks heads a column that is for people.
	remarks = regexp.MustCompile(`^(remarks?|notes?|comments?)$`)
	// pointZero is how data frames write the whole numbers of a column that has an empty cell.
	pointZero = regexp.MustCompile(`^(\d+)\.0$`)
)

// readCases reads a table whose header has "case" and keys. An empty cell leaves its key alone.
func (l *loader) readCases(name string) error {
	file, err := shelf.Read(name)
	if err != nil {
		return err
	} else if len(file) > yamltree.MaxBytes {
		return fmt.Errorf("%s has more than %d MiB", name, yamltree.MaxBytes>>20)
	}
	rows, err := table.Read(name, file, 2)
	names := func(cell string) bool { return yamltree.Normalize(cell) == caseFactor }
	top := slices.IndexFunc(rows, func(r table.Row) bool { return len(r.Cells) > 1 && slices.ContainsFunc(r.Cells, names) })
	if err == nil && (top < 0 || top == len(rows)-1) {
		err = fmt.Errorf("%s needs a header with the column %q, and a row for each", name, caseFactor)
	}
	if err != nil {
		return err
	}
	seen, header := map[string]bool{"": true}, rows[top].Cells
	for _, row := range rows[top+1:] {
		var c Case
		for i, cell := range row.Cells {
			if cell == "" {
				continue
			} else if i >= len(header) || header[i] == "" {
				return fmt.Errorf("%s:%d: %.40q is in a column that has no header", name, row.Line, cell)
			}
			switch key := yamltree.Normalize(header[i]); {
			case key == caseFactor:
				c.Name = yamltree.Normalize(cell)
			case !remarks.MatchString(key):
				c.Set = append(c.Set, Pair{key, scenarios.Anchored(key, pointZero.ReplaceAllString(cell, "$1"), filepath.Dir(name))})
			}
		}
		if table.Total(c.Name) {
			continue
		} else if seen[c.Name] {
			return fmt.Errorf("%s:%d: a case needs a name of its own", name, row.Line)
		}
		l.Cases, seen[c.Name] = append(l.Cases, c), true
	}
	return nil
}
