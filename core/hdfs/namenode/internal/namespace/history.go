package namespace

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tidwall/btree"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/internal/idtable"
)

// SnapshotID counts the snapshots of all directories, from 1.
type SnapshotID uint64

// history is what snapshots see that is no longer so. Taking one copies nothing. Instead the first
// change to an inode or an entry that some snapshot sees leaves a relic of it.
type history struct {
	lastSnapshot SnapshotID
	snapshots    int // that have not been deleted
	shelves      idtable.Table[hdfs.InodeID, *Shelf]
	ages         idtable.Table[hdfs.InodeID, age]
	relics       *btree.BTreeG[*Relic]
	pins         idtable.Table[hdfs.BlockID, pin]
	sweep        *Sweep // nil unless some relics may be unseen
}

// age holds the last snapshots before an inode changed, and before it came to its entry. Later ones see those as they now are.
type age struct{ changed, arrived SnapshotID }

// pin counts the relics that have a block. Its replication is that of the file which it has left.
type pin struct{ relics, replication int64 }

func newHistory() history {
	return history{relics: btree.NewBTreeGOptions(func(a, b *Relic) bool {
		return cmp.Or(cmp.Compare(a.Inode, b.Inode), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Through, b.Through)) < 0
	}, btree.Options{NoLocks: true})}
}

// blank says that there is no need to keep ages: every snapshot is yet to be taken.
func (h *history) blank() bool { return h.snapshots == 0 && h.relics.Len() == 0 }

// relicsOf yields those of an inode, or of one of its entries, that reach into a range of snapshots.
func (h *history) relicsOf(at place, after, through SnapshotID) iter.Seq[*Relic] {
	return func(yield func(*Relic) bool) {
		h.relics.Ascend(&Relic{Inode: uint64(at.parent), Name: at.name, Through: uint64(after) + 1}, func(r *Relic) bool {
			return r.place() == at && SnapshotID(r.After) < through && yield(r)
		})
	}
}

func (r *Relic) place() place { return place{hdfs.InodeID(r.Inode), r.Name} }

// seen reports whether an inode is in some snapshot of a range.
func (ns *Namespace) seen(id hdfs.InodeID, after, through SnapshotID) bool {
	if id == 0 || after >= through {
		return false
	}
	if ns.shelves.At(id).has(after, through) || ns.seen(ns.inodes.At(id).parent, max(after, ns.ages.At(id).changed), through) {
		return true
	}
	for r := range ns.relicsOf(place{parent: id}, after, through) {
		if ns.seen(inodeOf(r.Attributes).parent, max(after, SnapshotID(r.After)), min(through, SnapshotID(r.Through))) {
			return true
		}
	}
	return false
}

// preserve comes before any change to an inode, to its totals, its blocks or its extras.
func (ns *Namespace) preserve(id hdfs.InodeID) {
	if ns.blank() {
		return
	}
	changed := ns.ages.At(id).changed
	if ns.seen(id, changed, ns.lastSnapshot) {
		i := ns.inode(id)
		r := &Relic{Inode: uint64(id), After: uint64(changed), Through: uint64(ns.lastSnapshot), Attributes: i.cells(nil), Extras: ns.extras.At(id)}
		if i.Directory() {
			r.Totals = ns.directories.At(id).cells(nil)
		}
		for _, span := range ns.Spans(i) {
			if ns.Used(span.Block) > 0 {
				r.Blocks, r.Offsets = append(r.Blocks, uint64(span.Block)), append(r.Offsets, span.Offset)
				ns.pins.Edit(span.Block).relics++
			}
		}
		r.Offsets = append(r.Offsets, ns.length(i))
		ns.relics.Set(r)
	}
	if changed != ns.lastSnapshot {
		ns.ages.Edit(id).changed = ns.lastSnapshot
	}
}

func (ns *Namespace) setEntry(at place, child hdfs.InodeID) {
	if ns.entries.set(at, child); !ns.blank() {
		ns.ages.Edit(child).arrived = ns.lastSnapshot
	}
}

func (ns *Namespace) deleteEntry(at place, child hdfs.InodeID) {
	if arrived := ns.ages.At(child).arrived; !ns.blank() && ns.seen(at.parent, arrived, ns.lastSnapshot) {
		ns.relics.Set(&Relic{Inode: uint64(at.parent), Name: clone(at.name), After: uint64(arrived), Through: uint64(ns.lastSnapshot), Child: uint64(child)})
	}
	ns.entries.delete(at)
}

// inodeAt returns an inode as a snapshot sees it, or with 0 as it is. Its id is 0 if there is none.
func (ns *Namespace) inodeAt(id hdfs.InodeID, at SnapshotID) Inode {
	if i, exists := ns.inodes.Get(id); exists && (at == 0 || ns.ages.At(id).changed < at) {
		return Inode{ID: id, inode: i, At: at}
	}
	for r := range ns.relicsOf(place{parent: id}, at-1, at) {
		return Inode{id, inodeOf(r.Attributes), at, r}
	}
	return Inode{}
}

// child returns what has a name in a directory, as inodeAt does.
func (ns *Namespace) child(dir Inode, name string) Inode {
	if id := ns.entries.get(place{dir.ID, name}); dir.At == 0 || id != 0 && ns.ages.At(id).arrived < dir.At {
		return ns.inodeAt(id, dir.At)
	}
	for r := range ns.relicsOf(place{dir.ID, name}, dir.At-1, dir.At) {
		return ns.inodeAt(hdfs.InodeID(r.Child), dir.At)
	}
	return Inode{}
}

// departed returns the first entry after a name that a snapshot sees in a directory, and that is no longer there.
func (ns *Namespace) departed(dir Inode, after string) (next *Relic) {
	if dir.At != 0 {
		ns.relics.Ascend(&Relic{Inode: uint64(dir.ID), Name: after + "\x00"}, func(r *Relic) bool {
			if r.Inode == uint64(dir.ID) && r.After < uint64(dir.At) && uint64(dir.At) <= r.Through {
				next = r
			}
			return next == nil && r.Inode == uint64(dir.ID)
		})
	}
	return next
}

// children yields a directory's entries after a name, in order. The loop must not change the tree.
func (ns *Namespace) children(dir Inode, after string) iter.Seq2[string, Inode] {
	return func(yield func(string, Inode) bool) {
		gone := ns.departed(dir, after)
		yieldGone := func(before func(string) bool) bool {
			for ; gone != nil && before(gone.Name); gone = ns.departed(dir, gone.Name) {
				if !yield(gone.Name, ns.inodeAt(hdfs.InodeID(gone.Child), dir.At)) {
					return false
				}
			}
			return true
		}
		for name, id := range ns.entries.children(dir.ID, after) {
			if !yieldGone(func(other string) bool { return other < name }) {
				return
			}
			if (dir.At == 0 || ns.ages.At(id).arrived < dir.At) && !yield(name, ns.inodeAt(id, dir.At)) {
				return
			}
		}
		yieldGone(func(string) bool { return true })
	}
}

func (ns *Namespace) directory(i Inode) directory {
	if i.relic != nil {
		return directoryOf(i.relic.Totals)
	}
	return ns.directories.At(i.ID)
}

func (ns *Namespace) extrasOf(i Inode) *Extras {
	if i.relic != nil {
		return i.relic.Extras
	}
	return ns.extras.At(i.ID)
}

func (r *Relic) spans() []Span {
	spans := make([]Span, 0, len(r.Blocks))
	for i, id := range r.Blocks {
		spans = inodeOf(r.Attributes).extended(spans, hdfs.BlockID(id), r.Offsets[i])
	}
	return spans
}

// has reports whether the directory has a snapshot in a range.
func (s *Shelf) has(after, through SnapshotID) bool {
	i, _ := slices.BinarySearch(s.GetIds(), uint64(after)+1)
	return i < len(s.GetIds()) && s.Ids[i] <= uint64(through)
}

// sweepRelics looks at a relic in each step.
func (ns *Namespace) sweepRelics(steps int64) {
	for ; steps > 0 && ns.sweep != nil; steps-- {
		var r *Relic
		ns.relics.Ascend(ns.sweep.Next, func(next *Relic) bool {
			r = next
			return false
		})
		switch {
		case r == nil && ns.sweep.Again:
			ns.sweep = &Sweep{Next: &Relic{}}
		case r == nil:
			if ns.sweep = nil; ns.blank() {
				ns.ages = idtable.Table[hdfs.InodeID, age]{}
			}
		default:
			ns.sweep = &Sweep{Next: &Relic{Inode: r.Inode, Name: r.Name, Through: r.Through + 1}, Again: ns.sweep.Again}
			if !ns.seen(hdfs.InodeID(r.Inode), SnapshotID(r.After), SnapshotID(r.Through)) {
				ns.discard(r)
				steps -= int64(len(r.Blocks))
			}
		}
	}
}

func (ns *Namespace) discard(r *Relic) {
	ns.relics.Delete(r)
	for _, span := range r.spans() {
		p := ns.pins.Edit(span.Block)
		if p.relics--; p.relics > 0 {
			continue
		}
		if ns.pins.Delete(span.Block); ns.blocks.At(span.Block).File == 0 {
			ns.free(span.Block)
		}
	}
}
