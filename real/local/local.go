// Package local runs jobs in this process on local files, with the task code that clusters run.
package local

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/yarn/localizer"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/localfs"
)

// Runner is a mapreduce.Runner for the tasks of one domain. It runs a task on each core, and keeps
// map output in the temporary directory.
type Runner struct {
	machine  *real.Machine
	domain   *real.Domain
	preparer jobclient.Preparer
	cluster  *client.Config // may be nil
	jobs     int
}

// NewRunner returns a runner. With the configuration of a cluster's client, its jobs can use hdfs: too.
func NewRunner(machine *real.Machine, domain *real.Domain, e *env.Env, settings *config.Settings, catalog mapreduce.Catalog, cluster *client.Config) *Runner {
	r := &Runner{machine: machine, domain: domain, cluster: cluster}
	r.preparer = jobclient.Preparer{Env: e, System: r.router(domain, e), Settings: settings, Catalog: catalog, Cores: runtime.GOMAXPROCS(0), Scratch: os.TempDir()}
	return r
}

func (r *Runner) router(domain *real.Domain, e *env.Env) *outside.Router {
	system := localfs.New(domain)
	router := &outside.Router{Env: e, Usual: system, Local: system}
	if r.cluster != nil {
		router.Cluster = client.New(e, *r.cluster)
	}
	return router
}

// Everywhere implements mapreduce.Runner.
func (r *Runner) Everywhere() *outside.Router { return r.preparer.System }

// Scratch implements mapreduce.Runner.
func (r *Runner) Scratch() string { return r.preparer.Scratch }

// FileSystem implements mapreduce.Runner.
func (r *Runner) FileSystem() fs.FileSystem { return r.preparer.System.Usual }

// Environment implements mapreduce.Runner.
func (r *Runner) Environment() *env.Env { return r.preparer.Env }

// job is one run of a request.
type job struct {
	*Runner
	jobclient.Prepared
	status  *wire.JobStatus
	winners []*wire.Winner
	scratch string
	slots   []*slot
	changed func()
}

// Run implements mapreduce.Runner.
func (r *Runner) Run(request mapreduce.Request) (mapreduce.Status, error) {
	e := r.preparer.Env
	began := e.Now()
	prepared, err := r.preparer.Prepare(request)
	if err != nil {
		return mapreduce.Status{}, err
	}
	r.jobs++
	j := &job{Runner: r, Prepared: prepared, status: &wire.JobStatus{
		Id: fmt.Sprintf("job_local%d_%04d", os.Getpid(), r.jobs), Name: cmp.Or(request.Title, request.Job), State: wire.State_RUNNING,
		Maps: int32(len(prepared.Splits)), Reduces: prepared.Spec.Reducers, Counters: &wire.Counters{},
	}}
	j.changed = func() {
		if j.status.SetProgress(j.underWay()); request.Progress != nil {
			request.Progress(jobclient.Describe(j.status, e.Since(began)))
		}
		j.status.Failures = nil
	}
	j.changed()
	committer := commit.For(r.preparer.System, j.Spec, nil)
	err = j.runTasks()
	e.Shielded("commit", func() {
		if err != nil {
			err = errors.Join(err, committer.Abort())
		} else if err = committer.Publish(j.winners); err != nil {
			err = errors.Join(err, committer.Abort(j.winners...))
		}
	})
	if err != nil {
		err = errors.Join(err, commit.Forget(r.preparer.System, j.Spec))
	}
	switch {
	case err == nil:
		j.status.State = wire.State_SUCCEEDED
	case errors.Is(err, env.ErrCanceled):
		j.status.State = wire.State_KILLED
	default:
		j.status.State, err = wire.State_FAILED, fmt.Errorf("%s failed: %w", j.status.Id, err)
	}
	j.changed()
	return jobclient.Describe(j.status, e.Since(began)), err
}

func (j *job) runTasks() (err error) {
	e, cores := j.preparer.Env, j.preparer.Cores
	if j.scratch, err = os.MkdirTemp("", "howdah-"); err != nil {
		return err
	}
	defer func() { j.domain.Outside(func() { err = errors.Join(err, real.RemoveTree(j.scratch)) }) }()
	defer real.LimitMemory(int64(cores) * max(j.Settings.MapMemory, j.Settings.ReduceMemory))()
	onScratch := *e
	onScratch.Disk = j.domain.Disk(j.scratch)
	if err := localizer.Fetch(&onScratch, j.preparer.System, j.Spec.Resources, e.Canceled); err != nil {
		return err
	}
	outputs := make([]*wire.MapOutput, len(j.Splits))
	if err := e.Parallel("map", len(outputs), cores, func(i int) error {
		result, err := j.runTask(&wire.TaskSpec{Split: j.Splits[i]}, wire.Attempt{Index: i})
		outputs[i] = result.GetOutput()
		return err
	}); err != nil {
		return err
	}
	return e.Parallel("reduce", int(j.Spec.Reducers), cores, func(i int) error {
		_, err := j.runTask(&wire.TaskSpec{Partition: int32(i), Outputs: outputs}, wire.Attempt{Reduce: true, Index: i})
		return err
	})
}

func (j *job) runTask(spec *wire.TaskSpec, id wire.Attempt) (*wire.TaskResult, error) {
	limit, done := j.Settings.MapAttempts, &j.status.MapsDone
	if id.Job = j.status.Id; id.Reduce {
		limit, done = j.Settings.ReduceAttempts, &j.status.ReducesDone
	}
	for ; ; id.Try++ {
		spec := &wire.TaskSpec{Job: id.Job, Attempt: id.String(), Spec: j.Spec, Split: spec.Split, Partition: spec.Partition, Outputs: spec.Outputs}
		result, err := j.attempt(spec)
		if err != nil {
			return nil, err
		}
		if result.Failure == "" {
			*done++
			j.winners = append(j.winners, &wire.Winner{Attempt: spec.Attempt, Files: result.Files, Receipts: result.Receipts})
			j.status.Counters.Add(result.Counters, 1)
			j.changed()
			return result, j.status.Counters.Check(j.Settings.MaxCounters)
		}
		record := &wire.AttemptRecord{Id: spec.Attempt, Failure: result.Failure, Last: result.Last}
		j.status.Counters.FailedAttempts++
		j.status.Failures = []*wire.AttemptRecord{record}
		if j.changed(); int(id.Try)+1 >= limit || result.Hopeless {
			return nil, errors.New(record.Verdict(int(id.Try) + 1))
		}
	}
}
