// Package scheduler decides which application gets a container on which node. A Policy says who is
// next and how much each may have; the Scheduler does the rest: locality, load, reservations, room
// for masters, and preemption. It does no I/O. An allocation takes time in proportion to the
// logarithm of the nodes and applications, and to the number of different container sizes in use.
package scheduler

import (
	"cmp"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/topology"
)

// Kind is what a container is for.
type Kind uint8

// Of one application's asks, the later kinds go first.
const (
	Other Kind = iota
	Reduce
	Map
	Master
	kinds
)

// Ask is a request for one container.
type Ask struct {
	// Task tells an application's asks apart.
	Task int
	Kind Kind
	Size Resources
	// Near is where the task's input is.
	Near []topology.Place
	// Avoid names nodes to use only if there are no others, or with Strict never.
	Avoid  []string
	Strict bool
	// Urgent puts it before the application's other asks, wherever their input is.
	Urgent bool
}

// Container is an ask that was met.
type Container struct {
	App  *App
	Node string
	Task int
	Kind Kind
	Size Resources

	node  *node // nil once it is freed
	turn  uint64
	index int // in its application
}

// AppSpec describes an application. Its queue is a path that Policy.Route has returned.
type AppSpec struct {
	ID, User, Queue string
	Priority        Priority
}

// App is an application that has been added.
type App struct {
	AppSpec
	group      *Group
	admitted   bool // by the limits on running applications
	pending    map[int]*request
	containers []*Container
	shunned    []string // oldest first
}

// Used returns what its containers take.
func (a *App) Used() Resources { return a.group.Used }

// Events hears of decisions that leave no container behind.
type Events interface {
	Delayed()
	Reserved()
}

type noEvents struct{}

func (noEvents) Delayed()  {}
func (noEvents) Reserved() {}

// Options configure a Scheduler.
type Options struct {
	Policy Policy
	Now    func() env.Instant
	// An application waits NodeDelay for a node that has its input, and then RackDelay for one on such a rack.
	NodeDelay, RackDelay time.Duration
	// Preempt lets Reclaim take containers from queues that are over their share.
	Preempt bool
	Events  Events
}

// Scheduler is the state of one cluster. Call Schedule after a batch of changes.
type Scheduler struct {
	Options
	layout   *Layout
	total    Resources
	stale    bool // the groups' limits and ranks are
	turn     uint64
	root     *Group
	order    []*App // as they came
	held     []*App // of those, the ones that are not admitted
	userApps map[string]int
	classes  []*class
	rooms    []*room

	nodes   map[string]*node
	recent  [recentNodes]*node
	waking  []*node
	packing *node // the last to get a master

	resting heap[*demand]
	parked  []*request
	blocked []*demand
	retry   bool // those two may have a node now
	jam     jam
	granted []*Container
}

// New returns a Scheduler with no nodes.
func New(options Options, layout *Layout) *Scheduler {
	options.Events = cmp.Or[Events](options.Events, noEvents{})
	s := &Scheduler{Options: options, layout: layout, root: &Group{Name: Root, children: map[string]*Group{}}, userApps: map[string]int{}, nodes: map[string]*node{}}
	s.bind(s.root)
	return s
}

// SetLayout changes the queues. An application whose queue is gone runs on in one like the template.
func (s *Scheduler) SetLayout(layout *Layout) {
	s.layout, s.stale = layout, true
	s.rebind()
	s.admit()
}

// AddApp adds an application, which gets no container while its queue or its user runs as many as they may.
func (s *Scheduler) AddApp(spec AppSpec) *App {
	a := &App{AppSpec: spec, pending: map[int]*request{}}
	a.group = s.child(s.child(s.queue(spec.Queue), UserLevel, spec.User), AppLevel, spec.ID)
	if a.group.app, a.group.Priority, s.order = a, spec.Priority, append(s.order, a); !s.tryAdmit(a) {
		s.held = append(s.held, a)
	}
	return a
}

// full returns the queue or the user that runs as many applications as it may, or nil.
func (s *Scheduler) full(a *App) *Group {
	if limit, own := s.layout.UserApps[a.User]; own && s.userApps[a.User] >= limit || !own && s.userApps[a.User] >= s.layout.DefaultUserApps {
		return a.group.parent
	}
	for g := a.group.parent.parent; g != nil; g = g.parent {
		if g.admitted >= g.Queue.MaxApps {
			return g
		}
	}
	return nil
}

func (s *Scheduler) tryAdmit(a *App) bool {
	if s.full(a) == nil {
		s.seat(a, 1)
	}
	return a.admitted
}

func (s *Scheduler) seat(a *App, by int) {
	for g := a.group; g != nil; g = g.parent {
		g.admitted += by
	}
	if s.userApps[a.User] += by; s.userApps[a.User] == 0 {
		delete(s.userApps, a.User)
	}
	a.admitted = by > 0
	s.refresh(a.group)
}

func (s *Scheduler) admit() {
	slices.SortStableFunc(s.held, func(a, b *App) int { return cmp.Compare(b.Priority, a.Priority) })
	s.held = slices.DeleteFunc(s.held, s.tryAdmit)
}

// RemoveApp drops an application and its asks, and frees its containers.
func (s *Scheduler) RemoveApp(a *App) {
	for task := range env.Sorted(a.pending) {
		s.Withdraw(a, task)
	}
	for len(a.containers) > 0 {
		s.Free(a.containers[0])
	}
	if a.admitted {
		s.seat(a, -1)
	}
	s.dropLanes(a)
	prune(a.group)
	is := func(other *App) bool { return other == a }
	s.order, s.held = slices.DeleteFunc(s.order, is), slices.DeleteFunc(s.held, is)
	s.admit()
}

// SetPriority changes an application's.
func (s *Scheduler) SetPriority(a *App, p Priority) {
	a.Priority, a.group.Priority = p, p
	s.refresh(a.group)
}

// Ask adds a request, in place of any for the same task.
func (s *Scheduler) Ask(a *App, ask Ask) {
	s.Withdraw(a, ask.Task)
	if s.enqueue(s.demandOf(a, ask.Size, ask.Kind), ask); a.group.watched {
		s.refresh(a.group)
	}
}

// Withdraw drops a request, if it is pending.
func (s *Scheduler) Withdraw(a *App, task int) {
	if r := a.pending[task]; r != nil {
		delete(a.pending, task)
		if r.end(); r.demand.count == 0 || a.group.watched {
			s.refresh(a.group)
		}
	}
}

// Shun makes all an application's asks avoid a node. That holds for at most a third of the nodes,
// the latest to be shunned, since failures on more than that are likely the application's own.
func (s *Scheduler) Shun(a *App, node string) {
	a.shunned, s.retry = append(a.shunned, node), true
}

// Adopt counts a container that was not granted here.
func (s *Scheduler) Adopt(a *App, node string, kind Kind, size Resources) *Container {
	return s.place(&Container{App: a, Kind: kind, Size: size}, s.nodes[node])
}

func (s *Scheduler) place(c *Container, n *node) *Container {
	s.turn++
	c.Node, c.node, c.turn, c.index = n.place.Node, n, s.turn, len(c.App.containers)
	c.App.containers, n.containers = append(c.App.containers, c), append(n.containers, c)
	for g := c.App.group; g != nil; g = g.parent {
		g.Served = s.turn
	}
	c.count(1)
	n.update()
	s.refresh(c.App.group)
	return c
}

func (s *Scheduler) grant(r *request, n *node) {
	d := r.demand
	r.end()
	delete(d.app.pending, r.Task)
	s.granted = append(s.granted, s.place(&Container{App: d.app, Task: r.Task, Kind: r.Kind, Size: r.Size}, n))
	if s.unreserve(d.lane.class); r.Kind == Master {
		s.packing = n
	} else {
		s.endJam()
	}
}

// Free gives back a container's resources. It may be repeated.
func (s *Scheduler) Free(c *Container) {
	n, a := c.node, c.App
	if n == nil {
		return
	}
	c.count(-1)
	last := a.containers[len(a.containers)-1]
	a.containers[c.index], last.index = last, c.index
	c.node, a.containers = nil, a.containers[:len(a.containers)-1]
	n.containers = slices.DeleteFunc(n.containers, func(other *Container) bool { return other == c })
	n.update()
	s.opened(n)
	s.refresh(a.group)
}

// Schedule meets all the asks that can be met now.
func (s *Scheduler) Schedule() []*Container {
	for s.rebind(); ; {
		s.resume()
		var next, starved *class
		for _, c := range s.classes {
			switch {
			case !c.top.open:
			case len(c.room.nodes) > 0 && (next == nil || c.before(next)):
				next = c
			case len(c.room.nodes) == 0 && c.room.saved == nil && c.room.capable > 0 && (starved == nil || c.before(starved)):
				starved = c
			}
		}
		if next == nil {
			granted := s.granted
			s.granted = nil
			return granted
		} else if starved != nil && !starved.before(next) {
			starved = nil
		}
		s.serve(next.first(), starved)
	}
}
