package placement

import (
	"cmp"
	"slices"

	"github.com/howdah/howdah/core/topology"
)

// Crowding is how many other shards of a group share a place's node, and its rack.
type Crowding struct{ Node, Rack int }

// CrowdingAt returns that of a place, given where the others are.
func CrowdingAt(p topology.Place, others []topology.Place) (c Crowding) {
	for _, other := range others {
		if other.Node == p.Node {
			c.Node++
		}
		if other.Rack == p.Rack {
			c.Rack++
		}
	}
	return c
}

// Compare puts the better one first. A node of its own counts for more than a rack.
func (c Crowding) Compare(d Crowding) int {
	return cmp.Or(cmp.Compare(c.Node, d.Node), cmp.Compare(c.Rack, d.Rack))
}

// Spread returns a least crowded node for one more shard of a group, whatever the policy for replicas is.
// If there are too few, it is one that has a shard already.
func (r *Request) Spread() (best topology.Place, found bool) {
	if len(r.Nodes.All) == 0 {
		return best, false
	}
	var least Crowding
	racks := r.Nodes.racks
	first := slices.Index(racks, r.Nodes.All[r.Rand.IntN(len(r.Nodes.All))].Rack) // a large rack gets more
	for i := 0; i < len(racks) && (!found || least != Crowding{}); i++ {
		nodes := r.Nodes.On(racks[(first+i)%len(racks)])
		for j, start := 0, r.Rand.IntN(len(nodes)); j < len(nodes); j++ {
			p := nodes[(start+j)%len(nodes)]
			if slices.Contains(r.Avoid, p.Node) {
				continue
			}
			c := CrowdingAt(p, r.Have)
			if !found || c.Compare(least) < 0 {
				best, least, found = p, c, true
			}
			if c.Node == 0 {
				break // the rack has none better
			}
		}
	}
	return best, found
}
