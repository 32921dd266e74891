// Package topology says where nodes are and how far apart. Placement, reads and scheduling use it.
package topology

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/core/env"
)

// Rack is a node's place: a path of any depth, such as /rack-1 or /east/rack-1.
type Rack string

// Place is where something runs. Either field is empty when unknown.
type Place struct {
	Node string
	Rack Rack
}

// Distance counts the links between two places: 0 on one node, 2 in one rack, 4 between sibling racks.
func Distance(a, b Place) int {
	switch {
	case a.Node != "" && a.Node == b.Node:
		return 0
	case a.Rack == b.Rack:
		return 2
	}
	x, y := strings.Split(string(a.Rack), "/"), strings.Split(string(b.Rack), "/")
	shared := 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	return 2 + len(x) + len(y) - 2*shared
}

// CountRacks returns how many racks a few places are on.
func CountRacks(places []Place) int {
	racks := 0
	for i, p := range places {
		if !slices.ContainsFunc(places[:i], func(earlier Place) bool { return earlier.Rack == p.Rack }) {
			racks++
		}
	}
	return racks
}

// Masters lists the members of the NameNode's and the JobTracker's raft groups. The order is part
// of the cluster's identity: a member's raft id is its position, counted from 1. A master that has
// been removed leaves its position empty.
type Masters []env.Peer

// MaxMasters bounds the positions.
const MaxMasters = 64

// Present leaves out the empty positions.
func (m Masters) Present() Masters {
	return slices.DeleteFunc(slices.Clone(m), func(p env.Peer) bool { return p.Name == "" })
}
