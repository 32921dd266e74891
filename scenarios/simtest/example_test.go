package simtest_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/fault"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/simtest"
	"github.com/howdah/howdah/scenarios/workload"
)

// A job of one's own: how many lines there are of each length.
func lengths([]string) (mapreduce.Definition, error) {
	return mapreduce.Job[int64, int64]{
		Key: mapreduce.Int64(), Value: mapreduce.Int64(),
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[int64, int64]) error {
			out.Emit(int64(len(in.Line)), 1)
			return nil
		},
		Combine: func(a, b int64) int64 { return a + b },
	}, nil
}

func countLengths(_ param.Values, lines []string) (out checker.Output) {
	counts := map[int]int{}
	for _, line := range lines {
		counts[len(line)]++
	}
	for length, count := range counts {
		out.Lines = append(out.Lines, fmt.Sprintf("%d\t%d", length, count))
	}
	return out
}

// A workload of one's own: two clients race for a lock, which is a directory.
func newRace(workload.Spec) (workload.Workload, error) {
	winners := 0
	return workload.Workload{
		Clients: 2,
		Run: func(c *workload.Client) error {
			if c.Cluster.HDFS.Mkdir(c.Dir+"/lock") == nil {
				winners++
			}
			return nil
		},
		Verify: func(*workload.Client) error {
			if winners != 1 {
				return checker.Violated("one-winner", "%d clients took the lock", winners)
			}
			return nil
		},
	}, nil
}

// A fault of one's own: a node that is killed again as soon as it is back.
func crashTwice(s *fault.Strike) func() {
	s.Struck()
	s.HoldDown(s.Nodes[0])()
	s.World.After(300*time.Millisecond, func() { s.HoldDown(s.Nodes[0])() })
	return nil
}

// An invariant of one's own.
func fewJobs(v *scenarios.View) error {
	if len(v.Jobs) > 1 {
		return errors.New("the job had to be run again")
	}
	return nil
}

var mine = scenarios.Extensions{
	Jobs: mapreduce.Catalog{"lengths": lengths},
	Workloads: []workload.Kind{
		workload.JobKind(workload.Job{Name: "lengths", Expect: countLengths}),
		{Name: "race", New: newRace},
	},
	Faults:     []fault.Kind{{Name: "crash-twice", Inject: crashTwice}},
	Invariants: map[string]func(*scenarios.View) error{"few-jobs": fewJobs},
}

func build(target string, at time.Duration) *scenarios.Scenario {
	return &scenarios.Scenario{
		Cluster:   scenarios.Cluster{Racks: 2, WorkersPerRack: 2},
		Settings:  param.Values{"dfs.blocksize": "4KiB", "sim.task.bytes-per-second": "8KiB"},
		Workloads: []scenarios.Workload{{Kind: "lengths", Params: param.Values{"size": "20KiB"}}, {Kind: "race"}},
		Faults:    []scenarios.Fault{{Kind: "crash-twice", Params: param.Values{"node": target}, At: at}},
	}
}

func TestMyJobUnderMyFault(t *testing.T) {
	simtest.Seeds(t, build("jobtracker-leader", 200*time.Millisecond), mine, 10)
}

func TestMyJobUnderFaultsThatRapidDraws(t *testing.T) {
	simtest.Check(t, mine, func(t *rapid.T) *scenarios.Scenario {
		target := rapid.SampledFrom([]string{"any-worker", "namenode-leader", "jobtracker-leader"}).Draw(t, "target")
		return build(target, time.Duration(rapid.IntRange(0, 2000).Draw(t, "milliseconds"))*time.Millisecond)
	})
}

func TestABuiltinScenarioWithOtherSettings(t *testing.T) {
	simtest.Seeds(t, simtest.Load(t, "slow-tracker", scenarios.Extensions{}, "dfs.replication=2", "workload.reducers=5"), scenarios.Extensions{}, 2)
}
