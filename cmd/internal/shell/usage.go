package shell

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/fs"
)

// humanSize prints a size as Hadoop does: 512, 1 K, 1.5 K.
func humanSize(n int64, decimals int) string {
	switch {
	case n < 0:
		return "-" + humanSize(-n, decimals)
	case n < 1024:
		return strconv.FormatInt(n, 10)
	}
	for unit, letter := int64(1024), 0; ; unit, letter = unit*1024, letter+1 {
		text := strconv.FormatFloat(float64(n)/float64(unit)*(1+1e-15), 'f', decimals, 64) // a half is rounded up
		if n%unit == 0 {
			text = strconv.FormatInt(n/unit, 10)
		}
		if n/unit < 1024 && !strings.HasPrefix(text, "1024") {
			return fmt.Sprintf("%s %c", text, "KMGTPE"[letter])
		}
	}
}

// bytesText prints a size as Hadoop's reports do: 512 B, 1.50 KB.
func bytesText(n int64) string {
	if n < 1024 {
		return fmt.Sprint(n, " B")
	}
	return humanSize(n, 2) + "B"
}

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

// size follows -h.
func (s *shell) size(n int64) string {
	if s.has("-h") {
		return humanSize(n, 1)
	}
	return strconv.FormatInt(n, 10)
}

// printTable aligns the first so many columns to the left, and the rest to the right.
func (s *shell) printTable(rows [][]string, left int) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			if i >= left {
				row[i] = fmt.Sprintf("%*s", widths[i], cell)
			} else if i < len(row)-1 {
				row[i] = fmt.Sprintf("%-*s", widths[i], cell)
			}
		}
		s.printf("%s\n", strings.Join(row, "  "))
	}
}

func (s *shell) du(operands []string) {
	var rows [][]string
	add := func(m match, known *fs.Summary) (err error) {
		total := fs.Summary{Size: m.Size, Space: m.Size * int64(m.Replication)}
		if known != nil {
			total = *known
		} else if m.IsDir() || m.Open || m.Coding != "" {
			total, err = m.system.Summarize(m.Path)
		}
		if err == nil {
			rows = append(rows, []string{s.size(total.Size), s.size(total.Space), m.shown()})
		}
		return err
	}
	s.each(orHome(operands), func(m match) error {
		if s.has("-s") || !m.IsDir() {
			return add(m, nil)
		}
		children, err := m.children()
		isDir := func(i int) bool { return children[i].IsDir() && s.clustered(m.location) }
		for i, known := range ahead(s, len(children), isDir, func(i int) (*fs.Summary, int) {
			if total, err := s.HDFS.Summarize(children[i].Path); err == nil {
				return &total, 0
			}
			return nil, 0
		}) {
			if !s.stopped {
				s.check(add(children[i], known))
			}
		}
		return err
	})
	if s.has("-v") && len(rows) > 0 {
		rows = append([][]string{{"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"}}, rows...)
	}
	s.printTable(rows, 3)
}

func (s *shell) df(operands []string) {
	rows := [][]string{{"Filesystem", "Size", "Used", "Available", "Use%"}}
	if len(operands) == 0 {
		operands = []string{"/"}
	}
	s.each(operands, func(m match) error {
		space, err := m.system.Space(m.Path)
		if err == nil {
			name := map[bool]string{true: "file:///", false: "hdfs:///"}[m.system == s.Local]
			rows = append(rows, []string{name, s.size(space.Capacity), s.size(space.Used), s.size(space.Free), fmt.Sprintf("%.0f%%", percent(space.Used, space.Capacity))})
		}
		return err
	})
	if len(rows) > 1 {
		s.printTable(rows, 1)
	}
}

func (s *shell) count(operands []string) {
	row := func(quotas [4]string, totals [3]string, name string) {
		if s.has("-q") || s.has("-u") {
			s.printf("%12s %15s %15s %15s ", quotas[0], quotas[1], quotas[2], quotas[3])
		}
		if !s.has("-u") {
			s.printf("%12s %12s %18s ", totals[0], totals[1], totals[2])
		}
		s.printf("%s\n", name)
	}
	if s.has("-v") {
		row([4]string{"QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"}, [3]string{"DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE"}, "PATHNAME")
	}
	s.each(orHome(operands), func(m match) error {
		t, err := m.system.Summarize(m.Path)
		if err != nil {
			return err
		}
		quotas := [4]string{"none", "inf", "none", "inf"}
		if t.NameQuota != fs.NoQuota {
			quotas[0], quotas[1] = s.size(t.NameQuota), s.size(t.NameQuota-t.Directories-t.Files)
		}
		if t.SpaceQuota != fs.NoQuota {
			quotas[2], quotas[3] = s.size(t.SpaceQuota), s.size(t.SpaceQuota-t.Space)
		}
		row(quotas, [3]string{s.size(t.Directories), s.size(t.Files), s.size(t.Size)}, m.shown())
		return nil
	})
}
