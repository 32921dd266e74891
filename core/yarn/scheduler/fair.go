package scheduler

import "math"

// Fair shares the cluster among pools by their weights, once each has its minimum share, and each
// pool among its applications. A step of priority doubles an application's weight.
type Fair struct{}

// precision makes shares that differ only by rounding equal.
const precision = 1e13

// Route implements Policy.
func (Fair) Route(layout *Layout, user, asked string) (string, error) {
	return layout.route(user, asked, pathOf)
}

// Rank implements Policy.
func (Fair) Rank(g *Group, kind Kind, first Rank, cluster Resources) Rank {
	switch g.Level {
	case UserLevel:
		return first
	case AppLevel:
		return shared(g, cluster)
	}
	q, need := g.Queue, math.Inf(1)
	if g.Least != (Resources{}) {
		need = g.Used.Share(g.Least)
	}
	if kind == Map && q.LeastMaps > 0 {
		need = min(need, float64(g.Running[Map])/float64(q.LeastMaps))
	} else if kind == Reduce && q.LeastReduces > 0 {
		need = min(need, float64(g.Running[Reduce])/float64(q.LeastReduces))
	}
	switch {
	case need < 1:
		return Rank{0, need, 0, float64(g.Served)}
	case q.Weight == 0:
		return Rank{2, usage(g, cluster), 0, float64(g.Served)}
	}
	return Rank{1, math.Round(usage(g, cluster) / q.Weight * precision), 0, float64(g.Served)}
}

// shared ranks an application by its queue's order.
func shared(app *Group, cluster Resources) Rank {
	if app.Queue.Order == ByArrival {
		return inTurn(app)
	}
	return Rank{0, math.Ldexp(usage(app, cluster), -int(app.Priority)), 0, float64(app.Served)}
}

// usage is by the measure of the queue above.
func usage(g *Group, cluster Resources) float64 {
	if g.parent != nil && g.parent.Queue.Order == ByDominant {
		return g.Used.Share(cluster)
	}
	return fraction(g.Used.Memory, cluster.Memory)
}

// Limit implements Policy.
func (Fair) Limit(g *Group, cluster Resources) Resources {
	if g.Level != QueueLevel {
		return Unbounded()
	}
	return g.Queue.Most.Of(cluster)
}
