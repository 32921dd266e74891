package mapreduce

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/task"
)

func (j Job[K, V]) reduceAll(c *task.Context, records *shuffle.Merger) error {
	t, err := j.setup(c)
	if err != nil {
		return err
	}
	out, p := t.Part(), j.printer()
	if j.Reduce == nil && j.Combine == nil {
		for out.file.Err() == nil && records.Next() {
			p.print(out, j.Key.Decode(records.Key), j.Value.Decode(records.Value))
		}
	} else {
		err = j.reduceGroups(&groups[V]{context: c, records: records, order: j.order(), decode: j.Value.Decode, more: records.Next()}, out)
	}
	if err = cmp.Or(err, out.file.Err(), records.Err()); err == nil && j.EndReduce != nil {
		return j.EndReduce(out)
	}
	return err
}

func (j Job[K, V]) reduceGroups(g *groups[V], out *Output) error {
	values, p := g.values, j.printer()
	for out.file.Err() == nil && g.context.Err() == nil && g.next() {
		g.context.Counters.ReduceInputGroups++
		if key := j.Key.Decode(g.key); j.Reduce == nil {
			p.print(out, key, j.fold(g))
		} else if err := j.Reduce(key, values, out); err != nil {
			if j.Key.Text == nil {
				return err
			}
			return fmt.Errorf("at the key %.200q: %w", j.Key.Text(nil, key), err)
		}
	}
	return nil
}

// fold combines the values of the present group.
func (j Job[K, V]) fold(g *groups[V]) V {
	folded := g.take(j.Value.Plain)
	for g.advance() {
		folded = j.Combine(folded, g.take(j.Value.Plain))
	}
	return folded
}

// groups walks merged records one group at a time.
type groups[V any] struct {
	context *task.Context
	records *shuffle.Merger
	order   shuffle.Order
	decode  func([]byte) V
	key     []byte
	more    bool // records is at a record
	inGroup bool // and that record is of the present group
	taken   bool // and its value has been used
}

// next moves to the next group, past any values that were not read.
func (g *groups[V]) next() bool {
	for g.inGroup {
		g.taken = true
		g.advance()
	}
	if g.inGroup, g.taken = g.more, false; g.more {
		g.key = append(g.key[:0], g.order.GroupOf(g.records.Key)...)
	}
	return g.more
}

// advance reports whether the present group has a value that has not been used, and moves to it.
func (g *groups[V]) advance() bool {
	if g.inGroup && g.taken {
		g.context.Step()
		g.more, g.taken = g.records.Next(), false
		g.inGroup = g.more && bytes.Equal(g.key, g.order.GroupOf(g.records.Key))
	}
	return g.inGroup
}

// take returns the present value. Unless it is fleeting, it outlives the next one.
func (g *groups[V]) take(fleeting bool) V {
	if g.taken = true; fleeting {
		return g.decode(g.records.Value)
	}
	return g.decode(bytes.Clone(g.records.Value))
}

func (g *groups[V]) values(yield func(V) bool) {
	for more := true; more && g.advance(); {
		more = yield(g.take(true))
	}
}
