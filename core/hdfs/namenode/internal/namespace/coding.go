package namespace

import (
	"cmp"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Shard returns one of a group's, as if it were a block.
func (b Block) Shard(index int) Block {
	b.ID, b.Length = b.ID.Shard(index), b.ID.Coding().ShardLength(b.Length, index)
	return b
}

// Shards returns those of a finished group that are stored.
func (b Block) Shards() (shards []Block) {
	for i := range b.ID.Coding().Shards() {
		if shard := b.Shard(i); shard.Length > 0 {
			shards = append(shards, shard)
		}
	}
	return shards
}

// Replicas returns how many a file's blocks should have, other than its groups. In a coded file they can lose as many nodes as those.
func (i inode) Replicas() int {
	if i.Coding != 0 {
		return i.Coding.Replicas()
	}
	return int(i.Replication)
}

// space returns what so many bytes in one of a file's blocks or groups take.
func (i inode) space(coding hdfs.Coding, length int64) int64 {
	if coding != 0 {
		return coding.Space(length)
	}
	return length * int64(i.Replicas())
}

// reserved returns what it is charged for while it is under construction.
func (i inode) reserved(coding hdfs.Coding) int64 {
	return i.space(coding, coding.Capacity(i.BlockSize))
}

// Policy returns the one that is set on a directory, or else on the nearest above it.
func (ns *Namespace) Policy(i Inode) hdfs.Coding {
	for i.Coding == 0 && i.Directory() && i.parent != 0 {
		i = ns.inodeAt(i.parent, i.At)
	}
	return i.Coding
}

func checkCoding(number uint32) error {
	if c := hdfs.Coding(number); uint32(c) != number || c != 0 && c != hdfs.Replicated && !c.Stripes() {
		return status.Invalid.Errorf("%d is not the number of a coding policy", number)
	}
	return nil
}

// codingIn returns that of a new file. It is replicated if there are so few DataNodes that the loss of one would destroy a group.
func (ns *Namespace) codingIn(dir Inode, asked uint32) hdfs.Coding {
	if c := cmp.Or(hdfs.Coding(asked), ns.Policy(dir)); c.Stripes() && ns.InService() >= c.FewestNodes() {
		return c
	}
	return 0
}

// NextCoding returns that of the block which follows a file's last, given what that is to be finished as.
//
// A flush or a close ends a group. One that ends within its first stripe is followed by a replicated block, which can grow
// by a little at a time, so that a log does not become a group for each line.
func (ns *Namespace) NextCoding(file Inode, last Block, as *hdfs.Block) hdfs.Coding {
	length := ns.Used(last.ID)
	if last.Building != nil {
		length = as.GetLength()
	}
	if last.ID.Coded() && length < last.ID.Coding().Stripe() {
		return 0
	}
	return file.Coding
}

// Thin reports whether the loss of one node could destroy a block under construction, once it has some length.
func (b Block) Thin(length int64) bool {
	if coding := b.ID.Coding(); coding != 0 {
		return !coding.Outlasts(length, b.Building.Pipeline)
	}
	return len(b.Building.Pipeline) == 1
}

// Recode gives a file the blocks of a copy, and removes that. All else about the file stays, and so do its snapshots.
func (ns *Namespace) Recode(c consensus.Context, r *hdfs.RecodeRequest) error {
	file, err := ns.closedFile(c, r.Path)
	if err != nil {
		return err
	}
	draft, err := ns.closedFile(c, r.Copy)
	unchanged := func(f Found, last *hdfs.Block) bool {
		return ns.lastSpan(f.Inode).Block == last.BlockID() && ns.length(f.Inode) == last.GetLength()
	}
	switch {
	case err != nil:
	case draft.ID == file.ID || draft.parent != file.parent || r.Last.GetLength() != r.CopyLast.GetLength():
		err = status.Invalid.Errorf("%s is not a copy of %s in its directory", r.Copy, r.Path)
	case !unchanged(file, r.Last) || !unchanged(draft, r.CopyLast):
		err = status.Busy.Errorf("the file has changed while it was being converted")
	default:
		err = ns.permitUnlink(ns.user(c.User), draft)
	}
	if err != nil {
		return err
	}
	moved := ns.Spans(draft.Inode)
	ns.recharge(draft.ID, func() { ns.setSpans(draft.ID, nil) })
	ns.recharge(file.ID, func() {
		ns.dropBlocks(file.Inode, 0)
		i := ns.inodes.Edit(file.ID)
		i.Coding, i.Replication, i.BlockSize = draft.Coding, draft.Replication, draft.BlockSize
		for _, span := range moved {
			ns.blocks.Edit(span.Block).File = file.ID
		}
		ns.setSpans(file.ID, moved)
	})
	ns.remove(c, Found{Inode: ns.inode(draft.ID), path: draft.path})
	return nil
}
