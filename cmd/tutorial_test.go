package cmd

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// blocks returns the code in one language on a page of the manual.
func blocks(t *testing.T, page, language string) (found []string) {
	text, err := os.ReadFile("../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	return found
}

var planted = flag.Bool("planted", false, "also run the tests that build programs with planted bugs")

// follow saves a page's code in a new module, in files by language, and runs its commands. It returns what they print.
func follow(t *testing.T, page string, files map[string]string) string {
	dir := t.TempDir()
	defer stop(filepath.Join(dir, "c"))
	root, err := filepath.Abs("..")
	sums, failure := os.ReadFile("../go.sum")
	for name, language := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(blocks(t, page, language)[0]), 0o666))
	}
	if err = errors.Join(err, failure, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o666)); err != nil {
		t.Fatal(err)
	}
	script := strings.NewReplacer(
		"go mod tidy", "export GOFLAGS=-mod=mod", // tidying would fetch what the dependencies' own tests need
		"./lab example wordcount", "howdah example wordcount",
	).Replace(strings.Join(blocks(t, page, "sh"), ""))
	command := exec.CommandContext(t.Context(), "bash", "-ec", script)
	command.Dir, command.Env = dir, append(os.Environ(), "HOWDAH="+root, "GOWORK=off")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

func TestTheTutorialOnPoliciesWorksInASeparateModule(t *testing.T) {
	t.Parallel()
	output := follow(t, "own-policies.md", map[string]string{"main.go": "go", "question.yaml": "yaml"})
	wantAll(t, output, "72 of 72 runs are done", `^shortest, every 2s +\d`, "10 seeds from 1: 0 failed", "succeeded in", `Live_repl=3 .*/rack-1/`, `Live_repl=3 .*/rack-2/`, `Live_repl=3 .*/rack-3/`)
	times := regexp.MustCompile(`(?m)^(?:fifo|shortest), every 2s +(.*)`).FindAllStringSubmatch(output, -1)
	if times[0][1] == times[1][1] {
		t.Error("the scheduler of its own made no difference")
	}
}

func TestTheTutorialOnJobsWorksInASeparateModule(t *testing.T) {
	t.Parallel()
	wantAll(t, follow(t, "writing-jobs.md", map[string]string{"main.go": "go"}), `^oslo 12\nrome 31.5$`)
}

func TestGettingStartedWorks(t *testing.T) {
	t.Parallel()
	wantAll(t, follow(t, "getting-started.md", map[string]string{"status.awk": "awk"}),
		`^GET\t3$`, `^ +2 200\t?$`, `^ +1 404\t?$`, `^    no status in: garbage$`, `HEALTHY`, `^Found 1 items`, `20 seeds from 1: 0 failed`)
}

func TestTheExamplesOfResearchRun(t *testing.T) {
	t.Parallel()
	dir, files := t.TempDir(), blocks(t, "research.md", "yaml")
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "mine.yaml"), []byte(files[0]), 0o666), os.WriteFile(filepath.Join(dir, "sweep.yaml"), []byte(files[1]), 0o666)); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "howdah", "experiment", "sweep.yaml", "--out", "results", "--seeds", "1",
		"--set", "cluster.workers-per-rack=5", "--set", "workload.blocks=200", "--set", "workload.size=1GiB")
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	wantAll(t, string(output), "4 of 4 runs are done", `^rack-lost, fair +\d`)
}

func TestTheTutorialOnStrategiesWorksInASeparateModule(t *testing.T) {
	if !*planted {
		t.Skip("it builds the program several times; make bugs runs it")
	}
	output := follow(t, "own-strategy.md", map[string]string{"main.go": "go"})
	wantAll(t, output, "the strategy was rarest", "3 of 6 runs are done, 3 of them now", "6 of 6 runs are done, 3 of them now", `^ +rarest +random +guided`, `^log-not-synced( +\d+\.\d\d s){3}`)
}
