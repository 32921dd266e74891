package outside

import (
	"cmp"
	"errors"
	iofs "io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// requestsAtOnce is how many of a directory's objects are copied or deleted at a time.
const requestsAtOnce = 32

// bucket is a file system in an object store. A directory is whatever keys begin with its name and a slash, and so an empty one is an object of that key.
type bucket struct {
	fs.Limited
	store  string
	env    *env.Env
	server env.Bucket
}

func prefixOf(key string) string { return strings.TrimPrefix(key+"/", "/") }

func (b *bucket) find(key string) (o env.Object, err error) {
	if err = iofs.ErrNotExist; key != "" {
		o, err = b.server.Stat(key)
	}
	if !errors.Is(err, iofs.ErrNotExist) {
		return o, err
	}
	under, err := b.server.List(prefixOf(key), true, 1)
	if err == nil && len(under) == 0 && key != "" {
		err = iofs.ErrNotExist
	}
	return env.Object{Key: prefixOf(key), Directory: true}, err
}

func (b *bucket) Stat(name string) (fs.Info, error) {
	o, err := b.find(keyOf(name))
	return describe(name, o), failed("stat", name, err)
}

func (b *bucket) List(dir string) (infos []fs.Info, err error) {
	prefix := prefixOf(keyOf(dir))
	objects, err := b.server.List(prefix, false, math.MaxInt)
	if err == nil && len(objects) == 0 {
		var o env.Object
		if o, err = b.find(keyOf(dir)); err == nil && !o.Directory {
			err = status.NotDirectory
		}
	}
	for _, o := range objects {
		if name := strings.TrimSuffix(strings.TrimPrefix(o.Key, prefix), "/"); o.Key != prefix {
			infos, err = append(infos, describe(path.Join(dir, name), o)), cmp.Or(err, checkEntry(dir, name))
		}
	}
	slices.SortFunc(infos, func(a, b fs.Info) int { return cmp.Compare(a.Path, b.Path) })
	infos = slices.CompactFunc(infos, func(a, b fs.Info) bool {
		if a.Path == b.Path && a.IsDir() != b.IsDir() {
			err = cmp.Or(err, status.Invalid.Errorf("%s is both a file and a directory", a.Path))
		}
		return a.Path == b.Path
	})
	if err != nil {
		return nil, failed("list", dir, err)
	}
	return infos, nil
}

func (b *bucket) Mkdir(name string) error {
	err := finder(b.find).vacant(keyOf(name), false)
	if err == nil {
		err = b.server.Put(prefixOf(keyOf(name)), nil, false)
	}
	return failed("mkdir", name, err)
}

func (b *bucket) MkdirAll(name string) error {
	missing, err := finder(b.find).missing(keyOf(name))
	if err == nil && len(missing) > 0 {
		err = b.server.Put(prefixOf(keyOf(name)), nil, true)
	}
	return failed("mkdir", name, err)
}

func (b *bucket) Open(name string) (fs.Reader, error) {
	o, err := b.find(keyOf(name))
	return open(b.server, name, o, err)
}

// Create makes a file that appears only when it is whole, staged or not.
func (b *bucket) Create(name string, options fs.CreateOptions) (fs.Writer, error) {
	if err := finder(b.find).vacant(keyOf(name), options.Overwrite); err != nil {
		return nil, failed("create", name, err)
	}
	return &upload{bucket: b, overwrite: options.Overwrite, Receipt: Receipt{Key: keyOf(name)}}, nil
}

// contents returns a file, or all the objects of a directory.
func (b *bucket) contents(o env.Object) ([]env.Object, error) {
	if !o.Directory {
		return []env.Object{o}, nil
	}
	own := env.Object{Key: prefixOf(keyOf(o.Key)), Directory: true}
	objects, err := b.server.List(own.Key, true, math.MaxInt)
	return append(slices.DeleteFunc(objects, func(o env.Object) bool { return o.Key == own.Key }), own), err
}

// each takes the objects that pass a test first, and then the others.
func (b *bucket) each(objects []env.Object, first func(env.Object) bool, do func(env.Object) error) error {
	for _, turn := range []bool{true, false} {
		some := slices.DeleteFunc(slices.Clone(objects), func(o env.Object) bool { return first(o) != turn })
		if err := b.env.Parallel("request", len(some), requestsAtOnce, func(i int) error { return do(some[i]) }); err != nil {
			return err
		}
	}
	return nil
}

// delete keeps the directory above, which may have been only a part of these keys.
func (b *bucket) delete(key string, objects []env.Object) (err error) {
	files := slices.DeleteFunc(slices.Clone(objects), func(o env.Object) bool { return o.Directory })
	err = b.env.Parallel("delete", len(files), requestsAtOnce, func(i int) error { return b.server.Delete(files[i].Key) })
	dirs := map[string]bool{} // some servers keep even those that are only a part of a key, until each is deleted while empty
	for _, o := range objects {
		for at := strings.LastIndexByte(o.Key, '/'); at >= len(key); at = strings.LastIndexByte(o.Key[:at], '/') {
			dirs[o.Key[:at+1]] = true
		}
	}
	for _, dir := range slices.Backward(env.SortedKeys(dirs)) {
		if err == nil {
			err = b.server.Delete(dir)
		}
	}
	if parent := keyOf(path.Dir(key)); err == nil && parent != "" {
		if _, err = b.find(parent); errors.Is(err, iofs.ErrNotExist) {
			err = b.server.Put(prefixOf(parent), nil, true)
		}
	}
	return err
}

// Rename copies and then deletes, so it is not atomic. Marks such as _SUCCESS come last.
func (b *bucket) Rename(from, to string) error {
	top, err := finder(b.find).movable(keyOf(from), keyOf(to))
	var objects []env.Object
	if err == nil {
		objects, err = b.contents(top)
	}
	if err == nil {
		err = b.each(objects, func(o env.Object) bool { return !strings.HasPrefix(path.Base(o.Key), "_") }, func(o env.Object) error {
			target := keyOf(to) + o.Key[len(keyOf(from)):]
			if o.Directory {
				return b.server.Put(target, nil, true)
			}
			return b.server.Copy(o, target)
		})
	}
	if err == nil {
		err = b.delete(keyOf(from), objects)
	}
	return failed("rename", from, err)
}

func (b *bucket) Remove(name string) error {
	return failed("remove", name, b.remove(keyOf(name), false))
}
func (b *bucket) RemoveAll(name string) error {
	return failed("remove", name, b.remove(keyOf(name), true))
}

func (b *bucket) remove(key string, all bool) error {
	if key == "" {
		return errRoot
	}
	top, err := b.find(key)
	if err != nil {
		return err
	}
	if top.Directory && !all {
		if some, err := b.server.List(prefixOf(key), false, 2); err != nil || slices.ContainsFunc(some, func(o env.Object) bool { return o.Key != prefixOf(key) }) {
			return cmp.Or[error](err, status.NotEmpty)
		}
		return b.delete(key, []env.Object{{Key: prefixOf(key), Directory: true}})
	}
	objects, err := b.contents(top)
	if err != nil {
		return err
	}
	return b.delete(key, objects)
}

func (b *bucket) Summarize(name string) (fs.Summary, error) { return fs.Total(b, name) }
func (b *bucket) URI(name string) string                    { return b.store + "/" + keyOf(name) }
