package scheduler

import (
	"slices"
	"strings"
)

// Level says what a Group is.
type Level uint8

// Queues hold queues or users, and users hold applications.
const (
	QueueLevel Level = iota
	UserLevel
	AppLevel
)

// Group is a queue, a user's part of one, or an application. A Policy must not change it.
type Group struct {
	Level Level
	// Name is a queue's path, a user's name or an application's id.
	Name string
	// Queue is the one that it is or is in, and Least that one's guarantee.
	Queue *Queue
	Least Resources
	Used  Resources
	// Running counts its containers of each kind.
	Running  [kinds]int
	Priority Priority
	// Arrival and Served put in order when groups were made and when they last got a container.
	Arrival, Served uint64

	parent   *Group
	depth    int
	children map[string]*Group
	lanes    []*lane
	limit    Resources
	masters  Resources // the part of Used
	admitted int       // applications
	app      *App
	watched  bool // its rank has depended on Waiting
}

// Waiting counts the containers that an application has asked for and not yet got. A job asks for all its maps at
// once, and for its reduces when those have ended. It is 0 for a queue or a user.
func (g *Group) Waiting() int {
	if g.app == nil {
		return 0
	}
	g.watched = true
	return len(g.app.pending)
}

func (g *Group) tasks() int { return g.Running[Other] + g.Running[Map] + g.Running[Reduce] }

// class is the asks that are alike for limits, ranks and nodes.
type class struct {
	kind Kind
	room *room
	top  *lane // the root's
}

// lane is a group's part in one class. It is in its parent's heap while it is open: something under
// it waits, and its limits allow one more. So the next to be served is found by going down the tops.
type lane struct {
	seat[*lane]
	group    *Group
	class    *class
	parent   *lane
	children heap[*lane]
	demand   *demand // of an application
	demands  int     // at and under it
	open     bool
}

func (s *Scheduler) child(parent *Group, level Level, name string) *Group {
	key := string(rune('0'+level)) + name
	g := parent.children[key]
	if g == nil {
		s.turn++
		g = &Group{Level: level, Name: name, Arrival: s.turn, Served: s.turn, parent: parent, depth: parent.depth + 1, children: map[string]*Group{}}
		parent.children[key] = g
		s.bind(g)
	}
	return g
}

func (s *Scheduler) queue(path string) *Group {
	if !strings.Contains(path, ".") {
		return s.root
	}
	return s.child(s.queue(parentOf(path)), QueueLevel, path)
}

// prune removes a group that is empty, and so on upwards.
func prune(g *Group) {
	for ; g.parent != nil && len(g.children) == 0; g = g.parent {
		delete(g.parent.children, string(rune('0'+g.Level))+g.Name)
	}
}

// bind works out what follows from the layout and the size of the cluster.
func (s *Scheduler) bind(g *Group) {
	if g.Level == QueueLevel {
		g.Queue = s.layout.Queue(g.Name)
		g.Least = g.Queue.Least.Of(s.total)
	} else {
		g.Queue, g.Least = g.parent.Queue, g.parent.Least
	}
	if g.limit = s.Policy.Limit(g, s.total); s.total.Fits(g.limit) {
		g.limit = Unbounded()
	}
}

// rebind brings the whole tree up to date, if the layout or the cluster has changed.
func (s *Scheduler) rebind() {
	if !s.stale {
		return
	}
	s.stale = false
	s.bind(s.root)
	for _, a := range s.order {
		s.bindPath(a.group)
	}
	for _, a := range s.order {
		s.refresh(a.group)
	}
}

func (s *Scheduler) bindPath(g *Group) {
	if g.parent != nil {
		s.bindPath(g.parent)
		s.bind(g)
	}
}

func (s *Scheduler) laneOf(g *Group, c *class) *lane {
	if i := slices.IndexFunc(g.lanes, func(l *lane) bool { return l.class == c }); i >= 0 {
		return g.lanes[i]
	}
	l := &lane{group: g, class: c}
	if l.value, g.lanes = l, append(g.lanes, l); g.parent != nil {
		l.parent = s.laneOf(g.parent, c)
	}
	return l
}

func (s *Scheduler) demandOf(a *App, size Resources, kind Kind) *demand {
	for _, l := range a.group.lanes {
		if l.class.kind == kind && l.class.room.size == size {
			return l.demand
		}
	}
	i := slices.IndexFunc(s.classes, func(c *class) bool { return c.kind == kind && c.room.size == size })
	if i < 0 {
		c := &class{kind: kind, room: s.roomFor(size)}
		i, s.classes, c.top = len(s.classes), append(s.classes, c), s.laneOf(s.root, c)
	}
	l := s.laneOf(a.group, s.classes[i])
	l.demand = newDemand(a, l)
	for up := l; up != nil; up = up.parent {
		up.demands++
	}
	return l.demand
}

// dropLanes takes out those of an application that asks for nothing.
func (s *Scheduler) dropLanes(a *App) {
	for _, own := range slices.Clone(a.group.lanes) {
		s.resting.remove(&own.demand.rest)
		for l := own; l != nil; l = l.parent {
			if l.demands--; l.demands == 0 {
				l.group.lanes = slices.DeleteFunc(l.group.lanes, func(other *lane) bool { return other == l })
			}
		}
		if c := own.class; c.top.demands == 0 {
			s.classes = slices.DeleteFunc(s.classes, func(other *class) bool { return other == c })
			if !slices.ContainsFunc(s.classes, func(other *class) bool { return other.room == c.room }) {
				s.rooms = slices.DeleteFunc(s.rooms, func(other *room) bool { return other == c.room })
			}
		}
	}
}

// allows reports whether a group's limits leave room for one more of a class.
func (s *Scheduler) allows(g *Group, c *class) bool {
	within := g.Used.Plus(c.room.size).Fits(g.limit)
	if c.kind != Master {
		return within || g.tasks() == 0
	}
	return !s.jam.holding && (g.Running[Master] == 0 || within && s.mastersFit(g, c.room.size))
}

// mastersFit keeps room for the containers that masters will ask for: in each leaf queue, and in the cluster.
func (s *Scheduler) mastersFit(g *Group, size Resources) bool {
	share := g.Queue.MasterShare
	return g.Level != QueueLevel || g.Queue.Parent && g != s.root || g.masters.Plus(size).Share(g.limit.Min(s.total)) <= share
}

// foremost returns the lane with the best claim to what a group's limit leaves, or nil.
func foremost(g *Group) (best *lane) {
	if len(g.lanes) < 2 || g.limit == Unbounded() {
		return nil
	}
	for _, l := range g.lanes {
		if len(l.children) > 0 && l.class.kind != Master && l.class.room.capable > 0 && (best == nil || l.before(best)) {
			best = l
		}
	}
	return best
}

// leavesRoom reports whether one more of a class would leave room under the limit for the foremost.
// Otherwise small containers could keep a group at its limit for ever.
func leavesRoom(g *Group, c *class, best *lane) bool {
	return best == nil || best.class == c || c.kind == Master || g.Used.Plus(c.room.size).Plus(best.class.room.size).Fits(g.limit)
}

// refresh puts a group that has changed, and those above it, in their places.
func (s *Scheduler) refresh(g *Group) { s.reorder(g, nil) }

// reopen is refresh for when all that has changed is whether a demand is active.
func (s *Scheduler) reopen(d *demand) { s.reorder(d.app.group, d.lane.class) }

func (s *Scheduler) reorder(g *Group, only *class) {
	for ; g != nil; g = g.parent {
		if g.limit != Unbounded() {
			only = nil // under a limit, the classes depend on one another
		}
		best := foremost(g)
		for _, l := range g.lanes {
			if only != nil && l.class != only {
				continue
			}
			var first Rank
			if l.open = l.demand != nil && l.demand.active(); len(l.children) > 0 {
				l.open, first = true, l.children[0].rank
			}
			switch l.open = l.open && s.allows(g, l.class) && leavesRoom(g, l.class, best); {
			case l.parent == nil:
				if !l.open {
					s.unreserve(l.class)
				}
			case l.open:
				l.parent.children.put(&l.seat, s.Policy.Rank(g, l.class.kind, first, s.total))
			default:
				l.parent.children.remove(&l.seat)
			}
		}
	}
}

// first returns the demand that is next in an open class.
func (c *class) first() *demand {
	l := c.top
	for l.demand == nil {
		l = l.children[0].value
	}
	return l.demand
}

func (c *class) before(other *class) bool { return c.top.before(other.top) }

// before reports whether a lane has a better claim than another of its group: where their ways down part, it ranks lower.
func (l *lane) before(other *lane) bool {
	for a, b := l, other; a.demand == nil; {
		if a, b = a.children[0].value, b.children[0].value; a.group != b.group {
			return a.rank.before(&b.rank)
		}
	}
	return l.class.kind > other.class.kind // of one application
}

// count adds a container to its groups' use, or takes it away.
func (c *Container) count(by int) {
	size := c.Size
	if by < 0 {
		size = Resources{}.Minus(size)
	}
	for g := c.App.group; g != nil; g = g.parent {
		if g.Used, g.Running[c.Kind] = g.Used.Plus(size), g.Running[c.Kind]+by; c.Kind == Master {
			g.masters = g.masters.Plus(size)
		}
	}
	if c.node.free = c.node.free.Minus(size); c.Kind == Master {
		c.node.masters = c.node.masters.Plus(size)
	}
}
