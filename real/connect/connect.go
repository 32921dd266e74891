// Package connect gives a program a file system and a job runner: a cluster's if one is named, and
// otherwise local ones.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/local"
	"github.com/howdah/howdah/real/localfs"
	"github.com/howdah/howdah/transport"
)

// Options say what to connect to. With neither a cluster nor a credential, it is local mode.
type Options struct {
	// Cluster is a cluster's folder, and Credential a credential file. The default one is the folder's own.
	Cluster, Credential string
	// Settings, as key=value, go on top of the cluster's.
	Settings []string
	Jobs     mapreduce.Catalog
}

// FromEnvironment returns the options that HOWDAH_CLUSTER and HOWDAH_CREDENTIAL give.
func FromEnvironment() Options {
	return Options{Cluster: os.Getenv("HOWDAH_CLUSTER"), Credential: os.Getenv("HOWDAH_CREDENTIAL")}
}

// Client is for the task that Run starts, and the tasks that it spawns through Env.
type Client struct {
	mapreduce.Runner
	Env    *env.Env
	Domain *real.Domain
	// Local is the operating system's files. In local mode it is also what FileSystem returns.
	Local fs.FileSystem
	// HDFS is nil in local mode.
	HDFS *client.Client
}

// Run connects, calls use in a task that the end of ctx cancels, and disconnects.
func Run(ctx context.Context, options Options, use func(*Client) error) error {
	settings := config.Default()
	if err := settings.Apply(options.Settings...); err != nil {
		return err
	}
	masters, identity, err := options.credential()
	if err != nil {
		return err
	}
	machine, err := real.NewMachine(real.Options{Identity: identity})
	if err != nil {
		return err
	}
	defer machine.Close()
	domain, e := machine.NewDomain("client", ".")
	return domain.Run(ctx, func() error {
		c := &Client{Env: e, Domain: domain}
		if identity == nil {
			c.Runner = local.NewRunner(machine, domain, e, settings, options.Jobs)
			c.Local = c.FileSystem()
			return use(c)
		}
		remote := jobclient.NewCluster(e, client.Config{Masters: masters, Settings: settings, Home: "/user/" + identity.Principal().User}, options.Jobs)
		report, err := remote.HDFS.Report()
		if err != nil {
			return err
		}
		if err := cmp.Or(settings.Apply(report.Settings...), settings.Apply(options.Settings...), cluster.CheckSettings(settings)); err != nil {
			return err
		}
		c.Runner, c.HDFS, c.Local = remote, remote.HDFS, localfs.New(domain)
		return use(c)
	})
}

func (o Options) credential() (topology.Masters, *transport.Identity, error) {
	if o.Cluster != "" {
		c, err := cluster.Open(o.Cluster)
		if err != nil {
			return nil, nil, err
		}
		if _, masters, err := c.Processes(); err == nil && masters == 0 {
			return nil, nil, fmt.Errorf("the cluster is not running; start it with: howdah cluster up --dir %s", o.Cluster)
		}
		o.Credential = cmp.Or(o.Credential, filepath.Join(o.Cluster, cluster.CredentialFile))
	}
	if o.Credential == "" {
		return nil, nil, nil
	}
	return cluster.ReadCredential(o.Credential)
}
