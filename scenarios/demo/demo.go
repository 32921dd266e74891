// Package demo counts a file's words in the simulator and on a real cluster, each under a fault,
// and compares both with a plain count. The demo command calls it.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/report"
	"github.com/howdah/howdah/scenarios/workload"
)

const (
	madeUpBytes = 1 << 20
	// blocks is about how many blocks the text is cut into, so that a fault can come in mid-job.
	blocks   = 32
	reducers = 3
)

// Count is one way of counting the words.
type Count struct {
	Words    int64 `json:"words"`
	Distinct int   `json:"distinct"`
	// Exact says that every word's count equals the plain one.
	Exact   bool    `json:"exact"`
	Seconds float64 `json:"seconds"`
}

// Result is the three counts.
type Result struct {
	Verdict   scenarios.Verdict `json:"verdict"`
	Problem   string            `json:"problem,omitempty"`
	Plain     Count             `json:"plain"`
	Simulated Count             `json:"simulated"`
	Real      Count             `json:"real"`
}

type demo struct {
	out       io.Writer
	name      string // that the text is stored under
	text      []byte
	blockSize string
	want      checker.Output
}

// Run counts a file's words, or made-up text's if there is no file, and tells what happens. An
// error means that the demo could not be run. This program must have the node command.
func Run(ctx context.Context, file string, out io.Writer) (*Result, error) {
	d := &demo{out: out, name: workload.InputName(file), text: workload.Text(1, madeUpBytes, false)}
	var err error
	if file != "" {
		if d.text, err = scenarios.ReadInput(file); err != nil {
			return nil, err
		}
	}
	began := time.Now()
	lines, err := checker.Lines(file, d.text)
	if err != nil {
		return nil, err
	}
	d.want, d.blockSize = checker.WordCount(lines), strconv.Itoa(max(len(d.text)/blocks/512+1, 2)*512)
	r := &Result{Verdict: scenarios.Pass, Plain: tally(d.want.Lines, true, began)}
	fmt.Fprintf(out, "Counting the words of %s (%d bytes).\n", cmp.Or(file, "made-up text"), len(d.text))
	fmt.Fprintln(out, "\n1. In the simulator, on 3 masters and 9 workers, while a rack loses power")
	simulatedErr := d.count(&r.Simulated, func() ([][]byte, error) { return d.simulate(ctx) })
	fmt.Fprintln(out, "\n2. On a real cluster of 3 masters and 4 workers over QUIC, while a worker is killed")
	realErr := d.count(&r.Real, func() ([][]byte, error) { return d.runForReal(ctx) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err := errors.Join(simulatedErr, realErr); err != nil {
		r.Verdict, r.Problem = scenarios.Fail, err.Error()
	}
	d.summarize(r)
	return r, nil
}

func (d *demo) count(into *Count, run func() ([][]byte, error)) error {
	began := time.Now()
	parts, err := run()
	if err == nil {
		err = d.want.Check("the output", parts)
	}
	*into = tally(strings.FieldsFunc(string(bytes.Join(parts, nil)), func(r rune) bool { return r == '\n' }), err == nil, began)
	return err
}

func occurrences(line string) int64 {
	n, _ := strconv.ParseInt(line[strings.LastIndexByte(line, '\t')+1:], 10, 64) // a wrong line fails the comparison
	return n
}

func tally(lines []string, exact bool, began time.Time) Count {
	c := Count{Distinct: len(lines), Exact: exact, Seconds: time.Since(began).Seconds()}
	for _, line := range lines {
		c.Words += occurrences(line)
	}
	return c
}

func readParts(system fs.FileSystem, dir string) ([][]byte, error) {
	files, err := fs.Glob(system, path.Join(dir, "part-*"))
	parts := make([][]byte, len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		parts[i], err = fs.ReadFile(system, files[i].Path)
	}
	return parts, err
}

func (d *demo) simulate(ctx context.Context) (parts [][]byte, err error) {
	kind := workload.JobKind(workload.Job{
		Name: "wordcount", InputName: d.name, Input: d.text,
		Expect: func(param.Values, []string) checker.Output { return d.want },
		Run: func(c *workload.Client, _ param.Values, request mapreduce.Request) (mapreduce.Status, error) {
			status, err := c.Cluster.Run(request)
			if err == nil {
				parts, err = readParts(c.Cluster.HDFS, request.Output)
			}
			return status, err
		},
	})
	result, err := scenarios.Run(&scenarios.Scenario{
		Name: "demo", Cluster: scenarios.Cluster{Racks: 3, WorkersPerRack: 3, Masters: []string{"rack-1", "rack-2", "rack-3"}},
		Settings:  param.Values{"dfs.blocksize": d.blockSize, "sim.task.bytes-per-second": d.blockSize},
		Workloads: []scenarios.Workload{{Kind: kind.Name, Params: param.Values{"reducers": strconv.Itoa(reducers)}}},
		Faults: []scenarios.Fault{{
			Kind: "power-off", Params: param.Values{"node": "rack-2"}, When: "job.maps-done >= 50%",
			For: param.Range[time.Duration]{Low: 5 * time.Minute, High: 5 * time.Minute},
		}},
	}, scenarios.Options{Extensions: scenarios.Extensions{Workloads: []workload.Kind{kind}}, Seed: 1, Stop: ctx.Done()})
	if err != nil {
		return nil, err
	}
	for _, moment := range result.Timeline.Story {
		d.tell(moment.At, "%s", moment.Text)
	}
	if result.Verdict != scenarios.Pass {
		return parts, result.Violation
	}
	return parts, nil
}

func (d *demo) tell(at time.Duration, format string, args ...any) {
	fmt.Fprintf(d.out, "  %10s  %s\n", report.Clock(at), fmt.Sprintf(format, args...))
}

func (d *demo) runForReal(ctx context.Context) (parts [][]byte, err error) {
	dir, err := os.MkdirTemp("", "howdah-demo-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	began := time.Now()
	up, err := cluster.Up(ctx, filepath.Join(dir, "cluster"), cluster.Shape{Workers: 4}, []string{
		"dfs.blocksize=" + d.blockSize, "yarn.nm.liveness-monitor.expiry-interval-ms=3s",
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, up.Down()) }()
	nodes, _, err := up.Processes()
	if err != nil {
		return nil, err
	}
	d.tell(time.Since(began), "%d processes are ready", len(nodes))
	victim, killed := nodes[len(nodes)-1], errors.New("the job ended before a worker could be killed")
	err = connect.Run(ctx, connect.Options{Cluster: up.Dir}, func(c *connect.Client) error {
		if err := fs.WriteFile(c.HDFS, "/"+d.name, d.text, fs.CreateOptions{}); err != nil {
			return err
		}
		d.tell(time.Since(began), "the text is stored, with three synced replicas of each block")
		status, err := c.Run(mapreduce.Request{Job: "wordcount", Inputs: []string{"/" + d.name}, Output: "/counts", Reducers: reducers, Progress: func(s mapreduce.Status) {
			if victim.PID != 0 && s.State == "RUNNING" && (s.MapsDone > 0 || s.Maps < blocks/2) {
				killed, victim.PID = syscall.Kill(victim.PID, syscall.SIGKILL), 0
				d.tell(time.Since(began), "kill -9 %s, with %d of %d maps done", victim.Name, s.MapsDone, s.Maps)
			}
		}})
		if err = cmp.Or(err, killed); err != nil {
			return err
		}
		d.tell(time.Since(began), "wordcount has succeeded, after %d failed attempts", status.Counters.FailedAttempts)
		parts, err = readParts(c.HDFS, "/counts")
		return err
	})
	return parts, err
}

func (d *demo) summarize(r *Result) {
	fmt.Fprintf(d.out, "\n  %-14s %10s %10s\n", "", "words", "distinct")
	for i, c := range []Count{r.Plain, r.Simulated, r.Real} {
		remark := map[bool]string{true: "every count equals the plain one", false: "DIFFERS"}[c.Exact]
		if i == 0 {
			remark = ""
		}
		row := fmt.Sprintf("  %-14s %10d %10d  %s", []string{"plain count", "simulator", "real cluster"}[i], c.Words, c.Distinct, remark)
		fmt.Fprintln(d.out, strings.TrimRight(row, " "))
	}
	common := slices.SortedStableFunc(slices.Values(d.want.Lines), func(a, b string) int { return cmp.Compare(occurrences(b), occurrences(a)) })
	for i, line := range common[:min(len(common), 5)] {
		common[i] = fmt.Sprintf("%.30q %d", line[:strings.LastIndexByte(line, '\t')], occurrences(line))
	}
	if len(common) > 0 {
		fmt.Fprintf(d.out, "\nMost common: %s\n", strings.Join(common[:min(len(common), 5)], ", "))
	}
}
