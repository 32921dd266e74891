package mount

import (
	"cmp"
	"context"
	"errors"
	iofs "io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	fusefs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/howdah/howdah/core/fs"
)

const (
	ownerWrites = 0o200
	// spaceUnit is the size of the blocks in which statfs counts.
	spaceUnit = 4096
)

// learn takes the NameNode's word, unless the file is being written here. The caller holds the lock.
func (n *node) learn(info fs.Info) {
	if n.writer == nil {
		n.info, n.seen = info, time.Now()
	}
}

// refresh leaves a file that has been deleted or replaced as it was last seen, for those who have it open.
func (n *node) refresh() error {
	if n.writer != nil || n.unlinked.Load() {
		return nil
	}
	info, err := n.stat(n.path())
	if err == nil && info.ID != n.info.ID && !n.IsRoot() {
		return syscall.ESTALE
	} else if err == nil {
		n.learn(info)
	}
	return err
}

func (n *node) describe(out *fuse.Attr) {
	info := n.info
	out.Mode, out.Nlink, out.Size, out.Blocks, out.Blksize = identity(info).Mode|uint32(info.Mode.Perm()), 1, uint64(info.Size), uint64(info.Size+511)/512, ioBytes
	if out.Uid, out.Gid = n.owners.ids(info.Owner, info.Group); info.Mode&iofs.ModeSticky != 0 {
		out.Mode |= syscall.S_ISVTX
	}
	out.SetTimes(&info.Accessed, &info.Modified, &info.Modified)
}

func (n *node) Getattr(_ context.Context, open fusefs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	n.mu.Lock()
	defer n.mu.Unlock()
	err := n.refresh()
	if n.describe(&out.Attr); open != nil && (errors.Is(err, iofs.ErrNotExist) || errors.Is(err, syscall.ESTALE)) {
		return 0
	}
	return n.errno(err)
}

// asOwner repeats a call that takes the right to write, which POSIX gives to the owner of a read-only file and HDFS does not.
func (n *node) asOwner(call func() error) error {
	err, mode := call(), n.info.Mode
	if !errors.Is(err, iofs.ErrPermission) || mode&ownerWrites != 0 || n.client.Chmod(n.path(), mode|ownerWrites) != nil {
		return err
	}
	return errors.Join(call(), n.client.Chmod(n.path(), mode))
}

func (n *node) Setattr(_ context.Context, _ fusefs.FileHandle, in *fuse.SetAttrIn, out *fuse.AttrOut) syscall.Errno {
	defer n.changes.Add(1)
	n.mu.Lock()
	defer n.mu.Unlock()
	err := n.refresh()
	if size, ok := in.GetSize(); ok && err == nil {
		err = n.resize(int64(size))
	}
	var times fs.Change
	times.Accessed, _ = in.GetATime()
	if times.Modified, _ = in.GetMTime(); err == nil && (!times.Accessed.IsZero() || !times.Modified.IsZero()) {
		err = n.setTimes(times)
	}
	if change := n.ownership(in); err == nil && change != (fs.Change{}) {
		if err = n.client.Change(n.path(), change); errors.Is(err, iofs.ErrPermission) {
			err = syscall.EPERM
		} else if err == nil {
			n.info.Owner, n.info.Group = cmp.Or(change.Owner, n.info.Owner), cmp.Or(change.Group, n.info.Group)
			n.info.Mode = n.info.Mode&iofs.ModeDir | *cmp.Or(change.Mode, &n.info.Mode)
		}
	}
	n.describe(&out.Attr)
	return n.errno(err)
}

// setTimes leaves the time of a file that is being written to its close, which would otherwise undo it.
func (n *node) setTimes(times fs.Change) error {
	if n.writer == nil {
		if err := n.asOwner(func() error { return n.client.Change(n.path(), times) }); err != nil {
			return err
		}
	} else {
		n.times.Accessed, n.times.Modified = cmp.Or(times.Accessed, n.times.Accessed), cmp.Or(times.Modified, n.times.Modified)
	}
	n.info.Accessed, n.info.Modified = cmp.Or(times.Accessed, n.info.Accessed), cmp.Or(times.Modified, n.info.Modified)
	return nil
}

// ownership leaves out what would look the same as before.
func (n *node) ownership(in *fuse.SetAttrIn) (change fs.Change) {
	owner, group := n.owners.ids(n.info.Owner, n.info.Group)
	if uid, ok := in.GetUID(); ok && uid != owner {
		change.Owner = n.owners.owner(uid)
	}
	if gid, ok := in.GetGID(); ok && gid != group {
		change.Group = groupName(gid)
	}
	if mode, ok := in.GetMode(); ok && permissions(mode) != n.info.Mode&^iofs.ModeDir {
		change.Mode = new(permissions(mode))
	}
	return change
}

func (n *node) Access(_ context.Context, mask uint32) syscall.Errno {
	return n.errno(n.client.Access(n.path(), fs.Access(mask)))
}

func (n *node) Statfs(_ context.Context, out *fuse.StatfsOut) syscall.Errno {
	space, err := n.client.Space()
	out.Bsize, out.Frsize, out.NameLen = spaceUnit, spaceUnit, 255
	out.Blocks, out.Bfree, out.Bavail = uint64(space.Capacity/spaceUnit), uint64(space.Free/spaceUnit), uint64(space.Free/spaceUnit)
	return n.errno(err)
}

// stored reports whether the cluster can have an extended attribute. The kernel asks for others at every write.
func stored(name string) bool {
	return strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "trusted.")
}

func fill(into, value []byte) (uint32, syscall.Errno) {
	if copy(into, value) < len(value) {
		return uint32(len(value)), syscall.ERANGE
	}
	return uint32(len(value)), 0
}

// xattrs saves the call if the node was seen to have none a moment ago, since ls and tar ask of every file.
func (n *node) xattrs() (map[string][]byte, error) {
	n.mu.Lock()
	none := n.info.Plain && time.Since(n.seen) < freshFor && !n.marked
	n.mu.Unlock()
	if none {
		return nil, nil
	}
	return n.client.Xattrs(n.path())
}

// Getxattr says of other kinds that they are not supported, after which ls stops asking for them.
func (n *node) Getxattr(_ context.Context, name string, into []byte) (uint32, syscall.Errno) {
	if !stored(name) {
		return 0, syscall.ENOTSUP
	}
	xattrs, err := n.xattrs()
	if value, found := xattrs[name]; err != nil {
		return 0, n.errno(err)
	} else if found {
		return fill(into, value)
	}
	return 0, syscall.Errno(fuse.ENOATTR)
}

func (n *node) Listxattr(_ context.Context, into []byte) (uint32, syscall.Errno) {
	xattrs, err := n.xattrs()
	if err != nil && !errors.Is(err, iofs.ErrPermission) { // ls asks of every file
		return 0, n.errno(err)
	}
	var names []byte
	for _, name := range slices.Sorted(maps.Keys(xattrs)) {
		names = append(append(names, name...), 0)
	}
	return fill(into, names)
}

func (n *node) Setxattr(_ context.Context, name string, value []byte, flags uint32) syscall.Errno {
	if !stored(name) {
		return syscall.ENOTSUP
	}
	n.mu.Lock()
	n.marked = true
	n.mu.Unlock()
	return n.errno(n.client.SetXattr(n.path(), name, value, int(flags)))
}

func (n *node) Removexattr(_ context.Context, name string) syscall.Errno {
	if !stored(name) {
		return syscall.Errno(fuse.ENOATTR)
	}
	return n.errno(n.client.RemoveXattr(n.path(), name))
}
