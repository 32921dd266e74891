package scenarios

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/nodemanager"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/workload"
)

// longestScan is the longest scan period for which a run waits until the scanner has found all rot.
const longestScan = time.Hour

// beginCalm ends the faults. Under "heal: enough" those stay that only remove nodes which can be spared.
func (r *run) beginCalm() {
	r.sampleUsage()
	r.calm, r.calmAt = true, r.Elapsed()
	out := map[*member]bool{}
	for _, s := range r.injector.strikes {
		if s.over {
			continue
		}
		more := maps.Clone(out)
		for _, n := range s.nodes {
			more[r.cluster.byNode[n]] = true
		}
		if r.plan.HealEnough && s.removes && r.canSpare(more) {
			out = more
		} else {
			r.injector.end(s)
		}
	}
	var names []string
	for _, m := range r.cluster.members {
		if out[m] {
			names = append(names, m.Name())
		}
	}
	if len(names) > 0 {
		r.tell("the faults end, but %s will not come back", strings.Join(names, ", "))
	} else if len(r.injector.strikes) > 0 {
		r.tell("the faults end")
	}
}

// canSpare reports whether the cluster should get by without some nodes for good: it has a sound
// majority of masters, enough workers, and a copy of every block or enough of every group that trimming cannot take away.
func (r *run) canSpare(out map[*member]bool) bool {
	c := r.cluster
	count := func(members []*member) int {
		return len(slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !out[m] }))
	}
	if masters := count(c.masters); masters+count(c.workers) < len(out) || 2*masters >= len(c.masters) || masters > 0 && c.damaged != nil {
		return false
	}
	if workers := count(c.workers); workers == 0 || len(c.workers)-workers-len(c.leaving) < r.plan.fewestWorkers() {
		return workers == 0
	}
	gone := func(name string) bool { return out[c.byNode[r.world.Node(name)]] }
	replication, groups, disks := map[hdfs.BlockID]int{}, map[hdfs.BlockID]hdfs.BlockView{}, c.disks()
	for _, file := range r.observer.Namespace.Files {
		for _, block := range file.Blocks {
			if block.ID.IsGroup() && !block.Building {
				groups[block.ID] = block
			}
			if replication[block.ID] = file.Replication; slices.ContainsFunc(block.Writers, gone) && !slices.ContainsFunc(disks[block.ID], func(other checker.Replica) bool {
				emptied := other.State == hdfs.ReplicaState_WRITING && r.world.Node(other.Node).PowerLosses() > 0 // of what was only flushed
				return !gone(other.Node) && !other.Rotted && !emptied && other.Stamp >= block.Stamp
			}) {
				return false
			}
		}
	}
	for id, replicas := range disks {
		if id.Coded() {
			group, known := groups[id.Whole()]
			if !known {
				group = hdfs.BlockView{ID: id.Whole()}
			}
			if slices.ContainsFunc(replicas, func(shard checker.Replica) bool { return gone(shard.Node) }) && !outlasts(group, disks, gone) {
				return false
			}
			continue
		}
		for _, replica := range replicas {
			all, left := 0, 0
			for _, other := range replicas {
				if !other.Rotted && other.Stamp == replica.Stamp && other.Length == replica.Length {
					if all++; !gone(other.Node) {
						left++
					}
				}
			}
			if all > left && left <= max(all-cmp.Or(replication[id], r.plan.settings.Replication), 0) {
				return false
			}
		}
	}
	return true
}

// outlasts reports whether a group is finished, and has enough shards none of whose copies is on a node that is gone.
func outlasts(group hdfs.BlockView, disks checker.Disks, gone func(node string) bool) bool {
	left := slices.DeleteFunc(checker.Shards(group), func(shard hdfs.BlockView) bool {
		return !disks.Holds(shard) || slices.ContainsFunc(disks[shard.ID], func(r checker.Replica) bool { return gone(r.Node) })
	})
	return len(left) >= checker.Needed(group)
}

// fewestWorkers is three, or as many as a workload's coding needs to close a file.
func (p *plan) fewestWorkers() int {
	fewest := 3
	for _, w := range p.Workloads {
		if coding, _ := hdfs.ParseCoding(w.Params[workload.ParamCoding]); coding.Stripes() { // most have none
			fewest = max(fewest, coding.FewestNodes())
		}
	}
	return fewest
}

// converge waits for the cluster to converge. How long a job must compute depends on the job and the cluster,
// so unless the scenario has set the limit, that stretches for as long as half a core is at work.
func (r *run) converge() error {
	const window, mostStretch = time.Minute, 4
	limit := r.convergenceLimit()
	for wait := max(limit-window, 0); ; wait = min(window, limit) {
		before := r.world.Totals().CPU
		if met, err := r.until(wait, func() bool { return r.converged }); err != nil || met {
			return err
		}
		waited := r.Elapsed() - r.calmAt
		if computing := r.world.Totals().CPU-before > wait/2; waited < limit || computing && waited < mostStretch*limit && r.plan.Expect[metricConverged] == "" {
			continue
		}
		if r.observer.large() {
			r.observer.look()
		}
		if r.converged {
			return nil
		}
		return checker.Violated(CheckLiveness+"/"+r.unmet.Check, "%v after the faults ended, %s", waited.Round(time.Millisecond), r.unmet.Detail)
	}
}

// convergenceLimit is how long the cluster has to converge.
func (r *run) convergenceLimit() time.Duration {
	if text := r.plan.Expect[metricConverged]; text != "" {
		if b, _ := parseBound(metricConverged, text); !math.IsInf(b.high, 0) {
			return time.Duration(b.high * float64(time.Second))
		}
	}
	s := r.plan.settings
	limit := 10*time.Minute + 2*s.LeaseLimit + 2*s.DeadAfter
	if slices.ContainsFunc(r.plan.Faults, func(f Fault) bool { return f.Kind == "hang" }) {
		limit += time.Duration(s.NodeCores+1) * s.TaskTimeout // each process that hangs may be given an attempt
	}
	for _, w := range r.plan.Workloads {
		if params, _ := param.Resolve(workload.AppsParams(), w.Params); w.Kind == "apps" { // a queue may let it run only one container at a time
			limit += time.Duration(params.Int("count")*params.Int("containers")) * params.Duration("lasts")
		}
	}
	if s.ScanPeriod <= longestScan {
		limit += 3 * s.ScanPeriod
	}
	return limit
}

// unmetCondition returns the first thing that keeps the cluster from having converged, causes before effects.
func (r *run) unmetCondition() *checker.Violation {
	unmet, _ := errors.AsType[*checker.Violation](r.firstUnmet())
	return unmet
}

func (r *run) firstUnmet() error {
	c := r.cluster
	for _, role := range c.groups {
		leader := c.leader(role)
		if leader == nil {
			return checker.Violated("leader-elected", "no %s leads", role)
		}
		for _, m := range c.masters {
			if v := m.view(role); m.removals == 0 && (!v.Votes || v.Applied != leader.view(role).Applied) && r.clientsAtWork == 0 {
				return checker.Violated("masters-caught-up", "the %s on %s has applied %d of %d entries; voting: %t",
					role, m.Name(), v.Applied, leader.view(role).Applied, v.Votes)
			}
		}
	}
	for _, job := range r.observer.Jobs {
		if !job.State.Over() {
			return checker.Violated("jobs-end", "%s is still %s, with %d of %d maps and %d of %d reduces done",
				job.Id, job.State, job.MapsDone, job.Maps, job.ReducesDone, job.Reduces)
		}
	}
	if r.clientsAtWork > 0 {
		return checker.Violated("workloads-finish", "%d clients are still at work", r.clientsAtWork)
	}
	for _, pool := range c.pools {
		if err := r.unmetIn(pool); err != nil {
			return err
		}
	}
	return nil
}

// unmetIn is firstUnmet for one namespace and its blocks.
func (r *run) unmetIn(pool hdfs.Pool) error {
	c, role := r.cluster, node.NameNodeOf(pool)
	if r.observer.pools[pool].applied < c.leader(role).view(role).Applied {
		return checker.Violated("files-rest", "the namespace or the disks keep changing")
	}
	goal, racks := checker.Goal{Pool: pool, Workers: map[string]string{}, Scanned: r.plan.settings.ScanPeriod <= longestScan}, map[string]bool{}
	live, ns := c.leader(role).inside.live(pool), r.observer.pools[pool].NamespaceView
	for _, m := range c.workers {
		if m.removals > 0 {
			continue
		}
		if _, heard := slices.BinarySearch(live, m.Name()); !heard || !m.Up() {
			return checker.Violated("workers-rejoin", "the NameNode does not hear from %s", m.Name())
		}
		if left := m.inside.Files(yarn.TaskTracker + "/" + nodemanager.AppsDir); len(left) > 0 {
			return checker.Violated("task-files-removed", "%s still has the files of %s", m.Name(), left[0].Name)
		}
		if _, leaving := ns.Leaving[m.Name()]; !leaving {
			goal.Workers[m.Name()], racks[m.Rack()] = m.Rack(), true
		}
	}
	goal.Whole = !slices.ContainsFunc(c.workers, func(m *member) bool { return m.removals > 0 })
	if placing, err := r.plan.policies.Placement(r.plan.settings.Placement); err == nil {
		goal.Racks = min(placing.Racks(len(c.workers)), len(racks))
	}
	err := checker.Restored(ns, r.observer.Disks, goal)
	for _, m := range c.masters {
		if err == nil && m.removals == 0 {
			err = checker.Located(m.Name(), ns, r.observer.Disks, m.inside.holders)
		}
	}
	return err
}
