package scheduler

import (
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/topology"
)

type node struct {
	place                   topology.Place
	capacity, free, masters Resources
	busy                    float64 // as measured, from 0 to 1
	number                  uint64
	containers              []*Container // oldest first
	berths                  []berth
	reserved                *class
	waiters                 []*demand // some of whose input is here
	gone                    bool
}

// load counts both what has been given out and what is really in use, by anything.
func (n *node) load() float64 { return n.capacity.Minus(n.free).Share(n.capacity) + n.busy }

// room is the nodes that can take a container of one size now, the least loaded first.
type room struct {
	size    Resources
	nodes   heap[*node]
	racks   map[topology.Rack]*heap[*node]
	capable int   // nodes that could if they were empty
	saved   *node // the one that is reserved
}

// berth is a node's place in a room.
type berth struct {
	room        *room
	rack        *heap[*node]
	all, inRack *seat[*node]
}

func (r *room) takes(n *node) bool {
	return !n.gone && r.size.Fits(n.free) && (n.reserved == nil || n.reserved.room == r)
}

func (r *room) add(n *node) {
	if !r.size.Fits(n.capacity) {
		return
	}
	if r.capable++; r.racks[n.place.Rack] == nil {
		r.racks[n.place.Rack] = &heap[*node]{}
	}
	n.berths = append(n.berths, berth{r, r.racks[n.place.Rack], &seat[*node]{value: n}, &seat[*node]{value: n}})
	n.update()
}

// update puts a node that has changed in its places.
func (n *node) update() {
	rank := Rank{n.load(), float64(n.number)}
	for _, b := range n.berths {
		if b.room.takes(n) {
			b.room.nodes.put(b.all, rank)
			b.rack.put(b.inRack, rank)
		} else {
			b.room.nodes.remove(b.all)
			b.rack.remove(b.inRack)
		}
	}
}

func (s *Scheduler) roomFor(size Resources) *room {
	if i := slices.IndexFunc(s.rooms, func(r *room) bool { return r.size == size }); i >= 0 {
		return s.rooms[i]
	}
	r := &room{size: size, racks: map[topology.Rack]*heap[*node]{}}
	for _, n := range env.Sorted(s.nodes) {
		n.berths = slices.DeleteFunc(n.berths, func(b berth) bool { return !slices.Contains(s.rooms, b.room) })
		r.add(n)
	}
	s.rooms = append(s.rooms, r)
	return r
}

// AddNode adds an empty node.
func (s *Scheduler) AddNode(place topology.Place, capacity Resources) {
	s.turn++
	n := &node{place: place, capacity: capacity, free: capacity, number: s.turn}
	s.nodes[place.Node], s.total, s.stale = n, s.total.Plus(capacity), true
	for _, r := range s.rooms {
		r.add(n)
	}
	s.opened(n)
}

// RemoveNode removes a node, and frees whatever it ran.
func (s *Scheduler) RemoveNode(name string) {
	n := s.nodes[name]
	for n.gone = true; len(n.containers) > 0; {
		s.Free(n.containers[0])
	}
	if n.update(); n.reserved != nil {
		s.unreserve(n.reserved)
	}
	for _, b := range n.berths {
		b.room.capable--
	}
	delete(s.nodes, name)
	s.total, s.stale, s.retry = s.total.Minus(n.capacity), true, true
}

// Measure says how busy a node really is, from 0 to 1.
func (s *Scheduler) Measure(name string, busy float64) {
	if n := s.nodes[name]; n.busy != busy {
		n.busy = busy
		n.update()
	}
}

// reserve keeps smaller containers off a node until it has room for one of a class, so that they cannot starve it.
func (s *Scheduler) reserve(c *class, n *node) {
	n.reserved, c.room.saved = c, n
	n.update()
	s.Events.Reserved()
}

func (s *Scheduler) unreserve(c *class) {
	if n := c.room.saved; n != nil && n.reserved == c {
		n.reserved, c.room.saved = nil, nil
		n.update()
		s.opened(n)
	}
}
