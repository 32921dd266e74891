package streaming

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/writable"
)

// The ways in which records cross a pipe.
const (
	lines      = "text"
	keysOnly   = "keyonlytext"
	rawBytes   = "rawbytes"
	typedBytes = "typedbytes"
)

// feedBytes is how much is gathered for one write to a command. It is Hadoop's figure, which decides
// whether a command that leaves its input unread fails.
const feedBytes = 128 << 10

// protocol is how records cross one end of a command.
type protocol struct {
	kind      string
	separator []byte
	keyFields int
}

func (r *reader) separator(key string) string {
	separator := r.text(key, "\t")
	if separator == "" {
		r.refuse("%s is empty", key)
	}
	return separator
}

// protocol reads that of an end such as "map.output".
func (r *reader) protocol(end string) protocol {
	p := protocol{kind: strings.ToLower(strings.TrimSpace(r.text("stream."+end, lines))), separator: []byte(r.text("stream."+end+".field.separator", "\t"))}
	if strings.HasSuffix(end, "output") {
		p.separator, p.keyFields = []byte(r.separator("stream."+end+".field.separator")), r.number("stream.num."+end+".key.fields", 1, 1)
	}
	if p.kind != lines && p.kind != keysOnly && p.kind != rawBytes && p.kind != typedBytes {
		r.refuse("stream.%s: %q is not text, keyonlytext, rawbytes or typedbytes", end, p.kind)
	}
	return p
}

// classes are those of a key and a value.
type classes struct{ key, value writable.Class }

// classes returns those of the records that are read by the protocol.
func (p protocol) classes() classes {
	switch p.kind {
	case keysOnly:
		return classes{writable.Text, writable.Null}
	case rawBytes:
		return classes{writable.Bytes, writable.Bytes}
	case typedBytes:
		return classes{writable.TypedBytes, writable.TypedBytes}
	}
	return classes{writable.Text, writable.Text}
}

// convert returns a datum as one of a class that a protocol has. It may use the buffer.
func convert(from, to writable.Class, datum []byte, buffer *[]byte) (_ []byte, err error) {
	switch {
	case to == writable.Null:
		return nil, nil
	case from == to, to == writable.Bytes && from == writable.TypedBytes:
		return datum, nil
	case to == writable.Bytes:
		*buffer = from.Wrap((*buffer)[:0], datum)
	case to == writable.TypedBytes:
		*buffer = from.AppendTyped((*buffer)[:0], datum)
	default:
		*buffer, err = from.AppendText((*buffer)[:0], datum)
	}
	return *buffer, err
}

// feeder writes records to a command. After an error it does nothing.
type feeder struct {
	protocol
	to              io.Writer
	buffer, scratch []byte
	err             error
}

func (f *feeder) pair(of classes, key, value []byte) {
	switch f.kind {
	case lines:
		f.text(of.key, key)
		f.buffer = append(f.buffer, f.separator...)
		f.line(of.value, value)
	case keysOnly:
		f.line(of.key, key)
	default:
		f.binary(of.key, key)
		f.binary(of.value, value)
	}
}

func (f *feeder) line(class writable.Class, datum []byte) {
	f.text(class, datum)
	f.buffer = append(f.buffer, '\n')
}

func (f *feeder) text(class writable.Class, datum []byte) {
	if !class.Sized() {
		datum = f.as(class, writable.Text, datum)
	}
	f.add(datum)
}

func (f *feeder) binary(class writable.Class, datum []byte) {
	if datum = f.as(class, f.classes().key, datum); f.kind == rawBytes {
		f.buffer = binary.BigEndian.AppendUint32(f.buffer, uint32(len(datum)))
	}
	f.add(datum)
}

func (f *feeder) as(from, to writable.Class, datum []byte) []byte {
	datum, err := convert(from, to, datum, &f.scratch)
	f.err = cmp.Or(f.err, err)
	return datum
}

func (f *feeder) add(b []byte) {
	if len(f.buffer)+len(b) > feedBytes {
		if f.flush(); len(b) > feedBytes {
			f.write(b)
			return
		}
	}
	f.buffer = append(f.buffer, b...)
}

func (f *feeder) flush() {
	f.write(f.buffer)
	f.buffer = f.buffer[:0]
}

func (f *feeder) write(b []byte) {
	if f.err == nil && len(b) > 0 {
		_, f.err = f.to.Write(b)
	}
}

// read passes on the records that a command prints, until their end. Blocks.
func (p protocol) read(from io.Reader, limit int, emit func(key, value []byte) error) error {
	if p.kind == rawBytes || p.kind == typedBytes {
		return p.readBinary(bufio.NewReaderSize(from, feedBytes), limit, emit)
	}
	s, whole := input.NewScanner(from, "", limit, new([]byte)), p.kind == keysOnly
	for s.Scan() {
		key, value := s.Line, []byte(nil)
		if !whole {
			key, value = p.cut(s.Line)
		}
		if err := emit(key, value); err != nil {
			return err
		}
	}
	if err := s.Err(); err != nil {
		return fmt.Errorf("reading the command's output: %w", err)
	}
	return nil
}

// cut gives the key all of a line that has too few separators.
func (p protocol) cut(line []byte) (key, value []byte) {
	for at, left := 0, p.keyFields; ; {
		i := bytes.Index(line[at:], p.separator)
		if i < 0 {
			return line, nil
		}
		if at, left = at+i+len(p.separator), left-1; left == 0 {
			return line[:at-len(p.separator)], line[at:]
		}
	}
}

// ReadTyped passes on pairs of typed bytes, until their end. Blocks.
func ReadTyped(from io.Reader, limit int, emit func(key, value []byte) error) error {
	return protocol{kind: typedBytes}.read(from, limit, emit)
}

func (p protocol) readBinary(from *bufio.Reader, limit int, emit func(key, value []byte) error) (err error) {
	read := writable.ReadRaw
	if p.kind == typedBytes {
		read = writable.ReadTyped
	}
	for record := []byte{}; ; {
		if record, err = read(from, record[:0], limit); errors.Is(err, io.EOF) {
			return nil
		}
		keyBytes := len(record)
		if err == nil {
			if record, err = read(from, record, limit); errors.Is(err, io.EOF) {
				err = errors.New("the last key has no value")
			}
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", p.kind, err)
		}
		if err := emit(record[:keyBytes], record[keyBytes:]); err != nil {
			return err
		}
	}
}
