package jobtracker

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// driver takes one job to its end while this member leads. It puts its master's decisions in the
// log, and does the job's I/O.
type driver struct {
	tracker *JobTracker
	reign   *reign
	job     *job
	id      string
	task    env.Task
	news    env.Signal
	master  *master // while the job runs
}

// drive starts a job's driver. One that an earlier leader began asks for no container until the nodes have reported.
func (t *JobTracker) drive(j *job, fresh bool) {
	d := &driver{tracker: t, reign: t.reign, job: j, id: j.status.Id}
	d.reign.drivers[d.id] = d
	if j.status.State == wire.State_RUNNING {
		d.master = d.newMaster()
		d.master.asking = fresh
	}
	d.task = t.env.Spawn("job", func() {
		defer delete(d.reign.drivers, d.id)
		spec := j.submission.GetSpec()
		system := commit.Entrusted(t.env, t.hdfs.OnBehalf(j.status.User, d.reign.rm.Term), spec)
		if outside.Store(spec.GetOutput()) != "" { // its secrets may be out of reach by the end
			defer t.env.Spawn("secrets", func() { _, _, _ = system.Resolve(spec.Output) }).Cancel() // conclude tries again
		}

		if m := d.master; m != nil {
			if d.runTasks(m) != nil {
				return
			}
			d.master = nil
			m.app.Finish()
		}
		d.conclude(system)
	})
}

func (d *driver) newMaster() *master {
	t, j := d.tracker, d.job
	settings, err := t.settingsOf(j.submission)
	m := newMaster(j, settings, d.reign.rm, t.env.Log.With("job", d.id), &d.news)
	for _, peer := range t.config.Masters.Present() {
		m.masters = append(m.masters, &wire.Master{Name: peer.Name, Address: peer.Address})
	}
	if err == nil {
		m.speculation, err = t.policies.Speculation(settings.BackupRule)
	}
	if err == nil {
		m.credential, err = t.env.Authority.IssueJob(d.id, j.status.User)
	}
	if err != nil {
		m.failure = err.Error()
	}
	return m
}

// runTasks returns nil once the job has left the state RUNNING, and an error if the reign ends first.
func (d *driver) runTasks(m *master) error {
	left := func() bool { return d.job.status.State != wire.State_RUNNING }
	for !left() {
		m.ask()
		d.reign.rm.Schedule()
		if err := d.tracker.env.Await(&d.news, env.Forever, func() bool { return left() || m.hasNews() }); err != nil {
			return err
		}
		if err := d.record(m); err != nil {
			return err
		}
	}
	return nil
}

// record commits what the master has decided. Only then may the nodes forget the outcomes.
func (d *driver) record(m *master) (err error) {
	progress, ended, wins := m.progress, m.ended, m.unlogged
	m.progress, m.ended = &wire.Progress{Job: d.id}, nil
	if len(progress.Winners)+len(progress.Attempts) > 0 {
		if _, err := d.tracker.commitProgress(d.reign.own, progress); err != nil {
			return err
		}
	}
	for _, c := range ended {
		d.reign.rm.Release(c.node, c.id)
	}
	m.unlogged -= wins
	switch {
	case d.job.status.State != wire.State_RUNNING:
	case d.job.finished():
		err = d.advance(wire.State_RUNNING, wire.State_COMMITTING, "")
	case m.failure != "":
		err = d.advance(wire.State_RUNNING, wire.State_FAILING, m.failure)
	}
	return err
}

func (d *driver) advance(from, to wire.State, diagnostic string) error {
	_, err := d.tracker.commitAdvance(d.reign.own, &wire.Advance{Job: d.id, From: from, To: to, Diagnostic: diagnostic})
	return err
}

// storePatience is how long a store may be out of reach before a job's output is given up.
const storePatience = 5 * time.Minute

// conclude publishes or removes the output, and only then says that the job is over. It gives up
// when the reign ends, and the next leader repeats it.
func (d *driver) conclude(system *outside.Router) {
	t, j := d.tracker, d.job
	spec, began := j.submission.GetSpec(), t.env.Now()
	committer := commit.For(system, spec, func() { t.env.Probe.Hit(probe.PartPublished) })
	for !j.status.State.Over() {
		state := j.status.State
		next, err := d.finishOutput(committer, state)
		code := status.Of(err)
		if code == status.Unavailable && outside.Store(spec.GetOutput()) != "" && t.env.Since(began) > storePatience {
			code = status.Internal
		}
		switch {
		case errors.Is(err, env.ErrCanceled) || code == status.Fenced:
			return
		case code == status.Unavailable || code == status.SessionExpired || code == status.LeaseLost || code == status.SafeMode:
			t.env.Log.Warn("could not finish a job's output yet", "job", d.id, "error", err)
			err = t.env.Sleep(t.config.Settings.NodeHeartbeat)
		case err != nil && state == wire.State_COMMITTING && !j.status.Application:
			err = d.advance(state, wire.State_FAILING, "could not publish the output: "+err.Error())
		default:
			diagnostic := ""
			if err != nil {
				diagnostic = fmt.Sprintf("%s; could not remove the output: %v", j.status.Diagnostic, err)
				t.env.Log.Warn("could not remove a job's output", "job", d.id, "error", errors.Join(err, commit.Forget(system, spec)))
			}
			t.env.Probe.Hit(probe.OutputFinished)
			err = d.advance(state, next, strings.TrimPrefix(diagnostic, "; "))
		}
		if err != nil {
			return
		}
	}
	t.env.Log.Info("job is over", "job", d.id, "state", j.status.State.String())
}

func (d *driver) finishOutput(committer commit.Committer, state wire.State) (wire.State, error) {
	switch j := d.job; {
	case state == wire.State_COMMITTING && j.status.Application: // all that it leaves is its logs
		return wire.State_SUCCEEDED, committer.Abort()
	case state == wire.State_COMMITTING:
		return wire.State_SUCCEEDED, committer.Publish(j.winners)
	case state == wire.State_KILLING:
		return wire.State_KILLED, committer.Abort()
	case j.finished(): // so it was the commit that failed
		return wire.State_FAILED, committer.Abort(j.winners...)
	default:
		return wire.State_FAILED, committer.Abort()
	}
}
