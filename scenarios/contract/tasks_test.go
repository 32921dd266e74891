package contract

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/howdah/howdah/core/env"
)

func TestTasksInterleaveOnlyWhereTheyBlock(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		counter, started := 0, false
		task := e.Spawn("late", func() { started = true })
		if started {
			t.Error("a task ran before its parent blocked")
		}
		must(t, e.Parallel("add", 8, 8, func(int) error {
			for range 100 {
				counter++
				e.Compute(time.Millisecond, func() {})
			}
			return nil
		}))
		if task.Join(); counter != 800 || !started {
			t.Errorf("counted %d of 800; started: %t", counter, started)
		}
	}})
}

func TestWaitsEndByConditionTimeoutOrCancel(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		var (
			signal env.Signal
			ready  bool
		)
		began := e.Now()
		wantError(t, "a wait for nothing", e.Await(&signal, 20*time.Millisecond, func() bool { return ready }), env.ErrTimeout)
		if waited := e.Since(began); waited < 20*time.Millisecond {
			t.Errorf("it timed out after %v", waited)
		}
		e.Spawn("notify", func() {
			ready = true
			signal.Notify()
		})
		must(t, e.Await(&signal, env.Forever, func() bool { return ready }))

		var slept, again, tidied error
		sleeper := e.Spawn("sleep", func() {
			slept, again = e.Sleep(env.Forever), e.Canceled()
			e.Shielded("tidy", func() { tidied = errors.Join(e.Sleep(time.Millisecond), e.Disk.Mkdir("tidied")) })
		})
		must(t, e.Sleep(time.Millisecond))
		sleeper.Cancel()
		sleeper.Join()
		wantError(t, "a canceled sleep", slept, env.ErrCanceled)
		wantError(t, "a canceled task", again, env.ErrCanceled)
		must(t, tidied)
	}})
}

func TestParallelStopsAtTheFirstError(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		failure, begun := errors.New("the third fails"), 0
		wantError(t, "Parallel", e.Parallel("work", 100, 3, func(i int) error {
			if begun++; i == 2 {
				return failure
			}
			return e.Sleep(env.Forever)
		}), failure)
		if begun != 3 {
			t.Errorf("%d were begun", begun)
		}
	}})
}

func TestQueueKeepsOrder(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		var queue env.Queue[int]
		e.Spawn("put", func() {
			for i := range 5 {
				queue.Put(i)
				e.Compute(time.Millisecond, nil)
			}
		})
		var got []int
		for len(got) < 5 {
			items, err := queue.Take(e, time.Minute)
			must(t, err)
			got = append(got, items...)
		}
		if !slices.Equal(got, []int{0, 1, 2, 3, 4}) {
			t.Errorf("got %v", got)
		}
	}})
}
