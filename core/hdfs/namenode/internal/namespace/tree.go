package namespace

import (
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

// List returns one page of a directory's entries.
func (ns *Namespace) List(r *hdfs.ListRequest, page int) (*hdfs.Listing, error) {
	dir, err := ns.Lookup(r.Path)
	if err != nil {
		return nil, err
	}
	if !dir.Directory {
		return nil, status.NotDirectory
	}
	listing := &hdfs.Listing{}
	for child := range ns.children(dir.ID, r.After+"\x00") {
		if listing.More = len(listing.Entries) == page; listing.More {
			break
		}
		listing.Entries = append(listing.Entries, child.Status())
	}
	return listing, nil
}

// Mkdir makes a directory.
func (ns *Namespace) Mkdir(c consensus.Context, r *hdfs.MkdirRequest) error {
	at, missing, err := ns.walk(r.Path)
	switch {
	case err != nil:
		return err
	case len(missing) == 0 && (!r.Parents || !at.Directory):
		return status.Exists
	case len(missing) > 1 && !r.Parents:
		return status.NotFound
	}
	for _, name := range missing {
		at = ns.add(c, at, name, Inode{Directory: true, Mode: 0o755})
	}
	return nil
}

// Create makes an empty file, and gives the calling client its lease.
func (ns *Namespace) Create(c consensus.Context, r *hdfs.CreateRequest) (*hdfs.FileStatus, error) {
	if r.Replication < 1 || r.Replication > maxReplication || r.BlockSize < env.ChunkBytes || r.BlockSize > maxBlockSize {
		return nil, status.Invalid.Errorf("a file cannot have %d replicas of %d-byte blocks", r.Replication, r.BlockSize)
	}
	parent, name, old, err := ns.target(r.Path, r.Overwrite)
	if err != nil {
		return nil, err
	}
	if old != nil {
		ns.remove(c, old)
	}
	file := ns.add(c, parent, name, Inode{Mode: 0o644, Replication: uint16(r.Replication), BlockSize: r.BlockSize, Writer: c.Client})
	ns.open.Insert(file.ID)
	return file.Status(), nil
}

// target checks that something may take a path, and returns the file that it would replace.
func (ns *Namespace) target(path string, overwrite bool) (parent *Inode, name string, old *Inode, err error) {
	at, missing, err := ns.walk(path)
	switch {
	case err != nil:
		return nil, "", nil, err
	case len(missing) > 1:
		return nil, "", nil, status.NotFound
	case len(missing) == 1:
		return at, missing[0], nil, nil
	case !overwrite:
		return nil, "", nil, status.Exists
	case at.Directory:
		return nil, "", nil, status.IsDirectory
	}
	return ns.Inode(at.Parent), at.Name, at, nil
}

// source returns what a rename or a delete acts on.
func (ns *Namespace) source(path string, onlyID uint64) (*Inode, error) {
	inode, err := ns.Lookup(path)
	switch {
	case err != nil:
		return nil, err
	case onlyID != 0 && inode.ID != hdfs.InodeID(onlyID):
		return nil, status.NotFound.Errorf("another writer has replaced the file")
	case inode.ID == rootID:
		return nil, status.Invalid.Errorf("the root cannot be moved or deleted")
	}
	return inode, nil
}

// Rename moves a file or a directory. A writer keeps its lease.
func (ns *Namespace) Rename(c consensus.Context, r *hdfs.RenameRequest) error {
	inode, err := ns.source(r.From, r.OnlyId)
	if err != nil {
		return err
	}
	parent, name, old, err := ns.target(r.To, r.Overwrite && !inode.Directory)
	switch {
	case err != nil:
		return err
	case old == inode:
		return nil
	case strings.HasPrefix(r.To, r.From+"/"):
		return status.Invalid.Errorf("a directory cannot be moved into itself")
	case old != nil:
		ns.remove(c, old)
	}
	ns.unlink(c, inode)
	ns.link(c, parent.ID, name, *inode)
	return nil
}

// Delete removes a file or a directory, and frees the blocks.
func (ns *Namespace) Delete(c consensus.Context, r *hdfs.DeleteRequest) error {
	inode, err := ns.source(r.Path, r.OnlyId)
	if err != nil {
		return err
	}
	if !r.Recursive {
		for range ns.children(inode.ID, "") {
			return status.NotEmpty
		}
	}
	ns.remove(c, inode)
	return nil
}

func (ns *Namespace) add(c consensus.Context, parent *Inode, name string, inode Inode) *Inode {
	ns.lastInode++
	inode.ID, inode.Owner, inode.Group, inode.ModifiedMillis = ns.lastInode, c.User, parent.Group, c.UnixMillis
	return ns.link(c, parent.ID, name, inode)
}

func (ns *Namespace) link(c consensus.Context, parent hdfs.InodeID, name string, inode Inode) *Inode {
	inode.Parent, inode.Name = parent, strings.Clone(name) // the name must not keep its whole path alive
	ns.inodes.Set(inode.ID, &inode)
	ns.entries.Set(entry{parent, inode.Name, inode.ID})
	ns.touch(c, parent)
	return &inode
}

func (ns *Namespace) unlink(c consensus.Context, inode *Inode) {
	ns.entries.Delete(entry{parent: inode.Parent, name: inode.Name})
	ns.touch(c, inode.Parent)
}

func (ns *Namespace) touch(c consensus.Context, id hdfs.InodeID) {
	if ns.Inode(id).ModifiedMillis != c.UnixMillis {
		ns.edit(id).ModifiedMillis = c.UnixMillis
	}
}

// edit puts a copy of an inode in its place, for the present command to change.
func (ns *Namespace) edit(id hdfs.InodeID) *Inode {
	inode := *ns.Inode(id)
	ns.inodes.Set(id, &inode)
	return &inode
}

func (ns *Namespace) remove(c consensus.Context, top *Inode) {
	ns.unlink(c, top)
	for doomed := []*Inode{top}; len(doomed) > 0; {
		inode := doomed[len(doomed)-1]
		doomed = doomed[:len(doomed)-1]
		for child := range ns.children(inode.ID, "") {
			doomed = append(doomed, child)
		}
		ns.entries.Delete(entry{parent: inode.Parent, name: inode.Name})
		ns.inodes.Delete(inode.ID)
		ns.open.Delete(inode.ID)
		for _, id := range inode.Blocks {
			ns.free(id)
		}
	}
}

func (ns *Namespace) free(id hdfs.BlockID) {
	ns.blocks.Delete(id)
	ns.observer.Freed(id)
}
