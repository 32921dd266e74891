// Package namespace is the NameNode's replicated state: the tree, each file's blocks, the leases
// and the registered DataNodes. It does no I/O. A command that fails changes nothing.
package namespace

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/btree"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Ids begin where HDFS's do, because its clients notice.
const (
	rootID      hdfs.InodeID = 16385
	beforeBlock hdfs.BlockID = 1 << 30
	beforeStamp uint64       = 1000
)

// Limits of a path.
const (
	maxNameBytes = 255
	maxPathBytes = 8000
	maxDepth     = 1000
)

// Inode is a file or a directory. One that is in the tree is never changed, only replaced, so a
// snapshot can share it.
type Inode struct {
	ID, Parent     hdfs.InodeID
	Name           string
	Owner, Group   string
	ModifiedMillis int64
	Mode           uint16
	Directory      bool

	Replication uint16
	BlockSize   int64
	// Length covers the finished blocks.
	Length int64
	// Blocks may share its array with older versions of the inode, which see only their own part of it.
	Blocks []hdfs.BlockID
	// Writer is the client that holds the lease, or Recovering. It is empty once the file is closed.
	Writer string
}

// Block is the NameNode's record of a block.
type Block struct {
	ID             hdfs.BlockID
	File           hdfs.InodeID
	Stamp          uint64
	Offset, Length int64
	// Written is on how many nodes the block was finished.
	Written int
	// Building is set while the block is under construction.
	Building *Building
}

// Building is the state of a block under construction. It is never changed, only replaced.
type Building struct {
	Pipeline      []string
	ReservedStamp uint64
}

type entry struct {
	parent hdfs.InodeID
	name   string
	child  hdfs.InodeID
}

func (a entry) less(b entry) bool {
	return a.parent < b.parent || a.parent == b.parent && a.name < b.name
}

// Observer hears of the changes that concern replicas. It must not change the namespace.
type Observer interface {
	// Finished says that a block has its final stamp and length, and which nodes wrote it.
	Finished(id hdfs.BlockID, pipeline []string)
	// Freed says that a block no longer belongs to a file.
	Freed(id hdfs.BlockID)
}

// Namespace is the state. Its trees are copy-on-write.
type Namespace struct {
	observer Observer
	pool     *Pool // nil until Init
	hosts    *btree.Map[string, *hdfs.Host]
	inodes   *btree.Map[hdfs.InodeID, *Inode]
	entries  *btree.BTreeG[entry]
	blocks   *btree.Map[hdfs.BlockID, Block]
	open     *btree.Set[hdfs.InodeID]

	lastInode hdfs.InodeID
	lastBlock hdfs.BlockID
	lastStamp uint64
}

// New returns a namespace that has yet to be given its root by Init.
func New(observer Observer) *Namespace {
	return &Namespace{
		observer: observer, hosts: &btree.Map[string, *hdfs.Host]{}, inodes: &btree.Map[hdfs.InodeID, *Inode]{},
		entries: btree.NewBTreeGOptions(entry.less, btree.Options{NoLocks: true}),
		blocks:  &btree.Map[hdfs.BlockID, Block]{}, open: &btree.Set[hdfs.InodeID]{},
		lastInode: rootID, lastBlock: beforeBlock, lastStamp: beforeStamp,
	}
}

// Init names the pool and makes the root. Only the first call has an effect.
func (ns *Namespace) Init(pool *Pool, nowMillis int64) {
	if ns.pool == nil {
		ns.pool = pool
		ns.inodes.Set(rootID, &Inode{ID: rootID, Directory: true, Owner: pool.Superuser, Group: "supergroup", Mode: 0o755, ModifiedMillis: nowMillis})
	}
}

// Pool returns nil before Init.
func (ns *Namespace) Pool() *Pool { return ns.pool }

// Register records DataNodes, so that a NameNode that restarts knows whom to wait for.
func (ns *Namespace) Register(hosts []*hdfs.Host) {
	for _, host := range hosts {
		ns.hosts.Set(host.Name, host)
	}
}

// Hosts returns the registered DataNodes, by name.
func (ns *Namespace) Hosts() []*hdfs.Host { return ns.hosts.Values() }

// HostCount returns the number of registered DataNodes.
func (ns *Namespace) HostCount() int { return ns.hosts.Len() }

// Host returns a registered DataNode, or nil.
func (ns *Namespace) Host(name string) *hdfs.Host {
	host, _ := ns.hosts.Get(name)
	return host
}

// Inode returns nil if there is none.
func (ns *Namespace) Inode(id hdfs.InodeID) *Inode {
	inode, _ := ns.inodes.Get(id)
	return inode
}

// Block returns a block that belongs to a file.
func (ns *Namespace) Block(id hdfs.BlockID) (Block, bool) { return ns.blocks.Get(id) }

// BlockIDs returns the ids of all blocks.
func (ns *Namespace) BlockIDs() []hdfs.BlockID { return ns.blocks.Keys() }

// Issued reports whether a block id has been given out. One that has not may be in a later command.
func (ns *Namespace) Issued(id hdfs.BlockID) bool { return id <= ns.lastBlock }

func (ns *Namespace) child(parent hdfs.InodeID, name string) *Inode {
	if e, ok := ns.entries.Get(entry{parent: parent, name: name}); ok {
		return ns.Inode(e.child)
	}
	return nil
}

// children yields a directory's entries from a name on. The loop must not change the tree.
func (ns *Namespace) children(parent hdfs.InodeID, from string) iter.Seq[*Inode] {
	return func(yield func(*Inode) bool) {
		ns.entries.Ascend(entry{parent: parent, name: from}, func(e entry) bool {
			return e.parent == parent && yield(ns.Inode(e.child))
		})
	}
}

// walk follows a path as far as it exists. It returns the last inode found and the names beyond it.
func (ns *Namespace) walk(path string) (*Inode, []string, error) {
	names, err := split(path)
	if err != nil {
		return nil, nil, err
	}
	at := ns.Inode(rootID)
	if at == nil {
		return nil, nil, status.Retry.Errorf("the file system is being made")
	}
	for ; len(names) > 0; names = names[1:] {
		if !at.Directory {
			return nil, nil, status.NotDirectory
		}
		next := ns.child(at.ID, names[0])
		if next == nil {
			break
		}
		at = next
	}
	return at, names, nil
}

// Lookup returns the inode at a path.
func (ns *Namespace) Lookup(path string) (*Inode, error) {
	inode, missing, err := ns.walk(path)
	if len(missing) > 0 {
		return nil, status.NotFound
	}
	return inode, err
}

func split(path string) ([]string, error) {
	switch {
	case path == "/":
		return nil, nil
	case !strings.HasPrefix(path, "/"):
		return nil, status.Invalid.Errorf("the path is not absolute")
	case len(path) > maxPathBytes:
		return nil, status.Invalid.Errorf("the path is longer than %d bytes", maxPathBytes)
	case !utf8.ValidString(path):
		return nil, status.Invalid.Errorf("the path is not valid UTF-8")
	case strings.ContainsAny(path, ":\x00"):
		return nil, status.Invalid.Errorf("a name may not contain a colon or a NUL")
	}
	names := strings.Split(path[1:], "/")
	if len(names) > maxDepth {
		return nil, status.Invalid.Errorf("the path is deeper than %d levels", maxDepth)
	}
	for _, name := range names {
		if name == "" || name == "." || name == ".." {
			return nil, status.Invalid.Errorf("%q is not a name", name)
		}
		if len(name) > maxNameBytes {
			return nil, status.Invalid.Errorf("a name of %d bytes is over the limit of %d", len(name), maxNameBytes)
		}
	}
	return names, nil
}

// Status describes the inode to a client.
func (i *Inode) Status() *hdfs.FileStatus {
	return &hdfs.FileStatus{
		Id: uint64(i.ID), Name: i.Name, Directory: i.Directory, Length: i.Length, BlockSize: i.BlockSize,
		Replication: uint32(i.Replication), Owner: i.Owner, Group: i.Group, Mode: uint32(i.Mode),
		ModifiedMillis: i.ModifiedMillis, Open: i.Writer != "",
	}
}

// Message describes the block to a client or a DataNode.
func (b Block) Message() *hdfs.Block {
	return &hdfs.Block{Id: uint64(b.ID), Stamp: b.Stamp, Length: b.Length}
}
