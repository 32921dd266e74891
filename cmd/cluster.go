package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real/cluster"
)

func clusterCommand(options Options) *cobra.Command {
	return group("cluster", "Run and operate a real cluster, on this host or on many", "  howdah cluster up --dir my-cluster",
		clusterUpCommand(), clusterStatusCommand(), clusterDownCommand(), clusterAddCommand(), clusterRemoveCommand(),
		clusterInitCommand(), clusterApplyCommand(), clusterRestartCommand(), clusterRenewCommand(), clusterRekeyCommand(),
		clusterBackupCommand(), clusterRestoreCommand(), clusterDoctorCommand(), clusterTestCommand(options))
}

// dirFlag adds --dir, and returns a function that gives its value.
func dirFlag(c *cobra.Command) func() (string, error) {
	dir := c.Flags().String("dir", "", "the cluster's folder (default $HOWDAH_CLUSTER)")
	return func() (string, error) {
		if chosen := cmp.Or(*dir, os.Getenv("HOWDAH_CLUSTER")); chosen != "" {
			return chosen, nil
		}
		return "", errors.New("name the cluster's folder with --dir or HOWDAH_CLUSTER")
	}
}

func openCluster(dir func() (string, error)) (*cluster.Cluster, error) {
	name, err := dir()
	if err != nil {
		return nil, err
	}
	return cluster.Open(name)
}

func changeCluster(dir func() (string, error), change func(*cluster.Cluster) error) (*cluster.Cluster, error) {
	name, err := dir()
	if err != nil {
		return nil, err
	}
	return cluster.Change(name, change)
}

func clusterUpCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "up --dir DIR", Args: takes(0, 0), Short: "Make a cluster, or start what is not running in one",
		Long:    "Starts one background process for each node, on free loopback ports, and returns when the\ncluster is ready. An existing cluster keeps its data.",
		Example: "  howdah cluster up --dir my-cluster --workers 4 --set dfs.replication=2",
	}
	dir := dirFlag(c)
	var shape cluster.Shape
	sizes := map[string]*int{"masters": &shape.Masters, "workers": &shape.Workers, "racks": &shape.Racks}
	c.Flags().IntVar(&shape.Masters, "masters", 0, "masters, each in a rack of its own: 1, 3 or 5 (default 3)")
	c.Flags().IntVar(&shape.Workers, "workers", 0, "workers (default 3)")
	c.Flags().IntVar(&shape.Racks, "racks", 0, "racks that the workers are spread over (default 2)")
	settings := c.Flags().StringArray("set", nil, "a setting, as key=value")
	asJSON := c.Flags().Bool("json", false, "print the status as JSON")
	c.RunE = func(c *cobra.Command, _ []string) error {
		name, err := dir()
		for flag, size := range sizes {
			if c.Flags().Changed(flag) && *size < 1 {
				err = fmt.Errorf("--%s must be at least 1", flag)
			}
		}
		if err != nil {
			return err
		}
		up, err := cluster.Up(c.Context(), name, shape, *settings)
		if err != nil {
			return err
		}
		if err := printStatus(c, up, *asJSON); err != nil {
			return err
		}
		c.PrintErrf("\nThe cluster is ready. To use it: export HOWDAH_CLUSTER=%s\n", shellQuote(up.Dir))
		return nil
	}
	return c
}

func shellQuote(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-=") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func clusterStatusCommand() *cobra.Command {
	c := &cobra.Command{Use: "status --dir DIR", Args: takes(0, 0), Short: "List a cluster's nodes", Example: "  howdah cluster status --dir my-cluster --json"}
	dir, asJSON := dirFlag(c), c.Flags().Bool("json", false, "print JSON")
	wait := c.Flags().Duration("wait", 0, "first wait this long for every node to be ready, and fail if one is not")
	c.RunE = func(c *cobra.Command, _ []string) error {
		opened, err := openCluster(dir)
		if err != nil {
			return err
		}
		var unready error
		if *wait > 0 {
			unready = opened.AwaitAll(c.Context(), *wait)
		}
		if err = printStatus(c, opened, *asJSON); err == nil && unready != nil {
			return failed(unready)
		}
		return err
	}
	return c
}

func roleList(roles []node.Role) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(roles), "[]"), " ", ",")
}

func printStatus(c *cobra.Command, of *cluster.Cluster, asJSON bool) error {
	nodes, err := of.Status(c.Context())
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(c, map[string][]cluster.NodeStatus{"nodes": nodes})
	}
	table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tPID\tADDRESS\tRACK\tROLES\tLEADS")
	for _, n := range nodes {
		pid := "down"
		if n.PID != 0 {
			pid = fmt.Sprint(n.PID)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", n.Name, pid, n.Address, n.Rack, roleList(n.Roles), cmp.Or(roleList(n.Leads), "-"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for _, n := range nodes {
		switch {
		case n.Trouble != "" && of.Deployed():
			c.PrintErrf("%s: %s\n", n.Name, n.Trouble)
		case n.Pages != "" && !of.Deployed() && slices.Contains(n.Leads, node.NameNode):
			c.PrintErrf("\nThe pages are at %s\n", n.Pages)
		case len(n.Gateways) > 0:
			c.PrintErrf("%s serves %s\n", n.Name, strings.Join(n.Gateways, " and "))
		}
	}
	return nil
}

func clusterDownCommand() *cobra.Command {
	c := &cobra.Command{Use: "down --dir DIR", Args: takes(0, 0), Short: "Stop a cluster, and keep its data", Example: "  howdah cluster down --dir my-cluster"}
	dir, asJSON := dirFlag(c), c.Flags().Bool("json", false, "print the status as JSON")
	c.RunE = func(c *cobra.Command, _ []string) error {
		opened, err := openCluster(dir)
		if err == nil {
			err = opened.Down()
		}
		if err != nil || !*asJSON {
			return err
		}
		return printStatus(c, opened, true)
	}
	return c
}
