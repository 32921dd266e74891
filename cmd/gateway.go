package cmd

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/real/gateway"
)

// dialCluster is for a command that has no use for local mode.
func dialCluster(c *cobra.Command, settings ...string) (*connect.Client, error) {
	options := connect.FromEnvironment()
	if options.Settings = settings; options.Cluster == "" && options.Credential == "" {
		return nil, errors.New("name a cluster with HOWDAH_CLUSTER or HOWDAH_CREDENTIAL")
	}
	return connect.Dial(c.Context(), options)
}

func gatewayCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "gateway [--hdfs ADDR] [--webhdfs ADDR]", Args: takes(0, 0), Short: "Serve the cluster to Hadoop's own clients",
		Long: "Serves hdfs:// and webhdfs:// until it is interrupted, and prints their URLs. With neither flag it serves both, on ports 8020 and 9870.\n" +
			"An address without a host is on loopback. Those protocols prove nobody's name, so it serves only your OS user, with your credential.",
		Example: "  howdah gateway --hdfs :8020 --webhdfs :9870\n  howdah gateway --hdfs 0.0.0.0:8020 --allow 172.17.0.0/16",
	}
	var options gateway.Options
	c.Flags().StringVar(&options.HDFS, "hdfs", "", "the `address` for Hadoop's RPC and data transfer")
	c.Flags().StringVar(&options.WebHDFS, "webhdfs", "", "the `address` for WebHDFS")
	c.Flags().BoolVar(&options.TrustUserNames, "trust-user-names", false, "serve anyone who can connect, as the user that they claim to be; only the superuser can")
	c.Flags().StringVar(&options.Allow, "allow", "", "also serve everyone in these `networks`, as you")
	c.Flags().StringVar(&options.Advertise, "advertise", "", "the `host` or host:port by which clients reach it through a mapped port or a name")
	settings := c.Flags().StringArray("set", nil, "a setting, as key=value")
	c.RunE = func(c *cobra.Command, _ []string) error {
		client, err := dialCluster(c, *settings...)
		if err != nil {
			return err
		}
		defer client.Close()
		if options.Off() {
			options.HDFS, options.WebHDFS = ":8020", ":9870"
		}
		g, err := gateway.Serve(gateway.Backend{
			Domain: client.Domain, Env: client.Env, Client: client.HDFS, Settings: client.Settings, User: client.User, Superuser: client.Superuser,
			Log: slog.New(slog.NewTextHandler(c.ErrOrStderr(), nil)),
		}, options)
		if err != nil {
			return err
		}
		defer g.Close()
		for _, url := range g.URLs() {
			fmt.Fprintln(c.OutOrStdout(), url)
		}
		<-c.Context().Done()
		return nil
	}
	return c
}
