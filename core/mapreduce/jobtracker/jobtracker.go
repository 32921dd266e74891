// Package jobtracker is the daemon that runs MapReduce jobs, as one member of a raft group. It
// hosts the ResourceManager and each job's master, and runs no user code. Package node starts it.
// It is not for use outside Howdah.
package jobtracker

import (
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/resourcemanager"
)

// JobTracker is one member.
type JobTracker struct {
	env      *env.Env
	config   consensus.Config
	group    *consensus.Node
	jobs     *jobs
	changed  env.Signal // some job's status
	hdfs     *client.Client
	trackers *rpc.Client
	reign    *reign // nil unless this member leads

	commitProgress func(*consensus.Call, *wire.Progress) (*rpc.Empty, error)
	commitAdvance  func(*consensus.Call, *wire.Advance) (*wire.JobStatus, error)
}

// reign is what the JobTracker has only while it leads.
type reign struct {
	own     *consensus.Call
	rm      *resourcemanager.ResourceManager
	drivers map[string]*driver
}

// New returns a JobTracker that is ready to Run.
func New(e *env.Env, config consensus.Config) *JobTracker {
	t := &JobTracker{
		env: e, config: config, jobs: newJobs(), trackers: rpc.NewClient(e, yarn.TaskTracker),
		hdfs: client.New(e, client.Config{Masters: config.Masters, Settings: config.Settings}),
	}
	g := consensus.New(e, rpc.NewServer(e, yarn.JobTracker), config, t)
	t.group = g
	submit := consensus.Define(g, "Submit", t.applySubmit)
	t.commitAdvance = consensus.Define(g, "Advance", t.applyAdvance)
	t.commitProgress = consensus.Define(g, "Progress", func(_ consensus.Context, p *wire.Progress) (*rpc.Empty, error) {
		defer t.changed.Notify()
		return &rpc.Empty{}, t.jobs.progress(p)
	})
	wire.Submit.Handle(g, func(call *consensus.Call, submission *wire.Submission) (*wire.JobStatus, error) {
		if _, err := t.settingsOf(submission); err != nil {
			return nil, err
		}
		if spec := submission.Spec; (spec.Commands || spec.Executable != "") && !t.trusts(call.User) {
			return nil, status.Denied.Errorf("tasks run as the cluster's owner, so %s may run their own programs only if mapreduce.cluster.trusted-users names them", call.User)
		}
		return submit(call, submission)
	})
	wire.Watch.Handle(g, t.watch)
	wire.Kill.Handle(g, t.kill)
	wire.List.Handle(g, consensus.Read(t.list))
	wire.Recall.Handle(g, consensus.Read(t.recall))
	wire.Stop.Handle(g, consensus.Read(t.stop))
	wire.Report.Handle(g, consensus.Read(func(string, *rpc.Empty) (*wire.TrackerReport, error) {
		if t.reign == nil {
			return nil, status.NotLeader
		}
		return &wire.TrackerReport{Leader: config.Self, Live: t.reign.rm.Nodes()}, nil
	}))
	yarn.SendHeartbeat.Handle(g, func(call *consensus.Call, beat *yarn.Heartbeat) (*yarn.Orders, error) {
		if beat.Node.GetName() != call.Caller.Name {
			return nil, status.Denied.Errorf("%s may not report for %q", call.Caller, beat.Node.GetName())
		}
		return t.reign.rm.Heartbeat(beat), nil
	})
	return t
}

// Run serves until the disk fails. Blocks.
func (t *JobTracker) Run() error { return t.group.Run() }

// Group returns the member's part in its raft group.
func (t *JobTracker) Group() *consensus.Node { return t.group }

// View lists the jobs. It changes nothing, and the caller must not.
func (t *JobTracker) View() (jobs []*wire.JobStatus) {
	for _, j := range t.jobs.order {
		jobs = append(jobs, j.status)
	}
	return jobs
}

// Snapshot implements consensus.Machine.
func (t *JobTracker) Snapshot() func() [][]byte { return t.jobs.snapshot() }

// Restore implements consensus.Machine.
func (t *JobTracker) Restore(records [][]byte) error { return t.jobs.restore(records) }

// settingsOf returns a job's settings, or why the job could never run.
func (t *JobTracker) settingsOf(submission *wire.Submission) (*config.Settings, error) {
	spec, settings := submission.Spec, config.Default()
	if err := settings.Apply(spec.GetSettings()...); err != nil {
		return nil, status.Invalid.Errorf("%v", err)
	}
	if spec == nil || spec.Reducers < 0 || spec.Reducers > wire.MaxReducers || len(spec.Boundaries) >= max(int(spec.Reducers), 1) || len(submission.Splits) > wire.MaxSplits {
		return nil, status.Invalid.Errorf("a job cannot have %d splits and %d reducers", len(submission.Splits), spec.GetReducers())
	}
	if timeout := settings.TaskTimeout; timeout > 0 && timeout < 3*t.config.Settings.NodeHeartbeat {
		return nil, status.Invalid.Errorf("mapreduce.task.timeout (%v) must be at least three heartbeats of %v; a bare number is in milliseconds", timeout, t.config.Settings.NodeHeartbeat)
	}
	if need, offered := max(settings.MapMemory, settings.ReduceMemory), t.config.Settings.NodeMemory; need > offered {
		return nil, status.Invalid.Errorf("a task needs %s of memory, and a worker offers %s (yarn.nodemanager.resource.memory-mb)",
			config.FormatSize(need), config.FormatSize(offered))
	}
	return settings, nil
}

func (t *JobTracker) applySubmit(c consensus.Context, submission *wire.Submission) (*wire.JobStatus, error) {
	j := t.jobs.submit(c, submission)
	if t.reign != nil {
		t.drive(j, 0)
	}
	return j.status, nil
}

func (t *JobTracker) applyAdvance(c consensus.Context, a *wire.Advance) (*wire.JobStatus, error) {
	j, err := t.jobs.advance(c, a)
	if err != nil {
		return nil, err
	}
	if t.changed.Notify(); t.reign != nil && t.reign.drivers[a.Job] != nil {
		t.reign.drivers[a.Job].news.Notify()
	}
	return j.status, nil
}

// Lead implements consensus.Machine.
func (t *JobTracker) Lead(term uint64) {
	e, settings := t.env, t.config.Settings
	r := &reign{own: t.group.Own(), drivers: map[string]*driver{}, rm: resourcemanager.New(resourcemanager.Options{
		Term: term, Expiry: settings.NodeExpiry, Clock: e.Clock, Probe: e.Probe, Poke: t.poke,
	})}
	t.reign = r
	e.Probe.Hit(probe.JobTrackerElected)
	for _, j := range t.jobs.order {
		if !j.status.State.Over() {
			// The nodes get time to say what they run, so that it is not started again.
			t.drive(j, settings.ElectionTimeout+2*settings.NodeHeartbeat)
		}
	}
	for e.Sleep(settings.NodeHeartbeat) == nil {
		for _, name := range r.rm.Expire() {
			e.Log.Warn("declares a TaskTracker lost", "tasktracker", name)
		}
		for _, d := range env.Sorted(r.drivers) {
			if d.master != nil {
				d.master.expire()
			}
		}
	}
	for _, d := range env.Sorted(r.drivers) {
		d.task.Cancel()
	}
	if t.reign == r {
		t.reign = nil
	}
}

func (t *JobTracker) poke(node *yarn.Node) {
	if t.env.Probe.Rare(probe.RarePokeLost) {
		return
	}
	t.env.Spawn("poke", func() {
		_, _ = yarn.Poke.Call(t.trackers, node.Peer(), &rpc.Empty{}, rpc.DialTimeout) // its next heartbeat will do as well
	})
}
