package cmd

import (
	"crypto/rand"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/real/health"
	"github.com/howdah/howdah/real/web"
)

func webCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "web", Args: takes(0, 0), Short: "Serve the cluster's pages here, with your own rights",
		Example: "  HOWDAH_CREDENTIAL=ann.yaml howdah web",
	}
	address := c.Flags().String("address", "127.0.0.1:0", "where to listen")
	c.RunE = func(c *cobra.Command, _ []string) error {
		client, err := dialCluster(c)
		if err != nil {
			return err
		}
		defer client.Close()

		site := web.Site{Token: rand.Text(), Masters: client.Masters, Leaders: health.NewLeaders(client.Machine(), client.Masters, client.Settings.Mounts, "")}
		server, err := site.Serve(*address, "none")
		if err != nil {
			return err
		}
		defer server.Close()
		fmt.Fprintln(c.OutOrStdout(), "The pages are at", server.URL)
		<-c.Context().Done()
		return nil
	}
	return c
}
