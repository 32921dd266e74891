package fault

import (
	"errors"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/sim"
)

// Operator is the superuser, on a node that only a partition from all others strikes.
type Operator struct {
	*env.Env
	Settings *config.Settings
	Masters  topology.Masters
	// Groups are the NameNodes of each namespace, and the JobTrackers. Their calls never give up.
	Groups, NameNodes []*consensus.Client
}

// everywhere makes a call in each namespace.
func everywhere[Q rpc.Message](method consensus.Method[Q, *rpc.Empty], request Q) func(*Operator) error {
	return func(o *Operator) error {
		for _, nameNode := range o.NameNodes {
			if _, err := method.Call(nameNode, request); err != nil {
				return err
			}
		}
		return nil
	}
}

func operatorKinds() []Kind {
	return []Kind{
		{Name: "safe-mode", Help: "An operator makes the file system read-only; its node is ignored", Inject: func(s *Strike) func() {
			set := func(enter bool) {
				s.Operate(everywhere(hdfs.SetSafeMode, &hdfs.SafeModeRequest{Enter: enter}))
			}
			s.Struck()
			set(true)
			return func() { set(false) }
		}},
		{Name: "checkpoint", Help: "An operator has the NameNodes take a snapshot; its node is ignored", Gentle: true, Inject: once(everywhere(consensus.Checkpoint, &rpc.Empty{}))},
		{Name: "balance", Help: "An operator evens out the disks as far as can be; its node is ignored", Gentle: true, Inject: once(func(o *Operator) error {
			_, err := client.Balance(o.Env, o.NameNodes, o.Settings, 0, nil)
			if errors.Is(err, status.SafeMode) {
				return nil
			}
			return err
		})},
		{
			Name: "decommission", Help: "An operator takes workers out of service, while two others are left", Gentle: true, Inject: decommission,
			Params: []param.Param{{Name: "stay", Default: "false", Check: param.Checks(param.ParseBool), Help: "never put them back"}},
		},
		{Name: "hand-over", Help: "An operator has a master pass on the lead, as it does before a clean stop", Gentle: true, Inject: handOver},
		{Name: "remove-master", Help: "An operator removes a master from its groups, and adds it with an empty disk when the fault ends", Inject: removeMaster},
	}
}

func once(do func(*Operator) error) func(*Strike) func() {
	return func(s *Strike) func() {
		s.Struck()
		s.Operate(do)
		return nil
	}
}

func handOver(s *Strike) func() {
	s.Struck()
	s.Operate(func(o *Operator) error {
		for _, master := range o.Masters {
			for _, service := range node.Groups(o.Settings) {
				if slices.Contains(s.Nodes, s.World.Node(master.Name)) {
					_, _ = consensus.HandOver.Call(rpc.NewClient(o.Env, string(service)), master, &rpc.Empty{}, rpc.DialTimeout) // one that is down leads nothing
				}
			}
		}
		return nil
	})
	return nil
}

func decommission(s *Strike) func() {
	set := func(node *sim.Node, service hdfs.Service) {
		s.Operate(everywhere(hdfs.SetService, &hdfs.ServiceRequest{Nodes: []string{node.Name()}, Service: service}))
	}
	return s.each(func(node *sim.Node) func() {
		release, ok := s.Drain(node)
		if !ok {
			return nil
		}
		s.Struck()
		if set(node, hdfs.Service_DECOMMISSIONING); s.Params.Bool("stay") {
			return nil
		}
		return func() {
			set(node, hdfs.Service_IN_SERVICE)
			s.Operate(func(*Operator) error {
				release()
				return nil
			})
		}
	})
}

func removeMaster(s *Strike) func() {
	node := s.Nodes[0]
	release, ok := s.Unseat(node)
	if !ok {
		return nil
	}
	seat := func(o *Operator, taken bool) error {
		position := slices.Index(o.Masters, node.Peer())
		for _, group := range o.Groups {
			if _, err := consensus.SetSeat.Call(group, &consensus.Seat{Position: uint32(position), Taken: taken}); err != nil {
				return err
			}
		}
		return nil
	}
	var restart func()
	s.Struck()
	s.Operate(func(o *Operator) error {
		err := seat(o, false)
		if err == nil {
			restart = s.HoldDown(node)
			node.Wipe()
		}
		return err
	})
	return func() {
		s.Operate(func(*Operator) error {
			restart()
			return nil
		})
		s.Operate(func(o *Operator) error {
			err := seat(o, true)
			if err == nil {
				release()
			}
			return err
		})
	}
}
