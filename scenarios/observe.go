package scenarios

import (
	"cmp"
	"errors"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/sim"
)

const (
	// lookEvery is the time between two checks of the invariants.
	lookEvery = 2 * time.Second
	// A run is large once it has more blocks, workers and tasks than that. It is checked after so many events for each,
	// so that the checks cost far less than the run, and once it may have converged.
	largeRun, eventsPerItem = 2000, 200
)

// View is the cluster as an invariant sees it. It must change nothing.
type View struct {
	// Elapsed is the time since the workloads began.
	Elapsed time.Duration
	World   *sim.World
	// Namespace and Jobs are as the master that has applied the most last had them. The first has the files of every namespace.
	Namespace hdfs.NamespaceView
	Jobs      []*wire.JobStatus
	Disks     checker.Disks
}

// observer checks the invariants as the run goes, and keeps its timeline. The run cannot tell that it does.
type observer struct {
	*run
	View
	groups   map[node.Role]*checker.Group
	digested map[seat]uint64           // the entry at which each member's state was last compared
	reigns   map[seat]int              // the open span of each member that leads
	deposed  map[*member]time.Duration // since when each has been seen to schedule without leading
	terms    map[seat]uint64           // in which each was last seen to be elected
	pools    [hdfs.MaxPools]namespaceAt
	reported checker.Reported
	due      map[hdfs.BlockID]int // the fewest replicas in service that each block has been meant to have
	changes  uint64               // to the disks, as of the last look
	// At the last look: the run's size, and the events so far.
	size, events uint64
	// A large run waits until its disks have rested, for twice as long each time that it has still not converged.
	restingSince, rest time.Duration
	restingAt          uint64
}

// namespaceAt is one as it was after an entry.
type namespaceAt struct {
	hdfs.NamespaceView
	applied uint64
}

type seat struct {
	member *member
	role   node.Role
}

func newObserver(r *run) *observer {
	return &observer{
		run: r, View: View{World: r.world}, digested: map[seat]uint64{}, reigns: map[seat]int{}, due: map[hdfs.BlockID]int{},
		deposed: map[*member]time.Duration{}, groups: map[node.Role]*checker.Group{}, terms: map[seat]uint64{}, reported: checker.Reported{},
	}
}

func (o *observer) group(role node.Role) *checker.Group {
	if o.groups[role] == nil {
		o.groups[role] = &checker.Group{}
	}
	return o.groups[role]
}

func (o *observer) keepLooking() {
	if o.begun {
		o.sampleUsage()
	}
	if o.cluster.touched != nil {
		o.watchRecovery()
	}
	if !o.large() || o.world.Events()-o.events >= o.size*eventsPerItem || o.mayHaveConverged() {
		o.look()
	}
	o.world.After(lookEvery, o.keepLooking)
}

func (o *observer) large() bool { return o.size > largeRun }

func (o *observer) mayHaveConverged() bool {
	if !o.calm || o.converged || o.clientsAtWork > 0 {
		return false
	}
	now := o.world.Now()
	if o.cluster.disks(); o.restingAt != o.cluster.changes {
		o.restingAt, o.restingSince = o.cluster.changes, now
	}
	if now-o.restingSince < max(o.rest, 3*max(o.plan.settings.Heartbeat, o.plan.settings.NodeHeartbeat)) {
		return false
	}
	o.rest, o.restingSince = 2*(now-o.restingSince), now
	return true
}

// afterFault is called once one has struck.
func (o *observer) afterFault() {
	if o.watchRecovery(); !o.large() {
		o.look()
	}
}

// look must be called between tasks, when no daemon is in the middle of a step.
func (o *observer) look() {
	o.View.Elapsed = o.run.Elapsed()
	if err := cmp.Or(o.lookAtGroups(), o.lookAtBlocks(), o.lookAtSchedulers()); err != nil {
		o.world.Fail(err)
	}
	if m := o.cluster.foremost(node.JobTracker); m != nil {
		o.Jobs = m.inside.jobs()
	}
	tasks := 0
	for _, job := range o.Jobs {
		if tasks += int(job.Maps + job.Reduces); job.State == wire.State_FAILED && job.MapsDone == job.Maps && job.ReducesDone == job.Reduces && !o.blamesALostBlock(job.Diagnostic) {
			o.world.Fail(checker.Violated(checker.CheckJobOutput, "%s failed after all its tasks had succeeded: %s", job.Id, job.Diagnostic))
		}
	}
	o.size, o.events = uint64(len(o.Disks)+len(o.cluster.workers)+min(tasks/8, 100_000)), o.world.Events()
	for name, invariant := range env.Sorted(o.options.Invariants) {
		err := invariant(&o.View)
		if _, named := errors.AsType[*checker.Violation](err); err != nil && !named {
			err = checker.Violated(name, "%v", err)
		}
		if err != nil {
			o.world.Fail(err)
		}
	}
	if o.calm && !o.converged {
		o.unmet = o.unmetCondition()
		o.converged = o.unmet == nil
	}
}

// lookAtSchedulers gives a master that has just been deposed until the next look to stand down.
func (o *observer) lookAtSchedulers() error {
	for _, m := range o.cluster.masters {
		if m.group(node.JobTracker) == nil || m.daemons.JobTracker.Scheduler() == nil || m.removals > 0 {
			delete(o.deposed, m)
		} else if m.view(node.JobTracker).Leads {
			delete(o.deposed, m)
			if err := m.daemons.JobTracker.Scheduler().Audit(); err != nil {
				return checker.Violated(CheckReservation, "%v", err)
			}
		} else if since, seen := o.deposed[m]; !seen {
			o.deposed[m] = o.world.Now()
		} else if o.world.Now()-since >= lookEvery {
			return checker.Violated(CheckOneActive, "%s does not lead the JobTrackers, and its ResourceManager is still active", m.Name())
		}
	}
	return nil
}

func (o *observer) lookAtGroups() error {
	for _, role := range o.cluster.groups {
		for _, m := range o.cluster.masters {
			s, v := seat{m, role}, m.view(role)
			if i, open := o.reigns[s]; open {
				if span := &o.result.Timeline.Leaders[i]; v.Leads {
					span.To = o.View.Elapsed
				} else {
					delete(o.reigns, s)
				}
			}
			if !v.Running || v.Applied == o.digested[s] {
				continue
			}
			o.digested[s] = v.Applied
			if err := o.group(role).Applied(m.Name()+"/"+string(role), v.Applied, m.inside.digest(role)); err != nil {
				return err
			}
		}
	}
	return nil
}

// elected is called as a master begins to lead.
func (o *observer) elected(m *member, role node.Role) {
	now, timeline := max(o.run.Elapsed(), 0), &o.result.Timeline
	o.reigns[seat{m, role}], o.terms[seat{m, role}] = len(timeline.Leaders), m.view(role).Term
	timeline.Leaders = append(timeline.Leaders, Span{m.Name(), string(role), now, now})
	if err := o.group(role).Leads(m.Name()+"/"+string(role), m.view(role).Term); err != nil {
		o.world.Fail(err)
	}
}
