package connect

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/yarn/application"
	"github.com/howdah/howdah/real"
)

// ServeTasks runs tasks and exits, if a TaskTracker has started this process. Otherwise it returns at
// once. A program that runs its own jobs or applications on a cluster calls it first in main, or in TestMain.
func ServeTasks(jobs mapreduce.Catalog, apps ...application.Catalog) {
	real.RunChild(node.Programs(jobs, apps...))
}

// Main is the whole of a program's main. It runs the program on the cluster that the environment
// names, or else locally, and exits. Arguments -D key=value that come first are settings. An
// interrupt kills the job that runs.
func Main(program mapreduce.Program) {
	real.TuneMemory()
	ServeTasks(program.Jobs)
	options, args := FromEnvironment(), os.Args[1:]
	for options.Jobs = program.Jobs; len(args) > 0 && strings.HasPrefix(args[0], "-D"); args = args[1:] {
		if args[0] == "-D" && len(args) > 1 {
			args = args[1:]
		}
		options.Settings = append(options.Settings, strings.TrimPrefix(args[0], "-D"))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := Run(ctx, options, func(c *Client) error { return program.Main(c, args) }); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		os.Exit(1)
	}
	os.Exit(0)
}
