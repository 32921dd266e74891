package cluster

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/node"
)

// NodeStatus describes a node.
type NodeStatus struct {
	Name  string      `json:"name"`
	Roles []node.Role `json:"roles"`
	// PID is 0 for a node that is not running, or on another host does not answer.
	PID     int         `json:"pid"`
	Rack    string      `json:"rack"`
	Dir     string      `json:"dir"`
	Address string      `json:"address"`
	Leads   []node.Role `json:"leads"`
	// Pages is their address on the node's own host, with its token.
	Pages string `json:"pages,omitempty"`
	// Gateways are the URLs at which it serves Hadoop's protocols.
	Gateways []string `json:"gateways,omitempty"`
	// Trouble is why it does not take its part.
	Trouble string `json:"trouble,omitempty"`
}

// Processes describes the nodes that run from this folder without asking them anything, so it leaves Leads empty.
func (c *Cluster) Processes() (nodes []NodeStatus, runningMasters int, err error) {
	for _, n := range c.charter.Nodes {
		pid, err := holder(c.NodeDir(n.Name))
		if err != nil && !c.Deployed() {
			return nil, 0, err
		}
		if pid != 0 && n.has(node.NameNode) {
			runningMasters++
		}
		nodes = append(nodes, NodeStatus{Name: n.Name, Roles: n.Roles, PID: pid, Rack: n.Rack, Dir: c.NodeDir(n.Name), Address: n.Address, Leads: []node.Role{}})
	}
	return nodes, runningMasters, nil
}

// Status describes the nodes.
func (c *Cluster) Status(ctx context.Context) ([]NodeStatus, error) {
	nodes, runningMasters, err := c.Processes()
	if err != nil {
		return nil, err
	}
	return nodes, c.operate(ctx, func(o *operator) error {
		leaders := map[node.Role]string{}
		if c.Deployed() || 2*runningMasters > c.shape().Masters {
			// Having no leader is a status, not an error. One that has been deposed may not know it, so the groups are asked.
			nameNodes, _ := client.Everywhere(o.leaders.HDFS, hdfs.Report, &hdfs.ReportRequest{})
			for pool, report := range nameNodes {
				leaders[node.NameNodeOf(hdfs.Pool(pool))] = report.Leader
			}
			jobTracker, _ := o.leaders.Report()
			leaders[node.JobTracker] = jobTracker.GetLeader()
		}
		return o.each(func(i int, h host) {
			n := &nodes[i]
			n.Leads = slices.DeleteFunc(node.Groups(c.charter.shared()), func(role node.Role) bool { return leaders[role] != h.Name })
			own, err := o.health(h)
			if err == nil {
				n.PID, n.Address, n.Pages, n.Gateways, err = own.Process.PID, own.Address, own.Pages, own.Gateways, own.Unready()
			}
			if err != nil {
				n.Trouble = err.Error()
			}
		})
	})
}

// AwaitAll waits until the leaders hear from every worker, and every master has caught up.
func (c *Cluster) AwaitAll(ctx context.Context, limit time.Duration) error {
	return c.operate(ctx, func(o *operator) error {
		return o.await(limit, func() error {
			err := o.unready()
			for _, h := range c.charter.Nodes {
				if err != nil || !h.has(node.NameNode) {
					continue
				} else if own, silent := o.health(h); silent != nil || own.Unready() != nil {
					err = fmt.Errorf("%s is not ready: %w", h.Name, cmp.Or(silent, own.Unready()))
				}
			}
			return err
		})
	})
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	return c.operate(ctx, func(o *operator) error {
		if err := o.await(startTimeout, o.unready); err != nil {
			return fmt.Errorf("the cluster was not ready after %v: %w", startTimeout, err)
		}
		return nil
	})
}

// await returns the last error, if there still is one after a time. Blocks.
func (o *operator) await(limit time.Duration, unmet func() error) error {
	for began := time.Now(); ; {
		if err := unmet(); err == nil || time.Since(began) > limit {
			return err
		} else if err := o.Sleep(pollInterval); err != nil {
			return err
		}
	}
}

func (o *operator) unready() error {
	nameNode, err := o.leaders.HDFS.Report()
	if err != nil {
		return err
	}
	jobTracker, err := o.leaders.Report()
	if err != nil {
		return err
	}
	for _, n := range o.charter.Nodes {
		if n.has(node.DataNode) && !slices.Contains(nameNode.Live, n.Name) || n.has(node.TaskTracker) && !slices.Contains(jobTracker.Live, n.Name) {
			if o.Deployed() {
				return fmt.Errorf("%s has not reported", n.Name)
			}
			return fmt.Errorf("%s has not reported; see %s", n.Name, filepath.Join(o.NodeDir(n.Name), logFile))
		}
	}
	return nil
}
