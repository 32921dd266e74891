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
	return ns.see(ns.user(name), r.Path, access(r.Access)&everything)
}

// Open returns a file that the user may read.
func (ns *Namespace) Open(name string, r *hdfs.LocateRequest) (Found, error) {
	if r.Id == 0 {
		return asFile(ns.see(ns.user(name), r.Path, read))
	}
	return ns.findID(ns.user(name), hdfs.InodeID(r.Id), SnapshotID(r.Snapshot), read)
}

// List returns one page of a directory's entries.
func (ns *Namespace) List(name string, r *hdfs.ListRequest, page int) (*hdfs.Listing, error) {
	u := ns.user(name)
	dir, err := ns.see(u, r.Path, 0)
	if err == nil && !dir.Directory() {
		err = status.NotDirectory
	} else if err == nil {
		err = ns.permit(u, dir, read|enter)
	}
	if err != nil {
		return nil, err
	}
	listing, children := &hdfs.Listing{}, ns.children(dir.Inode, r.After)
	if dir.shelf != nil {
		children = ns.shelved(dir.shelf, r.After)
	}
	for name, child := range children {
		if listing.More = len(listing.Entries) == page; listing.More {
			break
		}
		listing.Entries = append(listing.Entries, ns.Status(child, name))
	}
	return listing, nil
}

// Listed returns the inode of an entry that List has just returned.
func (ns *Namespace) Listed(s *hdfs.FileStatus) Inode {
	return ns.inodeAt(hdfs.InodeID(s.Id), SnapshotID(s.Snapshot))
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
	dir, name := ns.addParents(c, at.Inode, missing, r.Mode, r.Masked)
	ns.add(c, dir, name, inode{mode: uint16(r.Mode & modeBits)}, r.Masked)
	return nil
}

// addParents makes directories of all but the last of some names, and returns where that one belongs.
func (ns *Namespace) addParents(c consensus.Context, dir Inode, missing string, mode, masked uint32) (Inode, string) {
	for {
		name, rest, more := strings.Cut(missing, "/")
		if !more {
			return dir, name
		}
		dir, missing = ns.add(c, dir, name, inode{mode: uint16(mode&modeBits) | uint16(enter|write)<<6}, masked), rest
	}
}

// enterable turns a file's permission bits into those of a directory that its readers may enter.
func enterable(bits uint32) uint32 { return bits&0o777 | bits&0o444>>2 }

// Create makes an empty file, and gives the calling client its lease.
func (ns *Namespace) Create(c consensus.Context, r *hdfs.CreateRequest) (*hdfs.FileStatus, error) {
	if r.Replication < 1 || r.Replication > maxReplication || r.BlockSize < env.ChunkBytes || r.BlockSize > maxBlockSize {
		return nil, status.Invalid.Errorf("a file cannot have %d replicas of %d-byte blocks", r.Replication, r.BlockSize)
	}
	u := ns.user(c.User)
	dir, missing, old, err := ns.target(u, r.Path, r.Overwrite, r.Parents)
	switch err = cmp.Or(err, checkCoding(r.Coding)); {
	case err != nil:
	case old.ID != 0 && old.Directory():
		err = status.IsDirectory
	case old.ID != 0:
		err = ns.permit(u, old, write)
	default:
		err = ns.afford(dir, usage{files: 1, directories: int64(strings.Count(missing, "/"))}, 0)
	}
	if err != nil {
		return nil, err
	}
	if old.ID != 0 {
		ns.remove(c, old)
	}
	parent, name := ns.addParents(c, dir.Inode, missing, enterable(r.Mode), enterable(r.Masked))
	file := ns.add(c, parent, name, inode{
		mode: uint16(r.Mode & modeBits), Replication: uint16(r.Replication), Coding: ns.codingIn(parent, r.Coding), BlockSize: r.BlockSize, Accessed: c.UnixMillis,
	}, r.Masked)
	ns.leases.Set(file.ID, &Lease{File: uint64(file.ID), Writer: c.Client})
	return ns.Status(file, name), nil
}

// target checks that the user may put something at a path, and returns whatever it would replace.
func (ns *Namespace) target(u user, path string, overwrite, parents bool) (dir Found, missing string, old Found, err error) {
	at, missing, err := ns.walk(u, path)
	switch {
	case err != nil:
	case strings.Contains(missing, "/") && !parents:
		err = status.NotFound
	case missing != "":
		return at, missing, old, ns.permit(u, at, write)
	case !overwrite:
		err = status.Exists
	case at.ID == rootID:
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
	to := r.To
	if r.Into {
		if at, err := ns.find(u, to, 0); err == nil && at.Directory() {
			to = at.path + "/" + moved.Name()
		}
	}
	dir, name, old, err := ns.target(u, to, r.Overwrite || r.Into && to == r.From, false)
	switch {
	case err != nil || old.ID == moved.ID:
		return err
	case ns.within(dir.ID, moved.ID):
		return status.Invalid.Errorf("a directory cannot be moved into itself")
	case old.ID != 0:
		err = ns.replaceable(old, moved)
	}
	if err = cmp.Or(err, ns.unshelved(moved)); err != nil { // or the trash could take what it cannot delete
		return err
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

func (ns *Namespace) replaceable(old, by Found) error {
	switch {
	case old.Directory() && !by.Directory():
		return status.IsDirectory
	case !old.Directory() && by.Directory():
		return status.NotDirectory
	case ns.directories.At(old.ID).children > 0:
		return status.NotEmpty
	}
	return ns.unshelved(old)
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
	if err := cmp.Or(ns.permitTree(u, top, everything), ns.unshelved(top)); err != nil {
		return err
	}
	ns.remove(c, top)
	return nil
}

func (ns *Namespace) add(c consensus.Context, dir Inode, name string, fresh inode, masked uint32) Inode {
	ns.lastInode++
	fresh.owner, fresh.group, fresh.modified = ns.names.intern(c.User), dir.group, c.UnixMillis
	var acl []*hdfs.AclEntry
	if fresh.mode, acl = ns.inherit(dir, fresh, masked); len(acl) > 0 {
		ns.setExtras(ns.lastInode, acl, nil)
	}
	if ns.inodes.Set(ns.lastInode, fresh); fresh.Directory() {
		ns.directories.Set(ns.lastInode, newDirectory())
	}
	ns.link(c, place{dir.ID, name}, ns.lastInode)
	return ns.inode(ns.lastInode)
}

func (ns *Namespace) link(c consensus.Context, at place, id hdfs.InodeID) {
	ns.preserve(id)
	ns.inodes.Edit(id).parent = at.parent
	ns.setEntry(at, id)
	ns.count(c, at.parent, ns.inode(id), 1)
}

func (ns *Namespace) unlink(c consensus.Context, f Found) {
	ns.preserve(f.ID)
	ns.inodes.Edit(f.ID).parent = 0
	ns.deleteEntry(f.place(), f.ID)
	ns.count(c, f.parent, f.Inode, -1)
}

// count tells a directory that it has gained or lost a child.
func (ns *Namespace) count(c consensus.Context, dir hdfs.InodeID, child Inode, sign int64) {
	ns.preserve(dir)
	ns.inodes.Edit(dir).modified = c.UnixMillis
	ns.directories.Edit(dir).children += sign
	ns.charge(dir, ns.usage(child), sign)
}
