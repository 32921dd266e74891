// Package simtest runs scenarios from go test. A failure prints its story, a shrunk scenario, and how to replay it.
package simtest

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/report"
	"github.com/howdah/howdah/scenarios/search"
	"github.com/howdah/howdah/scenarios/workload"
)

// SeedVariable names the environment variable that makes Seeds run only one seed.
const SeedVariable = "HOWDAH_SEED"

// shrinkTime bounds the shrinking of a test's failure.
const shrinkTime = 15 * time.Second

// T is what these functions need of a test. Both *testing.T and *rapid.T have it.
type T interface {
	Helper()
	Name() string
	Context() context.Context
	Fatalf(format string, args ...any)
}

// Load returns a built-in scenario or a file's, with any changes in the form of --set.
func Load(t T, name string, x scenarios.Extensions, assignments ...string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Load(name)
	for i := 0; i < len(assignments) && err == nil; i++ {
		err = s.Set(assignments[i], x)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func run(t T, s *scenarios.Scenario, x scenarios.Extensions, seed uint64) *scenarios.Result {
	t.Helper()
	result, err := scenarios.Run(s, scenarios.Options{Extensions: x, Seed: seed})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return result
}

// Seeds runs a scenario under the seeds from 1 to n, and fails the test at the first that does not
// pass. It returns the results.
func Seeds(t T, s *scenarios.Scenario, x scenarios.Extensions, n uint64) (results []*scenarios.Result) {
	t.Helper()
	first := uint64(1)
	if text := os.Getenv(SeedVariable); text != "" {
		var err error
		if first, err = strconv.ParseUint(text, 10, 64); err != nil {
			t.Fatalf("%s=%s is not a seed", SeedVariable, text)
		}
		n = 1
	}
	for i := range n {
		result := run(t, s, x, first+i)
		if results = append(results, result); result.Verdict != scenarios.Pass {
			t.Fatalf("%s\nTo replay it: %s=%d go test -run '%s'\n%s", report.Story(result), SeedVariable, result.Seed, pattern(t.Name()), shrunk(t, s, x, result.Seed))
		}
	}
	return results
}

// Program is Seeds with a program's own Main as the only workload.
func Program(t T, s *scenarios.Scenario, p workload.Program, n uint64) []*scenarios.Result {
	t.Helper()
	s = s.Clone()
	s.Workloads = []scenarios.Workload{{Kind: "program"}}
	return Seeds(t, s, scenarios.Extensions{Jobs: p.Jobs, Workloads: []workload.Kind{workload.ProgramKind("program", p)}}, n)
}

// pattern returns the -run pattern that matches only the named test.
func pattern(test string) string {
	return "^" + strings.ReplaceAll(strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^"), "'", ".") + "$"
}

func shrunk(t T, s *scenarios.Scenario, x scenarios.Extensions, seed uint64) string {
	small, err := search.Shrink(t.Context(), search.InProcess(x), s, seed, shrinkTime)
	if err != nil {
		return fmt.Sprint("It could not be shrunk: ", err)
	}
	return fmt.Sprintf("To keep it as a test, save this in a file and give that to simtest.Replay:\n\n%s", small.YAML())
}

// Check has rapid draw scenarios and seeds, and fails the test unless they all pass. Rapid shrinks
// what draw drew, and prints how to replay it.
func Check(t *testing.T, x scenarios.Extensions, draw func(*rapid.T) *scenarios.Scenario) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		s := draw(t)
		if result := run(t, s, x, rapid.Uint64().Draw(t, "seed")); result.Verdict != scenarios.Pass {
			t.Logf("%s\n%s", report.Story(result), s.YAML())
			t.Fatalf("%s", result.Violation.Check) // rapid shrinks for as long as this stays the same
		}
	})
}

// Replay fails the test unless a saved failure now passes, and still comes to the situation in which it failed.
func Replay(t T, file string, x scenarios.Extensions) {
	t.Helper()
	replayed, err := search.Replay(t.Context(), search.InProcess(x), Load(t, file, x), search.DefaultSchedules)
	switch {
	case err != nil:
		t.Fatalf("%s: %v", file, err)
	case replayed.Finding == search.NotReached:
		t.Fatalf("%s %s; it misses: %s", file, replayed.Finding, strings.Join(replayed.Missing, ", "))
	case replayed.Finding != search.Passed:
		t.Fatalf("%s: %s\n%s", file, replayed.Finding, report.Story(replayed.Result))
	}
}
