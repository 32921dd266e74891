package jobtracker

import (
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

// startTries is how often a container may fail to start before that is its result.
const startTries = 4

// appPlan runs an application's master, as task 0, and the containers that it has asked for. They
// run on while the master is replaced, and one that is lost runs again.
type appPlan struct {
	*master
	containers []*wire.ContainerSpec
	idle       []int // entries that are not are skipped
}

func (p *appPlan) finished() bool { return p.tasks[0].state == done }

func (p *appPlan) moved(i int, _, to taskState) {
	if to == idle {
		p.idle = append(p.idle, i)
	}
}

// follow takes in a direction that the log has applied.
func (p *appPlan) follow(d *wire.Direction) {
	p.containers = p.job.containers
	for i := len(p.tasks); i < len(p.job.winners); i++ {
		p.tasks, p.idle = append(p.tasks, task{}), append(p.idle, i)
	}
	for _, name := range d.Stop {
		if i := p.job.named[name]; p.tasks[i].state != done {
			p.move(i, done)
			p.stopAll(i, stoppedByMaster)
		}
	}
	p.master.ask()
}

func (p *appPlan) ask() {
	for _, i := range p.idle {
		if p.tasks[i].state != idle {
			continue
		} else if i == 0 {
			p.request(scheduler.Ask{Kind: scheduler.Master, Size: p.spec.Master.Resources()})
			continue
		}
		spec := p.containers[i-1]
		ask := scheduler.Ask{Task: i, Size: spec.Size.Resources()}
		for _, name := range spec.Near {
			node, _ := p.rm.Offer(name)
			ask.Near = append(ask.Near, topology.Place{Node: name, Rack: node.Place().Rack})
		}
		p.request(ask)
	}
	p.idle = nil
}

func (p *appPlan) name(i int) wire.Attempt { return wire.Attempt{Job: p.id, Container: true, Index: i} }

func (p *appPlan) index(id wire.Attempt) (int, bool) {
	return id.Index, id.Index < len(p.tasks) && (id.Index > 0 || id.Try >= p.job.fence)
}

func (p *appPlan) describe(int) string { return "" }

func (p *appPlan) prepare(i int, spec *wire.TaskSpec, launch *yarn.Launch) {
	if launch.Program, launch.Once = wire.ApplicationProgram, true; i > 0 {
		spec.Container = p.containers[i-1]
	}
}

func (p *appPlan) won(a *attempt, result *wire.TaskResult, winner *wire.Winner) {
	if a.task > 0 {
		p.probe.Hit(probe.ContainerDone)
		winner.Result = &wire.ContainerResult{
			Name: p.containers[a.task-1].Name, Id: a.record.Id, Node: a.node.Name, Failure: result.Failure, ExitCode: result.ExitCode, Reply: result.Reply,
		}
	}
}

func (p *appPlan) failed(a *attempt, result *wire.TaskResult, started bool) bool {
	t := &p.tasks[a.task]
	switch {
	case a.task > 0:
		return started || t.failures >= startTries
	case result.Hopeless:
		p.failure = result.Failure
	case started && t.failures >= p.settings.MasterAttempts || t.failures >= max(startTries, p.settings.MasterAttempts):
		p.giveUp(a)
	}
	return false
}

func (p *appPlan) nodeLost(string) {}
func (p *appPlan) tick()           {}
