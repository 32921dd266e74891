package task

import (
	"cmp"
	"errors"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

// maxFailureBytes bounds the text of a failure, which ends up in the JobTracker's log.
const maxFailureBytes = 4 << 10

// Runner runs one job's attempts, one at a time. Its disk is the job's directory on the node.
type Runner struct {
	Env      *env.Env
	System   *outside.Router
	Settings *config.Settings
	Code     *Code
	// Report is called every so often while an attempt makes progress. It may block.
	Report func(*wire.TaskReport)
	// Echo, if set, is given each line of an attempt's log as well.
	Echo func(line []byte)

	sorting shuffle.Buffer
	reading []byte
	largest int // record that the last reduce may have held
}

// Run runs an attempt. Blocks.
func (r *Runner) Run(spec *wire.TaskSpec) *wire.TaskResult {
	c, result := NewContext(r.Env, r.System, r.Settings, r.Code, spec), &wire.TaskResult{}
	c.echo = r.Echo
	reporter := r.Env.Spawn("report", func() { r.keepReporting(c) })
	defer reporter.Cancel()
	defer c.abortFiles()
	var err error
	switch {
	case spec.Split == nil:
		err = r.runReduce(c)
	case r.Code.Model != nil:
		result.Output, err = r.Code.Model.Map(c)
	default:
		result.Output, err = r.runMap(c)
	}
	if err = cmp.Or(c.err, err); err == nil {
		result.Files, err = c.closeFiles()
	}
	if err == nil && len(result.Files) > 0 {
		result.Receipts, err = c.committer().Receipts(c.Spec.Attempt, result.Files)
	}
	reporter.Cancel()
	reporter.Join()
	if err != nil {
		result = Failure(err)
	} else {
		result.Counters = c.Counters
	}
	result.Last = c.Report(wire.LogBytes)
	return result
}

// Failure returns the result of an attempt that has failed.
func Failure(err error) *wire.TaskResult {
	result := &wire.TaskResult{Failure: cmp.Or(err.Error()[:min(len(err.Error()), maxFailureBytes)], "an error without a text")}
	if lost, ok := errors.AsType[*shuffle.LostError](err); ok {
		result.Lost = lost.Attempts
	}
	result.Hopeless = errors.Is(err, status.TooLarge)
	return result
}

func (r *Runner) keepReporting(c *Context) {
	every := r.Settings.NodeHeartbeat
	if timeout := r.Settings.TaskTimeout; timeout > 0 {
		every = min(every, timeout/4)
	}
	for told := uint64(0); r.Env.Sleep(every) == nil; {
		var (
			node string
			left time.Duration
		)
		if c.Crawling != nil {
			node, left = c.Crawling()
		}
		if c.Steps != told || node != "" {
			report := c.Report(wire.TailBytes)
			told, report.Crawling, report.CrawlMillis = c.Steps, node, left.Milliseconds()
			r.Report(report)
		}
	}
}

func (r *Runner) runMap(c *Context) (_ *wire.MapOutput, err error) {
	split, spec := c.Spec.Split, c.Spec.Spec
	c.reading, c.Total = c.Source(&r.reading).Open(split), cmp.Or(split.Bytes(), split.Records)
	mapAll := func(sink Sink) error {
		err := r.Code.Map(c, c.reading, sink)
		c.Counters.InputRecords, c.Counters.InputBytes = c.reading.Records, split.Bytes()
		return cmp.Or(c.reading.Close(), err)
	}
	if r.Code.Reduce == nil {
		return nil, mapAll(nil)
	}
	sorter, err := shuffle.NewSorter(c.Meter, shuffle.SorterOptions{
		Order: r.Code.Order, Attempt: c.Spec.Attempt, Partitions: int(spec.Reducers), Boundaries: spec.Boundaries,
		Rate: r.Settings.SortRate, RecordCost: r.Settings.SortCost,
		Budget: c.Budget, Limit: c.Limit + c.Limit/64, Combine: r.Code.Combine, Buffer: &r.sorting, // a line at the limit has room for a value
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sorter.Close()) }()
	if err := mapAll(sorter.Add); err != nil {
		return nil, err
	}
	output, err := sorter.Finish()
	if err != nil {
		return nil, err
	}
	output.Node, c.Counters.Spills = c.Spec.Node, int64(output.Spills)
	return output, nil
}

func (r *Runner) runReduce(c *Context) (err error) {
	unused := r.sorting.Size() + len(r.reading) + r.largest
	r.sorting, r.reading, r.largest = shuffle.Buffer{}, nil, 0
	shuffle.Collect(unused)
	for _, output := range c.Spec.Outputs {
		r.largest = max(r.largest, int(output.Largest))
	}
	options := shuffle.GatherOptions{Order: r.Code.Order, Task: c.Spec, Settings: r.Settings, Budget: int64(c.Budget), Room: r.Settings.ReduceMemory * 4 / 5}
	if model := r.Code.Model; model != nil {
		c.Counters.ShuffledBytes, err = shuffle.Drain(c.Meter, options, func(size int64, read func(int64) error) error { return model.Reduce(c, size, read) })
		return err
	}
	c.Counters.ShuffledBytes, err = shuffle.Gather(c.Meter, options, func(records *shuffle.Merger) error {
		err := r.Code.Reduce(c, records)
		c.Counters.ReduceInputRecords = records.Records
		return err
	})
	return err
}
