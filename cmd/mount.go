package cmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/real/dfs"
	"github.com/howdah/howdah/real/mount"
)

func mountCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "mount DIR", Args: takes(1, 1), Short: "Show the cluster's files in a directory, through FUSE",
		Long:    "Runs until it is interrupted or the directory is unmounted. Only your OS user can use it. A file is written only at its end.",
		Example: "  mkdir hdfs && howdah mount hdfs",
	}
	top := c.Flags().String("path", "/", "the cluster's `directory` to show")
	settings := c.Flags().StringArray("set", nil, "a setting, as key=value")
	c.RunE = func(c *cobra.Command, args []string) error {
		if runtime.GOOS != "linux" {
			return errors.New("mount needs Linux; use howdah dfs, or howdah gateway")
		}
		options := connect.FromEnvironment()
		options.Settings = append([]string{"fs.permissions.umask-mode=0"}, *settings...)
		client, err := dfs.Connect(c.Context(), options)
		if err != nil {
			return err
		}
		defer client.Close()
		server, err := mount.Mount(client, *top, args[0], slog.New(slog.NewTextHandler(c.ErrOrStderr(), nil)))
		if err != nil {
			return fmt.Errorf("cannot mount %s: %w", args[0], err)
		}
		fmt.Fprintln(c.OutOrStdout(), "Mounted on", args[0])
		defer context.AfterFunc(c.Context(), func() {
			for tries := 0; server.Unmount() != nil; tries++ {
				if time.Sleep(time.Second); tries == 0 {
					c.PrintErrln(args[0], "is in use, and is unmounted once it is not")
				}
			}
		})()
		server.Wait()
		return nil
	}
	return c
}
