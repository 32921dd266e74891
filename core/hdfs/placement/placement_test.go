package placement

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/howdah/howdah/core/topology"
)

func place(policy Policy, r Request, racks, perRack, replicas int) []topology.Place {
	for i := range racks * perRack {
		r.Nodes = append(r.Nodes, topology.Place{Node: fmt.Sprint("n", i), Rack: topology.Rack(fmt.Sprint("/r", i/perRack))})
	}
	for range replicas {
		if next, ok := policy.Next(&r); ok {
			r.Have = append(r.Have, next)
		}
	}
	return r.Have
}

func TestPoliciesKeepTheirShape(t *testing.T) {
	writer := topology.Place{Node: "n4", Rack: "/r1"}
	for seed := range uint64(200) {
		r := Request{Writer: writer, Avoid: []string{"n0"}, Rand: rand.New(rand.NewPCG(seed, 0))}
		if got := place(RackAware{}, r, 3, 3, 3); got[0] != writer || got[1].Rack == writer.Rack || got[2].Rack != got[1].Rack || got[1] == got[2] {
			t.Errorf("rack-aware chose %v", got)
		}
		if got := place(OneRack{}, r, 3, 3, 3); topology.CountRacks(got) != 1 || len(got) != 3 {
			t.Errorf("one-rack chose %v", got)
		}
		for _, policy := range []Policy{RackAware{}, OneRack{}, Random{}} {
			var names []string
			for _, p := range place(policy, r, 2, 2, 5) {
				names = append(names, p.Node)
			}
			if slices.Sort(names); !slices.Equal(names, []string{"n1", "n2", "n3"}) {
				t.Errorf("%T, asked for more than there are, chose %v", policy, names)
			}
		}
	}
}
