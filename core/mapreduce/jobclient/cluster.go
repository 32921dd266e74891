package jobclient

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

// stagingDir is in a user's home.
const stagingDir = ".howdah/staging"

// Cluster is a mapreduce.Runner that submits jobs to a JobTracker.
type Cluster struct {
	// HDFS is the cluster's file system.
	HDFS       *client.Client
	preparer   Preparer
	jobTracker *consensus.Client
}

// NewCluster returns the clients of a cluster, for the tasks of one domain.
func NewCluster(e *env.Env, config client.Config, catalog mapreduce.Catalog) *Cluster {
	system := client.New(e, config)
	return &Cluster{
		HDFS: system, preparer: Preparer{
			Env: e, System: &outside.Router{Env: e, Usual: system, Cluster: system}, Settings: config.Settings, Catalog: catalog, Scratch: system.Abs(stagingDir), Entrusts: true,
		},
		jobTracker: consensus.NewClient(e, yarn.JobTracker, config.Masters, config.Settings),
	}
}

// FileSystem implements mapreduce.Runner.
func (c *Cluster) FileSystem() fs.FileSystem { return c.HDFS }

// Everywhere implements mapreduce.Runner.
func (c *Cluster) Everywhere() *outside.Router { return c.preparer.System }

// Scratch implements mapreduce.Runner.
func (c *Cluster) Scratch() string { return c.preparer.Scratch }

// abs leaves a path alone that has a scheme.
func (c *Cluster) abs(name string) string {
	if outside.Scheme(name) != "" {
		return path.Clean(name)
	}
	return c.HDFS.Abs(name)
}

// Report describes the JobTracker. Blocks.
func (c *Cluster) Report() (*wire.TrackerReport, error) {
	return wire.Report.Call(c.jobTracker, &rpc.Empty{})
}

// Environment implements mapreduce.Runner.
func (c *Cluster) Environment() *env.Env { return c.preparer.Env }

// JobTracker returns the client of the JobTracker's own calls, which are the layer under this one.
func (c *Cluster) JobTracker() *consensus.Client { return c.jobTracker }

// Ship has jobs bring the binary that program returns for them, if it returns one.
func (c *Cluster) Ship(program func(*wire.JobSpec) (*mapreduce.File, error)) {
	c.preparer.Program = program
}

// Run implements mapreduce.Runner.
func (c *Cluster) Run(r mapreduce.Request) (mapreduce.Status, error) {
	return c.run(func() (*wire.Submission, error) {
		prepared, err := c.preparer.Prepare(r)
		return prepared.Submission, err
	}, r.Progress, r.Detach)
}

func (c *Cluster) run(prepare func() (*wire.Submission, error), progress func(mapreduce.Status), detach bool) (mapreduce.Status, error) {
	e := c.preparer.Env
	began := e.Now()
	job, err := c.submit(prepare)
	if err != nil {
		return mapreduce.Status{}, err
	}
	f := &Follower{Cluster: c, Job: job, Changed: func(job *wire.JobStatus) {
		if progress != nil {
			progress(Describe(job, e.Since(began)))
		}
	}}
	if f.Changed(job); detach {
		return Describe(job, e.Since(began)), nil
	}
	if err = f.Follow(); errors.Is(err, env.ErrCanceled) {
		e.Shielded("kill", func() {
			if _, err = wire.Kill.Call(c.jobTracker, &wire.JobRequest{Job: job.Id}); err == nil {
				err = f.Follow()
			}
		})
	}
	last := Describe(f.Job, e.Since(began))
	switch job = f.Job; {
	case err != nil:
		err = fmt.Errorf("%s %w: %w", last.ID, mapreduce.ErrMayBeRunning, err)
	case job.State != wire.State_SUCCEEDED:
		err = fmt.Errorf("%s %s: %s", last.ID, strings.ToLower(job.State.String()), job.Diagnostic)
	}
	return last, err
}

// Follower keeps up with a job.
type Follower struct {
	Cluster *Cluster
	// Job is the latest that is known of it.
	Job      *wire.JobStatus
	Changed  func(*wire.JobStatus)
	failures int32
}

// Follow returns once the job is over. Blocks.
func (f *Follower) Follow() error {
	for !f.Job.State.Over() {
		was := f.Job
		now, err := wire.Watch.Call(f.Cluster.jobTracker, &wire.WatchRequest{Job: was.Id, Version: was.Version + 1, Failures: f.failures})
		if err != nil {
			return err
		}
		if f.failures += int32(len(now.Failures)); now.Version > was.Version || len(now.Failures) > 0 || now.Waiting != was.Waiting || now.MapPermille != was.MapPermille || now.ReducePermille != was.ReducePermille {
			f.Job = now
			f.Changed(now)
		}
	}
	return nil
}

// submit is not cut short by a cancel, which could leave an output claimed with no job to free it.
func (c *Cluster) submit(prepare func() (*wire.Submission, error)) (job *wire.JobStatus, err error) {
	c.preparer.Env.Shielded("submit", func() {
		var prepared *wire.Submission
		if prepared, err = prepare(); err != nil {
			return
		}
		spec := prepared.Spec
		spec.Output = c.abs(spec.Output)
		for _, resource := range slices.Concat(spec.Files, spec.Resources) {
			resource.Path = c.HDFS.Abs(resource.Path)
		}
		for _, split := range prepared.Splits {
			for _, piece := range split.Pieces() {
				if piece.Path != "" {
					piece.Path = c.abs(piece.Path)
				}
			}
		}
		job, err = wire.Submit.Call(c.jobTracker, prepared)
		if errors.Is(err, status.Unavailable) || errors.Is(err, status.SessionExpired) {
			err = fmt.Errorf("the job may have been submitted, and %w: %w", mapreduce.ErrMayBeRunning, err)
		} else if err != nil {
			err = errors.Join(err, commit.For(c.preparer.System, spec, nil).Abort())
		}
	})
	return job, err
}
