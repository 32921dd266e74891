package nodemanager

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/yarn"
)

const (
	// cacheDir is emptied at start.
	cacheDir = "cache"
	// cachedFiles bounds those in it.
	cachedFiles = 10_000
	copyBytes   = 1 << 20
)

// cacheKey has the user in it, so that nobody gets a file that only another could read.
type cacheKey struct{ user, path, version string }

func keyOf(launch *yarn.Launch, r *yarn.Resource) cacheKey {
	return cacheKey{launch.User, r.Path, r.Version}
}

type cached struct {
	key  cacheKey
	name string
	size int64
	sum  uint64
}

// cache keeps copies of resources. Each application gets a copy of its own, so it can harm no other's.
// A failure here only costs a fetch.
type cache struct {
	env         *env.Env
	limit, size int64
	files       []*cached // the least recently used first
	made        int
}

func (c *cache) find(key cacheKey) int {
	return slices.IndexFunc(c.files, func(f *cached) bool { return f.key == key })
}

// get copies a file out, and reports whether it could. Blocks.
func (c *cache) get(key cacheKey, to string, progress func()) bool {
	i := c.find(key)
	if i < 0 {
		return false
	}
	f := c.files[i]
	c.files = append(slices.Delete(c.files, i, i+1), f)
	if makeDirs(c.env.Disk, path.Dir(to)) != nil {
		return false
	}
	if size, sum, err := c.copy(f.name, to, progress); err != nil || size != f.size || sum != f.sum {
		c.drop(f)
		return false
	}
	c.env.Probe.Hit(probe.CacheHit)
	return true
}

// put keeps a copy of a file that has a version. Blocks.
func (c *cache) put(key cacheKey, from string, progress func()) {
	if key.version == "" || c.limit == 0 || c.find(key) >= 0 || makeDirs(c.env.Disk, cacheDir) != nil {
		return
	}
	c.made++
	f := &cached{key: key, name: fmt.Sprint(cacheDir, "/", c.made)}
	var err error
	if f.size, f.sum, err = c.copy(from, f.name, progress); err != nil || c.find(key) >= 0 {
		c.drop(f)
		return
	}
	for c.files, c.size = append(c.files, f), c.size+f.size; c.size > c.limit || len(c.files) > cachedFiles; {
		c.drop(c.files[0])
	}
}

func (c *cache) drop(f *cached) {
	if i := slices.Index(c.files, f); i >= 0 {
		c.files, c.size = slices.Delete(c.files, i, i+1), c.size-f.size
	}
	_ = c.env.Disk.Remove(f.name) // what stays goes at the next start
}

func (c *cache) copy(from, to string, progress func()) (size int64, sum uint64, err error) {
	source, err := c.env.Disk.Open(from)
	if err != nil {
		return 0, 0, err
	}
	defer source.Close()
	if size, err = source.Size(); err != nil || size > c.limit {
		return 0, 0, errors.Join(err, errors.New("it cannot be kept"))
	}
	target, err := c.env.Disk.Create(to)
	if err != nil {
		return 0, 0, err
	}
	hash, buffer := xxh3.New(), make([]byte, min(size, copyBytes))
	for at := int64(0); at < size && err == nil; at += copyBytes {
		piece := buffer[:min(size-at, copyBytes)]
		if _, err = source.ReadAt(piece, at); err == nil {
			_, _ = hash.Write(piece) // which cannot fail
			_, err = target.WriteAt(piece, at)
			progress()
		}
	}
	return size, hash.Sum64(), errors.Join(err, target.Close())
}
