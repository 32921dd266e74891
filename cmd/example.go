package cmd

import (
	"errors"
	"fmt"
	iofs "io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/cmd/internal/progress"
	"github.com/howdah/howdah/cmd/internal/shell"
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/examples"
	"github.com/howdah/howdah/real/connect"
)

func exampleCommand(options Options) *cobra.Command {
	var offered []examples.Example
	for _, name := range env.SortedKeys(options.Jobs) {
		offered = append(offered, examples.Example{Name: name, Operands: "IN OUT [PARAMETER...]", Help: "this program's own"})
	}
	offered = append(offered, examples.All()...)
	c := &cobra.Command{
		Use: "example JOB OPERAND...", Short: "Run a built-in job, such as wordcount, sort, join or terasort", Args: takes(1, 1000),
		Long: `Runs a job on the cluster that HOWDAH_CLUSTER names, or else on local files. An input is a file, a
directory of files or a pattern. OUT is a directory that does not exist yet.
`,
		Example: "  howdah example wordcount book.txt counts\n  howdah example grep 'logs/*.gz' errors 'ERROR \\w+'",
	}
	var names []string
	for _, x := range offered {
		c.Long, names = c.Long+fmt.Sprintf("\n  %s %s\n      %s", x.Name, x.Operands, x.Help), append(names, x.Name)
	}
	reducers := c.Flags().Int("reducers", 0, "the number of part files (default one for each 128 MiB of input)")
	settings := c.Flags().StringArrayP("set", "D", nil, "a setting, as key=value")
	asJSON := c.Flags().Bool("json", false, "print the job's status as JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		i := slices.Index(names, args[0])
		if i < 0 {
			return fmt.Errorf("there is no job %q%s (there are: %s)", args[0], config.Suggest(args[0], names), strings.Join(names, ", "))
		}
		request, err := offered[i].Request(args[1:])
		if request.Reducers = *reducers; err != nil {
			return err
		} else if c.Flags().Changed("reducers") && *reducers < 1 {
			return errors.New("--reducers must be at least 1")
		}
		to := connect.FromEnvironment()
		to.Settings, to.Jobs = *settings, options.Jobs
		return connect.Run(c.Context(), to, func(client *connect.Client) error {
			status, err := runExample(client, offered[i], request)
			if problem, ok := errors.AsType[*iofs.PathError](err); ok && status.ID == "" {
				return fmt.Errorf("%s: %w", problem.Path, problem.Err)
			} else if status.ID == "" {
				return err
			}
			if *asJSON {
				err = errors.Join(err, printJSON(c, jobJSON{status, status.Elapsed.Seconds()}))
			}
			if err != nil {
				c.PrintErrln("howdah:", err) // on several lines, if it has a task's log
				return &exitError{code: exitFailed}
			}
			c.PrintErrf("%s succeeded in %v: %d maps read %d records, and %d reduces followed; the output is %s\n", status.ID,
				status.Elapsed.Round(time.Millisecond), status.Maps, status.Counters.InputRecords, status.Reduces, request.Output)
			return nil
		})
	}
	return c
}

type jobJSON struct {
	mapreduce.Status
	Seconds float64 `json:"seconds"`
}

func runExample(client *connect.Client, example examples.Example, request mapreduce.Request) (_ mapreduce.Status, err error) {
	if request.Inputs, request.Output, err = shell.JobPaths(client, request.Inputs, request.Output); err != nil {
		return mapreduce.Status{}, err
	}
	bar := progress.New()
	defer bar.Remove()
	request.Progress = bar.Job
	return example.Start(client, request)
}
