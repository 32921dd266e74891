package sim

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
)

// domain implements the clock, the tasks and the probe of one env.Env.
type domain struct {
	world     *World
	node      *Node
	name      string // node/domain
	principal env.Principal
	env       *env.Env
	order     *Dice
	spawned   uint64
	tasks     []*task
	ready     []*task
	children  []*domain
	scheduled bool // it is in World.runnable
	dead      bool
	child     bool // it is a process that another domain started
	hung      bool
	fail      func(error) // ends a child
}

func (n *Node) newDomain(name, dir string, principal env.Principal) *domain {
	w := n.world
	d := &domain{world: w, node: n, name: n.spec.Name + "/" + name, principal: principal}
	n.lives[name]++
	entity := fmt.Sprintf("%s#%d", d.name, n.lives[name])
	d.order = w.Dice("task", entity)
	log := slog.DiscardHandler
	if w.options.Log != nil {
		log = logHandler{w.options.Log.WithAttrs([]slog.Attr{slog.String("node", d.name)}), d}
	}
	d.env = &env.Env{
		Clock: d, Tasks: d, Disk: &folder{d, dir}, Network: network{d}, Processes: processes{d, dir}, Commands: commands{d}, Gauge: gauge{n},
		Stores:    stores{d},
		Authority: authority{d}, Rand: rand.New(w.Dice("rand", entity)), Log: slog.New(log), Probe: d,
	}
	n.domains = append(n.domains, d)
	return d
}

// call begins every blocking call, and returns the calling task.
func (d *domain) call() *task {
	if len(d.node.countdowns) > 0 && !d.dead {
		d.node.countCall()
	}
	return d.enter()
}

// enter returns the running task, unless its domain has died.
func (d *domain) enter() *task {
	t := d.world.running
	if t == nil || t.domain != d {
		panic("a blocking call on the env of " + d.name + " from outside its tasks")
	}
	if d.dead {
		panic(killed{})
	}
	return t
}

// spend blocks the calling task for d, whether or not it is canceled.
func (d *domain) spend(duration time.Duration) { d.enter().block(busy, duration) }

// maybeYield begins a blocking call that need not wait. Now and then it lets other tasks in anyway.
func (d *domain) maybeYield() error {
	t := d.call()
	if len(d.ready) > 0 && d.order.oneIn(Yield, 2) {
		t.block(busy, 0)
	}
	return d.Canceled()
}

func (d *domain) Canceled() error {
	if d.enter().canceled {
		return env.ErrCanceled
	}
	return nil
}

// kill destroys the domain and its children. Their tasks unwind when next scheduled.
func (d *domain) kill() {
	if d.dead {
		return
	}
	d.dead = true
	d.node.domains = slices.DeleteFunc(d.node.domains, func(other *domain) bool { return other == d })
	for _, t := range d.tasks {
		t.makeReady()
	}
	d.schedule()
	for _, child := range d.children {
		child.kill()
	}
	d.node.abandonStreams(d)
}

func (d *domain) Now() env.Instant { return env.Instant(d.node.clock.at(d.world.now) - d.node.booted) }

func (d *domain) Wall() time.Time {
	return Epoch().Add(d.node.clock.at(d.world.now) + d.node.impaired.ClockSkew)
}

func (d *domain) Spawn(name string, run func()) env.Task {
	d.spawned++
	t := &task{domain: d, id: d.spawned, slot: len(d.tasks), name: name, run: run}
	t.alarm.fire = t.enqueue
	d.tasks = append(d.tasks, t)
	t.enqueue()
	return t
}

func (d *domain) Current() env.Task { return d.enter() }

func (d *domain) Park(timeout time.Duration) error {
	t := d.call()
	if !t.canceled {
		t.block(parked, d.node.clock.span(timeout))
	}
	return d.Canceled()
}

// Compute shares the cores. The work runs before the wait or after it, as it
// might on a real host, so work that touches shared memory shows itself.
func (d *domain) Compute(cost time.Duration, work func()) {
	if d.call(); d.node.impaired.CPU > 1 {
		d.node.strike(func(i Impairment) bool { return i.CPU > 1 })
	}
	early := work != nil && d.order.IntN(2) == 0
	if early {
		work()
	}
	if !d.world.instant {
		d.spend(d.node.work(cost) - d.world.now)
	}
	if work != nil && !early {
		work()
	}
}

// Yield has nothing to do, since no time passes while a task runs.
func (d *domain) Yield() {}

func (d *domain) Dense([]byte) {}

func (d *domain) Hit(name string) {
	if observe := d.world.options.Probe; observe != nil && !d.dead {
		observe(d.node, name)
	}
}

// Rare turns each switch on in half of all runs, and then takes the rare path one time in four.
func (d *domain) Rare(name string) bool {
	w := d.world
	if !w.options.RarePaths || d.dead {
		return false
	}
	dice, drawn := w.switches[name]
	if !drawn {
		if dice = w.Dice("rare", name); !dice.oneIn(RareSwitch, 2) {
			dice = nil
		}
		w.switches[name] = dice
	}
	if dice == nil || !dice.oneIn(RarePath, 4) {
		return false
	}
	d.Hit(name)
	return true
}

// logHandler stamps records with virtual time, and silences the dead.
type logHandler struct {
	slog.Handler
	domain *domain
}

func (h logHandler) Handle(ctx context.Context, record slog.Record) error {
	if h.domain.dead {
		return nil
	}
	record.Time = Epoch().Add(h.domain.world.now)
	return h.Handler.Handle(ctx, record)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{h.Handler.WithAttrs(attrs), h.domain}
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{h.Handler.WithGroup(name), h.domain}
}
