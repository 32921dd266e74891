// Package placement holds the policies that decide which DataNodes keep a block's replicas.
package placement

import (
	"math/rand/v2"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/topology"
)

// Policy places replicas. It must be deterministic, apart from its use of Request.Rand. Each
// NameNode has one of its own, which may keep what it works out from a Nodes that has not been replaced.
type Policy interface {
	// Next returns the node for one more replica, or false if there is none.
	Next(r *Request) (topology.Place, bool)
	// Racks returns over how many racks a block's replicas should lie, if the cluster has as many.
	// The NameNode adds a replica to a block on fewer, and does not trim one down to fewer.
	Racks(replication int) int
}

// Builtin returns what makes each built-in policy, by name.
func Builtin() map[string]func() Policy {
	return map[string]func() Policy{
		"rack-aware": func() Policy { return RackAware{} }, "random": func() Policy { return Random{} }, "one-rack": func() Policy { return OneRack{} },
		"copysets": func() Policy { return &Copysets{} }, "window": func() Policy { return Window{} },
	}
}

// Nodes is a set of DataNodes, which never changes.
type Nodes struct {
	// All are in the order in which they were given.
	All    []topology.Place
	byRack map[topology.Rack][]topology.Place
	racks  []topology.Rack
	index  map[string]int
}

// NewNodes returns a set that owns the list.
func NewNodes(all []topology.Place) *Nodes {
	n := &Nodes{All: all, byRack: map[topology.Rack][]topology.Place{}, index: make(map[string]int, len(all))}
	for i, p := range all {
		if n.byRack[p.Rack] == nil {
			n.racks = append(n.racks, p.Rack)
		}
		n.byRack[p.Rack], n.index[p.Node] = append(n.byRack[p.Rack], p), i
	}
	return n
}

// On returns those of a rack.
func (n *Nodes) On(rack topology.Rack) []topology.Place { return n.byRack[rack] }

// Index returns where a node is in All.
func (n *Nodes) Index(name string) (int, bool) {
	i, ok := n.index[name]
	return i, ok
}

// Request asks where the next replica of a block goes.
type Request struct {
	// Writer is where the block's writer runs. It is empty for a repair.
	Writer topology.Place
	// Have is where the block is or is going, in the order chosen.
	Have []topology.Place
	// Replication is how many replicas it is to have.
	Replication int
	// Nodes are those that take new blocks, and Known has those that are down or leaving too.
	Nodes, Known *Nodes
	// Avoid names nodes that must not be chosen.
	Avoid    []string
	Settings *config.Settings
	Rand     *rand.Rand
}

// Fill asks a policy for up to n more nodes, adds them to Have, and returns them. It stops at one that is not usable.
func (r *Request) Fill(policy Policy, n int) []topology.Place {
	before := len(r.Have)
	for range n {
		place, ok := policy.Next(r)
		if !ok || !r.Usable(place) {
			break
		}
		r.Have = append(r.Have, place)
	}
	return r.Have[before:]
}

// Usable reports whether a node takes new blocks, does not have this one and is not avoided.
func (r *Request) Usable(p topology.Place) bool {
	i, ok := r.Nodes.Index(p.Node)
	return ok && r.Nodes.All[i] == p && !slices.Contains(r.Have, p) && !slices.Contains(r.Avoid, p.Node)
}

// Pick returns a random one of some nodes that is usable and suits. Without suits, any does.
func (r *Request) Pick(among []topology.Place, suits func(topology.Place) bool) (topology.Place, bool) {
	fits := func(p topology.Place) bool { return (suits == nil || suits(p)) && r.Usable(p) }
	// Usually most nodes will do, and a few draws spare a look at them all.
	for range min(4, len(among)) {
		if p := among[r.Rand.IntN(len(among))]; fits(p) {
			return p, true
		}
	}
	var candidates []topology.Place
	for _, p := range among {
		if fits(p) {
			candidates = append(candidates, p)
		}
	}
	if len(candidates) == 0 {
		return topology.Place{}, false
	}
	return candidates[r.Rand.IntN(len(candidates))], true
}

// Near picks a node on the first of some racks that has a usable one, or else anywhere.
func (r *Request) Near(racks ...topology.Rack) (topology.Place, bool) {
	for _, rack := range racks {
		if p, ok := r.Pick(r.Nodes.On(rack), nil); ok {
			return p, true
		}
	}
	return r.Pick(r.Nodes.All, nil)
}

// Away picks a node on another rack than the given one, or else anywhere.
func (r *Request) Away(rack topology.Rack) (topology.Place, bool) {
	if p, ok := r.Pick(r.Nodes.All, func(p topology.Place) bool { return p.Rack != rack }); ok {
		return p, true
	}
	return r.Near()
}

// NearWriter picks the writer's own node, or else one on its rack, or else any.
func (r *Request) NearWriter() (topology.Place, bool) {
	if i, ok := r.Nodes.Index(r.Writer.Node); ok && r.Usable(r.Nodes.All[i]) {
		return r.Nodes.All[i], true
	}
	return r.Near(r.Writer.Rack)
}
