package scheduler

import (
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
)

const (
	// wakes bounds the asks that hear when a node with their input has room, and recentNodes how many
	// such nodes each application looks at itself. Between them they find nearly every local match in constant time.
	wakes, recentNodes = 8, 4
	// rackTries bounds the asks for which an application looks for room on their racks.
	rackTries = 4
)

// request is an ask in the lists of a demand. Once it is over, it leaves a list when it comes to the front.
type request struct {
	Ask
	demand               *demand
	homes                []*node  // for each of Near, if it is live
	few                  [3]*node // room for those
	over, parked, listed bool
}

type line []*request

func (l *line) first() *request {
	for len(*l) > 0 && (*l)[0].over {
		*l = (*l)[1:]
	}
	if len(*l) == 0 {
		return nil
	}
	return (*l)[0]
}

func (l *line) add(r *request) {
	if len(*l) == cap(*l) {
		*l = slices.DeleteFunc(*l, func(r *request) bool { return r.over })
		*l = slices.Grow(*l, len(*l))
	}
	*l = append(*l, r)
}

// demand is an application's asks of one class.
type demand struct {
	app  *App
	lane *lane
	// Hopeful holds those that may have room by their input, and homeless those that have no such place.
	all, urgent, hopeful, homeless line
	near                           map[*node]line
	count                          int
	wanted                         env.Instant // since when it has not been empty
	// While delayed, it has passed up a node that is far from its input since then.
	delayed bool
	since   env.Instant
	rest    seat[*demand] // until it will take a farther node
	blocked bool          // by the nodes that its application shuns
}

func newDemand(a *App, l *lane) *demand {
	d := &demand{app: a, lane: l}
	d.rest.value = d
	return d
}

func (d *demand) active() bool { return d.count > 0 && d.app.admitted && d.rest.at == 0 && !d.blocked }

func (s *Scheduler) enqueue(d *demand, ask Ask) {
	r := &request{Ask: ask, demand: d}
	d.app.pending[ask.Task], r.homes = r, r.few[:0]
	for _, near := range ask.Near {
		r.homes = append(r.homes, s.nodes[near.Node])
	}
	if d.count++; d.count == 1 {
		d.wanted, d.near, d.hopeful = s.Now(), nil, nil
	}
	switch d.all.add(r); {
	case ask.Urgent:
		d.urgent.add(r)
	case slices.ContainsFunc(r.homes, func(n *node) bool {
		return n != nil && (len(ask.Avoid) == 0 || !slices.Contains(ask.Avoid, n.place.Node))
	}):
		d.hopeful.add(r)
	default:
		d.homeless.add(r)
	}
	if was := d.active() && d.count > 1; !was {
		s.resting.remove(&d.rest)
		s.reopen(d)
	}
}

// list indexes a request that could not be placed by its input at once.
func (s *Scheduler) list(r *request) {
	d := r.demand
	if r.listed = true; d.near == nil {
		d.near = map[*node]line{}
	}
	for _, n := range r.homes {
		if n == nil {
			continue
		}
		own, listed := d.near[n]
		if !listed { // a node needs to know of a demand only once
			if len(n.waiters) == cap(n.waiters) && len(n.waiters) > 16*wakes {
				n.waiters = slices.DeleteFunc(n.waiters, func(other *demand) bool { return other.at(n) == nil })
				n.waiters = slices.Grow(n.waiters, len(n.waiters))
			}
			n.waiters = append(n.waiters, d)
		}
		own.add(r)
		d.near[n] = own
	}
}

// at returns a demand's first request whose input is on a node, or nil.
func (d *demand) at(n *node) *request {
	own, listed := d.near[n]
	if before := len(own); own.first() != nil {
		if len(own) < before {
			d.near[n] = own
		}
		return own[0]
	} else if listed {
		delete(d.near, n)
	}
	return nil
}

func (r *request) end() {
	if !r.over {
		if r.over, r.demand.count = true, r.demand.count-1; r.demand.count == 0 {
			r.demand.delayed = false
		}
	}
	r.parked = false
}

// opened notes that a node has more room, and wakes some of those that wait for it.
func (s *Scheduler) opened(n *node) {
	if s.retry = true; !slices.Contains(s.recent[:], n) {
		copy(s.recent[1:], s.recent[:])
		s.recent[0] = n
	}
	s.waking = append(s.waking, n)
}

// wake goes round a node's waiters. Those that are not at rest will look at a recent node themselves.
func (s *Scheduler) wake(n *node) {
	recent := slices.Contains(s.recent[:], n)
	for left := min(len(n.waiters), wakes); left > 0 && !n.gone; left-- {
		d := n.waiters[0]
		n.waiters = n.waiters[1:]
		if d.count > 0 && (recent && d.rest.at == 0 || !d.lane.class.room.takes(n)) {
			n.waiters = append(n.waiters, d)
			continue
		}
		r := d.at(n)
		if r == nil {
			continue
		}
		if n.waiters = append(n.waiters, d); len(d.hopeful) < 2*d.count+wakes {
			d.hopeful.add(r)
		}
		if d.rest.at != 0 {
			s.resting.remove(&d.rest)
			s.reopen(d)
		}
	}
}

// resume gives another turn to those whose wait may be over.
func (s *Scheduler) resume() {
	for len(s.waking) > 0 {
		n := s.waking[len(s.waking)-1]
		s.waking = s.waking[:len(s.waking)-1]
		s.wake(n)
	}
	for len(s.resting) > 0 && s.resting[0].rank[0] <= float64(s.Now()) {
		d := s.resting[0].value
		s.resting.remove(&d.rest)
		s.reopen(d)
	}
	if !s.retry {
		return
	}
	parked, blocked := s.parked, s.blocked
	s.parked, s.blocked, s.retry = nil, nil, false
	for _, r := range parked {
		if r.parked {
			s.enqueue(r.demand, r.Ask)
		}
	}
	for _, d := range blocked {
		if d.blocked = false; d.count > 0 {
			s.reopen(d)
		}
	}
}

// avoids reports whether a request must keep off a node. It may use one that it avoids if all that are large enough are such.
func (s *Scheduler) avoids(r *request, n *node) bool {
	shunned := r.demand.app.shunned
	if len(r.Avoid)+len(shunned) == 0 {
		return false
	}
	shunned = shunned[max(len(shunned)-max(len(s.nodes)/3, 1), 0):]
	if own := slices.Contains(r.Avoid, n.place.Node); own && r.Strict || !own && !slices.Contains(shunned, n.place.Node) {
		return own
	}
	bad := slices.Concat(r.Avoid, shunned)
	slices.Sort(bad)
	bad = slices.DeleteFunc(slices.Compact(bad), func(name string) bool { return s.nodes[name] == nil || !r.Size.Fits(s.nodes[name].capacity) })
	return len(bad) < r.demand.lane.class.room.capable
}

func (s *Scheduler) suits(r *request, n *node) bool {
	return n != nil && r.demand.lane.class.room.takes(n) && !s.avoids(r, n)
}

// local returns the least loaded node that has a request's input and room for it, or nil.
func (s *Scheduler) local(r *request) (best *node) {
	for i, n := range r.homes {
		if n == nil || n.gone {
			n = s.nodes[r.Near[i].Node] // it may be back
		}
		if s.suits(r, n) && (best == nil || n.load() < best.load()) {
			best = n
		}
	}
	return best
}

func (s *Scheduler) among(r *request, nodes heap[*node]) *node {
	for _, seat := range nodes {
		if !s.avoids(r, seat.value) {
			return seat.value
		}
	}
	return nil
}

func (s *Scheduler) onRack(r *request) *node {
	for _, near := range r.Near {
		if nodes := r.demand.lane.class.room.racks[near.Rack]; nodes != nil {
			if n := s.among(r, *nodes); n != nil {
				return n
			}
		}
	}
	return nil
}

// nearest returns nil only if the request avoids every node that has room. Masters are packed, which leaves whole nodes for large containers.
func (s *Scheduler) nearest(r *request) *node {
	if r.Kind == Master && s.suits(r, s.packing) {
		return s.packing
	} else if n := s.local(r); n != nil {
		return n
	} else if n := s.onRack(r); n != nil {
		return n
	}
	return s.among(r, r.demand.lane.class.room.nodes)
}

// waiting returns a request whose input is on a node that has lately had room made, and that node.
func (s *Scheduler) waiting(d *demand) (*request, *node) {
	for _, n := range s.recent {
		if n == nil || !d.lane.class.room.takes(n) {
			continue
		} else if r := d.at(n); r != nil && !s.avoids(r, n) {
			return r, n
		}
	}
	return nil, nil
}

// choose returns a demand's next request and its node. With no request it is to wait so long
// for a nearer node; with no node, the request avoids all that have room.
func (s *Scheduler) choose(d *demand) (*request, *node, time.Duration) {
	if r := d.urgent.first(); r != nil {
		return r, s.nearest(r), 0
	}
	for r := d.hopeful.first(); r != nil; r = d.hopeful.first() {
		if n := s.local(r); n != nil {
			return r, n, 0
		}
		if d.hopeful = d.hopeful[1:]; !r.listed {
			s.list(r)
		}
	}
	if r, n := s.waiting(d); r != nil {
		return r, n, 0
	} else if r := d.homeless.first(); r != nil {
		return r, s.nearest(r), 0
	}
	if !d.delayed {
		d.delayed, d.since = true, s.Now()
	}
	waited, r := s.Now().Sub(d.since), d.all.first()
	if n := s.local(r); n != nil {
		return r, n, 0
	} else if waited < s.NodeDelay {
		return nil, nil, s.NodeDelay - waited
	}
	for _, r := range d.all[:min(len(d.all), rackTries)] {
		if r.over {
			continue
		} else if n := s.onRack(r); n != nil {
			return r, n, 0
		}
	}
	if waited < s.NodeDelay+s.RackDelay {
		return nil, nil, s.NodeDelay + s.RackDelay - waited
	}
	return r, s.nearest(r), 0
}

// serve grants a demand one container, or takes it or one of its requests out of the running for now.
// A larger class that has a better claim may take the node for itself instead.
func (s *Scheduler) serve(d *demand, starved *class) {
	r, n, wait := s.choose(d)
	switch {
	case r == nil:
		s.Events.Delayed()
		s.resting.put(&d.rest, Rank{float64(s.Now().Add(wait))})
	case n == nil && len(r.Avoid) > 0:
		r.end()
		r.parked, s.parked = true, append(s.parked, r)
	case n == nil:
		d.blocked, s.blocked = true, append(s.blocked, d)
	case starved != nil && n.reserved == nil && starved.room.size.Fits(n.capacity.Minus(n.masters)):
		s.reserve(starved, n)
		return
	default:
		s.grant(r, n)
		// The wait starts afresh after a local grant, unless waiting is what keeps other nodes idle.
		if d.delayed && len(d.lane.class.room.nodes) == 0 && slices.Contains(r.homes, n) {
			d.delayed = false
		}
		return
	}
	s.reopen(d)
}
