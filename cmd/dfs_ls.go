package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// columns are the widths of a listing. As in Hadoop, they only grow.
type columns struct{ replication, owner, group, size int }

func (s *shell) ls(operands []string) {
	if len(operands) == 0 {
		operands = []string{"."}
	}
	widths := &columns{replication: 3, size: 10}
	s.each(operands, func(m match) error {
		if m.IsDir() && !s.flags["-d"] {
			return s.listDirectory(m, widths)
		}
		widths.fit(m)
		s.printRow(m, widths)
		return nil
	})
}

func (s *shell) listDirectory(dir match, widths *columns) error {
	infos, err := dir.system.List(dir.Path)
	if err != nil {
		return err
	}
	children := dir.matches(infos)
	if len(children) > 0 && !s.flags["-R"] && !s.flags["-C"] {
		fmt.Fprintf(s.out, "Found %d items\n", len(children))
	}
	slices.SortStableFunc(children, s.order)
	for _, child := range children {
		widths.fit(child)
	}
	for _, child := range children {
		if s.printRow(child, widths); child.IsDir() && s.flags["-R"] && !s.stopped {
			s.check(s.listDirectory(child, widths))
		}
	}
	return nil
}

func (s *shell) order(a, b match) int {
	if s.flags["-r"] {
		a, b = b, a
	}
	switch {
	case s.flags["-t"]:
		return b.Modified.Compare(a.Modified)
	case s.flags["-S"]:
		return cmp.Compare(b.Size, a.Size)
	}
	return cmp.Compare(a.Path, b.Path)
}

func (c *columns) fit(m match) {
	c.owner, c.group = max(c.owner, len(m.Owner)), max(c.group, len(m.Group))
	c.size = max(c.size, len(strconv.FormatInt(m.Size, 10)))
}

func (s *shell) printRow(m match, widths *columns) {
	name := m.shown()
	if s.flags["-q"] {
		name = strings.Map(func(r rune) rune {
			if unicode.IsGraphic(r) {
				return r
			}
			return '?'
		}, name)
	}
	if s.flags["-C"] {
		fmt.Fprintln(s.out, name)
		return
	}
	kind, replication, size := "-", strconv.Itoa(m.Replication), strconv.FormatInt(m.Size, 10)
	if m.IsDir() {
		kind, replication = "d", "-"
	}
	if s.flags["-h"] {
		size = humanSize(m.Size)
	}
	fmt.Fprintf(s.out, "%s%s %*s %-*s %-*s %*s %s %s\n", kind, m.Mode.Perm().String()[1:], widths.replication, replication,
		widths.owner, m.Owner, widths.group, m.Group, widths.size, size, m.Modified.Local().Format("2006-01-02 15:04"), name)
}

// humanSize prints a size as Hadoop does: 512, 1 K, 1.5 K.
func humanSize(n int64) string {
	if n < 1024 {
		return strconv.FormatInt(n, 10)
	}
	unit, letter := int64(1024), 0
	for ; float64(n)/float64(unit) >= 1023.95; letter++ {
		unit *= 1024
	}
	if n%unit == 0 {
		return fmt.Sprintf("%d %c", n/unit, "KMGTPE"[letter])
	}
	return fmt.Sprintf("%.1f %c", float64(n)/float64(unit), "KMGTPE"[letter])
}
