package real

import (
	"os"
	"runtime/debug"
)

const (
	ballastBytes = 32 << 20
	// outsideHeap is about what a process takes that the collector does not count: the pages of its binary.
	outsideHeap = 24 << 20
)

// ballast is never touched, so it takes no memory, but the collector counts it.
var ballast []byte

// TuneMemory makes this process collect garbage seldom while its heap is small. Howdah's garbage is
// short-lived, and on a small heap the default pace would spend a quarter of the time on it.
func TuneMemory() {
	if ballast == nil {
		ballast = make([]byte, ballastBytes)
	}
}

// LimitMemory has garbage collected as often as it takes for the process to stay within so many
// bytes, until undo is called. It leaves alone a process that is not Howdah's to tune.
func LimitMemory(bytes int64) (undo func()) {
	if ballast == nil || bytes <= 0 || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	before := debug.SetMemoryLimit(max(bytes-outsideHeap, 2*outsideHeap) + ballastBytes)
	return func() { debug.SetMemoryLimit(before) }
}
