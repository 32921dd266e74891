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
	c := &cobra.Command{
		Use: "example JOB IN OUT [PARAMETER...]", Short: "Run a built-in job: wordcount, sort or grep", Args: takes(3, 1000),
		Long: `Runs a job on the cluster that HOWDAH_CLUSTER names, or else on local files. IN is a file, a
directory of files or a pattern. OUT is a directory that does not exist yet.

  wordcount IN OUT             "word<TAB>count" for the words between ASCII white space
  sort IN OUT                  the lines in byte order, across the part files
  grep IN OUT REGEX [GROUP]    "count<TAB>match" for the matches, most frequent first`,
		Example: "  howdah example wordcount book.txt counts\n  howdah example grep 'logs/*.gz' errors 'ERROR \\w+'",
	}
	reducers := c.Flags().Int("reducers", 0, "the number of part files (default one for each 128 MiB of input)")
	settings := c.Flags().StringArrayP("set", "D", nil, "a setting, as key=value")
	asJSON := c.Flags().Bool("json", false, "print the job's status as JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		names := append(slices.DeleteFunc(env.SortedKeys(options.Jobs), func(name string) bool { return strings.HasPrefix(name, "grep-") }), "grep")
		switch name := args[0]; {
		case !slices.Contains(names, name):
			return fmt.Errorf("there is no job %q%s (there are: %s)", name, config.Suggest(name, names), strings.Join(names, ", "))
		case len(args) > 3 && (name == "wordcount" || name == "sort"):
			return fmt.Errorf("%s takes one input and one output, not %d paths; quote a pattern so that the shell leaves it alone", name, len(args)-1)
		case c.Flags().Changed("reducers") && *reducers < 1:
			return errors.New("--reducers must be at least 1")
		}
		to := connect.FromEnvironment()
		to.Settings, to.Jobs = *settings, options.Jobs
		return connect.Run(c.Context(), to, func(client *connect.Client) error {
			status, err := runExample(client, mapreduce.Request{Job: args[0], Params: args[3:], Reducers: *reducers}, args[1], args[2])
			if problem, ok := errors.AsType[*iofs.PathError](err); ok && status.ID == "" {
				return fmt.Errorf("%s: %w", problem.Path, problem.Err)
			} else if status.ID == "" {
				return err
			}
			if *asJSON {
				err = errors.Join(err, printJSON(c, jobJSON{status, status.Elapsed.Seconds()}))
			}
			if err != nil {
				return failed(err)
			}
			c.PrintErrf("%s succeeded in %v: %d maps read %d records, %d reduces wrote %d bytes to %s\n", status.ID,
				status.Elapsed.Round(time.Millisecond), status.Maps, status.Counters.InputRecords, status.Reduces, status.Counters.OutputBytes, args[2])
			return nil
		})
	}
	return c
}

type jobJSON struct {
	mapreduce.Status
	Seconds float64 `json:"seconds"`
}

func runExample(client *connect.Client, request mapreduce.Request, in, out string) (mapreduce.Status, error) {
	var paths [2]string
	for i, name := range []string{in, out} {
		system, at, err := shell.Locate(client, name)
		if err == nil && system != client.FileSystem() {
			err = fmt.Errorf("%s: a job on a cluster reads and writes the cluster's files; copy it there with: howdah dfs -put", name)
		}
		if err != nil {
			return mapreduce.Status{}, err
		}
		paths[i] = at
	}
	bar := progress.New()
	defer bar.Remove()
	request.Inputs, request.Output = paths[:1], paths[1]
	request.Progress = func(s mapreduce.Status) {
		bar.Set(int64(s.MapsDone+s.ReducesDone), int64(s.Maps+s.Reduces),
			fmt.Sprintf("%s  maps %d/%d  reduces %d/%d", s.Name, s.MapsDone, s.Maps, s.ReducesDone, s.Reduces))
	}
	if request.Job == "grep" {
		return examples.Grep(client.Env, client, request)
	}
	return client.Run(request)
}
