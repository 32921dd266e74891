package cmd

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/yarn/application"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/scenarios/workload"
)

func (c *testCluster) howdah(args ...string) (string, error) {
	output, err := c.command("howdah", args...).CombinedOutput()
	return string(output), err
}

// squares is an application of a user's. Its master kills its own process the first time, once it has seen a result.
var squares = application.Catalog{"squares": {
	Master: func(m *application.Master) error {
		var all []application.Container
		for n := range 4 {
			all = append(all, application.Container{Name: fmt.Sprint(n), Args: []string{fmt.Sprint(n)}})
		}
		sum, err := 0, m.Start(all...)
		for err == nil {
			var r application.Result
			if r, err = m.Next(); err == nil {
				square, _ := strconv.Atoi(string(r.Reply))
				if sum += square; m.HDFS.Mkdir("/crashed") == nil {
					err = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				}
			}
		}
		if !errors.Is(err, application.ErrNoMore) {
			return err
		}
		return fs.WriteFile(m.HDFS, m.Args[0], fmt.Append(nil, sum), fs.CreateOptions{})
	},
	Worker: func(c *application.Context) ([]byte, error) {
		n, err := strconv.Atoi(c.Args[0])
		return fmt.Append(nil, n*n), errors.Join(err, c.HDFS.Mkdir("/ran-"+c.Args[0])) // which fails if it runs twice
	},
}}

func TestClusterReplacesTheMasterOfAnApplicationThatBringsItsBinary(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--workers", "2")
	connect.ServeTasks(nil, squares)
	if err := connect.Run(t.Context(), connect.Options{Cluster: c.dir, Applications: squares}, func(client *connect.Client) error {
		ran, err := client.Cluster.RunApplication(jobclient.Application{App: "squares", Args: []string{"/sum"}})
		if sum, _ := fs.ReadFile(client.HDFS, "/sum"); string(sum) != "14" || ran.Counters.FailedAttempts != 1 {
			t.Errorf("it wrote %q: %+v", sum, ran)
		}
		return err
	}); err != nil {
		t.Error(err)
	}
}

func TestClusterRedoesNoTaskWhenTheJobTrackerIsKilled(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--set", "dfs.blocksize=32KiB")
	c.use(func(client *connect.Client) error {
		var (
			killed time.Time
			before int
		)
		err := fs.WriteFile(client.HDFS, "/in", workload.Text(1, 4<<20, false), fs.CreateOptions{})
		ran, failure := client.Run(mapreduce.Request{Job: "wordcount", Inputs: []string{"/in"}, Output: "/out", Progress: func(s mapreduce.Status) {
			if before == 0 && s.MapsDone > 10 && s.MapsDone < s.Maps-20 {
				c.kill(func(n cluster.NodeStatus) bool { return slices.Contains(n.Leads, node.JobTracker) })
				killed, before = time.Now(), s.MapsDone
			}
		}})
		t.Logf("it ended %v after the kill, which came at %d of %d maps", time.Since(killed), before, ran.Maps)
		history, unread := wire.Recall.Call(client.Cluster.JobTracker(), &wire.JobRequest{Job: ran.ID})
		if won := len(slices.DeleteFunc(history.GetAttempts(), func(a *wire.AttemptRecord) bool { return a.Failure != "" })); before == 0 || won != ran.Maps+ran.Reduces || ran.Counters.RerunMaps != 0 {
			t.Errorf("%d attempts succeeded: %+v", won, ran)
		}
		return errors.Join(err, failure, unread)
	})
}

func TestClusterKillsOnlyTheTaskThatLeaks(t *testing.T) {
	for _, cgroups := range []string{"true", "false"} {
		t.Run("cgroups "+cgroups, func(t *testing.T) {
			c := newCluster(t, "--masters", "1", "--workers", "1", "--set", "yarn.nodemanager.cgroups.enabled="+cgroups)
			gate, neighbour := filepath.Join(sharedDir(t), "gate"), make(chan error)
			go func() {
				_, err := c.howdah("yarn", "run", "--memory", "128", "--", "sh", "-c", `touch $0.up; until [ -e $0 ]; do sleep 0.05; done`, gate)
				neighbour <- err
			}()
			hog := `sh -c "until [ -e ` + gate + `.up ]; do sleep 0.05; done; x=x; while :; do x=$x$x; [ ${#x} -lt 30000000 ] || sleep 0.5; done"`
			output, err := c.howdah("streaming", "-D", "mapreduce.map.memory.mb=128", "-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.job.maps=1",
				"-input", c.put("/in"), "-output", "/out", "-mapper", hog)
			if err == nil || !strings.Contains(output, "over its memory limit, of 128MiB; raise mapreduce.map.memory.mb") {
				t.Errorf("%v: %s", err, output)
			}
			if err := errors.Join(os.WriteFile(gate, nil, 0o600), <-neighbour); err != nil {
				t.Errorf("its neighbour: %v", err)
			}
		})
	}
}

// sharedDir returns one that tasks can use, whichever users they run as.
func sharedDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/tmp", "howdah-shared-")
	if err = errors.Join(err, os.Chmod(dir, 0o777)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (c *testCluster) put(name string) string {
	c.use(func(client *connect.Client) error {
		return fs.WriteFile(client.HDFS, name, []byte("a\n"), fs.CreateOptions{})
	})
	return name
}

func TestClusterLeavesNoProcessBehindAContainerOrANode(t *testing.T) {
	for _, cgroups := range []string{"true", "false"} {
		t.Run("cgroups "+cgroups, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, "--masters", "1", "--workers", "1", "--set", "yarn.nodemanager.cgroups.enabled="+cgroups)
			for _, rest := range []string{"exit", "sleep 600"} {
				file, flags := filepath.Join(sharedDir(t), "pid"), []string{"yarn", "run", "--detach"}
				script := `(setsid sh -c 'echo $$ > $0.new; mv $0.new $0; exec sleep 600' $0 &); until [ -e $0 ]; do sleep 0.02; done; ` + rest
				if output, err := c.howdah(append(flags, "--", "sh", "-c", script, file)...); err != nil {
					t.Fatal(output)
				}
				var pid []byte
				eventually(t, "the stray starts", func() bool { pid, _ = os.ReadFile(file); return len(pid) > 0 })
				if rest != "exit" {
					c.kill(func(n cluster.NodeStatus) bool { return n.Name == "worker-1" })
				}
				eventually(t, "the stray ends", func() bool {
					line, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline") // that of a zombie is empty
					return len(line) == 0
				})
			}
		})
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

// tarOf takes names and contents in turn.
func tarOf(t *testing.T, files ...string) string {
	var b bytes.Buffer
	archive := tar.NewWriter(&b)
	for file := range slices.Chunk(files, 2) {
		err := archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1])), Mode: 0o755})
		if _, failure := archive.Write([]byte(file[1])); err != nil || failure != nil {
			t.Fatal(err, failure)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func imageOf(t *testing.T, layers ...string) string {
	files := []string{"oci-layout", `{"imageLayoutVersion":"1.0.0"}`}
	blob := func(contents string) string {
		files = append(files, fmt.Sprintf("blobs/sha256/%x", sha256.Sum256([]byte(contents))), contents)
		return fmt.Sprintf(`{"digest":"sha256:%x"}`, sha256.Sum256([]byte(contents)))
	}
	for i, layer := range layers {
		var b bytes.Buffer
		packer := gzip.NewWriter(&b)
		if _, err := packer.Write([]byte(layer)); errors.Join(err, packer.Close()) != nil {
			t.Fatal(err)
		}
		layers[i] = blob(b.String())
	}
	manifest := blob(`{"config":` + blob(`{"config":{"Env":["FROM=image"]}}`) + `,"layers":[` + strings.Join(layers, ",") + `]}`)
	return tarOf(t, append(files, "index.json", `{"manifests":[`+manifest+`]}`)...)
}

func TestClusterRunsACommandInsideARootFileSystem(t *testing.T) {
	if _, err := exec.LookPath("crun"); err != nil {
		t.Skip("crun is not installed")
	}
	t.Parallel()
	libraries, err := exec.Command("ldd", "/bin/sh").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir, shell := t.TempDir(), []string{"only/here", "inside\n", "only/gone", "", "old/file", ""}
	for _, name := range append(strings.Fields(string(libraries)), "/bin/sh") {
		if contents, err := os.ReadFile(name); err == nil && filepath.IsAbs(name) {
			shell = append(shell, name[1:], string(contents))
		}
	}
	files := append([]string{"side", "beside\n", "image.tar", imageOf(t, tarOf(t, shell...), tarOf(t, "only/.wh.gone", "", "old/new", "", "old/.wh..wh..opq", ""))}, shell...)
	for i, file := range slices.Collect(slices.Chunk(files, 2)) {
		name := filepath.Join(dir, map[bool]string{true: "root"}[i > 1], file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(file[1]), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	c := newCluster(t, "--masters", "1", "--workers", "1")
	const script = `read a < /only/here; read b < side; echo "$a $b $FROM" $$ /only/* /old/*; [ ! -e "$0" ] && echo > made && ! (echo > /only/here) 2> /dev/null`
	for image, want := range map[string]string{"root": "inside beside  1 /only/gone /only/here /old/file\n", "image.tar": "inside beside image 1 /only/here /old/new\n"} {
		if output, err := c.howdah("yarn", "run", "--image", filepath.Join(dir, image), "--file", filepath.Join(dir, "side"), "--", "sh", "-c", script, dir); err != nil || !strings.HasSuffix(output, want) {
			t.Errorf("%s: %v: %s", image, err, output)
		}
	}
}
