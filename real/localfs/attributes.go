package localfs

import (
	"errors"
	"io"
	iofs "io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real"
)

// Home implements fs.FileSystem.
func (l *FS) Home() string {
	home, _ := os.UserHomeDir() // without one, the working directory will do
	return home
}

// Truncate implements fs.FileSystem.
func (l *FS) Truncate(name string, size int64) error {
	return l.do("truncate", name, func() error {
		info, err := os.Stat(name)
		if err != nil {
			return err
		}
		if size > info.Size() && !info.IsDir() {
			return status.Invalid.Errorf("Cannot truncate to a larger file size. Current size: %d, truncate size: %d.", info.Size(), size)
		}
		return os.Truncate(name, size)
	})
}

// Concat implements fs.FileSystem. Unlike a cluster's, it is not atomic: the sources go once the file has their bytes.
func (l *FS) Concat(name string, sources ...string) error {
	return l.do("concat", name, func() error {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		own, err := file.Stat()
		if err != nil {
			return err
		}
		seen := []iofs.FileInfo{own}
		for _, source := range sources {
			if err == nil {
				seen, err = appendOnce(file, source, seen)
			}
		}
		if err = errors.Join(err, file.Sync()); err != nil {
			return errors.Join(err, file.Truncate(own.Size()))
		}
		for _, source := range sources {
			err = errors.Join(err, os.Remove(source))
		}
		return err
	})
}

func appendOnce(to *os.File, name string, seen []iofs.FileInfo) ([]iofs.FileInfo, error) {
	source, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	for _, other := range seen {
		if err == nil && os.SameFile(info, other) {
			err = status.Invalid.Errorf("concat: %s is named twice", name)
		}
	}
	if err == nil {
		_, err = io.Copy(to, source)
	}
	return append(seen, info), err
}

// Change implements fs.FileSystem. It ignores the replication.
func (l *FS) Change(name string, change fs.Change) error {
	return l.do("change", name, func() error {
		if change.NameQuota != nil || change.SpaceQuota != nil {
			return status.Unsupported
		}
		uid, gid, err := lookUp(change.Owner, change.Group)
		if err == nil && (uid >= 0 || gid >= 0) {
			err = os.Chown(name, uid, gid)
		}
		if err == nil && change.Mode != nil {
			err = os.Chmod(name, *change.Mode)
		}
		if err == nil {
			err = os.Chtimes(name, change.Accessed, change.Modified)
		}
		return err
	})
}

// lookUp returns -1 for a name that is empty.
func lookUp(owner, group string) (uid, gid int, err error) {
	if u, failure := user.Lookup(owner); failure == nil {
		owner = u.Uid
	}
	if g, failure := user.LookupGroup(group); failure == nil {
		group = g.Gid
	}
	number := func(name string) int {
		id, failure := strconv.Atoi(name)
		if name != "" && failure != nil {
			err = status.Invalid.Errorf("there is no user or group named %q", name)
		} else if name == "" {
			id = -1
		}
		return id
	}
	uid, gid = number(owner), number(group)
	return uid, gid, err
}

// Access implements fs.FileSystem.
func (l *FS) Access(name string, need fs.Access) error {
	return l.do("access", name, func() error { return unix.Access(name, uint32(need)) })
}

// Summarize implements fs.FileSystem.
func (l *FS) Summarize(name string) (fs.Summary, error) {
	s := fs.Summary{NameQuota: fs.NoQuota, SpaceQuota: fs.NoQuota}
	err := l.do("summarize", name, func() error {
		top, err := filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
		return filepath.Walk(top, func(_ string, info iofs.FileInfo, err error) error {
			if err == nil && info.IsDir() {
				s.Directories++
			} else if err == nil {
				s.Files, s.Size, s.Space = s.Files+1, s.Size+info.Size(), s.Space+info.Size()
			}
			return err
		})
	})
	return s, err
}

// Checksum implements fs.FileSystem.
func (l *FS) Checksum(name string) (fs.Checksum, error) {
	return fs.Checksum{}, fs.Error("checksum", name, status.Unsupported)
}

// Space implements fs.FileSystem.
func (l *FS) Space(name string) (space fs.Space, err error) {
	err = l.do("statfs", name, func() (err error) {
		space.Capacity, space.Free, err = real.Space(name)
		return err
	})
	space.Used = space.Capacity - space.Free
	return space, err
}
