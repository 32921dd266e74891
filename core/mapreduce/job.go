// Package mapreduce is the API for writing jobs. The same Job value runs in local mode, on a
// cluster and in the simulator.
package mapreduce

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/task"
)

// Record is one line of input.
type Record struct {
	// Line has no terminator. It is overwritten once Map returns.
	Line []byte
	// File and Offset say where the line begins.
	File   string
	Offset int64
}

// Job turns lines into keys of type K with values of type V, and each key with its values into output.
//
// Its functions may be called from several tasks at once, and more than once for a record if an
// attempt fails. Byte slices that they are given are overwritten after the call.
type Job[K, V any] struct {
	// Key's encoding decides which keys are equal and their order.
	Key   Codec[K]
	Value Codec[V]
	// Map is called for each record.
	Map func(in Record, out *Emitter[K, V]) error
	// Combine, if set, may fold any two values of a key into one before Reduce sees them. It must
	// be associative and commutative.
	Combine func(a, b V) V
	// Reduce is called for each key, in order. The values come in no order, and can be read once.
	// Without it, the output is a line "key<TAB>value" for each value, or for each key if there is a Combine.
	Reduce func(key K, values iter.Seq[V], out *Output) error
	// Ordered makes the output sorted across its part files, by sampling the input. Otherwise keys
	// go to parts by Hadoop's hash, and each part is sorted by itself.
	Ordered bool
}

// Definition is a Job of any types.
type Definition interface {
	code() (*task.Code, error)
}

func (j Job[K, V]) code() (*task.Code, error) {
	switch {
	case j.Map == nil:
		return nil, errors.New("the job has no Map")
	case j.Key.Append == nil || j.Key.Decode == nil || j.Value.Append == nil || j.Value.Decode == nil:
		return nil, errors.New("the job needs a Key codec and a Value codec")
	case j.Reduce == nil && j.Key.Text == nil:
		return nil, errors.New("the job has no Reduce, so its Key codec needs a Text")
	}
	code := &task.Code{Map: j.mapAll, Reduce: j.reduceAll, Ordered: j.Ordered}
	if j.Combine != nil && !j.Value.Plain {
		code.Combine = j.combineEncoded
	}
	return code, nil
}

func (j Job[K, V]) mapAll(records *input.Reader, sink task.Sink, budget int64) error {
	out := &Emitter[K, V]{key: j.Key.Append, value: j.Value.Append, sink: sink}
	if j.Combine != nil && j.Value.Plain {
		out.table = newTable(j.Combine, budget)
	}
	for out.err == nil && records.Next() {
		if err := j.Map(Record{records.Line, records.Path, records.Offset}, out); err != nil {
			return fmt.Errorf("%s, at byte %d: %w", records.Path, records.Offset, err)
		}
	}
	if out.table != nil {
		out.table.absorb()
		out.drain()
	}
	return out.err
}

func (j Job[K, V]) combineEncoded(b []byte, values [][]byte) []byte {
	folded := j.Value.Decode(values[0])
	for _, value := range values[1:] {
		folded = j.Combine(folded, j.Value.Decode(value))
	}
	return j.Value.Append(b, folded)
}

func (j Job[K, V]) reduceAll(records *shuffle.Merger, w io.Writer) error {
	out := &Output{to: w}
	if j.Reduce == nil && j.Combine == nil {
		for out.err == nil && records.Next() {
			j.print(out, j.Key.Decode(records.Key), j.Value.Decode(records.Value))
		}
		return out.flush()
	}
	g := &groups[V]{records: records, decode: j.Value.Decode, more: records.Next()}
	values := g.values
	for out.err == nil && g.next() {
		if key := j.Key.Decode(g.key); j.Reduce == nil {
			j.print(out, key, j.fold(g))
		} else if err := j.Reduce(key, values, out); err != nil {
			return err
		}
	}
	return out.flush()
}

// fold combines the values of the present key.
func (j Job[K, V]) fold(g *groups[V]) V {
	folded := g.take(j.Value.Plain)
	for g.advance() {
		folded = j.Combine(folded, g.take(j.Value.Plain))
	}
	return folded
}

func (j Job[K, V]) print(out *Output, key K, value V) {
	if out.buffer = j.Key.Text(out.buffer, key); j.Value.Text != nil {
		out.buffer = j.Value.Text(append(out.buffer, '\t'), value)
	}
	out.endLine()
}

// groups walks merged records one key at a time.
type groups[V any] struct {
	records *shuffle.Merger
	decode  func([]byte) V
	key     []byte
	more    bool // records is at a record
	inGroup bool // and that record has the present key
	taken   bool // and its value has been used
}

// next moves to the next key, past any values that were not read.
func (g *groups[V]) next() bool {
	for g.inGroup {
		g.taken = true
		g.advance()
	}
	if g.inGroup, g.taken = g.more, false; g.more {
		g.key = append(g.key[:0], g.records.Key...)
	}
	return g.more
}

// advance reports whether the present key has a value that has not been used, and moves to it.
func (g *groups[V]) advance() bool {
	if g.inGroup && g.taken {
		g.more, g.taken = g.records.Next(), false
		g.inGroup = g.more && bytes.Equal(g.key, g.records.Key)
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
