package cluster

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/gateway"
	"github.com/howdah/howdah/transport"
)

// serveGateway starts a worker's, if the settings ask for one. It is a client with a user's credential, since a worker's own opens no file.
func (r *running) serveGateway() (stop func(), err error) {
	settings := r.config.Settings
	options := gateway.Options{HDFS: settings.GatewayHDFS, WebHDFS: settings.GatewayWeb, Allow: settings.GatewayAllow, TrustUserNames: settings.GatewayTrusts, Worker: true}
	if stop = func() {}; options.Off() || !slices.Contains(r.config.Roles, node.DataNode) {
		return stop, nil
	}
	file := settings.GatewayCredential
	if file == "" && r.papers.Load().charter.Deployed {
		return stop, errors.New("gateway.credential: a worker's gateway needs the file of the user whom it acts as")
	} else if file == "" {
		file = filepath.Join("..", CredentialFile)
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(r.folder.Dir, file)
	}
	_, identity, err := ReadCredential(file)
	if err != nil {
		return stop, fmt.Errorf("gateway.credential: %w", err)
	}
	machine, err := real.NewMachine(real.Options{Identity: identity, Lanes: transport.Lanes{NoUnix: settings.SameHost != "unix"}})
	if err != nil {
		return stop, err
	}
	user := identity.Principal().User
	backend := gateway.Backend{Settings: settings, User: user, Superuser: r.config.Superuser, Log: r.log.With("daemon", "gateway")}
	backend.Domain, backend.Env = machine.NewDomain("gateway", r.folder.Dir)
	backend.Client = client.New(backend.Env, client.Config{
		Masters: r.config.Masters, Settings: settings, Home: fs.Homes + "/" + user, Place: topology.Place{Node: r.config.Self.Name, Rack: r.config.Rack},
	})
	options.Names = []string{r.config.Self.Address}
	g, err := gateway.Serve(backend, options)
	if err != nil {
		return stop, errors.Join(fmt.Errorf("gateway: %w", err), machine.Close())
	}
	r.config.Gateway, r.fixed.Gateways = g.HDFS, g.URLs()
	return func() {
		g.Close()
		_ = machine.Close() // its peers find out in any case
	}, nil
}
