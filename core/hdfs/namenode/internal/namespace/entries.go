package namespace

import (
	"encoding/binary"
	"iter"

	"github.com/tidwall/btree"

	"github.com/howdah/howdah/core/hdfs"
)

// leafBytes is the size past which a leaf is split.
const leafBytes = 768

// place is a name in a directory.
type place struct {
	parent hdfs.InodeID
	name   string
}

func (a place) less(b place) bool {
	return a.parent < b.parent || a.parent == b.parent && a.name < b.name
}

// leaf packs the entries from its place up to the next leaf's, as in Rows. A change replaces it.
type leaf struct {
	place
	packed string
}

// entries maps places to inodes, in order, for a few bytes more than the names.
type entries struct{ leaves *btree.BTreeG[leaf] }

func newEntries() entries {
	e := entries{btree.NewBTreeGOptions(func(a, b leaf) bool { return a.less(b.place) }, btree.Options{NoLocks: true})}
	e.leaves.Set(leaf{}) // so that every place has a leaf
	return e
}

func readID(packed string) (id hdfs.InodeID, rest string) {
	for i := 0; ; i++ {
		if id |= hdfs.InodeID(packed[i]&0x7f) << (7 * i); packed[i] < 0x80 {
			return id, packed[i+1:]
		}
	}
}

func readEntry(packed string) (at place, child hdfs.InodeID, rest string) {
	at.parent, rest = readID(packed)
	end := 1 + int(rest[0])
	at.name = rest[1:end]
	child, rest = readID(rest[end:])
	return at, child, rest
}

// seek finds the leaf of a place, and in it the entries before the place and after it.
func (e entries) seek(at place) (l leaf, before, after string, child hdfs.InodeID) {
	e.leaves.Descend(leaf{place: at}, func(found leaf) bool {
		l = found
		return false
	})
	var buffer [binary.MaxVarintLen64]byte
	parent := binary.AppendUvarint(buffer[:0], uint64(at.parent))
	for after = l.packed; after != ""; {
		// Nearly every entry that is passed has the same parent, and need not be decoded.
		if head := len(parent); len(after) > head && after[:head] == string(parent) {
			if end := head + 1 + int(after[head]); after[head+1:end] < at.name {
				for after[end] >= 0x80 {
					end++
				}
				after = after[end+1:]
				continue
			}
		}
		here, id, rest := readEntry(after)
		if here == at {
			return l, l.packed[:len(l.packed)-len(after)], rest, id
		} else if at.less(here) {
			break
		}
		after = rest
	}
	return l, l.packed[:len(l.packed)-len(after)], after, 0
}

// get returns 0 if there is nothing at the place.
func (e entries) get(at place) hdfs.InodeID {
	_, _, _, child := e.seek(at)
	return child
}

func (e entries) set(at place, child hdfs.InodeID) {
	var buffer [maxNameBytes + 1 + 2*binary.MaxVarintLen64]byte
	entry := append(binary.AppendUvarint(buffer[:0], uint64(at.parent)), byte(len(at.name)))
	entry = binary.AppendUvarint(append(entry, at.name...), uint64(child))
	l, before, after, _ := e.seek(at)
	if l.packed = before + string(entry) + after; len(l.packed) > leafBytes {
		var upper string
		l.packed, upper = splitEntries(l.packed, len(l.packed)/2)
		e.add(upper)
		l.packed = clone(l.packed)
	}
	e.leaves.Set(l)
}

// clone keeps a part of a string from holding the whole in memory.
func clone(text string) string { return string([]byte(text)) }

// splitEntries cuts after the entry that reaches the given size.
func splitEntries(packed string, size int) (lower, upper string) {
	for upper = packed; upper != "" && len(packed)-len(upper) < size; {
		_, _, upper = readEntry(upper)
	}
	return packed[:len(packed)-len(upper)], upper
}

// add makes a leaf of entries that belong after the last one of their present leaf.
func (e entries) add(packed string) {
	first, _, _ := readEntry(packed)
	e.leaves.Load(leaf{place{first.parent, clone(first.name)}, clone(packed)})
}

func (e entries) delete(at place) {
	l, before, after, _ := e.seek(at)
	if l.packed = before + after; len(l.packed) < leafBytes/8 && l.parent != 0 {
		e.leaves.Delete(l)
		if lower, _, _, _ := e.seek(l.place); len(lower.packed)+len(l.packed) <= leafBytes {
			l = leaf{lower.place, lower.packed + l.packed}
		}
	}
	e.leaves.Set(l)
}

// children yields a directory's entries after a name. The loop must not change the tree.
func (e entries) children(parent hdfs.InodeID, after string) iter.Seq2[string, hdfs.InodeID] {
	return func(yield func(string, hdfs.InodeID) bool) {
		first, _, rest, _ := e.seek(place{parent, after})
		e.leaves.Ascend(first, func(l leaf) bool {
			if l.place != first.place {
				rest = l.packed
			}
			for rest != "" {
				at, child, later := readEntry(rest)
				if rest = later; at.parent != parent || !yield(at.name, child) {
					return false
				}
			}
			return true
		})
	}
}
