package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/health"
)

// mostMasters bounds the masters of a cluster. Each one more slows every change.
const mostMasters = 7

const addInstead = "add the host to its file of hosts, and run cluster apply"

// serving refuses a cluster on this host that can have no leader.
func (c *Cluster) serving() error {
	if _, running, err := c.Processes(); err != nil {
		return err
	} else if !c.Deployed() && 2*running <= c.shape().Masters {
		return fmt.Errorf("too few masters are running; first: howdah cluster up --dir %s", c.Dir)
	}
	return nil
}

// freeAddress returns one that no node has, not even one that is down.
func (c *Cluster) freeAddress() (string, error) {
	addresses, err := freeAddresses(len(c.charter.Nodes) + 1)
	if err != nil {
		return "", err
	}
	return slices.DeleteFunc(addresses, func(address string) bool {
		return slices.ContainsFunc(c.charter.Nodes, func(n host) bool { return n.Address == address })
	})[0], nil
}

// addLocal describes one more node on this host, and has the others learn of it.
func (c *Cluster) addLocal(ctx context.Context, describe func(address string) host) error {
	if err := errors.Join(c.local(addInstead), c.serving()); err != nil {
		return err
	}
	address, err := c.freeAddress()
	if err != nil {
		return err
	}
	if _, err := c.amend(ctx, func(described *charter) error {
		described.add(describe(address))
		return described.checkMasters()
	}); err != nil {
		return err
	}
	if err := c.operate(ctx, func(o *operator) error {
		_, err := o.roll(func(n *health.Node) bool { return n.Stale }, func(string) {})
		return err
	}); err != nil {
		return err
	}
	_, err = c.startAll(ctx)
	return err
}

func (c *charter) checkMasters() error {
	if len(c.masters().Present()) > mostMasters || len(c.Masters) > topology.MaxMasters {
		return fmt.Errorf("a cluster has at most %d masters at a time, and %d in its life", mostMasters, topology.MaxMasters)
	}
	return nil
}

// AddWorker starts one more worker, by default in the next rack.
func (c *Cluster) AddWorker(ctx context.Context, rack string) error {
	shape := c.shape()
	if shape.Workers == maxWorkers {
		return fmt.Errorf("a cluster on one host has at most %d workers", maxWorkers)
	}
	removed := slices.DeleteFunc(slices.Clone(c.charter.Removed), func(name string) bool { return !strings.HasPrefix(name, "worker-") })
	return c.addLocal(ctx, func(address string) host {
		h := newWorker(shape.Workers+len(removed)+1, address, shape.Racks)
		if rack != "" {
			h.Rack = path.Join("/", rack)
		}
		return h
	})
}

// AddMaster starts one more master, and returns once it votes. The other nodes learn of it by being
// restarted, one at a time.
func (c *Cluster) AddMaster(ctx context.Context) error {
	position := len(c.charter.Masters)
	if err := c.addLocal(ctx, func(address string) host { return newMaster(position+1, address) }); err != nil {
		return err
	}
	return c.operate(ctx, func(o *operator) error { return o.setSeat(&consensus.Seat{Position: uint32(position), Taken: true}) })
}

func (o *operator) setSeat(seat *consensus.Seat) error {
	for _, role := range node.Groups(o.charter.shared()) {
		if _, err := consensus.SetSeat.Call(consensus.NewClient(o.Env, string(role), o.Masters(), config.Default()), seat); err != nil {
			return err
		}
	}
	return nil
}

// Remove takes a node out for good: a worker once its blocks are elsewhere, and a master once the
// others have voted it out. Its certificate is revoked, it stops, and its folder here is kept as NAME.removed.
func (c *Cluster) Remove(ctx context.Context, name string) error {
	found := c.charter.find(name)
	if found == nil {
		return fmt.Errorf("the cluster has no node %q", name)
	} else if err := c.serving(); err != nil {
		return err
	}
	leaver, position := *found, slices.Index(c.charter.Masters, name)
	if leaver.has(node.DataNode) && !slices.ContainsFunc(c.charter.Nodes, func(h host) bool { return h.Name != name && h.has(node.DataNode) }) {
		return errors.New("the only worker cannot be removed")
	}
	if err := c.operate(ctx, func(o *operator) (err error) {
		if o.locate(); leaver.has(node.DataNode) {
			err = o.decommission(name)
		}
		if err == nil && position >= 0 {
			err = o.setSeat(&consensus.Seat{Position: uint32(position)})
		}
		if err == nil {
			err = o.dismiss(leaver)
		}
		return err
	}); err != nil {
		return err
	} else if c.Deployed() {
		if pid, err := holder(c.NodeDir(name)); pid != 0 || err != nil {
			return nil // it ran from this very folder, and is stopping
		}
	} else if err := c.stop([]host{leaver}); err != nil {
		return err
	}
	if err := os.Rename(c.NodeDir(name), c.NodeDir(name)+".removed"); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, real.SyncDir(c.Dir))
	}
	return nil
}

// dismiss has the leaver told too, so that it stops. Blocks.
func (o *operator) dismiss(leaver host) error {
	_, _ = o.health(leaver) // which opens a connection while its certificate is still good
	if err := o.revise(func(described *charter) error {
		described.Nodes = slices.DeleteFunc(described.Nodes, func(h host) bool { return h.Name == leaver.Name })
		if i := slices.Index(described.Masters, leaver.Name); i >= 0 {
			described.Masters[i] = ""
		}
		described.Removed = append(described.Removed, leaver.Name)
		described.revoke(leaver.Name)
		return nil
	}); err != nil {
		return err
	}
	_, err := o.publish(leaver)
	return err
}

func (o *operator) decommission(name string) error {
	report, err := o.leaders.HDFS.Report()
	is := func(service func(hdfs.Service) bool) bool {
		return slices.ContainsFunc(report.GetNodes(), func(n *hdfs.NodeReport) bool { return n.Host.Name == name && service(n.Service) })
	}
	if err != nil || !is(func(hdfs.Service) bool { return true }) { // one that never started has nothing
		return err
	}
	err = o.leaders.HDFS.SetService(&hdfs.ServiceRequest{Nodes: []string{name}, Service: hdfs.Service_DECOMMISSIONING})
	for ; err == nil; err = o.Sleep(200 * time.Millisecond) {
		report, _ = o.leaders.HDFS.Report() // the decommission goes on through an election
		if is(func(s hdfs.Service) bool { return s == hdfs.Service_DECOMMISSIONED }) {
			break
		}
	}
	return err
}
