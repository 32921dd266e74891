package scenarios

import (
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/scenarios/fault"
	"github.com/howdah/howdah/sim"
)

// operatorNode is where the superuser runs what faults ask for. It is made when first needed.
const operatorNode = "operator"

// operating returns a strike's Operate. Each strike has a process of its own, whose calls are in order.
func (in *injector) operating(s *strike) func(func(*fault.Operator) error) {
	var (
		steps   env.Queue[func(*fault.Operator) error]
		pending int
		last    time.Duration
	)
	serve := func(e *env.Env) error {
		patient := *in.plan.settings
		patient.FailoverTimeout = env.Forever / 4
		o := &fault.Operator{Env: e, Settings: in.plan.settings, Masters: in.cluster.peers}
		for _, role := range in.cluster.groups {
			group := consensus.NewClient(e, string(role), in.cluster.peers, &patient)
			if o.Groups = append(o.Groups, group); role != node.JobTracker {
				o.NameNodes = append(o.NameNodes, group)
			}
		}
		for {
			queued, err := steps.Take(e, env.Forever)
			if err != nil {
				return err
			}
			for _, do := range queued {
				for err = do(o); errors.Is(err, status.SessionExpired); {
					err = do(o)
				}
				if err != nil {
					in.world.Fail(err)
				}
				pending, last, in.clientsAtWork = pending-1, in.Elapsed(), in.clientsAtWork-1
			}
		}
	}
	return func(do func(*fault.Operator) error) {
		if s.operated == nil {
			s.operated = func() time.Duration {
				if pending > 0 {
					return in.Elapsed()
				}
				return last
			}
			in.stage.process(in.cluster.operator(), "operator", serve)
		}
		pending, in.clientsAtWork = pending+1, in.clientsAtWork+1
		steps.Put(do)
	}
}

func (c *cluster) operator() *sim.Node {
	n := c.world.Node(operatorNode)
	if n == nil {
		n = c.addClient(operatorNode, "rack-1", superuser).Node
	}
	return n
}

// Drain implements fault.Cluster.
func (c *cluster) Drain(n *sim.Node) (release func(), ok bool) {
	if c.byNode[n].kind != "worker" || slices.Contains(c.leaving, n) || len(c.workers)-len(c.leaving) <= 2 {
		return nil, false
	}
	c.leaving = append(c.leaving, n)
	return func() { c.leaving = slices.DeleteFunc(c.leaving, func(other *sim.Node) bool { return other == n }) }, true
}

// Unseat implements fault.Cluster.
func (c *cluster) Unseat(n *sim.Node) (release func(), ok bool) {
	if c.byNode[n].kind != "master" || c.unseated || !c.Destroy(n, func() {}) {
		return nil, false
	}
	c.unseated = true
	return func() { c.unseated = false }, true
}
