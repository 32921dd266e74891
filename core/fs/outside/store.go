package outside

import (
	"errors"
	"io"
	iofs "io/fs"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// storeBlock is the block size that a store's files are said to have, and so the size of their splits.
const storeBlock = 128 << 20

// coded gives a store's error the code of a file system's.
func coded(err error) error {
	switch {
	case err == nil || status.Of(err) != status.Internal || errors.Is(err, env.ErrCanceled):
		return err
	case errors.Is(err, iofs.ErrNotExist):
		return status.NotFound
	case errors.Is(err, iofs.ErrExist):
		return status.Exists
	case errors.Is(err, iofs.ErrPermission):
		return status.Denied.Errorf("%v", err)
	case errors.Is(err, env.ErrBroken):
		return status.Unavailable.Errorf("%v", err)
	}
	return err
}

func failed(op, name string, err error) error { return fs.Error(op, name, coded(err)) }

func keyOf(name string) string { return path.Clean("/" + name)[1:] }

func describe(name string, o env.Object) fs.Info {
	if o.Directory {
		return fs.Info{Path: name, Mode: iofs.ModeDir | 0o777, Modified: o.Modified, Accessed: o.Modified}
	}
	info := fs.Info{Path: name, Mode: 0o666, Size: o.Size, BlockSize: storeBlock, Replication: 1, Modified: o.Modified, Accessed: o.Modified}
	if o.Version != "" {
		info.ID = xxh3.HashString(o.Version)
	}
	return info
}

// checkEntry refuses a name from a server that would lead elsewhere than into its directory.
func checkEntry(dir, name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
		return status.Invalid.Errorf("%q in %s cannot be a file's name", name, dir)
	}
	return nil
}

func open(server env.Source, name string, o env.Object, err error) (fs.Reader, error) {
	if err == nil && o.Directory {
		err = status.IsDirectory
	}
	if err != nil {
		return nil, failed("open", name, err)
	}
	return fs.Ranges(describe(name, o), func(from, to int64) (io.ReadCloser, error) {
		body, err := server.Get(o, from, to)
		if errors.Is(err, iofs.ErrNotExist) {
			err = status.NotFound.Errorf("the file has been deleted or replaced since it was opened")
		}
		return body, coded(err)
	}), nil
}

// finder looks at a key. The root is a directory.
type finder func(key string) (env.Object, error)

// vacant checks that something can be made at a key.
func (find finder) vacant(key string, overwrite bool) error {
	switch o, err := find(key); {
	case err == nil && !overwrite:
		return status.Exists
	case err == nil && o.Directory:
		return status.IsDirectory
	case !errors.Is(err, iofs.ErrNotExist):
		return err
	}
	parent, err := find(keyOf(path.Dir(key)))
	if err == nil && !parent.Directory {
		return status.NotDirectory
	}
	return err
}

// missing returns the directories that must be made for one to be there, from the top.
func (find finder) missing(key string) (keys []string, err error) {
	for at := key; ; at = keyOf(path.Dir(at)) {
		switch o, err := find(at); {
		case errors.Is(err, iofs.ErrNotExist) && at != "":
			keys = append([]string{at}, keys...)
		case err != nil || o.Directory:
			return keys, err
		case at == key:
			return nil, status.Exists
		default:
			return nil, status.NotDirectory
		}
	}
}

// movable returns what a rename would move, unless it must be refused.
func (find finder) movable(from, to string) (env.Object, error) {
	o, err := find(from)
	if err != nil {
		return o, err
	} else if from == "" || strings.HasPrefix(to, from+"/") {
		return o, status.Invalid.Errorf("a directory cannot be moved into itself")
	}
	return o, find.vacant(to, false)
}

var errRoot = status.Invalid.Errorf("the root cannot be deleted")
