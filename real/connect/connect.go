// Package connect gives a program a file system and a job runner: a cluster's if one is named, and
// otherwise local ones.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/core/yarn/application"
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
	// Aliases are hosts, with or without a port, that stand for the cluster in a path that is typed.
	Aliases []string
	// Settings, as key=value, go on top of the cluster's.
	Settings []string
	// Jobs are the program's own, besides the built-in ones. On a cluster they run in a copy of its binary.
	Jobs mapreduce.Catalog
	// Applications are likewise its own.
	Applications application.Catalog
}

// FromEnvironment returns the options that HOWDAH_CLUSTER and HOWDAH_CREDENTIAL give.
func FromEnvironment() Options {
	return Options{Cluster: os.Getenv("HOWDAH_CLUSTER"), Credential: os.Getenv("HOWDAH_CREDENTIAL")}
}

// Client is for the tasks of its Domain.
type Client struct {
	mapreduce.Runner
	Env    *env.Env
	Domain *real.Domain
	// Settings are the cluster's, with the options' on top.
	Settings *config.Settings
	// Local is the operating system's files. In local mode it is also what FileSystem returns.
	Local fs.FileSystem
	// Cluster and HDFS are nil in local mode.
	Cluster *jobclient.Cluster
	HDFS    *client.Client
	Masters topology.Masters
	Aliases []string
	// User is the credential's, and Superuser the cluster's.
	User, Superuser string

	machine *real.Machine
	config  client.Config
}

// Run connects, calls use in a task that the end of ctx cancels, and disconnects.
func Run(ctx context.Context, options Options, use func(*Client) error) error {
	c, err := Dial(ctx, options)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Domain.Run(ctx, func() error { return use(c) })
}

// Dial connects. The caller uses the client through Domain.Run, and closes it.
func Dial(ctx context.Context, options Options) (*Client, error) {
	settings, asked := config.Default(), config.Default()
	asked.Bulk = "tcp" // a client takes the lanes that are offered, unless it is told not to
	if err := cmp.Or(settings.Apply(options.Settings...), asked.Apply(options.Settings...)); err != nil {
		return nil, err
	}
	masters, identity, err := options.credential()
	if err != nil {
		return nil, err
	}
	machine, err := real.NewMachine(real.Options{Identity: identity, Lanes: transport.Lanes{NoUnix: asked.SameHost != "unix", NoTCP: asked.Bulk != "tcp"}})
	if err != nil {
		return nil, err
	}
	c := &Client{Settings: settings, Masters: masters, Aliases: options.Aliases, machine: machine}
	if c.Domain, c.Env = machine.NewDomain("client", "."); identity == nil {
		c.Runner = local.NewRunner(machine, c.Domain, c.Env, settings, node.Jobs(options.Jobs), nil)
		c.Local = c.FileSystem()
		return c, nil
	}
	c.config = client.Config{Masters: masters, Settings: settings, Home: fs.Homes + "/" + identity.Principal().User}
	remote := jobclient.NewCluster(c.Env, c.config, node.Jobs(options.Jobs))
	c.Runner, c.Cluster, c.HDFS, c.Local, c.User = remote, remote, remote.HDFS, localfs.New(c.Domain), identity.Principal().User
	remote.Everywhere().Local = c.Local
	remote.Ship(func(spec *wire.JobSpec) (*mapreduce.File, error) {
		if spec.Master == nil && options.Jobs[spec.Name] == nil || spec.Master != nil && options.Applications[spec.Name].Master == nil {
			return nil, nil
		}
		binary, err := real.OwnBinary()
		return &mapreduce.File{Path: binary, System: c.Local}, err
	})
	if err := c.Domain.Run(ctx, func() error { return c.adoptSettings(options.Settings) }); err != nil {
		return nil, errors.Join(err, machine.Close())
	}
	return c, nil
}

func (c *Client) adoptSettings(own []string) error {
	report, err := hdfs.Report.Call(c.HDFS.NameNode("/"), &hdfs.ReportRequest{})
	if err != nil {
		return err
	}
	if c.Superuser = report.Superuser; c.Settings.Bulk == "tcp" && !slices.Contains(report.Settings, "transport.bulk=tcp") {
		return errors.New("transport.bulk: the cluster does not offer tcp; start it with --set transport.bulk=tcp")
	}
	if i := slices.IndexFunc(report.Settings, func(s string) bool { return strings.HasPrefix(s, "fs.trash.interval=") }); i >= 0 {
		own = append(slices.Clone(own), report.Settings[i]) // as in Hadoop, a client cannot turn off the cluster's trash
	}
	err = c.Settings.Apply(append([]string{config.MountsKey + "="}, report.Settings...)...)
	mounts := c.Settings.Mounts
	if err = cmp.Or(err, c.Settings.Apply(own...)); err == nil && !slices.Equal(mounts, c.Settings.Mounts) {
		err = fmt.Errorf("%s is the cluster's to say; see howdah cluster add namespace", config.MountsKey)
	}
	return cmp.Or(err, cluster.CheckClientSettings(c.Settings))
}

// Here returns a runner of the built-in jobs in this process, whose tasks can use both this host's files and the cluster's.
func (c *Client) Here() mapreduce.Runner {
	if c.Cluster == nil {
		return c.Runner
	}
	return local.NewRunner(c.machine, c.Domain, c.Env, c.Settings, node.Jobs(nil), &c.config)
}

// Machine returns what the client's domain runs on.
func (c *Client) Machine() *real.Machine { return c.machine }

// Close disconnects.
func (c *Client) Close() error { return c.machine.Close() }

func (o Options) credential() (topology.Masters, *transport.Identity, error) {
	if o.Cluster != "" {
		c, err := cluster.Open(o.Cluster)
		if err != nil {
			return nil, nil, err
		}
		if _, masters, err := c.Processes(); err == nil && masters == 0 && !c.Deployed() {
			return nil, nil, fmt.Errorf("the cluster is not running; start it with: howdah cluster up --dir %s", o.Cluster)
		}
		o.Credential = cmp.Or(o.Credential, filepath.Join(o.Cluster, cluster.CredentialFile))
	}
	if o.Credential == "" {
		return nil, nil, nil
	}
	masters, identity, err := cluster.ReadCredential(o.Credential)
	if err == nil && time.Now().After(identity.Expires()) {
		err = fmt.Errorf("the credential in %s expired on %s", o.Credential, identity.Expires().Local().Format(time.DateTime))
	}
	return masters, identity, err
}
