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

// codecOf returns nil for a file that is not compressed.
func codecOf(name string) (codec.Codec, error) {
	if suffix := strings.ToLower(path.Ext(name)); suffix == ".lzo" || suffix == ".xz" || suffix == ".zip" {
		return nil, status.Invalid.Errorf("%s: jobs read .gz, .bz2, .deflate, .zst, .snappy and .lz4 files, but not %s", name, suffix)
	}
	return codec.ForFile(name), nil
}

func isUTF16(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
}

// decode returns the text of a whole file: decompressed, and turned into UTF-8 if it has UTF-16's BOM.
func decode(name string, r io.Reader) (io.Reader, error) {
	decompress, err := codecOf(name)
	if err == nil && decompress != nil {
		if r, err = decompress(r); errors.Is(err, io.EOF) {
			return bytes.NewReader(nil), nil
		}
	}
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(r, 16) // larger reads go past its buffer
	start, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if isUTF16(start) {
		return transform.NewReader(buffered, unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder()), nil
	}
	return buffered, nil
}
