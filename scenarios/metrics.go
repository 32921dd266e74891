package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/scenarios/workload"
)

const metricConverged, metricStored = "converged-within", "stored-per-byte"

// Unit is what a metric is in.
type Unit string

// The units. A Share is from 0 to 1.
const (
	Count   Unit = ""
	Seconds Unit = "seconds"
	Share   Unit = "share"
	Bytes   Unit = "bytes"
)

// Metric is something that a run measures and a scenario can bound.
type Metric struct {
	Name string
	Unit Unit
	Help string
}

// Metrics lists them. A run leaves out those that it has nothing to measure by.
func Metrics() []Metric {
	return []Metric{
		{metricConverged, Seconds, "from the end of the faults until the cluster had settled"},
		{"longest-job", Seconds, "the longest time from a job's submission to its end"},
		{"mean-job", Seconds, "the mean time of the jobs that succeeded"},
		{"median-job", Seconds, "the time within which half of the successful jobs ended"},
		{"p95-job", Seconds, "the time within which 95% of the successful jobs ended"},
		{"jobs-per-hour", Count, "jobs that succeeded before the faults ended"},
		{"node-local", Share, "the maps that ran on a node with their input"},
		{"rack-local", Share, "the maps that ran on a rack with their input"},
		{"slot-utilisation", Share, "of the workers' offered cores, those given out, until the faults ended"},
		{"cpu-utilisation", Share, "the time for which cores were busy, until the faults ended"},
		{"disk-utilisation", Share, "the time for which disks were busy, until the faults ended"},
		{"cross-rack-bytes", Bytes, "that left their rack since the workloads began"},
		{"jobs-failed", Count, "jobs that failed; a workload runs its job again, unless it is a modelled one"},
		{"attempts-failed", Count, "task attempts that failed or were lost with their node"},
		{"maps-rerun", Count, "finished maps whose output was lost"},
		{"backups", Count, "second attempts that were started beside a slow one"},
		{"preemptions", Count, "containers that were stopped to make room for others"},
		{"operations-failed", Count, "clients' operations that faults made fail"},
		{"elections", Count, "new leaders, after each group's first"},
		{"blocks", Count, "and coded groups, in all files at the end"},
		{metricStored, Count, "the bytes on the disks for each in a file, before the first fault or else at the end"},
		{"blocks-copied", Count, "copies that the NameNode ordered"},
		{"repair-bytes", Bytes, "that DataNodes read from each other to copy, rebuild, balance and truncate"},
		{"time-to-repair", Seconds, "the longest that a block lacked a good replica on a reachable node, after a fault"},
		{"blocks-unavailable", Count, "the most at one time that were only on nodes that were down or cut off"},
		{"unavailable-time", Seconds, "the time for which blocks were only on nodes that were down or cut off, added up"},
		{"blocks-lost", Count, "those whose last copy a fault destroyed; any other loss fails the run"},
		{"bytes-lost", Bytes, "the files' bytes in those blocks and groups"},
		{workload.MetricLoss, Share, "the outages that lose a block, in the workload of that name"},
		{workload.MetricEstimate, Share, "the chance of a loss, by the formula that takes sets of nodes to fail independently"},
		{workload.MetricCopysets, Count, "the different sets of nodes that hold a block"},
	}
}

// MetricNamed returns a built-in metric, or else a count that a workload has added.
func MetricNamed(name string) (Metric, bool) {
	all := Metrics()
	if i := slices.IndexFunc(all, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return all[i], true
	}
	return Metric{Name: name}, false
}

// OrderMetrics sorts names as Metrics has them, and leaves others after those.
func OrderMetrics(names []string) []string {
	known := MetricNames()
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(uint(slices.Index(known, a)), uint(slices.Index(known, b))) })
	return names
}

// Format prints a value of the metric.
func (m Metric) Format(value float64) string {
	switch {
	case m.Unit == Seconds && value < 1e9:
		return time.Duration(value * float64(time.Second)).Round(time.Millisecond).String()
	case m.Unit == Share:
		return strconv.FormatFloat(100*value, 'g', 4, 64) + "%"
	case m.Unit == Bytes:
		power := 0
		for ; value >= 1000 && power < 6; power++ {
			value /= 1024
		}
		return fmt.Sprintf("%.3g %s", value, []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}[power])
	case value >= 1000 || value <= -1000:
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.4g", value)
}

func (r *run) measure() map[string]float64 {
	count := func(name string) float64 { return float64(r.result.Probes[name]) }
	m := map[string]float64{
		"jobs-failed": 0, "attempts-failed": 0, "maps-rerun": 0, "blocks": 0, "longest-job": 0,
		"operations-failed": float64(r.operationsFailed), "elections": float64(max(len(r.result.Timeline.Leaders)-len(r.cluster.groups), 0)),
		"blocks-copied": count(probe.CopyOrdered), "backups": count(probe.BackupStarted), "preemptions": count(probe.Preempted),
		"time-to-repair": r.recovery.longestRepair().Seconds(), "unavailable-time": r.recovery.blockSeconds,
		"blocks-unavailable": float64(r.recovery.mostUnavailable), "blocks-lost": float64(len(r.lost)),
	}
	m["bytes-lost"] = 0
	for _, length := range r.lost {
		m["bytes-lost"] += float64(length)
	}
	if r.cluster.touched == nil {
		r.measureStorage(r.observer.Disks)
	}
	if r.converged {
		m[metricConverged] = (r.convergedAt - r.calmAt).Seconds()
	}
	for _, job := range r.observer.Jobs {
		if job.State == wire.State_FAILED {
			m["jobs-failed"]++
		}
		m["attempts-failed"] += float64(job.Counters.GetFailedAttempts())
		m["maps-rerun"] += float64(job.Counters.GetRerunMaps())
	}
	for _, sample := range r.result.Timeline.Replicas {
		m["blocks-unavailable"] = max(m["blocks-unavailable"], float64(sample.Unavailable))
	}
	checker.Finished(r.observer.Namespace, func(file hdfs.FileView, _ hdfs.BlockView) {
		if !file.Kept {
			m["blocks"]++
		}
	})
	r.measureJobs(m)
	r.measureUsage(m)
	maps.Copy(m, r.measured)
	return m
}

func (r *run) measureJobs(m map[string]float64) {
	var (
		times                      []float64
		sum, inTime                float64
		nodeLocal, rackLocal, maps int64
	)
	span, ended := r.result.Timeline.Calm.Seconds(), map[string]float64{}
	for _, job := range r.result.Jobs {
		ended["attempts-failed"], ended["maps-rerun"] = ended["attempts-failed"]+float64(job.FailedAttempts), ended["maps-rerun"]+float64(job.RerunMaps)
		if m["longest-job"] = max(m["longest-job"], job.Seconds); job.State == wire.State_FAILED.String() {
			ended["jobs-failed"]++
		} else if job.State == wire.State_SUCCEEDED.String() {
			if times, sum = append(times, job.Seconds), sum+job.Seconds; job.Submitted+job.Seconds <= span {
				inTime++
			}
			nodeLocal, rackLocal, maps = nodeLocal+job.NodeLocalMaps, rackLocal+job.RackLocalMaps, maps+job.NodeLocalMaps+job.RackLocalMaps+job.RemoteMaps
		}
	}
	for name, value := range ended { // the JobTracker forgets old jobs, and clients lose sight of some
		m[name] = max(m[name], value)
	}
	if slices.Sort(times); len(times) > 0 && span > 0 {
		m["mean-job"], m["median-job"], m["p95-job"] = sum/float64(len(times)), times[(len(times)-1)/2], times[(95*len(times)-1)/100]
		m["jobs-per-hour"] = 3600 * inTime / span
	}
	if maps > 0 {
		m["node-local"], m["rack-local"] = float64(nodeLocal)/float64(maps), float64(nodeLocal+rackLocal)/float64(maps)
	}
}

func (r *run) measureUsage(m map[string]float64) {
	u, cores, disks, hosts := r.usage, 0.0, 0.0, map[string]bool{}
	if u.offered == 0 || u.span == 0 { // as on real processes
		return
	}
	for _, own := range r.plan.machines {
		if !hosts[own.Host] {
			cores, disks, hosts[own.Host] = cores+float64(own.Cores), disks+1, own.Host != ""
		}
	}
	m["slot-utilisation"], m["cross-rack-bytes"] = float64(u.given)/float64(u.offered), float64(r.world.Totals().CrossRackBytes-u.before.CrossRackBytes)
	m["repair-bytes"] = float64(r.cluster.fetched)
	for _, worker := range r.cluster.workers {
		m["repair-bytes"] += float64(worker.fetched())
	}
	m["cpu-utilisation"] = min((u.totals.CPU-u.before.CPU).Seconds()/(cores*u.span.Seconds()), 1)
	m["disk-utilisation"] = min((u.totals.Disk-u.before.Disk).Seconds()/(disks*u.span.Seconds()), 1)
}
