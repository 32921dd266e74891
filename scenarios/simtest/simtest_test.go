package simtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/scenarios"
)

// failing records why a test failed.
type failing struct {
	*testing.T
	message string
}

func (f *failing) Fatalf(format string, args ...any) { f.message += fmt.Sprintf(format, args...) }

func TestAFailureSaysHowToReplayItAndCanBeKept(t *testing.T) {
	s, err := scenarios.Parse("s.yaml", []byte("workload: [namespace: {operations: 9, over: 5s}]\nfaults: [{at: 1s, crash: namenode-leader}]\nexpect: {elections: 0}"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(SeedVariable, "7")
	first, again := &failing{T: t}, &failing{T: t}
	Seeds(first, s, scenarios.Extensions{}, 100)
	if want := "HOWDAH_SEED=7 go test -run '^" + t.Name() + "$'"; !strings.Contains(first.message, want) {
		t.Fatalf("it does not say %s:\n%s", want, first.message)
	}
	_, saved, _ := strings.Cut(first.message, "simtest.Replay:")
	file := filepath.Join(t.TempDir(), "kept.yaml")
	if err := os.WriteFile(file, []byte(saved), 0o666); err != nil {
		t.Fatal(err)
	}
	if Replay(again, file, scenarios.Extensions{}); !strings.Contains(again.message, "reproduced") {
		t.Errorf("its replay says: %s", again.message)
	}
}

func TestTheExamplesWorkInASeparateModule(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	const howdah = "github.com/howdah/howdah"
	dir := t.TempDir()
	err = os.WriteFile(filepath.Join(dir, "go.mod"), fmt.Appendf(nil, "module outside\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", howdah, root), 0o666)
	for _, name := range []string{"go.sum", "scenarios/simtest/example_test.go", "sim/example_test.go"} {
		text, failure := os.ReadFile(filepath.Join(root, name))
		target := filepath.Join(dir, name)
		err = errors.Join(err, failure, os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, text, 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	test := exec.Command("go", "test", "-mod=mod", "-vet=off", "./...")
	test.Dir, test.Env = dir, append(os.Environ(), "RAPID_CHECKS=5", "GOWORK=off")
	if output, err := test.CombinedOutput(); err != nil || strings.Count("\n"+string(output), "\nok ") != 2 {
		t.Errorf("%v:\n%s", err, output)
	}
}
