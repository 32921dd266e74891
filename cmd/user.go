package cmd

import (
	"errors"

	"github.com/spf13/cobra"
)

func userCommand() *cobra.Command {
	return group("user", "Issue credentials, and put users in groups", "  howdah user add ann --out ann.yaml", userAddCommand(), userGroupsCommand())
}

func userAddCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "add NAME --out FILE", Args: takes(1, 1), Short: "Issue a credential",
		Example: "  howdah user add ann --out ann.yaml --groups staff,sales\n  HOWDAH_CREDENTIAL=ann.yaml howdah dfs -ls /",
	}
	dir, out, groups := dirFlag(c), c.Flags().String("out", "", "the new credential `file`"), c.Flags().StringSlice("groups", nil, "the user's groups")
	c.RunE = func(c *cobra.Command, args []string) error {
		if *out == "" {
			return errors.New("name the credential's file with --out")
		}
		opened, err := openCluster(dir)
		if err != nil {
			return err
		}
		return opened.AddUser(c.Context(), args[0], *groups, *out)
	}
	return c
}

func userGroupsCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "groups NAME [GROUP...]", Args: takes(1, 1025), Short: "Replace a user's groups", Example: "  howdah user groups ann staff supergroup",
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
