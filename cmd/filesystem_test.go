package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/sim"
)

// contract is what every file system must do. It runs in a task, so it never ends the test.
type contract struct {
	t      *testing.T
	env    *env.Env
	system fs.FileSystem
	root   string
}

func (c contract) gives(what string, err error, want ...status.Code) bool {
	c.t.Helper()
	ok := err == nil && len(want) == 0 || err != nil && slices.Contains(want, status.Of(err))
	if !ok {
		c.t.Errorf("%s: got %v, want %v", what, err, want)
	}
	return ok
}

func (c contract) put(name, text string, options fs.CreateOptions) error {
	return fs.WriteFile(c.system, c.root+name, []byte(text), options)
}

func (c contract) holds(name, want string) {
	c.t.Helper()
	if got, err := fs.ReadFile(c.system, c.root+name); err != nil || string(got) != want {
		c.t.Errorf("%s holds %.40q (%v), want %.40q", name, got, err, want)
	}
}

// lists takes names, those of directories with a slash after.
func (c contract) lists(dir string, want ...string) {
	c.t.Helper()
	infos, err := c.system.List(c.root + dir)
	var got []string
	for _, info := range infos {
		got = append(got, strings.TrimPrefix(info.Path, c.root+dir+"/")+map[bool]string{true: "/"}[info.IsDir()])
	}
	if err != nil || !slices.Equal(got, want) {
		c.t.Errorf("%s lists %d: %q (%v), want %d: %q", dir, len(got), got[:min(len(got), 20)], err, len(want), want[:min(len(want), 20)])
	}
}

func second[T any](_ T, err error) error { return err }

func (c contract) directories() {
	s, at := c.system, c.root
	c.gives("mkdir without a parent", s.Mkdir(at+"/a/b"), status.NotFound)
	c.gives("mkdir -p", s.MkdirAll(at+"/a/b"))
	c.gives("mkdir -p again", s.MkdirAll(at+"/a/b"))
	c.gives("mkdir again", s.Mkdir(at+"/a"), status.Exists)
	c.gives("write", c.put("/a/f", "text", fs.CreateOptions{}))
	c.gives("write beside", c.put("/a.f", "", fs.CreateOptions{}))
	c.lists("", "a/", "a.f")
	c.lists("/a", "b/", "f")
	c.lists("/a/b")
	c.gives("mkdir on a file", s.MkdirAll(at+"/a/f"), status.Exists, status.NotDirectory)
	c.gives("mkdir under a file", s.MkdirAll(at+"/a/f/g"), status.NotDirectory)
	c.gives("list a file", second(s.List(at+"/a/f")), status.NotDirectory)
	c.gives("list nothing", second(s.List(at+"/none")), status.NotFound)
	c.gives("open a directory", second(s.Open(at+"/a")), status.IsDirectory)
	if total, err := s.Summarize(at + "/a"); err != nil || total.Files != 1 || total.Directories != 2 || total.Size != 4 {
		c.t.Errorf("the summary is %+v (%v)", total, err)
	}
	c.gives("remove a full directory", s.Remove(at+"/a"), status.NotEmpty)
	c.gives("remove an empty one", s.Remove(at+"/a/b"))
	c.gives("remove the last file", s.Remove(at+"/a/f"))
	c.lists("/a")
	c.gives("remove nothing", s.Remove(at+"/a/f"), status.NotFound)
	c.gives("remove all of nothing", s.RemoveAll(at+"/a/f"), status.NotFound)
	c.gives("remove all", s.RemoveAll(at+"/a"))
	c.lists("", "a.f")
}

func (c contract) files() {
	c.gives("write without a parent", c.put("/none/f", "", fs.CreateOptions{}), status.NotFound)
	c.gives("write", c.put("/f", "the first", fs.CreateOptions{}))
	c.gives("write again", c.put("/f", "second", fs.CreateOptions{}), status.Exists)
	c.gives("write under a file", c.put("/f/g", "", fs.CreateOptions{}), status.NotDirectory)
	c.gives("write over a directory", c.put("", "", fs.CreateOptions{Overwrite: true}), status.IsDirectory, status.Exists)
	c.holds("/f", "the first")
	for _, staged := range []bool{false, true} {
		c.gives("overwrite", c.put("/f", fmt.Sprint(staged), fs.CreateOptions{Overwrite: true, Staged: staged}))
		c.holds("/f", fmt.Sprint(staged))
	}
	for _, name := range []string{"/f", "/new"} {
		if w, err := c.system.Create(c.root+name, fs.CreateOptions{Overwrite: true, Staged: name == "/f"}); c.gives("create", err) {
			c.gives("write", second(w.Write([]byte("never"))))
			w.Abort()
		}
	}
	c.holds("/f", "true")
	c.lists("", "f")
	c.gives("open nothing", second(c.system.Open(c.root+"/new")), status.NotFound)
}

func (c contract) names() {
	names := []string{"#?&=", "%41%2F", "*[x]", "-l", ".hidden", "a b", "a+b", "quote\"'<>", "ü€𝄞"}
	for _, name := range names {
		c.gives("write "+name, c.put("/"+name, name, fs.CreateOptions{}))
		c.gives("rename "+name, c.system.Rename(c.root+"/"+name, c.root+"/moved"))
		c.gives("rename to "+name, c.system.Rename(c.root+"/moved", c.root+"/"+name))
		c.holds("/"+name, name)
	}
	c.lists("", names...)
}

func (c contract) renames() {
	s, at := c.system, c.root
	c.gives("mkdir", s.MkdirAll(at+"/a/b/empty"))
	c.gives("write", c.put("/a/b/f", "deep", fs.CreateOptions{}))
	c.gives("write", c.put("/ab", "beside", fs.CreateOptions{}))
	c.gives("rename onto a file", s.Rename(at+"/a/b/f", at+"/ab"), status.Exists)
	c.gives("rename into itself", s.Rename(at+"/a", at+"/a/b/c"), status.Invalid)
	c.gives("rename nothing", s.Rename(at+"/none", at+"/c"), status.NotFound)
	c.gives("rename to nowhere", s.Rename(at+"/ab", at+"/none/c"), status.NotFound)
	c.gives("rename", s.Rename(at+"/a", at+"/c"))
	c.lists("", "ab", "c/")
	c.lists("/c/b", "empty/", "f")
	c.holds("/c/b/f", "deep")
	c.holds("/ab", "beside")
}

// large has three parts in a bucket.
func (c contract) large() {
	data := make([]byte, 17<<20+3)
	c.gives("make up", second(rand.NewChaCha8([32]byte{}).Read(data)))
	c.gives("write", c.put("/f", string(data), fs.CreateOptions{}))
	c.holds("/f", string(data))
	file, err := c.system.Open(c.root + "/f")
	if !c.gives("open", err) {
		return
	}
	defer file.Close()
	for _, offset := range []int{8<<20 - 5, 3, len(data) - 10, 16 << 20} {
		at, sought := make([]byte, 10), make([]byte, 10)
		n, _ := file.ReadAt(at, int64(offset))
		c.gives("seek", second(file.Seek(int64(offset), io.SeekStart)))
		if c.gives("read", second(io.ReadFull(file, sought))); !bytes.Equal(at[:n], data[offset:offset+10]) || !bytes.Equal(at, sought) {
			c.t.Errorf("at %d it read %x and %x", offset, at[:n], sought)
		}
	}
	if n, err := file.ReadAt(make([]byte, 10), int64(len(data)-4)); n != 4 || !errors.Is(err, io.EOF) {
		c.t.Errorf("over the end it read %d: %v", n, err)
	}
}

// many is more than one of S3's pages.
func (c contract) many() {
	names := make([]string, 1100)
	c.gives("write", c.env.Parallel("write", len(names), 16, func(i int) error {
		names[i] = fmt.Sprintf("%04d", i)
		return c.put("/"+names[i], "", fs.CreateOptions{})
	}))
	c.lists("", names...)
}

func checkContract(t *testing.T, e *env.Env, system fs.FileSystem, uri string) error {
	root, err := outside.Path(uri)
	for i, part := range []func(contract){contract.directories, contract.files, contract.names, contract.renames, contract.large, contract.many} {
		if c := (contract{t, e, system, path.Join(root, fmt.Sprint("contract-", i))}); err == nil && c.gives("begin", system.MkdirAll(c.root)) {
			part(c)
			c.gives("end", system.RemoveAll(c.root))
			c.gives("after the end", second(system.Stat(c.root)), status.NotFound)
		}
	}
	return err
}

func TestFileSystemsKeepOneContract(t *testing.T) {
	t.Parallel()
	newCluster(t, "--masters", "1").use(func(c *connect.Client) error {
		return errors.Join(checkContract(t, c.Env, c.Everywhere(), "hdfs:///dir"), checkContract(t, c.Env, c.Everywhere(), "file://"+t.TempDir()))
	})
	world, done := sim.New(sim.Options{Seed: 1}), false
	defer world.Close()
	world.AddNode(sim.NodeSpec{Name: "client", Principal: env.Principal{Kind: env.User, Name: "client"}}).Daemon("client", func(e *env.Env) error {
		defer func() { done = true }()
		return checkContract(t, e, &outside.Router{Env: e}, "s3a://bucket")
	})
	must(t, world.Run(time.Hour, func() bool { return done }))
}
