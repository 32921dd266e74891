package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

const (
	// MaxRecordBytes bounds a line.
	MaxRecordBytes = 1 << 30
	bufferBytes    = 256 << 10
	utf8BOM        = "\xef\xbb\xbf"
)

// Reader yields the records of a split. LF, CRLF and a lone CR each end one, and a UTF-8 BOM at the
// start of the file is dropped. A split has the records that begin after its first byte, up to
// and including the byte after its last; the first split also has the first record.
type Reader struct {
	// Line is the present record, without its terminator. Next overwrites it.
	Line []byte
	// Offset is where it begins in the file's text.
	Offset int64
	Path   string
	// Records counts those so far.
	Records int64

	env    *env.Env
	rate   int64
	file   fs.Reader
	text   io.Reader
	end    int64
	buffer []byte
	unread []byte // the end of the buffer, which begins at next
	next   int64
	hasCR  bool // unread may hold one
	err    error
}

// Open begins to read a split. The simulator charges for the records at the given bytes a second. Blocks.
func Open(e *env.Env, system fs.FileSystem, split *wire.Split, rate int64) (*Reader, error) {
	file, err := system.Open(split.Path)
	if err != nil {
		return nil, err
	}
	r := &Reader{
		Path: split.Path, env: e, rate: rate, file: file, text: file, next: split.Offset, end: split.Offset + split.Length,
		buffer: make([]byte, min(bufferBytes, split.Length+512)),
	}
	switch {
	case file.Info().ID != split.File:
		err = status.NotFound.Errorf("the file was replaced after the job began")
	case split.Whole:
		r.end = math.MaxInt64
		r.text, err = decode(split.Path, file)
	default:
		file.Expect(r.end)
		_, err = file.Seek(split.Offset, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(r.named(err), file.Close())
	}
	if split.Offset > 0 && r.Next() {
		r.Records = 0 // that one belongs to the split before
	}
	return r, nil
}

func (r *Reader) named(err error) error { return fmt.Errorf("reading %s: %w", r.Path, err) }

// Next moves to the next record, if there is one. Blocks.
func (r *Reader) Next() bool {
	for searched := 0; r.next <= r.end; {
		length, size := r.findEnd(searched)
		switch {
		case size > 0:
			return r.take(length, size)
		case r.err == nil:
			searched = max(len(r.unread)-1, 0)
			r.fill()
		case errors.Is(r.err, io.EOF) && len(r.unread) > 0 && (r.next > 0 || string(r.unread) != utf8BOM):
			return r.take(len(r.unread), len(r.unread))
		default:
			return false
		}
	}
	return false
}

// findEnd returns the length of the first unread line, without its terminator and with it, or 0
// for both if it may go on.
func (r *Reader) findEnd(from int) (length, size int) {
	i := -1
	if !r.hasCR {
		i = bytes.IndexByte(r.unread[from:], '\n')
	} else {
		// A search for one terminator must not run far past the other, or a file without it takes quadratic time.
		for ; i < 0 && from < len(r.unread); from += 256 {
			window := r.unread[from:min(from+256, len(r.unread))]
			if i = bytes.IndexByte(window, '\n'); i >= 0 {
				window = window[:i]
			}
			if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
				i = cr
			}
		}
		from -= 256
	}
	if i < 0 {
		return 0, 0
	}
	switch i += from; {
	case r.unread[i] == '\n':
	case i+1 < len(r.unread) && r.unread[i+1] == '\n':
		return i, i + 2
	case i+1 == len(r.unread) && r.err == nil:
		return 0, 0 // an LF may follow
	}
	return i, i + 1
}

func (r *Reader) take(length, size int) bool {
	r.Line, r.Offset = r.unread[:length:length], r.next
	if r.next == 0 {
		r.Line = bytes.TrimPrefix(r.Line, []byte(utf8BOM))
	}
	r.unread, r.next = r.unread[size:], r.next+int64(size)
	r.Records++
	return true
}

func (r *Reader) fill() {
	kept := len(r.unread)
	switch {
	case kept > MaxRecordBytes:
		r.err = fmt.Errorf("the line at offset %d is longer than %d bytes", r.next, MaxRecordBytes)
		return
	case kept == len(r.buffer):
		r.buffer = append(r.buffer, make([]byte, min(kept, MaxRecordBytes+2-kept))...)
	case kept > 0 && &r.unread[0] != &r.buffer[0]:
		copy(r.buffer, r.unread)
	}
	n, err := r.text.Read(r.buffer[kept:])
	r.env.Compute(env.Cost(int64(n), r.rate), nil)
	r.unread, r.err = r.buffer[:kept+n], cmp.Or(r.env.Canceled(), err)
	r.hasCR = bytes.IndexByte(r.unread[max(kept-1, 0):], '\r') >= 0
}

// Close closes the file, and returns the error that ended the records early, if one did.
func (r *Reader) Close() error {
	if r.err != nil && !errors.Is(r.err, io.EOF) {
		return errors.Join(r.named(r.err), r.file.Close())
	}
	return r.file.Close()
}

// StopAfter ends the split with the last record that begins at or before an offset.
func (r *Reader) StopAfter(offset int64) { r.end = min(r.end, offset) }
