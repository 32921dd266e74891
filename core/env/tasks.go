package env

import (
	"math/bits"
	"time"
	"unsafe"
)

// Tasks runs a domain's tasks. Most code waits through Env.Await, Env.Sleep and Env.Parallel, not Park.
type Tasks interface {
	// Spawn starts a task, which first runs after the caller blocks or ends.
	Spawn(name string, run func()) Task
	// Current returns the running task.
	Current() Task
	// Park waits until the task is woken or the timeout passes. It may return early, and fails
	// only with ErrCanceled. Blocks.
	Park(timeout time.Duration) error
	// Canceled returns ErrCanceled if the running task is. Long work that never waits checks it.
	Canceled() error
	// Compute runs work, which makes no env call and touches only what the task owns, while the
	// domain's other tasks go on. The simulator charges cost to the node's CPU. With nil work it
	// charges for what the task has just done itself. Blocks.
	Compute(cost time.Duration, work func())
	// Yield lets in the tasks that real time has made ready. It is cheap enough to call for each record. Blocks.
	Yield()
	// Dense hints that new memory is about to be used all over, so that large pages would serve it better.
	Dense(memory []byte)
}

// Task is a handle on a task of the same domain.
type Task interface {
	// Wake ends the task's Park, if it is in one.
	Wake()
	// Cancel makes the task's present and future waits for time, signals, the network and
	// processes fail with ErrCanceled. Disk calls, Compute and Join still run to their end, so a
	// canceled task can tidy up.
	Cancel()
	// Join waits for the task to end. Blocks.
	Join()
}

// MakeDense is make for a large slice that is about to be used all over.
func MakeDense[T any](e *Env, n int) []T {
	s := make([]T, n)
	e.Dense(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), n*int(unsafe.Sizeof(s[0]))))
	return s
}

// MiB is for stating rates.
const MiB = 1 << 20

// Cost returns the time of handling n bytes at the given rate, for Tasks.Compute.
func Cost(n, bytesPerSecond int64) time.Duration {
	high, low := bits.Mul64(uint64(n), uint64(time.Second))
	if high >= uint64(bytesPerSecond)/4+1 {
		return Forever / 4
	}
	nanoseconds, _ := bits.Div64(high, low, uint64(bytesPerSecond))
	return time.Duration(nanoseconds)
}

// Shielded runs tidy to its end even if the calling task is canceled. Blocks.
func (e *Env) Shielded(name string, tidy func()) { e.Spawn(name, tidy).Join() }
