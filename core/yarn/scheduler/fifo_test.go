package scheduler

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/core/topology"
)

var slot = Resources{Memory: 1, Cores: 1}

// at returns the place of a node named like "a1": node 1 of rack a.
func at(name string) topology.Place { return topology.Place{Node: name, Rack: topology.Rack(name[:1])} }

func cluster(nodes ...string) *FIFO {
	s := &FIFO{}
	for _, name := range nodes {
		s.AddNode(at(name), slot)
	}
	s.AddApp("first")
	s.AddApp("second")
	return s
}

func wantGrants(t *testing.T, s *FIFO, want ...string) {
	t.Helper()
	var got []string
	for _, g := range s.Schedule() {
		got = append(got, fmt.Sprintf("%s %d on %s", g.App, g.Task, g.Node))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNodeThenRackThenAnywhere(t *testing.T) {
	s := cluster("a1", "b1", "c1")
	for task, near := range []string{"z9", "b2", "c1"} {
		s.Ask("first", Ask{Task: task, Size: slot, Near: []topology.Place{at(near)}})
	}
	wantGrants(t, s, "first 2 on c1", "first 1 on b1", "first 0 on a1")
}

func TestEarlierApplicationsGoFirstAndNodesAreNeverOverfilled(t *testing.T) {
	s := cluster("a1")
	s.Ask("second", Ask{Task: 0, Size: slot, Near: []topology.Place{at("a1")}})
	for task := range 3 {
		s.Ask("first", Ask{Task: task, Size: slot})
	}
	wantGrants(t, s, "first 0 on a1")
	wantGrants(t, s)
	s.Withdraw("first", 1)
	s.Free("a1", slot)
	wantGrants(t, s, "first 2 on a1")
	s.Free("a1", slot)
	wantGrants(t, s, "second 0 on a1")
}

func TestAnAvoidedNodeIsUsedOnlyIfThereIsNoOther(t *testing.T) {
	s := cluster("a1", "a2")
	s.Use("a2", slot)
	s.Ask("first", Ask{Size: slot, Avoid: []string{"a1"}})
	wantGrants(t, s)
	s.RemoveNode("a2")
	wantGrants(t, s, "first 0 on a1")
}
