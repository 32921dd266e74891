package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/report"
	"github.com/howdah/howdah/scenarios/search"
)

func simReplayCommand(options Options) *cobra.Command {
	c := &cobra.Command{
		Use: "replay FILE", Args: takes(1, 1), Short: "Run a saved failure again",
		Long: `Runs the failure under its own seed and then others, and says one of:

  reproduced                        exit 1; also if it fails in another way
  passed                            exit 0
  no longer reaches the situation   exit 125, which git bisect skips

The flags that look into a run show the one that led to that finding. With --until it only runs
the saved seed, or --seed, as far as that event.`,
		Example: "  howdah sim replay failure.yaml --report failure.html\n  howdah sim replay failure.yaml --until 5000 --dump worker-2",
	}
	load, newPool, l := scenarioFlag(c, options), poolFlags(c), newLens(c)
	tries := c.Flags().Int("schedules", search.DefaultSchedules, "how many seeds to try")
	seed := c.Flags().Uint64("seed", 0, "begin with this seed, and not the saved one")
	c.RunE = func(c *cobra.Command, args []string) error {
		s, err := loadFailure(load, args[0])
		if err != nil || *tries < 1 {
			return cmp.Or(err, errors.New("--schedules must be at least 1"))
		}
		if c.Flags().Changed("seed") {
			s.Failure.Seed = *seed
		}
		if l.until > 0 {
			return l.runAndJudge(c, s, options, s.Failure.Seed)
		}
		pool, err := newPool()
		if err != nil {
			return err
		}
		replayed, err := search.Replay(c.Context(), pool, s, *tries)
		if pool.Close(); err != nil {
			return err
		}
		if replayed.TraceHash == "" { // it never came to an end, and would not here either
			fmt.Fprintf(l.prose(c), "%s\n  %s\n", report.Verdict(replayed.Result), strings.Join(replayed.Stack, "\n  "))
		} else if _, err := l.run(c, s, options, replayed.Seed); err != nil {
			return err
		}
		return printFinding(c, replayed, l.asJSON)
	}
	return c
}

func loadFailure(load func(string) (*scenarios.Scenario, error), name string) (*scenarios.Scenario, error) {
	s, err := load(name)
	if err == nil && s.Failure == nil {
		err = fmt.Errorf("%s: %w; use sim run", name, search.ErrNotSaved)
	}
	return s, err
}

func printFinding(c *cobra.Command, r *search.Replayed, asJSON bool) (err error) {
	verdict, remark := failed(nil), ""
	switch r.Finding {
	case search.Passed:
		verdict, remark = nil, fmt.Sprintf("%d of %d schedules reached the situation", r.Reached, r.Schedules)
	case search.NotReached:
		verdict, remark = &exitError{code: exitUntestable}, "it misses "+strings.Join(r.Missing, ", ")
	case search.Reproduced, search.FailedOtherwise:
		remark = fmt.Sprintf("%s, under seed %d", r.Violation.Check, r.Seed)
	}
	if asJSON {
		err = printJSON(c, r)
	} else {
		_, err = fmt.Fprintf(c.OutOrStdout(), "\n%s: %s\n", r.Finding, remark)
	}
	return cmp.Or(err, verdict)
}

type shrunkJSON struct {
	File       string `json:"file"`
	Signature  string `json:"signature"`
	Seed       uint64 `json:"seed"`
	Faults     int    `json:"faults"`
	Operations int    `json:"operations"`
}

func simShrinkCommand(options Options) *cobra.Command {
	c := &cobra.Command{
		Use: "shrink FILE", Args: takes(1, 1), Short: "Make a failure smaller",
		Long:    "Deletes faults, workloads, operations, nodes and settings for as long as the same check fails.\nFILE is a saved failure, or with --seed any scenario. It is left as it is.",
		Example: "  howdah sim shrink failure.yaml\n  howdah sim shrink chaos --seed 77 --out small.yaml",
	}
	load, newPool, flags := scenarioFlag(c, options), poolFlags(c), c.Flags()
	seed, limit := flags.Uint64("seed", 1, "the seed that fails; a saved failure has its own"), flags.Duration("for", search.DefaultShrinkTime, "the most time to spend")
	out, asJSON := flags.String("out", "", "the `file` to write (default FILE with .shrunk.yaml)"), flags.Bool("json", false, "print JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		s, err := load(args[0])
		if err != nil {
			return err
		}
		pool, err := newPool()
		if err != nil {
			return err
		}
		defer pool.Close()
		if s.Failure != nil && !flags.Changed("seed") {
			replayed, err := search.Replay(c.Context(), pool, s, search.DefaultSchedules)
			if err != nil {
				return err
			}
			*seed = replayed.Seed
		}
		small, err := search.Shrink(c.Context(), pool, s, *seed, *limit)
		if errors.Is(err, search.ErrNoFailure) {
			return failed(fmt.Errorf("%s passes under seed %d, so there is nothing to shrink", args[0], *seed))
		} else if err != nil {
			return err
		}
		shrunk := shrunkJSON{cmp.Or(*out, strings.TrimSuffix(args[0], ".yaml")+".shrunk.yaml"), small.Failure.Check, small.Failure.Seed, len(small.Faults), 0}
		for _, w := range small.Workloads {
			shrunk.Operations += len(w.Ops)
		}
		if err := search.Save(shrunk.File, small); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c, shrunk)
		}
		_, err = fmt.Fprintf(c.OutOrStdout(), "%s still fails with %d faults and %d operations: howdah sim replay %s\n",
			shrunk.Signature, shrunk.Faults, shrunk.Operations, shellQuote(shrunk.File))
		return err
	}
	return c
}
