// Package task runs one attempt at a map or a reduce, in a child process or in local mode. It is
// not for use outside Howdah.
package task

import (
	"errors"
	"io"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
)

// Sink takes a copy of a record that a map emits.
type Sink func(key, value []byte) error

// Code is a job's own code, as it looks from outside: on keys and values that are bytes.
type Code struct {
	// Map may hold about budget bytes of records back before it passes them on.
	Map func(records *input.Reader, sink Sink, budget int64) error
	// Combine may be nil.
	Combine shuffle.Combine
	Reduce  func(records *shuffle.Merger, out io.Writer) error
	// Ordered asks for output that is in order across its parts.
	Ordered bool
}

// Finder returns the code of the job that a spec names.
type Finder func(*wire.JobSpec) (*Code, error)

// Runner runs one job's attempts, one at a time. Its disk is the job's directory on the node.
type Runner struct {
	Env      *env.Env
	System   fs.FileSystem
	Settings *config.Settings
	Code     *Code
	memory   shuffle.Memory
}

// Run runs an attempt. Blocks.
func (r *Runner) Run(task *wire.TaskSpec) (*wire.TaskResult, error) {
	if task.Split != nil {
		return r.runMap(task)
	}
	r.memory = shuffle.Memory{}
	return r.runReduce(task)
}

func (r *Runner) runMap(task *wire.TaskSpec) (_ *wire.TaskResult, err error) {
	sorter, err := shuffle.NewSorter(r.Env, shuffle.SorterOptions{
		Attempt: task.Attempt, Partitions: int(task.Spec.Reducers), Ordered: r.Code.Ordered, Boundaries: task.Spec.Boundaries,
		Budget: r.Settings.SortBuffer, Combine: r.Code.Combine, Memory: &r.memory,
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sorter.Close()) }()
	records, err := input.Open(r.Env, r.System, task.Split, r.Settings.TaskRate)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.Code.Map(records, sorter.Add, r.Settings.SortBuffer), records.Close()); err != nil {
		return nil, err
	}
	output, err := sorter.Finish()
	if err != nil {
		return nil, err
	}
	output.Node = task.Node
	counters := &wire.Counters{InputRecords: records.Records, InputBytes: task.Split.Length, Spills: int64(output.Spills)}
	return &wire.TaskResult{Output: output, Counters: counters}, nil
}

func (r *Runner) runReduce(task *wire.TaskSpec) (*wire.TaskResult, error) {
	committer := commit.Renaming{System: r.System, Output: task.Spec.Output, Stage: task.Spec.Stage}
	counters := &wire.Counters{}
	var err error
	counters.ShuffledBytes, err = shuffle.Gather(r.Env, task, r.Settings, func(records *shuffle.Merger) error {
		part, err := committer.Create(task.Attempt, int(task.Partition))
		if err != nil {
			return err
		}
		defer part.Abort()
		if err := r.Code.Reduce(records, countingWriter{part, &counters.OutputBytes}); err != nil {
			return err
		}
		if err := records.Err(); err != nil {
			return err
		}
		if err := part.Close(); err != nil {
			return err
		}
		r.Env.Probe.Hit(probe.PartWritten)
		return nil
	})
	return &wire.TaskResult{Counters: counters}, err
}

type countingWriter struct {
	to    io.Writer
	count *int64
}

func (w countingWriter) Write(b []byte) (int, error) {
	n, err := w.to.Write(b)
	*w.count += int64(n)
	return n, err
}
