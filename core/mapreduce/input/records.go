package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/mapreduce/seqfile"
	"github.com/howdah/howdah/core/mapreduce/writable"
	"github.com/howdah/howdah/core/status"
)

// begin sets advance for the present piece, whose file stands at its start.
func (r *Reader) begin(file io.ReadSeeker) (err error) {
	piece, format := r.Piece, r.source.format(r.Piece.Input)
	start, end := piece.Offset, piece.Offset+piece.Length
	if piece.Whole {
		end = math.MaxInt64
	}
	if format.Kind == Sequence {
		return r.beginSequence(file, start, end)
	}
	if format.Kind == Fixed {
		start += (int64(format.Count) - start%int64(format.Count)) % int64(format.Count)
	}
	var (
		text   io.Reader = file
		blocks *blockText
	)
	if piece.Whole {
		if text, _, err = format.decode(piece.Path, file); err == nil {
			_, err = io.CopyN(io.Discard, text, start)
		}
	} else if _, err = file.Seek(min(start, end), io.SeekStart); codec.ForFile(piece.Path) != nil {
		blocks = &blockText{blocks: codec.NewBzip2Blocks(file, start), at: start, splitEnd: end}
		text, end = blocks, math.MaxInt64
	}
	if err != nil {
		return err
	}
	switch text = r.source.Meter.Charging(text); format.Kind {
	case Whole:
		return r.beginWhole(text)
	case Fixed:
		r.beginFixed(text, int64(format.Count), start, end)
	default:
		r.lines = NewScanner(text, format.Delimiter, r.source.Limit, r.source.Buffer)
		if r.lines.next, r.lines.end = start, end; blocks != nil {
			blocks.textEnd = &r.lines.end
		}
		r.beginText(format)
	}
	return nil
}

// blockText is the text of a bzip2 file from a split's first block on. A block belongs to the split
// in which it begins, so where that split's text ends is known only once a later block is reached.
type blockText struct {
	blocks       *codec.Bzip2Blocks
	unread       []byte
	at, splitEnd int64
	textEnd      *int64
}

func (t *blockText) Read(b []byte) (int, error) {
	for len(t.unread) == 0 {
		plain, offset, err := t.blocks.Next()
		if err != nil {
			return 0, err
		}
		if offset >= t.splitEnd {
			*t.textEnd = min(*t.textEnd, t.at)
		}
		t.unread, t.at = plain, t.at+int64(len(plain))
	}
	n := copy(b, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

// beginText gives a split the records after the first that crosses its start, through the first
// that crosses its end. A UTF-8 BOM at the start of the file is dropped.
func (r *Reader) beginText(format Format) {
	s, start, left := r.lines, r.Piece.Offset, r.Piece.Records
	over := false
	if left == 0 {
		left = math.MaxInt64
		for skipping := start > 0; skipping; skipping = !over && !s.crosses(start) {
			over = !s.scan(true) || s.crosses(s.end)
		}
	}
	line := func() bool {
		if r.Offset = s.next; over || left == 0 || !s.Scan() {
			r.err = s.Err()
			return false
		}
		r.Line, left, over = s.Line, left-1, s.next > s.end && s.crosses(s.end)
		if r.Offset == 0 {
			r.Line = bytes.TrimPrefix(r.Line, []byte(utf8BOM))
			return s.ended || len(r.Line) > 0
		}
		return true
	}
	switch r.advance = line; format.Kind {
	case KeyValue:
		separator := []byte(format.Separator)
		r.KeyClass, r.advance = writable.Text, func() bool {
			more := line()
			r.Key, r.Line, _ = bytes.Cut(r.Line, separator)
			return more
		}
	case Marked:
		r.advance = func() bool { return r.nextMarked(line, []byte(format.Begin)) }
	}
}

func (r *Reader) nextMarked(line func() bool, begin []byte) bool {
	for s := r.lines; line(); {
		i := bytes.Index(s.Line, begin)
		if i < 0 {
			continue
		}
		if r.Offset += int64(i); !s.ended {
			r.err = status.Corrupt.Errorf("the record at byte %d has no %s", r.Offset, s.delimiter)
			return false
		}
		r.Line = s.whole[i:]
		return true
	}
	return false
}

func (r *Reader) beginWhole(text io.Reader) error {
	buffered := bufio.NewReader(text)
	start, err := buffered.Peek(len(utf8BOM))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if string(start) == utf8BOM {
		_, _ = buffered.Discard(len(utf8BOM)) // it is in the buffer
	}
	r.advance = func() bool {
		fresh := r.Contents == nil
		r.Contents = buffered
		return fresh
	}
	return nil
}

func (r *Reader) beginFixed(from io.Reader, size, next, end int64) {
	buffered := bufio.NewReaderSize(from, int(min(readBytes, r.Piece.Length)))
	r.LineClass, r.advance = writable.Bytes, func() bool {
		if r.Offset, next = next, next+size; r.Offset >= end {
			return false
		}
		if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
			return false
		} else if r.err = err; err != nil {
			return false
		}
		if r.Line, r.err = writable.Fill(buffered, r.Line[:0], size, r.source.Limit); errors.Is(r.err, io.ErrUnexpectedEOF) {
			r.err = status.Corrupt.Errorf("the record at byte %d has %d of its %d bytes", r.Offset, len(r.Line), size)
		}
		return r.err == nil
	}
}

func (r *Reader) beginSequence(file io.ReadSeeker, start, end int64) error {
	buffered := bufio.NewReaderSize(r.source.Meter.Charging(file), int(min(readBytes, r.Piece.Length+512)))
	records, err := seqfile.NewReader(buffered, r.source.Limit)
	if err != nil {
		return err
	}
	r.KeyClass, r.LineClass, r.Offset = records.KeyClass, records.ValueClass, start
	if err := records.Confine(start, end, func(offset int64) (io.Reader, error) {
		_, err := file.Seek(offset, io.SeekStart)
		return r.source.Meter.Charging(file), err
	}); err != nil {
		return err
	}
	r.advance = func() bool {
		r.Offset = records.Offset()
		if r.Key, r.Line, err = records.Next(); !errors.Is(err, io.EOF) {
			r.err = err
		}
		return err == nil
	}
	return nil
}
