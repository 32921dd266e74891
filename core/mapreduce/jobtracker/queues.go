package jobtracker

import (
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

func (t *JobTracker) schedulerName() string { return scheduler.ShortName(t.config.Settings.Scheduler) }

// layout returns the queues that the log has for this member's scheduler.
func (t *JobTracker) layout() *scheduler.Layout {
	for _, file := range t.jobs.header.Queues {
		if file.Scheduler != t.schedulerName() {
			continue
		}
		layout, err := t.policy.Parse(file.Contents)
		if err == nil {
			return layout
		}
		t.env.Log.Error("cannot read the stored queues, and uses the default ones", "error", err)
	}
	layout, _ := t.policy.Parse(nil) // which cannot fail
	return layout
}

func (t *JobTracker) setQueues(call *consensus.Call, file *wire.QueueFile) (*wire.QueueReport, error) {
	if call.User != t.config.Superuser {
		return nil, status.Denied.Errorf("only %s may change the queues", t.config.Superuser)
	} else if len(file.Contents) > scheduler.MaxFileBytes {
		return nil, status.TooLarge.Errorf("a file of queues has at most %s", config.FormatSize(scheduler.MaxFileBytes))
	}
	layout, err := t.policy.Parse(file.Contents)
	if err != nil {
		return nil, status.Invalid.Errorf("%v", err)
	}
	t.env.Probe.Hit(probe.QueuesRefreshed)
	_, err = t.commitQueues(call, &wire.QueueFile{Scheduler: t.schedulerName(), Contents: file.Contents})
	return &wire.QueueReport{Scheduler: t.schedulerName(), Ignored: layout.Ignored}, err
}

func (t *JobTracker) applyQueues(_ consensus.Context, file *wire.QueueFile) (*rpc.Empty, error) {
	header := t.jobs.editHeader()
	header.Queues = append(slices.DeleteFunc(slices.Clone(header.Queues), func(old *wire.QueueFile) bool { return old.Scheduler == file.Scheduler }), file)
	if r := t.reign; r != nil {
		r.layout = t.layout()
		r.rm.Scheduler().SetLayout(r.layout)
		r.rm.Schedule()
	}
	return &rpc.Empty{}, nil
}

func (t *JobTracker) queues(string, *rpc.Empty) (*wire.QueueReport, error) {
	if t.reign == nil {
		return nil, status.NotLeader
	}
	states, total := t.reign.rm.Scheduler().Queues()
	report := &wire.QueueReport{Scheduler: t.schedulerName(), Total: yarn.SizeOf(total), Ignored: t.reign.layout.Ignored}
	for _, q := range states {
		report.Queues = append(report.Queues, &wire.Queue{
			Path: q.Path, Stopped: q.Stopped, Least: yarn.SizeOf(q.Least), Most: yarn.SizeOf(q.Most), Used: yarn.SizeOf(q.Used),
			Running: int32(q.Running), Held: int32(q.Held), Asked: int32(q.Asked),
		})
	}
	return report, nil
}

// route chooses a submission's queue, or says why it could never run.
func (t *JobTracker) route(user string, submission *wire.Submission, settings *config.Settings) (err error) {
	priority, err := scheduler.ParsePriority(settings.Priority)
	if err != nil {
		return err
	}
	submission.Priority = int32(priority)
	if submission.Queue, err = t.policy.Route(t.reign.layout, user, settings.Queue); err != nil {
		return err
	}
	spec := submission.Spec
	if spec.Master != nil {
		return t.fits(submission.Queue, "its master", spec.Master.Resources())
	} else if err := t.fits(submission.Queue, "a map (mapreduce.map.memory.mb)", mapSize(settings)); err != nil || spec.Reducers == 0 {
		return err
	}
	return t.fits(submission.Queue, "a reduce (mapreduce.reduce.memory.mb)", reduceSize(settings))
}

// fits fails for a container that its queue or the workers could never hold. A worker that is down counts.
func (t *JobTracker) fits(queue, what string, size scheduler.Resources) error {
	if size.Memory <= 0 || size.Cores < 0 || size.GPUs < 0 {
		return status.Invalid.Errorf("%s cannot take %v", what, size)
	} else if err := t.reign.layout.Holds(queue, size); err != nil {
		return status.Invalid.Errorf("%s needs %v, and %v", what, size, err)
	}
	var most scheduler.Resources
	for offer := range t.offers() {
		if size.Fits(offer) {
			return nil
		}
		most = most.Plus(offer).Minus(most.Min(offer))
	}
	return status.Invalid.Errorf("%s needs %v, and no worker offers more than %v (yarn.nodemanager.resource.memory-mb, cpu-vcores)", what, size, most)
}

func (t *JobTracker) setPriority(call *consensus.Call, r *wire.Reprioritize) (*wire.JobStatus, error) {
	if err := call.Barrier(); err != nil {
		return nil, err
	} else if _, err := t.own(call.User, r.Job); err != nil {
		return nil, err
	} else if r.Priority < -2 || r.Priority > 2 {
		return nil, status.Invalid.Errorf("%d is not a priority", r.Priority)
	}
	return t.commitPriority(call, r)
}

func (t *JobTracker) applyPriority(_ consensus.Context, r *wire.Reprioritize) (*wire.JobStatus, error) {
	j, err := t.jobs.find(r.Job)
	if err != nil {
		return nil, err
	} else if j.status.State.Over() {
		return nil, status.Invalid.Errorf("%s is over", r.Job)
	}
	if j.edit().Priority = r.Priority; t.masterOf(j) != nil {
		t.masterOf(j).app.SetPriority(scheduler.Priority(r.Priority))
	}
	return j.status, nil
}
