package mapreduce

import (
	"io"

	"github.com/howdah/howdah/core/mapreduce/task"
)

// outputBytes is how much output is gathered for one write.
const outputBytes = 256 << 10

// Emitter takes what a Map emits. If it cannot store a record, the attempt fails when Map returns.
type Emitter[K, V any] struct {
	key    func([]byte, K) []byte
	value  func([]byte, V) []byte
	table  *table[V] // nil unless values are combined as they come
	sink   task.Sink
	buffer []byte
	err    error
}

// Emit takes a copy of a key and a value.
func (e *Emitter[K, V]) Emit(key K, value V) {
	t := e.table
	if t == nil {
		e.buffer = e.key(e.buffer[:0], key)
		e.pass(value)
		return
	}
	t.keys = e.key(t.keys, key)
	t.ends[t.waiting], t.values[t.waiting] = len(t.keys), value
	if t.waiting++; t.waiting == batch || len(t.keys) > batchBytes {
		if t.absorb(); t.full() {
			e.drain()
		}
	}
}

// pass sends on the key that is in the buffer, with a value.
func (e *Emitter[K, V]) pass(value V) {
	n := len(e.buffer)
	if e.buffer = e.value(e.buffer, value); e.err == nil {
		e.err = e.sink(e.buffer[:n], e.buffer[n:])
	}
}

func (e *Emitter[K, V]) drain() {
	for key, value := range e.table.drain {
		e.buffer = append(e.buffer[:0], key...)
		e.pass(value)
	}
}

// Output is a reduce's part file. If a write fails, the attempt fails when Reduce returns.
type Output struct {
	to     io.Writer
	buffer []byte
	err    error
}

// Write implements io.Writer.
func (o *Output) Write(b []byte) (int, error) {
	o.buffer = append(o.buffer, b...)
	o.flushIfFull()
	return len(b), o.err
}

// Line writes fields with tabs between them, and a line feed.
func (o *Output) Line(fields ...[]byte) {
	for i, field := range fields {
		if i > 0 {
			o.buffer = append(o.buffer, '\t')
		}
		o.buffer = append(o.buffer, field...)
	}
	o.endLine()
}

func (o *Output) endLine() {
	o.buffer = append(o.buffer, '\n')
	o.flushIfFull()
}

func (o *Output) flushIfFull() {
	if len(o.buffer) >= outputBytes {
		_ = o.flush() // the error is kept
	}
}

func (o *Output) flush() error {
	if o.err == nil && len(o.buffer) > 0 {
		_, o.err = o.to.Write(o.buffer)
	}
	o.buffer = o.buffer[:0]
	return o.err
}
