package jobtracker

import (
	"log/slog"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/resourcemanager"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

const (
	// triesPerTerm spaces out the attempt numbers of different leaders, so that no id is used twice.
	triesPerTerm = 1000
	// maxTries bounds a task's attempts, counting those that were lost through no fault of its own.
	maxTries = 100
	// avoided is how many of the nodes on which a task last went wrong it keeps away from.
	avoided = 3
)

type taskState uint8

const (
	idle taskState = iota
	asked
	running
	done
)

type task struct {
	state           taskState
	attempt         string          // while it runs or is done
	output          *wire.MapOutput // of a map that is done
	tries, failures int
	avoid           []string
}

type containerRef struct{ node, id string }

// master decides what one job runs. It does no I/O, and implements resourcemanager.Master.
//
// A reduce is started only while the log has every map's output, and gives up its container if it
// finds one missing. So reduces can never keep a map from running.
type master struct {
	id         string
	submission *wire.Submission
	settings   *config.Settings
	masters    []*wire.Master
	credential env.Credential
	rm         *resourcemanager.ResourceManager
	probe      env.Probe
	log        *slog.Logger
	news       *env.Signal

	maps     int
	tasks    []task // maps, and then reduces
	mapsDone int
	unlogged int // wins of maps
	waiting  int // reduces that are idle or asked
	// These may be idle. Entries that are not are skipped.
	idleMaps, idleReduces []int
	asking                bool

	running  map[int]*attempt // by task
	blame    map[string]int   // failures, by node
	counters *wire.Counters   // only their names count

	// For the driver to put in the log.
	progress *wire.Progress
	ended    []containerRef
	failure  string
}

func newMaster(j *job, settings *config.Settings, rm *resourcemanager.ResourceManager, p env.Probe, log *slog.Logger, news *env.Signal) *master {
	m := &master{
		id: j.status.Id, submission: j.submission, settings: settings, rm: rm, probe: p, log: log, news: news,
		maps: int(j.status.Maps), tasks: make([]task, len(j.winners)), progress: &wire.Progress{Job: j.status.Id},
		running: map[int]*attempt{}, blame: map[string]int{}, counters: j.status.Counters.CloneVT(),
	}
	m.waiting = len(m.tasks) - m.maps
	for i, winner := range j.winners {
		if !j.done(i) {
			m.move(i, idle)
		} else {
			m.tasks[i].attempt, m.tasks[i].output = winner.Attempt, winner.Output
			m.move(i, done)
		}
	}
	return m
}

func (m *master) mapOnly() bool { return len(m.tasks) == m.maps }

func (m *master) hasNews() bool {
	finished := m.waiting == 0 && !slices.ContainsFunc(m.tasks[m.maps:], func(t task) bool { return t.state != done })
	if m.mapOnly() {
		finished = m.mapsDone == m.maps
	}
	return len(m.ended) > 0 || len(m.progress.Winners) > 0 || m.failure != "" || finished
}

// move changes a task's state, and keeps the counts and lists in step.
func (m *master) move(i int, to taskState) {
	count := func(s taskState, by int) {
		if i < m.maps && s == done {
			m.mapsDone += by
		} else if i >= m.maps && s <= asked {
			m.waiting += by
		}
	}
	t := &m.tasks[i]
	if t.state == asked && to != running {
		m.rm.Withdraw(m.id, i)
	}
	count(t.state, -1)
	count(to, 1)
	switch t.state = to; {
	case to == idle && i < m.maps:
		m.idleMaps = append(m.idleMaps, i)
	case to == idle:
		m.idleReduces = append(m.idleReduces, i)
	}
}

// ask requests containers for the tasks that can run. A map whose output is lost runs again only
// if some reduce has yet to fetch it.
func (m *master) ask() {
	if !m.asking || m.failure != "" || m.waiting == 0 && !m.mapOnly() {
		return
	}
	list, memory := &m.idleMaps, m.settings.MapMemory
	if m.mapsDone == m.maps && m.unlogged == 0 {
		list, memory = &m.idleReduces, m.settings.ReduceMemory
	}
	for _, i := range *list {
		if m.tasks[i].state != idle {
			continue
		}
		ask := scheduler.Ask{Task: i, Size: scheduler.Resources{Memory: memory, Cores: 1}, Avoid: m.tasks[i].avoid}
		ask.Urgent = m.tasks[i].failures > 0 // or a job that cannot succeed would try every task thrice before it failed
		if i < m.maps {
			for _, node := range m.submission.Splits[i].Near {
				ask.Near = append(ask.Near, node.Place())
			}
		}
		m.move(i, asked)
		m.rm.Ask(m.id, ask)
	}
	*list = nil
}

// Granted implements resourcemanager.Master.
func (m *master) Granted(i int, node *yarn.Node) *yarn.Launch {
	t := &m.tasks[i]
	id := wire.Attempt{Job: m.id, Index: i, Try: m.rm.Term*triesPerTerm + uint64(t.tries)}
	spec := &wire.TaskSpec{Job: m.id, Spec: m.submission.Spec, Node: node, Masters: m.masters}
	if i < m.maps {
		spec.Split = m.submission.Splits[i]
	} else {
		id.Reduce, id.Index = true, i-m.maps
		spec.Partition, spec.Outputs = int32(id.Index), make([]*wire.MapOutput, m.maps)
		for k := range m.maps {
			spec.Outputs[k] = m.tasks[k].output
		}
	}
	spec.Attempt = id.String()
	t.tries++
	m.begin(i, spec.Attempt, node)
	m.log.Debug(wire.LogAttemptStarted, "attempt", t.attempt, "tasktracker", node.Name)
	return &yarn.Launch{
		Container: &yarn.Container{Id: t.attempt}, Program: wire.Program, Credential: m.credential, Request: rpc.Encode(spec),
		Resources: spec.Spec.Resources, Executable: spec.Spec.Executable,
	}
}

// index returns the task that an attempt belongs to.
func (m *master) index(id string) (int, bool) {
	attempt, ok := wire.ParseAttempt(id)
	if !ok || attempt.Job != m.id {
		return 0, false
	}
	if attempt.Reduce {
		return m.maps + attempt.Index, m.maps+attempt.Index < len(m.tasks)
	}
	return attempt.Index, attempt.Index < m.maps
}

// Adopt implements resourcemanager.Master.
func (m *master) Adopt(id string, node *yarn.Node) bool {
	i, ok := m.index(id)
	if !ok || m.tasks[i].state > asked || m.failure != "" {
		return false
	}
	m.move(i, idle) // which withdraws its ask
	m.begin(i, id, node)
	return true
}

// NodeLost implements resourcemanager.Master.
func (m *master) NodeLost(name string) {
	if m.waiting == 0 {
		return // the reduces that run may have all they need, and will say if they do not
	}
	for i := range m.maps {
		if m.tasks[i].state == done && m.tasks[i].output.GetNode().GetName() == name {
			m.probe.Hit(probe.MapOutputLost)
			m.loseOutput(i)
		}
	}
	m.ask()
	m.news.Notify()
}

func (m *master) loseOutput(i int) {
	if m.mapsDone == m.maps {
		for r := m.maps; r < len(m.tasks); r++ {
			if m.tasks[r].state == asked {
				m.move(r, idle)
			}
		}
	}
	t := &m.tasks[i]
	t.shun(t.output.GetNode().GetName())
	t.output = nil
	m.move(i, idle)
	m.progress.Winners = append(m.progress.Winners, &wire.Winner{Task: int32(i)})
}
