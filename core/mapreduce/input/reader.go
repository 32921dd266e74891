package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/meter"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/mapreduce/writable"
	"github.com/howdah/howdah/core/status"
)

// smallBytes is the size up to which the files of a split are read ahead, several at a time.
const smallBytes = 64 << 10

// Source is what it takes to read a job's input.
type Source struct {
	Meter   *meter.Meter
	System  fs.FileSystem
	Formats Formats
	// Delimiter goes for text whose format has none.
	Delimiter string
	// Limit bounds a record.
	Limit int
	// Buffer passes from one reader to the next.
	Buffer *[]byte
}

func (s *Source) format(input int32) Format { return s.Formats.Of(input, s.Delimiter) }

// Reader yields the records of a split. Next overwrites them.
type Reader struct {
	// Key and Line are data of their classes. A key of no class is the offset.
	Key, Line           []byte
	KeyClass, LineClass writable.Class
	// Contents takes their place in the format Whole.
	Contents io.Reader
	// Offset is where the record begins in the file's text, or else its number.
	Offset int64
	// Piece is the part of the split that the record is in.
	Piece *wire.Split
	// Records counts those so far.
	Records int64

	source  *Source
	pieces  []*wire.Split // after this one
	ahead   [][]byte      // the contents of the first of those
	file    fs.Reader
	lines   *Scanner
	advance func() bool // within the piece; it sets err if it fails
	quota   int64
	err     error
}

// Open returns a reader. It meets any error as it reads.
func (s *Source) Open(split *wire.Split) *Reader {
	return &Reader{source: s, Piece: split, pieces: split.Pieces(), advance: func() bool { return false }}
}

// Next moves to the next record, if there is one. Blocks.
func (r *Reader) Next() bool {
	if r.quota != 0 && r.overQuota() {
		return false
	}
	for !r.advance() {
		if r.advance = func() bool { return false }; r.closeFile() != nil || len(r.pieces) == 0 {
			return false
		}
		r.err = r.nextPiece()
	}
	r.Records++
	r.source.Meter.Step()
	return true
}

// StopAfter ends the records once they have had about so many bytes.
func (r *Reader) StopAfter(bytes int64) { r.quota = bytes }

func (r *Reader) overQuota() bool {
	if r.quota -= int64(len(r.Key) + len(r.Line) + 1); r.quota <= 0 {
		r.quota = -1
	}
	return r.quota < 0
}

// Glimpse returns how long a piece of a file must be to have about so many bytes of records. Some
// formats can be entered only now and then.
func (s *Source) Glimpse(piece *wire.Split, bytes int64) int64 {
	if s.format(piece.Input).Kind == Sequence || codec.ForFile(piece.Path) != nil {
		return max(bytes, 2<<20)
	}
	return bytes
}

func (r *Reader) closeFile() error {
	if r.file != nil {
		r.err, r.file = cmp.Or(r.err, r.file.Close()), nil
	}
	return r.err
}

// Close returns the error that ended the records early, if one did.
func (r *Reader) Close() error {
	if err := r.closeFile(); err != nil {
		return fmt.Errorf("reading %s: %w", r.Piece.Path, err)
	}
	return nil
}

func (r *Reader) nextPiece() (err error) {
	if len(r.ahead) == 0 {
		r.readAhead()
	}
	var contents []byte
	if r.Piece, r.pieces = r.pieces[0], r.pieces[1:]; len(r.ahead) > 0 {
		contents, r.ahead = r.ahead[0], r.ahead[1:]
	}
	r.Key, r.Line, r.KeyClass, r.LineClass, r.Contents, r.Offset = nil, nil, "", writable.Text, nil, r.Piece.Offset
	switch {
	case r.Piece.Path == "":
		r.countRows()
		return nil
	case contents != nil:
		return r.begin(counting{bytes.NewReader(contents), r.source.Meter})
	}
	if r.file, err = r.open(r.Piece); err != nil {
		return err
	}
	if !r.Piece.Whole {
		r.file.Expect(r.Piece.Offset + r.Piece.Length)
	}
	return r.begin(counting{r.file, r.source.Meter})
}

func (r *Reader) open(piece *wire.Split) (fs.Reader, error) {
	file, err := r.source.System.Open(piece.Path)
	if err == nil && file.Info().ID != piece.File {
		return nil, errors.Join(status.NotFound.Errorf("the file was replaced after the job began"), file.Close())
	}
	return file, err
}

// readAhead leaves a file that it cannot read to be tried in its turn, when the error can be reported.
func (r *Reader) readAhead() {
	n := 0
	for n < min(len(r.pieces), filesAtOnce) && r.pieces[n].Whole && r.pieces[n].Length <= smallBytes {
		n++
	}
	if n < 2 {
		return
	}
	r.ahead = make([][]byte, n)
	_ = r.source.Meter.Parallel("read-ahead", n, n, func(i int) error {
		file, err := r.open(r.pieces[i])
		if err != nil {
			return err
		}
		defer file.Close()
		if size := file.Info().Size; size <= smallBytes {
			contents := make([]byte, size)
			if _, err = io.ReadFull(file, contents); err == nil {
				r.ahead[i] = contents
			}
		}
		return err
	})
}

func (r *Reader) countRows() {
	m, next, end := r.source.Meter, r.Piece.Offset, r.Piece.Offset+r.Piece.Records
	r.advance = func() bool {
		if r.Offset, next, m.Done = next, next+1, m.Done+1; r.Offset%1024 == 0 {
			r.err = m.Work(1024)
		}
		return r.Offset < end && r.err == nil
	}
}

// counting tells the meter how much of a file has been read.
type counting struct {
	io.ReadSeeker
	meter *meter.Meter
}

func (c counting) Read(b []byte) (int, error) {
	n, err := c.ReadSeeker.Read(b)
	c.meter.Done += int64(n)
	return n, err
}
