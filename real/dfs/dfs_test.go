package dfs_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"log"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/real/dfs"
)

// TestMain runs a cluster, of which this binary is also the nodes.
func TestMain(m *testing.M) {
	if len(os.Args) >= 4 && os.Args[1] == "node" {
		log.Fatal(cluster.RunNode(context.Background(), cluster.NodeOptions{Folder: cluster.Folder{Dir: os.Args[3]}, Out: os.Stdout, Err: os.Stderr}))
	}
	dir, err := os.MkdirTemp("", "howdah-")
	if err != nil {
		log.Fatal(err)
	}
	c, err := cluster.Up(context.Background(), dir, cluster.Shape{Masters: 1}, []string{"dfs.blocksize=256KiB", "dfs.ls.limit=3", "transport.bulk=tcp"})
	if err := errors.Join(err, os.Setenv("HOWDAH_CLUSTER", dir), os.Unsetenv("HOWDAH_CREDENTIAL")); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := errors.Join(c.Down(), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// dial returns a client, and a directory of the test's own.
func dial(t *testing.T, settings ...string) (*dfs.Client, string) {
	options := connect.FromEnvironment()
	options.Settings = settings
	c, err := dfs.Connect(t.Context(), options)
	must(t, err)
	dir := "/" + t.Name()
	t.Cleanup(func() { must(t, c.RemoveAll(dir), c.Close()) })
	must(t, c.MkdirAll(dir, 0o777))
	return c, dir
}

func Example() {
	c, err := dfs.Connect(context.Background(), connect.FromEnvironment())
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	events, err := c.OpenFile("/events", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		log.Panic(err)
	}
	defer events.Close()
	fmt.Fprint(events, "started")
	if err := events.Sync(); err != nil {
		log.Panic(err)
	}
	text, err := iofs.ReadFile(c.DirFS("/"), "events")
	fmt.Println(string(text), err)
	// Output: started <nil>
}

func TestItIsAnFS(t *testing.T) {
	c, dir := dial(t)
	must(t, c.MkdirAll(dir+"/a/empty", 0o755))
	names := []string{"none", "a/1", "a/2", "a/3", "a/4", "a/é [x]", "z"}
	for i, name := range names {
		must(t, c.WriteFile(dir+"/"+name, env.Extent(1, int64(i*i*20)).Bytes(), 0o644))
	}
	must(t, fstest.TestFS(c.DirFS(dir), append(names, "a/empty")...))
}

func TestLargeFilesReadBackOnEveryLane(t *testing.T) {
	for lane, settings := range map[string][]string{"unix": nil, "tcp": {"transport.same-host=quic"}, "quic": {"transport.same-host=quic", "transport.bulk=quic"}} {
		t.Run(lane, func(t *testing.T) {
			c, dir := dial(t, settings...)
			data := env.Extent(2, 1<<20+77).Bytes()
			must(t, c.WriteFile(dir+"/f", data, 0o644))
			f, err := c.Open(dir + "/f")
			must(t, err)
			defer f.Close()
			var readers sync.WaitGroup
			for i := range 16 {
				readers.Go(func() {
					part, offset := make([]byte, 1+i*i*1500), i*41_234
					if _, err := f.ReadAt(part, int64(offset)); err != nil || !bytes.Equal(part, data[offset:][:len(part)]) {
						t.Errorf("%d bytes at %d differ: %v", len(part), offset, err)
					}
				})
			}
			whole, err := io.ReadAll(f)
			if readers.Wait(); err != nil || !bytes.Equal(whole, data) {
				t.Errorf("read %d bytes, or others: %v", len(whole), err)
			}
		})
	}
}

func TestReadersSeeWhatWasFlushedAppendedAndTruncated(t *testing.T) {
	c, dir := dial(t)
	name, want := dir+"/log", []byte{}
	check := func(errs ...error) {
		t.Helper()
		must(t, errs...)
		f, err := c.Open(name)
		must(t, err)
		must(t, iotest.TestReader(f, want), f.Close())
	}
	for round := range 3 {
		f, err := c.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		must(t, err)
		for _, flush := range []func() error{f.Flush, f.Sync, f.Close} {
			line := strings.Repeat(fmt.Sprint(round, len(want)), 25)
			_, err = f.WriteString(line)
			want = append(want, line...)
			check(err, flush())
		}
		want = want[:len(want)-round*33]
		check(c.Truncate(name, int64(len(want))))
	}
}

func TestErrorsAreTheStandardOnes(t *testing.T) {
	c, dir := dial(t)
	w, err := c.Create(dir + "/f")
	must(t, err)
	ended, cancel := context.WithCancel(t.Context())
	second := func(_ *dfs.File, err error) error { return err }
	doomed, err := c.WithContext(ended).Create(dir + "/doomed")
	must(t, err)
	cancel()
	for what, c := range map[string][2]error{
		"opening nothing":       {second(c.Open(dir + "/gone")), iofs.ErrNotExist},
		"an empty name":         {c.Chmod("", 0), iofs.ErrNotExist},
		"a name that is taken":  {c.Mkdir(dir, 0o777), iofs.ErrExist},
		"O_EXCL":                {second(c.OpenFile(dir+"/f", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)), iofs.ErrExist},
		"O_RDWR":                {second(c.OpenFile(dir+"/f", os.O_RDWR, 0)), errors.ErrUnsupported},
		"a second writer":       {second(c.Append(dir + "/f")), status.Busy},
		"renaming nothing":      {c.Rename(dir+"/gone", dir+"/g"), iofs.ErrNotExist},
		"an ended context":      {c.WithContext(ended).Remove(dir + "/f"), context.Canceled},
		"closing after its end": {doomed.Close(), context.Canceled},
		"closing twice":         {errors.Join(w.Close(), w.Close()), iofs.ErrClosed},
		"flushing after that":   {w.Flush(), iofs.ErrClosed},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", what, c[0], c[1])
		}
	}
	f, err := c.Append(dir + "/doomed") // its lease has been given up
	must(t, err)
	must(t, f.Close())
}

func TestASnapshotKeepsBytesACLsAndAttributes(t *testing.T) {
	c, dir := dial(t)
	name := dir + "/f"
	must(t, c.WriteFile(name, []byte("old"), 0o640), c.Grant(name, "user:ann:rw-", "group:staff:r--"), c.SetXattr(name, "user.x", []byte("1"), dfs.XattrCreate), c.AllowSnapshots(dir, true))
	snapshot, err := c.CreateSnapshot(dir, "s")
	must(t, err, c.Revoke(name, "user:ann"), c.RemoveACL(name), c.RemoveXattr(name, "user.x"), c.WriteFile(name, []byte("new"), 0o600))
	contents, first := c.ReadFile(snapshot + "/f")
	acl, second := c.ACL(snapshot + "/f")
	xattrs, third := c.Xattrs(snapshot + "/f")
	must(t, first, second, third)
	if got := fmt.Sprintf("%s %v %s", contents, acl, xattrs); got != "old [user::rw- user:ann:rw- group::r-- group:staff:r-- mask::rw- other::---] map[user.x:1]" {
		t.Error(got)
	}
	if err := c.SetXattr(name, "user.x", nil, dfs.XattrReplace); !errors.Is(err, status.NoAttribute) || !errors.Is(c.Remove(snapshot+"/f"), status.ReadOnly) {
		t.Errorf("replacing what is not there gave %v, or the snapshot could be changed", err)
	}
	must(t, c.DeleteSnapshot(dir, "s"))
}
