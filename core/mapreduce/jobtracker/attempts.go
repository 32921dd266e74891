package jobtracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn"
)

// attempt is one that runs.
type attempt struct {
	task   int
	record *wire.AttemptRecord
	node   *yarn.Node
	backup bool
	// When it began, when it last reported, and when that last said that it was further.
	began, heard, advanced env.Instant
	// Its rate is measured from when it was so far.
	baseAt env.Instant
	base   int32
}

// fetched is how far a reduce is when it has its input.
const fetched = 333

func (a *attempt) left(now env.Instant) time.Duration {
	permille, from, since := a.record.Last.Permille, a.base, a.baseAt
	if permille <= from {
		from, since = 0, a.began
	}
	if permille <= 0 {
		return now.Sub(a.advanced)
	}
	return max(now.Sub(a.advanced), now.Sub(since)/time.Duration(permille-from)*time.Duration(1000-permille))
}

// ending is how an attempt that has not succeeded counts.
type ending uint8

const (
	failed    ending = iota
	unstarted        // a failure before its program had begun
	lost             // through no fault of its own
	needless         // it made way for another
)

func (m *master) begin(i int, id string, node *yarn.Node) {
	record := &wire.AttemptRecord{Id: id, Node: node.Name, StartedMillis: m.rm.Clock.Wall().UnixMilli(), Last: &wire.TaskReport{Input: m.plan.describe(i)}}
	t, now := &m.tasks[i], m.rm.Clock.Now()
	a := &attempt{i, record, node, t.state == running, now, now, now, now, 0}
	if t.attempts, m.running[id] = append(t.attempts, a), a; a.backup {
		m.probe.Hit(probe.BackupStarted)
	}
	m.move(i, running)
}

// Reported implements resourcemanager.Master.
func (m *master) Reported(id string, report []byte) {
	a, last := m.running[id], &wire.TaskReport{}
	if a.heard = m.rm.Clock.Now(); len(report) > 0 && rpc.Decode(report, last) == nil {
		if last.Permille > a.record.Last.Permille {
			a.advanced = a.heard
		}
		if a.base == 0 && a.task >= int(m.job.status.Maps) && last.Permille >= fetched {
			a.baseAt, a.base = a.heard, last.Permille
		}
		a.record.Last = last

	}
}

// tick gives up on the attempts that make no progress. It needs no word from their nodes, which may be what is stuck.
func (m *master) tick() {
	for id, a := range env.Sorted(m.running) {
		if limit := m.settings.TaskTimeout; limit > 0 && m.rm.Clock.Now().Sub(a.heard) >= limit {
			m.probe.Hit(probe.AttemptTimedOut)
			m.stop(id, wire.TimedOut(limit), failed)
		}
	}
	if m.asking && m.failure == "" {
		m.plan.tick()
	}
}

// stop ends an attempt, and reports whether it was running.
func (m *master) stop(id, why string, how ending) bool {
	a := m.running[id]
	if a != nil {
		m.app.Stop(id)
		m.settle(a, &wire.TaskResult{Failure: why}, how)
	}
	return a != nil
}

// Preempted implements resourcemanager.Master.
func (m *master) Preempted(id string) {
	m.stop(id, "preempted, to make room for another application", needless)
}

// Ended implements resourcemanager.Master.
func (m *master) Ended(id string, _ *yarn.Node, outcome *yarn.Outcome) {
	a, result, how := m.running[id], &wire.TaskResult{Failure: outcome.GetFailure()}, failed
	if outcome == nil {
		result.Failure = "its node was lost"
	} else if err := rpc.Decode(outcome.Reply, result); err != nil {
		result.Failure = err.Error()
	} else if result.Counters == nil {
		result.Failure = cmp.Or(result.Failure, "its process gave no result")
	}
	if outcome == nil || len(result.Lost) > 0 || result.Fenced {
		how = lost
	} else if outcome.Unstarted {
		how = unstarted
	}
	result.Last = cmp.Or(result.Last, a.record.Last)
	result.Last.Log = wire.Tail(append(result.Last.Log, outcome.GetPrinted()...), wire.LogBytes)
	m.settle(a, result, how)
}

// settle takes the result of an attempt.
func (m *master) settle(a *attempt, result *wire.TaskResult, how ending) {
	defer m.news.Notify()
	defer m.ask()
	t, record := &m.tasks[a.task], a.record
	delete(m.running, record.Id)
	t.attempts = slices.DeleteFunc(t.attempts, func(other *attempt) bool { return other == a })
	if result.Failure == "" {
		m.counters.Add(result.Counters, 0)
		if err := m.counters.Check(m.settings.MaxCounters); err != nil {
			result.Failure, result.Hopeless = err.Error(), true
		}
	}
	record.FinishedMillis, record.Failure, record.Killed = m.rm.Clock.Wall().UnixMilli(), result.Failure, how >= lost && result.Failure != ""
	record.Last = cmp.Or(result.Last, record.Last)
	m.ended, m.progress.Attempts = append(m.ended, containerRef{record.Node, record.Id}), append(m.progress.Attempts, record)
	if result.Failure == "" {
		m.log.Debug(wire.LogAttemptWon, "attempt", record.Id, "tasktracker", record.Node)
		m.win(a, result)
	} else {
		m.log.Info(wire.LogAttemptFailed, "attempt", record.Id, "tasktracker", record.Node, "cause", result.Failure)
		m.fail(a, result, how)
	}
}

func (m *master) fail(a *attempt, result *wire.TaskResult, how ending) {
	t := &m.tasks[a.task]
	if t.state == done {
		return
	} else if how != needless {
		m.probe.Hit(probe.AttemptFailed)
		m.progress.FailedAttempts, t.losses = m.progress.FailedAttempts+1, t.losses+1
		t.shun(a.node.Name)
	}
	if how < lost {
		t.failures++
		m.blameNode(a.node.Name)
	}
	if len(t.attempts) == 0 {
		m.move(a.task, idle)
	}
	if m.plan.failed(a, result, how == failed) {
		m.win(a, result)
	} else if t.losses >= maxLosses || t.tries >= triesPerTerm-1 {
		m.giveUp(a)
	}
}

// giveUp fails the job.
func (m *master) giveUp(a *attempt) {
	t := &m.tasks[a.task]
	m.failure = cmp.Or(m.failure, a.record.Verdict(max(t.losses, t.failures)))
}

func (m *master) blameNode(name string) {
	if m.blame[name]++; m.blame[name] == m.settings.NodeFailures {
		m.shunNode(name)
	}
}

func (m *master) shunNode(name string) {
	m.probe.Hit(probe.TrackerShunned)
	m.log.Warn("keeps a job away from a TaskTracker", "tasktracker", name)
	m.app.Shun(name)
}

func (m *master) win(a *attempt, result *wire.TaskResult) {
	t := &m.tasks[a.task]
	t.winner, t.output, t.took = a.record.Id, result.Output, m.rm.Clock.Now().Sub(a.began)
	m.move(a.task, done)
	winner := &wire.Winner{Task: int32(a.task), Attempt: t.winner, Output: t.output, Counters: result.Counters, Files: result.Files, Receipts: result.Receipts}
	m.plan.won(a, result, winner)
	m.progress.Winners, m.unlogged = append(m.progress.Winners, winner), m.unlogged+1
	m.stopAll(a.task, "another attempt finished first")
}

func (m *master) stopAll(task int, why string) {
	for _, other := range slices.Clone(m.tasks[task].attempts) {
		m.stop(other.record.Id, why, needless)
	}
}

// underWay returns the sum of how far the running maps are, and the running reduces.
func (m *master) underWay() (maps, reduces int64) {
	for _, a := range env.Sorted(m.running) {
		switch {
		case a != m.tasks[a.task].furthest():
		case a.task < int(m.job.status.Maps):
			maps += int64(a.record.Last.Permille)
		default:
			reduces += int64(a.record.Last.Permille)
		}
	}
	return maps, reduces
}

func (t *task) furthest() *attempt {
	return slices.MaxFunc(t.attempts, func(a, b *attempt) int { return cmp.Compare(a.record.Last.Permille, b.record.Last.Permille) })
}
