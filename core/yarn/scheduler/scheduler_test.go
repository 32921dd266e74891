package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/topology"
)

const gib = 1 << 30

var slot = Resources{Memory: gib, Cores: 1}

type fataler interface{ Fatalf(string, ...any) }

// rig is a scheduler with a clock, and a record of what it has granted.
type rig struct {
	*Scheduler
	t       fataler
	now     env.Instant
	running []*Container
	tasks   int
}

func newRig(t fataler, policy Policy, file string, nodes int, size Resources) *rig {
	layout, err := policy.Parse([]byte(file))
	if err != nil {
		t.Fatalf("%v", err)
	}
	r := &rig{t: t}
	r.Scheduler = New(Options{Policy: policy, Now: func() env.Instant { return r.now }}, layout)
	for i := range nodes {
		r.AddNode(place(i), size)
	}
	return r
}

func place(i int) topology.Place {
	return topology.Place{Node: fmt.Sprint("n", i), Rack: topology.Rack(fmt.Sprint("/r", i/40))}
}

func (r *rig) submit(user, queue string, asks int, size Resources) *App {
	path, err := r.Policy.Route(r.layout, user, queue)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	r.tasks++
	a := r.AddApp(AppSpec{ID: fmt.Sprint("app", r.tasks), User: user, Queue: path})
	for range asks {
		r.ask(a, Ask{Size: size, Kind: Map})
	}
	return a
}

func (r *rig) ask(a *App, ask Ask) {
	r.tasks++
	ask.Task = r.tasks
	r.Ask(a, ask)
}

func (r *rig) run() []*Container {
	granted := r.Schedule()
	r.running = append(slices.DeleteFunc(r.running, func(c *Container) bool { return c.node == nil }), granted...)
	return granted
}

// turnOver ends each container that runs, one at a time.
func (r *rig) turnOver() {
	r.run()
	for _, c := range slices.Clone(r.running) {
		r.Free(c)
		r.run()
	}
}

func (r *rig) wantCores(apps []*App, want ...int64) {
	var got []int64
	for _, a := range apps {
		got = append(got, a.Used().Cores)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the applications have %v cores, not %v", got, want)
	}
}

func properties(assignments ...string) string {
	text := "<configuration>"
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		text += "<property><name>yarn.scheduler.capacity." + name + "</name><value>" + value + "</value></property>"
	}
	return text + "</configuration>"
}

// setups have the leaves a, b and c under each policy.
var setups = []struct {
	policy Policy
	file   string
}{
	{FIFO{}, ""},
	{Fair{}, `<allocations><defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy><queue name="a"><maxResources>50%</maxResources></queue>
		<queue name="b"><weight>2</weight><maxRunningApps>400</maxRunningApps></queue><queue name="c"><minMaps>2</minMaps></queue></allocations>`},
	{Capacity{}, properties("root.queues=a,x", "root.a.capacity=30", "root.a.maximum-capacity=50", "root.x.capacity=70", "root.x.queues=b,c",
		"root.x.b.capacity=50", "root.x.c.capacity=50", "user-limit-factor=-1", "root.x.b.minimum-user-limit-percent=25")},
}

func eachPolicy(t *testing.T, check func(*rapid.T, Policy, string)) {
	for _, s := range setups {
		t.Run(fmt.Sprintf("%T", s.policy), rapid.MakeCheck(func(t *rapid.T) { check(t, s.policy, s.file) }))
	}
}

func TestNothingIsOverCapacityOrIdleWithoutCause(t *testing.T) {
	eachPolicy(t, func(t *rapid.T, policy Policy, file string) {
		r := newRig(t, policy, file, 0, slot)
		r.NodeDelay, r.RackDelay, r.Preempt = time.Second, time.Second, policy == Fair{}
		sizes := rapid.SampledFrom([]Resources{slot, {2 * gib, 1, 0}, {gib, 3, 0}, {gib, 1, 1}})
		offers, added := map[string]Resources{}, 0
		var apps []*App
		someApp := func(t *rapid.T) *App {
			if len(apps) == 0 {
				t.Skip()
			}
			return rapid.SampledFrom(apps).Draw(t, "app")
		}
		somePlaces := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 5), place), 0, 2)
		t.Repeat(map[string]func(*rapid.T){
			"add node": func(t *rapid.T) {
				offers[place(added).Node] = Resources{4 * gib, rapid.Int64Range(1, 4).Draw(t, "cores"), int64(added % 2)}
				r.AddNode(place(added), offers[place(added).Node])
				added++
			},
			"remove node": func(t *rapid.T) {
				if len(offers) > 2 {
					name := rapid.SampledFrom(env.SortedKeys(offers)).Draw(t, "node")
					r.RemoveNode(name)
					delete(offers, name)
				}
			},
			"submit": func(t *rapid.T) {
				apps = append(apps, r.submit(rapid.SampledFrom([]string{"u", "v"}).Draw(t, "user"), rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "queue"), 0, slot))
			},
			"ask": func(t *rapid.T) {
				a, ask := someApp(t), Ask{Kind: rapid.SampledFrom([]Kind{Map, Reduce}).Draw(t, "kind"), Size: sizes.Draw(t, "size"), Near: somePlaces.Draw(t, "near")}
				if ask.Strict = rapid.IntRange(0, 4).Draw(t, "avoids") == 0; ask.Strict {
					ask.Avoid = []string{"n0"}
				}
				for range rapid.IntRange(1, 6).Draw(t, "asks") {
					r.ask(a, ask)
				}
			},
			"withdraw": func(t *rapid.T) { r.Withdraw(someApp(t), rapid.IntRange(0, r.tasks).Draw(t, "task")) },
			"free": func(t *rapid.T) {
				if len(r.running) > 0 {
					r.Free(rapid.SampledFrom(r.running).Draw(t, "container"))
				}
			},
			"finish": func(t *rapid.T) {
				a := someApp(t)
				r.RemoveApp(a)
				apps = slices.DeleteFunc(apps, func(other *App) bool { return other == a })
			},
			"wait": func(*rapid.T) {
				r.now = r.now.Add(9 * time.Second)
				r.Reclaim()
			},
			"": func(*rapid.T) {
				r.run()
				r.checkUse(offers, apps)
			},
		})
	})
}

// checkUse works from the grants alone, except to see which node is reserved.
func (r *rig) checkUse(offers map[string]Resources, apps []*App) {
	var total, inA Resources
	used, tasksInA := map[string]Resources{}, 0
	for _, c := range r.running {
		if used[c.Node] = used[c.Node].Plus(c.Size); !used[c.Node].Fits(offers[c.Node]) {
			r.t.Fatalf("%s offers %v, and runs %v", c.Node, offers[c.Node], used[c.Node])
		} else if c.App.Queue == "root.a" {
			inA, tasksInA = inA.Plus(c.Size), tasksInA+1
		}
	}
	for _, offer := range offers {
		total = total.Plus(offer)
	}
	if err := r.Audit(); err != nil {
		r.t.Fatalf("%v", err)
	}
	for _, a := range apps {
		for _, ask := range a.pending {
			limited := a.Queue == "root.a" && r.Policy != FIFO{} && slices.ContainsFunc(apps, func(other *App) bool {
				for _, rival := range other.pending { // the limit must have room for the one that goes first, too
					if other.Queue == a.Queue && !inA.Plus(ask.Size).Plus(rival.Size).Fits(total.Times(0.5)) && (rival.demand.lane.class != ask.demand.lane.class) {
						return true
					}
				}
				return tasksInA > 0 && !inA.Plus(ask.Size).Fits(total.Times(0.5))
			})
			delayed := ask.demand.delayed && r.now.Sub(ask.demand.since) < r.NodeDelay+r.RackDelay
			for name, offer := range offers {
				if !limited && !delayed && used[name].Plus(ask.Size).Fits(offer) && r.nodes[name].reserved == nil && !slices.Contains(ask.Avoid, name) {
					r.t.Fatalf("%s has room for %v of %s, which says: %s", name, ask.Size, a.ID, r.Why(a))
				}
			}
			if r.Why(a) == "" {
				r.t.Fatalf("%s waits, and does not say why", a.ID)
			}
		}
	}
}

func TestSharesAreMetOnceRunningTasksEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.SliceOfN(rapid.Int64Range(1, 5), 2, 4).Draw(t, "weights")
		var sum int64
		pools, queues, names := "", []string{"user-limit-factor=-1"}, ""
		for i, weight := range weights {
			pools += fmt.Sprintf("<pool name='q%d'><weight>%d</weight></pool>", i, weight)
			sum, queues, names = sum+weight, append(queues, fmt.Sprintf("root.q%d.capacity=%dw", i, weight)), names+fmt.Sprintf("q%d,", i)
		}
		cores, preempts := rapid.Int64Range(1, 4).Draw(t, "cores"), false
		policy, file := Policy(Capacity{}), properties(append(queues, "root.queues="+names)...)
		if rapid.Bool().Draw(t, "fair") {
			policy, file, preempts = Fair{}, "<allocations>"+pools+"</allocations>", rapid.Bool().Draw(t, "preempts")
		}
		r := newRig(t, policy, file, int(sum), slot.Times(float64(cores)))
		var apps []*App
		for i := range weights {
			apps, weights[i] = append(apps, r.submit("u", fmt.Sprint("q", i), 500, slot)), weights[i]*cores
			r.run()
		}
		if r.now, r.Preempt = r.now.Add(time.Minute), preempts; preempts {
			r.Reclaim()
			if r.run(); len(r.Reclaim()) > 0 {
				t.Fatalf("it took containers a second time")
			}
		} else {
			r.turnOver()
		}
		r.wantCores(apps, weights...)
	})
}

// Small tasks keep coming, and end one at a time. An ask for a whole node must still be met.
func TestNothingStarvesWithinAPriority(t *testing.T) {
	eachPolicy(t, func(t *rapid.T, policy Policy, file string) {
		nodes, whole := rapid.IntRange(1, 6).Draw(t, "nodes"), slot.Times(4)
		r, queues := newRig(t, policy, file, nodes, whole), rapid.SampledFrom([]string{"a", "b", "c"})
		r.submit("u", queues.Draw(t, "first"), 4*nodes+3, slot)
		r.run()
		large := r.submit("v", queues.Draw(t, "large"), 1, whole)
		for step := 0; len(large.pending) > 0; step++ {
			if step > 40*nodes {
				t.Fatalf("after %d tasks have ended: %s", step, r.Why(large))
			}
			r.submit("u", queues.Draw(t, "next"), 1, slot)
			r.Free(r.running[0])
			r.run()
		}
	})
}

func TestTheDRFPapersExampleGivesThreeAndTwo(t *testing.T) {
	r := newRig(t, Fair{}, "<allocations><defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy></allocations>", 1, Resources{18 * gib, 9, 0})
	a, b := r.submit("u", "a", 10, Resources{4 * gib, 1, 0}), r.submit("v", "b", 10, Resources{gib, 3, 0})
	if r.run(); len(a.containers) != 3 || len(b.containers) != 2 {
		t.Errorf("they have %d and %d tasks", len(a.containers), len(b.containers))
	}
}

func TestPrioritiesAndLimits(t *testing.T) {
	t.Run("fifo", func(t *testing.T) {
		r := newRig(t, FIFO{}, "", 4, slot)
		apps := []*App{r.submit("u", "any", 3, slot), r.submit("v", "other", 9, slot), r.submit("u", "any", 2, slot)}
		r.SetPriority(apps[2], 1)
		r.run()
		r.wantCores(apps, 2, 0, 2)
	})
	t.Run("running jobs", func(t *testing.T) {
		r := newRig(t, Fair{}, "<allocations><pool name='p'><maxRunningJobs>1</maxRunningJobs></pool><user name='v'><maxRunningJobs>1</maxRunningJobs></user></allocations>", 9, slot)
		apps := []*App{r.submit("u", "p", 1, slot), r.submit("u", "p", 1, slot), r.submit("v", "q", 1, slot), r.submit("v", "r", 1, slot)}
		r.run()
		r.wantCores(apps, 1, 0, 1, 0)
		if why := r.Why(apps[1]) + "; " + r.Why(apps[3]); why != "queue root.p runs as many applications as it may; user v runs as many applications as it may" {
			t.Error(why)
		}
		r.RemoveApp(apps[0])
		r.run()
		r.wantCores(apps, 0, 1, 1, 0)
	})
	t.Run("users of a queue", func(t *testing.T) {
		r := newRig(t, Capacity{}, properties("root.queues=a,b", "root.a.capacity=50", "root.b.capacity=50", "root.a.maximum-capacity=50", "root.a.minimum-user-limit-percent=50"), 16, slot)
		apps := []*App{r.submit("u", "a", 99, slot), r.submit("v", "a", 99, slot), r.submit("w", "a", 99, slot)}
		r.run()
		r.wantCores(apps, 4, 4, 0)
		for _, a := range apps {
			r.RemoveApp(a)
		}
		alone := r.submit("u", "b", 99, slot)
		if r.run(); r.Why(alone) != "user u is at its limit of <memory:8GiB, vCores:8>" {
			t.Error(r.Why(alone))
		}
	})
}

func TestPlacementWaitsForInputAndWeighsLoad(t *testing.T) {
	r := newRig(t, FIFO{}, "", 81, slot)
	r.NodeDelay, r.RackDelay = time.Second, time.Second
	a := r.submit("u", "", 0, slot)
	for range 4 {
		r.ask(a, Ask{Size: slot, Near: []topology.Place{place(80)}})
	}
	r.Measure("n0", 0.9)
	next := func(after time.Duration) (nodes string) {
		r.now = r.now.Add(after)
		for _, c := range r.run() {
			nodes += c.Node + " "
		}
		return nodes + "| "
	}
	got := next(0) + next(900*time.Millisecond)
	r.Free(r.running[0])
	if got += next(0) + next(time.Second) + next(time.Second); got != "n80 | | n80 | | n1 n2 | " {
		t.Error(got)
	}
}

func TestAMasterMakesWayIfNothingElseCanRun(t *testing.T) {
	r := newRig(t, FIFO{}, "", 1, slot.Times(2))
	a := r.submit("u", "", 0, slot)
	r.ask(a, Ask{Kind: Master, Size: Resources{Memory: gib}})
	r.run()
	r.ask(a, Ask{Size: slot.Times(2)})
	early := r.Reclaim()
	r.now = r.now.Add(jamAfter)
	victims := r.Reclaim()
	r.ask(a, Ask{Kind: Master, Size: Resources{Memory: gib}})
	if granted := r.run(); len(early) != 0 || len(victims) != 1 || len(granted) != 1 || granted[0].Kind != Other {
		t.Errorf("took %v and then %v, and granted %v", early, victims, granted)
	}
}

type shortestFirst struct{ FIFO }

func (shortestFirst) Rank(g *Group, _ Kind, first Rank, _ Resources) Rank {
	if g.Level != AppLevel {
		return first
	}
	return Rank{float64(g.Waiting())}
}

func TestARankFollowsWhatIsWaiting(t *testing.T) {
	r := newRig(t, shortestFirst{}, "", 1, slot)
	long, short := r.submit("ann", DefaultQueue, 5, slot), r.submit("bob", DefaultQueue, 3, slot)
	if got := r.run(); got[0].App != short {
		t.Errorf("%s went first", got[0].App.User)
	}
	for task := range env.Sorted(long.pending) {
		if len(long.pending) > 1 {
			r.Withdraw(long, task)
		}
	}
	r.Free(r.running[0])
	if got := r.run(); got[0].App != long {
		t.Errorf("%s went next", got[0].App.User)
	}
}
