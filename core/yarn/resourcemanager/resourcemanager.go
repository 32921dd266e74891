// Package resourcemanager hands out containers. All its state is soft: a new leader begins with
// none, and learns the nodes and their containers from heartbeats. The JobTracker hosts it. It is
// not for use outside Howdah.
package resourcemanager

import (
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

// Master is an application's side of the ResourceManager. Its methods must not block.
type Master interface {
	// Granted returns what to run in a container that was asked for.
	Granted(task int, node *yarn.Node) *yarn.Launch
	// Adopt says whether the application wants a container that an earlier leader started.
	Adopt(id string, node *yarn.Node) bool
	// Reported passes on what a container has newly said of its progress.
	Reported(id string, report []byte)
	// Ended reports a container's outcome, which is nil if its node was lost. The node keeps the
	// outcome, for a later leader, until Release is called.
	Ended(id string, node *yarn.Node, outcome *yarn.Outcome)
	// NodeLost says that a node's files are gone or out of reach.
	NodeLost(name string)
}

// ResourceManager is the state for one term. It does no I/O.
type ResourceManager struct {
	Options
	scheduler scheduler.FIFO
	nodes     map[string]*node
	masters   map[string]Master
}

// Options are what a ResourceManager depends on.
type Options struct {
	Term   uint64
	Expiry time.Duration
	Clock  env.Clock
	Probe  env.Probe
	// Poke must ask a node for a heartbeat, without blocking.
	Poke func(*yarn.Node)
}

type node struct {
	info           *yarn.Node
	life, sequence uint64
	heard          env.Instant
	containers     map[string]*container
	poked          bool
}

type containerState uint8

const (
	running containerState = iota
	ended
	released // it is forgotten once the node has
)

type container struct {
	*yarn.Container
	launch  *yarn.Launch // nil once the node has listed it
	state   containerState
	reports uint64
}

func size(c *yarn.Container) scheduler.Resources {
	return scheduler.Resources{Memory: c.GetMemory(), Cores: int(c.GetCores())}
}

// New returns a ResourceManager that knows no nodes.
func New(options Options) *ResourceManager {
	return &ResourceManager{Options: options, nodes: map[string]*node{}, masters: map[string]Master{}}
}

// Nodes returns the names of the live nodes.
func (rm *ResourceManager) Nodes() []string { return env.SortedKeys(rm.nodes) }

// Register adds an application.
func (rm *ResourceManager) Register(app string, master Master) {
	rm.masters[app] = master
	rm.scheduler.AddApp(app)
}

// Finish stops an application's containers, and has its files removed from the nodes.
func (rm *ResourceManager) Finish(app string) {
	delete(rm.masters, app)
	rm.scheduler.RemoveApp(app)
	for _, n := range env.Sorted(rm.nodes) {
		for _, c := range env.Sorted(n.containers) {
			if c.App != app {
				continue
			}
			if c.state == running {
				rm.scheduler.Free(n.info.Name, size(c.Container))
				rm.poke(n)
			}
			c.state = released
		}
	}
	rm.Schedule()
}

// Ask requests a container. Call Schedule after a batch of asks.
func (rm *ResourceManager) Ask(app string, ask scheduler.Ask) { rm.scheduler.Ask(app, ask) }

// Withdraw takes back an ask that has not been granted.
func (rm *ResourceManager) Withdraw(app string, task int) { rm.scheduler.Withdraw(app, task) }

// Release lets a node forget a container that has ended. One that was given up with its node may
// be running again by now, adopted, and is left alone.
func (rm *ResourceManager) Release(name, id string) {
	if n := rm.nodes[name]; n != nil && n.containers[id] != nil && n.containers[id].state == ended {
		n.containers[id].state = released
	}
}

// Stop has a running container killed, without waiting for its node. Its master is not told.
func (rm *ResourceManager) Stop(name, id string) {
	if n := rm.nodes[name]; n != nil && n.containers[id] != nil && n.containers[id].state == running {
		n.containers[id].state = released
		rm.scheduler.Free(name, size(n.containers[id].Container))
		rm.poke(n)
	}
}

// Shun keeps an application off a node, as far as the cluster can spare it.
func (rm *ResourceManager) Shun(app, node string) { rm.scheduler.Shun(app, node) }

// Schedule grants what it can, and calls the nodes that have new work.
func (rm *ResourceManager) Schedule() {
	for _, grant := range rm.scheduler.Schedule() {
		n := rm.nodes[grant.Node]
		launch := rm.masters[grant.App].Granted(grant.Task, n.info)
		c := launch.Container
		c.App, c.Memory, c.Cores = grant.App, grant.Size.Memory, int32(grant.Size.Cores)
		n.containers[c.Id] = &container{Container: c, launch: launch}
		rm.poke(n)
	}
}

func (rm *ResourceManager) poke(n *node) {
	if !n.poked {
		n.poked = true
		rm.Poke(n.info)
	}
}

// Heartbeat takes in a node's report and returns its orders.
func (rm *ResourceManager) Heartbeat(beat *yarn.Heartbeat) *yarn.Orders {
	n, orders := rm.admit(beat), &yarn.Orders{Term: rm.Term}
	if beat.Sequence < n.sequence {
		return orders
	}
	n.sequence, n.heard, n.poked = beat.Sequence, rm.Clock.Now(), true // the reply is as good as a poke
	for _, status := range beat.Containers {
		rm.observe(n, status)
	}
	rm.Schedule()
	for id, c := range env.Sorted(n.containers) {
		listed := slices.ContainsFunc(beat.Containers, func(s *yarn.ContainerStatus) bool { return s.Container.GetId() == id })
		switch {
		case c.state == released && listed:
			orders.Release = append(orders.Release, id)
		case c.state == released:
			delete(n.containers, id)
		case c.launch != nil:
			orders.Launch = append(orders.Launch, c.launch)
		case !listed && c.state == running:
			rm.end(n, c, nil)
		}
	}
	for _, app := range beat.Apps {
		if rm.masters[app] == nil {
			orders.FinishedApps = append(orders.FinishedApps, app)
		}
	}
	n.poked = false
	return orders
}

func (rm *ResourceManager) admit(beat *yarn.Heartbeat) *node {
	n := rm.nodes[beat.Node.Name]
	if n != nil && n.life != beat.Life {
		rm.Probe.Hit(probe.TrackerRestarted)
		rm.lose(n)
		n = nil
	}
	if n == nil {
		n = &node{info: beat.Node, life: beat.Life, containers: map[string]*container{}}
		rm.nodes[beat.Node.Name] = n
		rm.scheduler.AddNode(beat.Node.Place(), scheduler.Resources{Memory: beat.Memory, Cores: int(beat.Cores)})
	}
	return n
}

func (rm *ResourceManager) observe(n *node, status *yarn.ContainerStatus) {
	c := n.containers[status.Container.GetId()]
	if c == nil {
		c = &container{Container: status.Container, state: released}
		if master := rm.masters[c.GetApp()]; master != nil && master.Adopt(c.GetId(), n.info) {
			rm.Probe.Hit(probe.ContainerAdopted)
			c.state = running
			rm.scheduler.Use(n.info.Name, size(c.Container))
		}
		n.containers[c.GetId()] = c
	}
	if c.state == running && status.Reports != c.reports {
		c.reports = status.Reports
		rm.masters[c.App].Reported(c.Id, status.Report)
	}
	if c.launch = nil; c.state == running && status.Outcome != nil {
		rm.end(n, c, status.Outcome)
	}
}

func (rm *ResourceManager) end(n *node, c *container, outcome *yarn.Outcome) {
	c.state = ended
	rm.scheduler.Free(n.info.Name, size(c.Container))
	rm.masters[c.App].Ended(c.Id, n.info, outcome)
}

// Expire drops the nodes that have gone silent, and returns their names.
func (rm *ResourceManager) Expire() (lost []string) {
	for name, n := range env.Sorted(rm.nodes) {
		if rm.Clock.Now().Sub(n.heard) >= rm.Expiry {
			rm.Probe.Hit(probe.TrackerExpired)
			rm.lose(n)
			lost = append(lost, name)
		}
	}
	if len(lost) > 0 {
		rm.Schedule()
	}
	return lost
}

func (rm *ResourceManager) lose(n *node) {
	delete(rm.nodes, n.info.Name)
	rm.scheduler.RemoveNode(n.info.Name)
	for _, c := range env.Sorted(n.containers) {
		if c.state == running {
			rm.end(n, c, nil)
		}
	}
	for _, master := range env.Sorted(rm.masters) {
		master.NodeLost(n.info.Name)
	}
}
