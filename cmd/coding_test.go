package cmd

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/scenarios/workload"
)

var everyThree = flag.Bool("every-three", false, "kill each of the 84 choices of three workers out of nine, in place of two of them")

// killWorkers kills those whose bits are set, counting from worker-1.
func (c *testCluster) killWorkers(set uint) {
	c.kill(func(n cluster.NodeStatus) bool {
		var number int
		_, err := fmt.Sscanf(n.Name, "worker-%d", &number)
		return err == nil && set>>(number-1)&1 != 0
	})
}

func TestClusterReadsCodedFilesWithAnyThreeOfNineWorkersKilled(t *testing.T) {
	t.Parallel()
	c, data := newCluster(t, "--masters", "1", "--workers", "9", "--racks", "3", "--set", "dfs.blocksize=2MiB"), env.Extent(1, 25<<20+12345).Bytes()
	c.must("ec", "-setPolicy", "-path", "/")
	c.use(func(client *connect.Client) error { return fs.WriteFile(client.HDFS, "/f", data, fs.CreateOptions{}) })
	choices := []uint{0b000_000_111, 0b100_100_100}
	for set := uint(0); *everyThree && set < 1<<9; set++ {
		if bits.OnesCount(set) == 3 {
			choices = append(choices, set)
		}
	}
	for _, set := range choices {
		c.killWorkers(set)
		c.use(func(client *connect.Client) error {
			r, err := client.HDFS.Open("/f")
			if err != nil {
				return err
			}
			defer r.Close()
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data) {
				return fmt.Errorf("without the workers %09b it read %d bytes, or others: %w", set, len(got), err)
			}
			for random, i := rand.New(rand.NewPCG(uint64(set), 0)), 0; i < 20; i++ {
				at := random.IntN(len(data))
				part := make([]byte, min(1+random.IntN(1<<random.IntN(23)), len(data)-at))
				if _, err := r.ReadAt(part, int64(at)); err != nil || !bytes.Equal(part, data[at:at+len(part)]) {
					return fmt.Errorf("without the workers %09b, %d bytes at %d differ: %w", set, len(part), at, err)
				}
			}
			return nil
		})
		c.up()
	}
}

func TestClusterCodedWriteSurvivesKillingTwoOfItsNodesAndIsMadeWhole(t *testing.T) {
	t.Parallel()
	c, data := newCluster(t, "--masters", "1", "--workers", "5", "--set", "dfs.heartbeat.interval=100ms"), env.Extent(2, 3<<20).Bytes()
	c.use(func(client *connect.Client) error {
		w, err := client.HDFS.Create("/f", fs.CreateOptions{Coding: "RS-3-2-4k"})
		if err != nil {
			return err
		}
		_, before := w.Write(data[:len(data)/2])
		c.killWorkers(0b10010)
		_, after := w.Write(data[len(data)/2:])
		closed := w.Close()
		// Without the two, the close has had to wait for their shards, so that a third can be lost.
		c.killWorkers(0b00001)
		got, err := fs.ReadFile(client.HDFS, "/f")
		if !bytes.Equal(got, data) {
			t.Errorf("read %d of %d bytes, or others", len(got), len(data))
		}
		return errors.Join(before, after, closed, err)
	})
}

func TestClusterKeepsACodedLogInFewBlocks(t *testing.T) {
	t.Parallel()
	newCluster(t, "--masters", "1").use(func(client *connect.Client) error {
		w, err := client.HDFS.CreateWriter("/log", fs.CreateOptions{Coding: "XOR-2-1"})
		for i := 1; i <= 50 && err == nil; i++ {
			_, err = w.Write([]byte("line\n"))
			err = errors.Join(err, w.Flush())
			if got, failure := fs.ReadFile(client.HDFS, "/log"); string(got) != strings.Repeat("line\n", i) {
				return fmt.Errorf("after %d flushes it holds %q: %w", i, got, failure)
			}
		}
		err = errors.Join(err, w.Close())
		blocks, failure := client.HDFS.Blocks("/log")
		if total, _ := client.HDFS.Summarize("/log"); len(blocks) != 2 || total.Space != 2*250 {
			t.Errorf("it has %d blocks, which take %d bytes", len(blocks), total.Space)
		}
		policy, _ := hdfs.ParseCoding("XOR-2-1")
		_, unconverted := client.HDFS.Convert("/log", policy)
		if blocks, _ = client.HDFS.Blocks("/log"); len(blocks) != 1 {
			t.Errorf("converted, it has %d blocks", len(blocks))
		}
		return errors.Join(err, failure, unconverted)
	})
}

// codedAndMounted returns a cluster whose /cold is both.
func codedAndMounted(t *testing.T) *testCluster {
	c := newCluster(t, "--masters", "1", "--workers", "5", "--set", "dfs.federation.mounts=/cold", "--set", "dfs.blocksize=1MiB")
	c.must("ec", "-setPolicy", "-path", "/cold", "-policy", "RS-3-2-64k")
	return c
}

func TestGatewaysServeCodedFilesInAMountedNamespace(t *testing.T) {
	t.Parallel()
	c, data := codedAndMounted(t), env.Extent(3, 7<<20+99).Bytes()
	g := c.gateway()
	client := dialAs(t, g.hdfs, "someone")
	w, err := client.Create("/cold/f")
	must(t, err)
	_, err = w.Write(data[:len(data)-9])
	must(t, err, w.Close())
	w, err = client.Append("/cold/f")
	must(t, err)
	_, err = w.Write(data[len(data)-9:])
	must(t, err, w.Close())
	if report := c.must("fsck", "/cold"); !strings.Contains(report, "Total blocks (validated):\t0 ") {
		t.Errorf("it is not all coded: %s", report)
	}
	c.killWorkers(0b00101)
	got, err := client.ReadFile("/cold/f")
	reply, failure := http.Get("http://" + g.web + "/webhdfs/v1/cold/f?op=OPEN&offset=3000000")
	must(t, err, failure)
	defer reply.Body.Close()
	if rest, err := io.ReadAll(reply.Body); !bytes.Equal(got, data) || !bytes.Equal(rest, data[3000000:]) {
		t.Errorf("they read %d and %d bytes, or others: %v", len(got), len(rest), err)
	}
	if entries, err := client.ReadDir("/"); len(entries) != 1 || entries[0].Name() != "cold" {
		t.Errorf("the root has %v: %v", entries, err)
	}
	var refusal interface{ Message() string }
	if err := client.Rename("/cold/f", "/f"); !errors.As(err, &refusal) || !strings.Contains(refusal.Message(), "Renames across Mount points") {
		t.Errorf("a rename out of it gave %v", err)
	}
}

func TestMountServesCodedFilesAndMovesThemBetweenNamespaces(t *testing.T) {
	t.Parallel()
	needsFUSE(t)
	c, dir := codedAndMounted(t), t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "m"), 0o777), os.WriteFile(filepath.Join(dir, "big"), env.Extent(1, 5_000_000).Bytes(), 0o644))
	c.serve(1, "mount", filepath.Join(dir, "m"))
	script := c.command("sh", "-exc", `
		dd if=big of=m/cold/big bs=100k conv=fsync && cmp big m/cold/big && test "$(howdah ec -getPolicy -path /cold/big)" = RS-3-2-64k
		for word in one two three; do echo $word | tee -a big >> m/cold/big; done
		cmp big m/cold/big && truncate -s 4000001 big m/cold/big && cmp big m/cold/big
		mv m/cold/big m/big && cmp big m/big && test "$(ls m/cold)" = "" && howdah ec -getPolicy -path /big | grep -q unspecified
		if rmdir m/cold; then exit 1; fi`)
	script.Dir = dir
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestInteropOfJavaJobsOnCodedFilesInAMountedNamespace(t *testing.T) {
	t.Parallel()
	needsHadoop(t)
	c, text, in := codedAndMounted(t), workload.Text(1, 5<<20, false), filepath.Join(t.TempDir(), "in")
	lines, _ := checker.Lines("in", text)
	must(t, os.WriteFile(in, text, 0o666))
	dir := "hdfs://" + c.gateway().hdfs + "/cold"
	printed(t, *hadoop, "dfs", "-put", in, dir)
	printed(t, *hadoop, "mapreduce", "wordcount", dir+"/in", dir+"/out", "1")
	must(t, checker.WordCount(lines).Check(dir, [][]byte{printed(t, *hadoop, "dfs", "-cat", dir+"/out/part-r-00000")}))
	if policy := c.must("ec", "-getPolicy", "-path", "/cold/out/part-r-00000"); policy != "RS-3-2-64k\n" {
		t.Errorf("the output has the policy %q", policy)
	}
}
