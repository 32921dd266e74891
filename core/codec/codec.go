// Package codec reads and writes what Hadoop's codecs do. Jobs and the shell use it. It is not for use outside Howdah.
package codec

import (
	"compress/bzip2"
	"io"
	"path"
	"strings"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const classPrefix = "org.apache.hadoop.io.compress."

// Suffixes of the codecs' files.
const (
	Gzip    = ".gz"
	Bzip2   = ".bz2"
	Deflate = ".deflate"
	Zstd    = ".zst"
	Snappy  = ".snappy"
	LZ4     = ".lz4"
)

// Codec serves one stream at a time each way, and keeps its tables from one to the next.
type Codec struct {
	Suffix      string
	name, class string
	reader      io.Reader
	writer      io.WriteCloser
}

func find(is func(Codec) bool) *Codec {
	for _, c := range [...]Codec{
		{Suffix: Gzip, name: "gzip", class: "GzipCodec"}, {Suffix: Bzip2, name: "bzip2", class: "BZip2Codec"},
		{Suffix: Deflate, name: "zlib", class: "DefaultCodec"}, {Suffix: Deflate, name: "deflate", class: "DeflateCodec"},
		{Suffix: Zstd, name: "zstd", class: "ZStandardCodec"}, {Suffix: Snappy, name: "snappy", class: "SnappyCodec"},
		{Suffix: LZ4, name: "lz4", class: "Lz4Codec"},
	} {
		if is(c) {
			return new(c)
		}
	}
	return nil
}

// ForFile goes by a file's suffix, as Hadoop does. It returns nil for any other.
func ForFile(name string) *Codec {
	return find(func(c Codec) bool { return strings.EqualFold(c.Suffix, path.Ext(name)) })
}

// Named goes by the name of Hadoop's class, or by the format's own. It returns nil for any other.
func Named(name string) *Codec {
	return find(func(c Codec) bool {
		return strings.EqualFold(c.class, strings.TrimPrefix(name, classPrefix)) || strings.EqualFold(c.name, name)
	})
}

// Class returns the full name of Hadoop's class.
func (c *Codec) Class() string { return classPrefix + c.class }

// Reader returns the plain bytes of a compressed stream.
func (c *Codec) Reader(from io.Reader) (r io.Reader, err error) {
	switch used := c.reader.(type) {
	case interface{ Reset(io.Reader) error }:
		return c.reader, used.Reset(from)
	case zlib.Resetter:
		return c.reader, used.Reset(from, nil)
	}
	switch c.Suffix {
	case Gzip:
		r, err = gzip.NewReader(from)
	case Bzip2:
		r = bzip2.NewReader(&sticky{Reader: from})
	case Deflate:
		r, err = zlib.NewReader(from)
	case Zstd:
		r, err = zstd.NewReader(from, zstd.WithDecoderConcurrency(1))
	case Snappy:
		r = &blockReader{from: from, decode: decodeSnappy}
	default:
		r = &blockReader{from: from, decode: decodeLZ4}
	}
	if err == nil {
		c.reader = r
	}
	return r, err
}

// Writer returns what compresses into a stream. Closing it leaves that stream open.
func (c *Codec) Writer(to io.Writer) (_ io.WriteCloser, err error) {
	switch used := c.writer.(type) {
	case interface{ Reset(io.Writer) }:
		used.Reset(to)
		return c.writer, nil
	case *bzip2writer.Writer:
		return used, used.Reset(to)
	}
	switch c.Suffix {
	case Gzip:
		c.writer = gzip.NewWriter(to)
	case Bzip2:
		c.writer, err = bzip2writer.NewWriter(to, nil)
	case Deflate:
		c.writer = zlib.NewWriter(to)
	case Zstd:
		c.writer, err = zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	case Snappy:
		c.writer = &blockWriter{to: to, encode: encodeSnappy}
	default:
		c.writer = &blockWriter{to: to, encode: newLZ4Encoder()}
	}
	return c.writer, err
}
