package real

import (
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
)

// lookEvery is how often a child's memory is measured.
const lookEvery = 100 * time.Millisecond

// warden holds a child and its descendants to their limits.
type warden struct {
	pid           int
	limit         int64
	group         *cgroup // may be nil
	stop, stopped chan struct{}
	failure       error
}

func newWarden(pid int, limits env.Limits) *warden {
	w := &warden{pid: pid, limit: limits.Memory, stop: make(chan struct{}), stopped: make(chan struct{})}
	if limits.Cgroups {
		w.group = newCgroup(pid, limits)
	}
	if w.limit > 0 {
		go w.watch()
	} else {
		close(w.stopped)
	}
	return w
}

// watch wants two looks in a row over the limit, since a process that has just forked is counted twice.
func (w *warden) watch() {
	defer close(w.stopped)
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for over := 0; ; {
		select {
		case <-w.stop:
			return
		case <-ticker.C:
		}
		used := w.used()
		if over++; used <= w.limit {
			over = 0
		} else if over == 2 {
			w.failure = fmt.Errorf("at %s it was killed for being %w", config.FormatSize(used>>20<<20), env.ErrOverMemory)
			w.kill()
			return
		}
	}
}

func (w *warden) used() int64 {
	if w.group != nil {
		return w.group.used()
	}
	return resident(w.pid)
}

// struck returns an error if the kernel has killed a part of the tree.
func (w *warden) struck() error {
	if w.group != nil && w.group.struck() {
		return fmt.Errorf("the kernel killed it for being %w", env.ErrOverMemory)
	}
	return nil
}

// kill cannot strike a stranger by the child's number, which is taken until it has been waited for.
func (w *warden) kill() {
	_ = syscall.Kill(w.pid, syscall.SIGSTOP) // so that it starts no more, and reaps none
	killDescendants(w.pid)
	_ = syscall.Kill(-w.pid, syscall.SIGKILL) // fails only if they have all ended
}

// end kills the tree, and returns why if it was over its limit. Call release once the child has been waited for.
func (w *warden) end() error {
	close(w.stop)
	<-w.stopped
	if w.kill(); w.failure != nil {
		return w.failure
	}
	return w.struck()
}

func (w *warden) release() {
	if w.group != nil {
		w.group.remove()
	}
}

// killDescendants goes on until it finds no new ones.
func killDescendants(pid int) {
	var killed []int
	for before := -1; before < len(killed); {
		before = len(killed)
		for _, other := range descendants(pid) {
			if !slices.Contains(killed, other) {
				_ = syscall.Kill(other, syscall.SIGKILL) // it may have ended
				killed = append(killed, other)
			}
		}
	}
}

// gauge implements env.Gauge.
type gauge struct{ domain *Domain }

func (g gauge) Usage() (u env.Usage) {
	g.domain.Outside(func() { u = hostUsage() })
	return u
}
