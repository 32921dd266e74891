// Package fsbench measures a cluster's file system through one handle of the public client. The
// command "bench fs" calls it. It is not for use outside Howdah.
package fsbench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/real/dfs"
)

const (
	clients     = 32
	streams     = 2
	directories = 100
	// smallShare is how many operations there are for each small file.
	smallShare = 20
)

// Size is how much work a round is.
type Size struct{ Operations, MiB int }

// Row is one rate.
type Row struct {
	Name string
	Rate float64
	Unit string
}

// step is one row's work: so many calls, spread over so many goroutines.
type step struct {
	name         string
	calls, width int
	mib          int // if it is measured in those
	call         func(i int) error
}

// Run does a round of work in a new directory under dir, hands on each rate, and deletes the directory.
func Run(ctx context.Context, c *dfs.Client, dir string, size Size, report func(Row)) (err error) {
	root := path.Join(dir, "fsbench-"+rand.Text()[:8])
	if err := c.WithContext(ctx).MkdirAll(root+"/small", iofs.ModePerm); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.RemoveAll(root)) }()
	for _, s := range steps(c.WithContext(ctx), root, size) {
		seconds, err := s.run()
		if err != nil {
			return err
		}
		if s.mib > 0 {
			report(Row{s.name, float64(s.mib) / seconds, "MiB/s"})
		} else if s.calls > 0 {
			report(Row{s.name, float64(s.calls) / seconds, "ops/s"})
		}
	}
	return nil
}

func steps(c *dfs.Client, root string, size Size) []step {
	n, each, data := size.Operations, size.MiB/streams, env.Extent(1, env.MiB).Bytes()
	name := func(kind string, i int) string { return fmt.Sprintf("%s/%d/%s%d", root, i%directories, kind, i) }
	big := func(i int) string { return fmt.Sprint(root, "/big", i) }
	writeBig := func(i int) error { return write(c, big(i), data, each) }
	all := []step{
		{"mkdir", n, clients, 0, func(i int) error { return c.MkdirAll(name("d", i), iofs.ModePerm) }},
		{"create", n, clients, 0, func(i int) error { return c.WriteFile(name("f", i), nil, 0o666) }},
		{"stat", n, clients, 0, func(i int) error {
			_, err := c.Stat(name("f", i))
			return err
		}},
		{"rename", n, clients, 0, func(i int) error { return c.Rename(name("f", i), name("g", i)) }},
		{"delete", n, clients, 0, func(i int) error { return c.Remove(name("g", i)) }},
		{"write-4KiB-file", n / smallShare, clients, 0, func(i int) error { return c.WriteFile(fmt.Sprint(root, "/small/", i), data[:4096], 0o666) }},
	}
	if each == 0 {
		return all
	}
	return append(all,
		step{"write-3-replicas", streams, streams, each * streams, writeBig}, // a close always syncs, so the two are the same work
		step{"write-3-replicas-synced", streams, streams, each * streams, writeBig},
		step{"read", streams, streams, each * streams, func(i int) error { return read(c, big(i), int64(each)*env.MiB) }},
	)
}

// WriteLarge writes so many MiB into a directory, as Run does, and returns the rate.
func WriteLarge(c *dfs.Client, dir string, mib int) (float64, error) {
	return large(c, dir, mib, "write-3-replicas")
}

// ReadLarge reads what WriteLarge wrote, and returns the rate.
func ReadLarge(c *dfs.Client, dir string, mib int) (float64, error) {
	return large(c, dir, mib, "read")
}

func large(c *dfs.Client, dir string, mib int, name string) (float64, error) {
	all := steps(c, dir, Size{MiB: max(mib, streams)})
	s := all[slices.IndexFunc(all, func(s step) bool { return s.name == name })]
	seconds, err := s.run()
	return float64(s.mib) / seconds, err
}

func (s step) run() (seconds float64, err error) {
	var group sync.WaitGroup
	failures, began := make([]error, s.width), time.Now()
	for first := range s.width {
		group.Go(func() {
			for i := first; i < s.calls && failures[first] == nil; i += s.width {
				failures[first] = s.call(i)
			}
		})
	}
	group.Wait()
	for _, err := range failures {
		if err != nil {
			return 0, err
		}
	}
	return time.Since(began).Seconds(), nil
}

func write(c *dfs.Client, name string, data []byte, times int) error {
	f, err := c.CreateWith(name, fs.CreateOptions{Overwrite: true, Replication: 3, BlockSize: 128 * env.MiB})
	if err != nil {
		return err
	}
	for i := 0; i < times && err == nil; i++ {
		_, err = f.Write(data)
	}
	return errors.Join(err, f.Close())
}

func read(c *dfs.Client, name string, size int64) error {
	f, err := c.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	for buffer := make([]byte, env.MiB); err == nil; {
		var n int
		n, err = f.Read(buffer)
		size -= int64(n)
	}
	if !errors.Is(err, io.EOF) {
		return err
	} else if size != 0 {
		return fmt.Errorf("%s ended %d bytes early", name, size)
	}
	return nil
}
