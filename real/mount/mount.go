// Package mount shows a cluster's files as a directory of this host, through FUSE. The command calls it. It is not for use outside Howdah.
package mount

import (
	"errors"
	"log/slog"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	fusefs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/dfs"
)

const (
	// freshFor is how long the kernel goes by what it was told of a name or its attributes.
	freshFor = time.Second
	// ioBytes is the most that the kernel reads or writes at a time.
	ioBytes = 1 << 20
)

// mount is what its nodes share.
type mount struct {
	client  *dfs.Client
	top     string
	log     *slog.Logger
	owners  *owners
	changes atomic.Uint64
}

// Mount shows a directory of the cluster at a local one, to this OS user alone. The client's umask should be 0, since the kernel applies the user's.
func Mount(client *dfs.Client, top, dir string, log *slog.Logger) (*fuse.Server, error) {
	info, err := client.Stat(top)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fs.Error("mount", top, status.NotDirectory)
	} else if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	root := &node{mount: &mount{client: client, top: top, log: log, owners: newOwners(client.User())}, info: info.Sys().(fs.Info)}
	return fusefs.Mount(dir, root, &fusefs.Options{
		EntryTimeout: new(freshFor), AttrTimeout: new(freshFor), NullPermissions: true,
		MountOptions: fuse.MountOptions{FsName: "howdah", Name: "howdah", MaxWrite: ioBytes, SyncRead: true, DirectMount: true, DisableSplice: true},
	})
}

// errno logs an error that its number alone does not explain.
func (m *mount) errno(err error) syscall.Errno {
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		return number
	}
	switch status.Of(err) {
	case status.OK:
		return 0
	case status.NotFound:
		return syscall.ENOENT
	case status.Exists:
		return syscall.EEXIST
	case status.NotDirectory:
		return syscall.ENOTDIR
	case status.IsDirectory:
		return syscall.EISDIR
	case status.NotEmpty:
		return syscall.ENOTEMPTY
	case status.Denied:
		return syscall.EACCES
	case status.ReadOnly, status.SafeMode:
		return syscall.EROFS
	case status.NoAttribute:
		return syscall.Errno(fuse.ENOATTR)
	}
	m.log.Warn("a call failed", "error", err)
	switch status.Of(err) {
	case status.Elsewhere:
		return syscall.EXDEV
	case status.Invalid:
		return syscall.EINVAL
	case status.Busy, status.Snapshot:
		return syscall.EBUSY
	case status.Quota:
		return syscall.EDQUOT
	case status.TooLarge:
		return syscall.E2BIG
	}
	return syscall.EIO
}
