// Package cmd is the howdah command: its flags and what it prints. A program that calls Main has
// every subcommand, with its own jobs beside the built-in ones.
package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/cmd/internal/shell"
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/search"
)

// Exit codes.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitUntestable  = 125 // git bisect skips the commit
	exitInterrupted = 130
)

// Options add to what the command knows.
// Its jobs run with "example NAME", locally or on a cluster.
type Options = scenarios.Extensions

// Main runs the command line and exits.
func Main(options Options) {
	real.TuneMemory()
	cluster.UsePolicies(options.Policies)
	connect.ServeTasks(options.AllJobs(), options.AllApplications())
	search.RunWorker(options)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	var root *cobra.Command
	if name := filepath.Base(os.Args[0]); hadoopNames()[name] != nil {
		root = hadoopProgram(name, hadoopNames()[name])
	} else {
		root = newRoot(options)
	}
	err := root.ExecuteContext(ctx)
	code := exitBadInput
	exit, coded := errors.AsType[*exitError](err)
	switch {
	case err == nil:
		os.Exit(0)
	case ctx.Err() != nil:
		code, err = exitInterrupted, errors.New("interrupted")
	case coded:
		code, err = exit.code, exit.cause
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "howdah:", oneLine(err))
	}
	os.Exit(code)
}

func oneLine(err error) string { return strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; ") }

// exitError ends the program with a code. Its cause, if it has one, is printed. Any other error is bad input.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string { return fmt.Sprintf("exit code %d: %v", e.code, e.cause) }

func failed(cause error) error { return &exitError{exitFailed, cause} }

func newRoot(options Options) *cobra.Command {
	root := group("howdah", "HDFS, MapReduce and YARN, on real hosts or in a deterministic simulator", "  howdah demo",
		demoCommand(), simCommand(options), experimentCommand(options), clusterCommand(options), nodeCommand(), userCommand(), webCommand(),
		gatewayCommand(), mountCommand(), installNamesCommand(), exampleCommand(options), benchCommand(), versionCommand())
	for _, tool := range shell.Tools() {
		root.AddCommand(hadoopCommand(tool))
	}
	root.SilenceErrors, root.SilenceUsage, root.Version = true, true, version()
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error { return fmt.Errorf("%w (see %s --help)", err, c.CommandPath()) })
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Args: takes(0, 0), Short: "Print the version", Example: "  howdah version", Run: func(c *cobra.Command, _ []string) {
		fmt.Fprintln(c.OutOrStdout(), "howdah version", version())
	}}
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return ""
}

func runTool(c *cobra.Command, tool shell.Tool, args []string, site shell.Site) error {
	if code := tool.Run(c.Context(), args, shell.Streams{In: c.InOrStdin(), Out: c.OutOrStdout(), Problems: c.ErrOrStderr(), Site: site}); code != 0 {
		return &exitError{code: code}
	}
	return nil
}

// hadoopCommand returns one that reads its own flags, as Hadoop does.
func hadoopCommand(tool shell.Tool) *cobra.Command {
	run := func(c *cobra.Command, args []string) error { return runTool(c, tool, args, shell.Site{}) }
	c := &cobra.Command{Use: tool.Name, Short: tool.Short, Example: tool.Example, DisableFlagParsing: true, RunE: run}
	if tool.Name == "dfs" {
		c.Aliases = []string{"fs"}
	}
	c.ValidArgsFunction = func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return tool.Complete(args, typed), cobra.ShellCompDirectiveDefault
	}
	c.SetHelpFunc(func(c *cobra.Command, _ []string) { _ = run(c, []string{"--help"}) }) // which cannot fail
	return c
}

// group returns a command that only holds others.
func group(name, short, example string, commands ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: name, Short: short, Example: example, Args: cobra.ArbitraryArgs, RunE: func(c *cobra.Command, args []string) error {
		if len(args) == 0 {
			return c.Help()
		}
		return fmt.Errorf("%s has no command %q%s", c.CommandPath(), args[0], suggest(c, args[0]))
	}}
	c.AddCommand(commands...)
	return c
}

// suggest names what may have been meant: a command of that very name one level down, or one that is spelled much like it.
func suggest(c *cobra.Command, typed string) string {
	var names, below []string
	for _, sub := range c.Commands() {
		names = append(names, sub.Name())
		if slices.ContainsFunc(sub.Commands(), func(lower *cobra.Command) bool { return lower.Name() == typed }) {
			below = append(below, sub.Name()+" "+typed)
		} else if sub.DisableFlagParsing && sub.ValidArgsFunction != nil {
			if flags, _ := sub.ValidArgsFunction(sub, nil, "-"); slices.Contains(flags, "-"+typed) {
				below = append(below, sub.Name()+" -"+typed)
			}
		}
	}
	if len(below) > 0 {
		return fmt.Sprintf("; did you mean %s?", strings.Join(below, ", or "))
	}
	return config.Suggest(typed, names)
}

// takes accepts from least to most arguments, and otherwise shows the usage.
func takes(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments; usage: %s", c.UseLine())
		}
		return nil
	}
}

func printJSON[T any](c *cobra.Command, value T) error {
	encoder := json.NewEncoder(c.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
