package calibrate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"

	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/workload"
)

const racks, workers = 2, 4

// settings are the same in both worlds. Short heartbeats keep their phase out of the time of a repair.
func settings() []string {
	return []string{"dfs.blocksize=32MiB", "dfs.heartbeat.interval=250ms", "dfs.namenode.stale.datanode.interval=3s", "dfs.namenode.dead.datanode.interval=3s"}
}

// repeat returns the times of a trial, given what runs it so often on a new cluster.
func repeat(t trial, runs int, onNew func(seed uint64, runs int) ([]time.Duration, error)) ([]time.Duration, error) {
	var times []time.Duration
	for len(times) < runs {
		each := runs
		if t.destroysWorker {
			each = 1
		}
		more, err := onNew(uint64(len(times)+1), each)
		if times = append(times, more...); err != nil {
			return nil, err
		}
	}
	return times, nil
}

func runForReal(ctx context.Context, t trial, runs int) ([]time.Duration, error) {
	return repeat(t, runs, func(_ uint64, runs int) (times []time.Duration, err error) {
		dir, err := os.MkdirTemp("", "howdah-calibrate-")
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, real.RemoveTree(dir)) }()
		up, err := cluster.Up(ctx, filepath.Join(dir, "cluster"), cluster.Shape{Masters: 1, Workers: workers, Racks: racks}, settings())
		if err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, up.Down()) }()
		nodes, _, err := up.Processes()
		if err != nil {
			return nil, err
		}
		err = connect.Run(ctx, connect.Options{Cluster: up.Dir, Jobs: workload.Jobs()}, func(c *connect.Client) (err error) {
			c.Cluster.Ship(func(*wire.JobSpec) (*mapreduce.File, error) { return nil, nil }) // the nodes run this program
			times, err = t.measure(bench{c.Env, c.Cluster, func() error { return syscall.Kill(nodes[len(nodes)-1].PID, syscall.SIGKILL) }}, runs)
			return err
		})
		return times, err
	})
}

func simulate(ctx context.Context, profile *scenarios.Scenario, t trial, runs int) (float64, error) {
	times, err := repeat(t, runs, func(seed uint64, runs int) (times []time.Duration, err error) {
		s := profile.Clone()
		s.Cluster, s.Workloads = scenarios.Cluster{Racks: racks, WorkersPerRack: workers / racks, Masters: []string{"master-rack-1"}}, []scenarios.Workload{{Kind: "trial"}}
		for _, assignment := range settings() {
			key, text, _ := strings.Cut(assignment, "=")
			s.Settings[key] = text
		}
		// The call is one that nothing else makes.
		s.Faults = []scenarios.Fault{{Kind: "crash", Params: param.Values{"node": "worker-4"}, When: "call.Summarize", Optional: true}}
		kind := workload.Kind{Name: "trial", New: func(workload.Spec) (workload.Workload, error) {
			return workload.Workload{Run: func(c *workload.Client) (err error) {
				config := c.Config
				config.Place = topology.Place{} // as a real client's is, unless it is a task
				times, err = t.measure(bench{c.Env, jobclient.NewCluster(c.Env, config, c.Jobs), func() error {
					_, err := hdfs.Summarize.Call(c.Cluster.HDFS.NameNode("/"), &hdfs.StatRequest{Path: "/"})
					return err
				}}, runs)
				return err
			}}, nil
		}}
		result, err := scenarios.Run(s, scenarios.Options{Extensions: scenarios.Extensions{Workloads: []workload.Kind{kind}}, Seed: seed, Stop: ctx.Done()})
		if err = cmp.Or(err, ctx.Err()); err == nil && result.Verdict != scenarios.Pass {
			err = result.Violation
		}
		return times, err
	})
	return median(times), err
}
