package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/cluster"
)

// reshapes completes a command that changes a running cluster's nodes, and then lists them.
func reshapes(c *cobra.Command, most int, change func(opened *cluster.Cluster, operands []string) error) *cobra.Command {
	dir, asJSON := dirFlag(c), c.Flags().Bool("json", false, "print the status as JSON")
	c.Args, c.RunE = takes(1, most), func(c *cobra.Command, args []string) error {
		changed, err := changeCluster(dir, func(opened *cluster.Cluster) error { return change(opened, args) })
		if err != nil {
			return err
		}
		return printStatus(c, changed, *asJSON)
	}
	return c
}

func clusterAddCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "add master|worker|namespace PATH --dir DIR", Short: "Add a node to a cluster that runs on this host, or a namespace to any",
		Example: "  howdah cluster add worker --dir my-cluster --rack rack-3\n  howdah cluster add namespace /logs --dir my-cluster",
		Long:    "Adds it, and returns when it takes part. For a master or a namespace, the nodes are restarted one at a time.",
	}
	rack := c.Flags().String("rack", "", "a worker's rack (default the next in turn)")
	return reshapes(c, 2, func(opened *cluster.Cluster, operands []string) error {
		switch kind := operands[0]; {
		case (kind == "namespace") != (len(operands) == 2) || kind == "namespace" && *rack != "":
			return errors.New("a namespace takes only its directory, as in: cluster add namespace /logs; a node takes none")
		case kind == "namespace":
			return opened.AddNamespace(c.Context(), operands[1])
		case kind == "worker":
			return opened.AddWorker(c.Context(), *rack)
		case kind != "master":
			return fmt.Errorf("%q is not master, worker or namespace", kind)
		case *rack != "":
			return errors.New("a master has a rack of its own, so it takes no --rack")
		}
		return opened.AddMaster(c.Context())
	})
}

func clusterRemoveCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "remove NODE --dir DIR", Short: "Take a node out of a running cluster", Example: "  howdah cluster remove master-2 --dir my-cluster",
		Long: "Waits until a worker's blocks are elsewhere, or a master has been voted out, and then revokes and stops the node.\nIts folder is kept as NODE.removed.",
	}
	return reshapes(c, 1, func(opened *cluster.Cluster, names []string) error { return opened.Remove(c.Context(), names[0]) })
}
