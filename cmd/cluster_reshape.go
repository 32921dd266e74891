package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/cluster"
)

// reshapes completes a command that changes a running cluster's nodes, and then lists them.
func reshapes(c *cobra.Command, change func(dir, operand string) (*cluster.Cluster, error)) *cobra.Command {
	dir, asJSON := dirFlag(c), c.Flags().Bool("json", false, "print the status as JSON")
	c.Args, c.RunE = takes(1, 1), func(c *cobra.Command, args []string) error {
		name, err := dir()
		if err != nil {
			return err
		}
		changed, err := change(name, args[0])
		if err != nil {
			return err
		}
		return printStatus(c, changed, *asJSON)
	}
	return c
}

func clusterAddCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "add master|worker --dir DIR", Short: "Add a node to a running cluster", Example: "  howdah cluster add worker --dir my-cluster --rack rack-3",
		Long: "Adds a node, and returns when it takes part. For a master, the other nodes are restarted one at a time.",
	}
	rack := c.Flags().String("rack", "", "a worker's rack (default the next in turn)")
	return reshapes(c, func(dir, kind string) (*cluster.Cluster, error) {
		switch {
		case kind == "worker":
			return cluster.AddWorker(c.Context(), dir, *rack)
		case kind != "master":
			return nil, fmt.Errorf("%q is not master or worker", kind)
		case *rack != "":
			return nil, errors.New("a master has a rack of its own, so it takes no --rack")
		}
		return cluster.AddMaster(c.Context(), dir)
	})
}

func clusterRemoveCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "remove NODE --dir DIR", Short: "Take a node out of a running cluster", Example: "  howdah cluster remove master-2 --dir my-cluster",
		Long: "Waits until a worker's blocks are elsewhere, or a master has been voted out, and then stops the node.\nIts folder is kept as NODE.removed.",
	}
	return reshapes(c, func(dir, name string) (*cluster.Cluster, error) { return cluster.Remove(c.Context(), dir, name) })
}
