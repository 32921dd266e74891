package stripe

import (
	"errors"
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// shard is what a reader knows of one.
type shard struct {
	located *hdfs.LocatedBlock
	// doubtful says that it has failed or been slow, so that it is asked last.
	doubtful bool
	cursor   cursor
}

// cursor is a stream of a shard, and what has come of it that is yet to be used.
type cursor struct {
	reader *hdfs.BlockReader
	rest   env.Payload
}

func (c *cursor) close() {
	if c.reader != nil {
		c.reader.Close()
	}
	*c = cursor{}
}

// span is the same range of every shard, from one chunk boundary to another. The reader expects to go on until a later one.
type span struct{ from, to, until int64 }

// of returns how much of a shard is in the span.
func (s span) of(block *hdfs.Block) int64 { return max(min(s.to, block.Length)-s.from, 0) }

// fetch is one shard's part in one row. Its task touches nothing else, so it does no harm when it ends after it was given up.
type fetch struct {
	task       env.Task
	cursor     cursor
	piece      env.Payload
	err        error
	over, slow bool
}

func (f *fetch) arrived() bool { return f != nil && f.over && f.err == nil }
func (f *fetch) running() bool { return f != nil && !f.over }

// row returns the pieces of a span, at least for the wanted shards. Blocks.
func (r *Reader) row(s span, wanted []bool) ([]env.Payload, error) {
	fetches := make([]*fetch, len(r.shards))
	for i, shard := range r.shards {
		if s.of(shard.located.Block) == 0 {
			fetches[i] = &fetch{over: true}
		}
	}
	err := r.gather(s, wanted, fetches)
	pieces, known := r.settle(fetches)
	if err != nil || all(wanted, func(i int) bool { return known[i] }) {
		return pieces, err
	}
	r.part.Env.Probe.Hit(probe.ShardDecoded)
	if err := r.sums().decode(pieces, known, wanted, s.of(r.shards[0].located.Block)); err != nil {
		return nil, err
	}
	for i, shard := range r.shards {
		if wanted[i] {
			pieces[i] = pieces[i].Slice(0, s.of(shard.located.Block))
		}
	}
	return pieces, nil
}

func all(wanted []bool, holds func(i int) bool) bool {
	for i := range wanted {
		if wanted[i] && !holds(i) {
			return false
		}
	}
	return true
}

func count(fetches []*fetch, is func(*fetch) bool) (n int) {
	for _, f := range fetches {
		if is(f) {
			n++
		}
	}
	return n
}

// gather fetches the wanted shards, or enough to decode them. One that fails is replaced by another. Once one is
// slow all the rest are asked, since each that is dead too would take as long to find out. Blocks.
func (r *Reader) gather(s span, wanted []bool, fetches []*fetch) error {
	var ended env.Signal
	e, enough, hedged := r.part.Env, r.coding.Data(), false
	promising := func(f *fetch) bool { return f.arrived() || f.running() }
	for !all(wanted, func(i int) bool { return fetches[i].arrived() }) && count(fetches, (*fetch).arrived) < enough {
		direct := all(wanted, func(i int) bool { return promising(fetches[i]) || fetches[i] == nil && !r.shards[i].doubtful })
		for _, i := range r.order(wanted) {
			if fetches[i] == nil && (hedged || direct && wanted[i] || !direct && count(fetches, promising) < enough) {
				fetches[i] = r.start(i, s, &ended)
			}
		}
		running, patience := count(fetches, (*fetch).running), env.Forever
		if running == 0 {
			return r.failure(fetches)
		} else if slices.Contains(fetches, nil) {
			patience = hdfs.HedgeTime(r.part.Settings, (s.to-s.from)*int64(running))
		}
		if err := e.Await(&ended, patience, func() bool { return count(fetches, (*fetch).running) < running }); errors.Is(err, env.ErrTimeout) {
			hedged = true
			e.Probe.Hit(probe.ShardHedged)
			for _, f := range fetches {
				if f.running() {
					f.slow = true
				}
			}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// order returns the shards as they should be asked: the wanted ones, those that have answered, the others, and last the doubtful ones.
func (r *Reader) order(wanted []bool) []int {
	rank := func(i int) int {
		switch shard := &r.shards[i]; {
		case shard.doubtful && wanted[i]:
			return 3
		case shard.doubtful:
			return 4
		case wanted[i]:
			return 0
		case shard.cursor.reader != nil:
			return 1
		}
		return 2
	}
	order := make([]int, len(wanted))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	return order
}

func (r *Reader) start(i int, s span, ended *env.Signal) *fetch {
	part, located, f := r.part, r.shards[i].located, &fetch{cursor: r.shards[i].cursor}
	c, size := &f.cursor, s.of(located.Block)
	if r.shards[i].cursor = (cursor{}); c.reader == nil || c.reader.From-c.rest.Len() != s.from || c.reader.To < s.from+size {
		c.close()
		c.reader = &hdfs.BlockReader{Env: part.Env, Calls: part.Calls, Settings: part.Settings, Shun: part.Shun, Block: located, From: s.from, To: min(s.until, located.Block.Length)}
	}
	f.task = part.Env.Spawn("read-shard", func() {
		parts := []env.Payload{c.rest}
		for f.err == nil && c.reader.From < s.from+size {
			var chunks hdfs.Chunks
			chunks, f.err = c.reader.Next()
			parts = append(parts, chunks.Data)
		}
		if f.over = true; f.err != nil || part.Env.Canceled() != nil {
			c.close()
		} else {
			joined := env.Join(parts...)
			f.piece, c.rest = joined.Slice(0, size), joined.Slice(size, joined.Len())
		}
		ended.Notify()
	})
	return f
}

// settle takes what has arrived, gives up on the rest, and remembers who has let the reader down.
func (r *Reader) settle(fetches []*fetch) (pieces []env.Payload, known []bool) {
	pieces, known = make([]env.Payload, len(fetches)), make([]bool, len(fetches))
	hedged := count(fetches, func(f *fetch) bool { return f != nil && f.slow }) > 0
	for i, f := range fetches {
		switch shard := &r.shards[i]; {
		case f == nil:
		case f.arrived():
			if pieces[i], known[i], r.Fetched = f.piece, true, r.Fetched+f.piece.Len(); f.task != nil {
				shard.cursor, shard.doubtful = f.cursor, false
			}
		case f.over:
			shard.doubtful = true
		default:
			shard.doubtful = shard.doubtful || f.slow
			r.abandon(f, shard.located, hedged)
		}
	}
	return pieces, known
}

// abandon has the client shun a node that is slow. One that was asked only at the hedge gets as long to answer,
// so that the next group need not find out for itself.
func (r *Reader) abandon(f *fetch, shard *hdfs.LocatedBlock, hedged bool) {
	e, shun := r.part.Env, r.part.Shun
	switch {
	case shun == nil || !hedged || len(shard.Hosts) == 0:
		f.task.Cancel()
	case f.slow:
		f.task.Cancel()
		shun(shard.Hosts[0].Name)
	default:
		e.Spawn("await-shard", func() {
			if e.Sleep(hdfs.HedgeTime(r.part.Settings, r.part.Settings.PacketSize)) == nil && !f.over {
				shun(shard.Hosts[0].Name)
			}
			if f.task.Cancel(); f.over {
				f.cursor.close()
			}
		})
	}
}

func (r *Reader) failure(fetches []*fetch) error {
	code := status.Unavailable
	if count(fetches, func(f *fetch) bool { return errors.Is(f.err, status.Corrupt) }) > r.coding.Parity() {
		code = status.Corrupt
	}
	failed := func(f *fetch) bool { return f.err != nil }
	return code.Errorf("Could not obtain block %v: %d of its shards cannot be read, and it can spare %d: %v",
		r.part.Block.Block.BlockID().Whole(), count(fetches, failed), r.coding.Parity(), fetches[slices.IndexFunc(fetches, failed)].err)
}
