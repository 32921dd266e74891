// Package codec decompresses what Hadoop's codecs write. Jobs and the shell use it. It is not for use outside Howdah.
package codec

import (
	"compress/bzip2"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Codec returns the plain bytes of a compressed stream.
type Codec func(io.Reader) (io.Reader, error)

// ForFile goes by a file's suffix, as Hadoop does. It returns nil for any other.
func ForFile(name string) Codec {
	switch strings.ToLower(path.Ext(name)) {
	case ".gz":
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case ".bz2":
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	case ".deflate":
		return func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }
	case ".zst":
		return func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }
	case ".snappy":
		return func(r io.Reader) (io.Reader, error) { return &blockReader{from: r, decode: decodeSnappy}, nil }
	case ".lz4":
		return func(r io.Reader) (io.Reader, error) { return &blockReader{from: r, decode: decodeLZ4}, nil }
	}
	return nil
}

// ForClass goes by the name of Hadoop's class. It returns nil for any other.
func ForClass(name string) Codec {
	return ForFile(map[string]string{
		"GzipCodec": ".gz", "BZip2Codec": ".bz2", "DefaultCodec": ".deflate", "DeflateCodec": ".deflate",
		"ZStandardCodec": ".zst", "SnappyCodec": ".snappy", "Lz4Codec": ".lz4",
	}[strings.TrimPrefix(name, "org.apache.hadoop.io.compress.")])
}
