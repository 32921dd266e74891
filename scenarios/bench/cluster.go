package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
)

// failovers is how often each leader is killed.
const failovers = 10

func (b *bench) failover() (err error) {
	fmt.Printf("\nFailover on loopback QUIC: from kill -9 of the leader until a client's next call is answered, %d times\n", failovers)
	dir := b.path("cluster")
	defer func() {
		_, _, down := timed(b.howdah, "cluster", "down", "--dir", dir)
		err = errors.Join(err, down)
	}()
	for _, role := range node.MasterRoles() {
		times := make([]float64, failovers)
		for i := range times {
			if times[i], err = b.killLeader(dir, role); err != nil {
				return err
			}
		}
		fmt.Printf("  %-10s median %.2f s, longest %.2f s\n", role, median(times), slices.Max(times))
	}
	return nil
}

func (b *bench) killLeader(dir string, role node.Role) (seconds float64, err error) {
	output, _, err := timed(b.howdah, "cluster", "up", "--dir", dir, "--json")
	var status struct{ Nodes []cluster.NodeStatus }
	if err := errors.Join(err, json.Unmarshal([]byte(output), &status)); err != nil {
		return 0, err
	}
	i := slices.IndexFunc(status.Nodes, func(n cluster.NodeStatus) bool { return slices.Contains(n.Leads, role) })
	if i < 0 {
		return 0, fmt.Errorf("no %s leads", role)
	}
	err = connect.Run(context.Background(), connect.Options{Cluster: dir}, func(c *connect.Client) error {
		call := func() (err error) {
			if role == node.NameNode {
				return c.HDFS.MkdirAll(fmt.Sprint("/", time.Now().UnixNano()))
			}
			_, err = c.Runner.(*jobclient.Cluster).Report()
			return err
		}
		if err := errors.Join(c.Env.Sleep(time.Second), call(), syscall.Kill(status.Nodes[i].PID, syscall.SIGKILL)); err != nil {
			return err
		}
		began := time.Now()
		err := call()
		seconds = time.Since(began).Seconds()
		return err
	})
	return seconds, err
}

// withCluster gives use the arguments of env that run a command on a new cluster.
func (b *bench) withCluster(name string, settings []string, use func(howdah []string) error) error {
	return b.withNodes(name, nil, settings, use)
}

func (b *bench) withNodes(name string, shape, settings []string, use func(howdah []string) error) error {
	dir := b.path(name)
	up := append([]string{"cluster", "up", "--dir", dir}, shape...)
	for _, setting := range settings {
		up = append(up, "--set", setting)
	}
	if _, _, err := timed(b.howdah, up...); err != nil {
		return err
	}
	err := use([]string{"HOWDAH_CLUSTER=" + dir, b.howdah})
	_, _, down := timed(b.howdah, "cluster", "down", "--dir", dir)
	return errors.Join(err, down, os.RemoveAll(dir))
}

func (b *bench) withHDFS(settings []string, use func(address string) error) error {
	output, _, err := timed(b.peer, append([]string{"hdfs-start"}, settings...)...)
	if err == nil {
		err = use(regexp.MustCompile(`(?m)^hdfs://\S+`).FindString(output))
	}
	_, _, down := timed(b.peer, "hdfs-stop")
	return errors.Join(err, down)
}
