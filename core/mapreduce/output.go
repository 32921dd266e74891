package mapreduce

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/howdah/howdah/core/mapreduce/output"
)

// Output is one of a task's files. If a write fails, the attempt does.
type Output struct {
	*Task
	file       *output.File
	key, value []byte
}

// Write implements io.Writer, for a file that is not a SequenceFile.
func (o *Output) Write(b []byte) (int, error) {
	o.file.Add(b)
	return len(b), o.file.Err()
}

// Line writes fields with tabs between them, and a line feed. In a SequenceFile, the first is a
// record's key and the rest its value.
func (o *Output) Line(fields ...[]byte) {
	f := o.file
	if f.KeyClass != "" {
		fields = append(fields[:len(fields):len(fields)], nil)[:max(len(fields), 1)]
		o.record(fields[0], bytes.Join(fields[1:], []byte("\t")))
		return
	}
	for i, field := range fields {
		if i > 0 {
			f.Buffer = append(f.Buffer, '\t')
		}
		f.Add(field)
	}
	f.EndLine()
}

func (o *Output) record(key, value []byte) {
	var keyErr, valueErr error
	o.key, keyErr = o.file.KeyClass.Parse(o.key[:0], key)
	o.value, valueErr = o.file.ValueClass.Parse(o.value[:0], value)
	if err := cmp.Or(keyErr, valueErr); err != nil {
		o.file.Fail(fmt.Errorf("a record does not fit the classes of the SequenceFile: %w", err))
	}
	o.file.Pair(o.key, o.value)
}

// printer writes keys and values as their codecs' text.
type printer[K, V any] struct {
	key   encoder[K]
	value encoder[V]
}

func (j Job[K, V]) printer() printer[K, V] {
	return printer[K, V]{newEncoder(j.Key.Text, j.Key.borrows), newEncoder(j.Value.Text, j.Value.borrows)}
}

func (p *printer[K, V]) print(out *Output, key K, value V) {
	switch f := out.file; {
	case p.value.add != nil:
		out.Line(p.key.encode(key), p.value.encode(value))
	case f.KeyClass != "":
		out.Line(p.key.encode(key))
	default:
		f.Add(p.key.encode(key))
		f.EndLine()
	}
}
