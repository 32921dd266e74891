// Package outside puts stores and archives behind fs.FileSystem, and routes a path to the file system that it names.
// The shell and jobs use it. It is not for use outside Howdah.
package outside

import (
	"errors"
	iofs "io/fs"
	"path"
	"strings"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/har"
	"github.com/howdah/howdah/core/status"
)

// Router is a file system whose paths may begin with a scheme. Since paths get cleaned, they have one slash
// after it: s3a:/bucket/key, file:/tmp, and har:/s3a:/bucket/old.har for an archive in a store.
type Router struct {
	Env *env.Env
	// Usual has the paths without a scheme. Local and Cluster, unless they are nil, have file: and hdfs:.
	Usual, Local, Cluster fs.FileSystem
	// Secrets, if set, takes the place of the process's own.
	Secrets func(store string) (env.Secrets, error)

	opened map[string]fs.FileSystem
}

var _ fs.FileSystem = (*Router)(nil)

func remote(scheme string) bool { return scheme == "s3a" || scheme == "wasb" || scheme == "ftp" }

// Path turns a URI into a router's path, and leaves any other as it is. The host of hdfs:// is dropped.
func Path(uri string) (string, error) {
	scheme, rest, found := strings.Cut(uri, ":/")
	if !found || strings.Contains(scheme, "/") {
		return uri, nil
	}
	scheme, authority := strings.ToLower(scheme), ""
	if after, ok := strings.CutPrefix(rest, "/"); ok || remote(scheme) {
		authority, rest, _ = strings.Cut(after, "/")
	}
	switch user, _, named := strings.Cut(authority, "@"); {
	case named && strings.Contains(user, ":"):
		return "", status.Invalid.Errorf("a URI of %s may not hold a password, which would be seen by others; see docs/storage.md for where it goes", scheme)
	case scheme == "wasbs":
		return Path("wasb://" + authority + "/" + rest)
	case remote(scheme) && authority == "":
		return "", status.Invalid.Errorf("%s names no server or bucket", uri)
	case remote(scheme):
		return scheme + ":/" + authority + "/" + rest, nil
	case scheme == "har" && authority != "":
		inner, host, _ := strings.Cut(authority, "-")
		name, err := Path(inner + "://" + strings.TrimSuffix(host, "localhost") + "/" + rest)
		return "har:/" + name, err
	case scheme == "har" || scheme == "hdfs" || scheme == "file" && authority == "":
		return scheme + ":/" + rest, nil
	}
	return "", status.Invalid.Errorf("No FileSystem for scheme %q", scheme)
}

// cut returns what leads to a path's file system, which is empty for the usual one, and the path in that.
func cut(name string) (scheme, prefix, inner string) {
	scheme, rest, found := strings.Cut(name, ":")
	if !found || rest != "" && rest[0] != '/' || !remote(scheme) && scheme != "har" && scheme != "hdfs" && scheme != "file" {
		return "", "", name
	} else if prefix = scheme + ":"; remote(scheme) {
		authority, inner, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
		prefix, rest = prefix+"/"+authority, inner
	}
	return scheme, prefix, path.Clean("/" + rest)
}

// Scheme returns that of a path, which is empty on the usual file system.
func Scheme(name string) string {
	scheme, _, _ := cut(name)
	return scheme
}

// Holder returns the path of an archive's file, or any other path as it is.
func Holder(name string) string {
	if scheme, _, inner := cut(name); scheme == "har" && Scheme(inner[1:]) != "" {
		return inner[1:]
	} else if scheme == "har" {
		return inner
	}
	return name
}

// Store returns the one that a path is in, as in s3a://bucket, or nothing.
func Store(name string) string {
	if scheme, prefix, _ := cut(Holder(name)); remote(scheme) {
		return strings.Replace(prefix, ":/", "://", 1)
	}
	return ""
}

// InBucket reports whether a path is in a store that has no rename.
func InBucket(name string) bool { return Scheme(name) == "s3a" || Scheme(name) == "wasb" }

// Resolve returns a path's file system, and the path there. Blocks.
func (r *Router) Resolve(name string) (system fs.FileSystem, inner string, err error) {
	scheme, prefix, inner := cut(name)
	switch {
	case scheme == "":
		return r.Usual, name, nil
	case r.opened[prefix] != nil:
		return r.opened[prefix], inner, nil
	}
	if system, err = r.open(scheme, Store(name)); err != nil {
		return nil, "", err
	} else if r.opened == nil {
		r.opened = map[string]fs.FileSystem{}
	}
	if r.opened[prefix] == nil { // another task may have come first
		r.opened[prefix] = system
	}
	return r.opened[prefix], inner, nil
}

func (r *Router) open(scheme, store string) (fs.FileSystem, error) {
	switch {
	case scheme == "har":
		return har.New(r.Env, r, func(name string) string { return Holder("har:" + name) }), nil
	case scheme == "file" && r.Local != nil:
		return r.Local, nil
	case scheme == "file":
		return nil, status.Invalid.Errorf("a job on a cluster cannot use this host's files; copy them there with: howdah dfs -put")
	case scheme == "hdfs" && r.Cluster != nil:
		return r.Cluster, nil
	case scheme == "hdfs":
		return nil, status.Invalid.Errorf("no cluster is named; set HOWDAH_CLUSTER or HOWDAH_CREDENTIAL")
	}
	find := r.Secrets
	if find == nil {
		find = r.Env.Stores.Secrets
	}
	secrets, err := find(store)
	if err != nil {
		return nil, coded(err)
	} else if scheme == "ftp" {
		server, err := r.Env.Stores.Tree(store, secrets)
		return &tree{store: store, env: r.Env, server: server}, coded(err)
	}
	server, err := r.Env.Stores.Bucket(store, secrets)
	return &bucket{store: store, env: r.Env, server: server}, coded(err)
}

// on makes a call where a path leads, and has its error name the whole path.
func on[T any](r *Router, op, name string, call func(fs.FileSystem, string) (T, error)) (result T, err error) {
	system, inner, err := r.Resolve(name)
	if err == nil {
		if result, err = call(system, inner); inner == name {
			return result, err
		}
	}
	if problem, ok := errors.AsType[*iofs.PathError](err); ok {
		err = problem.Err
	}
	return result, fs.Error(op, r.URI(name), err)
}

func (r *Router) do(op, name string, call func(fs.FileSystem, string) error) error {
	_, err := on(r, op, name, func(system fs.FileSystem, inner string) (struct{}, error) { return struct{}{}, call(system, inner) })
	return err
}

// Stat implements fs.FileSystem. A scheme alone is a directory, since a pattern is matched from there.
func (r *Router) Stat(name string) (info fs.Info, err error) {
	if _, prefix, _ := cut(name); prefix == name+"/" {
		return fs.Info{Path: name, Mode: iofs.ModeDir}, nil
	}
	info, err = on(r, "stat", name, fs.FileSystem.Stat)
	info.Path = name
	return info, err
}

// List implements fs.FileSystem.
func (r *Router) List(dir string) ([]fs.Info, error) {
	infos, err := on(r, "list", dir, fs.FileSystem.List)
	if _, prefix, _ := cut(dir); prefix != "" {
		for i := range infos {
			infos[i].Path = prefix + infos[i].Path
		}
	}
	return infos, err
}

// together returns the paths in the first one's file system, unless they are in others.
func together(first string, others ...string) (inner []string, err error) {
	_, own, _ := cut(first)
	for _, name := range others {
		_, prefix, there := cut(name)
		if inner = append(inner, there); prefix != own {
			return nil, status.Invalid.Errorf("Does not match target filesystem")
		}
	}
	return inner, nil
}

// Rename implements fs.FileSystem.
func (r *Router) Rename(from, to string) error {
	return r.do("rename", from, func(system fs.FileSystem, inner string) error {
		target, err := together(from, to)
		if err != nil {
			return fs.Error("rename", from, err)
		}
		return system.Rename(inner, target[0])
	})
}

// Concat implements fs.FileSystem.
func (r *Router) Concat(name string, sources ...string) error {
	return r.do("concat", name, func(system fs.FileSystem, inner string) error {
		others, err := together(name, sources...)
		if err != nil {
			return fs.Error("concat", name, err)
		}
		return system.Concat(inner, others...)
	})
}

// Mkdir implements fs.FileSystem.
func (r *Router) Mkdir(name string) error { return r.do("mkdir", name, fs.FileSystem.Mkdir) }

// MkdirAll implements fs.FileSystem.
func (r *Router) MkdirAll(name string) error { return r.do("mkdir", name, fs.FileSystem.MkdirAll) }

// Remove implements fs.FileSystem.
func (r *Router) Remove(name string) error { return r.do("remove", name, fs.FileSystem.Remove) }

// RemoveAll implements fs.FileSystem.
func (r *Router) RemoveAll(name string) error { return r.do("remove", name, fs.FileSystem.RemoveAll) }

// Open implements fs.FileSystem.
func (r *Router) Open(name string) (fs.Reader, error) { return on(r, "open", name, fs.FileSystem.Open) }

// Locate implements fs.FileSystem.
func (r *Router) Locate(name string) ([]fs.Location, error) {
	return on(r, "locate", name, fs.FileSystem.Locate)
}

// Summarize implements fs.FileSystem.
func (r *Router) Summarize(name string) (fs.Summary, error) {
	return on(r, "summarize", name, fs.FileSystem.Summarize)
}

// Checksum implements fs.FileSystem.
func (r *Router) Checksum(name string) (fs.Checksum, error) {
	return on(r, "checksum", name, fs.FileSystem.Checksum)
}

// Space implements fs.FileSystem.
func (r *Router) Space(name string) (fs.Space, error) {
	return on(r, "statfs", name, fs.FileSystem.Space)
}

// Create implements fs.FileSystem.
func (r *Router) Create(name string, options fs.CreateOptions) (fs.Writer, error) {
	return on(r, "create", name, func(system fs.FileSystem, inner string) (fs.Writer, error) { return system.Create(inner, options) })
}

// Append implements fs.FileSystem.
func (r *Router) Append(name string, newBlock bool) (fs.Writer, error) {
	return on(r, "append", name, func(system fs.FileSystem, inner string) (fs.Writer, error) { return system.Append(inner, newBlock) })
}

// Truncate implements fs.FileSystem.
func (r *Router) Truncate(name string, size int64) error {
	return r.do("truncate", name, func(system fs.FileSystem, inner string) error { return system.Truncate(inner, size) })
}

// Change implements fs.FileSystem.
func (r *Router) Change(name string, change fs.Change) error {
	return r.do("change", name, func(system fs.FileSystem, inner string) error { return system.Change(inner, change) })
}

// Access implements fs.FileSystem.
func (r *Router) Access(name string, need fs.Access) error {
	return r.do("access", name, func(system fs.FileSystem, inner string) error { return system.Access(inner, need) })
}

// Home implements fs.FileSystem.
func (r *Router) Home() string { return r.Usual.Home() }

// URI implements fs.FileSystem.
func (r *Router) URI(name string) string {
	switch scheme, _, inner := cut(name); {
	case scheme == "":
		return r.Usual.URI(name)
	case scheme == "hdfs" && r.Cluster != nil:
		return r.Cluster.URI(inner)
	case scheme == "har" && Holder(name) != inner:
		return "har://" + strings.Replace(r.URI(Holder(name)), "://", "-", 1)
	case remote(scheme):
		return Store(name) + inner
	default:
		return scheme + "://" + inner
	}
}
