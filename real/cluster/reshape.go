package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"
)

// mostMasters bounds the masters of a cluster. Each one more slows every change.
const mostMasters = 7

// reshaping locks a running cluster's folder for a change, which is given a node's configuration as a model.
func reshaping(dir string, change func(*Cluster, *nodeConfig) error) (*Cluster, error) {
	if _, err := Open(dir); err != nil {
		return nil, err
	}
	locked, err := lock(dir)
	if err != nil {
		return nil, err
	}
	defer locked.Close()
	c, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if _, running, err := c.Processes(); err != nil {
		return nil, err
	} else if 2*running <= c.shape().Masters {
		return nil, fmt.Errorf("too few masters are running; first: howdah cluster up --dir %s", dir)
	}
	var model *nodeConfig
	for _, n := range c.nodes {
		if model, err = readYAML[nodeConfig](filepath.Join(c.nodeDir(n), nodeFile)); err == nil {
			return c, change(c, model)
		}
	}
	return nil, err
}

// named returns how many nodes have ever had a role.
func (c *Cluster) named(role node.Role) int {
	return len(slices.DeleteFunc(slices.Concat(c.nodes, c.removed), func(n member) bool { return !n.has(role) }))
}

func (c *Cluster) save() error {
	return writeYAML(filepath.Join(c.Dir, clusterFile), &manifest{format, c.nodes, c.removed})
}

// freeAddress returns one that no node has, not even one that is down.
func (c *Cluster) freeAddress() (string, error) {
	addresses, err := freeAddresses(len(c.nodes) + 1)
	if err != nil {
		return "", err
	}
	return slices.DeleteFunc(addresses, func(address string) bool {
		return slices.ContainsFunc(c.nodes, func(n member) bool { return n.Address == address })
	})[0], nil
}

// AddWorker starts one more worker, by default in the next rack.
func AddWorker(ctx context.Context, dir, rack string) (*Cluster, error) {
	return reshaping(dir, func(c *Cluster, model *nodeConfig) error {
		shape := c.shape()
		if shape.Workers == maxWorkers {
			return fmt.Errorf("a cluster on one host has at most %d workers", maxWorkers)
		}
		address, err := c.freeAddress()
		if err != nil {
			return err
		}
		if model.Member = newWorker(c.named(node.DataNode)+1, address, shape.Racks); rack != "" {
			model.Member.Rack = path.Join("/", rack)
		}
		if err := c.admit(model); err != nil {
			return err
		}
		_, err = c.startAll(ctx)
		return err
	})
}

func (c *Cluster) admit(n *nodeConfig) error {
	if err := c.reprovision(n); err != nil {
		return err
	}
	c.nodes = append(c.nodes, n.Member)
	return c.save()
}

// AddMaster starts one more master, and returns once it votes. The other nodes learn of it by being
// restarted, one at a time.
func AddMaster(ctx context.Context, dir string) (*Cluster, error) {
	return reshaping(dir, func(c *Cluster, model *nodeConfig) error {
		position, others := c.named(node.NameNode), slices.Clone(c.nodes)
		if c.shape().Masters == mostMasters || position == topology.MaxMasters {
			return fmt.Errorf("a cluster has at most %d masters at a time, and %d in its life", mostMasters, topology.MaxMasters)
		}
		address, err := c.freeAddress()
		if err != nil {
			return err
		}
		model.Member = newMaster(position+1, address)
		model.Masters = append(model.Masters[:position], peer{model.Member.Name, address})
		if err := c.announce(model.Masters); err != nil {
			return err
		}
		for _, n := range others {
			if err := c.stop([]member{n}); err != nil {
				return err
			}
			if _, err := c.startAll(ctx); err != nil {
				return err
			}
		}
		if err := c.admit(model); err != nil {
			return err
		}
		if _, err := c.startAll(ctx); err != nil {
			return err
		}
		return c.setSeat(ctx, model.Masters, &consensus.Seat{Position: uint32(position), Taken: true})
	})
}

// announce writes the masters into every node's configuration, and the superuser's credential.
func (c *Cluster) announce(masters []peer) error {
	for _, m := range c.nodes {
		name := filepath.Join(c.nodeDir(m), nodeFile)
		n, err := readYAML[nodeConfig](name)
		if err == nil {
			n.Masters = masters
			err = writeYAML(name, n)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	own, err := readYAML[credential](filepath.Join(c.Dir, CredentialFile))
	if err != nil {
		return err
	}
	own.Masters = masters
	return writeYAML(filepath.Join(c.Dir, CredentialFile), own)
}

func (c *Cluster) setSeat(ctx context.Context, masters []peer, seat *consensus.Seat) error {
	return c.asSuperuser(ctx, func(e *env.Env, _ *jobclient.Cluster) error {
		for _, role := range node.MasterRoles() {
			if _, err := consensus.SetSeat.Call(consensus.NewClient(e, string(role), toMasters(masters), config.Default()), seat); err != nil {
				return err
			}
		}
		return nil
	})
}

// Remove takes a node out for good: a worker once its blocks are elsewhere, and a master once the
// others have voted it out. Its folder is kept, as NAME.removed.
func Remove(ctx context.Context, dir, name string) (*Cluster, error) {
	return reshaping(dir, func(c *Cluster, model *nodeConfig) (err error) {
		i := slices.IndexFunc(c.nodes, func(n member) bool { return n.Name == name })
		if i < 0 {
			return fmt.Errorf("the cluster has no node %q", name)
		}
		leaver, position := c.nodes[i], slices.IndexFunc(model.Masters, func(p peer) bool { return p.Name == name })
		switch {
		case position >= 0:
			if err = c.setSeat(ctx, model.Masters, &consensus.Seat{Position: uint32(position)}); err == nil {
				model.Masters[position] = peer{}
			}
		case leaver.has(node.NameNode): // an earlier try was interrupted
		case c.shape().Workers == 1:
			err = errors.New("the only worker cannot be removed")
		default:
			err = c.decommission(ctx, name)
		}
		if err == nil {
			err = errors.Join(c.stop([]member{leaver}), c.announce(model.Masters))
		}
		if err != nil {
			return err
		}
		c.nodes, c.removed = slices.Delete(c.nodes, i, i+1), append(c.removed, leaver)
		if err := c.save(); err != nil {
			return err
		}
		if err := os.Rename(c.nodeDir(leaver), c.nodeDir(leaver)+".removed"); !errors.Is(err, fs.ErrNotExist) {
			return errors.Join(err, real.SyncDir(c.Dir))
		}
		return nil
	})
}

func (c *Cluster) decommission(ctx context.Context, name string) error {
	return c.asSuperuser(ctx, func(e *env.Env, cluster *jobclient.Cluster) error {
		_, err := hdfs.SetService.Call(cluster.HDFS.NameNode(), &hdfs.ServiceRequest{Nodes: []string{name}, Service: hdfs.Service_DECOMMISSIONING})
		for ; err == nil; err = e.Sleep(200 * time.Millisecond) {
			report, _ := cluster.HDFS.Report() // the decommission goes on through an election
			if slices.ContainsFunc(report.Nodes, func(n *hdfs.NodeReport) bool {
				return n.Host.Name == name && n.Service == hdfs.Service_DECOMMISSIONED
			}) {
				break
			}
		}
		return err
	})
}
