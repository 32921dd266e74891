package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/web"
	"github.com/howdah/howdah/transport"
)

const (
	// certificateDays is the life of a certificate by default.
	certificateDays = 5 * 365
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
	for _, offset := range mathrand.Perm(lastPort - firstPort) {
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

func newMaster(number int, address string) host {
	return host{Name: fmt.Sprint("master-", number), Address: address, Rack: fmt.Sprint("/master-rack-", number), Roles: node.MasterRoles()}
}

func newWorker(number int, address string, racks int) host {
	return host{Name: fmt.Sprint("worker-", number), Address: address, Rack: fmt.Sprint("/rack-", (number-1)%racks+1), Roles: node.WorkerRoles()}
}

// racks returns each master's and each worker's, or fails if the shape cannot be.
func (s Shape) racks() (masters, workers []string, err error) {
	s.Masters, s.Workers = cmp.Or(s.Masters, 3), cmp.Or(s.Workers, 3)
	s.Racks = cmp.Or(s.Racks, min(2, s.Workers))
	if err := s.check(); err != nil {
		return nil, nil, err
	}
	for i := range s.Masters {
		masters = append(masters, newMaster(i+1, "").Rack)
	}
	for i := range s.Workers {
		workers = append(workers, newWorker(i+1, "", s.Racks).Rack)
	}
	return masters, workers, nil
}

// Create makes a cluster for this host in a folder that is empty or missing. It is given each master's rack and each worker's.
func Create(dir, superuser string, masters, workers []string, settings *config.Settings) (*Cluster, error) {
	addresses, err := freeAddresses(len(masters) + len(workers))
	if err = cmp.Or(CheckSettings(settings), err); err != nil {
		return nil, err
	}
	described := &charter{Superuser: superuser, Settings: settingsMap(settings)}
	for i, rack := range slices.Concat(masters, workers) {
		h := newMaster(i+1, addresses[i])
		if i >= len(masters) {
			h = newWorker(i+1-len(masters), addresses[i], 1)
		}
		h.Rack = rack
		described.add(h)
	}
	return found(dir, described, func(c *Cluster) error {
		for _, name := range described.Masters {
			if err := formatMaster(c.NodeDir(name), described, name, node.Groups(settings), node.Format); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *charter) add(h host) {
	if c.Nodes = append(c.Nodes, h); h.has(node.NameNode) {
		c.Masters = append(c.Masters, h.Name)
	}
}

// found fills a folder that is empty or missing, and leaves it empty if it fails.
func found(dir string, described *charter, finish func(*Cluster) error) (*Cluster, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = cmp.Or(checkEmpty(dir), os.MkdirAll(dir, 0o700))
	}
	if err != nil {
		return nil, err
	}
	locked, err := lock(dir)
	if err != nil {
		return nil, err
	}
	defer locked.Close()
	if err := checkEmpty(dir); err != nil { // another process may have just been here
		return nil, err
	}
	c := &Cluster{Dir: dir, charter: described}
	if err = c.fill(); err == nil {
		err = errors.Join(finish(c), real.SyncDir(filepath.Dir(dir)))
	}
	if err != nil {
		for _, h := range append(described.Nodes, host{Name: clusterFile}, host{Name: authorityFile}, host{Name: CredentialFile}, host{Name: metricsFile}) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, h.Name)))
		}
	}
	return c, err
}

func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if exists(filepath.Join(dir, clusterFile)) {
		return fmt.Errorf("%s already holds a cluster; to change its hosts, use cluster apply", dir)
	}
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && name != "lost+found" {
			return fmt.Errorf("%s is neither empty nor a cluster: it holds %s, and no %s", dir, name, clusterFile)
		}
	}
	return nil
}

func (c *Cluster) fill() error {
	authority, err := transport.NewAuthority(time.Now())
	if err != nil {
		return err
	}
	root, err := authority.PEM()
	token := rand.Text()
	if err = errors.Join(err, writeFile(filepath.Join(c.Dir, authorityFile), root), writeFile(filepath.Join(c.Dir, metricsFile), []byte(token+"\n"))); err != nil {
		return err
	}
	return c.revise(func(described *charter) error {
		described.Format, described.MetricsToken, described.CertificateDays = format, web.Digest(token), cmp.Or(described.CertificateDays, certificateDays)
		return nil
	})
}

// formatMaster gives some of a master's roles their first state. A role's folder appears only once it is whole.
func formatMaster(dir string, described *charter, name string, roles []node.Role, fill func(*env.Env, node.Config, node.Role) error) error {
	resolved, err := described.resolve(described.find(name))
	if err != nil {
		return err
	}
	machine, err := real.NewMachine(real.Options{})
	if err != nil {
		return err
	}
	for _, role := range roles {
		folder := filepath.Join(dir, string(role))
		draft := folder + ".draft"
		if err := errors.Join(os.RemoveAll(draft), os.Mkdir(draft, 0o700)); err != nil {
			return err
		}
		domain, e := machine.NewDomain(string(role), draft)
		if err := domain.Run(context.Background(), func() error { return fill(e, resolved, role) }); err != nil {
			return errors.Join(err, os.RemoveAll(draft))
		}
		if err := syscall.Rename(draft, folder); err != nil { // which replaces only an empty one
			return &fs.PathError{Op: "replace", Path: folder, Err: err}
		}
	}
	return markFounded(dir, resolved.Settings)
}
