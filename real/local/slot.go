package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/real"
)

// stopWithin is how long an attempt has to tidy up once it is canceled. Go code that is stuck cannot
// be stopped, so its goroutine is then left behind.
const stopWithin = 2 * time.Second

// slot runs one attempt at a time, in a domain of its own. The job's domain guards the fields after runner.
type slot struct {
	domain *real.Domain
	runner *task.Runner

	spec    *wire.TaskSpec // nil while it is idle
	last    *wire.TaskReport
	heard   env.Instant
	result  *wire.TaskResult
	spoiled bool // by a panic
	news    env.Signal
}

func (j *job) takeSlot() (*slot, error) {
	if i := slices.IndexFunc(j.slots, func(s *slot) bool { return s.spec == nil }); i >= 0 {
		return j.slots[i], nil
	}
	code, err := j.preparer.Catalog.Find(j.Spec)
	domain, e := j.machine.NewDomain(wire.Program, j.scratch)
	domain.Expect(3 * j.Bytes) // the input, what the maps put out, and the output
	s := &slot{domain: domain, runner: &task.Runner{Env: e, System: j.router(domain, e), Settings: j.Settings, Code: code}}
	s.runner.Echo = func(line []byte) { fmt.Fprintf(os.Stderr, "%s\n", line) } // there is nowhere else to find it later
	s.runner.Report = func(report *wire.TaskReport) {
		j.domain.Spawn("report", func() {
			if s.spec != nil && slices.Contains(j.slots, s) {
				s.last, s.heard = report, j.domain.Now()
				j.changed()
			}
		})
	}
	j.slots = append(j.slots, s)
	return s, err
}

func (j *job) underWay() (maps, reduces int64) {
	for _, s := range j.slots {
		if s.spec.GetSplit() != nil {
			maps += int64(s.last.GetPermille())
		} else if s.spec != nil {
			reduces += int64(s.last.GetPermille())
		}
	}
	return maps, reduces
}

// attempt fails only if the job cannot go on. Blocks.
func (j *job) attempt(spec *wire.TaskSpec) (*wire.TaskResult, error) {
	s, err := j.takeSlot()
	if err != nil {
		return nil, err
	}
	e := j.preparer.Env
	s.spec, s.last, s.heard, s.result = spec, &wire.TaskReport{}, e.Now(), nil
	if spec.Split != nil {
		s.last.Input = spec.Split.Describe()
	}
	running, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		result, panicked := s.run(running, spec)
		j.domain.Spawn("result", func() {
			s.result, s.spoiled = result, panicked
			s.news.Notify()
		})
	}()
	ended, limit := func() bool { return s.result != nil }, cmp.Or(j.Settings.TaskTimeout, env.Forever)
	for err = env.ErrTimeout; errors.Is(err, env.ErrTimeout) && e.Since(s.heard) < limit; {
		err = e.Await(&s.news, limit-e.Since(s.heard), ended)
	}
	if cancel(); err != nil {
		e.Shielded("stop", func() { _ = e.Await(&s.news, stopWithin, ended) }) // what it then does is of no account
	}
	result := s.result
	if errors.Is(err, env.ErrTimeout) {
		result = &wire.TaskResult{Failure: wire.TimedOut(limit), Last: s.result.GetLast(), Hopeless: s.result == nil}
	}
	if s.spec = nil; err != nil || s.spoiled {
		j.slots = slices.DeleteFunc(j.slots, func(other *slot) bool { return other == s })
	}
	if err := e.Canceled(); err != nil {
		return nil, err
	}
	result.Last = cmp.Or(result.Last, s.last)
	return result, nil
}

func (s *slot) run(ctx context.Context, spec *wire.TaskSpec) (result *wire.TaskResult, panicked bool) {
	_ = s.domain.Run(ctx, func() error { // the result has the error
		defer func() {
			if r := recover(); r != nil {
				result, panicked = task.Failure(fmt.Errorf("panic: %v\n%s", r, debug.Stack())), true
			}
		}()
		result = s.runner.Run(spec)
		return nil
	})
	return result, panicked
}
