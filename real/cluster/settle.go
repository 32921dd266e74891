package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/yarn/nodemanager"
	"github.com/howdah/howdah/real"
)

// How a node settles on its host: its folder's modes, its address, its disks, its size and its tasks' users.

// offeredPercent of a host's memory goes to containers.
const offeredPercent = 80

// guardFolder takes from others whatever access a copy to this host has given them.
func (r *running) guardFolder() error {
	names := []string{r.folder.identity(), filepath.Join(r.folder.Dir, logFile), filepath.Join(r.folder.Dir, auditFile)}
	for _, role := range r.config.Daemons() {
		names = append(names, filepath.Join(r.folder.Dir, string(role)))
	}
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil || info.Mode()&0o007 == 0 {
			continue
		} else if err := os.Chmod(name, info.Mode()&0o700); err != nil {
			return fmt.Errorf("every user of this host can read %s, and that cannot be changed from here: %w", name, errors.Unwrap(err))
		}
	}
	return nil
}

func (r *running) findAddress(given string) error {
	self := &r.config.Self
	name, port, err := net.SplitHostPort(self.Address)
	switch {
	case err != nil:
		return err
	case given != "" && slices.Contains(r.config.Roles, node.NameNode):
		return errors.New("a master's address is known to every node, so change it with cluster apply, or give it a name that DNS keeps up to date")
	case given != "":
		self.Address, err = withPort(given, port)
	case name == "":
		r.finds = true
		if self.Address = r.routedAddress(); self.Address == "" {
			err = errors.New("this host has no route to any master, so it cannot tell its own address")
		}
	}
	return err
}

// routedAddress returns the one from which this host reaches the masters, or nothing. It sends no packet.
func (r *running) routedAddress() string {
	_, port, _ := net.SplitHostPort(r.papers.Load().self().Address) // it has been checked
	for _, master := range r.config.Masters.Present() {
		if conn, err := net.Dial("udp", master.Address); err == nil {
			defer conn.Close()
			return net.JoinHostPort(conn.LocalAddr().(*net.UDPAddr).IP.String(), port)
		}
	}
	return ""
}

// moved reports whether the host has lost the address that the node found, and has another.
func (r *running) moved() bool {
	if !r.finds || r.papers.Load().self() == nil {
		return false
	}
	own, _ := net.InterfaceAddrs() // without them it goes by the route
	was, _, _ := net.SplitHostPort(r.config.Self.Address)
	if slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), was+"/") }) {
		return false
	}
	now := r.routedAddress()
	return now != "" && now != r.config.Self.Address
}

func (r *running) prepareWorker(ctx context.Context) (*real.Separation, error) {
	p, settings := r.papers.Load(), r.config.Settings
	for _, path := range p.self().Disks {
		if err := r.linkDisk(path); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(r.config.Roles, node.TaskTracker) {
		return nil, nil
	}
	if stated := p.charter.stated(p.self()); settings.DetectHardware {
		cores, memory := real.Capacity()
		if stated["yarn.nodemanager.resource.cpu-vcores"] == "" {
			settings.NodeCores = cores
		}
		if stated["yarn.nodemanager.resource.memory-mb"] == "" && memory > 0 {
			settings.NodeMemory = max(memory/100*offeredPercent>>20, 1) << 20
		}
	}
	r.fixed.Cores, r.fixed.Memory, settings.NodeGPUs = settings.NodeCores, settings.NodeMemory, findGPUs(ctx, r.folder.Dir, r.config, r.log)
	var separation *real.Separation
	err := errors.New("yarn.nodemanager.separate-tasks is off")
	if settings.SeparateTasks {
		variables := strings.Fields(strings.ReplaceAll(settings.PassedVariables, ",", " "))
		separation, err = real.Separate(r.folder.Dir, filepath.Join(string(node.TaskTracker), nodemanager.AppsDir), variables)
	}
	if err != nil {
		r.config.Exposed, r.fixed.Exposed = true, err.Error()
		r.log.Info("runs tasks as its own user, so only the superuser and trusted users may submit", "cause", err)
	}
	return separation, nil
}

// linkDisk gives the DataNode a folder of its own on a disk. One that is missing counts as failed.
func (r *running) linkDisk(path string) error {
	own, folder := filepath.Join(path, "howdah-"+r.config.Self.Name), filepath.Join(r.folder.Dir, string(node.DataNode))
	if err := os.Mkdir(own, 0o700); err == nil {
		_ = real.SyncDir(path) // a disk that fails here fails the DataNode's own check
	} else if !errors.Is(err, fs.ErrExist) {
		r.log.Warn("cannot use a disk", "error", err)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	} else if err := os.Symlink(own, filepath.Join(folder, diskName(path))); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
