package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/howdah/howdah/scenarios"
)

// Config says what to search.
type Config struct {
	Runner    Runner
	Scenarios []*scenarios.Scenario
	// Around varies the timing of each scenario, which is a saved failure, by the seed.
	Around bool
	// First and Last are the seeds, inclusive. With Open there is no range: the search begins at a
	// random seed, or where the one that it resumes did.
	First, Last uint64
	Open        bool
	// For, if set, is the time after which no more runs begin.
	For time.Duration
	// Shard of Shards, if that is set, takes only the seeds that leave the same remainder.
	Shard, Shards uint64
	// MaxFailures, if set, ends the search after so many.
	MaxFailures int
	// Out is the directory for saved failures, and with Resume for the record of the seeds that have been run.
	Out    string
	Resume bool
	// ShrinkFor bounds the shrinking of each failure.
	ShrinkFor time.Duration
	// Progress, if set, is called before the first run, after each, and with a failure before it is shrunk.
	Progress func(s *Summary, shrinking *Failure)
}

type trial struct {
	scenario int
	seed     uint64
}

func (c Config) trials(skip map[trial]bool) iter.Seq[trial] {
	return func(yield func(trial) bool) {
		for seed := c.First; ; seed++ {
			for i := range c.Scenarios {
				mine := c.Shards == 0 || seed%c.Shards == c.Shard%c.Shards
				if t := (trial{i, seed}); mine && !skip[t] && !yield(t) {
					return
				}
			}
			if seed == c.Last {
				return
			}
		}
	}
}

func (c Config) scenarioFor(t trial) *scenarios.Scenario {
	if c.Around {
		return Vary(c.Scenarios[t.scenario], t.seed)
	}
	return c.Scenarios[t.scenario]
}

// Search runs the seeds, groups the failures by the check that they violate, and shrinks and saves one of each group.
func Search(ctx context.Context, c Config) (*Summary, error) {
	if c.Progress == nil {
		c.Progress = func(*Summary, *Failure) {}
	}
	log, earlier, err := openJournal(c)
	if err != nil {
		return nil, err
	}
	if c.Open {
		if c.First, c.Last = rand.Uint64N(1<<40), math.MaxUint64; len(earlier) > 0 {
			c.First = slices.MinFunc(earlier, func(a, b record) int { return cmp.Compare(a.Seed, b.Seed) }).Seed
		}
	}
	summary, done := &Summary{FirstSeed: c.First, Failures: []Failure{}, Probes: Probes{Runs: map[string]int{}}}, map[trial]bool{}
	for _, r := range earlier {
		if t := (trial{r.Scenario, r.Seed}); !done[t] && r.Seed >= c.First && r.Seed <= c.Last && (c.Shards == 0 || r.Seed%c.Shards == c.Shard%c.Shards) {
			done[t] = true
			summary.add(r, c.Scenarios[r.Scenario].Name)
		}
	}
	summary.Resumed = summary.Seeds
	c.Progress(summary, nil)
	if err := errors.Join(c.runAll(ctx, done, summary, log), log.close()); err != nil {
		return nil, err
	}
	summary.countProbes()
	for i := range summary.Failures {
		c.Progress(summary, &summary.Failures[i])
		if err := c.save(ctx, &summary.Failures[i]); err != nil {
			return nil, err
		}
	}
	return summary, nil
}

func (c Config) runAll(ctx context.Context, skip map[trial]bool, summary *Summary, log *journal) (failure error) {
	type finished struct {
		record
		err error
	}
	results, running, began := make(chan finished), 0, time.Now()
	collect := func() {
		r := <-results
		if running--; r.err == nil {
			summary.add(r.record, c.Scenarios[r.Scenario].Name)
			summary.WallSeconds, r.err = time.Since(began).Seconds(), log.add(r.record)
			c.Progress(summary, nil)
		}
		failure = cmp.Or(failure, r.err)
	}
	for t := range c.trials(skip) {
		if running == c.Runner.Width() {
			collect()
		}
		if failure != nil || c.For > 0 && time.Since(began) >= c.For || c.MaxFailures > 0 && summary.Failed >= c.MaxFailures {
			break
		}
		running++
		go func() {
			outcome, err := c.Runner.Run(ctx, c.scenarioFor(t), t.seed)
			if err != nil {
				results <- finished{err: fmt.Errorf("seed %d: %w", t.seed, err)}
				return
			}
			r := newRecord(t.scenario, outcome)
			r.Reached = c.Around && len(missing(c.Scenarios[t.scenario], outcome)) == 0
			results <- finished{record: r}
		}()
	}
	for running > 0 {
		collect()
	}
	return failure
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// save shrinks a failure into a file, unless an earlier search has saved it and it still fails so.
func (c Config) save(ctx context.Context, f *Failure) error {
	stem := filepath.Join(c.Out, notInName.ReplaceAllString(fmt.Sprintf("%s-%s-%d", f.Signature, f.Scenario, f.Seed), "-"))
	for n := 1; ; n++ {
		if f.File = stem + ".yaml"; n > 1 {
			f.File = fmt.Sprintf("%s-%d.yaml", stem, n)
		}
		if _, err := os.Lstat(f.File); err != nil {
			break
		}
		if saved, err := scenarios.Load(f.File); err == nil && saved.Failure != nil {
			if outcome, err := c.Runner.Run(ctx, saved, saved.Failure.Seed); err == nil && outcome.check() == f.Signature {
				f.Faults = len(saved.Faults)
				return nil
			}
		}
	}
	shrunk, err := Shrink(ctx, c.Runner, c.scenarioFor(trial{f.scenario, f.Seed}), f.Seed, c.ShrinkFor)
	if err != nil {
		return fmt.Errorf("shrinking seed %d: %w", f.Seed, err)
	}
	f.Faults = len(shrunk.Faults)
	return Save(f.File, shrunk)
}

// Save writes a scenario to a file, whole or not at all.
func Save(name string, s *scenarios.Scenario) error {
	draft := fmt.Sprintf("%s.%d.tmp", name, os.Getpid())
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	err := os.WriteFile(draft, s.YAML(), 0o666)
	if err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		_ = os.Remove(draft) // it may not have been made
	}
	return err
}
