// Package local runs jobs in this process on local files, with the task code that clusters run.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/localfs"
)

// Runner is a mapreduce.Runner for the tasks of one domain. It runs a task on each core, and keeps
// map output in the temporary directory.
type Runner struct {
	machine  *real.Machine
	domain   *real.Domain
	preparer jobclient.Preparer
	jobs     int
}

// NewRunner returns a runner.
func NewRunner(machine *real.Machine, domain *real.Domain, e *env.Env, settings *config.Settings, catalog mapreduce.Catalog) *Runner {
	return &Runner{machine: machine, domain: domain, preparer: jobclient.Preparer{
		Env: e, System: localfs.New(domain), Settings: settings, Catalog: catalog, Cores: runtime.GOMAXPROCS(0),
	}}
}

// FileSystem implements mapreduce.Runner.
func (r *Runner) FileSystem() fs.FileSystem { return r.preparer.System }

// job is one run of a request.
type job struct {
	*Runner
	*wire.Submission
	status  *wire.JobStatus
	scratch string
	idle    []*slot
	changed func()
}

// slot runs one task at a time, in a domain of its own.
type slot struct {
	domain *real.Domain
	runner *task.Runner
}

// Run implements mapreduce.Runner.
func (r *Runner) Run(request mapreduce.Request) (mapreduce.Status, error) {
	e := r.preparer.Env
	began := e.Now()
	submission, err := r.preparer.Prepare(request)
	if err != nil {
		return mapreduce.Status{}, err
	}
	r.jobs++
	j := &job{Runner: r, Submission: submission, status: &wire.JobStatus{
		Id: fmt.Sprintf("job_local_%04d", r.jobs), Name: request.Job, State: wire.State_RUNNING,
		Maps: int32(len(submission.Splits)), Reduces: submission.Spec.Reducers, Counters: &wire.Counters{},
	}}
	j.changed = func() {
		if request.Progress != nil {
			request.Progress(jobclient.Describe(j.status, e.Since(began)))
		}
	}
	j.changed()
	err = j.run()
	if j.status.State = wire.State_SUCCEEDED; err != nil {
		j.status.State, err = wire.State_FAILED, errors.Join(err, jobclient.Committer(r.preparer.System, j.Spec).Abort())
	}
	return jobclient.Describe(j.status, e.Since(began)), err
}

func (j *job) run() (err error) {
	if j.scratch, err = os.MkdirTemp("", "howdah-"); err != nil {
		return err
	}
	defer func() { j.domain.Outside(func() { err = errors.Join(err, os.RemoveAll(j.scratch)) }) }()
	e, cores := j.preparer.Env, j.preparer.Cores
	outputs := make([]*wire.MapOutput, len(j.Splits))
	if err := e.Parallel("map", len(outputs), cores, func(i int) error {
		result, err := j.attempt(&wire.TaskSpec{Split: j.Splits[i]}, wire.Attempt{Index: i}, &j.status.MapsDone)
		outputs[i] = result.GetOutput()
		return err
	}); err != nil {
		return err
	}
	winners := make([]string, j.Spec.Reducers)
	if err := e.Parallel("reduce", len(winners), cores, func(i int) error {
		spec := &wire.TaskSpec{Partition: int32(i), Outputs: outputs}
		_, err := j.attempt(spec, wire.Attempt{Reduce: true, Index: i}, &j.status.ReducesDone)
		winners[i] = spec.Attempt
		return err
	}); err != nil {
		return err
	}
	return jobclient.Committer(j.preparer.System, j.Spec).Publish(winners)
}

func (j *job) attempt(spec *wire.TaskSpec, id wire.Attempt, done *int32) (result *wire.TaskResult, err error) {
	s, err := j.takeSlot()
	if err != nil {
		return nil, err
	}
	id.Job = j.status.Id
	spec.Job, spec.Attempt, spec.Spec = id.Job, id.String(), j.Spec
	j.domain.Block(func(canceled context.Context) {
		err = s.domain.Run(canceled, func() (err error) {
			defer func() {
				if r := recover(); r != nil {
					err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
				}
			}()
			result, err = s.runner.Run(spec)
			return err
		})
	})
	if j.idle = append(j.idle, s); err != nil {
		return nil, err
	}
	*done++
	j.status.Counters.Add(result.Counters, 1)
	j.changed()
	return result, j.domain.Canceled()
}

func (j *job) takeSlot() (*slot, error) {
	if n := len(j.idle); n > 0 {
		s := j.idle[n-1]
		j.idle = j.idle[:n-1]
		return s, nil
	}
	code, err := j.preparer.Catalog.Find(j.Spec)
	domain, e := j.machine.NewDomain(wire.Program, j.scratch)
	return &slot{domain, &task.Runner{Env: e, System: localfs.New(domain), Settings: j.preparer.Settings, Code: code}}, err
}
