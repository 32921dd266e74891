package cmd

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/scenarios/demo"
)

func demoCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "demo [FILE]", Args: takes(0, 1), Short: "Count words in the simulator and on a real cluster, each under a fault",
		Long:    "Counts the words of FILE, or of made-up text: in the simulator while a rack loses power, and\nthen on a real local cluster while a worker is killed. Both must equal a plain count.",
		Example: "  howdah demo book.txt",
	}
	asJSON := c.Flags().Bool("json", false, "print the counts as JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		story := c.OutOrStdout()
		if *asJSON {
			story = c.ErrOrStderr()
		}
		// A closed terminal or pipe must not leave the demo's cluster running. SIGPIPE cannot be taken for an
		// interrupt, since a socket to the worker that is killed raises it too, so the demo runs on to its end.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		ctx, stop := signal.NotifyContext(c.Context(), syscall.SIGHUP)
		defer stop()
		result, err := demo.Run(ctx, append(args, "")[0], story)
		if err == nil && *asJSON {
			err = printJSON(c, result)
		}
		if err == nil && result.Problem != "" {
			err = failed(errors.New(result.Problem))
		}
		return err
	}
	return c
}
