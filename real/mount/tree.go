package mount

import (
	"context"
	"errors"
	iofs "io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	fusefs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
)

// noReplace is renameat2's flag.
const noReplace = 1

// node is a file or a directory that the kernel knows. Its calls go on though their process is signalled, as a disk's do.
type node struct {
	fusefs.Inode
	*mount

	mu   sync.Mutex
	info fs.Info // as last seen, with what has been written here since
	seen time.Time
	// marked says that it has been given an attribute here, which an answer that was then on its way does not show.
	marked bool
	writing
}

var _ interface {
	fusefs.NodeLookuper
	fusefs.NodeOpendirHandler
	fusefs.NodeMkdirer
	fusefs.NodeUnlinker
	fusefs.NodeRmdirer
	fusefs.NodeRenamer
	fusefs.NodeGetattrer
	fusefs.NodeSetattrer
	fusefs.NodeAccesser
	fusefs.NodeStatfser
	fusefs.NodeGetxattrer
	fusefs.NodeListxattrer
	fusefs.NodeSetxattrer
	fusefs.NodeRemovexattrer
	fusefs.NodeCreater
	fusefs.NodeOpener
} = (*node)(nil)

func (n *node) path(names ...string) string {
	return path.Join(append([]string{n.top, n.Path(n.Root())}, names...)...)
}

// stat gives a file that another client is writing the length that a reader would find.
func (m *mount) stat(name string) (fs.Info, error) {
	found, err := m.client.Stat(name)
	if err != nil {
		return fs.Info{}, err
	}
	return m.measured(found), nil
}

func (m *mount) measured(found iofs.FileInfo) fs.Info {
	info := found.Sys().(fs.Info)
	if !info.Open {
		return info
	}
	if file, err := m.client.Open(info.Path); err == nil { // otherwise the NameNode's will do
		defer file.Close()
		if opened, err := file.Stat(); err == nil {
			return opened.Sys().(fs.Info)
		}
	}
	return info
}

// identity tells apart a file, its likenesses in snapshots, and a directory's list of those.
func identity(info fs.Info) fusefs.StableAttr {
	id := fusefs.StableAttr{Ino: info.ID, Mode: syscall.S_IFREG}
	if info.IsDir() {
		id.Mode = syscall.S_IFDIR
	}
	if info.Snapshot != 0 || info.Name() == fs.SnapshotsName {
		id.Ino = env.Mix(info.ID+env.Mix(info.Snapshot))>>2 | 1<<62
	}
	return id
}

// adopt returns the node of an entry, which may be one that the kernel knows already.
func (n *node) adopt(ctx context.Context, info fs.Info, out *fuse.EntryOut) *fusefs.Inode {
	child := n.GetChild(info.Name())
	if child == nil || child.StableAttr() != identity(info) {
		child = n.NewInode(ctx, &node{mount: n.mount}, identity(info))
	}
	own := child.Operations().(*node)
	own.mu.Lock()
	defer own.mu.Unlock()
	own.learn(info)
	own.describe(&out.Attr)
	return child
}

func (n *node) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*fusefs.Inode, syscall.Errno) {
	info, err := n.stat(n.path(name))
	if errors.Is(err, iofs.ErrInvalid) { // nothing has such a name
		return nil, syscall.ENOENT
	} else if err != nil {
		return nil, n.errno(err)
	}
	return n.adopt(ctx, info, out), 0
}

func permissions(mode uint32) iofs.FileMode {
	if mode&syscall.S_ISVTX != 0 {
		return iofs.FileMode(mode).Perm() | iofs.ModeSticky
	}
	return iofs.FileMode(mode).Perm()
}

func (n *node) Mkdir(ctx context.Context, name string, mode uint32, out *fuse.EntryOut) (*fusefs.Inode, syscall.Errno) {
	if err := n.client.Mkdir(n.path(name), permissions(mode)); err != nil {
		return nil, n.errno(err)
	}
	return n.Lookup(ctx, name, out)
}

func (n *node) Unlink(_ context.Context, name string) syscall.Errno {
	defer n.changes.Add(1)
	err := n.client.Remove(n.path(name))
	if child := n.GetChild(name); err == nil && child != nil {
		child.Operations().(*node).unlinked.Store(true)
	}
	return n.errno(err)
}

func (n *node) Rmdir(ctx context.Context, name string) syscall.Errno { return n.Unlink(ctx, name) }

func (n *node) Rename(_ context.Context, name string, to fusefs.InodeEmbedder, newName string, flags uint32) syscall.Errno {
	defer n.changes.Add(1)
	switch flags {
	case 0:
		return n.errno(n.client.Rename(n.path(name), to.(*node).path(newName)))
	case noReplace:
		return n.errno(n.client.RenameToNew(n.path(name), to.(*node).path(newName)))
	}
	return syscall.EINVAL
}

// listing is an open directory. It answers the kernel's look at each entry without another call.
type listing struct {
	dir     *node
	entries []iofs.DirEntry
	changes uint64 // the mount's when it was listed
	next    int    // . and .. come first
}

var _ interface {
	fusefs.FileReaddirenter
	fusefs.FileSeekdirer
	fusefs.FileLookuper
} = (*listing)(nil)

func (n *node) OpendirHandle(context.Context, uint32) (fusefs.FileHandle, uint32, syscall.Errno) {
	return &listing{dir: n}, 0, 0
}

func (l *listing) Readdirent(context.Context) (*fuse.DirEntry, syscall.Errno) {
	if l.next == 0 || l.entries == nil {
		var err error
		l.changes = l.dir.changes.Load()
		if l.entries, err = l.dir.client.ReadDir(l.dir.path()); err != nil {
			l.entries = nil
			return nil, l.dir.errno(err)
		}
	}
	switch l.next++; {
	case l.next <= 2:
		return &fuse.DirEntry{Name: ".."[:l.next], Mode: syscall.S_IFDIR, Ino: l.dir.StableAttr().Ino, Off: uint64(l.next)}, 0
	case l.next-2 > len(l.entries):
		l.next--
		return nil, 0
	}
	found, _ := l.entries[l.next-3].Info() // it is at hand
	id := identity(found.Sys().(fs.Info))
	return &fuse.DirEntry{Name: found.Name(), Mode: id.Mode, Ino: id.Ino, Off: uint64(l.next)}, 0
}

func (l *listing) Seekdir(_ context.Context, offset uint64) syscall.Errno {
	l.next = int(min(offset, 1<<40))
	return 0
}

// Lookup goes by the listing only while nothing has been changed through the mount since. After that it tells the kernel nothing, which then asks if it needs to.
func (l *listing) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*fusefs.Inode, syscall.Errno) {
	i, found := slices.BinarySearchFunc(l.entries, name, func(e iofs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	if !found || l.dir.changes.Load() != l.changes {
		return nil, syscall.ESTALE
	}
	entry, _ := l.entries[i].Info() // it is at hand
	return l.dir.adopt(ctx, l.dir.measured(entry), out), 0
}
