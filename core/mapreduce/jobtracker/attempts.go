package jobtracker

import (
	"cmp"
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/core/yarn"
)

// attempt is one that runs.
type attempt struct {
	record *wire.AttemptRecord
	node   *yarn.Node
	heard  env.Instant // of its progress
}

func (m *master) begin(i int, id string, node *yarn.Node) {
	record := &wire.AttemptRecord{Id: id, Node: node.Name, StartedMillis: m.rm.Clock.Wall().UnixMilli(), Last: &wire.TaskReport{}}
	if i < m.maps {
		record.Last.Input = m.submission.Splits[i].Describe()
	}
	m.tasks[i].attempt, m.running[i] = id, &attempt{record, node, m.rm.Clock.Now()}
	m.move(i, running)
}

// Reported implements resourcemanager.Master.
func (m *master) Reported(id string, report []byte) {
	i, _ := m.index(id)
	a, last := m.running[i], &wire.TaskReport{}
	if a.heard = m.rm.Clock.Now(); len(report) > 0 && rpc.Decode(report, last) == nil {
		a.record.Last = last
	}
}

// expire gives up on the attempts that make no progress. It needs no word from their nodes, which may be what is stuck.
func (m *master) expire() {
	for _, a := range env.Sorted(m.running) {
		if limit := m.settings.TaskTimeout; limit > 0 && m.rm.Clock.Now().Sub(a.heard) >= limit {
			m.probe.Hit(probe.AttemptTimedOut)
			m.stop(a.record.Id, wire.TimedOut(limit), true)
		}
	}
}

// stop ends an attempt, and reports whether it was running.
func (m *master) stop(id, why string, fail bool) bool {
	i, ok := m.index(id)
	if !ok || m.running[i] == nil || m.running[i].record.Id != id {
		return false
	}
	m.rm.Stop(m.running[i].node.Name, id)
	m.settle(i, &wire.TaskResult{Failure: why}, !fail)
	m.rm.Schedule()
	return true
}

// Ended implements resourcemanager.Master.
func (m *master) Ended(id string, _ *yarn.Node, outcome *yarn.Outcome) {
	i, _ := m.index(id)
	result := &wire.TaskResult{Failure: outcome.GetFailure()}
	if outcome == nil {
		result.Failure = "its node was lost"
	} else if err := rpc.Decode(outcome.Reply, result); err != nil {
		result.Failure = err.Error()
	} else if result.Counters == nil {
		result.Failure = cmp.Or(result.Failure, "its process gave no result")
	}
	result.Last = cmp.Or(result.Last, m.running[i].record.Last)
	result.Last.Log = wire.Tail(append(result.Last.Log, outcome.GetPrinted()...), wire.LogBytes)
	m.settle(i, result, outcome == nil || len(result.Lost) > 0)
}

// settle takes the result of a task's running attempt.
func (m *master) settle(i int, result *wire.TaskResult, blameless bool) {
	defer m.news.Notify()
	defer m.ask()
	a := m.running[i]
	record := a.record
	delete(m.running, i)
	if result.Failure == "" {
		m.counters.Add(result.Counters, 0)
		if err := m.counters.Check(m.settings.MaxCounters); err != nil {
			result.Failure, result.Hopeless = err.Error(), true
		}
	}
	record.FinishedMillis, record.Failure, record.Killed = m.rm.Clock.Wall().UnixMilli(), result.Failure, blameless && result.Failure != ""
	record.Last = cmp.Or(result.Last, record.Last)
	m.ended, m.progress.Attempts = append(m.ended, containerRef{record.Node, record.Id}), append(m.progress.Attempts, record)
	if result.Failure == "" {
		m.win(i, a.node, result)
	} else {
		m.fail(i, record, result)
	}
}

func (m *master) fail(i int, record *wire.AttemptRecord, result *wire.TaskResult) {
	m.probe.Hit(probe.AttemptFailed)
	m.log.Info(wire.LogAttemptFailed, "attempt", record.Id, "tasktracker", record.Node, "cause", result.Failure)
	t, limit := &m.tasks[i], m.settings.MapAttempts
	if i >= m.maps {
		limit = m.settings.ReduceAttempts
	}
	if m.progress.FailedAttempts++; !record.Killed {
		t.failures++
		m.blameNode(record.Node)
	}
	if t.failures >= limit || t.tries >= maxTries || result.Hopeless {
		m.failure = cmp.Or(m.failure, record.Verdict(max(t.tries, t.failures)))
	}
	t.shun(record.Node)
	m.move(i, idle)
	var sources []string
	for _, lost := range result.Lost {
		if k, ok := m.index(lost); ok && k < m.maps && m.tasks[k].state == done && m.tasks[k].attempt == lost {
			m.probe.Hit(probe.FetchFailed)
			sources = append(sources, m.tasks[k].output.GetNode().GetName())
			m.loseOutput(k)
		}
	}
	for _, node := range slices.Compact(sources) {
		m.blameNode(node)
	}
}

func (m *master) blameNode(name string) {
	if m.blame[name]++; m.blame[name] == m.settings.NodeFailures {
		m.probe.Hit(probe.TrackerShunned)
		m.log.Warn("keeps a job away from a TaskTracker", "tasktracker", name)
		m.rm.Shun(m.id, name)
	}
}

func (t *task) shun(node string) {
	t.avoid = append(slices.Clone(t.avoid[max(len(t.avoid)+1-avoided, 0):]), node)
}

func (m *master) win(i int, node *yarn.Node, result *wire.TaskResult) {
	t := &m.tasks[i]
	m.move(i, done)
	m.log.Debug(wire.LogAttemptWon, "attempt", t.attempt, "tasktracker", node.Name)
	if t.output = result.Output; i < m.maps {
		m.probe.Hit(probe.MapDone)
		m.unlogged++
		near := m.submission.Splits[i].Near
		within := func(links int) bool {
			return slices.ContainsFunc(near, func(n *yarn.Node) bool { return topology.Distance(n.Place(), node.Place()) <= links })
		}
		switch c := result.Counters; {
		case within(0):
			c.NodeLocalMaps = 1
		case within(2):
			c.RackLocalMaps = 1
		default:
			c.RemoteMaps = 1
		}
	}
	m.progress.Winners = append(m.progress.Winners, &wire.Winner{Task: int32(i), Attempt: t.attempt, Output: t.output, Counters: result.Counters, Files: result.Files})
}

// underWay returns the sum of how far the running maps are, and the running reduces.
func (m *master) underWay() (maps, reduces int64) {
	for i, a := range env.Sorted(m.running) {
		if i < m.maps {
			maps += int64(a.record.Last.Permille)
		} else {
			reduces += int64(a.record.Last.Permille)
		}
	}
	return maps, reduces
}
