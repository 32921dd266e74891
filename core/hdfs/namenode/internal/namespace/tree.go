package namespace

import (
	"cmp"
	"strings"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Limits of a file, as in the table of settings.
const (
	maxReplication = 512
	maxBlockSize   = 1 << 40
)

// Stat returns what is at a path.
func (ns *Namespace) Stat(name string, r *hdfs.StatRequest) (Found, error) {
	return ns.find(ns.user(name), r.Path, access(r.Access)&everything)
}

// Open returns a file that the user may read.
func (ns *Namespace) Open(name string, r *hdfs.LocateRequest) (Found, error) {
	if r.Id == 0 {
		return ns.findFile(ns.user(name), r.Path, read)
	}
	return ns.findID(ns.user(name), hdfs.InodeID(r.Id), read)
}

// List returns one page of a directory's entries.
func (ns *Namespace) List(name string, r *hdfs.ListRequest, page int) (*hdfs.Listing, error) {
	u := ns.user(name)
	dir, err := ns.find(u, r.Path, 0)
	if err == nil && !dir.Directory() {
		err = status.NotDirectory
	} else if err == nil {
		err = ns.permit(u, dir, read|enter)
	}
	if err != nil {
		return nil, err
	}
	listing := &hdfs.Listing{}
	for name, child := range ns.entries.children(dir.ID, r.After) {
		if listing.More = len(listing.Entries) == page; listing.More {
			break
		}
		listing.Entries = append(listing.Entries, ns.Status(ns.inode(child), name))
	}
	return listing, nil
}

// Mkdir makes a directory. Its owner can always enter and write those that it makes on the way.
func (ns *Namespace) Mkdir(c consensus.Context, r *hdfs.MkdirRequest) error {
	u := ns.user(c.User)
	at, missing, err := ns.walk(u, r.Path)
	levels := int64(strings.Count(missing, "/")) + 1
	switch {
	case err != nil:
		return err
	case missing == "" && (!r.Parents || !at.Directory()):
		return status.Exists
	case missing == "":
		return nil
	case levels > 1 && !r.Parents:
		return status.NotFound
	}
	if err := cmp.Or(ns.permit(u, at, write), ns.afford(at, usage{directories: levels}, 0)); err != nil {
		return err
	}
	dir := at.Inode
	for name := range strings.SplitSeq(missing, "/") {
		mode := uint16(r.Mode & modeBits)
		if levels--; levels > 0 {
			mode |= uint16(enter|write) << 6
		}
		dir = ns.add(c, dir, name, inode{mode: mode})
	}
	return nil
}

// Create makes an empty file, and gives the calling client its lease.
func (ns *Namespace) Create(c consensus.Context, r *hdfs.CreateRequest) (*hdfs.FileStatus, error) {
	if r.Replication < 1 || r.Replication > maxReplication || r.BlockSize < env.ChunkBytes || r.BlockSize > maxBlockSize {
		return nil, status.Invalid.Errorf("a file cannot have %d replicas of %d-byte blocks", r.Replication, r.BlockSize)
	}
	u := ns.user(c.User)
	dir, name, old, err := ns.target(u, r.Path, r.Overwrite)
	if err == nil && old.ID != 0 {
		err = ns.permit(u, old, write)
	} else if err == nil {
		err = ns.afford(dir, usage{files: 1}, 0)
	}
	if err != nil {
		return nil, err
	}
	if old.ID != 0 {
		ns.remove(c, old)
	}
	file := ns.add(c, dir.Inode, name, inode{mode: uint16(r.Mode & modeBits), Replication: uint16(r.Replication), BlockSize: r.BlockSize, Accessed: c.UnixMillis})
	ns.leases.Set(file.ID, &Lease{File: uint64(file.ID), Writer: c.Client})
	return ns.Status(file, name), nil
}

// target checks that the user may put something at a path, and returns any file that it would replace.
func (ns *Namespace) target(u user, path string, overwrite bool) (dir Found, name string, old Found, err error) {
	at, missing, err := ns.walk(u, path)
	switch {
	case err != nil:
	case strings.Contains(missing, "/"):
		err = status.NotFound
	case missing != "":
		return at, missing, old, ns.permit(u, at, write)
	case !overwrite:
		err = status.Exists
	case at.Directory():
		err = status.IsDirectory
	default:
		return ns.above(at), at.Name(), at, ns.permitUnlink(u, at)
	}
	return dir, "", old, err
}

// source returns what a rename or a delete acts on.
func (ns *Namespace) source(u user, path string, onlyID uint64) (Found, error) {
	found, err := ns.find(u, path, 0)
	switch {
	case err != nil:
		return found, err
	case onlyID != 0 && found.ID != hdfs.InodeID(onlyID):
		return found, status.NotFound.Errorf("another writer has replaced the file")
	case found.ID == rootID:
		return found, status.Invalid.Errorf("the root cannot be moved or deleted")
	}
	return found, ns.permitUnlink(u, found)
}

// Rename moves a file or a directory. A writer keeps its lease.
func (ns *Namespace) Rename(c consensus.Context, r *hdfs.RenameRequest) error {
	u := ns.user(c.User)
	moved, err := ns.source(u, r.From, r.OnlyId)
	if err != nil {
		return err
	}
	dir, name, old, err := ns.target(u, r.To, r.Overwrite && !moved.Directory())
	switch {
	case err != nil || old.ID == moved.ID:
		return err
	case ns.within(dir.ID, moved.ID):
		return status.Invalid.Errorf("a directory cannot be moved into itself")
	}
	more := ns.usage(moved.Inode)
	if old.ID != 0 {
		more = more.plus(ns.usage(old.Inode), -1)
	}
	if err := ns.afford(dir, more, moved.parent); err != nil {
		return err
	}
	if old.ID != 0 {
		ns.remove(c, old)
	}
	ns.unlink(c, moved)
	ns.link(c, place{dir.ID, name}, moved.ID)
	return nil
}

// Delete removes a file or a directory.
func (ns *Namespace) Delete(c consensus.Context, r *hdfs.DeleteRequest) error {
	u := ns.user(c.User)
	top, err := ns.source(u, r.Path, r.OnlyId)
	switch {
	case err != nil:
		return err
	case !r.Recursive && top.Directory() && ns.directories.At(top.ID).children > 0:
		return status.NotEmpty
	}
	if err := ns.permitTree(u, top, everything); err != nil {
		return err
	}
	ns.remove(c, top)
	return nil
}

func (ns *Namespace) add(c consensus.Context, dir Inode, name string, fresh inode) Inode {
	ns.lastInode++
	fresh.owner, fresh.group, fresh.modified = ns.names.intern(c.User), dir.group, c.UnixMillis
	if ns.inodes.Set(ns.lastInode, fresh); fresh.Directory() {
		ns.directories.Set(ns.lastInode, newDirectory())
	}
	ns.link(c, place{dir.ID, name}, ns.lastInode)
	return ns.inode(ns.lastInode)
}

func (ns *Namespace) link(c consensus.Context, at place, id hdfs.InodeID) {
	ns.inodes.Edit(id).parent = at.parent
	ns.entries.set(at, id)
	ns.count(c, at.parent, ns.inode(id), 1)
}

func (ns *Namespace) unlink(c consensus.Context, f Found) {
	ns.inodes.Edit(f.ID).parent = 0
	ns.entries.delete(f.place())
	ns.count(c, f.parent, f.Inode, -1)
}

// count tells a directory that it has gained or lost a child.
func (ns *Namespace) count(c consensus.Context, dir hdfs.InodeID, child Inode, sign int64) {
	ns.inodes.Edit(dir).modified = c.UnixMillis
	ns.directories.Edit(dir).children += sign
	ns.charge(dir, ns.usage(child), sign)
}
