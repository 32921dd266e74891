package cluster

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real"
)

// askTimeout is how long a report waits for a leader. It covers an election.
const askTimeout = 4 * time.Second

// NodeStatus describes a node.
type NodeStatus struct {
	Name  string      `json:"name"`
	Roles []node.Role `json:"roles"`
	// PID is 0 for a node that is not running.
	PID     int         `json:"pid"`
	Rack    string      `json:"rack"`
	Dir     string      `json:"dir"`
	Address string      `json:"address"`
	Leads   []node.Role `json:"leads"`
}

// Processes describes the nodes without asking them anything, so it leaves Leads empty.
func (c *Cluster) Processes() (nodes []NodeStatus, runningMasters int, err error) {
	for _, n := range c.nodes {
		pid, err := holder(c.nodeDir(n))
		if err != nil {
			return nil, 0, err
		}
		if pid != 0 && n.has(node.NameNode) {
			runningMasters++
		}
		nodes = append(nodes, NodeStatus{n.Name, n.Roles, pid, n.Rack, c.nodeDir(n), n.Address, []node.Role{}})
	}
	return nodes, runningMasters, nil
}

// Status describes the nodes.
func (c *Cluster) Status(ctx context.Context) ([]NodeStatus, error) {
	nodes, runningMasters, err := c.Processes()
	if err != nil || 2*runningMasters <= c.shape().Masters {
		return nodes, err
	}
	return nodes, c.asSuperuser(ctx, func(_ *env.Env, cluster *jobclient.Cluster) error {
		// Having no leader is a status, not an error.
		nameNode, _ := cluster.HDFS.Report()
		jobTracker, _ := cluster.Report()
		for i := range nodes {
			if nodes[i].Name == nameNode.GetLeader() {
				nodes[i].Leads = append(nodes[i].Leads, node.NameNode)
			}
			if nodes[i].Name == jobTracker.GetLeader() {
				nodes[i].Leads = append(nodes[i].Leads, node.JobTracker)
			}
		}
		return nil
	})
}

func (c *Cluster) asSuperuser(ctx context.Context, use func(*env.Env, *jobclient.Cluster) error) error {
	masters, identity, err := ReadCredential(filepath.Join(c.Dir, CredentialFile))
	if err != nil {
		return err
	}
	machine, err := real.NewMachine(real.Options{Identity: identity})
	if err != nil {
		return err
	}
	defer machine.Close()
	domain, e := machine.NewDomain("client", c.Dir)
	settings := config.Default()
	settings.FailoverTimeout = askTimeout
	return domain.Run(ctx, func() error {
		return use(e, jobclient.NewCluster(e, client.Config{Masters: masters, Settings: settings}, nil))
	})
}

func (c *Cluster) awaitReady(ctx context.Context) error {
	return c.asSuperuser(ctx, func(e *env.Env, cluster *jobclient.Cluster) error {
		for began := time.Now(); ; {
			err := c.unready(cluster)
			if err == nil {
				return nil
			}
			if time.Since(began) > startTimeout {
				return fmt.Errorf("the cluster was not ready after %v: %w", startTimeout, err)
			}
			if err := e.Sleep(pollInterval); err != nil {
				return err
			}
		}
	})
}

func (c *Cluster) unready(cluster *jobclient.Cluster) error {
	nameNode, err := cluster.HDFS.Report()
	if err != nil {
		return err
	}
	jobTracker, err := cluster.Report()
	if err != nil {
		return err
	}
	for _, n := range c.nodes {
		if n.has(node.DataNode) && !slices.Contains(nameNode.Live, n.Name) || n.has(node.TaskTracker) && !slices.Contains(jobTracker.Live, n.Name) {
			return fmt.Errorf("%s has not reported; see %s", n.Name, filepath.Join(c.nodeDir(n), logFile))
		}
	}
	return nil
}
