package scenarios_test

import (
	"testing"

	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/simtest"
)

// BenchmarkChaos is for profiling the simulator. One operation is one seed.
func BenchmarkChaos(b *testing.B) {
	s := simtest.Load(b, "chaos", none)
	var seed, events uint64
	for b.Loop() {
		seed++
		result, err := scenarios.Run(s, scenarios.Options{Seed: seed})
		if err != nil {
			b.Fatal(err)
		}
		events += result.Events
	}
	b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
}
