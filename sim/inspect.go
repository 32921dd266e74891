package sim

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"
)

// TaskInfo describes a task that has not ended.
type TaskInfo struct {
	Daemon, Name string
	// Until is when its wait times out, or 0 if it has no timeout.
	Until time.Duration
	// Stack is where it waits, innermost first, without the simulator's own frames. It is empty
	// for a task that has yet to run.
	Stack []string
}

// Tasks describes the node's tasks, without the run noticing. It must not be called from one.
func (n *Node) Tasks() (infos []TaskInfo) {
	for _, d := range n.domains {
		for _, t := range slices.SortedFunc(slices.Values(d.tasks), func(a, b *task) int { return cmp.Compare(a.id, b.id) }) {
			info := TaskInfo{Daemon: path.Base(d.name), Name: t.name}
			if t.alarm.slot != 0 {
				info.Until = t.alarm.at
			}
			if t.coroutine != nil {
				n.world.inspect = func() { info.Stack = callers() }
				t.coroutine.resume()
				n.world.inspect = nil
			}
			infos = append(infos, info)
		}
	}
	return infos
}

// callers returns the running goroutine's stack, without the frames of this package and the runtime.
func callers() (stack []string) {
	counters := make([]uintptr, 64)
	frames := runtime.CallersFrames(counters[:runtime.Callers(1, counters)])
	own, more := frames.Next()
	self := strings.TrimSuffix(own.Function, "callers")
	for more {
		var frame runtime.Frame
		frame, more = frames.Next()
		if name := frame.Function; !strings.HasPrefix(name, self) && !strings.HasPrefix(name, "runtime.") && !strings.HasPrefix(name, "iter.") {
			stack = append(stack, fmt.Sprintf("%s (%s:%d)", path.Base(name), path.Base(frame.File), frame.Line))
		}
	}
	return stack
}
