// Package namespace is the NameNode's replicated state: the tree, each file's blocks, the leases
// and the registered DataNodes. It does no I/O. A command that fails changes nothing.
//
// What every file needs is kept in tables without pointers, which cost the garbage collector
// nothing. What only some need is kept beside them.
package namespace

import (
	"github.com/tidwall/btree"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/internal/idtable"
)

// Ids begin where HDFS's do, because its clients notice.
const (
	rootID      hdfs.InodeID = 16385
	beforeBlock uint64       = 1 << 30
	beforeStamp uint64       = 1000
)

// Inode is a file or a directory, as it was when it was looked up.
type Inode struct {
	ID hdfs.InodeID
	inode
	// At is the snapshot that it is seen in, or 0. It has a relic if it has changed since.
	At    SnapshotID
	relic *Relic
}

type inode struct {
	parent             hdfs.InodeID // 0 for the root, and for the top of a deleted tree
	modified, Accessed int64
	only               hdfs.BlockID // of a file that has exactly one
	BlockSize          int64        // 0 for a directory
	owner, group       nameID
	mode, Replication  uint16
	Coding             hdfs.Coding // of a file, or the policy that was set on a directory
}

// Directory reports whether it is one.
func (i inode) Directory() bool { return i.BlockSize == 0 }

// Observer hears of the changes that concern replicas. It must not change the namespace.
type Observer interface {
	// Finished says that a block has its final stamp and length, and which nodes wrote it.
	Finished(id hdfs.BlockID, pipeline []string)
	// Changed says that a block was freed, or should have another number of replicas.
	Changed(id hdfs.BlockID)
	// ServiceChanged says that some DataNode has gone into or out of service.
	ServiceChanged()
}

// Namespace is the state. All that is large in it is copy-on-write.
type Namespace struct {
	observer Observer
	pool     *Pool // nil until Init
	safeMode bool
	restored bool // from a backup, and the ids that were given out after it have yet to be skipped
	members  btree.Map[string, *Member]
	leaving  int // members that are not in service
	names    names
	groups   btree.Map[string, *hdfs.Membership]

	entries     entries
	inodes      idtable.Table[hdfs.InodeID, inode]
	directories idtable.Table[hdfs.InodeID, directory]
	spans       idtable.Table[hdfs.InodeID, []Span] // of the files that have several blocks
	leases      idtable.Table[hdfs.InodeID, *Lease]
	doomed      []hdfs.InodeID // deleted, and yet to be freed
	extras      idtable.Table[hdfs.InodeID, *Extras]
	history

	blocks   idtable.Table[hdfs.BlockID, block]
	building idtable.Table[hdfs.BlockID, *Building]
	cuts     idtable.Table[hdfs.BlockID, *Cut]

	lastInode hdfs.InodeID
	// Blocks and groups are counted by their serial numbers.
	lastBlock, lastGroup, lastStamp uint64
}

// New returns a namespace that has yet to be given its root by Init.
func New(observer Observer) *Namespace {
	return &Namespace{observer: observer, entries: newEntries(), history: newHistory(), lastInode: rootID, lastBlock: beforeBlock, lastStamp: beforeStamp}
}

// Init names the pool and makes the root, and in a mounted namespace its one directory. Only the first call has an effect.
func (ns *Namespace) Init(pool *Pool, nowMillis int64) {
	if ns.pool == nil {
		ns.pool = pool
		ns.inodes.Set(rootID, inode{owner: ns.names.intern(pool.Superuser), group: ns.names.intern(superGroup), mode: 0o755, modified: nowMillis})
		ns.directories.Set(rootID, newDirectory())
		if ns.lastInode += hdfs.InodeID(ns.number().Base()); pool.Number != 0 {
			ns.add(consensus.Context{User: pool.Superuser, UnixMillis: nowMillis}, ns.inode(rootID), pool.Top[1:], inode{mode: 0o755}, 0)
		}
	}
}

func (ns *Namespace) number() hdfs.Pool { return hdfs.Pool(ns.pool.GetNumber()) }

// Pool returns nil before Init.
func (ns *Namespace) Pool() *Pool { return ns.pool }

// SafeMode reports whether an operator has made the file system read-only.
func (ns *Namespace) SafeMode() bool { return ns.safeMode }

// idsPerMilli is more ids than a NameNode can give out in a millisecond.
const idsPerMilli = 1 << 10

// SetSafeMode changes that. After a restore, ids go on from the time, which is past all that an earlier life can have reached.
func (ns *Namespace) SetSafeMode(on bool, nowMillis int64) {
	if ns.safeMode = on; !on && ns.restored {
		floor := uint64(nowMillis) * idsPerMilli
		ns.lastInode, ns.lastStamp = max(ns.lastInode, hdfs.InodeID(ns.number().Base()+floor)), max(ns.lastStamp, floor)
		ns.lastBlock, ns.lastGroup, ns.restored = max(ns.lastBlock, floor), max(ns.lastGroup, floor>>hdfs.ShardBits), false
	}
}

// Inode returns an inode by its id, even one that is waiting to be freed.
func (ns *Namespace) Inode(id hdfs.InodeID) (Inode, bool) {
	i, ok := ns.inodes.Get(id)
	return Inode{ID: id, inode: i}, ok
}

func (ns *Namespace) inode(id hdfs.InodeID) Inode { return Inode{ID: id, inode: ns.inodes.At(id)} }

// Status describes an inode to a client.
func (ns *Namespace) Status(i Inode, name string) *hdfs.FileStatus {
	s := &hdfs.FileStatus{
		Id: uint64(i.ID), Name: name, Directory: i.Directory(), BlockSize: i.BlockSize, Replication: uint32(i.Replication),
		Owner: ns.names.text(i.owner), Group: ns.names.text(i.group), Mode: uint32(i.mode), ModifiedMillis: i.modified, AccessedMillis: i.Accessed,
		Coding: uint32(i.Coding),
	}
	extras := ns.extrasOf(i)
	if s.Acl, s.Extras, s.Snapshot = len(extras.GetAcl()) > 0, extras.GetHash(), uint64(i.At); s.Directory {
		s.Children, s.Snapshottable = ns.directory(i).children, i.At == 0 && ns.shelves.At(i.ID) != nil
	} else {
		s.Length, s.Open = ns.length(i), i.At == 0 && ns.Lease(i.ID) != nil
	}
	return s
}
