// Package input cuts a job's input into splits, and a split into records, by Hadoop's rules. It is
// not for use outside Howdah.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/status"
)

// Kind is a way to cut files into records.
type Kind uint8

// The kinds.
const (
	Text     Kind = iota // lines, or what a delimiter ends
	KeyValue             // likewise, each cut in two at its first separator
	NLine                // likewise, Count to a split
	Marked               // from a Begin through the next delimiter
	Sequence             // a SequenceFile's records
	Fixed                // Count bytes each
	Whole                // a file each
)

// maxDelimiter bounds a delimiter.
const maxDelimiter = 1024

// Format says how to read some files.
type Format struct {
	Kind                        Kind
	Delimiter, Separator, Begin string
	Count                       int
	// Apart keeps small files from sharing a split.
	Apart bool
}

// Formats has one for each of a job's inputs. The last goes for any further ones.
type Formats []Format

// Of returns an input's format, with a delimiter for text that has none of its own.
func (all Formats) Of(input int32, delimiter string) (f Format) {
	if len(all) > 0 {
		f = all[min(int(input), len(all)-1)]
	}
	if f.Delimiter == "" && f.Kind < Marked {
		f.Delimiter = delimiter
	}
	return f
}

func (f Format) check() error {
	switch {
	case len(f.Delimiter) > maxDelimiter:
		return status.Invalid.Errorf("a delimiter has at most %d bytes", maxDelimiter)
	case (f.Kind == NLine || f.Kind == Fixed) && f.Count < 1:
		return status.Invalid.Errorf("lines to a map and bytes to a record are at least 1, not %d", f.Count)
	case f.Kind == KeyValue && f.Separator == "":
		return status.Invalid.Errorf("keys and values need a separator")
	case f.Kind == Marked && (f.Begin == "" || f.Delimiter == "" || strings.Contains(f.Begin, f.Delimiter)):
		return status.Invalid.Errorf("records need a mark at their beginning and another at their end")
	}
	return nil
}

func (f Format) textual() bool { return f.Kind != Sequence && f.Kind != Fixed }

// codecOf returns nil for a file that is not compressed as a whole.
func (f Format) codecOf(name string) (*codec.Codec, error) {
	if f.Kind == Sequence {
		return nil, nil
	}
	if suffix := strings.ToLower(path.Ext(name)); suffix == ".lzo" || suffix == ".xz" || suffix == ".zip" {
		return nil, status.Invalid.Errorf("%s: jobs read .gz, .bz2, .deflate, .zst, .snappy and .lz4 files, but not %s", name, suffix)
	}
	return codec.ForFile(name), nil
}

// decode returns the contents of a whole file: decompressed, and turned into UTF-8 if it is text with UTF-16's BOM.
func (f Format) decode(name string, r io.Reader) (_ io.Reader, wide bool, err error) {
	decompress, err := f.codecOf(name)
	if err == nil && decompress != nil {
		stored := bufio.NewReader(r)
		if _, err = stored.Peek(1); errors.Is(err, io.EOF) {
			return bytes.NewReader(nil), false, nil
		} else if err == nil {
			r, err = decompress.Reader(stored)
		}
	}
	if err != nil || !f.textual() {
		return r, false, err
	}
	buffered := bufio.NewReaderSize(r, 16) // larger reads go past its buffer
	start, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	if wide = string(start) == "\xff\xfe" || string(start) == "\xfe\xff"; wide {
		return transform.NewReader(buffered, unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder()), true, nil
	}
	return buffered, false, nil
}
