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
	path  string
	shelf *Shelf // if the path ends at the directory's snapshots
}

// Name returns the last part of the path.
func (f Found) Name() string { return f.path[strings.LastIndexByte(f.path, '/')+1:] }

func (f Found) place() place { return place{f.parent, f.Name()} }

func (ns *Namespace) above(f Found) Found {
	return Found{Inode: ns.inode(f.parent), path: f.path[:max(strings.LastIndexByte(f.path, '/'), 0)]}
}

func below(dir Found, name string, child Inode) Found {
	return Found{Inode: child, path: dir.path + "/" + name}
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
	if _, _, frozen := cutSnapshot(path); frozen {
		return at, "", status.ReadOnly
	}
	return ns.descend(u, Found{Inode: ns.inode(rootID)}, path, path[1:])
}

// descend is walk from some way along the path.
func (ns *Namespace) descend(u user, at Found, path, missing string) (Found, string, error) {
	for missing != "" {
		if err := ns.permitEntry(u, at); err != nil {
			return at, "", err
		}
		name, rest, _ := strings.Cut(missing, "/")
		child := ns.child(at.Inode, name)
		if child.ID == 0 {
			break
		}
		at, missing = Found{Inode: child, path: path[:len(at.path)+1+len(name)]}, rest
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

// asFile refuses what has been found if it is a directory.
func asFile(file Found, err error) (Found, error) {
	if err == nil && file.Directory() {
		err = status.IsDirectory
	}
	return file, err
}

// findID is see for an id. Ids can be guessed, so the directories above count as they do in a path.
func (ns *Namespace) findID(u user, id hdfs.InodeID, snapshot SnapshotID, need access) (Found, error) {
	found, allowed := ns.inodeAt(id, snapshot), true
	for at := found; at.ID != 0; need = enter {
		switch allowed = allowed && ns.may(u, at, need); {
		case at.At != 0 && ns.shelves.At(at.ID).has(at.At-1, at.At):
			at = ns.inode(at.ID)
		case at.At != 0 || at.ID != rootID:
			at = ns.inodeAt(at.parent, at.At)
		case allowed:
			return Found{Inode: found}, nil
		default:
			return Found{}, status.Denied
		}
	}
	return Found{}, status.NotFound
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
