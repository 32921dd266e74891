package cmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/scenarios/workload"
)

// testCluster is real processes, started through the command.
type testCluster struct {
	*testing.T
	dir   string
	nodes []cluster.NodeStatus
	// credential is that of its commands, if it is not the superuser's.
	credential string
}

func newCluster(t *testing.T, flags ...string) *testCluster {
	c := &testCluster{T: t, dir: filepath.Join(t.TempDir(), "c")}
	t.Cleanup(func() {
		stop(c.dir)
		logs, _ := filepath.Glob(filepath.Join(c.dir, "*", "log"))
		for _, name := range logs {
			if text, _ := os.ReadFile(name); bytes.Contains(text, []byte("DATA RACE")) || bytes.Contains(text, []byte("panic")) {
				t.Errorf("%s:\n%s", name, text)
			}
		}
	})
	c.up(flags...)
	return c
}

func (c *testCluster) up(flags ...string) {
	c.Helper()
	command := exec.Command("howdah", append([]string{"cluster", "up", "--json", "--dir", c.dir}, flags...)...)
	var said bytes.Buffer
	command.Stderr = &said
	output, err := command.Output()
	var status struct{ Nodes []cluster.NodeStatus }
	if err := errors.Join(err, json.Unmarshal(output, &status)); err != nil {
		c.Fatalf("%v: %s", err, &said)
	}
	c.nodes = status.Nodes
}

// kill sends SIGKILL to the nodes that match, and waits until they are gone.
func (c *testCluster) kill(matches func(cluster.NodeStatus) bool) {
	for _, n := range c.nodes {
		if !matches(n) {
			continue
		}
		if err := syscall.Kill(n.PID, syscall.SIGKILL); err != nil {
			c.Error(err)
		}
		for opened, err := cluster.Open(c.dir); err == nil; time.Sleep(time.Millisecond) {
			if now, _, _ := opened.Processes(); !slices.ContainsFunc(now, func(other cluster.NodeStatus) bool { return other.PID == n.PID }) {
				break
			}
		}
	}
}

func (c *testCluster) use(do func(*connect.Client) error) {
	c.Helper()
	if err := connect.Run(c.Context(), connect.Options{Cluster: c.dir}, do); err != nil {
		c.Fatal(err)
	}
}

func everyNode(cluster.NodeStatus) bool { return true }

func TestClusterJobSurvivesKillingALeaderAndAWorker(t *testing.T) {
	text := workload.Text(1, 2<<20, true)
	lines, _ := checker.Lines("in", text)
	for _, role := range node.MasterRoles() {
		t.Run(string(role), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, "--set", "dfs.blocksize=32KiB")
			c.use(func(client *connect.Client) error {
				killed := false
				err := fs.WriteFile(client.HDFS, "/in", text, fs.CreateOptions{})
				_, failure := client.Run(mapreduce.Request{Job: "wordcount", Inputs: []string{"/in"}, Output: "/out", Reducers: 2, Progress: func(s mapreduce.Status) {
					if !killed && s.MapsDone > 0 && s.MapsDone < s.Maps {
						c.kill(func(n cluster.NodeStatus) bool { return slices.Contains(n.Leads, role) || n.Name == "worker-2" })
						killed = true
					}
				}})
				first, firstErr := fs.ReadFile(client.HDFS, "/out/part-r-00000")
				second, secondErr := fs.ReadFile(client.HDFS, "/out/part-r-00001")
				if !killed {
					t.Error("the maps ended before anything was killed")
				}
				return errors.Join(err, failure, firstErr, secondErr, checker.WordCount(lines).Check("/out", [][]byte{first, second}))
			})
		})
	}
}

func TestClusterBringsBackEveryClosedFileAfterAllIsKilled(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--set", "dfs.blocksize=64KiB", "--set", "dfs.client-write-packet-size=4KiB", "--set", "dfs.namenode.checkpoint.txns=25")
	contents := func(i int) []byte { return workload.Text(uint64(i), int64(i*i*200), false) }
	const files = 30
	c.use(func(client *connect.Client) error {
		unfinished, err := client.HDFS.Create("/unfinished", fs.CreateOptions{})
		if err != nil {
			return err
		}
		_, err = unfinished.Write(contents(files))
		defer c.kill(everyNode)
		return errors.Join(err, client.Env.Parallel("write", files, 4, func(i int) error {
			return fs.WriteFile(client.HDFS, fmt.Sprint("/", i), contents(i), fs.CreateOptions{Staged: true})
		}))
	})
	c.up()
	c.use(func(client *connect.Client) error {
		return client.Env.Parallel("read", files, 4, func(i int) error {
			if got, err := fs.ReadFile(client.HDFS, fmt.Sprint("/", i)); err != nil || !bytes.Equal(got, contents(i)) {
				t.Errorf("file %d has %d of %d bytes, or others: %v", i, len(got), len(contents(i)), err)
			}
			return nil
		})
	})
}

func TestClusterWriteSurvivesKillingADataNodeInItsPipeline(t *testing.T) {
	t.Parallel()
	c, text := newCluster(t, "--masters", "1", "--set", "dfs.client-write-packet-size=4KiB"), workload.Text(1, 1<<20, false)
	c.use(func(client *connect.Client) error {
		w, err := client.HDFS.Create("/f", fs.CreateOptions{})
		if err != nil {
			return err
		}
		_, before := w.Write(text[:len(text)/2])
		c.kill(func(n cluster.NodeStatus) bool { return n.Name == "worker-1" })
		_, after := w.Write(text[len(text)/2:])
		closed := w.Close()
		got, err := fs.ReadFile(client.HDFS, "/f")
		if !bytes.Equal(got, text) {
			t.Errorf("read %d of %d bytes, or others", len(got), len(text))
		}
		return errors.Join(before, after, closed, err)
	})
}
