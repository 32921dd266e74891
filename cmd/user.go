package cmd

import (
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/cluster"
)

func userCommand() *cobra.Command {
	return group("user", "Issue and revoke credentials, and put users in groups", "  howdah user add ann --out ann.yaml", userAddCommand(), userGroupsCommand(), userRevokeCommand())
}

func userAddCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "add NAME --out FILE", Args: takes(1, 1), Short: "Issue a credential, and make the user's home",
		Example: "  howdah user add ann --out ann.yaml --groups staff,sales\n  HOWDAH_CREDENTIAL=ann.yaml howdah dfs -ls /",
	}
	dir, out, groups := dirFlag(c), c.Flags().String("out", "", "the new credential `file`"), c.Flags().StringSlice("groups", nil, "the user's groups")
	days := c.Flags().Uint16("days", 0, "how long it is good for (default as long as a node's certificate)")
	c.RunE = func(c *cobra.Command, args []string) error {
		if *out == "" {
			return errors.New("name the credential's file with --out")
		} else if c.Flags().Changed("days") && *days == 0 {
			return errors.New("--days must be at least 1")
		}
		opened, err := openCluster(dir)
		if err != nil {
			return err
		}
		if err := opened.AddUser(c.Context(), args[0], *groups, time.Duration(*days)*24*time.Hour, *out); err != nil {
			return err
		}
		if err := opened.MakeHome(c.Context(), args[0]); err != nil {
			c.PrintErrf("The credential is issued, but the user's home could not be made: %s\n", oneLine(err))
		}
		return nil
	}
	return c
}

func userGroupsCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "groups NAME [GROUP...]", Args: takes(1, math.MaxInt), Short: "Replace a user's groups", Example: "  howdah user groups ann staff supergroup",
		Long: "Replaces a user's groups, at once. The members of supergroup may do with files all that the superuser may.",
	}
	dir := dirFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		opened, err := openCluster(dir)
		if err != nil {
			return err
		}
		return opened.SetGroups(c.Context(), args[0], args[1:])
	}
	return c
}

func userRevokeCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "revoke NAME", Args: takes(1, 1), Short: "Void all of a user's credentials", Example: "  howdah user revoke ann",
		Long: "Voids every credential that the user has been issued so far, closes their connections and kills their jobs.\nTheir files stay, and user add issues a new one.",
	}
	return amends(c, func(opened *cluster.Cluster, args []string) ([]string, error) {
		return opened.Revoke(c.Context(), args[0])
	})
}
