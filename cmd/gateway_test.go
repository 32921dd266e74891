package cmd

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real/cluster"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func (c *testCluster) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Env = append(os.Environ(), "HOWDAH_CLUSTER="+c.dir, "HOWDAH_CREDENTIAL="+c.credential)
	return command
}

// as returns the cluster as a new user sees it.
func (c *testCluster) as(user string) *testCluster {
	other := *c
	other.credential = c.user(user)
	return &other
}

// serve runs a command until stop or the test's end, and returns the first lines that it prints.
func (c *testCluster) serve(lines int, args ...string) (printed []string, stop func()) {
	var said bytes.Buffer
	command := c.command("howdah", args...)
	output, err := command.StdoutPipe()
	command.Stderr = &said
	must(c.T, err, command.Start())
	stop = sync.OnceFunc(func() {
		if err := errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait()); err != nil || c.Failed() {
			c.Errorf("%v ended with %v, and said: %s", args, err, &said)
		}
	})
	c.Cleanup(stop)
	for scanner := bufio.NewScanner(output); len(printed) < lines && scanner.Scan(); {
		printed = append(printed, scanner.Text())
	}
	if len(printed) < lines {
		c.FailNow()
	}
	return printed, stop
}

// testGateway has the addresses of one.
type testGateway struct {
	hdfs, web string
	stop      func()
}

func (c *testCluster) gateway(flags ...string) testGateway {
	urls, stop := c.serve(2, append([]string{"gateway", "--hdfs", ":0", "--webhdfs", "0"}, flags...)...)
	return testGateway{strings.TrimPrefix(urls[0], "hdfs://"), strings.TrimPrefix(urls[1], "webhdfs://"), stop}
}

func dialAs(t *testing.T, address, user string) *hdfs.Client {
	client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{address}, User: user})
	must(t, err)
	t.Cleanup(func() { _ = client.Close() }) // the gateway may have gone
	return client
}

func writeAll(w *hdfs.FileWriter, pieces ...[]byte) (err error) {
	for _, piece := range pieces {
		_, failure := w.Write(piece)
		err = errors.Join(err, failure, w.Flush())
	}
	return errors.Join(err, w.Close())
}

func TestGatewayServesAnotherProjectsClient(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--set", "dfs.ls.limit=2")
	client, data := dialAs(t, c.gateway().hdfs, "anyone"), env.Extent(1, 3_300_000).Bytes()
	must(t, client.MkdirAll("/d/e", 0o750))
	w, err := client.CreateFile("/d/f", 2, 1_050_000, 0o640) // which is no multiple of a chunk
	must(t, err)
	must(t, writeAll(w, data[:100], data[100:700], data[700:3_000_000]))
	w, err = client.Append("/d/f")
	must(t, err)
	if _, err := client.Append("/d/f"); !errors.Is(err, iofs.ErrExist) && !strings.Contains(fmt.Sprint(err), "AlreadyBeingCreated") {
		t.Errorf("a second writer got %v", err)
	}
	must(t, writeAll(w, data[3_000_000:]))
	r, err := client.Open("/d/f")
	must(t, err)
	got, err := io.ReadAll(r)
	sum, failure := r.Checksum()
	if must(t, err, failure); !bytes.Equal(got, data) || c.must("dfs", "-cat", "/d/f") != string(data) {
		t.Fatalf("%d bytes were read, or others", len(got))
	} else if own := c.must("dfs", "-checksum", "/d/f"); !strings.HasSuffix(own, fmt.Sprintf("%x\n", sum)) {
		t.Errorf("its checksum is %x, and not that in %s", sum, own)
	}
	for _, at := range []int{0, 511, 1_049_999, 1_050_000, 3_299_000} {
		piece := make([]byte, 1000)
		if _, err := r.ReadAt(piece, int64(at)); err != nil || !bytes.Equal(piece, data[at:at+1000]) {
			t.Errorf("a read at %d gave %v, or other bytes", at, err)
		}
	}

	must(t, client.CreateEmptyFile("/d/g"), client.Chmod("/d/g", 0o600), client.Chown("/d/g", "ann", "staff"), client.Chtimes("/d/g", time.Unix(1, 0), time.Unix(2, 0)),
		client.SetXAttr("/d/g", "user.x", "y"), client.AllowSnapshots("/d"))
	_, err = client.CreateSnapshot("/d", "s")
	_, failure = client.Truncate("/d/f", 10)
	must(t, err, failure, client.Rename("/d/g", "/d/h"), client.RemoveXAttr("/d/h", "user.x"))
	var seen []string
	for _, dir := range []string{"/d", "/d/.snapshot/s"} {
		infos, err := client.ReadDir(dir)
		must(t, err)
		for _, info := range infos {
			xattrs, err := client.ListXAttrs(dir + "/" + info.Name())
			if must(t, err); len(xattrs) > 0 {
				xattrs, err = client.GetXAttrs(dir+"/"+info.Name(), "user.x")
				must(t, err)
			}
			seen = append(seen, fmt.Sprint(info.Name(), " ", info.Mode(), " ", info.Size(), " ", xattrs))
		}
	}
	if want := "e drwxr-x--- 0 map[], f -rw-r----- 10 map[], h -rw------- 0 map[], " +
		"e drwxr-x--- 0 map[], f -rw-r----- 3300000 map[], g -rw------- 0 map[user.x:y]"; strings.Join(seen, ", ") != want {
		t.Errorf("it lists %q", seen)
	}
	kept, err := client.Open("/d/.snapshot/s/f")
	must(t, err)
	if got, err := io.ReadAll(iotest.HalfReader(kept)); err != nil || !bytes.Equal(got, data) {
		t.Errorf("the snapshot has %d bytes, or others: %v", len(got), err)
	}
	_, missing := client.Stat("/d/none")
	for want, err := range map[error]error{iofs.ErrNotExist: missing, iofs.ErrExist: client.CreateEmptyFile("/d/f"), syscall.ENOTEMPTY: client.Remove("/d")} {
		if !errors.Is(err, want) {
			t.Errorf("%v came in place of %v", err, want)
		}
	}
}

func TestGatewayHidesFailuresAndKeepsWhatADeadWriterSent(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--workers", "4", "--set", "dfs.namenode.lease-soft-limit-sec=4s")
	g, data := c.gateway(), env.Extent(1, 4<<20).Bytes()
	client := dialAs(t, g.hdfs, "anyone")
	holds := func(name string, want []byte) func() bool {
		return func() bool {
			got, _ := client.ReadFile(name) // it is tried again
			return bytes.Equal(got, want)
		}
	}
	w, err := client.CreateFile("/f", 3, 1<<20, 0o644)
	must(t, err)
	_, err = w.Write(data[:1_500_000])
	must(t, err, w.Flush())
	eventually(t, "the open file shows what was flushed", holds("/f", data[:1_500_000]))
	c.kill(func(n cluster.NodeStatus) bool {
		return slices.Contains(n.Leads, node.NameNode) || n.Name == "worker-1"
	})
	if must(t, writeAll(w, data[1_500_000:])); !holds("/f", data)() {
		t.Error("the file differs")
	}

	dying, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{g.hdfs}, User: "anyone"})
	must(t, err)
	w, err = dying.Create("/g")
	must(t, err)
	_, err = w.Write([]byte("sent"))
	must(t, err, w.Flush(), dying.Close())
	eventually(t, "its lease lapses", func() bool {
		w, err = client.Append("/g")
		return err == nil
	})
	_, err = w.Write([]byte(" and more"))
	must(t, err, w.Flush())
	eventually(t, "both writers' bytes show", holds("/g", []byte("sent and more")))
	if g.stop(); w.Close() == nil {
		t.Error("a close succeeded without the gateway")
	}
	eventually(t, "the gateway's files are closed", func() bool { return c.must("dfs", "-stat", "%b", "/g") == "13\n" })
}

func TestGatewayActsAsItsCredentialUnlessItTrustsNames(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--workers", "1")
	c.must("dfs", "-chmod", "1777", "/")
	ann := c.as("ann")
	if said, err := ann.command("howdah", "gateway", "--hdfs", ":0", "--trust-user-names").CombinedOutput(); err == nil || !bytes.Contains(said, []byte("only the superuser")) {
		t.Errorf("ann could trust names: %s", said)
	}
	own, trusting := ann.gateway(), c.gateway("--trust-user-names")
	must(t, dialAs(t, own.hdfs, "root").Mkdir("/1", 0o700))
	w, err := dialAs(t, trusting.hdfs, "ben").CreateFile("/2", 1, 1<<20, 0o600)
	must(t, err)
	must(t, writeAll(w, []byte("ben's")))
	own.expect(t, "PUT", "/3?op=MKDIRS&user.name=root", "", 200, "true")
	trusting.expect(t, "PUT", "/4?op=MKDIRS&user.name=cat", "", 200, "true")
	trusting.expect(t, "PUT", "/5?op=MKDIRS", "", 200, "true")
	if owners := c.must("dfs", "-stat", "%u", "/?"); owners != "ann\nben\nann\ncat\ndr.who\n" {
		t.Errorf("the owners are %q", owners)
	}
	for _, claim := range [][2]string{{own.hdfs, "ben"}, {trusting.hdfs, "cat"}} {
		if _, err := dialAs(t, claim[0], claim[1]).ReadFile("/2"); !strings.Contains(fmt.Sprint(err), "AccessControlException") {
			t.Errorf("%s read ben's file with %v", claim[1], err)
		}
	}
	if got, err := dialAs(t, trusting.hdfs, "ben").ReadFile("/2"); string(got) != "ben's" {
		t.Errorf("ben read %q: %v", got, err)
	}
	trusting.expect(t, "GET", "/2?op=OPEN&user.name=cat", "", 403, "AccessControlException")
	trusting.expect(t, "GET", "/?op=GETHOMEDIRECTORY&user.name=..", "", 403, "not a user's name")
}

func TestWorkersGatewaysSayWhereBlocksAre(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--set", "gateway.hdfs.address=:0", "--set", "gateway.webhdfs.address=:0")
	gateways := map[string]testGateway{}
	for _, n := range c.nodes {
		if len(n.Gateways) == 2 {
			gateways[n.Name] = testGateway{hdfs: strings.TrimPrefix(n.Gateways[0], "hdfs://"), web: strings.TrimPrefix(n.Gateways[1], "webhdfs://")}
		}
	}
	if len(gateways) != 3 {
		t.Fatalf("the gateways are %v", gateways)
	}
	gateways["worker-2"].expect(t, "PUT", "/f?op=CREATE&replication=1", "local", 201, "")
	gateways["worker-1"].expect(t, "GET", "/f?op=GETFILEBLOCKLOCATIONS", "", 200, `"names":["`+gateways["worker-2"].hdfs+`"]`)
	if got, err := dialAs(t, gateways["worker-3"].hdfs, "anyone").ReadFile("/f"); string(got) != "local" {
		t.Errorf("read %q: %v", got, err)
	}
}

func TestAPutLeavesNothingIfItFailsAndHidesUntilItIsWhole(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--workers", "1")
	c.must("dfs", "-mkdir", "/t")
	slow := c.command("howdah", "dfs", "-put", "-", "/t/slow")
	in, err := slow.StdinPipe()
	must(t, err, slow.Start())
	eventually(t, "only the temporary name is listed", func() bool { return c.must("dfs", "-ls", "-C", "/t") == "/t/slow._COPYING_\n" })
	must(t, in.Close(), slow.Wait())
	c.kill(func(n cluster.NodeStatus) bool { return n.Name == "worker-1" })
	failing := c.command("howdah", "dfs", "-D", "ipc.client.failover.timeout=1s", "-put", "-", "/t/f")
	failing.Stdin = strings.NewReader("hello\n")
	if err := failing.Run(); failing.ProcessState.ExitCode() != 1 || c.must("dfs", "-ls", "-C", "/t") != "/t/slow\n" {
		t.Errorf("the put gave %v, and left %s", err, c.must("dfs", "-ls", "/t"))
	}
}
