package jobclient

import (
	"errors"
	"fmt"
	"strings"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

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
		HDFS: system, preparer: Preparer{Env: e, System: system, Settings: config.Settings, Catalog: catalog},
		jobTracker: consensus.NewClient(e, yarn.JobTracker, config.Masters, config.Settings),
	}
}

// FileSystem implements mapreduce.Runner.
func (c *Cluster) FileSystem() fs.FileSystem { return c.HDFS }

// Report describes the JobTracker. Blocks.
func (c *Cluster) Report() (*wire.TrackerReport, error) {
	return wire.Report.Call(c.jobTracker, &rpc.Empty{})
}

// Run implements mapreduce.Runner.
func (c *Cluster) Run(r mapreduce.Request) (mapreduce.Status, error) {
	e := c.preparer.Env
	began := e.Now()
	job, err := c.submit(r)
	if err != nil {
		return mapreduce.Status{}, err
	}
	if r.Progress != nil {
		r.Progress(Describe(job, e.Since(began)))
	}
	watch := func() {
		for err = nil; err == nil && !job.State.Over(); {
			var later *wire.JobStatus
			if later, err = wire.Watch.Call(c.jobTracker, &wire.JobRequest{Job: job.Id, Version: job.Version}); err == nil && later.Version > job.Version {
				if job = later; r.Progress != nil {
					r.Progress(Describe(job, e.Since(began)))
				}
			}
		}
	}
	if watch(); errors.Is(err, env.ErrCanceled) {
		e.Shielded("kill", func() {
			if _, err = wire.Kill.Call(c.jobTracker, &wire.JobRequest{Job: job.Id}); err == nil {
				watch()
			}
		})
	}
	switch {
	case err != nil:
		err = fmt.Errorf("%s may still be running: %w", job.Id, err)
	case job.State != wire.State_SUCCEEDED:
		err = fmt.Errorf("%s %s: %s", job.Id, strings.ToLower(job.State.String()), job.Diagnostic)
	}
	return Describe(job, e.Since(began)), err
}

// submit is not cut short by a cancel, which could leave an output claimed with no job to free it.
func (c *Cluster) submit(r mapreduce.Request) (job *wire.JobStatus, err error) {
	c.preparer.Env.Shielded("submit", func() {
		var submission *wire.Submission
		if submission, err = c.preparer.Prepare(r); err != nil {
			return
		}
		submission.Spec.Output = c.HDFS.Abs(submission.Spec.Output)
		for _, split := range submission.Splits {
			split.Path = c.HDFS.Abs(split.Path)
		}
		job, err = wire.Submit.Call(c.jobTracker, submission)
		if errors.Is(err, status.Unavailable) || errors.Is(err, status.SessionExpired) {
			err = fmt.Errorf("the job may have been submitted: %w", err)
		} else if err != nil {
			err = errors.Join(err, Committer(c.HDFS, submission.Spec).Abort())
		}
	})
	return job, err
}
