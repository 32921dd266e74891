package search

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/sim"
)

// A worker reads requests from its standard input and writes replies to descriptor 3, as JSON.
const workerVariable = "HOWDAH_SEARCH_WORKER"

// maxStalledGrowth is how much the heap may grow between two events before that counts as an endless loop.
const maxStalledGrowth = 8 << 30

// writtenTrial is a trial as it goes to a worker or into the journal.
type writtenTrial struct {
	Name, Scenario string
	Seed           uint64
	Plan           []byte `json:",omitempty"`
}

func writeTrial(t scenarios.Trial) writtenTrial {
	return writtenTrial{t.Scenario.Name, string(t.Scenario.YAML()), t.Seed, t.Plan}
}

func (w writtenTrial) read() (scenarios.Trial, error) {
	s, err := scenarios.Parse(w.Name+".yaml", []byte(w.Scenario))
	return scenarios.Trial{Scenario: s, Seed: w.Seed, Plan: w.Plan}, err
}

type request struct {
	writtenTrial
	Strategy string
	Record   bool
	Stall    time.Duration
}

// reply is a decision, after which there is more to come, or else the answer.
type reply struct {
	Decision *scenarios.Decision `json:",omitempty"`
	Outcome  *Outcome
	Error    string
	// Last says that the worker cannot go on.
	Last bool
}

// RunWorker serves a Pool and exits, if this process was started by one. Otherwise it returns at
// once. Call it first in main or TestMain.
func RunWorker(x scenarios.Extensions) {
	if os.Getenv(workerVariable) == "" {
		return
	}
	signal.Ignore(os.Interrupt) // the parent decides what an interrupt means
	real.TuneMemory()
	requests, replies := make(chan request), json.NewEncoder(os.NewFile(3, "replies"))
	go func() {
		for decoder := json.NewDecoder(os.Stdin); ; {
			var r request
			if decoder.Decode(&r) != nil {
				os.Exit(0) // the parent is gone, even if a run is stuck
			}
			requests <- r
		}
	}()
	var (
		lock  sync.Mutex // a run that has been given up may still be deciding
		spent time.Duration
	)
	send := func(answer reply) {
		lock.Lock()
		defer lock.Unlock()
		if replies.Encode(answer) != nil {
			os.Exit(1)
		}
	}
	for r := range requests {
		answer, before := serve(r, x, send), spent
		if spent = processTime(); answer.Outcome != nil {
			answer.Outcome.CPUSeconds = (spent - before).Seconds()
		}
		send(answer)
	}
}

// processTime returns the CPU time that this process has used.
func processTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func serve(r request, x scenarios.Extensions, send func(reply)) reply {
	var events atomic.Uint64
	done := make(chan reply, 1)
	go func() {
		var answer reply
		trial, err := r.read()
		if err == nil {
			answer.Outcome, err = run(Request{trial, r.Strategy, r.Record}, scenarios.Options{
				Extensions: x, Trace: func(e sim.Event) { events.Store(e.Index) }, Decided: func(d scenarios.Decision) { send(reply{Decision: &d}) },
			})
		}
		if err != nil {
			answer.Error = err.Error()
		}
		done <- answer
	}()
	// Ticks are counted, and not time, so that a host which sleeps or a search which is stopped fails no seed.
	period := min(r.Stall/4, time.Second)
	tick := time.NewTicker(period)
	defer tick.Stop()
	for seen, still, heap := uint64(0), time.Duration(0), heapBytes(); ; {
		select {
		case answer := <-done:
			return answer
		case <-tick.C:
		}
		if now := events.Load(); now != seen {
			seen, still, heap = now, 0, heapBytes()
		} else if still += period; still > r.Stall || heapBytes() > heap+maxStalledGrowth {
			detail := fmt.Sprintf("nothing happened for %v after event %d", still.Round(time.Second), seen)
			return reply{Outcome: aborted(r.Name, r.Seed, scenarios.CheckEndless, detail, busyStack()), Last: true}
		}
	}
}

func heapBytes() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// busyStack returns the functions of the goroutine that is not waiting, innermost first.
func busyStack() (stack []string) {
	dump := make([]byte, 16<<20)
	for _, goroutine := range strings.Split(string(dump[:runtime.Stack(dump, true)]), "\n\n")[1:] {
		lines := strings.Split(goroutine, "\n")
		if !strings.Contains(lines[0], "[runn") {
			continue
		}
		for i := 1; i+1 < len(lines) && len(stack) < 20; i += 2 {
			place, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " ")
			stack = append(stack, fmt.Sprintf("%s (%s)", path.Base(lines[i][:max(strings.LastIndex(lines[i], "("), 1)]), path.Base(place)))
		}
	}
	return stack
}
