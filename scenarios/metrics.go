package scenarios

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/scenarios/param"
)

const (
	metricConverged = "converged-within"
	metricJobTime   = "longest-job"
	expectViolation = "violation"
	unbounded       = math.MaxInt64
)

// Metrics lists what a run measures and a scenario can bound.
func Metrics() []Term {
	return []Term{
		{metricConverged, "from the end of the faults until the cluster had settled"},
		{metricJobTime, "from a job's submission to its end"},
		{"jobs-failed", "jobs that failed; a workload runs its job again"},
		{"attempts-failed", "task attempts that failed or were lost with their node"},
		{"maps-rerun", "finished maps whose output was lost"},
		{"backups", "second attempts that were started beside a slow one"},
		{"preemptions", "containers that were stopped to make room for others"},
		{"operations-failed", "clients' operations that faults made fail"},
		{"elections", "new leaders, after the first two"},
		{"blocks", "in all files, at the end"},
		{"blocks-copied", "copies that the NameNode ordered"},
		{"blocks-unavailable", "the most at one time that were only on nodes that were down or cut off"},
		{"blocks-lost", "those whose last copy a fault destroyed; any other loss fails the run"},
	}
}

func timed(metric string) bool { return metric == metricConverged || metric == metricJobTime }

// FormatMetric prints a value from Result.Metrics.
func FormatMetric(name string, value float64) string {
	if timed(name) {
		return time.Duration(value * float64(time.Second)).Round(time.Millisecond).String()
	}
	return fmt.Sprintf("%.0f", value)
}

type bound struct{ low, high int64 }

// parseBound reads "N" or "<= N" for at most, ">= N", "> N", "< N", "= N" or "A..B".
func parseBound(metric, text string) (bound, error) {
	parse := func(text string) (int64, error) {
		if timed(metric) {
			d, err := param.ParseDuration(text)
			return int64(d), err
		}
		n, err := param.ParseInt(text, "", 0, math.MaxInt32)
		return int64(n), err
	}
	rest := strings.TrimLeft(text, "<>= ")
	r, err := param.ParseRange(rest, parse)
	switch relation := strings.ReplaceAll(strings.TrimSuffix(text, rest), " ", ""); {
	case err != nil:
		return bound{}, err
	case relation == "=" || relation == "==" || relation == "" && strings.Contains(rest, ".."):
		return bound{r.Low, r.High}, nil
	case relation == "" || relation == "<=":
		return bound{0, r.High}, nil
	case relation == "<":
		return bound{0, r.High - 1}, nil
	case relation == ">=":
		return bound{r.Low, unbounded}, nil
	case relation == ">":
		return bound{r.Low + 1, unbounded}, nil
	}
	return bound{}, fmt.Errorf("%q is not a bound, such as 0, \">= 1\" or 2..5", text)
}

func checkExpectation(name, text string) error {
	if name == expectViolation {
		return nil
	}
	if names := termNames(Metrics()); !slices.Contains(names, name) {
		return param.Unknown("metric", name, append(names, expectViolation))
	}
	_, err := parseBound(name, text)
	return err
}

func (r *run) measure() map[string]int64 {
	m := map[string]int64{}
	for _, metric := range Metrics() {
		m[metric.Name] = 0
	}
	if r.converged {
		m[metricConverged] = int64(r.convergedAt - r.calmAt)
	} else {
		delete(m, metricConverged)
	}
	for _, job := range r.observer.Jobs {
		if job.State == wire.State_FAILED {
			m["jobs-failed"]++
		}
		m["attempts-failed"] += job.Counters.GetFailedAttempts()
		m["maps-rerun"] += job.Counters.GetRerunMaps()
	}
	for _, job := range r.result.Jobs {
		m[metricJobTime] = max(m[metricJobTime], int64(job.Seconds*float64(time.Second)))
	}
	for _, sample := range r.result.Timeline.Replicas {
		m["blocks-unavailable"] = max(m["blocks-unavailable"], int64(sample.Unavailable))
	}
	checker.Finished(r.observer.Namespace, func(hdfs.FileView, hdfs.BlockView) { m["blocks"]++ })
	m["operations-failed"], m["blocks-lost"] = r.operationsFailed, int64(len(r.lost))
	m["elections"] = int64(max(len(r.result.Timeline.Leaders)-2, 0))
	m["blocks-copied"] = int64(r.result.Probes[probe.CopyOrdered])
	m["backups"], m["preemptions"] = int64(r.result.Probes[probe.BackupStarted]), int64(r.result.Probes[probe.Preempted])
	return m
}

func (r *run) checkExpectations(measured map[string]int64) error {
	for name, text := range env.Sorted(r.plan.Expect) {
		if name == expectViolation {
			continue
		}
		if b, _ := parseBound(name, text); measured[name] < b.low || measured[name] > b.high {
			return checker.Violated(CheckExpect+"/"+name, "%s is %s, and the scenario expects %s", name, FormatMetric(name, r.result.Metrics[name]), text)
		}
	}
	return nil
}
