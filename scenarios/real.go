package scenarios

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real"
	realcluster "github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/sim"
)

const (
	// MaxSpeed is the most that a real run's time is scaled. Beyond it, processes cannot keep the daemons' timeouts.
	MaxSpeed = 10
	// Up to aimedLength of real time, a run is not made faster. One of more than soakLength is meant to take long.
	aimedLength, soakLength = 15 * time.Second, 20 * time.Minute
	// leastElection is in real time.
	leastElection = 400 * time.Millisecond
	// stepEvery is how often, in real time, the world catches up and its faults are copied to the processes.
	stepEvery = 5 * time.Millisecond
	// maxRealNodes bounds a run's processes.
	maxRealNodes = 64
)

// RealOptions configure a run on real processes.
type RealOptions struct {
	Extensions
	// Seed draws the operations and the faults. Their timing is the host's.
	Seed uint64
	// Dir is an empty or missing folder for the cluster.
	Dir string
	// Speed is how many times faster than real time the clocks run. If it is 0, the scenario's length decides.
	Speed int
	// Told, if set, hears the story as it goes, and about how long the faults will go on.
	Told func(m Moment, length time.Duration)
}

// RealRun is what only a run on real processes has.
type RealRun struct {
	Speed int `json:"speed"`
	// Notes say where it differs from what the scenario means in the simulator.
	Notes []string `json:"notes"`
	// Samples are what each node's process held, from time to time.
	Samples []Sample `json:"samples"`
}

// realStage runs a cluster's nodes as processes of this program. The run's world has no daemons: faults
// are injected there as ever, and its state is copied to the processes. The run and all its clients share one domain.
type realStage struct {
	run     *run
	env     *env.Env
	domain  *real.Domain
	cluster *realcluster.Cluster
	spec    real.RigSpec
	nodes   map[*sim.Node]*realNode
	watched []string
	// steady has the namespaces as they were when the disks were last seen at rest.
	steady [hdfs.MaxPools]namespaceAt

	told    func(Moment, time.Duration)
	retold  int
	cleanUp []func()
	final   *Result
}

// RunReal runs a scenario on real processes of this program, which must have begun with cmd.Main. An
// error means that the scenario is wrong, or cannot be done for real.
func RunReal(ctx context.Context, s *Scenario, options RealOptions) (*Result, error) {
	began := time.Now()
	p, err := s.plan(options.Seed, options.Extensions)
	if err != nil {
		return nil, err
	}
	facts, err := p.adapt(options.Speed)
	if err != nil {
		return nil, err
	}
	r := newRun(p, Options{Extensions: options.Extensions, Seed: options.Seed})
	defer r.world.Close()
	stage := &realStage{run: r, nodes: map[*sim.Node]*realNode{}, told: options.Told, spec: real.RigSpec{Speed: facts.Speed, Epoch: began}}
	defer func() {
		for _, undo := range slices.Backward(stage.cleanUp) {
			undo()
		}
	}()
	r.stage, r.result.Real = stage, facts
	if err := stage.build(options.Dir); err != nil {
		return nil, err
	}
	_ = stage.domain.Run(ctx, func() error { // the result has the error
		defer stage.env.Spawn("look", stage.keepLooking).Cancel()
		err := r.phases()
		if err == nil {
			err = stage.checkLeaks()
		}
		r.conclude(err)
		stage.retell()
		result := *r.result // the tasks that are left may still change the run's own
		r.result, result.TraceHash, result.Events, result.WallSeconds = &Result{Probes: map[string]int{}, Real: &RealRun{}}, "", 0, time.Since(began).Seconds()
		r.result.Timeline.FirstHits, stage.final = map[string]time.Duration{}, &result
		return nil
	})
	return stage.final, nil
}

// length returns about how long the faults go on.
func (p *plan) length() time.Duration {
	if p.Duration > 0 {
		return p.Duration
	}
	length := time.Minute // over which workloads are spread by default
	for _, f := range p.Faults {
		length = max(length, f.At+f.After+f.For.High)
	}
	return length
}

// adapt refuses what cannot be done for real, and changes the settings that must be.
func (p *plan) adapt(speed int) (*RealRun, error) {
	length, facts := p.length(), &RealRun{Notes: []string{}, Samples: []Sample{}}
	var refused []string
	for _, f := range p.faults {
		switch {
		case !f.kind.Real:
			refused = append(refused, "the fault "+f.Kind)
		case f.Calls > 0:
			refused = append(refused, "calls, in a fault")
		case fine(f.trigger.event):
			refused = append(refused, "when: "+f.When)
		case f.Kind == "power-off" && len(facts.Notes) == 0:
			facts.Notes = append(facts.Notes, "power-off kills the processes, but the host keeps what they had not synced")
		}
	}
	for _, w := range p.workloads {
		if w.Unreal != "" {
			refused = append(refused, w.Unreal)
		}
	}
	if len(p.Hardware) > 0 {
		facts.Notes = append(facts.Notes, "the hardware is this host's")
	}
	if p.RarePaths {
		refused = append(refused, "rare-paths")
	}
	if len(p.Choices) > 0 {
		refused = append(refused, "choices")
	}
	if p.settings.Bulk == "tcp" {
		refused = append(refused, "transport.bulk=tcp, which faults do not reach")
	}
	if slices.Sort(refused); len(refused) > 0 {
		return nil, fmt.Errorf("%s: real processes cannot be given %s", p.where(""), strings.Join(slices.Compact(refused), "; "))
	} else if nodes := len(p.Cluster.Masters) + p.Cluster.Racks*p.Cluster.WorkersPerRack; nodes > maxRealNodes {
		return nil, fmt.Errorf("%s: a real run has at most %d nodes, not %d", p.where("cluster"), maxRealNodes, nodes)
	} else if speed < 0 || speed > MaxSpeed {
		return nil, fmt.Errorf("the speed is from 1 to %d", MaxSpeed)
	}
	if facts.Speed = speed; speed == 0 && length > soakLength {
		facts.Speed = 1
	} else if speed == 0 {
		facts.Speed = min(int(length/aimedLength)+1, MaxSpeed)
	}
	if least := leastElection * time.Duration(facts.Speed); p.settings.ElectionTimeout < least {
		p.settings.ElectionTimeout, facts.Notes = least, append(facts.Notes, fmt.Sprintf("raft.election-timeout is %v, which is %v of real time", least, leastElection))
	}
	p.settings.SameHost, p.settings.TrustedUsers = "quic", "*"
	return facts, realcluster.CheckSettings(p.settings)
}

func (s *realStage) build(dir string) (err error) {
	c := s.run.cluster
	boots := map[*member]int{}
	c.lay(s.run.plan, func(m *member, _ node.Config, _ env.Host) { boots[m]++ })
	racks := func(members []*member) (racks []string) {
		for _, m := range members {
			racks = append(racks, "/"+m.Rack())
		}
		return racks
	}
	if s.cluster, err = realcluster.Create(dir, superuser, racks(c.masters), racks(c.workers), c.settings); err != nil {
		return err
	}
	c.peers = s.cluster.Masters()
	for _, f := range s.run.plan.faults {
		if f.trigger.event != "" {
			s.watched = append(s.watched, f.trigger.event)
		}
	}
	sockets, err := os.MkdirTemp("", "howdah-") // a socket's path must be short
	if err != nil {
		return err
	}
	s.spec.Socket, s.cleanUp = filepath.Join(sockets, "rig"), append(s.cleanUp, func() { _ = os.RemoveAll(sockets) }) // it has only that
	own, err := s.newMachine(superuser, real.NewRig(s.spec, func(real.RigReport) {}))
	if err != nil {
		return err
	}
	s.domain, s.env = own.NewDomain("test", dir)
	s.cleanUp = append(s.cleanUp, func() { _ = own.Close() }) // nothing is lost with it
	for _, m := range c.members {
		s.addProcess(m, func() int { return boots[m] })
	}
	return s.listen()
}

func (s *realStage) newMachine(user string, rig *real.Rig) (*real.Machine, error) {
	id, err := s.cluster.Identity(user)
	if err != nil {
		return nil, err
	}
	return real.NewMachine(real.Options{Identity: id, Rig: rig})
}

func (s *realStage) Now() time.Duration { return time.Duration(s.env.Now()) }

func (s *realStage) Run(limit time.Duration, done func() bool) error {
	for deadline := s.Now() + limit; ; {
		err := s.run.world.Run(min(s.Now(), deadline)-s.run.world.Now(), done)
		s.mirror()
		if s.retell(); !errors.Is(err, sim.ErrTimeUp) || s.run.world.Now() >= deadline {
			return err
		} else if s.env.Sleep(s.scaled(stepEvery)) != nil {
			return errStopped
		}
	}
}

// scaled returns the scenario's time that passes in some real time.
func (s *realStage) scaled(d time.Duration) time.Duration { return d * time.Duration(s.spec.Speed) }

func (s *realStage) retell() {
	for story := s.run.result.Timeline.Story; s.retold < len(story) && s.told != nil; s.retold++ {
		s.told(story[s.retold], s.run.plan.length())
	}
}

// guest is a client's view of the shared domain: its own tasks and its own probes.
type guest struct {
	env.Tasks
	stage  *realStage
	node   *sim.Node
	tasks  map[env.Task]struct{}
	killed bool
}

func (g *guest) Spawn(name string, run func()) (task env.Task) {
	task = g.Tasks.Spawn(name, func() {
		defer delete(g.tasks, task)
		run()
	})
	if g.tasks[task] = struct{}{}; g.killed {
		task.Cancel()
	}
	return task
}

func (g *guest) Hit(name string) {
	g.stage.run.hit(g.node, name)
	if slices.Contains(g.stage.watched, name) {
		g.stage.mirror()
	}
}

func (*guest) Rare(string) bool { return false }

func (s *realStage) process(n *sim.Node, name string, main func(*env.Env) error) (kill func()) {
	host, spec := s.nodeFor(n), s.spec
	spec.Node = host.number
	rig := real.NewRig(spec, func(real.RigReport) {})
	machine, err := s.newMachine(s.run.cluster.byNode[n].user, rig)
	if err != nil {
		s.run.world.Fail(err)
		return func() {}
	}
	g, own := &guest{Tasks: s.env.Tasks, stage: s, node: n, tasks: map[env.Task]struct{}{}}, *s.env
	own.Tasks, own.Probe, own.Network = g, g, machine.Endpoint().Network(s.domain)
	host.rigs[rig] = machine
	rig.Set(host.conditions)
	g.Spawn(name, func() {
		if err := main(&own); err != nil && !g.killed {
			s.run.world.Fail(err)
		}
	})
	return func() {
		g.killed = true
		for task := range g.tasks {
			task.Cancel()
		}
		delete(host.rigs, rig)
		_ = machine.Close() // as the system would close a dead process's socket
	}
}
