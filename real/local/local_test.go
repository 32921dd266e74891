package local_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/examples"
	"github.com/howdah/howdah/real/connect"
)

// runJob runs a job on one file in a directory of its own, and returns the parts.
func runJob(ctx context.Context, dir string, options connect.Options, r mapreduce.Request, text string) (parts [][]byte, err error) {
	r.Inputs, r.Output = []string{filepath.Join(dir, "in")}, filepath.Join(dir, "out")
	if err := os.WriteFile(r.Inputs[0], []byte(text), 0o666); err != nil {
		return nil, err
	}
	err = connect.Run(ctx, options, func(c *connect.Client) (err error) {
		if r.Job == "grep" {
			_, err = examples.Grep(c, r)
		} else {
			_, err = c.Run(r)
		}
		for i := 0; i < r.Reducers && err == nil; i++ {
			parts = append(parts, nil)
			parts[i], err = fs.ReadFile(c.FileSystem(), fmt.Sprintf("%s/part-r-%05d", r.Output, i))
		}
		return err
	})
	return parts, err
}

// tally is a word count whose values are not plain, so that they are combined after sorting.
func tally(reduce bool) mapreduce.Job[string, []byte] {
	job := mapreduce.Job[string, []byte]{
		Key: mapreduce.String(), Value: mapreduce.Bytes(),
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[string, []byte]) error {
			for word := range strings.FieldsSeq(string(in.Line)) {
				out.Emit(word, []byte("|"))
			}
			return nil
		},
		Combine: func(a, b []byte) []byte { return append(a, b...) },
	}
	job.Value.Text = func(b, strokes []byte) []byte { return fmt.Append(b, len(strokes)) }
	if reduce {
		job.Reduce = func(word string, values iter.Seq[[]byte], out *mapreduce.Output) error {
			total := 0
			for range 2 { // a loop that stops early leaves the rest for the next
				for strokes := range values {
					if total += len(strokes); total == len(strokes) {
						break
					}
				}
			}
			_, err := fmt.Fprintf(out, "%s\t%d\n", word, total)
			return err
		}
	}
	return job
}

func TestJobsEqualASequentialRunUnderAnyLimits(t *testing.T) {
	jobs := examples.Catalog()
	jobs["tally"] = func(params []string) (mapreduce.Definition, error) { return tally(len(params) > 0), nil }
	pieces := []string{" ", " ", "\t", "\n", "\n", "\r\n", "a", "b", "\x00", "\xe9", "1234567", strings.Repeat("long", 40)}
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Repeat(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 300).Draw(r, "text"), ""), rapid.IntRange(1, 8).Draw(r, "times"))
		lines, _ := checker.Lines("in", []byte(text))
		request := rapid.SampledFrom([]mapreduce.Request{
			{Job: "wordcount"}, {Job: "sort"}, {Job: "tally"}, {Job: "tally", Params: []string{"reduce"}}, {Job: "grep", Params: []string{`a+\s?b*`}},
		}).Draw(r, "job")
		want := checker.WordCount(lines)
		switch request.Reducers = rapid.IntRange(1, 4).Draw(r, "reducers"); request.Job {
		case "sort":
			want = checker.Sort(lines)
		case "grep":
			want = checker.Grep(lines, regexp.MustCompile(request.Params[0]))
		}
		parts, err := runJob(t.Context(), t.TempDir(), connect.Options{Jobs: jobs, Settings: []string{
			"mapreduce.task.io.sort.mb=" + rapid.SampledFrom([]string{"1KiB", "100"}).Draw(r, "buffer"),
			"mapreduce.task.io.sort.factor=" + rapid.SampledFrom([]string{"2", "100"}).Draw(r, "factor"),
			fmt.Sprint("mapreduce.input.fileinputformat.split.maxsize=", 1+len(text)/rapid.IntRange(1, 5).Draw(r, "splits")),
		}}, request, text)
		if err := errors.Join(err, want.Check("out", parts)); err != nil {
			r.Fatal(err)
		}
	})
}

func TestManyDistinctKeysOutgrowTheTable(t *testing.T) {
	var b strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&b, "%0*d\n", 10+i%3*5, i*7919%40_000)
	}
	lines, _ := checker.Lines("in", []byte(b.String()))
	for _, buffer := range []string{"300KiB", "100MiB"} {
		options := connect.Options{Jobs: examples.Catalog(), Settings: []string{"mapreduce.task.io.sort.mb=" + buffer}}
		parts, err := runJob(t.Context(), t.TempDir(), options, mapreduce.Request{Job: "wordcount", Reducers: 2}, b.String())
		if err := errors.Join(err, checker.WordCount(lines).Check("out", parts)); err != nil {
			t.Error(err)
		}
	}
}

func TestAJobThatFailsOrIsInterruptedLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	for _, c := range []struct {
		want string
		fail func(*mapreduce.Job[string, []byte])
	}{
		{"in, at byte ", func(job *mapreduce.Job[string, []byte]) {
			job.Map = func(mapreduce.Record, *mapreduce.Emitter[string, []byte]) error { return errors.New("no good") }
		}},
		{"panic: boom", func(job *mapreduce.Job[string, []byte]) {
			job.Reduce = func(string, iter.Seq[[]byte], *mapreduce.Output) error { panic("boom") }
		}},
		{"canceled", func(job *mapreduce.Job[string, []byte]) {
			job.Map = func(mapreduce.Record, *mapreduce.Emitter[string, []byte]) error {
				interrupt()
				return nil
			}
		}},
	} {
		dir, job := t.TempDir(), tally(false)
		t.Setenv("TMPDIR", scratch)
		c.fail(&job)
		jobs := mapreduce.Catalog{"job": func([]string) (mapreduce.Definition, error) { return job, nil }}
		_, err := runJob(ctx, dir, connect.Options{Jobs: jobs}, mapreduce.Request{Job: "job", Reducers: 2}, strings.Repeat("a b\n", 1<<20))
		beside, _ := os.ReadDir(dir)
		if temporary, _ := os.ReadDir(scratch); err == nil || !strings.Contains(err.Error(), c.want) || len(beside) != 1 || len(temporary) != 0 {
			t.Errorf("want %q; got %.200v, and it left %v and %v", c.want, err, beside, temporary)
		}
	}
}
