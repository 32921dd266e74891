// Bugs measures how well the general search finds bugs. It applies each patch in this folder to a
// copy of the source, checks that the result passes without faults and fails any scenario of the
// same name, and searches chaos until a seed fails. Run it with "make bugs"; arguments name the bugs to try.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/scenarios/search"
)

// folder is this one, from the repository's root.
const folder = "scenarios/bugs"

// faultless is what a patch says of a bug that only some inputs show.
const faultless = "It needs no fault."

var (
	first = flag.Uint64("first", 1, "the first seed")
	limit = flag.Duration("for", 20*time.Minute, "how long to search for each bug")
	keep  = flag.String("out", "bin/bugs", "the `directory` for the shrunk failures")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	patches, _ := filepath.Glob(folder + "/*.patch") // the pattern is sound
	if flag.NArg() > 0 {
		patches = nil
		for _, name := range flag.Args() {
			patches = append(patches, folder+"/"+name+".patch")
		}
	}
	if len(patches) == 0 {
		log.Fatal("bugs: run it from the repository's root")
	}
	const row = "%-34s %6v %8v %7v  %s\n"
	fmt.Printf(row, "BUG", "SEEDS", "SECONDS", "FAULTS", "CHECK")
	var times []float64
	for _, patch := range patches {
		name := strings.TrimSuffix(filepath.Base(patch), ".patch")
		found, err := hunt(name, patch)
		if err != nil {
			fmt.Printf(row, name, "-", "-", "-", err)
			continue
		}
		times = append(times, found.WallSeconds)
		fmt.Printf(row, name, found.Failures[0].Seed-*first+1, fmt.Sprintf("%.1f", found.WallSeconds), found.Failures[0].Faults, found.Failures[0].Signature)
	}
	if slices.Sort(times); len(times) < len(patches) {
		log.Fatalf("bugs: %d of %d were not found", len(patches)-len(times), len(patches))
	}
	fmt.Printf("median %.1f s, longest %.1f s\n", times[len(times)/2], times[len(times)-1])
}

func hunt(name, patch string) (*search.Summary, error) {
	dir, err := os.MkdirTemp("", "howdah-bug-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it is only a copy
	if err := plant(".", dir, patch); err != nil {
		return nil, err
	}
	if err := run(dir, "go", "build", "-trimpath", "-o", "howdah", "./cmd/howdah"); err != nil {
		return nil, err
	}
	program := filepath.Join(dir, "howdah")
	if text, _ := os.ReadFile(patch); !strings.Contains(string(text), faultless) { // it has just been applied
		calm, err := searchWith(program, "chaos", "--seeds", "1..20", "--set", "faultless=true", "--shrink-for", "1ms", "--out", filepath.Join(dir, "calm"))
		if err != nil {
			return nil, err
		} else if len(calm.Failures) > 0 {
			return nil, fmt.Errorf("it fails without faults: %s", calm.Failures[0].Detail)
		}
	}
	if scenario := strings.TrimSuffix(patch, ".patch") + ".yaml"; exists(scenario) {
		aimed, err := searchWith(program, scenario, "--seeds", "1..50", "--max-failures", "1", "--shrink-for", "1ms", "--out", filepath.Join(dir, "aimed"))
		if err != nil || aimed.Failed == 0 {
			return nil, cmp.Or(err, fmt.Errorf("%s does not show it", scenario))
		}
	}
	out := filepath.Join(*keep, name)
	if err := os.RemoveAll(out); err != nil { // or the search would resume, and take no time
		return nil, err
	}
	found, err := searchWith(program, "chaos", "--seeds", fmt.Sprint(*first, ".."), "--for", limit.String(), "--max-failures", "1", "--out", out)
	if err == nil && found.Failed == 0 {
		err = fmt.Errorf("not found in %d seeds", found.Seeds)
	}
	return found, err
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// plant copies the source from the repository's root to a directory, and applies a patch there.
func plant(root, dir, patch string) error {
	var err error
	for _, name := range []string{"checker", "cmd", "core", "real", "scenarios", "sim", "transport"} {
		err = errors.Join(err, os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(root, name))))
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, failure := fs.ReadFile(os.DirFS(root), name)
		err = errors.Join(err, failure, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	if err != nil {
		return err
	}
	return run(dir, "git", "apply", patch)
}

func run(dir, name string, args ...string) error {
	command := exec.Command(name, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w: %s", command, err, output)
	}
	return nil
}

func searchWith(program string, flags ...string) (*search.Summary, error) {
	command := exec.Command(program, append([]string{"sim", "search", "--json"}, flags...)...)
	var said strings.Builder
	command.Stderr = &said
	output, exit := command.Output() // it exits with 1 if it finds something
	summary := &search.Summary{}
	if err := json.Unmarshal(output, summary); err != nil {
		return nil, fmt.Errorf("%w: %s", errors.Join(exit, err), &said)
	}
	return summary, nil
}
