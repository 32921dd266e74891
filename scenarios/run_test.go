package scenarios_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/fault"
	"github.com/howdah/howdah/scenarios/report"
	"github.com/howdah/howdah/scenarios/simtest"
	"github.com/howdah/howdah/scenarios/workload"
	"github.com/howdah/howdah/sim"
)

var none scenarios.Extensions

// eventsVariable makes the test binary print the events of "SCENARIO SEED", and exit.
const eventsVariable = "HOWDAH_TEST_EVENTS"

func TestMain(m *testing.M) {
	real.TuneMemory()
	var (
		name string
		seed uint64
	)
	if _, err := fmt.Sscan(os.Getenv(eventsVariable), &name, &seed); err == nil {
		fmt.Print(events(name, seed, scenarios.Options{}))
		return
	}
	os.Exit(m.Run())
}

func events(name string, seed uint64, options scenarios.Options) string {
	var b strings.Builder
	options.Seed, options.Trace = seed, func(e sim.Event) { fmt.Fprintln(&b, e.Index, int64(e.Time), e.Node, e.Label, e.Hash) }
	s, err := scenarios.Load(name)
	if err == nil {
		_, err = scenarios.Run(s, options)
	}
	if err != nil {
		return err.Error()
	}
	return b.String()
}

func parse(t *testing.T, text string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t *testing.T, s *scenarios.Scenario, options scenarios.Options) *scenarios.Result {
	t.Helper()
	result, err := scenarios.Run(s, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// small leaves out the built-in scenarios that scale_test.go cuts down.
func small() []string {
	return slices.DeleteFunc(scenarios.Builtin(), func(name string) bool {
		return slices.Contains([]string{"soak", "swim", "swim-large", "ten-thousand", "terasort"}, name)
	})
}

func TestBuiltinScenariosPass(t *testing.T) {
	// Those for crash points are tiny, and are each about one thing.
	subjects := map[string]string{"write-file": probe.BlockReopened, "checkpoint": probe.SnapshotInstalling, "pipeline-recovery": probe.PipelineResumed, "job-commit": probe.PartPublished, "write-coded": probe.GroupCut}
	for _, name := range small() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			seeds := map[bool]uint64{true: 40, false: 5}[name == "chaos"]
			for _, r := range simtest.Seeds(t, simtest.Load(t, name, none), none, seeds) {
				if subject := subjects[name]; subject != "" {
					if r.Probes[subject] == 0 {
						t.Errorf("seed %d never came to %s", r.Seed, subject)
					}
				} else if r.FaultsApplied == 0 || r.OperationsChecked < 100 || len(r.Jobs) == 0 && name != "chaos" {
					t.Errorf("seed %d did too little:\n%s", r.Seed, report.Story(r))
				}
			}
		})
	}
}

func TestFailuresThatWereFixedStayFixed(t *testing.T) {
	files, err := filepath.Glob("regressions/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files, %v", len(files), err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { simtest.Replay(t, file, none) })
	}
}

func TestASeedGivesTheSameEventsInAnotherProcessWithOrWithoutLogs(t *testing.T) {
	for i, name := range append(small(), "chaos", "chaos", "chaos") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := exec.Command(os.Args[0])
			other.Env = append(os.Environ(), fmt.Sprintf("%s=%s %d", eventsVariable, name, i), fmt.Sprint("GOMAXPROCS=", 1+i%2*6))
			output, err := other.Output()
			theirs := strings.Split(string(output), "\n")
			ours := strings.Split(events(name, uint64(i), scenarios.Options{Log: (&report.Log{}).Handler()}), "\n")
			if err != nil || len(ours) < 1000 {
				t.Fatalf("%v; %.200s", err, ours[0])
			}
			for k := range min(len(ours), len(theirs)) {
				if ours[k] != theirs[k] {
					t.Fatalf("the first event that differs is\n%s\nhere, and there\n%s", ours[k], theirs[k])
				}
			}
		})
	}
}

func TestWhatARunWritesOutRunsTheSame(t *testing.T) {
	for seed, name := range []string{"chaos", "chaos", "partition", "leader-crash"} {
		options := scenarios.Options{Seed: uint64(seed)}
		first := run(t, simtest.Load(t, name, none), options)
		if again := run(t, parse(t, string(first.Explicit.YAML())), options); again.TraceHash != first.TraceHash {
			t.Errorf("seed %d of %s had %d events, and written out has %d", seed, name, first.Events, again.Events)
		}
	}
}

func TestOneRackPlacementLeavesBlocksUnavailableWhenARackFails(t *testing.T) {
	for seed := range uint64(3) {
		r := run(t, simtest.Load(t, "rack-failure", none, "dfs.block.replicator.classname=one-rack"), scenarios.Options{Seed: seed})
		if r.Verdict != scenarios.Fail || r.Violation.Check != "expect/blocks-unavailable" || r.Metrics["blocks-unavailable"] == 0 || r.Metrics["blocks-lost"] != 0 {
			t.Error(report.Story(r))
		}
	}
}

func TestATerabyteMovesThroughTheSameDaemons(t *testing.T) {
	t.Parallel()
	r := simtest.Seeds(t, parse(t, `
cluster: {racks: 4, workers-per-rack: 5}
settings: {dfs.client-write-packet-size: 128MiB}
workload:
  - files: {clients: 16, preload: 64, size: 16GiB, operations: 0, synthetic: true}
faults:
  - {at: 1s, power-off: worker-3, for: 10m}
`), none, 1)[0]
	if r.Metrics["blocks"] != 1<<40/(128<<20) || r.Metrics["blocks-copied"] < 500 || r.OperationsChecked != 128 {
		t.Error(report.Story(r))
	}
}

func TestEveryKindOfFaultTakesEffectAndIsSurvived(t *testing.T) {
	params := map[string]string{"slow": ", disk: 100x", "clock": ", skew: -1h, drift: 50%", "bit-rot": ", files: 100"}
	for _, kind := range fault.Builtin() {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			worker, master, second, failed, job := "worker-1", "namenode-leader", "6s", "0", ""
			switch kind.Name {
			case "decommission", "move":
				master = "worker-2"
			case "remove-master":
				worker, master, second = "master-1", "master-1", "28s" // a run harms only one master
			case "safe-mode":
				failed = "1..30"
			case "hang", "garble":
				worker, master, job = "worker-1", "worker-2", "- sort: {size: 32KiB, reducers: 4, start: 7s}"
			}
			simtest.Seeds(t, parse(t, fmt.Sprintf(`
cluster: {racks: 2, workers-per-rack: 2}
settings: {dfs.blocksize: 2KiB, dfs.datanode.scan.period.hours: 1m, dfs.namenode.lease-hard-limit-sec: 1m}
workload:
  - files: {preload: 6, size: 8KiB, over: 30s}
  %[7]s
faults:
  - {at: 5s, %[1]s: {node: %[3]s%[2]s}, for: 20s}
  - {at: %[6]s, %[1]s: {node: %[4]s%[2]s}, for: 20s}
expect: {blocks-lost: 0, operations-failed: %[5]s}
`, kind.Name, params[kind.Name], worker, master, failed, second, job)), none, 1)
		})
	}
}

// tampering returns a workload that does something behind the backs of the others.
func tampering(do func(*workload.Client) error) scenarios.Extensions {
	return scenarios.Extensions{Workloads: []workload.Kind{{Name: "tamper", New: func(workload.Spec) (workload.Workload, error) {
		return workload.Workload{Run: func(c *workload.Client) error { return errors.Join(c.Sleep(10*time.Second), do(c)) }}, nil
	}}}}
}

func overwrite(name string) scenarios.Extensions {
	return tampering(func(c *workload.Client) error {
		return fs.WriteFile(c.Cluster.HDFS, name, []byte("other\t1\n"), fs.CreateOptions{Overwrite: true})
	})
}

func TestARunFailsOnEachKindOfViolation(t *testing.T) {
	const file = "workload: [files: {ops: [1s 1 write f 100]}"
	sabotage := scenarios.Extensions{Faults: []fault.Kind{
		{Name: "unledgered-wipe", Inject: func(s *fault.Strike) func() {
			for _, node := range s.Nodes {
				node.Wipe()
			}
			return nil
		}},
		{Name: "lasting-crash", Inject: func(s *fault.Strike) func() {
			for _, node := range s.Nodes {
				s.HoldDown(node)
			}
			return nil
		}},
	}}
	for check, c := range map[string]struct {
		text string
		x    scenarios.Extensions
	}{
		checker.CheckContents:          {file + ", tamper]", overwrite("/files-1/1-f")},
		checker.CheckJobOutput:         {"workload: [wordcount: {size: 1KiB}, tamper]", overwrite("/wordcount-1/output-1/part-r-00000")},
		checker.CheckLinearizability:   {"workload: [namespace: {ops: [1s 1 mkdir a]}, tamper]", overwrite("/namespace-1/b")},
		checker.CheckBlocksHeld:        {file + "]\nfaults: [{at: 5s, unledgered-wipe: workers}]", sabotage},
		"liveness/leader-elected":      {"faults: [{at: 5s, lasting-crash: [master-1, master-2]}]\nexpect: {converged-within: 1m}\nduration: 10s", sabotage},
		workload.CheckUnexpectedError:  {file + "]\nfaults: [{at: 0s, lasting-crash: workers}]", sabotage},
		scenarios.CheckFaultFired:      {file + "]\nfaults: [{when: job.map-done, crash: here}]", none},
		"expect/violation":             {file + "]\nexpect: {violation: contents}", none},
		"expect/elections":             {file + "]\nexpect: {elections: '>= 1'}", none},
		"panic/scenarios_test.explode": {"workload: tamper", tampering(explode)},
		"no-files": {file + "]\nduration: 5s", scenarios.Extensions{Invariants: map[string]func(*scenarios.View) error{"no-files": func(v *scenarios.View) error {
			return map[bool]error{true: errors.New("there is one")}[len(v.Namespace.Files) > 0]
		}}}},
	} {
		s := parse(t, c.text)
		if r := run(t, s, scenarios.Options{Extensions: c.x}); r.Verdict != scenarios.Fail || r.Violation.Check != check {
			t.Errorf("want %s:\n%s", check, report.Story(r))
		}
		if len(s.Expect) == 0 && s.Set("expect.violation="+check, c.x) == nil {
			simtest.Seeds(t, s, c.x, 1)
		}
	}
}

func explode(*workload.Client) error { panic("boom") }

func TestALossIsExcusedOnlyByTheLedgerAndIsReported(t *testing.T) {
	r := simtest.Seeds(t, parse(t, "workload: [files: {ops: [1s 1 write f 100, 20s 1 read f]}]\nfaults: [{at: 5s, wipe: workers, for: 1s}]"), none, 1)[0]
	if r.Metrics["blocks-lost"] != 1 {
		t.Error(report.Story(r))
	}
}

func TestASyncThatHasLostANodeLeavesItsBlockFullyReplicated(t *testing.T) {
	x := tampering(func(c *workload.Client) error {
		w, err := c.Cluster.HDFS.CreateWriter("/log", fs.CreateOptions{})
		if err != nil {
			return err
		}
		write := func() error {
			return errors.Join(w.WritePayload(env.Extent(1, 700)), w.Sync(), c.Sleep(30*time.Second))
		}
		if err := errors.Join(write(), write()); err != nil {
			return err
		}
		blocks, err := c.Cluster.HDFS.Blocks("/log")
		if len(blocks) != 1 || blocks[0].Growing || blocks[0].Block.Length != 1400 || blocks[0].Good != 3 {
			t.Errorf("the idle writer's blocks are %v", blocks)
		}
		return errors.Join(err, write(), w.Close())
	})
	simtest.Seeds(t, parse(t, "cluster: {racks: 1, workers-per-rack: 5}\nworkload: tamper\nfaults: [{when: hdfs.packet-received, after: 5s, crash: here}]"), x, 5)
}

func TestBackupsSpeedUpAJobOnASlowTracker(t *testing.T) {
	for seed := range uint64(5) {
		seconds := func(settings ...string) float64 {
			s := simtest.Load(t, "slow-tracker", none)
			for pair := range slices.Chunk(settings, 2) {
				s.Settings[pair[0]] = pair[1]
			}
			return run(t, s, scenarios.Options{Seed: seed}).Metrics["longest-job"]
		}
		late, classic := seconds(), seconds("mapreduce.job.speculative.rule", "classic")
		off := seconds("mapreduce.map.speculative", "false", "mapreduce.reduce.speculative", "false")
		if t.Logf("seed %d: %.1f s by LATE, %.1f s by the classic rule, %.1f s without", seed, late, classic, off); off < 1.4*late || off <= classic {
			t.Fail()
		}
	}
}

func TestMapsRunAgainIfTheirShuffleCrawls(t *testing.T) {
	const limping = `
cluster: {racks: 1, workers-per-rack: 6}
settings: {dfs.blocksize: 64KiB, sim.task.bytes-per-second: 256KiB, mapreduce.map.speculative: %t}
workload: [{sort: {size: 3MiB, reducers: 2}}]
faults: [{when: job.fetching, bandwidth: {node: worker-6, limit: 4KiB}, for: 30m}]
duration: 10m
`
	with, without := run(t, parse(t, fmt.Sprintf(limping, true)), scenarios.Options{}), run(t, parse(t, fmt.Sprintf(limping, false)), scenarios.Options{})
	if t.Log(with.Metrics, without.Metrics); with.Verdict != scenarios.Pass || with.Probes[probe.ShuffleCrawled] != 1 || 2*with.Metrics["longest-job"] > without.Metrics["longest-job"] {
		t.Error(report.Story(with))
	}
}

func TestASegmentOfReplicasSmallerThanTheirChecksumsIsLeftAlone(t *testing.T) {
	s := parse(t, `
cluster: {racks: 1, workers-per-rack: 3, masters: 1}
settings: {dfs.datanode.segment.size: 4KiB}
workload: [files: {ops: [1s 1 put a 1, 1s 1 put b 1, 1s 1 put c 1, 1s 1 put d 1, 1s 1 put e 1, 1s 1 put f 1, 1s 1 put g 1, 1s 1 put h 1, 9s 1 setrep a 1]}]`)
	// Only the segments that the trim leaves half empty may be compacted.
	if r := run(t, s, scenarios.Options{Seed: 1}); r.Verdict != scenarios.Pass || r.Probes[probe.SegmentCompacted] > 8 {
		t.Errorf("%d replicas were moved:\n%s", r.Probes[probe.SegmentCompacted], report.Story(r))
	}
}
