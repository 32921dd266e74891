package scheduler

// Capacity gives each queue a guaranteed part of the cluster, and lends what is idle, up to each
// queue's maximum. It takes nothing back: a lender gets its part as tasks end.
type Capacity struct{}

// Route implements Policy. A leaf may be named by the last part of its path.
func (Capacity) Route(layout *Layout, user, asked string) (string, error) {
	return layout.route(user, asked, layout.findLeaf)
}

// Rank implements Policy.
func (Capacity) Rank(g *Group, _ Kind, first Rank, cluster Resources) Rank {
	switch {
	case g.Level == AppLevel:
		return shared(g, cluster)
	case g.Level == UserLevel:
		if share := g.Used.Share(g.Least); share >= g.Queue.UserShare {
			return Rank{1, share, 0, float64(g.Served)}
		}
		return first
	case g.Least == Resources{}:
		return Rank{2, 0, g.Used.Share(cluster), float64(g.Served)}
	}
	rank := Rank{0, -float64(g.Queue.Priority), g.Used.Share(g.Least), float64(g.Served)}
	if rank[2] >= 1 {
		rank[0] = 1
	}
	return rank
}

// Limit implements Policy.
func (Capacity) Limit(g *Group, cluster Resources) Resources {
	switch {
	case g.Level == QueueLevel:
		return g.Queue.Most.Of(cluster)
	case g.Level == UserLevel && g.Queue.UserFactor > 0:
		return g.Least.Times(g.Queue.UserFactor)
	}
	return Unbounded()
}
