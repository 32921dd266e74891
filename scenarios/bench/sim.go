package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/search"
)

const terabyte = `
cluster: {racks: 4, workers-per-rack: 5}
settings: {dfs.client-write-packet-size: 128MiB}
workload:
  - files: {clients: 16, preload: 64, size: 16GiB, operations: 0, synthetic: true}
`

func (b *bench) simulator() error {
	output, seconds, err := timed(b.howdah, "sim", "search", "chaos", "--strategy", "swarm", "--seeds", "1..500", "--json")
	var s search.Summary
	if err := errors.Join(err, json.Unmarshal([]byte(output), &s)); err != nil {
		return err
	}
	coreSeconds, a := seconds*float64(runtime.GOMAXPROCS(0)), s.Average
	fmt.Printf("\nSimulator\n  chaos, %d seeds on all cores, checks included: %.0f seeds a core-hour, %.0f events a core-second\n",
		s.Seeds, 3600*float64(s.Seeds)/coreSeconds, float64(s.Events)/coreSeconds)
	fmt.Printf("  a seed averages %.1f nodes, %.1f simulated minutes, %.0f checked operations, %.1f jobs and %.1f faults\n",
		a.Nodes, a.SimSeconds/60, a.Operations, a.Jobs, a.Faults)
	if err := os.WriteFile(b.path("terabyte.yaml"), []byte(terabyte), 0o666); err != nil {
		return err
	}
	output, seconds, err = timed(b.howdah, "sim", "run", b.path("terabyte.yaml"), "--json")
	var r scenarios.Result
	if err := errors.Join(err, json.Unmarshal([]byte(output), &r)); err != nil {
		return err
	}
	fmt.Printf("  1 TiB of extents written three times and read back, on %d nodes: %.1f s\n", r.Nodes, seconds)
	return nil
}
