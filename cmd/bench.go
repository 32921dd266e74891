package cmd

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/real/dfs"
	"github.com/howdah/howdah/scenarios/fsbench"
)

func benchCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "fs", Args: takes(0, 0), Short: "Measure the file system of the current cluster",
		Long: `32 goroutines share one client, and make, look at, rename and delete directories and files. Then two
write and read large files. A tenth of that comes first, to warm up. Everything is deleted afterwards.`,
		Example: "  howdah bench fs --json\n  howdah bench fs --mib 0 --set transport.same-host=quic",
	}
	var size fsbench.Size
	c.Flags().IntVar(&size.Operations, "operations", 30_000, "calls of each kind; a twentieth as many small files are written")
	c.Flags().IntVar(&size.MiB, "mib", 1024, "the size of the two large files together")
	dir := c.Flags().String("path", "/", "the `directory` to work under")
	settings, asJSON := c.Flags().StringArray("set", nil, "a setting, as key=value"), c.Flags().Bool("json", false, "print JSON")
	c.RunE = func(c *cobra.Command, _ []string) error {
		if size.Operations < 0 || size.MiB < 0 {
			return errors.New("--operations and --mib are at least 0")
		}
		to := connect.FromEnvironment()
		to.Settings = *settings
		client, err := dfs.Connect(c.Context(), to)
		if err != nil {
			return err
		}
		defer client.Close()
		rates := map[string]float64{}
		if err = fsbench.Run(c.Context(), client, *dir, fsbench.Size{Operations: size.Operations / 10, MiB: size.MiB / 10}, func(fsbench.Row) {}); err == nil {
			err = fsbench.Run(c.Context(), client, *dir, size, func(row fsbench.Row) {
				if rates[row.Name] = math.Round(row.Rate); !*asJSON {
					fmt.Fprintf(c.OutOrStdout(), "%s %.0f %s\n", row.Name, row.Rate, row.Unit)
				}
			})
		}
		if err != nil {
			return failed(err)
		} else if *asJSON {
			return printJSON(c, rates)
		}
		return nil
	}
	return group("bench", "Measure a cluster", "  howdah bench fs", c)
}
