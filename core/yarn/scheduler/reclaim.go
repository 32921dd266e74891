package scheduler

import (
	"cmp"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
)

// jamAfter is how long masters may leave no room for any other container before one must make way.
const jamAfter = 10 * time.Second

// jam is the state in which only masters run, and what they ask for fits beside them nowhere, or only on nodes that it avoids.
type jam struct {
	seen    bool
	since   env.Instant
	holding bool // no master starts
}

// Reclaim returns the containers that must be stopped, which it has freed. Call it every so often,
// just after Schedule, and then call Schedule again.
func (s *Scheduler) Reclaim() (victims []*Container) {
	victims = s.breakJam()
	var running []*Container
	for s.Preempt {
		d := s.longestDue()
		if d == nil {
			break
		}
		if running == nil {
			running = s.newestFirst(func(c *Container) bool { return c.Kind != Master && !c.App.group.Queue.Protected })
		}
		taken := s.makeRoom(d, running)
		if victims = append(victims, taken...); len(taken) == 0 {
			break
		}
	}
	return victims
}

func (s *Scheduler) newestFirst(matches func(*Container) bool) (list []*Container) {
	for _, a := range s.order {
		list = append(list, slices.DeleteFunc(slices.Clone(a.containers), func(c *Container) bool { return !matches(c) })...)
	}
	slices.SortFunc(list, func(a, b *Container) int { return cmp.Compare(b.turn, a.turn) })
	return list
}

func (s *Scheduler) breakJam() []*Container {
	if s.root.tasks() > 0 || s.root.Running[Master] == 0 || !slices.ContainsFunc(s.order, s.isJammed) {
		s.endJam()
		return nil
	} else if !s.jam.seen {
		s.jam = jam{seen: true, since: s.Now()}
	}
	if s.Now().Sub(s.jam.since) < jamAfter {
		return nil
	}
	s.jam.holding, s.stale = true, true
	victim := s.newestFirst(func(*Container) bool { return true })[0]
	s.Free(victim)
	return []*Container{victim}
}

func (s *Scheduler) isJammed(a *App) bool {
	for _, r := range env.Sorted(a.pending) {
		if a.admitted && r.Kind != Master && r.demand.rest.at == 0 && r.demand.lane.class.room.capable > 0 {
			return true
		}
	}
	return false
}

func (s *Scheduler) endJam() {
	s.stale, s.jam = s.stale || s.jam.holding, jam{}
}

// longestDue returns the demand with the best claim among those that have waited long enough for room, or nil.
func (s *Scheduler) longestDue() *demand {
	var best *class
	for _, c := range s.classes {
		if !c.top.open || len(c.room.nodes) > 0 || c.room.capable == 0 {
			continue
		}
		if d := c.first(); s.Now().Sub(d.wanted) >= d.app.group.Queue.PreemptAfter && (best == nil || c.before(best)) {
			best = c
		}
	}
	if best == nil {
		return nil
	}
	return best.first()
}

// makeRoom frees containers of one node for a demand's first request, and grants it.
func (s *Scheduler) makeRoom(d *demand, running []*Container) []*Container {
	r := d.all.first()
	for _, newest := range running {
		n := newest.node
		if n == nil || n.reserved != nil && n.reserved.room != d.lane.class.room || s.avoids(r, n) || !s.yields(newest, r) {
			continue
		}
		var taken []*Container
		for _, c := range slices.Backward(n.containers) {
			if !r.Size.Fits(n.free) && c.turn <= running[0].turn && c.Kind != Master && !c.App.group.Queue.Protected && s.yields(c, r) {
				c.count(-1)
				taken = append(taken, c)
			}
		}
		enough := r.Size.Fits(n.free)
		for _, c := range taken {
			if c.count(1); enough {
				s.Free(c)
			}
		}
		if enough {
			s.grant(r, n)
			return taken
		}
	}
	return nil
}

// yields reports whether a container's queue would still be no worse off than the asker's, if it
// gave that container up. So what is taken is never taken back.
func (s *Scheduler) yields(c *Container, r *request) bool {
	loser, gainer := c.App.group, r.demand.app.group
	for loser.parent != gainer.parent {
		if loser.depth > gainer.depth {
			loser = loser.parent
		} else {
			gainer = gainer.parent
		}
	}
	if loser.Level != QueueLevel || gainer.Level != QueueLevel {
		return false
	}
	poorer, richer := *loser, *gainer
	poorer.Used, poorer.Running[c.Kind], poorer.Served = loser.Used.Minus(c.Size), loser.Running[c.Kind]-1, 0
	richer.Used, richer.Running[r.Kind], richer.Served = gainer.Used.Plus(r.Size), gainer.Running[r.Kind]+1, 0
	after, goal, now := s.Policy.Rank(&poorer, c.Kind, Rank{}, s.total), s.Policy.Rank(&richer, r.Kind, Rank{}, s.total), s.Policy.Rank(gainer, r.Kind, Rank{}, s.total)
	return !after.before(&goal) || now[0] < after[0]
}
