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
	// Expect returns what a sequential run on these lines writes.
	Expect func(params param.Values, lines []string) checker.Output
	// Run, if set, is called in place of the runner's own.
	Run func(c *Client, params param.Values, request mapreduce.Request) (mapreduce.Status, error)
}

func wordCountKind() Kind {
	return JobKind(Job{Name: "wordcount", Help: "The wordcount example; its output must equal a sequential count",
		Expect: func(_ param.Values, lines []string) checker.Output { return checker.WordCount(lines) }})
}

func sortKind() Kind {
	return JobKind(Job{Name: "sort", Help: "The sort example; its output must equal a sequential sort",
		Expect: func(_ param.Values, lines []string) checker.Output { return checker.Sort(lines) }})
}

func grepKind() Kind {
	return JobKind(Job{
		Name: "grep", Help: "The grep example, which is two jobs; its output must equal a sequential search",
		Params: []param.Param{{Name: "pattern", Default: `[bdk]a\w*`, Check: param.Checks(regexp.Compile), Help: "the regular expression"}},
		Expect: func(params param.Values, lines []string) checker.Output {
			return checker.Grep(lines, regexp.MustCompile(params["pattern"]))
		},
		Run: func(c *Client, params param.Values, request mapreduce.Request) (mapreduce.Status, error) {
			request.Params = []string{params["pattern"]}
			return examples.Grep(c.Env, c.Cluster, request)
		},
	})
}

// JobKind returns a workload that uploads text, runs a job on it until the job succeeds, and checks its output.
func JobKind(job Job) Kind {
	return Kind{
		Name: job.Name, Help: job.Help,
		Params: append([]param.Param{
			{Name: "input", Help: "a text file, beside the scenario; without one, text is made up"},
			{Name: "size", Default: "1MiB", Check: param.Sizes(0, maxRealBytes), Help: "of the made-up text"},
			{Name: "messy", Default: "false", Check: param.Checks(param.ParseBool), Help: "give the made-up text a BOM and mixed line endings"},
			{Name: "reducers", Default: "3", Check: param.Int("", 1, 10_000), Help: "the number of part files"},
			{Name: "start", Default: "0s", Check: param.Checks(param.ParseDuration), Help: "when it is submitted"},
			{Name: "kill-after", Check: param.Checks(param.ParseDuration), Help: "kill the first try after this long"},
		}, job.Params...),
		New: func(spec Spec) (w Workload, err error) {
			j, file := &jobRun{Job: job, params: spec.Params}, spec.Params["input"]
			switch j.InputName = cmp.Or(job.InputName, InputName(file)); {
			case job.InputName != "":
			case file != "":
				j.Input, err = spec.ReadFile(file)
			default:
				j.Input = Text(1, spec.Params.Sizes("size").High, spec.Params.Bool("messy"))
			}
			if err == nil {
				j.lines, err = checker.Lines(j.InputName, j.Input)
			}
			if err != nil {
				return w, &param.Error{Name: "input", Cause: err}
			}
			return Workload{Setup: j.upload, Run: j.run, Verify: j.verify}, nil
		},
	}
}

// InputName returns the name under which a job's input file is stored. It keeps a suffix that says
// how the file is compressed.
func InputName(file string) string {
	if suffix := path.Ext(file); len(suffix) <= 8 && !strings.ContainsAny(suffix, ":") {
		return "input" + suffix
	}
	return "input"
}

type jobRun struct {
	Job
	params param.Values
	lines  []string
	tries  []try
}

type try struct {
	output string
	// ended says that the job was seen to fail or be killed.
	succeeded, ended bool
}

func (j *jobRun) upload(c *Client) error {
	return fs.WriteFile(c.Cluster.HDFS, path.Join(c.Dir, j.InputName), j.Input, fs.CreateOptions{})
}

func (j *jobRun) run(c *Client) error {
	for err := c.SleepUntil(j.params.Duration("start")); err == nil; err = c.Sleep(resubmitAfter) {
		began, killed := c.Elapsed(), false
		t := try{output: fmt.Sprintf("%s/output-%d", c.Dir, len(j.tries)+1)}
		var (
			last    mapreduce.Status
			failure error
		)
		task := c.Spawn("job", func() { failure = j.submit(c, t.output, &last) })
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
		case t.succeeded || c.Excused(path.Join(c.Dir, j.InputName)):
			return nil
		case killed && (last.State == "KILLED" || errors.Is(failure, env.ErrCanceled)):
		case !c.Disturbed(began) && !c.Excused(c.Dir):
			return checker.Violated(CheckUnexpectedError, "%s, submitted at %v: %v", j.Name, began, failure)
		}
	}
	return nil
}

func (j *jobRun) submit(c *Client, output string, last *mapreduce.Status) (err error) {
	request := mapreduce.Request{
		Job: j.Name, Inputs: []string{path.Join(c.Dir, j.InputName)}, Output: output, Reducers: j.params.Int("reducers"),
		Progress: func(s mapreduce.Status) {
			*last = s
			c.Job(s)
		},
	}
	if j.Run != nil {
		_, err = j.Run(c, j.params, request)
	} else {
		_, err = c.Cluster.Run(request)
	}
	return err
}

// verify checks every try: one that succeeded or has a _SUCCESS has the right output, and one that
// was seen to end otherwise has none.
func (j *jobRun) verify(c *Client) error {
	for _, t := range j.tries {
		entries, err := c.Cluster.HDFS.List(t.output)
		if err != nil && !errors.Is(err, status.NotFound) {
			return err
		}
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		switch {
		case t.ended && err == nil:
			return checker.Violated(checker.CheckJobOutput, "a job that did not succeed left %s, with %v", t.output, names)
		case (t.succeeded || slices.Contains(names, "_SUCCESS")) && !c.Excused(t.output):
			if err := cmp.Or(checker.CheckNames(t.output, names, j.params.Int("reducers")), j.compare(c, t.output, entries)); err != nil {
				return err
			}
		}
		c.Checked(1)
	}
	return nil
}

func (j *jobRun) compare(c *Client, output string, entries []fs.Info) error {
	var parts [][]byte
	for _, entry := range entries[min(len(entries), 1):] {
		part, err := fs.ReadFile(c.Cluster.HDFS, entry.Path)
		if err != nil {
			return checker.Violated(checker.CheckJobOutput, "%s does not read back: %v", entry.Path, err)
		}
		parts = append(parts, part)
	}
	return j.Expect(j.params, j.lines).Check(output, parts)
}
