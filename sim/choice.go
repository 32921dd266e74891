package sim

import (
	"math/bits"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/env"
)

// Choice is one decision that the world cannot make by itself.
type Choice struct {
	// Purpose says what is decided, such as "task" or "delay", and Entity for whom.
	Purpose, Entity string
	// Key is a hash of Purpose and Entity.
	Key uint64
	// Counter counts the earlier choices of this purpose and entity.
	Counter uint64
	// N is the number of alternatives, or 0 for all 2⁶⁴.
	N uint64
}

// Chooser makes every choice of a run, so a search strategy can steer it.
type Chooser interface {
	// Choose returns a number below c.N.
	Choose(c Choice) uint64
}

// Seeded is the default Chooser. An answer depends only on the seed, the purpose, the entity and
// the counter, so removing one fault from a run does not reshuffle everything else.
type Seeded uint64

// Choose implements Chooser.
func (s Seeded) Choose(c Choice) uint64 {
	x := env.Mix(env.Mix(uint64(s)^c.Key) + c.Counter)
	if c.N != 0 {
		x, _ = bits.Mul64(x, c.N)
	}
	return x
}

// Dice is a sequence of choices with one purpose and entity. It is a math/rand/v2 Source.
type Dice struct {
	chooser Chooser
	next    Choice
}

// Dice starts a sequence of choices.
func (w *World) Dice(purpose, entity string) *Dice {
	key := env.Mix(xxh3.HashString(purpose)) ^ xxh3.HashString(entity)
	return &Dice{w.options.Chooser, Choice{Purpose: purpose, Entity: entity, Key: key}}
}

// Uint64 chooses any number.
func (d *Dice) Uint64() uint64 { return d.roll(0) }

// IntN chooses a number below n, which must be positive.
func (d *Dice) IntN(n int) int {
	if n == 1 {
		return 0
	}
	return int(d.roll(uint64(n)))
}

// Between chooses a duration from low to high, inclusive.
func (d *Dice) Between(low, high time.Duration) time.Duration {
	return low + time.Duration(d.roll(uint64(high-low)+1))
}

// latency chooses how long a step takes that usually takes about d. One in 64 takes far longer,
// which lets steps overtake each other.
func (d *Dice) latency(usual time.Duration) time.Duration {
	x := d.roll(64 * 1024)
	extra := usual * time.Duration(x%1024) / 1024
	if x/1024 == 63 {
		extra *= 40
	}
	return usual + extra
}

func (d *Dice) roll(n uint64) uint64 {
	d.next.N = n
	x := d.chooser.Choose(d.next)
	d.next.Counter++
	return x
}
