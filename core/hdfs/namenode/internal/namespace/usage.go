package namespace

import (
	"cmp"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

const noQuota = -1

// usage adds up over a tree. Each directory keeps that of all that is under it, so quotas, du and
// count take no longer for a large tree than for a small one.
type usage struct {
	directories, files, length, space int64
	// The sum of the directories' owners, and of their squares, which say whether all have one owner.
	// A directory that its owner cannot freely use counts as nobody's.
	owners, ownersSquared int64
	// Those of the directory itself count too. They are not stored with the rest.
	snapshots int64
}

func (a usage) plus(b usage, sign int64) usage {
	return usage{
		a.directories + sign*b.directories, a.files + sign*b.files, a.length + sign*b.length, a.space + sign*b.space,
		a.owners + sign*b.owners, a.ownersSquared + sign*b.ownersSquared, a.snapshots + sign*b.snapshots,
	}
}

// allOwnedBy sums the squares of the owners' differences from the user.
func (a usage) allOwnedBy(id nameID) bool {
	u := int64(id)
	return a.directories == 0 || u != 0 && a.ownersSquared-2*u*a.owners+a.directories*u*u == 0
}

type directory struct {
	usage
	children, nameQuota, spaceQuota int64
}

func newDirectory() directory { return directory{nameQuota: noQuota, spaceQuota: noQuota} }

// usage returns that of an inode and all that is under it.
func (ns *Namespace) usage(i Inode) usage {
	if i.Directory() {
		var owner int64
		if access(i.mode>>6)&everything == everything {
			owner = int64(i.owner)
		}
		return ns.directory(i).plus(usage{directories: 1, owners: owner, ownersSquared: owner * owner}, 1)
	}
	length, last := ns.length(i), ns.lastSpan(i)
	if i.relic != nil && len(i.relic.Blocks) > 0 {
		last = ns.Spans(i)[len(i.relic.Blocks)-1]
	} else if i.relic != nil {
		last = Span{}
	}
	if i.Coding == 0 {
		last.space = last.Offset * int64(i.Replication)
	}
	if ns.building.At(last.Block) != nil && i.At == 0 {
		return usage{files: 1, length: length, space: last.space + i.reserved(last.Block.Coding())}
	}
	return usage{files: 1, length: length, space: last.space + i.space(last.Block.Coding(), length-last.Offset)}
}

// charge adds to the totals of a directory and of those above it.
func (ns *Namespace) charge(dir hdfs.InodeID, change usage, sign int64) {
	for ; dir != 0 && change != (usage{}); dir = ns.inodes.At(dir).parent {
		ns.preserve(dir)
		d := ns.directories.Edit(dir)
		d.usage = d.plus(change, sign)
	}
}

// recharge runs a change to an inode, and corrects the totals above it.
func (ns *Namespace) recharge(id hdfs.InodeID, change func()) {
	ns.preserve(id)
	before := ns.usage(ns.inode(id))
	change()
	after := ns.inode(id)
	ns.charge(after.parent, ns.usage(after).plus(before, -1), 1)
}

// afford checks that a directory and those above it have room for more. If it is moved from the
// directory source, those that are also above that have it already.
func (ns *Namespace) afford(dir Found, more usage, source hdfs.InodeID) error {
	names := more.directories + more.files
	for ; dir.ID != 0 && (names > 0 || more.space > 0); dir = ns.above(dir) {
		d, where := ns.directories.At(dir.ID), cmp.Or(dir.path, "a parent")
		count := 1 + d.directories + d.files + names
		tooMany, tooLarge := names > 0 && d.nameQuota != noQuota && count > d.nameQuota, more.space > 0 && d.spaceQuota != noQuota && d.space+more.space > d.spaceQuota
		switch {
		case !tooMany && !tooLarge || ns.within(source, dir.ID):
		case tooMany:
			return status.Quota.Errorf("The NameSpace quota (directories and files) of directory %s is exceeded: quota=%d file count=%d", where, d.nameQuota, count)
		default:
			return status.Quota.Errorf("The DiskSpace quota of %s is exceeded: quota = %d B but diskspace consumed = %d B", where, d.spaceQuota, d.space+more.space)
		}
	}
	return nil
}

// within reports whether an inode is top, or under it.
func (ns *Namespace) within(id, top hdfs.InodeID) bool {
	for id != 0 && id != top {
		id = ns.inodes.At(id).parent
	}
	return id != 0
}

// Summarize returns the totals of a tree.
func (ns *Namespace) Summarize(name string, r *hdfs.StatRequest) (*hdfs.Summary, error) {
	u := ns.user(name)
	top, err := ns.see(u, r.Path, 0)
	if err == nil {
		err = ns.permitTree(u, top, read|enter)
	}
	if err != nil {
		return nil, err
	}
	total, d := ns.usage(top.Inode), newDirectory()
	if top.Directory() {
		d = ns.directory(top.Inode)
	}
	return &hdfs.Summary{
		Directories: total.directories, Files: total.files, Length: total.length, Space: total.space, NameQuota: d.nameQuota, SpaceQuota: d.spaceQuota,
	}, nil
}
