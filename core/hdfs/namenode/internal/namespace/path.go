package namespace

import (
	"strings"
	"unicode/utf8"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Limits of a path.
const (
	maxNameBytes = 255
	maxPathBytes = 8000
	maxDepth     = 1000
)

// Found is an inode and the path that led to it.
type Found struct {
	Inode
	path string
}

// Name returns the last part of the path.
func (f Found) Name() string { return f.path[strings.LastIndexByte(f.path, '/')+1:] }

func (f Found) place() place { return place{f.parent, f.Name()} }

func (ns *Namespace) above(f Found) Found {
	return Found{ns.inode(f.parent), f.path[:max(strings.LastIndexByte(f.path, '/'), 0)]}
}

func (ns *Namespace) below(dir Found, name string, id hdfs.InodeID) Found {
	return Found{ns.inode(id), dir.path + "/" + name}
}

// walk follows a path as far as it exists. It returns the last inode found, and the rest of the
// path without its first slash. The root's path is empty.
func (ns *Namespace) walk(u user, path string) (at Found, missing string, err error) {
	if err := checkPath(path); err != nil {
		return at, "", err
	}
	if ns.pool == nil {
		return at, "", status.Retry.Errorf("the file system is being made")
	}
	at.Inode = ns.inode(rootID)
	for missing = path[1:]; missing != ""; {
		if !at.Directory() {
			return at, "", status.NotDirectory
		}
		if err := ns.permit(u, at, enter); err != nil {
			return at, "", err
		}
		name, rest, _ := strings.Cut(missing, "/")
		child := ns.entries.get(place{at.ID, name})
		if child == 0 {
			break
		}
		at, missing = Found{ns.inode(child), path[:len(at.path)+1+len(name)]}, rest
	}
	return at, missing, nil
}

// find returns what is at a path, if the user has some access to it.
func (ns *Namespace) find(u user, path string, need access) (Found, error) {
	at, missing, err := ns.walk(u, path)
	switch {
	case err != nil:
		return at, err
	case missing != "":
		return at, status.NotFound
	}
	return at, ns.permit(u, at, need)
}

// findFile is find for what must be a file.
func (ns *Namespace) findFile(u user, path string, need access) (Found, error) {
	file, err := ns.find(u, path, need)
	if err == nil && file.Directory() {
		err = status.IsDirectory
	}
	return file, err
}

// findID is find for an id. Ids can be guessed, so the directories above count as they do in a path.
func (ns *Namespace) findID(u user, id hdfs.InodeID, need access) (Found, error) {
	found, exists := ns.Inode(id)
	if !exists || !ns.attached(found) {
		return Found{}, status.NotFound
	}
	for at := found; ns.may(u, at, need); at, need = ns.inode(at.parent), enter {
		if at.ID == rootID {
			return Found{Inode: found}, nil
		}
	}
	return Found{}, status.Denied
}

// attached reports whether an inode is in the tree, and not in a deleted part of it.
func (ns *Namespace) attached(i Inode) bool {
	for len(ns.doomed) > 0 && i.ID != rootID {
		if i.parent == 0 {
			return false
		}
		i = ns.inode(i.parent)
	}
	return true
}

func checkPath(path string) error {
	switch {
	case path == "/":
		return nil
	case !strings.HasPrefix(path, "/"):
		return status.Invalid.Errorf("the path is not absolute")
	case len(path) > maxPathBytes:
		return status.Invalid.Errorf("the path is longer than %d bytes", maxPathBytes)
	case !utf8.ValidString(path):
		return status.Invalid.Errorf("the path is not valid UTF-8")
	case strings.IndexByte(path, ':') >= 0 || strings.IndexByte(path, 0) >= 0:
		return status.Invalid.Errorf("a name may not contain a colon or a NUL")
	case strings.Count(path, "/") > maxDepth:
		return status.Invalid.Errorf("the path is deeper than %d levels", maxDepth)
	}
	for name := range strings.SplitSeq(path[1:], "/") {
		if name == "" || name == "." || name == ".." {
			return status.Invalid.Errorf("%q is not a name", name)
		}
		if len(name) > maxNameBytes {
			return status.Invalid.Errorf("a name of %d bytes is over the limit of %d", len(name), maxNameBytes)
		}
	}
	return nil
}
