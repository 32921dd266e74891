package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/transport"
)

const (
	// maxWorkers bounds the processes of a cluster on one host.
	maxWorkers = 256
	// A node keeps its port for good, so it is below those that the system hands to clients.
	firstPort, lastPort = 20000, 32000
)

// Shape is how many nodes a cluster has. A zero field takes the default, or what an existing cluster has.
type Shape struct {
	Masters, Workers, Racks int
}

func (s Shape) check() error {
	switch {
	case s.Masters != 1 && s.Masters != 3 && s.Masters != 5:
		return fmt.Errorf("a cluster has 1, 3 or 5 masters, not %d", s.Masters)
	case s.Workers < 1 || s.Workers > maxWorkers:
		return fmt.Errorf("a cluster on one host has from 1 to %d workers, not %d", maxWorkers, s.Workers)
	case s.Racks < 1 || s.Racks > s.Workers:
		return fmt.Errorf("%d workers cannot fill %d racks", s.Workers, s.Racks)
	}
	return nil
}

func userName() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return strconv.Itoa(os.Getuid())
}

// freeAddresses returns loopback addresses that nothing listens on.
func freeAddresses(n int) (addresses []string, err error) {
	for _, offset := range rand.Perm(lastPort - firstPort) {
		var socket *net.UDPConn
		if socket, err = net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: firstPort + offset}); err != nil {
			continue
		}
		address := socket.LocalAddr().String()
		beside, taken := net.Listen("tcp", address)
		if err = socket.Close(); taken != nil {
			continue
		}
		if addresses, err = append(addresses, address), errors.Join(err, beside.Close()); len(addresses) == n {
			return addresses, err
		}
	}
	return nil, fmt.Errorf("finding free ports: %w", err)
}

func newMaster(number int, address string) member {
	return member{fmt.Sprint("master-", number), address, fmt.Sprint("/master-rack-", number), node.MasterRoles()}
}

func newWorker(number int, address string, racks int) member {
	return member{fmt.Sprint("worker-", number), address, fmt.Sprint("/rack-", (number-1)%racks+1), node.WorkerRoles()}
}

func plan(shape Shape, settings *config.Settings) ([]*nodeConfig, error) {
	addresses, err := freeAddresses(shape.Masters + shape.Workers)
	var (
		nodes   []*nodeConfig
		masters []peer
	)
	for i, address := range addresses {
		n := newMaster(i+1, address)
		if w := i - shape.Masters; w < 0 {
			masters = append(masters, peer{n.Name, n.Address})
		} else {
			n = newWorker(w+1, address, shape.Racks)
		}
		nodes = append(nodes, &nodeConfig{Format: format, Member: n, Superuser: userName(), Settings: settingsMap(settings)})
	}
	for _, n := range nodes {
		n.Masters = masters
	}
	return nodes, err
}

// create fills an empty folder, and empties it again if it fails.
func create(dir string, shape Shape, settings *config.Settings) (err error) {
	nodes, err := plan(shape, settings)
	if err != nil {
		return err
	}
	m := &manifest{Format: format}
	defer func() {
		if err != nil {
			for _, n := range append(m.Nodes, member{Name: authorityFile}, member{Name: CredentialFile}) {
				err = errors.Join(err, os.RemoveAll(filepath.Join(dir, n.Name)))
			}
		}
	}()
	authority, err := transport.NewAuthority(time.Now())
	if err != nil {
		return err
	}
	for _, n := range nodes {
		m.Nodes = append(m.Nodes, n.Member)
		folder := filepath.Join(dir, n.Member.Name)
		if err := provision(folder, n, authority); err != nil {
			return err
		}
		if err := formatRoles(folder, n); err != nil {
			return err
		}
	}
	superuser, err := issue(authority, env.Principal{Kind: env.User, Name: nodes[0].Superuser, User: nodes[0].Superuser})
	if err != nil {
		return err
	}
	root, err := authority.PEM()
	if err != nil {
		return err
	}
	if err := errors.Join(
		writeFile(filepath.Join(dir, authorityFile), root),
		writeYAML(filepath.Join(dir, CredentialFile), &credential{format, nodes[0].Masters, string(superuser)}),
		real.SyncDir(filepath.Dir(dir)),
	); err != nil {
		return err
	}
	return writeYAML(filepath.Join(dir, clusterFile), m)
}

func issue(authority *transport.Identity, p env.Principal) ([]byte, error) {
	id, err := authority.Issue(p, time.Now())
	if err != nil {
		return nil, err
	}
	return id.PEM()
}

// provision gives a node its folder, its key and its configuration.
func provision(dir string, n *nodeConfig, authority *transport.Identity) error {
	resolved, err := n.resolve()
	if err != nil {
		return err
	}
	identity, err := issue(authority, resolved.Principal())
	if err = errors.Join(err, os.MkdirAll(dir, 0o700), real.SyncDir(filepath.Dir(dir))); err == nil {
		err = writeFile(filepath.Join(dir, identityFile), identity)
	}
	if err != nil {
		return err
	}
	return writeYAML(filepath.Join(dir, nodeFile), n)
}

// reprovision replaces a node's folder that was lost. Nothing is formatted: its daemons find that
// they have no data, and are given it by the others.
func (c *Cluster) reprovision(n *nodeConfig) error {
	authority, err := c.authority()
	if err != nil {
		return err
	}
	return provision(c.nodeDir(n.Member), n, authority)
}

func (c *Cluster) authority() (*transport.Identity, error) {
	pem, err := os.ReadFile(filepath.Join(c.Dir, authorityFile))
	if err != nil {
		return nil, err
	}
	authority, err := transport.ParseIdentity(pem)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(c.Dir, authorityFile), err)
	}
	return authority, nil
}

// formatRoles prepares a node's daemons for a new cluster.
func formatRoles(dir string, n *nodeConfig) error {
	resolved, err := n.resolve()
	if err != nil {
		return err
	}
	machine, err := real.NewMachine(real.Options{})
	if err != nil {
		return err
	}
	for _, role := range resolved.Roles {
		folder := filepath.Join(dir, string(role))
		if err := os.Mkdir(folder, 0o700); err != nil {
			return err
		}
		domain, e := machine.NewDomain(string(role), folder)
		if err := domain.Run(context.Background(), func() error { return node.Format(e, resolved, role) }); err != nil {
			return err
		}
	}
	return real.SyncDir(dir)
}
