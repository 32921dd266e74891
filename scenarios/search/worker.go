package search

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/sim"
)

// A worker reads requests from its standard input and writes replies to descriptor 3, as JSON.
const workerVariable = "HOWDAH_SEARCH_WORKER"

// maxStalledGrowth is how much the heap may grow between two events before that counts as an endless loop.
const maxStalledGrowth = 8 << 30

type request struct {
	Name, Scenario string
	Seed           uint64
	Stall          time.Duration
}

type reply struct {
	Outcome *Outcome
	Error   string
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
	for r := range requests {
		if replies.Encode(serve(r, x)) != nil {
			os.Exit(1)
		}
	}
}

func serve(r request, x scenarios.Extensions) reply {
	var events atomic.Uint64
	done := make(chan reply, 1)
	go func() {
		var answer reply
		s, err := scenarios.Parse(r.Name+".yaml", []byte(r.Scenario))
		if err == nil {
			answer.Outcome, err = run(s, scenarios.Options{Extensions: x, Seed: r.Seed, Trace: func(e sim.Event) { events.Store(e.Index) }})
		}
		if err != nil {
			answer.Error = err.Error()
		}
		done <- answer
	}()
	tick := time.NewTicker(min(r.Stall/4, time.Second))
	defer tick.Stop()
	for seen, since, heap := uint64(0), time.Now(), heapBytes(); ; {
		select {
		case answer := <-done:
			return answer
		case <-tick.C:
		}
		if now := events.Load(); now != seen {
			seen, since, heap = now, time.Now(), heapBytes()
		} else if time.Since(since) > r.Stall || heapBytes() > heap+maxStalledGrowth {
			detail := fmt.Sprintf("nothing happened for %v after event %d", time.Since(since).Round(time.Second), seen)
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
