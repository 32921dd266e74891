package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/scenarios/workload"
	"github.com/howdah/howdah/sim"
)

const (
	// phaseLimit bounds the setup and the final checks, in simulated time.
	phaseLimit = 12 * time.Hour
	// faultsLimit bounds the faults of a scenario that states no duration.
	faultsLimit = time.Hour
	// About so much memory goes to a worker at work, and to a replica.
	bytesPerWorker, bytesPerReplica = 200 << 10, 1200
)

// Options configure a run. Only Seed, Pilot and the Extensions affect what happens.
type Options struct {
	Extensions
	Seed  uint64
	Pilot Pilot
	// Decided hears of what the pilot does, before it takes effect.
	Decided func(Decision)
	// Trace sees every event.
	Trace func(sim.Event)
	// Log receives the nodes' logs.
	Log slog.Handler
	// Until, if set, stops the run once there have been so many events. Its verdict is then Inconclusive.
	Until uint64
	// Stop, once it is closed, does the same.
	Stop <-chan struct{}
	// Dump names a node whose state is written to DumpTo when the run ends or stops.
	Dump   string
	DumpTo io.Writer
}

var errStopped = errors.New("stopped")

// run is one run's state.
type run struct {
	plan     *plan
	options  Options
	world    *sim.World
	stage    stage
	cluster  *cluster
	injector *injector
	observer *observer
	result   *Result
	clients  []*workloadClient

	begun, calm, converged      bool
	origin, calmAt, convergedAt time.Duration

	clientsAtWork    int
	unmet            *checker.Violation
	operationsFailed int64
	lost             map[hdfs.BlockID]int64 // with their lengths
	recovery         recovery
	usage            usage
	measured         map[string]float64 // by workloads
	jobs             map[string]int     // positions in the result
	jobsMoved        time.Duration      // when one last got on
}

// Run runs a scenario. An error means that the scenario is wrong; a failed check is in the Result.
func Run(s *Scenario, options Options) (*Result, error) {
	began := time.Now()
	p, err := s.plan(options.Seed, options.Extensions)
	if err != nil {
		return nil, err
	}
	defer real.ExpectHeap(int64(len(p.machines))*bytesPerWorker + p.stocked*int64(p.settings.Replication)*bytesPerReplica)()
	r := newRun(p, options)
	defer r.world.Close()
	for name, program := range node.Programs(options.AllJobs(), options.AllApplications()) {
		r.world.Register(name, program)
	}
	if err = r.cluster.simulate(p); err == nil {
		if options.Dump != "" && r.world.Node(options.Dump) == nil {
			return nil, fmt.Errorf("the scenario has no node %q; nodes are named like master-1, worker-1 and client-1", options.Dump)
		}
		err = r.phases()
	}
	if wrong, is := errors.AsType[*pilotError](err); is {
		return nil, wrong
	}
	if r.conclude(err); options.Pilot.Notes != nil {
		r.result.Notes = options.Pilot.Notes(r.result)
	}
	if options.Dump != "" {
		if err := r.dump(r.cluster.byNode[r.world.Node(options.Dump)], options.DumpTo); err != nil {
			return nil, err
		}
	}
	r.result.WallSeconds = time.Since(began).Seconds()
	return r.result, nil
}

func newRun(p *plan, options Options) *run {
	r := &run{plan: p, options: options, lost: map[hdfs.BlockID]int64{}, measured: map[string]float64{}, jobs: map[string]int{}, result: &Result{
		Scenario: p.Name, Seed: options.Seed, Jobs: []Job{}, Probes: map[string]int{},
		Timeline: Timeline{FirstHits: map[string]time.Duration{}},
	}}
	r.cluster, r.injector = &cluster{gaveUp: r.tellExit}, &injector{run: r, hits: map[string]int{}, names: map[[2]string]string{}}
	world := sim.Options{
		Seed: options.Seed, Chooser: newChooser(p.Choices, options), RarePaths: p.RarePaths, Trace: options.trace(), Log: options.Log,
		Probe: r.hit, Intercept: r.cluster.fate, Exit: r.cluster.exit, Command: runCommand,
	}
	if options.Pilot.Reach != nil || slices.ContainsFunc(p.faults, func(f plannedFault) bool { return fine(f.trigger.event) }) {
		world.Intercept, world.Answer, world.Disk = r.injector.call, r.injector.answer, r.injector.disk
	}
	r.world = sim.New(world)
	r.cluster.world, r.stage, r.observer = r.world, simStage{r.world}, newObserver(r)
	return r
}

// Elapsed returns the time since the workloads began. It is 0 during their setup.
func (r *run) Elapsed() time.Duration {
	if !r.begun {
		return 0
	}
	return r.stage.Now() - r.origin
}

func (r *run) tell(format string, args ...any) {
	r.result.Timeline.Story = append(r.result.Timeline.Story, Moment{r.Elapsed(), fmt.Sprintf(format, args...)})
}

// tellExit leaves out a node that stops again and again for one reason.
func (r *run) tellExit(why string) {
	if !slices.ContainsFunc(r.result.Timeline.Story, func(m Moment) bool { return m.Text == why }) {
		r.tell("%s", why)
	}
}

func (r *run) hit(n *sim.Node, name string) {
	r.result.Probes[name]++
	switch name {
	case probe.NameNodeElected:
		for _, pool := range r.cluster.pools { // the probe does not say which
			m, role := r.cluster.byNode[n], node.NameNodeOf(pool)
			if v := m.view(role); v.Leads && v.Term != r.observer.terms[seat{m, role}] {
				r.observer.elected(m, role)
				r.tell("%s leads the NameNodes%s", n.Name(), map[bool]string{true: " of " + hdfs.Mounts(r.plan.settings.Mounts).Top(pool)}[pool != 0])
			}
		}
	case probe.JobTrackerElected:
		r.observer.elected(r.cluster.byNode[n], node.JobTracker)
		r.tell("%s leads the JobTrackers", n.Name())
	case probe.ReplicaFinalized:
		r.recovery.changed = r.Elapsed()
	case probe.Decommissioned:
		if leader := r.cluster.byNode[n]; leader.daemons != nil { // real processes cannot all be seen at one moment
			r.observer.lookAtDecommissioned(leader)
		}
	}
	if !r.begun {
		return
	}
	if _, seen := r.result.Timeline.FirstHits[name]; !seen {
		r.result.Timeline.FirstHits[name] = r.Elapsed()
		if sentence := firstTimes()[name]; sentence != "" {
			r.tell("%s %s", n.Name(), sentence)
		}
	}
	r.injector.event(name, n)
}

// firstTimes are the probes whose first hit is part of the story.
func firstTimes() map[string]string {
	return map[string]string{
		probe.DataNodeDead: "declares a DataNode dead", probe.CopyOrdered: "begins to have blocks copied",
		probe.ExcessTrimmed: "begins to trim excess replicas", probe.TrackerExpired: "gives up on a TaskTracker",
		probe.LeaseExpired: "takes a file from its silent writer", probe.ReplicaCorrupt: "finds a damaged replica",
		probe.LogLost: "has lost its log", probe.MemberReplaced: "is a voting member again", probe.DiskFailed: "gives up on a disk",
		probe.Decommissioned: "declares a DataNode decommissioned", probe.MemberRetired: "removes a master from its group",
	}
}

// until runs the world until done holds. Running out of time is not an error.
func (r *run) until(limit time.Duration, done func() bool) (met bool, err error) {
	stop := func() bool {
		if r.world.Events()%1024 == 0 {
			select {
			case <-r.options.Stop:
				return true
			default:
			}
		}
		return r.options.Until > 0 && r.world.Events() >= r.options.Until
	}
	err = r.stage.Run(limit, func() bool { return done() || stop() })
	switch {
	case errors.Is(err, sim.ErrTimeUp):
		return false, nil
	case err == nil && stop():
		return false, errStopped
	}
	return err == nil, err
}

// together has every client take a step, and waits for them all.
func (r *run) together(what string, limit time.Duration, step func(workload.Workload) func(*workload.Client) error) error {
	r.dispatch(step)
	met, err := r.until(limit, func() bool { return r.clientsAtWork == 0 })
	if err == nil && !met {
		err = checker.Violated(CheckLiveness+"/"+what, "%d clients were still at work after %v", r.clientsAtWork, limit)
	}
	return err
}

// faultsEnd returns when the faults end at the latest, as far as is known now.
func (r *run) faultsEnd() time.Duration {
	var last time.Duration
	for _, f := range r.plan.Faults {
		last = max(last, f.At+f.After+f.For.High)
	}
	for _, w := range r.plan.workloads {
		if w.Lasts > 0 {
			last = max(last, w.Lasts, r.jobsMoved)
		}
	}
	return cmp.Or(r.plan.Duration, last+faultsLimit)
}

// phases is the setup, the faults, the calm in which the cluster must converge, and the checks.
func (r *run) phases() error {
	r.startClients()
	r.observer.keepLooking()
	if err := r.together("cluster-starts", time.Hour, func(workload.Workload) func(*workload.Client) error { return r.awaitCluster }); err != nil {
		return err
	}
	if err := r.together("setup-finishes", phaseLimit, func(w workload.Workload) func(*workload.Client) error { return w.Setup }); err != nil {
		return err
	}
	if r.observer.large() {
		r.observer.look()
	}
	r.begun, r.origin, r.usage.before = true, r.stage.Now(), r.world.Totals()
	r.injector.arm()
	r.dispatch(func(w workload.Workload) func(*workload.Client) error { return w.Run })
	for met := false; !met && r.Elapsed() < r.faultsEnd(); {
		var err error
		if met, err = r.until(r.faultsEnd()-r.Elapsed(), func() bool { return r.plan.Duration == 0 && r.clientsAtWork == 0 && r.injector.timed == 0 }); err != nil {
			return err
		}
	}
	if r.beginCalm(); !r.observer.large() {
		r.observer.look()
	}
	if err := r.converge(); err != nil {
		return err
	}
	r.convergedAt = r.Elapsed()
	r.tell("the cluster has converged")
	return r.together("checks-finish", phaseLimit, func(w workload.Workload) func(*workload.Client) error { return w.Verify })
}
