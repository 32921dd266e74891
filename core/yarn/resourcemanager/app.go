package resourcemanager

import (
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

// App is an application's handle on the ResourceManager.
type App struct {
	rm        *ResourceManager
	master    Master
	scheduled *scheduler.App
	running   map[string]*container
}

// Register adds an application.
func (rm *ResourceManager) Register(spec scheduler.AppSpec, master Master) *App {
	rm.apps[spec.ID] = &App{rm, master, rm.scheduler.AddApp(spec), map[string]*container{}}
	return rm.apps[spec.ID]
}

// Finish stops the application's containers, and has its files removed from the nodes.
func (a *App) Finish() {
	for id := range env.Sorted(a.running) {
		a.Stop(id)
	}
	delete(a.rm.apps, a.scheduled.ID)
	a.rm.scheduler.RemoveApp(a.scheduled)
	a.rm.Schedule()
}

// Ask requests a container. Call Schedule after a batch of asks.
func (a *App) Ask(ask scheduler.Ask) { a.rm.scheduler.Ask(a.scheduled, ask) }

// Withdraw takes back an ask that has not been granted.
func (a *App) Withdraw(task int) { a.rm.scheduler.Withdraw(a.scheduled, task) }

// Stop has a running container killed, without waiting for its node. Its master is not told.
func (a *App) Stop(id string) {
	if c := a.running[id]; c != nil {
		a.rm.free(c, released)
		a.rm.poke(c.node)
	}
}

// Shun keeps the application off a node, as far as the cluster can spare it.
func (a *App) Shun(node string) { a.rm.scheduler.Shun(a.scheduled, node) }

// SetPriority changes the application's.
func (a *App) SetPriority(p scheduler.Priority) { a.rm.scheduler.SetPriority(a.scheduled, p) }

// Why says why its asks wait, if it has any.
func (a *App) Why() string { return a.rm.scheduler.Why(a.scheduled) }
