package cmd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
)

func TestMain(m *testing.M) {
	// The race detector would otherwise keep every process waiting for a second at its exit.
	if err := os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	if filepath.Base(os.Args[0]) == "resource" { // the copy of warmest that a job has shipped
		connect.ServeTasks(warmest.Jobs, squares)
	}
	if hadoopNames()[filepath.Base(os.Args[0])] != nil {
		Main(Options{})
	}
	testscript.Main(m, map[string]func(){"howdah": func() { Main(Options{}) }, "warmest": func() { connect.Main(warmest) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(e *testscript.Env) error {
			e.Setenv("GORACE", os.Getenv("GORACE"))
			e.Setenv("SHARED", sharedDir(t))
			e.Defer(func() { stop(filepath.Join(e.WorkDir, "c")) })
			e.Defer(func() { stop(filepath.Join(e.WorkDir, "other")) })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGUMENT... runs howdah, which must end with that code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("howdah", args[1:]...)); ok {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("it exited with %d", code)
				}
			},
			// holds PATTERN TEXT checks what the files hold together. The text has Go's escapes.
			"holds": func(ts *testscript.TestScript, _ bool, args []string) {
				said := ts.ReadFile("stderr")
				defer func() { fmt.Fprint(ts.Stderr(), said) }() // for the checks that follow
				ts.Check(ts.Exec("howdah", "dfs", "-text", args[0]))
				if want, err := strconv.Unquote(`"` + args[1] + `"`); err != nil || ts.ReadFile("stdout") != want {
					ts.Fatalf("they hold %q (%v)", ts.ReadFile("stdout"), err)
				}
			},
			// capture NAME REGEX sets a variable to the first match in standard error.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], regexp.MustCompile(args[1]).FindString(ts.ReadFile("stderr")))
			},
			// refuses CODE TEXT ARGUMENT... is exits for one that must print one line with the text, and nothing else.
			"refuses": func(ts *testscript.TestScript, _ bool, args []string) {
				exit, _ := errors.AsType[*exec.ExitError](ts.Exec("howdah", args[2:]...))
				said := ts.ReadFile("stderr")
				if exit == nil || strconv.Itoa(exit.ExitCode()) != args[0] || !strings.Contains(said, args[1]) || strings.Count(said, "\n") != 1 || ts.ReadFile("stdout") != "" {
					ts.Fatalf("it ended with %v", exit)
				}
			},
		},
	})
}

// stop ends the nodes of a cluster that a test has left running.
func stop(dir string) {
	if c, err := cluster.Open(dir); err == nil {
		_ = c.Down()
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(c *cobra.Command) {
		if c.Short == "" || !strings.Contains(c.Example, c.CommandPath()) {
			t.Errorf("%s has no summary, or no example of itself", c.CommandPath())
		}
		for _, sub := range c.Commands() {
			visit(sub)
		}
	}
	visit(newRoot(Options{}))
}
