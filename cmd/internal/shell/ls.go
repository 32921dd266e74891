package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/howdah/howdah/core/fs"
)

// columns are the widths of a listing. As in Hadoop, they only grow.
type columns struct{ replication, owner, group, policy, size int }

func (s *shell) ls(operands []string) {
	widths := &columns{replication: 3, size: 10}
	s.each(orHome(operands), func(m match) error {
		if m.IsDir() && !s.has("-d") {
			return s.listDirectory(m.children, widths)
		}
		widths.fit(m)
		s.printRow(m, widths)
		return nil
	})
}

func (s *shell) listDirectory(list func() ([]match, error), widths *columns) error {
	children, err := list()
	if err != nil {
		return err
	}
	if len(children) > 0 && !s.has("-R") && !s.has("-C") {
		fmt.Fprintf(s.out, "Found %d items\n", len(children))
	}
	slices.SortStableFunc(children, s.order)
	for _, child := range children {
		widths.fit(child)
	}
	for i, list := range s.descend(children, s.has("-R")) {
		if s.printRow(children[i], widths); children[i].IsDir() && s.has("-R") && !s.stopped {
			s.check(s.listDirectory(list, widths))
		}
	}
	return nil
}

func (s *shell) order(a, b match) int {
	if s.has("-r") {
		a, b = b, a
	}
	switch {
	case s.has("-t"):
		return s.timeOf(b).Compare(s.timeOf(a))
	case s.has("-S"):
		return cmp.Compare(b.Size, a.Size)
	}
	return cmp.Compare(a.Path, b.Path)
}

func (s *shell) timeOf(m match) time.Time {
	if s.has("-u") {
		return m.Accessed
	}
	return m.Modified
}

// policy is how a file is kept safe.
func policy(m match) string {
	if m.Coding == fs.NoCoding || m.Coding == "" && !m.IsDir() {
		return "Replicated"
	}
	return m.Coding
}

// replicas is 1 for a coded file, as in Hadoop.
func replicas(m match) string {
	if m.Coding != "" && !m.IsDir() {
		return "1"
	}
	return strconv.Itoa(m.Replication)
}

func (c *columns) fit(m match) {
	c.owner, c.group = max(c.owner, len(m.Owner)), max(c.group, len(m.Group))
	c.policy, c.size = max(c.policy, len(policy(m))), max(c.size, len(strconv.FormatInt(m.Size, 10)))
}

func (s *shell) printRow(m match, widths *columns) {
	name := m.shown()
	if s.has("-q") {
		name = strings.Map(func(r rune) rune {
			if unicode.IsGraphic(r) {
				return r
			}
			return '?'
		}, name)
	}
	if s.has("-C") {
		fmt.Fprintln(s.out, name)
		return
	}
	replication := replicas(m)
	if m.IsDir() {
		replication = "-"
	}
	if s.printf("%s%-1s%*s %-*s %-*s ", fs.ModeString(m.Mode), map[bool]string{true: "+"}[m.ACL], widths.replication, replication, widths.owner, m.Owner, widths.group, m.Group); s.has("-e") {
		s.printf("%-*s ", widths.policy, policy(m))
	}
	s.printf("%*s %s %s\n", widths.size, s.size(m.Size), s.timeOf(m).Local().Format("2006-01-02 15:04"), name)
}
