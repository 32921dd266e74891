// Package localfs is fs.FileSystem on the operating system's files, for local mode and the shell.
package localfs

import (
	"cmp"
	"errors"
	iofs "io/fs"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real"
)

// FS serves the tasks of one domain. Relative paths begin at the working directory.
type FS struct {
	domain        *real.Domain
	users, groups sync.Map // id to name
}

var _ fs.FileSystem = (*FS)(nil)

// New returns the local file system.
func New(domain *real.Domain) *FS { return &FS{domain: domain} }

// do runs a call outside the domain's lock, and gives its error a code.
func (l *FS) do(op, name string, call func() error) (err error) {
	l.domain.Outside(func() { err = call() })
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = code(errno)
	}
	return fs.Error(op, name, err)
}

func code(errno syscall.Errno) error {
	switch errno {
	case syscall.ENOENT:
		return status.NotFound
	case syscall.EEXIST:
		return status.Exists
	case syscall.ENOTDIR:
		return status.NotDirectory
	case syscall.EISDIR:
		return status.IsDirectory
	case syscall.ENOTEMPTY:
		return status.NotEmpty
	case syscall.EACCES, syscall.EPERM:
		return status.Denied
	case syscall.EINVAL:
		return status.Invalid
	}
	return errno
}

func (l *FS) describe(name string, info iofs.FileInfo) fs.Info {
	stat := info.Sys().(*syscall.Stat_t)
	return fs.Info{
		Path: name, Mode: info.Mode(), Size: info.Size(), Replication: 1, Modified: info.ModTime(), Accessed: accessed(stat),
		Owner: nameOf(&l.users, stat.Uid, func(id string) (string, error) {
			u, err := user.LookupId(id)
			if err != nil {
				return "", err
			}
			return u.Username, nil
		}),
		Group: nameOf(&l.groups, stat.Gid, func(id string) (string, error) {
			g, err := user.LookupGroupId(id)
			if err != nil {
				return "", err
			}
			return g.Name, nil
		}),
	}
}

func nameOf(known *sync.Map, id uint32, lookup func(string) (string, error)) string {
	if name, ok := known.Load(id); ok {
		return name.(string)
	}
	name := strconv.FormatUint(uint64(id), 10)
	if found, err := lookup(name); err == nil {
		name = found
	}
	known.Store(id, name)
	return name
}

// stat follows a symbolic link, unless it is broken.
func (l *FS) stat(name string) (fs.Info, error) {
	info, err := os.Stat(name)
	if errors.Is(err, iofs.ErrNotExist) {
		info, err = os.Lstat(name)
	}
	if err != nil {
		return fs.Info{}, err
	}
	return l.describe(name, info), nil
}

// Stat implements fs.FileSystem.
func (l *FS) Stat(name string) (info fs.Info, err error) {
	err = l.do("stat", name, func() (err error) {
		info, err = l.stat(name)
		return err
	})
	return info, err
}

// List implements fs.FileSystem.
func (l *FS) List(dir string) (infos []fs.Info, err error) {
	err = l.do("list", dir, func() error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := l.stat(path.Join(dir, entry.Name())); err == nil {
				infos = append(infos, info)
			} else if !errors.Is(err, iofs.ErrNotExist) {
				return err
			}
		}
		return err
	})
	return infos, err
}

// Mkdir implements fs.FileSystem.
func (l *FS) Mkdir(name string) error {
	return l.do("mkdir", name, func() error {
		if err := os.Mkdir(name, 0o777); err != nil {
			return err
		}
		return syncParent(name)
	})
}

func syncParent(name string) error {
	err := real.SyncDir(filepath.Dir(filepath.Clean(name)))
	if errors.Is(err, iofs.ErrPermission) {
		return nil // a directory that can be written but not read cannot be synced
	}
	return err
}

// MkdirAll implements fs.FileSystem.
func (l *FS) MkdirAll(name string) error {
	err := l.Mkdir(name)
	if parent := path.Dir(path.Clean(name)); errors.Is(err, status.NotFound) && parent != path.Clean(name) {
		if err = l.MkdirAll(parent); err == nil {
			err = l.Mkdir(name)
		}
	}
	if info, _ := l.Stat(name); info.IsDir() {
		return nil
	}
	return err
}

// Rename implements fs.FileSystem.
func (l *FS) Rename(from, to string) error {
	return l.do("rename", from, func() error { return rename(from, to, false) })
}

func rename(from, to string, overwrite bool) error {
	if _, err := os.Lstat(from); err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil && !overwrite {
		return syscall.EEXIST
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncParent(to)
}

// Remove implements fs.FileSystem.
func (l *FS) Remove(name string) error {
	return l.do("remove", name, func() error { return os.Remove(name) })
}

// RemoveAll implements fs.FileSystem.
func (l *FS) RemoveAll(name string) error {
	return l.do("remove", name, func() error {
		info, err := os.Lstat(name)
		if err != nil {
			return err
		}
		if root, err := os.Stat("/"); err == nil && os.SameFile(root, info) {
			return status.Invalid.Errorf("the root cannot be moved or deleted")
		}
		if base := path.Base(name); base == "." || base == ".." {
			return status.Invalid.Errorf("%s cannot be deleted by that name", base)
		}
		return os.RemoveAll(name)
	})
}

// Locate implements fs.FileSystem.
func (l *FS) Locate(string) ([]fs.Location, error) { return nil, nil }

// URI implements fs.FileSystem.
func (l *FS) URI(name string) string {
	full, _ := filepath.Abs(name) // without a working directory, a relative path leads nowhere in any case
	return "file:" + cmp.Or(full, name)
}
