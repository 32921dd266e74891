package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/cluster"
)

func clusterInitCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "init HOSTS.yaml --out DIR", Args: takes(1, 1), Short: "Make a cluster's folder, with one in it for each host",
		Long: "Makes the authority, the superuser's credential, and for each host a folder with its identity and a systemd unit.\nThe file looks like this:\n\n" +
			"  hosts:\n    - {name: master-1, address: 10.0.0.1, rack: rack-1, roles: master}\n    - {name: worker-1, address: 10.0.1.1, rack: rack-1, roles: worker, disks: [/mnt/a]}",
		Example: "  howdah cluster init hosts.yaml --out my-cluster",
	}
	out, asJSON := c.Flags().String("out", "", "the new `folder`"), c.Flags().Bool("json", false, "print the nodes as JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		if *out == "" {
			return errors.New("name the cluster's folder with --out")
		}
		made, err := cluster.Init(args[0], *out)
		if err != nil {
			return err
		}
		nodes, _, err := made.Processes()
		if err != nil || *asJSON {
			return errors.Join(err, printJSON(c, map[string][]cluster.NodeStatus{"nodes": nodes}))
		}
		for _, n := range nodes {
			fmt.Fprintf(c.OutOrStdout(), "%s %s %s %s\n", n.Name, n.Address, n.Rack, roleList(n.Roles))
		}
		c.PrintErrf("\nCopy each host's folder from %s to that host, and run there: howdah node --dir FOLDER\nKeep the rest to yourself: it has the key that signs every certificate.\n", *out)
		return nil
	}
	return c
}

func tellMissed(c *cobra.Command, missed []string, then string) {
	if len(missed) > 0 {
		c.PrintErrf("No answer from %s. %s\n", strings.Join(missed, ", "), then)
	}
}

const learnLater = "A node learns of this from the others when it is back."

func clusterApplyCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "apply HOSTS.yaml --dir DIR", Args: takes(1, 1), Short: "Add hosts to a running cluster, or change their addresses, racks, disks or settings",
		Long:    "Makes a folder for each new host, tells every node, and restarts one at a time those that must be.",
		Example: "  howdah cluster apply hosts.yaml --dir my-cluster",
	}
	dir, asJSON := dirFlag(c), c.Flags().Bool("json", false, "print JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		var applied cluster.Applied
		changed, err := changeCluster(dir, func(opened *cluster.Cluster) (err error) {
			applied, err = opened.Apply(c.Context(), args[0], func(name string) { c.PrintErrln("Restarted", name) })
			return err
		})
		if err != nil {
			return err
		}
		for _, name := range applied.Added {
			c.PrintErrf("Added %s. Copy %s to its host, and start it.\n", name, changed.NodeDir(name))
		}
		if tellMissed(c, applied.Missed, learnLater); *asJSON {
			return printJSON(c, applied)
		}
		return nil
	}
	return c
}

func clusterRestartCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "restart [NODE...] --dir DIR", Short: "Restart nodes one at a time, with no failed call",
		Long:    "Each starts again in place, with the binary that is now at its path, once the one before is ready.",
		Example: "  howdah cluster restart --dir my-cluster",
	}
	dir := dirFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		var skipped []string
		_, err := changeCluster(dir, func(opened *cluster.Cluster) (err error) {
			skipped, err = opened.Restart(c.Context(), args, func(name string) { c.PrintErrln("Restarted", name) })
			return err
		})
		if err == nil && len(skipped) > 0 {
			return failed(fmt.Errorf("no answer from %s, which did not restart", strings.Join(skipped, ", ")))
		}
		return err
	}
	return c
}

// amends completes a command that changes what every node must know.
func amends(c *cobra.Command, change func(opened *cluster.Cluster, args []string) (missed []string, err error)) *cobra.Command {
	dir := dirFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		_, err := changeCluster(dir, func(opened *cluster.Cluster) error {
			missed, err := change(opened, args)
			if err == nil {
				tellMissed(c, missed, learnLater)
			}
			return err
		})
		return err
	}
	return c
}

func clusterRenewCommand() *cobra.Command {
	c := &cobra.Command{Use: "renew --dir DIR", Args: takes(0, 0), Short: "Renew every node's certificate and the superuser's, with no restart", Example: "  howdah cluster renew --dir my-cluster"}
	return amends(c, func(opened *cluster.Cluster, _ []string) ([]string, error) { return opened.Renew(c.Context()) })
}

func clusterRekeyCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "rekey NODE --dir DIR", Args: takes(1, 1), Short: "Give a host a new key, and revoke its old one",
		Long: "Writes the host's folder anew. Copy its identity.pem to the host, and start the node again.", Example: "  howdah cluster rekey worker-3 --dir my-cluster",
	}
	return amends(c, func(opened *cluster.Cluster, args []string) ([]string, error) {
		return opened.Rekey(c.Context(), args[0])
	})
}

func clusterBackupCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "backup FILE --dir DIR", Args: takes(1, 1), Short: "Save the namespace, the queues and the jobs' history",
		Long: "Writes the masters' state to a new file, while the cluster goes on. It has no blocks.", Example: "  howdah cluster backup monday.zip --dir my-cluster",
	}
	dir := dirFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		opened, err := openCluster(dir)
		if err != nil {
			return err
		}
		return opened.Backup(c.Context(), args[0])
	}
	return c
}

const afterRestore = "The file system will start in safe mode. Look at it with fsck, and then: howdah dfsadmin -safemode leave\nThat deletes the blocks that were written after the backup."

func clusterRestoreCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "restore FILE --dir DIR", Args: takes(1, 1), Short: "Put a backup in place of the masters' state, in a cluster on this host that is down",
		Example: "  howdah cluster restore monday.zip --dir my-cluster",
	}
	dir := dirFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		_, err := changeCluster(dir, func(opened *cluster.Cluster) error { return opened.Restore(args[0]) })
		if err == nil {
			c.PrintErrln(afterRestore)
		}
		return err
	}
	return c
}

func clusterDoctorCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "doctor --dir DIR", Args: takes(0, 0), Short: "Look for what is wrong with a cluster's hosts and network",
		Long:    "Names blocked UDP, a low MTU, capped socket buffers, clock skew, certificates near expiry, failed disks and\nmissing blocks. It exits with 1 for a problem, and with 0 for a mere warning.",
		Example: "  howdah cluster doctor --dir my-cluster",
	}
	dir, asJSON := dirFlag(c), c.Flags().Bool("json", false, "print JSON")
	c.RunE = func(c *cobra.Command, _ []string) error {
		opened, err := openCluster(dir)
		if err != nil {
			return err
		}
		findings, err := opened.Doctor(c.Context())
		if err == nil && *asJSON {
			err = printJSON(c, map[string][]cluster.Finding{"findings": findings})
		} else if err == nil && len(findings) == 0 {
			fmt.Fprintln(c.OutOrStdout(), "Nothing is wrong.")
		}
		if slices.ContainsFunc(findings, func(f cluster.Finding) bool { return f.Problem }) {
			err = cmp.Or(err, failed(nil))
		}
		if !*asJSON {
			printFindings(c, findings)
		}
		return err
	}
	return c
}

// printFindings gives each problem a line, and each warning one for all the nodes that have it.
func printFindings(c *cobra.Command, findings []cluster.Finding) {
	warned := map[string][]string{}
	for _, f := range findings {
		if !f.Problem {
			warned[f.Text] = append(warned[f.Text], f.Node)
		}
	}
	for _, f := range findings {
		line, nodes := strings.TrimSpace(f.Node+" "+f.Text), warned[f.Text]
		switch {
		case f.Problem:
			fmt.Fprintln(c.OutOrStdout(), "PROBLEM ", line)
		case len(nodes) == 1:
			fmt.Fprintln(c.OutOrStdout(), "warning ", line)
		case nodes[0] == f.Node:
			fmt.Fprintf(c.OutOrStdout(), "warning  %s (also %s)\n", line, strings.Join(nodes[1:], ", "))
		}
	}
}
