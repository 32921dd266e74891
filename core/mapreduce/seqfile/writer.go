package seqfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/mapreduce/writable"
)

// As in Hadoop, a marker follows about every syncEvery bytes, and a block holds about blockBytes.
const (
	syncEvery  = 100 << 10
	blockBytes = 1_000_000
)

// Header describes a file.
type Header struct {
	KeyClass, ValueClass writable.Class
	// Codec, if set, compresses each value, or with InBlocks many records together.
	Codec    *codec.Codec
	InBlocks bool
	// Sync is SyncBytes that no record is likely to hold.
	Sync []byte
}

// Writer writes a file. It gathers up to a marker's or a block's worth.
type Writer struct {
	Header
	to         io.Writer
	pending    []byte
	records    int64
	parts      [4][]byte // of a block
	compressed bytes.Buffer
}

// NewWriter begins a file.
func NewWriter(to io.Writer, h Header) *Writer {
	w := &Writer{Header: h, to: to}
	w.pending = writable.Text.Wrap(writable.Text.Wrap([]byte(Magic), []byte(h.KeyClass)), []byte(h.ValueClass))
	switch w.InBlocks = h.InBlocks && h.Codec != nil; {
	case h.Codec == nil:
		w.pending = append(w.pending, 0, 0)
	case h.InBlocks:
		w.pending = writable.Text.Wrap(append(w.pending, 1, 1), []byte(h.Codec.Class()))
	default:
		w.pending = writable.Text.Wrap(append(w.pending, 1, 0), []byte(h.Codec.Class()))
	}
	w.pending = append(append(w.pending, 0, 0, 0, 0), h.Sync...) // no metadata
	return w
}

// Add writes a datum of each class.
func (w *Writer) Add(key, value []byte) (err error) {
	p := &w.parts
	if !w.InBlocks {
		p[1], p[3] = w.KeyClass.Wrap(p[1][:0], key), w.ValueClass.Wrap(p[3][:0], value)
		if value, err = w.compress(p[3]); len(w.pending) >= syncEvery && err == nil {
			err = w.flush()
			w.appendSync()
		}
		w.pending = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(w.pending, uint32(len(p[1])+len(value))), uint32(len(p[1])))
		w.pending = append(append(w.pending, p[1]...), value...)
		return err
	}
	keys, values := len(p[1]), len(p[3])
	p[1], p[3] = w.KeyClass.Wrap(p[1], key), w.ValueClass.Wrap(p[3], value)
	p[0], p[2] = writable.AppendVLong(p[0], int64(len(p[1])-keys)), writable.AppendVLong(p[2], int64(len(p[3])-values))
	if w.records++; len(p[0])+len(p[1])+len(p[3]) >= blockBytes {
		return w.Close()
	}
	return nil
}

func (w *Writer) appendSync() { w.pending = append(append(w.pending, syncEscape...), w.Sync...) }

func (w *Writer) compress(plain []byte) ([]byte, error) {
	if w.Codec == nil {
		return plain, nil
	}
	w.compressed.Reset()
	to, err := w.Codec.Writer(&w.compressed)
	if err == nil {
		_, err = to.Write(plain)
		err = errors.Join(err, to.Close())
	}
	return w.compressed.Bytes(), err
}

func (w *Writer) flush() error {
	_, err := w.to.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}

// Close writes what has been gathered, and leaves the underlying writer open.
func (w *Writer) Close() error {
	if w.records > 0 {
		w.appendSync()
		w.pending, w.records = writable.AppendVLong(w.pending, w.records), 0
		for i, part := range w.parts {
			stored, err := w.compress(part)
			if err != nil {
				return err
			}
			w.pending, w.parts[i] = writable.Text.Wrap(w.pending, stored), part[:0]
		}
	}
	return w.flush()
}
