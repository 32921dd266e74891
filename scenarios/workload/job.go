package workload

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/examples"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/scenarios/param"
)

// resubmitAfter is how long a client waits before it runs a job again that faults made fail.
const resubmitAfter = 5 * time.Second

// Job describes a job for JobKind.
type Job struct {
	// Name is the workload's, and the job's in the catalog.
	Name, Help string
	// Params are added to those that every job has.
	Params []param.Param
	// Input, if InputName is set, is the job's text in place of what the scenario gives.
	InputName string
	Input     []byte
	// Files are its side files.
	Files map[string][]byte
	// Expect returns what a sequential run on these lines writes.
	Expect func(params param.Values, lines []string) checker.Output
	// Counters, if set, judges those of a run that succeeded.
	Counters func(lines []string, counters mapreduce.Counters) error
	// Named are the job's other outputs, whose lines count with those of its parts.
	Named []string
	// Parts is what the names of those begin with, if not "part-r-". MapOnly says that there is one for each map.
	Parts   string
	MapOnly bool
	// Run, if set, is called in place of the runner's own.
	Run func(c *Client, params param.Values, request mapreduce.Request) (mapreduce.Status, error)
	// Unreal is as for a Workload.
	Unreal string
	// Prepare, if set, may change the rest for one run.
	Prepare func(*Job, Spec) error
}

// CheckCounters names the violation of a job whose counters are wrong.
const CheckCounters = "job-counters"

func readsEachLineOnce(lines []string, counters mapreduce.Counters) error {
	if counters.InputRecords != int64(len(lines)) {
		return fmt.Errorf("the job counts %d records, and its input has %d", counters.InputRecords, len(lines))
	}
	return nil
}

func wordCountKind() Kind {
	return JobKind(Job{Name: "wordcount", Help: "The wordcount example; its output must equal a sequential count", Counters: readsEachLineOnce,
		Expect: func(_ param.Values, lines []string) checker.Output { return checker.WordCount(lines) }})
}

func sortKind() Kind {
	return JobKind(Job{Name: "sort", Help: "The sort example; its output must equal a sequential sort", Counters: readsEachLineOnce,
		Expect: func(_ param.Values, lines []string) checker.Output { return checker.Sort(lines) }})
}

func grepKind() Kind {
	return JobKind(Job{
		Name: "grep", Help: "The grep example, which is two jobs; its output must equal a sequential search", Counters: readsEachLineOnce,
		Params: []param.Param{{Name: "pattern", Default: `[bdk]a\w*`, Check: param.Checks(regexp.Compile), Help: "the regular expression"}},
		Expect: func(params param.Values, lines []string) checker.Output {
			return checker.Grep(lines, regexp.MustCompile(params["pattern"]))
		},
		Run: func(c *Client, params param.Values, request mapreduce.Request) (mapreduce.Status, error) {
			request.Params = []string{params["pattern"]}
			return examples.Grep(c.Cluster, request)
		},
	})
}

// JobKind returns a workload that uploads text, runs a job on it until the job succeeds, and checks its output.
func JobKind(job Job) Kind {
	return Kind{
		Name: job.Name, Help: job.Help,
		Params: slices.Concat(inputParams(), placeParams(), queueParams(), []param.Param{
			codingParam(),
			{Name: "reducers", Default: "3", Check: param.Int("", 1, 10_000), Help: "the number of part files"},
			{Name: "start", Default: "0s", Check: param.Checks(param.ParseDuration), Help: "when it is submitted"},
			{Name: "times", Default: "1", Check: param.Int("", 1, 100_000), Help: "how often it is run, one after another"},
			{Name: "every", Default: "0s", Check: param.Checks(param.ParseDuration), Help: "the least time from one of those to the next"},
			{Name: "kill-after", Check: param.Checks(param.ParseDuration), Help: "kill the first try after this long"},
		}, job.Params),
		New: func(spec Spec) (w Workload, err error) {
			j := &jobRun{Job: job, params: spec.Params}
			if j.input, err = newJobInput(spec, job.InputName, job.Input); err != nil {
				return w, &param.Error{Name: "input", Cause: err}
			}
			if job.Prepare != nil {
				err = job.Prepare(&j.Job, spec)
			}
			if spec.Params.Word("from") == "bucket" || spec.Params.Word("to") == "bucket" {
				j.Unreal = "the simulated bucket"
			}
			return Workload{Unreal: j.Unreal, Setup: coded(spec.Params, j.upload), Run: j.run, Verify: j.verify}, err
		},
	}
}

type jobRun struct {
	Job
	params param.Values
	input  *jobInput
	tries  []try
}

type try struct {
	output string
	// ended says that the job was seen to fail or be killed.
	succeeded, ended bool
	// stranded says that faults destroyed the secrets without which its output cannot be removed.
	stranded bool
}

func (j *jobRun) upload(c *Client) error {
	err := j.input.upload(c)
	for name, contents := range env.Sorted(j.Files) {
		err = errors.Join(err, fs.WriteFile(c.Cluster.HDFS, sideFile(c, name), contents, fs.CreateOptions{}))
	}
	return err
}

func sideFile(c *Client, name string) string { return path.Join(c.Dir, "side-"+name) }

// doomed reports whether faults have destroyed something that the job reads.
func (j *jobRun) doomed(c *Client) bool {
	return c.Excused(j.input.path(c)) || slices.ContainsFunc(env.SortedKeys(j.Files), func(name string) bool { return c.Excused(sideFile(c, name)) })
}

func (j *jobRun) run(c *Client) (err error) {
	for i := 0; i < j.params.Int("times") && err == nil; i++ {
		err = j.runOnce(c, j.params.Duration("start")+time.Duration(i)*j.params.Duration("every"))
	}
	return err
}

func (j *jobRun) runOnce(c *Client, at time.Duration) error {
	for err := c.SleepUntil(at); err == nil; err = c.Sleep(resubmitAfter) {
		began, killed := c.Elapsed(), false
		t := try{output: j.place(fmt.Sprintf("%s/output-%d", c.Dir, len(j.tries)+1))}
		var (
			last    mapreduce.Status
			failure error
		)
		task := c.Spawn("job", func() {
			failure = j.submit(c, t.output, func(s mapreduce.Status) {
				last, t.stranded = s, t.stranded || j.params.Word("to") == "bucket" && s.State != "RUNNING" && c.Excused(c.Cluster.Scratch())
				c.Job(s)
			})
		})
		if len(j.tries) == 0 && j.params["kill-after"] != "" {
			c.Spawn("kill", func() {
				if killed = c.Sleep(j.params.Duration("kill-after")) == nil; killed {
					task.Cancel()
				}
			})
		}
		task.Join()
		t.succeeded, t.ended = failure == nil, last.State == "FAILED" || last.State == "KILLED"
		switch j.tries = append(j.tries, t); {
		case errors.As(failure, new(*checker.Violation)):
			return failure
		case t.succeeded || j.doomed(c):
			return nil
		case killed && (last.State == "KILLED" || errors.Is(failure, env.ErrCanceled)):
		case !c.Disturbed(began) && !c.Excused(c.Dir):
			return unexpected(failure, "%s, submitted at %v", j.Name, began)
		}
	}
	return nil
}

func (j *jobRun) submit(c *Client, output string, progress func(mapreduce.Status)) error {
	input, err := j.source(c, output, progress)
	if err != nil {
		return err
	}
	request := mapreduce.Request{
		Job: j.Name, Inputs: []string{input}, Output: output, Reducers: j.params.Int("reducers"), Settings: append(queueSettings(j.params), j.input.settings...),
		Progress: progress,
	}
	for name := range env.Sorted(j.Files) {
		request.Files = append(request.Files, mapreduce.File{Path: sideFile(c, name), Name: name, System: c.elsewhere()})
	}
	var ran mapreduce.Status
	if j.Run != nil {
		ran, err = j.Run(c, j.params, request)
	} else {
		ran, err = c.Cluster.Run(request)
	}
	if err == nil && j.Counters != nil {
		if wrong := j.Counters(j.input.lines, ran.Counters); wrong != nil {
			return checker.Violated(CheckCounters, "%s: %v", ran.ID, wrong)
		}
	}
	return err
}

// verify checks every try: one that succeeded or has a _SUCCESS has the right output, and one that
// was seen to end otherwise has none.
func (j *jobRun) verify(c *Client) error {
	for _, t := range j.tries {
		entries, err := c.Cluster.Everywhere().List(t.output)
		if err != nil && !errors.Is(err, status.NotFound) {
			return err
		}
		var names []string
		for _, entry := range entries {
			if !slices.ContainsFunc(j.Named, func(name string) bool { return strings.HasPrefix(entry.Name(), name+"-") }) {
				names = append(names, entry.Name())
			}
		}
		parts := j.params.Int("reducers")
		if j.MapOnly {
			parts = len(names) - 1
		}
		switch {
		case t.ended && err == nil && !t.stranded:
			return checker.Violated(checker.CheckJobOutput, "a job that did not succeed left %s, with %v", t.output, names)
		case (t.succeeded || slices.Contains(names, "_SUCCESS")) && !c.Excused(t.output):
			if err := cmp.Or(checker.CheckNames(t.output, names, cmp.Or(j.Parts, "part-r-"), parts), j.compare(c, t.output, entries)); err != nil {
				return err
			}
		}
		c.Checked(1)
	}
	return nil
}

func (j *jobRun) compare(c *Client, output string, entries []fs.Info) error {
	var parts [][]byte
	for _, entry := range entries {
		part, err := fs.ReadFile(c.Cluster.Everywhere(), entry.Path)
		if err != nil {
			return checker.Violated(checker.CheckJobOutput, "%s does not read back: %v", entry.Path, err)
		}
		parts = append(parts, part)
	}
	return j.Expect(j.params, j.input.lines).Check(output, parts)
}
