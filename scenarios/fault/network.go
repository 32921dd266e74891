package fault

import (
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/sim"
)

// ParamFrom names the parameter that is a second target.
const ParamFrom = "from"

func networkKinds() []Kind {
	duration := param.Checks(param.ParseDuration)
	sides := []param.Param{
		{Name: ParamFrom, Help: "the nodes that it is cut off from; by default all others"},
		{Name: "direction", Default: "both", Check: param.OneOf("both", "in", "out"), Help: "which of its packets are dropped"},
	}
	calls := []param.Param{
		{Name: "call", Default: "any", Help: "the method, such as Rename, AddBlock or Heartbeat"},
		{Name: "reply", Default: "false", Check: param.Checks(param.ParseBool), Help: "strike the reply, once the call has had its effect"},
	}
	kinds := []Kind{
		{Name: "partition", Help: "Drops the packets between the nodes and others", Params: sides, Inject: func(s *Strike) func() {
			s.Removes = s.Params[ParamFrom] == "" && s.Params.Word("direction") == "both"
			return cut(s)
		}},
		{
			Name: "flap", Help: "A partition that comes and goes", Inject: flap,
			Params: append(slices.Clone(sides), param.Param{Name: "period", Default: "5s", Check: duration, Help: "about how long it is on, and then off"}),
		},
		{Name: "reset", Help: "Breaks the node's open streams", Inject: func(s *Strike) func() {
			for _, node := range s.Nodes {
				if node.Reset() > 0 {
					s.Struck()
				}
			}
			return nil
		}},
		{
			Name: "silent", Help: "Holds back all that the node sends, while it stays connected",
			Inject: impairs(func(param.Values) sim.Impairment { return sim.Impairment{Silent: true} }),
		},
		{
			Name: "loss", Help: "Loses packets, which QUIC sends again",
			Params: []param.Param{{Name: "share", Default: "10%", Check: param.Int("%", 1, 99), Help: "of the packets"}},
			Inject: impairs(func(p param.Values) sim.Impairment { return sim.Impairment{LossPercent: p.Int("share")} }),
		},
		{
			Name: "delay", Help: "Delays every packet",
			Params: []param.Param{{Name: "by", Default: "200ms", Check: duration, Help: "each way"}},
			Inject: impairs(func(p param.Values) sim.Impairment { return sim.Impairment{Delay: p.Duration("by")} }),
		},
		{
			Name: "bandwidth", Help: "Limits the node's link",
			Params: []param.Param{{Name: "limit", Default: "1MiB", Check: param.Sizes(1<<10, 1<<40), Help: "bytes a second"}},
			Inject: impairs(func(p param.Values) sim.Impairment { return sim.Impairment{BytesPerSecond: p.Sizes("limit").High} }),
		},
		{Name: "drop", Help: "Drops the next call of one kind to or from the node, or only its reply", Params: calls, Inject: func(s *Strike) func() {
			return interceptOne(s, sim.Fate{Drop: true})
		}},
		{
			Name: "hold", Help: "Delays the next call of one kind, or only its reply, while later ones go ahead",
			Params: append(slices.Clone(calls), param.Param{Name: "by", Default: "10s", Check: duration, Help: "the delay"}),
			Inject: func(s *Strike) func() { return interceptOne(s, sim.Fate{Hold: s.Params.Duration("by")}) },
		},
	}
	for i := range kinds {
		kinds[i].Network = true
	}
	return kinds
}

func cut(s *Strike) func() {
	others := s.World.Nodes()
	if from := s.Params[ParamFrom]; from != "" {
		others = s.Resolve(from)
	}
	if others = slices.DeleteFunc(slices.Clone(others), func(n *sim.Node) bool { return slices.Contains(s.Nodes, n) }); len(others) > 0 {
		s.struckIfUp()
	}
	var heals []func()
	if s.Params.Word("direction") != "in" {
		heals = append(heals, s.World.Cut(s.Nodes, others))
	}
	if s.Params.Word("direction") != "out" {
		heals = append(heals, s.World.Cut(others, s.Nodes))
	}
	return func() {
		for _, heal := range heals {
			heal()
		}
	}
}

func flap(s *Strike) func() {
	var (
		heal   func()
		over   bool
		toggle func()
	)
	period := max(s.Params.Duration("period"), 10*time.Millisecond)
	toggle = func() {
		if heal != nil {
			heal()
			heal = nil
		} else if !over {
			heal = cut(s)
		}
		if !over {
			s.World.After(s.Dice.Between(period/2, period*3/2), toggle)
		}
	}
	toggle()
	return func() {
		over = true
		toggle()
	}
}

func interceptOne(s *Strike, fate sim.Fate) func() {
	spent, label := false, s.Params["call"]
	return s.Intercept(func(call sim.Call) sim.Fate {
		if spent || call.Reply != s.Params.Bool("reply") || !strings.EqualFold(label, "any") && !strings.EqualFold(label, call.Label) ||
			!slices.Contains(s.Nodes, call.From) && !slices.Contains(s.Nodes, call.To) {
			return sim.Fate{}
		}
		spent = true
		s.Spent(fate.Hold, call.From, call.To)
		return fate
	})
}
