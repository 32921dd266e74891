package hdfs

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/fs"
)

// BlockID identifies a block, a coded group or one of its shards. It is never reused.
//
// From the top it has a zero bit, 4 bits of its pool, 7 of its coding and 52 of a serial number. In a
// group's id the last 4 of those are 0, and in a shard's they are its index plus 1.
type BlockID uint64

// InodeID identifies a file or a directory. It survives a rename and is never reused. It has its pool where a BlockID does.
type InodeID uint64

const (
	poolShift, codingShift = 59, 52
	// ShardBits end the id of a group or a shard.
	ShardBits = 4
	shardMask = 1<<ShardBits - 1
)

func (id BlockID) String() string { return fmt.Sprintf("blk_%d", uint64(id)) }

// Pool returns the one that gave out the id.
func (id BlockID) Pool() Pool { return Pool(id>>poolShift) % MaxPools }

// Pool returns the one that gave out the id.
func (id InodeID) Pool() Pool { return BlockID(id).Pool() }

// Serial counts the pool's replicated blocks, or its groups.
func (id BlockID) Serial() uint64 {
	if id.Coded() {
		return uint64(id) % (1 << codingShift) >> ShardBits
	}
	return uint64(id) % (1 << codingShift)
}

// Coding is 0 for a replicated block.
func (id BlockID) Coding() Coding {
	if c := Coding(id>>codingShift) &^ Replicated; c.Stripes() {
		return c
	}
	return 0
}

// Coded reports whether it is a group's or a shard's.
func (id BlockID) Coded() bool { return id.Coding() != 0 }

// Whole returns a shard's group, and any other id as it is.
func (id BlockID) Whole() BlockID {
	if id.Coded() {
		return id &^ shardMask
	}
	return id
}

// IsGroup reports whether it is a group's.
func (id BlockID) IsGroup() bool { return id.Coded() && id&shardMask == 0 }

// Shard returns the id of one of a group's. Those of data come first.
func (id BlockID) Shard(index int) BlockID { return id.Whole() + BlockID(index+1) }

// Pieces returns the ids under which DataNodes may store a block or a group.
func (id BlockID) Pieces() (pieces []BlockID) {
	if !id.Coded() {
		return []BlockID{id}
	}
	for i := range id.Coding().Shards() {
		pieces = append(pieces, id.Shard(i))
	}
	return pieces
}

// Index undoes Shard.
func (id BlockID) Index() int { return int(id&shardMask) - 1 }

// Pool numbers a namespace, and the blocks that DataNodes keep for it. That of the root is 0.
type Pool uint8

// MaxPools bounds them.
const MaxPools = config.MaxMounts + 1

// Base is less than each of the pool's ids, and more than those of the pools before it.
func (p Pool) Base() uint64 { return uint64(p) << poolShift }

// BlockID returns that of a replicated block, or with a coding that of a group.
func (p Pool) BlockID(coding Coding, serial uint64) BlockID {
	if coding != 0 {
		serial <<= ShardBits
	}
	return BlockID(p.Base() | uint64(coding)<<codingShift | serial)
}

// Service names the pool's NameNodes, and their folders.
func (p Pool) Service() string {
	if p == 0 {
		return NameNode
	}
	return fmt.Sprintf("%s-%d", NameNode, p)
}

// Mounts is the mount table: the directories of the root that are namespaces of their own. The first is pool 1.
type Mounts []string

// Pools returns them all, with the root's.
func (m Mounts) Pools() []Pool {
	pools := make([]Pool, len(m)+1)
	for i := range pools {
		pools[i] = Pool(i)
	}
	return pools
}

// Pool returns the one that has an absolute, clean path.
func (m Mounts) Pool(name string) Pool {
	return Pool(1 + slices.IndexFunc(m, func(top string) bool {
		rest, under := strings.CutPrefix(name, top)
		return under && (rest == "" || rest[0] == '/')
	}))
}

// Top returns where a pool's tree begins.
func (m Mounts) Top(p Pool) string {
	if p == 0 {
		return "/"
	}
	return m[p-1]
}

// Trashes returns the directory that holds the users' trashes in a pool, or nothing if they are in their homes.
func (m Mounts) Trashes(p Pool) string {
	if m.Pool(fs.Homes) == p {
		return ""
	}
	return path.Join(m.Top(p), fs.TrashName)
}
