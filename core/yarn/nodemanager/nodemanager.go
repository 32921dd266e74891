// Package nodemanager runs a worker's containers in child processes. The TaskTracker hosts it. It
// is not for use outside Howdah.
package nodemanager

import (
	"errors"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/core/yarn"
)

// AppsDir holds a directory for each application. Nothing in it is synced, so it is emptied at start.
const AppsDir = "apps"

// Config configures a NodeManager.
type Config struct {
	Self     env.Peer
	Rack     topology.Rack
	Masters  topology.Masters
	Settings *config.Settings
}

// NodeManager is the daemon.
type NodeManager struct {
	env        *env.Env
	config     Config
	term       uint64
	containers map[string]*container
	apps       map[string]*app
	idle       []*child // oldest first
	children   int      // idle or not

	urgent bool
	news   env.Signal
}

type container struct {
	status *yarn.ContainerStatus
	task   env.Task
}

// app is an application that has a directory here.
type app struct {
	tasks                 int // its containers' tasks that have not ended
	finished              bool
	localizing, localized bool
	changed               env.Signal
}

// New returns a NodeManager that takes its calls through the server.
func New(e *env.Env, server *rpc.Server, config Config) *NodeManager {
	nm := &NodeManager{env: e, config: config, containers: map[string]*container{}, apps: map[string]*app{}}
	yarn.Poke.Handle(server, func(env.Principal, *rpc.Empty) (*rpc.Empty, error) {
		nm.hurry()
		return &rpc.Empty{}, nil
	})
	return nm
}

func (nm *NodeManager) self() *yarn.Node {
	return &yarn.Node{Name: nm.config.Self.Name, Address: nm.config.Self.Address, Rack: string(nm.config.Rack)}
}

func (nm *NodeManager) hurry() {
	nm.urgent = true
	nm.news.Notify()
}

// Run reports to the ResourceManager and obeys it, until it is canceled. Blocks.
func (nm *NodeManager) Run() error {
	e, settings := nm.env, nm.config.Settings
	if err := e.Disk.Remove(AppsDir); err != nil {
		return err
	}
	client := consensus.NewClient(e, yarn.JobTracker, nm.config.Masters, settings)
	beat := &yarn.Heartbeat{
		Node: nm.self(), Memory: settings.NodeMemory, Cores: int32(settings.NodeCores), Life: e.Rand.Uint64(),
	}
	for {
		beat.Sequence++
		beat.Containers, beat.Apps, nm.urgent = nil, env.SortedKeys(nm.apps), false
		for _, c := range env.Sorted(nm.containers) {
			beat.Containers = append(beat.Containers, c.status)
		}
		if orders, err := yarn.SendHeartbeat.Call(client, beat); err == nil {
			nm.obey(orders)
		} else {
			e.Log.Warn("has no word from the JobTracker", "error", err)
		}
		if err := e.Await(&nm.news, settings.NodeHeartbeat, func() bool { return nm.urgent }); errors.Is(err, env.ErrCanceled) {
			return err
		}
	}
}

// obey does not block, so the next heartbeat reflects the orders.
func (nm *NodeManager) obey(orders *yarn.Orders) {
	if orders.Term < nm.term {
		return
	}
	nm.term = orders.Term
	for _, id := range orders.Release {
		if c := nm.containers[id]; c != nil {
			if c.status.Outcome == nil {
				nm.env.Probe.Hit(probe.ContainerKilled)
			}
			c.task.Cancel()
			delete(nm.containers, id)
		}
	}
	for _, launch := range orders.Launch {
		if nm.containers[launch.Container.Id] == nil {
			nm.launch(launch)
		}
	}
	for _, id := range orders.FinishedApps {
		if a := nm.apps[id]; a != nil && !a.finished {
			a.finished = true
			nm.env.Spawn("tidy", func() { nm.tidy(id, a) })
		}
	}
}

func (nm *NodeManager) launch(launch *yarn.Launch) {
	a := nm.apps[launch.Container.App]
	if a == nil {
		a = &app{}
		nm.apps[launch.Container.App] = a
	}
	a.tasks++
	c := &container{status: &yarn.ContainerStatus{Container: launch.Container}}
	nm.containers[launch.Container.Id] = c
	c.task = nm.env.Spawn("container", func() {
		c.status.Outcome = nm.serve(launch, a, c.status)
		a.tasks--
		a.changed.Notify()
		nm.hurry()
	})
}

// tidy removes a finished application's processes and files.
func (nm *NodeManager) tidy(id string, a *app) {
	if nm.env.Await(&a.changed, env.Forever, func() bool { return a.tasks == 0 }) != nil {
		return
	}
	own := func(c *child) bool { return c.app == id }
	for c := nm.takeIdle(own); c != nil; c = nm.takeIdle(own) {
		_ = nm.kill(c) // it had no work, so nobody needs to know how it ended
	}
	if err := nm.env.Disk.Remove(AppsDir + "/" + id); err != nil {
		nm.env.Log.Warn("could not remove an application's files", "app", id, "error", err)
		a.finished = false // it is listed again, and so tidied again
		return
	}
	delete(nm.apps, id)
}
