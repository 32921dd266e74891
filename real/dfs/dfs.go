// Package dfs is the client of a cluster's file system for ordinary Go programs. It feels like
// package os, and any goroutines may use it at once.
//
// An error is an *io/fs.PathError, or from Rename an *os.LinkError. It matches fs.ErrNotExist,
// fs.ErrExist, fs.ErrPermission, fs.ErrInvalid, fs.ErrClosed or the context's error, and also a code
// of package status. After a context's error or status.Unavailable, a change may have been made or not.
package dfs

import (
	"context"
	"errors"
	"io"
	iofs "io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
)

// Client is a connection to a cluster. A relative path begins at /user/NAME.
type Client struct {
	*connection
	ctx context.Context
}

// connection is what the views of one client share.
type connection struct {
	dialed *connect.Client
	system *client.Client
	closed atomic.Bool
}

// Connect connects to the cluster that the options name. The context bounds only that.
func Connect(ctx context.Context, options connect.Options) (*Client, error) {
	if options.Cluster == "" && options.Credential == "" {
		return nil, errors.New("no cluster is named; set HOWDAH_CLUSTER or HOWDAH_CREDENTIAL")
	}
	dialed, err := connect.Dial(ctx, options)
	if errors.Is(err, env.ErrCanceled) {
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return &Client{&connection{dialed: dialed, system: dialed.HDFS}, context.Background()}, nil
}

// WithContext returns a view of the client whose calls, and those of the files that it opens, end with ctx.
func (c *Client) WithContext(ctx context.Context) *Client { return &Client{c.connection, ctx} }

// Close disconnects every view. It must come after their other calls. A file that is still being
// written stays open until its lease runs out.
func (c *Client) Close() error {
	if c.closed.Swap(true) {
		return iofs.ErrClosed
	}
	return c.dialed.Close()
}

// do runs a call as a task of the client's domain.
func (c *Client) do(op, name string, call func() error) error {
	err := c.ctx.Err()
	switch {
	case c.closed.Load():
		err = iofs.ErrClosed
	case name == "":
		err = status.NotFound // as in os. It must not be taken for the home directory
	case err == nil:
		err = c.dialed.Domain.Run(c.ctx, call)
	}
	if inner, ok := errors.AsType[*iofs.PathError](err); ok {
		err = inner.Err
	} else if errors.Is(err, io.EOF) {
		return io.EOF
	}
	if errors.Is(err, env.ErrCanceled) {
		err = c.ctx.Err()
	}
	return fs.Error(op, name, err)
}

// get is do for a call with a result.
func get[T any](c *Client, op, name string, call func(string) (T, error)) (result T, err error) {
	err = c.do(op, name, func() (err error) {
		result, err = call(name)
		return err
	})
	return result, err
}

// Stat describes a file or a directory. Its Sys is an fs.Info of package core/fs.
func (c *Client) Stat(name string) (iofs.FileInfo, error) {
	info, err := get(c, "stat", name, c.system.Stat)
	if err != nil {
		return nil, err
	}
	return fileInfo{info}, nil
}

// ReadDir returns a directory's entries in name order.
func (c *Client) ReadDir(name string) ([]iofs.DirEntry, error) {
	infos, err := get(c, "readdir", name, c.system.List)
	return entries(infos), err
}

// Mkdir makes a directory. The umask is taken from the mode.
func (c *Client) Mkdir(name string, mode iofs.FileMode) error {
	return c.do("mkdir", name, func() error { return c.system.MakeDirectory(name, mode, false) })
}

// MkdirAll makes a directory and its missing parents, atomically.
func (c *Client) MkdirAll(name string, mode iofs.FileMode) error {
	return c.do("mkdir", name, func() error { return c.system.MakeDirectory(name, mode, true) })
}

// Remove deletes a file or an empty directory. It bypasses the trash.
func (c *Client) Remove(name string) error {
	return c.do("remove", name, func() error { return c.system.Remove(name) })
}

// RemoveAll deletes a whole tree, atomically. It is no error if there is none.
func (c *Client) RemoveAll(name string) error {
	if err := c.do("remove", name, func() error { return c.system.RemoveAll(name) }); !errors.Is(err, iofs.ErrNotExist) {
		return err
	}
	return nil
}

// Rename moves a file or a directory atomically. A file replaces any file at the new name, and a directory an empty one.
func (c *Client) Rename(from, to string) error { return c.rename(from, to, c.system.Replace) }

// RenameToNew is Rename that replaces nothing.
func (c *Client) RenameToNew(from, to string) error { return c.rename(from, to, c.system.Rename) }

func (c *Client) rename(from, to string, move func(from, to string) error) error {
	err := c.do("rename", from, func() error {
		if to == "" {
			return status.NotFound
		}
		return move(from, to)
	})
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: errors.Unwrap(err)}
	}
	return nil
}

// Change changes several attributes at once, among them the replication and the quotas.
func (c *Client) Change(name string, change fs.Change) error {
	return c.do("change", name, func() error { return c.system.Change(name, change) })
}

// Chmod changes the permissions and the sticky bit.
func (c *Client) Chmod(name string, mode iofs.FileMode) error {
	return c.Change(name, fs.Change{Mode: &mode})
}

// Chown changes the owner and the group. One that is empty stays.
func (c *Client) Chown(name, owner, group string) error {
	return c.Change(name, fs.Change{Owner: owner, Group: group})
}

// Chtimes changes the times, to the millisecond. One that is zero stays.
func (c *Client) Chtimes(name string, accessed, modified time.Time) error {
	return c.Change(name, fs.Change{Accessed: accessed, Modified: modified})
}

// Truncate shortens a closed file. It cannot lengthen one.
func (c *Client) Truncate(name string, size int64) error {
	return c.do("truncate", name, func() error { return c.system.Truncate(name, size) })
}

// Concat moves some files onto the end of another in their directory, atomically.
func (c *Client) Concat(name string, sources ...string) error {
	return c.do("concat", name, func() error { return c.system.Concat(name, sources...) })
}

// Summarize returns a tree's totals and quotas.
func (c *Client) Summarize(name string) (fs.Summary, error) {
	return get(c, "summarize", name, c.system.Summarize)
}

// Access fails unless the user may do something.
func (c *Client) Access(name string, need fs.Access) error {
	return c.do("access", name, func() error { return c.system.Access(name, need) })
}

// Space returns the cluster's size and use.
func (c *Client) Space() (fs.Space, error) { return get(c, "statfs", "/", c.system.Space) }

// User returns the name in the credential.
func (c *Client) User() string { return c.dialed.User }

// Checksum returns Hadoop's checksum of a file.
func (c *Client) Checksum(name string) (fs.Checksum, error) {
	return get(c, "checksum", name, c.system.Checksum)
}

// RecoverLease takes a file from its writer, and returns once it is closed with all that was flushed.
func (c *Client) RecoverLease(name string) error {
	return c.do("recover", name, func() error { return c.system.RecoverLease(name) })
}
