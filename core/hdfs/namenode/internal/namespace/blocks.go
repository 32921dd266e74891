package namespace

import (
	"slices"

	"github.com/howdah/howdah/core/hdfs"
)

type block struct {
	File   hdfs.InodeID // 0 if only snapshots have it
	Stamp  uint64
	Length int64 // while it is under construction, what it had before
}

// Block is the NameNode's record of a block.
type Block struct {
	ID hdfs.BlockID
	block
	// Building is set while the block is under construction.
	Building *Building
}

// Message describes the block to a client or a DataNode.
func (b Block) Message() *hdfs.Block {
	return &hdfs.Block{Id: uint64(b.ID), Stamp: b.Stamp, Length: b.Length}
}

// Span is a block's place in its file.
type Span struct {
	Block  hdfs.BlockID
	Offset int64
	// In a coded file, the space that the blocks before it take.
	space int64
}

// extended returns a file's spans with one more.
func (i inode) extended(spans []Span, id hdfs.BlockID, offset int64) []Span {
	next := Span{Block: id, Offset: offset}
	if n := len(spans); n > 0 && i.Coding != 0 {
		next.space = spans[n-1].space + i.space(spans[n-1].Block.Coding(), offset-spans[n-1].Offset)
	}
	return append(spans, next)
}

// Block returns a block or a group that has not been freed, or a shard of one that is stored or may yet be.
func (ns *Namespace) Block(id hdfs.BlockID) (Block, bool) {
	b, ok := ns.blocks.Get(id.Whole())
	whole := Block{id.Whole(), b, ns.building.At(id.Whole())}
	if id == whole.ID {
		return whole, ok
	}
	shard := whole.Shard(id.Index())
	return shard, ok && (shard.Length > 0 || shard.Building != nil)
}

// BlockIDs returns up to so many ids from one on.
func (ns *Namespace) BlockIDs(from hdfs.BlockID, limit int) []hdfs.BlockID {
	return ns.blocks.Keys(from, limit)
}

// BlockCount returns the number of blocks.
func (ns *Namespace) BlockCount() int { return ns.blocks.Len() }

// Replication returns how many replicas a block or a shard should have.
func (ns *Namespace) Replication(b Block) int {
	if b.ID.Coded() {
		return 1
	} else if b.File == 0 {
		return int(ns.pins.At(b.ID).replication)
	}
	return ns.inodes.At(b.File).Replicas()
}

// Issued reports whether a block id and a stamp have been given out. If not, they may be in a later command.
func (ns *Namespace) Issued(id hdfs.BlockID, stamp uint64) bool {
	last := ns.lastBlock
	if id.Coded() {
		last = ns.lastGroup
	}
	return id.Pool() == ns.number() && id.Serial() <= last && stamp <= ns.lastStamp
}

// Spans returns a file's blocks. The caller must not change them.
func (ns *Namespace) Spans(file Inode) []Span {
	if file.relic != nil {
		return file.relic.spans()
	} else if file.only != 0 {
		return []Span{{Block: file.only}}
	}
	return ns.spans.At(file.ID)
}

// setSpans may be given the old ones with more appended, since a snapshot sees only its own part of the array.
func (ns *Namespace) setSpans(file hdfs.InodeID, spans []Span) {
	i := ns.inodes.Edit(file)
	if i.only = 0; len(spans) > 1 {
		ns.spans.Set(file, spans)
		return
	}
	if ns.spans.Delete(file); len(spans) == 1 {
		i.only = spans[0].Block
	}
}

// Used returns how much of a block is in its file.
func (ns *Namespace) Used(id hdfs.BlockID) int64 {
	if cut := ns.cuts.At(id); cut != nil {
		return cut.Length
	}
	return ns.blocks.At(id).Length
}

func (ns *Namespace) lastSpan(file Inode) Span {
	if spans := ns.spans.At(file.ID); len(spans) > 0 {
		return spans[len(spans)-1]
	}
	return Span{Block: file.only}
}

func (ns *Namespace) lastBlockOf(file Inode) (Block, bool) { return ns.Block(ns.lastSpan(file).Block) }

// Part returns how much of one of its spans' blocks is in a file, which may be in a snapshot.
func (ns *Namespace) Part(file Inode, spans []Span, i int) int64 {
	if i+1 < len(spans) {
		return spans[i+1].Offset - spans[i].Offset
	}
	return ns.length(file) - spans[i].Offset
}

func (ns *Namespace) length(file Inode) int64 {
	if file.relic != nil {
		return file.relic.Offsets[len(file.relic.Blocks)]
	}
	last := ns.lastSpan(file)
	return last.Offset + ns.Used(last.Block)
}

// newBlock gives out an id and a stamp for a block under construction, or with a coding for a group.
func (ns *Namespace) newBlock(file hdfs.InodeID, coding hdfs.Coding, pipeline []string) hdfs.BlockID {
	serial := &ns.lastBlock
	if coding != 0 {
		serial = &ns.lastGroup
	}
	*serial++
	ns.lastStamp++
	id := ns.number().BlockID(coding, *serial)
	ns.blocks.Set(id, block{File: file, Stamp: ns.lastStamp})
	ns.building.Set(id, &Building{Block: uint64(id), Pipeline: pipeline})
	return id
}

func (ns *Namespace) finish(id hdfs.BlockID, stamp uint64, length int64, holders []string) {
	b := ns.blocks.Edit(id)
	b.Stamp, b.Length = stamp, length
	if ns.building.Delete(id); !id.Coded() {
		ns.observer.Finished(id, holders)
		return
	}
	for i := range holders {
		ns.observer.Finished(id.Shard(i), holders[i:i+1])
	}
}

// dropBlocks frees all but the first so many of a file's blocks.
func (ns *Namespace) dropBlocks(file Inode, keep int) {
	spans := ns.Spans(file)
	for _, span := range spans[keep:] {
		ns.free(span.Block)
	}
	ns.setSpans(file.ID, slices.Clip(spans[:keep])) // a snapshot may still see the slots
}

// free leaves a block that relics have to them.
func (ns *Namespace) free(id hdfs.BlockID) {
	if cut := ns.cuts.At(id); cut != nil {
		ns.cuts.Delete(id)
		ns.free(hdfs.BlockID(cut.Heir))
	}
	if b, _ := ns.Block(id); ns.pins.At(id).relics > 0 {
		replication := ns.Replication(b)
		ns.pins.Edit(id).replication, ns.blocks.Edit(id).File = int64(replication), 0
		return
	}
	ns.blocks.Delete(id)
	ns.building.Delete(id)
	ns.observer.Changed(id)
}

func (ns *Namespace) changedAll(spans []Span) {
	for _, span := range spans {
		ns.observer.Changed(span.Block)
	}
}
