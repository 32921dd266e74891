package stripe

import (
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// Reader reads a group. Where a shard is missing, damaged or slow, it decodes that from the others.
type Reader struct {
	// Fetched counts the bytes that have come from DataNodes.
	Fetched int64

	part   *hdfs.BlockReader
	coding hdfs.Coding
	coder  *Coder // made when first needed
	shards []shard
	ready  []env.Payload // the bytes from part.From on
}

// NewReader returns one that does for a group what part would do for a block, and moves its From on.
// It would rather decode than ask the nodes that are to be avoided.
func NewReader(part *hdfs.BlockReader, avoid []string) *Reader {
	r := &Reader{part: part, coding: part.Block.Block.BlockID().Coding(), shards: make([]shard, len(part.Block.Shards))}
	for i, located := range part.Block.Shards {
		r.shards[i] = shard{
			located:  &hdfs.LocatedBlock{Block: located.Block, Hosts: located.Hosts, Token: part.Block.Token},
			doubtful: located.Doubtful || len(located.Hosts) == 0 || slices.Contains(avoid, located.Hosts[0].Name),
		}
	}
	if part.Env.Probe.Rare(probe.RareDecode) {
		r.shards[part.Env.Rand.IntN(r.coding.Data())].doubtful = true
	}
	return r
}

func chunkEnd(offset int64) int64 { return hdfs.ChunkStart(offset + env.ChunkBytes - 1) }

// Next is hdfs.BlockReader's, without the checksums. It fails with status.Corrupt only if too many shards are damaged. Blocks.
func (r *Reader) Next() (hdfs.Chunks, error) {
	if len(r.ready) == 0 {
		if err := r.fill(); err != nil {
			return hdfs.Chunks{}, err
		}
	}
	used := min(r.ready[0].Len(), r.part.Block.Block.Length-r.part.From) // the rest was truncated
	next := hdfs.Chunks{Offset: r.part.From, Data: r.ready[0].Slice(0, used)}
	r.ready[0] = env.Payload{}
	r.ready, r.part.From = r.ready[1:], next.End()
	return next, nil
}

// fill reads the rest of a stripe from all its shards at once, or for a small read only a part of one cell. Blocks.
func (r *Reader) fill() error {
	at, end, cell, stripe := r.part.From, r.part.To, r.coding.Cell(), r.coding.Stripe()
	first, from := int(at%stripe/cell), at/stripe*cell+at%cell
	last, to := first, from+chunkEnd(min(end-at, cell-at%cell))
	until := to
	if at%cell == 0 && end-at > cell {
		last, until = min(first+int((end-at-1)/cell), r.coding.Data()-1), chunkEnd(r.coding.ShardLength(end, 0))
	}
	wanted, cells := make([]bool, len(r.shards)), make([][]env.Payload, len(r.shards))
	for i := first; i <= last; i++ {
		wanted[i] = true
	}
	for step := r.part.Settings.PacketSize; from < to; from += step {
		pieces, err := r.row(span{from, min(from+step, to), max(until, to)}, wanted)
		if err != nil {
			return err
		}
		for i := first; i <= last; i++ {
			if pieces[i].Len() > 0 {
				cells[i] = append(cells[i], pieces[i])
			}
		}
	}
	if r.ready = slices.Concat(cells...); len(r.ready) == 0 {
		return status.Invalid.Errorf("%v ends before offset %d", r.part.Block.Block.BlockID(), at)
	}
	return nil
}

// Shard hands on one shard of the group that has the bytes of this one up to part.To. Blocks.
func (r *Reader) Shard(index int, use func(hdfs.Chunks) error) error {
	e, end, wanted := r.part.Env, r.part.To, make([]bool, len(r.shards))
	whole, length := end-end%r.coding.Stripe(), r.coding.ShardLength(end, index)
	same := length
	if wanted[index] = true; index >= r.coding.Data() && end < Length(r.part.Block) {
		same = r.coding.ShardLength(whole, index) // the parity of the last stripe changes with its data
	}
	for from, step := int64(0), r.part.Settings.PacketSize; from < same; from += step {
		to := min(from+step, same)
		pieces, err := r.row(span{from, chunkEnd(to), chunkEnd(same)}, wanted)
		if err == nil {
			err = use(hdfs.NewChunks(e, from, pieces[index].Slice(0, to-from)))
		}
		if err != nil {
			return err
		}
	}
	if same == length {
		return nil
	}
	var rest []env.Payload
	for r.part.From = whole; r.part.From < end; {
		next, err := r.Next()
		if err != nil {
			return err
		}
		rest = append(rest, next.Data)
	}
	return use(hdfs.NewChunks(e, same, r.sums().Encode(env.Join(rest...).Slice(0, end-whole))[index]))
}

// Length returns the bytes that a group's shards hold, of which its file may use fewer.
func Length(group *hdfs.LocatedBlock) (length int64) {
	for _, shard := range group.Shards[:group.Block.BlockID().Coding().Data()] {
		length += shard.Block.Length
	}
	return length
}

func (r *Reader) sums() *Coder {
	if r.coder == nil {
		r.coder = NewCoder(r.part.Env, r.coding)
	}
	return r.coder
}

// Close drops the streams and the files.
func (r *Reader) Close() {
	for i := range r.shards {
		r.shards[i].cursor.close()
	}
}
