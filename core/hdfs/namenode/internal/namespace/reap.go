package namespace

import (
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
)

// stepsAtOnce is how much of what it deletes a command frees itself: enough for a small file. The
// leader commits Reap for the rest, so that no command takes long.
const stepsAtOnce = 3

// remove takes something out of the tree, and begins to free it.
func (ns *Namespace) remove(c consensus.Context, top Found) {
	ns.unlink(c, top)
	ns.doomed = append(ns.doomed, top.ID)
	ns.reap(stepsAtOnce, len(ns.doomed)-1)
}

// Doomed reports whether there is something to reap.
func (ns *Namespace) Doomed() bool { return len(ns.doomed) > 0 || ns.sweep != nil }

// Reap frees some of what has been deleted.
func (ns *Namespace) Reap(r *ReapRequest) {
	ns.reap(r.Steps, 0)
	ns.sweepRelics(r.Steps)
}

// reap frees a block, an entry or an inode in each step, until only so many inodes are doomed.
func (ns *Namespace) reap(steps int64, spared int) {
	for ; steps > 0 && len(ns.doomed) > spared; steps-- {
		i := ns.inode(ns.doomed[len(ns.doomed)-1])
		ns.preserve(i.ID)
		if last, _ := ns.lastBlockOf(i); last.Building != nil && ns.pins.At(last.ID).relics > 0 {
			// A snapshot has what was in the block before an append, so its replicas must be sealed first.
			ns.leases.Set(i.ID, &Lease{File: uint64(i.ID), Writer: Recovering, Deleted: true})
			ns.inodes.Edit(i.ID).parent, ns.doomed = 0, ns.doomed[:len(ns.doomed)-1]
		} else if spans := ns.Spans(i); len(spans) > 0 {
			ns.dropBlocks(i, len(spans)-1)
		} else if name, child := ns.firstChild(i); child != 0 {
			ns.deleteEntry(place{i.ID, name}, child)
			ns.doomed = append(ns.doomed, child)
		} else {
			ns.inodes.Delete(i.ID)
			ns.directories.Delete(i.ID)
			ns.leases.Delete(i.ID)
			ns.extras.Delete(i.ID)
			ns.shelves.Delete(i.ID)
			ns.ages.Delete(i.ID)
			ns.doomed = ns.doomed[:len(ns.doomed)-1]
		}
	}
}

func (ns *Namespace) firstChild(i Inode) (string, hdfs.InodeID) {
	if i.Directory() {
		for name, child := range ns.entries.children(i.ID, "") {
			return name, child
		}
	}
	return "", 0
}
