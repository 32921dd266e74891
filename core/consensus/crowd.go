package consensus

import (
	"time"

	"github.com/howdah/howdah/core/env"
)

const (
	// gatherTime is the longest that a batch waits for more callers.
	gatherTime = time.Millisecond
	// smallestCrowd is how many callers at a time make it worth waiting.
	smallestCrowd = 4
)

// crowd paces batches. Callers that have just been answered mostly call again at once, and a batch
// costs much the same whatever its size, so the next one waits a moment for them.
type crowd struct {
	expected int
	until    env.Instant
}

// answered is told how many callers there were, answered or waiting, when a batch ended.
func (c *crowd) answered(e *env.Env, callers int) {
	if c.expected = 0; callers >= smallestCrowd {
		c.expected, c.until = callers, e.Now().Add(gatherTime)
	}
}

// wait returns how much longer so many callers should wait for others.
func (c *crowd) wait(e *env.Env, callers int) time.Duration {
	switch {
	case callers == 0:
		return env.Forever
	case callers >= c.expected:
		return 0
	}
	return max(c.until.Sub(e.Now()), 0)
}
