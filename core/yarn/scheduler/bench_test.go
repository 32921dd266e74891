package scheduler

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/howdah/howdah/core/topology"
)

// BenchmarkAllocate keeps a cluster full. Each step ends a random container, asks for another with
// three random replicas, and schedules. There are four container sizes, and time passes as if tasks took 30 s.
func BenchmarkAllocate(b *testing.B) {
	for _, setup := range setups {
		for _, shape := range [][2]int{{100, 10}, {100, 1000}, {10_000, 10}, {10_000, 1000}} {
			b.Run(fmt.Sprintf("%T/nodes=%d/apps=%d", setup.policy, shape[0], shape[1])[len("scheduler."):], func(b *testing.B) {
				allocate(b, newRig(b, setup.policy, setup.file, shape[0], Resources{16 * gib, 8, 0}), shape[0], shape[1])
			})
		}
	}
}

func allocate(b *testing.B, r *rig, nodes, apps int) {
	r.NodeDelay, r.RackDelay = time.Second, time.Second
	random, places := rand.New(rand.NewPCG(1, 2)), make([]topology.Place, nodes)
	for i := range places {
		places[i] = place(i)
	}
	ask := func(a *App, size Resources) {
		r.ask(a, Ask{Kind: Map, Size: size, Near: []topology.Place{places[random.IntN(nodes)], places[random.IntN(nodes)], places[random.IntN(nodes)]}})
	}
	for i := range apps {
		a := r.submit(fmt.Sprint("u", i%50), []string{"a", "b", "c"}[i%3], 0, slot)
		for range 16*nodes/apps + 10 {
			ask(a, []Resources{slot, {2 * gib, 1, 0}, {4 * gib, 1, 0}, {2 * gib, 2, 0}}[i%4])
		}
	}
	for range 3 {
		r.run()
		r.now = r.now.Add(time.Second)
	}
	running, granted := r.running, 0
	for b.Loop() {
		i := random.IntN(len(running))
		ended := running[i]
		running[i], running = running[len(running)-1], running[:len(running)-1]
		r.Free(ended)
		ask(ended.App, ended.Size)
		r.now = r.now.Add(30 * time.Second / time.Duration(8*nodes))
		grants := r.Schedule()
		running, granted = append(running, grants...), granted+len(grants)
	}
	b.ReportMetric(float64(granted)/b.Elapsed().Seconds(), "allocations/s")
}
