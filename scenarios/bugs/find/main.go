// Find measures how well the general search finds bugs. It builds Howdah with each planted bug, checks that the
// result passes without faults and fails the bug's own scenario, and searches chaos until a run fails. Run it
// with "make bugs"; arguments name the bugs to try.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/howdah/howdah/scenarios/bugs"
	"github.com/howdah/howdah/scenarios/search"
	"github.com/howdah/howdah/scenarios/strategy"
)

// hardSeeds is how many seeds of the random strategy a hard bug must pass.
const hardSeeds = "1..1000"

var (
	first   = flag.Uint64("first", 1, "the first seed")
	limit   = flag.Duration("for", 20*time.Minute, "how long to search for each bug")
	keep    = flag.String("out", "bin/bugs", "the `directory` for the shrunk failures")
	named   = flag.String("strategy", strategy.Default, "how to search")
	shrink  = flag.Duration("shrink-for", search.DefaultShrinkTime, "how long to shrink each failure")
	certify = flag.Bool("certify", false, "in place of searching, check that each hard bug passes the seeds "+hardSeeds+" of random")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx, words := context.Background(), flag.Args()
	if len(words) == 0 {
		words = []string{map[bool]string{false: "all", true: "hard"}[*certify]}
	}
	source, err := bugs.Find(ctx)
	if err == nil {
		*keep, err = filepath.Abs(*keep)
	}
	if err != nil {
		log.Fatal("bugs: ", err)
	}
	planted, err := source.Bugs(words...)
	if err != nil {
		log.Fatal("bugs: ", err)
	}
	sound, err := source.Build(ctx, bugs.Command, bugs.Bug{}, *keep)
	if err != nil {
		log.Fatal("bugs: ", err)
	}
	const row = "%-40s %6v %8v %7v  %s\n"
	fmt.Printf(row, "BUG", "RUNS", "SECONDS", "FAULTS", "CHECK")
	var times []float64
	for _, b := range planted {
		found, err := hunt(ctx, source, sound, b)
		if err != nil {
			fmt.Printf(row, b.Name, "-", "-", "-", err)
			continue
		}
		failure := append(found.Failures, search.Failure{Signature: "passes"})[0]
		times = append(times, found.WallSeconds)
		fmt.Printf(row, b.Name, found.Seeds, fmt.Sprintf("%.1f", found.WallSeconds), failure.Faults, failure.Signature)
	}
	if slices.Sort(times); len(times) < len(planted) {
		log.Fatalf("bugs: %d of %d were not as they should be", len(planted)-len(times), len(planted))
	}
	fmt.Printf("median %.1f s, longest %.1f s\n", times[len(times)/2], times[len(times)-1])
}

// hunt has the sound program replay what it finds, so that a bug of Howdah's own is not taken for the planted one.
func hunt(ctx context.Context, source bugs.Source, sound bugs.Program, b bugs.Bug) (*search.Summary, error) {
	dir, err := os.MkdirTemp("", "howdah-bug-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it is only a copy
	program, err := source.Build(ctx, bugs.Command, b, dir)
	if err != nil {
		return nil, err
	}
	look := func(flags ...string) (*search.Summary, error) {
		return program.Search(ctx, append(flags, "--max-failures=1", "--shrink-for=0", "--out", filepath.Join(dir, "looked"))...)
	}
	if !b.Faultless {
		if calm, err := look("chaos", "--strategy=swarm", "--seeds=1..20", "--set=faultless=true"); err != nil {
			return nil, err
		} else if len(calm.Failures) > 0 {
			return nil, fmt.Errorf("it fails without faults: %s", calm.Failures[0].Detail)
		}
	}
	if b.Scenario != "" {
		if aimed, err := look(b.Scenario, "--seeds=1..200"); err != nil || aimed.Failed == 0 {
			return nil, cmp.Or(err, fmt.Errorf("%s does not show it", b.Scenario))
		}
	}
	if *certify {
		blind, err := look("chaos", "--strategy=random", "--seeds", hardSeeds)
		if err == nil && len(blind.Failures) > 0 {
			err = fmt.Errorf("random finds it at seed %d", blind.Failures[0].Seed)
		}
		return blind, err
	}
	out := filepath.Join(*keep, b.Name)
	if err := os.RemoveAll(out); err != nil { // or the search would resume, and take no time
		return nil, err
	}
	found, err := program.Search(ctx, "chaos", "--strategy", *named, "--seeds", fmt.Sprint(*first, ".."), "--for", limit.String(), "--shrink-for", shrink.String(), "--max-failures=1", "--out", out)
	if err != nil || len(found.Failures) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("not found in %v", *limit))
	}
	file := found.Failures[0].File
	control, err := sound.Replay(ctx, file)
	if err == nil && (control.Finding == search.Reproduced || control.Finding == search.FailedOtherwise) {
		err = fmt.Errorf("%s fails without the bug too", file)
	}
	return found, err
}
