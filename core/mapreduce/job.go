// Package mapreduce is the API for writing jobs. The same Job value runs in local mode, on a
// cluster and in the simulator.
package mapreduce

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"

	"github.com/howdah/howdah/core/mapreduce/output"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/task"
)

// Record is one of the input's. Its bytes are overwritten once Map returns.
type Record struct {
	// Line has no terminator.
	Line []byte
	// Offset is where it begins in its file's text. In a job that has Rows it is the row's number.
	Offset int64
	*Source
}

// Source is the rest of a Record.
type Source struct {
	File string
	// Input is the place of the file's pattern among the request's Inputs.
	Input int
	// Key is set in the formats that have one, and Contents in WholeFiles.
	Key      []byte
	Contents io.Reader
}

// Job turns records into keys of type K with values of type V, and each key with its values into output.
//
// A Catalog builds a Job for one task at a time, so its functions may share variables if Setup
// resets them. They are called again for a record if an attempt fails. Byte slices that they are
// given are overwritten after the call.
type Job[K, V any] struct {
	// Key's encoding decides which keys are equal and, unless there is a Compare, their order.
	Key   Codec[K]
	Value Codec[V]
	// Formats has one for each of a request's Inputs, the last going for any further ones. The default is Lines.
	Formats []Format

	// Setup, if set, is called first in each map and each reduce.
	Setup func(*Task) error
	// Map is called for each record, and EndMap, if set, after a map's last.
	Map    func(in Record, out *Emitter[K, V]) error
	EndMap func(out *Emitter[K, V]) error
	// MapOnly makes what the maps emit the output, unsorted.
	MapOnly bool
	// Combine, if set, may fold any two values of a key into one before Reduce sees them. It must
	// be associative and commutative.
	Combine func(a, b V) V
	// Reduce is called for each key, in order. The values can be read once. Without it, the output is
	// "key<TAB>value" for each value, or for each key if there is a Combine. EndReduce is called after a reduce's last key.
	Reduce    func(key K, values iter.Seq[V], out *Output) error
	EndReduce func(out *Output) error

	// Compare, if set, orders the keys. Those that it ties are still apart, in the order of their encodings.
	Compare func(a, b K) int
	// Group, if set, returns a key with all that does not matter to its group cleared. Partition and
	// Reduce then get that in place of the key, with the values in the order of their own keys. A
	// group's keys must sort next to each other, and groups in the order of their keys.
	Group func(K) K
	// Partition, if set, says which part file a key goes to, from 0. The default is Hadoop's hash.
	Partition func(key K, partitions int) int
	// Ordered instead makes the output sorted across its part files, by sampling the input.
	Ordered bool
	// Sequence, if set, makes the output SequenceFiles of these classes.
	Sequence *Classes
}

// Definition is a Job of any types.
type Definition interface {
	// Code is for Howdah's runners.
	Code() (*task.Code, error)
}

func (j Job[K, V]) check() error {
	switch shuffles := !j.MapOnly; {
	case j.Map == nil:
		return errors.New("the job has no Map")
	case shuffles && (j.Key.Append == nil || j.Key.Decode == nil || j.Value.Append == nil || j.Value.Decode == nil):
		return errors.New("the job needs a Key codec and a Value codec")
	case shuffles && j.Reduce == nil && j.Key.Text == nil:
		return errors.New("the job has no Reduce, so its Key codec needs a Text")
	case j.MapOnly && (j.Reduce != nil || j.EndReduce != nil || j.Combine != nil || j.Compare != nil || j.Group != nil || j.Partition != nil || j.Ordered):
		return errors.New("a job that is MapOnly neither combines, sorts nor reduces")
	case j.Ordered && j.Partition != nil:
		return errors.New("a job is Ordered or has a Partition, not both")
	case j.Sequence != nil && (j.Sequence.Key == "" || j.Sequence.Value == ""):
		return errors.New("a SequenceFile needs a class for its keys and one for its values")
	}
	return nil
}

// Code implements Definition.
func (j Job[K, V]) Code() (*task.Code, error) {
	if err := j.check(); err != nil {
		return nil, err
	}
	code := &task.Code{Map: j.mapAll, Order: j.order(), Output: output.Format{Separator: "\t"}, HoldsBack: j.Combine != nil && j.Value.Plain}
	for _, f := range j.Formats {
		code.Inputs = append(code.Inputs, f.format)
	}
	if j.Sequence != nil {
		code.Output.KeyClass, code.Output.ValueClass = j.Sequence.Key, j.Sequence.Value
	}
	if !j.MapOnly {
		code.Reduce = j.reduceAll
	}
	if j.Combine != nil && !j.Value.Plain {
		code.Combine = j.combineEncoded
	}
	return code, nil
}

func (j Job[K, V]) order() shuffle.Order {
	order, decode := shuffle.Order{Ranged: j.Ordered, Spread: j.Reduce == nil && j.Combine == nil && j.Group == nil}, j.Key.Decode
	if j.Compare != nil {
		order.Compare = func(a, b []byte) int {
			if sign := j.Compare(decode(a), decode(b)); sign != 0 {
				return sign
			}
			return bytes.Compare(a, b)
		}
	}
	if j.Group != nil {
		group := newEncoder(j.Key.Append, j.Key.borrows)
		order.Group = func(key []byte) []byte { return group.encode(j.Group(decode(key))) }
	}
	if j.Partition != nil {
		order.Partition = func(key []byte, partitions int) int { return j.Partition(decode(key), partitions) }
	}
	return order
}

func (j Job[K, V]) setup(c *task.Context) (*Task, error) {
	t := &Task{context: c}
	if j.Setup == nil {
		return t, nil
	}
	return t, cmp.Or(j.Setup(t), c.Err())
}

func (j Job[K, V]) combineEncoded(b []byte, values iter.Seq[[]byte]) []byte {
	var folded V
	first := true
	for value := range values {
		if first {
			folded, first = j.Value.Decode(value), false
		} else {
			folded = j.Combine(folded, j.Value.Decode(value))
		}
	}
	if b == nil {
		b = []byte{} // the result is written over next time
	}
	return j.Value.Append(b, folded)
}
