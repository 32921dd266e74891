// Package placement holds the policies that decide which DataNodes keep a block's replicas.
package placement

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/howdah/howdah/core/topology"
)

// Policy places replicas. It must be deterministic, apart from its use of Request.Rand.
type Policy interface {
	// Next returns the node for one more replica, or false if there is none.
	Next(r *Request) (topology.Place, bool)
	// Racks returns over how many racks a block's replicas should lie, if the cluster has as many.
	// The NameNode adds a replica to a block on fewer, and does not trim one down to fewer.
	Racks(replication int) int
}

// Request asks where the next replica of a block goes.
type Request struct {
	// Writer is where the block's writer runs. It is empty for a repair.
	Writer topology.Place
	// Have is where the block is or is going, in the order chosen.
	Have []topology.Place
	// Nodes are those that take new blocks.
	Nodes []topology.Place
	// Avoid names nodes that must not be chosen.
	Avoid []string
	Rand  *rand.Rand
}

// Pick returns a random node that suits, does not have the block and is not avoided.
func (r *Request) Pick(suits func(topology.Place) bool) (topology.Place, bool) {
	usable := func(p topology.Place) bool {
		return suits(p) && !slices.Contains(r.Have, p) && !slices.Contains(r.Avoid, p.Node)
	}
	// Usually most nodes will do, and a few draws spare a look at them all.
	for range min(4, len(r.Nodes)) {
		if p := r.Nodes[r.Rand.IntN(len(r.Nodes))]; usable(p) {
			return p, true
		}
	}
	var candidates []topology.Place
	for _, p := range r.Nodes {
		if usable(p) {
			candidates = append(candidates, p)
		}
	}
	if len(candidates) == 0 {
		return topology.Place{}, false
	}
	return candidates[r.Rand.IntN(len(candidates))], true
}

// first picks by the first of the preferences that some node meets.
func (r *Request) first(preferences ...func(topology.Place) bool) (topology.Place, bool) {
	for _, suits := range preferences {
		if p, ok := r.Pick(suits); ok {
			return p, true
		}
	}
	return topology.Place{}, false
}

func anywhere(topology.Place) bool { return true }

func (r *Request) nearWriter() (topology.Place, bool) {
	if r.Writer == (topology.Place{}) {
		return r.Pick(anywhere)
	}
	return r.first(
		func(p topology.Place) bool { return p.Node == r.Writer.Node },
		func(p topology.Place) bool { return p.Rack == r.Writer.Rack }, anywhere)
}

// Named returns a built-in policy.
func Named(name string) (Policy, error) {
	switch name {
	case "rack-aware":
		return RackAware{}, nil
	case "random":
		return Random{}, nil
	case "one-rack":
		return OneRack{}, nil
	}
	return nil, fmt.Errorf("dfs.block.replicator.classname: %q is not rack-aware, random or one-rack", name)
}

// RackAware is HDFS's policy: the first replica near the writer, the second on another rack, the
// third beside the second, and any more at random.
type RackAware struct{}

// Next implements Policy.
func (RackAware) Next(r *Request) (topology.Place, bool) {
	switch {
	case len(r.Have) == 0:
		return r.nearWriter()
	case topology.CountRacks(r.Have) == 1:
		return r.first(func(p topology.Place) bool { return p.Rack != r.Have[0].Rack }, anywhere)
	case len(r.Have) == 2:
		return r.first(
			func(p topology.Place) bool { return p.Rack == r.Have[1].Rack },
			func(p topology.Place) bool { return p.Rack == r.Have[0].Rack }, anywhere)
	}
	return r.Pick(anywhere)
}

// Racks implements Policy.
func (RackAware) Racks(replication int) int { return min(2, replication) }

// Random ignores racks and the writer.
type Random struct{}

// Next implements Policy.
func (Random) Next(r *Request) (topology.Place, bool) { return r.Pick(anywhere) }

// Racks implements Policy.
func (Random) Racks(int) int { return 1 }

// OneRack keeps a block's replicas on one rack while that has room. It shows what rack awareness is for.
type OneRack struct{}

// Next implements Policy.
func (OneRack) Next(r *Request) (topology.Place, bool) {
	if len(r.Have) == 0 {
		return r.nearWriter()
	}
	return r.first(func(p topology.Place) bool { return p.Rack == r.Have[0].Rack }, anywhere)
}

// Racks implements Policy.
func (OneRack) Racks(int) int { return 1 }
