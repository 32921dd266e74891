// Package sim runs programs written against package env in virtual time, on nodes whose disks,
// network and power can fail. A run is a function of its seed. The package knows nothing of
// Hadoop, so any protocol can be tested on it.
//
// A World is not safe for use by several goroutines, but separate worlds share nothing.
package sim

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/howdah/howdah/core/env"
)

// Errors of Run.
var (
	ErrTimeUp = errors.New("the simulated time ran out")
	ErrStuck  = errors.New("the tasks go on and on while no time passes")
	ErrIdle   = errors.New("every task waits for something that will never happen")
)

// maxStepsAtOnce is how many steps at one instant are taken for an endless loop.
const maxStepsAtOnce = 10_000_000

// Options configure a World. Trace and Log do not affect what happens.
type Options struct {
	Seed uint64
	// Chooser, if set, makes every choice in place of the seed.
	Chooser Chooser
	// RarePaths lets env.Probe.Rare say yes.
	RarePaths bool
	// Trace sees every event.
	Trace func(Event)
	// Probe sees every probe that a node hits. It may inject faults.
	Probe func(node *Node, name string)
	// Intercept sees every call and reply as it is sent. It may inject faults.
	Intercept func(Call) Fate
	// Answer sees every other frame that the dialed side of a stream sends, such as an acknowledgement. It may inject faults.
	Answer func(node *Node, label string)
	// Disk sees every disk call, such as "sync", as it is about to take effect. It may inject faults.
	Disk func(node *Node, call string)
	// Command stands for the programs that env.Commands starts. It must be deterministic.
	Command func(Invocation) (Completion, error)
	// Exit hears of a daemon's error. By default that fails the run.
	Exit func(node *Node, err error)
	// Log receives the nodes' logs, stamped with virtual time and a "node" attribute.
	Log slog.Handler
}

// World is a set of nodes and the virtual time that they share.
type World struct {
	options  Options
	now      time.Duration
	timers   timers
	runnable []*domain
	running  *task
	idle     []*coroutine
	failure  error
	inspect  func() // what a task that is resumed only to be looked at must run

	nodes    []*Node
	byName   map[string]*Node
	racks    map[string]*rack
	hosts    map[string]*machine
	totals   Totals
	instant  bool
	cuts     []*cut
	programs map[string]env.Program
	shelves  map[string]*shelf // by store
	switches map[string]*Dice  // nil for a rare path that is off in this run
	issued   []env.Principal   // by credential

	events, hash uint64
}

// New returns a world without nodes. Close it when done.
func New(options Options) *World {
	w := &World{
		options: options,
		byName:  map[string]*Node{}, racks: map[string]*rack{}, programs: map[string]env.Program{}, shelves: map[string]*shelf{},
		switches: map[string]*Dice{}, hosts: map[string]*machine{},
	}
	if options.Exit == nil {
		w.options.Exit = func(_ *Node, err error) { w.Fail(err) }
	}
	return w
}

// Now returns the virtual time since the world began.
func (w *World) Now() time.Duration { return w.now }

// Epoch is the calendar time at which every world begins.
func Epoch() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }

// Nodes returns the nodes in the order in which they were added.
func (w *World) Nodes() []*Node { return w.nodes }

// Node returns the node of that name, or nil.
func (w *World) Node(name string) *Node { return w.byName[name] }

// Register makes a program available to env.Processes.
func (w *World) Register(name string, program env.Program) { w.programs[name] = program }

// After calls fire once d has passed. It runs outside any task, so it must not block.
func (w *World) After(d time.Duration, fire func()) {
	w.timers.addOnce(fire, w.now, w.after(d))
}

func (w *World) after(d time.Duration) time.Duration {
	return time.Duration(env.Instant(w.now).Add(max(d, 0)))
}

// Fail stops the run with an error, unless it has already failed.
func (w *World) Fail(err error) {
	if w.failure == nil {
		w.failure = err
	}
}

// Run runs the world until done holds, which it tests after every step. It fails if a task
// panics, a daemon returns an error, Fail is called, nothing more can happen, or limit passes.
func (w *World) Run(limit time.Duration, done func() bool) error {
	deadline := w.after(limit)
	for steps := 0; w.failure == nil && !done(); steps++ {
		if steps > maxStepsAtOnce {
			return ErrStuck
		}
		if w.runTask() {
			continue
		}
		heap := w.timers.next()
		if heap == nil {
			return ErrIdle
		}
		next := &(*heap)[0]
		if next.at > deadline {
			w.now = deadline
			return ErrTimeUp
		}
		if next.at > w.now {
			w.now, steps = next.at, 0
		}
		w.timers.pop(heap)()
	}
	return w.failure
}

// Prepare runs the world until done holds, with disks and cores that take no time. It is for laying out what is there before a run.
func (w *World) Prepare(done func() bool) error {
	w.instant = true
	defer func() { w.instant = false }()
	return w.Run(time.Minute, done)
}

// RunFor runs the world for d.
func (w *World) RunFor(d time.Duration) error {
	over := false
	w.After(d, func() { over = true })
	return w.Run(d, func() bool { return over })
}

// Close ends every task and frees its stack. It changes neither the hash nor the count of events.
func (w *World) Close() {
	events, hash := w.events, w.hash
	w.options.Trace, w.options.Probe, w.options.Intercept, w.options.Answer, w.options.Disk = nil, nil, nil, nil, nil
	for _, node := range w.nodes {
		node.Crash()
	}
	for busy := true; busy; {
		busy = w.runTask()
	}
	for _, c := range w.idle {
		c.stop()
	}
	w.idle, w.events, w.hash = nil, events, hash
}

// PanicError is a panic in a task.
type PanicError struct {
	Task  string // node/domain/task
	Value string
	// Stack is where it happened, innermost first.
	Stack []string
}

func (p *PanicError) Error() string { return fmt.Sprintf("panic in %s: %s", p.Task, p.Value) }
