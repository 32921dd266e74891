package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/goccy/go-yaml"
)

//go:embed wide.yaml
var wideShapes []byte

// rowLimit bounds one script.
const rowLimit = 15 * time.Minute

// wideShape is one kind of input, and the work that is timed on it in turn.
type wideShape struct {
	Shape string
	Size  int
	// PeerOnlySmall is for an input that takes the peer very long to store.
	PeerOnlySmall bool `yaml:"peer-only-small"`
	Make          string
	Rows          []*wideRow
}

type wideRow struct {
	Via, Work string
	Run, Peer string
	// At a tenth of the size, and at the size. A time is 0 if it was not taken.
	ours, theirs [2]float64
	printed      string
	shape        *wideShape
}

// ratio returns how many times as fast as the peer it was, at the size where that is least.
func (r *wideRow) ratio() float64 {
	worst := math.Inf(1)
	for i := range r.ours {
		if r.ours[i] > 0 && r.theirs[i] > 0 {
			worst = min(worst, r.theirs[i]/r.ours[i])
		}
	}
	return worst
}

func (b *bench) wide() error {
	var shapes []*wideShape
	if err := yaml.UnmarshalWithOptions(wideShapes, &shapes, yaml.Strict()); err != nil {
		return err
	}
	var rows []*wideRow
	for _, shape := range shapes {
		for scale := 0; (scale == 0 || scale == 1 && !b.tenth) && strings.Contains(shape.Shape, b.shape); scale++ {
			if err := b.runShape(shape, scale); err != nil {
				return fmt.Errorf("%s: %w", shape.Shape, err)
			}
		}
		for _, row := range shape.Rows {
			if row.shape = shape; row.ours[0] > 0 {
				rows = append(rows, row)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b *wideRow) int {
		return cmp.Or(cmp.Compare(a.ratio(), b.ratio()), cmp.Compare(b.ours[1], a.ours[1]))
	})
	fmt.Println("\nEvery interface, in seconds of one whole command, the worst ratio first. Howdah: 3 masters, 3 replicas, the same-host lane, everything synced. HDFS: nothing synced")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  INPUT\tVIA\tWORK\tA TENTH\tWHOLE\tGROWTH\tPEER, A TENTH\tWHOLE\tRATIO")
	for _, r := range rows {
		cell := func(n float64, format string) string {
			return map[bool]string{true: fmt.Sprintf(format, n)}[n > 0 && !math.IsInf(n, 1)]
		}
		fmt.Fprintf(table, "  %d %s\t%s\t%s\t%.2f\t%s\t%s\t%s\t%s\t%s\n", r.shape.Size, r.shape.Shape, r.Via, r.Work,
			r.ours[0], cell(r.ours[1], "%.2f"), cell(r.ours[1]/r.ours[0], "%.1f"), cell(r.theirs[0], "%.2f"), cell(r.theirs[1], "%.2f"), cell(r.ratio(), "%.1fx"))
	}
	return table.Flush()
}

// runShape times the rows at one size, on Howdah and then on the peer.
func (b *bench) runShape(shape *wideShape, scale int) (err error) {
	self, failure := os.Executable()
	howdah, err := filepath.Abs(b.howdah)
	dir := b.path("wide")
	if err = errors.Join(err, failure, os.MkdirAll(filepath.Join(dir, "bin"), 0o777), os.Symlink(howdah, filepath.Join(dir, "bin", "howdah"))); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s := scripts{dir, []string{
		fmt.Sprint("N=", []int{shape.Size / 10, shape.Size}[scale]), "PATH=" + filepath.Join(dir, "bin") + ":" + os.Getenv("PATH"),
		"OUT=" + filepath.Join(dir, "out"), "PEER=" + b.peer, "TEXT=" + self + " text", "LC_ALL=C", "HOWDAH_CLUSTER=", "HOWDAH_CREDENTIAL=",
	}}
	if _, _, err := s.run(shape.Make); err != nil {
		return err
	}
	err = b.withInterfaces(dir, func(variables []string) error {
		return s.with(append(variables, "FILL="+self+" fill howdah")...).timeOurs(shape, scale)
	})
	if err != nil || b.peer == "" || scale == 1 && shape.PeerOnlySmall || !slices.ContainsFunc(shape.Rows, func(r *wideRow) bool { return r.Peer != "" }) {
		return err
	}
	return b.withHDFS(nil, func(address string) error {
		var port int
		host, digits, _ := strings.Cut(strings.TrimPrefix(address, "hdfs://"), ":")
		_, _ = fmt.Sscan(digits, &port) // if it is not one, the scripts say so
		return s.with("HDFS="+address, "FS="+b.peer+" dfs -fs "+address, fmt.Sprintf("WEB=http://%s:%d/webhdfs/v1", host, port+1),
			fmt.Sprintf("FILL=%s fill %s:%d", self, host, port)).timeTheirs(shape, scale)
	})
}

// scripts runs those of one shape.
type scripts struct {
	dir       string
	variables []string
}

func (s scripts) with(variables ...string) scripts {
	return scripts{s.dir, slices.Concat(s.variables, variables)}
}

func (s scripts) run(script string) (printed string, seconds float64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), rowLimit)
	defer cancel()
	var output, said strings.Builder
	command := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-ec", script)
	command.Dir, command.Env, command.Stdout, command.Stderr = s.dir, append(os.Environ(), s.variables...), &output, &said
	syscall.Sync() // nobody pays for another's writes
	began := time.Now()
	if err = command.Run(); err != nil {
		err = fmt.Errorf("%s: %w: %s", script, err, said.String()[max(said.Len()-2000, 0):])
	}
	return output.String(), time.Since(began).Seconds(), errors.Join(err, os.RemoveAll(filepath.Join(s.dir, "out")))
}

func (s scripts) timeOurs(shape *wideShape, scale int) (err error) {
	for _, row := range shape.Rows {
		if s.lacks(row.Run) {
			continue
		}
		script := row.Run
		if row.Via == "local" {
			script = "HOWDAH_CLUSTER=; " + script
		}
		if row.printed, row.ours[scale], err = s.run(script); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s, %s: %s %s: %.2f s\n", s.variables[0], shape.Shape, row.Via, row.Work, row.ours[scale])
	}
	return nil
}

// lacks reports whether a script needs the mount or Hadoop's shell, and this host has none.
func (s scripts) lacks(script string) bool {
	return slices.ContainsFunc([]string{"MOUNT", "JAVA"}, func(name string) bool {
		return strings.Contains(script, "$"+name) && !slices.ContainsFunc(s.variables, func(v string) bool { return strings.HasPrefix(v, name+"=") })
	})
}

func (s scripts) timeTheirs(shape *wideShape, scale int) error {
	for _, row := range shape.Rows {
		script := strings.Replace(row.Peer, "same", row.Run, 1)
		if script == "" || row.ours[scale] == 0 {
			continue
		}
		printed, seconds, err := s.run(script)
		if row.theirs[scale] = seconds; err != nil {
			return err
		} else if printed != row.printed {
			return fmt.Errorf("%s printed %.200q, and Howdah %.200q", script, printed, row.printed)
		}
		fmt.Fprintf(os.Stderr, "%s, %s: the peer's %s %s: %.2f s\n", s.variables[0], shape.Shape, row.Via, row.Work, seconds)
	}
	return nil
}
