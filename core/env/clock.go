package env

import (
	"math"
	"time"
)

// Forever is the timeout of a wait that has none.
const Forever = time.Duration(math.MaxInt64)

// Instant is a reading of a node's monotonic clock. It means nothing on another node or after a restart.
type Instant int64

// Add returns the instant d later, or the last instant there is.
func (t Instant) Add(d time.Duration) Instant {
	if d > 0 && t+Instant(d) < t {
		return math.MaxInt64
	}
	return t + Instant(d)
}

// Sub returns the time from u to t.
func (t Instant) Sub(u Instant) time.Duration { return time.Duration(t - u) }

// Clock tells the time.
type Clock interface {
	// Now never goes back. Timeouts are measured with it.
	Now() Instant
	// Wall is the calendar time, for timestamps that people read or that other nodes compare.
	Wall() time.Time
}

// Since returns the time that has passed since t.
func (e *Env) Since(t Instant) time.Duration { return e.Now().Sub(t) }

// Sleep waits for d, and fails only if the task is canceled. Blocks.
func (e *Env) Sleep(d time.Duration) error {
	for deadline := e.Now().Add(d); ; {
		if err := e.Park(deadline.Sub(e.Now())); err != nil || e.Now() >= deadline {
			return err
		}
	}
}

// Jitter returns a random duration from d/2 up to d, so that retries spread out.
func (e *Env) Jitter(d time.Duration) time.Duration {
	return d/2 + time.Duration(e.Rand.Int64N(int64(d/2)+1))
}
