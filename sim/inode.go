package sim

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/env"
)

// inode is a file or a directory. There may be millions, so one at rest is small.
type inode struct {
	// packed is the contents of a file at rest: for each piece its offset and its payload.
	packed []byte
	// entries is what reads see of a directory.
	entries map[string]*inode
	// bytes is the size of a file, or of all that is in a directory.
	bytes   int64
	parent  *inode
	version uint64
	// synced counts the writes or changes that are no longer listed.
	synced int
	// For Rot: how often the file was synced, and the lowest offset that the last time covered.
	syncs      int
	latestSync int64
	// flux is nil for a file that is at rest, all of which is durable.
	*flux
}

type flux struct {
	// A file: what reads see, what is durable, and the writes from the one to the other.
	seen, durable contents
	writes        []piece
	// A directory, likewise.
	durableEntries map[string]*inode
	changes        []change
	rots           []piece // each is one byte
	// forgot says that some writes can be read and will never be durable.
	forgot bool
}

// A file at rest has at most so many pieces, each taking at most so much memory.
const restingPieces, restingBytes = 4, 128

// change atomically removes one name and sets another. Either may be empty.
type change struct {
	remove, set string
	to          *inode
}

func newDirectory() *inode {
	return &inode{entries: map[string]*inode{}, flux: &flux{durableEntries: map[string]*inode{}}}
}

// stir makes ready for a file to change.
func (i *inode) stir() {
	if i.flux == nil {
		seen := i.contents(nil)
		i.flux, i.packed = &flux{seen: seen, durable: slices.Clone(seen)}, nil
	}
}

// rest packs a file, if it can.
func (i *inode) rest() {
	if i.entries != nil || len(i.writes)+len(i.rots) > 0 || i.forgot || len(i.seen) > restingPieces ||
		slices.ContainsFunc(i.seen, func(p piece) bool { return p.data.Memory() > restingBytes }) {
		return
	}
	packed := make([]byte, 0, 2*restingPieces*restingBytes)
	for _, p := range i.seen {
		packed = p.data.Pack(binary.AppendUvarint(packed, uint64(p.offset)))
	}
	i.packed, i.flux = bytes.Clone(packed), nil
}

// contents returns what reads see of a file, which may be in the room given. The caller must not change it.
func (i *inode) contents(room contents) contents {
	if i.flux != nil {
		return i.seen
	}
	for rest := i.packed; len(rest) > 0; {
		offset, size := binary.Uvarint(rest)
		p := piece{offset: int64(offset)}
		p.data, rest = env.Unpack(rest[size:])
		room = append(room, p)
	}
	return room
}

func (i *inode) read(from, to int64) env.Payload {
	return i.contents(make(contents, 0, restingPieces)).read(from, to)
}

// touch gives a new version to it and to the directories above.
func (i *inode) touch(k *disk) {
	for k.version++; i != nil; i = i.parent {
		i.version = k.version
	}
}

func (i *inode) grow(by int64) {
	for ; i != nil; i = i.parent {
		i.bytes += by
	}
}

func (i *inode) write(p piece) {
	i.stir()
	i.seen.write(p)
	i.writes = append(i.writes, p)
	i.grow(i.seen.size() - i.bytes)
}

func (i *inode) link(name string, to *inode) {
	i.entries[name], to.parent = to, i
	i.grow(to.bytes)
}

func (i *inode) unlink(name string) {
	if old := i.entries[name]; old != nil {
		delete(i.entries, name)
		old.parent = nil
		i.grow(-old.bytes)
	}
}

func (i *inode) change(c change) {
	if i.unlink(c.remove); c.set != "" {
		i.unlink(c.set)
		i.link(c.set, c.to)
	}
	i.changes = append(i.changes, c)
}

// pending returns a mark for syncUpTo that covers everything done so far.
func (i *inode) pending() int {
	if i.flux == nil {
		return i.synced
	}
	return i.synced + len(i.writes) + len(i.changes)
}

// unsynced returns the bytes of the writes among that.
func (i *inode) unsynced() (n int64) {
	for k := 0; i.flux != nil && k < len(i.writes); k++ {
		n += i.writes[k].data.Len()
	}
	return n
}

func (i *inode) syncUpTo(mark int) {
	if i.synced >= mark {
		return
	}
	for i.syncs, i.latestSync = i.syncs+1, i.seen.size(); i.synced < mark; i.synced++ {
		if i.entries == nil {
			write := shift(&i.writes)
			i.durable.write(write)
			i.latestSync = min(i.latestSync, write.offset)
			continue
		}
		c := shift(&i.changes)
		if delete(i.durableEntries, c.remove); c.set != "" {
			i.durableEntries[c.set] = c.to
		}
	}
	i.rots = slices.DeleteFunc(i.rots, func(rot piece) bool { // it has been written over
		return !i.seen.read(rot.offset, rot.end()).Equal(rot.data) && !i.durable.read(rot.offset, rot.end()).Equal(rot.data)
	})
	i.rest()
}

// forgetWrites is what a kernel does after a failed sync: it takes the pages for clean.
func (i *inode) forgetWrites() {
	if i.flux != nil {
		i.synced, i.writes, i.forgot = i.synced+len(i.writes), nil, true
	}
}

// lookup returns what is at a path under a directory, or nil. The directory may be nil too.
func (i *inode) lookup(name string) *inode {
	for part := range strings.SplitSeq(name, "/") {
		if i != nil && part != "." {
			i = i.entries[part]
		}
	}
	return i
}
