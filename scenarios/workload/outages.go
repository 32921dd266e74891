package workload

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/scenarios/param"
)

// The metrics of the workload outages.
const (
	MetricLoss     = "loss-probability"
	MetricEstimate = "loss-estimate"
	MetricCopysets = "copysets"
)

// A copyset is up to four nodes, each numbered from 1 in 16 bits, with the lowest first.
const (
	setNodes  = 4
	nodeBits  = 16
	maxPlaced = 100_000_000
)

func outagesKind() Kind {
	return Kind{
		Name: "outages", Help: "Has the placement policy place blocks on nodes that run nothing, and finds how often some nodes that fail at once have all of a block",
		Params: []param.Param{
			{Name: "nodes", Default: "5000", Check: param.Int("", 2, 1<<nodeBits-1), Help: "how many"},
			{Name: "per-rack", Default: "40", Check: param.Int("", 1, 1<<nodeBits), Help: "nodes"},
			{Name: "replicas", Default: "10000", Check: param.Int("", 1, 1_000_000), Help: "on each node, on average"},
			{Name: "fail", Default: "1%", Check: param.Share(100), Help: "of the nodes, at once; at least one does"},
			{Name: "trials", Default: "100000", Check: param.Int("", 1, 10_000_000), Help: "how many such outages are drawn"},
		},
		New: func(spec Spec) (Workload, error) {
			p := spec.Params
			blocks := p.Int("nodes") * p.Int("replicas") / spec.Settings.Replication
			if spec.Settings.Replication > setNodes || blocks > maxPlaced {
				return Workload{}, fmt.Errorf("outages places at most %d blocks, of up to %d replicas", maxPlaced, setNodes)
			}
			return Workload{Run: func(c *Client) error {
				random := rand.New(rand.NewPCG(spec.Seed, 0))
				sets, err := copysets(c, spec, blocks, random)
				c.Measure(MetricCopysets, float64(len(sets)))
				nodes, failing := p.Int("nodes"), max(int(p.ShareOf("fail", int64(p.Int("nodes")))), 1)
				c.Measure(MetricLoss, lossRate(c, sets, nodes, failing, p.Int("trials"), random))
				c.Measure(MetricEstimate, lossEstimate(len(sets), nodes, failing, min(spec.Settings.Replication, nodes)))
				return err
			}}, nil
		},
	}
}

// copysets returns the different sets of nodes that hold a block, in order.
func copysets(c *Client, spec Spec, blocks int, random *rand.Rand) ([]uint64, error) {
	policy, err := spec.Policies.Placement(spec.Settings.Placement)
	if err != nil {
		return nil, err
	}
	places := make([]topology.Place, spec.Params.Int("nodes"))
	for i := range places {
		places[i] = topology.Place{Node: fmt.Sprintf("worker-%05d", i+1), Rack: topology.Rack(fmt.Sprint("/rack-", i/spec.Params.Int("per-rack")+1))}
	}
	nodes, sets := placement.NewNodes(places), make([]uint64, blocks)
	r := placement.Request{Replication: spec.Settings.Replication, Nodes: nodes, Known: nodes, Settings: spec.Settings, Rand: random}
	set := make([]uint64, 0, setNodes)
	for b := range sets {
		r.Have, set = r.Have[:0], set[:0]
		for _, place := range r.Fill(policy, r.Replication) {
			i, _ := nodes.Index(place.Node)
			set = append(set, uint64(i+1))
		}
		if slices.Sort(set); len(set) == 0 {
			return nil, errors.New("the policy places a block nowhere")
		}
		for i, node := range set {
			sets[b] |= node << (nodeBits * (setNodes - 1 - i))
		}
		if b%100_000 == 0 {
			c.Compute(0, nil) // an event, so that this is not taken for an endless loop
		}
	}
	slices.Sort(sets)
	return slices.Compact(sets), nil
}

// lossEstimate is the copysets paper's formula. It takes each choice of failed nodes to be a set independently, and so is too high where sets overlap much.
func lossEstimate(sets, nodes, failing, size int) float64 {
	choices := func(n int) float64 {
		count := 1.0
		for i := range size {
			count *= float64(max(n-i, 0)) / float64(i+1)
		}
		return count
	}
	return 1 - math.Pow(1-min(float64(sets)/choices(nodes), 1), choices(failing))
}

// lossRate returns the share of some random outages that take every node of some set.
func lossRate(c *Client, sets []uint64, nodes, failing, trials int, random *rand.Rand) float64 {
	byLowest, order, down := make([][]uint64, nodes+1), make([]int, nodes), make([]bool, 1<<nodeBits)
	for i := range order {
		end, _ := slices.BinarySearch(sets, uint64(i+1)<<(nodeBits*(setNodes-1))+(1<<(nodeBits*(setNodes-1))-1))
		order[i], byLowest[i+1], sets = i+1, sets[:end], sets[end:]
	}
	allDown := func(set uint64) bool {
		return down[uint16(set>>(2*nodeBits))] && down[uint16(set>>nodeBits)] && down[uint16(set)]
	}
	losses := 0
	for trial := range trials {
		down[0] = true // which stands for no node
		for i := range failing {
			k := i + random.IntN(nodes-i)
			order[i], order[k] = order[k], order[i]
			down[order[i]] = true
		}
		if slices.ContainsFunc(order[:failing], func(node int) bool { return slices.ContainsFunc(byLowest[node], allDown) }) {
			losses++
		}
		if clear(down[:nodes+1]); trial%1000 == 0 {
			c.Compute(0, nil)
		}
	}
	return float64(losses) / float64(trials)
}
