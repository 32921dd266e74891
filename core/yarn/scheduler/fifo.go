// Package scheduler decides which application gets a container on which node. It does no I/O.
// The ResourceManager calls it.
package scheduler

import (
	"cmp"
	"slices"

	"github.com/howdah/howdah/core/topology"
)

// Resources are what a node offers or a container takes.
type Resources struct {
	Memory int64
	Cores  int
}

func (r Resources) fits(in Resources) bool { return r.Memory <= in.Memory && r.Cores <= in.Cores }

// Ask is a request for one container.
type Ask struct {
	// Task tells an application's asks apart.
	Task int
	Size Resources
	// Near is where the task's input is.
	Near []topology.Place
	// Avoid names nodes to use only if there are no others.
	Avoid []string
	// Urgent puts it before the application's other asks, wherever their input is.
	Urgent bool
}

// Grant is an ask that was met.
type Grant struct {
	App  string
	Node string
	Ask
}

// FIFO serves applications in the order in which they came. Within one, a node gets the urgent
// tasks, then those whose input it holds, then those whose input is on its rack, and then any.
type FIFO struct {
	nodes []*node // by name
	apps  []*app
}

type node struct {
	place topology.Place
	free  Resources
}

// app indexes each ask by its nodes and racks. An ask that is no longer pending leaves a list when it comes to the front.
type app struct {
	id      string
	pending map[int]*Ask
	shunned []string                  // oldest first
	lists   map[topology.Place][]*Ask // under a node's name, a rack, urgent, and the zero Place for all
}

// urgent is a key that is neither a node's nor a rack's.
func urgent(topology.Place) topology.Place { return topology.Place{Node: "urgent", Rack: "urgent"} }

func (s *FIFO) findNode(name string) (int, bool) {
	return slices.BinarySearchFunc(s.nodes, name, func(n *node, name string) int { return cmp.Compare(n.place.Node, name) })
}

// AddNode adds an empty node.
func (s *FIFO) AddNode(place topology.Place, capacity Resources) {
	i, _ := s.findNode(place.Node)
	s.nodes = slices.Insert(s.nodes, i, &node{place, capacity})
}

// RemoveNode removes a node, with whatever it ran.
func (s *FIFO) RemoveNode(name string) {
	if i, ok := s.findNode(name); ok {
		s.nodes = slices.Delete(s.nodes, i, i+1)
	}
}

// Use counts a container that was not granted here.
func (s *FIFO) Use(name string, size Resources) { s.Free(name, Resources{-size.Memory, -size.Cores}) }

// Free gives back a container's resources.
func (s *FIFO) Free(name string, size Resources) {
	if i, ok := s.findNode(name); ok {
		free := &s.nodes[i].free
		free.Memory, free.Cores = free.Memory+size.Memory, free.Cores+size.Cores
	}
}

// AddApp puts an application at the end of the queue.
func (s *FIFO) AddApp(id string) {
	s.apps = append(s.apps, &app{id: id, pending: map[int]*Ask{}, lists: map[topology.Place][]*Ask{}})
}

// RemoveApp drops an application and its asks.
func (s *FIFO) RemoveApp(id string) {
	s.apps = slices.DeleteFunc(s.apps, func(a *app) bool { return a.id == id })
}

func (s *FIFO) app(id string) *app {
	return s.apps[slices.IndexFunc(s.apps, func(a *app) bool { return a.id == id })]
}

// Ask adds a request to an application, in place of any for the same task.
func (s *FIFO) Ask(id string, ask Ask) {
	a := s.app(id)
	a.pending[ask.Task] = &ask
	a.lists[topology.Place{}] = append(a.lists[topology.Place{}], &ask)
	if key := urgent(topology.Place{}); ask.Urgent {
		a.lists[key] = append(a.lists[key], &ask)
	}
	for _, near := range ask.Near {
		for _, key := range []topology.Place{{Node: near.Node}, {Rack: near.Rack}} {
			a.lists[key] = append(a.lists[key], &ask)
		}
	}
}

// Withdraw drops a request, if it is pending.
func (s *FIFO) Withdraw(id string, task int) { delete(s.app(id).pending, task) }

// Shun makes all an application's asks avoid a node. That holds for at most a third of the nodes,
// the latest to be shunned, since failures on more than that are likely the application's own.
func (s *FIFO) Shun(id, node string) {
	a := s.app(id)
	a.shunned = append(a.shunned, node)
}

// Schedule meets all the asks that can be met now.
func (s *FIFO) Schedule() (grants []Grant) {
	var open []*node
	for _, a := range s.apps {
		if len(a.pending) == 0 {
			continue
		}
		if open == nil {
			open = slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.free.Cores <= 0 })
			slices.SortStableFunc(open, func(a, b *node) int { return cmp.Compare(b.free.Cores, a.free.Cores) })
		}
		grants = s.pass(grants, a, open, urgent)
		grants = s.pass(grants, a, open, func(p topology.Place) topology.Place { return topology.Place{Node: p.Node} })
		grants = s.pass(grants, a, open, func(p topology.Place) topology.Place { return topology.Place{Rack: p.Rack} })
		grants = s.pass(grants, a, open, func(topology.Place) topology.Place { return topology.Place{} })
	}
	return grants
}

// pass gives each node one ask from its list in turn, so that an application spreads out.
func (s *FIFO) pass(grants []Grant, a *app, nodes []*node, list func(topology.Place) topology.Place) []Grant {
	for before := -1; before < len(grants) && len(a.pending) > 0; {
		before = len(grants)
		for _, n := range nodes {
			if ask := s.take(a, list(n.place), n); ask != nil {
				s.Use(n.place.Node, ask.Size)
				grants = append(grants, Grant{a.id, n.place.Node, *ask})
			}
		}
	}
	return grants
}

func (s *FIFO) take(a *app, key topology.Place, n *node) *Ask {
	list := a.lists[key]
	for len(list) > 0 && a.pending[list[0].Task] != list[0] {
		list = list[1:]
		a.lists[key] = list
	}
	for _, ask := range list {
		switch {
		case a.pending[ask.Task] != ask || s.avoids(a, ask, n):
		case ask.Size.fits(n.free):
			delete(a.pending, ask.Task)
			return ask
		default:
			return nil
		}
	}
	return nil
}

func (s *FIFO) avoids(a *app, ask *Ask, n *node) bool {
	shunned := a.shunned[max(len(a.shunned)-max(len(s.nodes)/3, 1), 0):]
	bad := func(n *node) bool {
		return slices.Contains(ask.Avoid, n.place.Node) || slices.Contains(shunned, n.place.Node)
	}
	return bad(n) && slices.ContainsFunc(s.nodes, func(other *node) bool { return !bad(other) })
}
