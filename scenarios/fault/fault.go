// Package fault holds the faults that scenarios can inject into a simulated cluster.
package fault

import (
	"time"

	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/sim"
)

// Kind is a fault that scenarios can name.
type Kind struct {
	Name, Help string
	// Params are those besides "node", which every fault has.
	Params []param.Param
	// Network says that it can strike clients too. Other faults leave them alone.
	Network bool
	// Inject begins the fault, and returns what ends it, or nil if it is over at once. It must not block.
	Inject func(*Strike) (undo func())
}

// Strike is one firing of a fault.
type Strike struct {
	Cluster
	World  *sim.World
	Nodes  []*sim.Node
	Params param.Values
	Dice   *sim.Dice
	// Struck must be called when the fault makes a difference, now or later. Only such faults count.
	Struck func()
	// InForce says that the fault has fired, though it may have nothing to act on.
	InForce func()
	// Spent ends the fault after a while, for one that waits for its moment. It names the nodes that were struck.
	Spent func(after time.Duration, struck ...*sim.Node)
	// Removes is set by a fault that keeps its nodes wholly out of the cluster while it lasts.
	Removes bool
}

// Cluster is what a fault can ask of the run.
type Cluster interface {
	// Resolve returns the nodes that a target names.
	Resolve(target string) []*sim.Node
	// HoldDown crashes a node, and restarts it once every hold on it has been released.
	HoldDown(*sim.Node) (release func())
	// WhenUp calls do at once if the node is running, and otherwise when it is next due to restart.
	WhenUp(node *sim.Node, do func())
	// Destroy runs damage to a node's stored bytes, and keeps the ledger of lost blocks. It refuses
	// to damage a master unless all the others are unharmed, since raft cannot survive that.
	Destroy(node *sim.Node, damage func()) bool
	// Intercept adds a filter on calls and replies.
	Intercept(func(sim.Call) sim.Fate) (remove func())
}

// Builtin returns the built-in kinds.
func Builtin() []Kind { return append(append(processKinds(), networkKinds()...), diskKinds()...) }

// each begins something on each node, and returns what ends it on all.
func (s *Strike) each(begin func(*sim.Node) (undo func())) func() {
	var undos []func()
	for _, node := range s.Nodes {
		if undo := begin(node); undo != nil {
			undos = append(undos, undo)
		}
	}
	return func() {
		for _, undo := range undos {
			undo()
		}
	}
}

// struckIfUp counts the fault once any of its nodes runs, or would but for the fault.
func (s *Strike) struckIfUp() {
	for _, node := range s.Nodes {
		s.WhenUp(node, s.Struck)
	}
}

// impairs returns the Inject of a fault that is an impairment.
func impairs(by func(param.Values) sim.Impairment) func(*Strike) func() {
	return func(s *Strike) func() {
		s.InForce()
		return s.each(func(node *sim.Node) func() { return node.Impair(by(s.Params), s.Struck) })
	}
}
