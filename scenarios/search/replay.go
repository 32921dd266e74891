package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/howdah/howdah/scenarios"
)

// DefaultSchedules is under how many seeds a failure is replayed. A change to the code shifts the
// timing, so the saved seed alone may pass by luck.
const DefaultSchedules = 16

// Finding is what the replay of a saved failure shows.
type Finding string

// The findings.
const (
	Reproduced      Finding = "reproduced"
	FailedOtherwise Finding = "failed in another way"
	Passed          Finding = "passed"
	// NotReached means that no schedule came to the situation, so the file proves nothing any more.
	NotReached Finding = "no longer reaches the situation"
)

// ErrNotSaved is the error for a scenario that has no failure section.
var ErrNotSaved = errors.New("it is not a saved failure, since it has no failure section")

// Replayed is the result of Replay.
type Replayed struct {
	Finding Finding `json:"finding"`
	// Schedules is how many were run, and Reached how many of them came to the situation.
	Schedules int `json:"schedules"`
	Reached   int `json:"reached"`
	// Missing lists the faults that did not take effect in the run, and the probes that it did not hit.
	Missing []string `json:"missing,omitempty"`
	// Result is the run that shows the finding.
	*scenarios.Result
}

// missing returns what keeps a run of a saved failure from its situation.
func missing(s *scenarios.Scenario, o *Outcome) (absent []string) {
	for _, i := range o.Unfired {
		if !s.Faults[i].Optional {
			absent = append(absent, s.Faults[i].String())
		}
	}
	for _, probe := range s.Failure.Probes {
		if o.Probes[probe] == 0 {
			absent = append(absent, probe)
		}
	}
	return absent
}

// Replay runs a saved failure under its own seed and then others, until one fails.
func Replay(ctx context.Context, runner Runner, s *scenarios.Scenario, tries int) (*Replayed, error) {
	if s.Failure == nil {
		return nil, ErrNotSaved
	}
	r := &Replayed{Finding: NotReached}
	err := schedules(ctx, runner, s, s.Failure.Seed, tries, func(o *Outcome) bool {
		r.Schedules++
		absent := missing(s, o)
		if len(absent) == 0 {
			r.Reached++
		}
		switch check := o.check(); {
		case check != "" && check == s.Failure.Check:
			r.Finding, r.Result, r.Missing = Reproduced, o.Result, nil
			return false
		case check != "" && check != scenarios.CheckFaultFired:
			r.Finding, r.Result, r.Missing = FailedOtherwise, o.Result, nil
			return false
		case r.Finding == NotReached && len(absent) == 0:
			r.Finding, r.Result, r.Missing = Passed, o.Result, nil
		case r.Result == nil:
			r.Result, r.Missing = o.Result, absent
		}
		return true
	})
	return r, err
}

// Vary returns a saved failure with its faults moved a little, as the seed has it.
func Vary(s *scenarios.Scenario, seed uint64) *scenarios.Scenario {
	random, varied := rand.New(rand.NewPCG(seed, 0)), s.Clone()
	nudge := func(d time.Duration) time.Duration {
		reach := []time.Duration{0, 0, time.Millisecond, 100 * time.Millisecond, 3 * time.Second}[random.IntN(5)]
		return max(d+time.Duration(random.Int64N(int64(2*reach+1)))-reach, 0)
	}
	for i := range varied.Faults {
		f := &varied.Faults[i]
		if f.At, f.Optional = nudge(f.At), true; f.For.High > 0 {
			f.For.High = max(nudge(f.For.High)*time.Duration([]int{2, 4, 4, 4, 8}[random.IntN(5)])/4, time.Millisecond)
			f.For.Low = f.For.High
		}
		switch draw := random.IntN(8); {
		case draw == 0:
			f.Calls = random.IntN(f.Calls + 8)
		case draw == 1 && f.When != "":
			f.After = nudge(f.After)
		case draw == 2 && f.Hit > 0:
			f.Hit = 1 + random.IntN(f.Hit+1)
		}
	}
	return varied
}
