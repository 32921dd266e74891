package fs

import (
	"errors"
	"io"

	"github.com/howdah/howdah/core/status"
)

// Ranges returns a Reader of a file whose bytes come as streams of ranges. One that breaks after it has given some is asked for again.
func Ranges(info Info, open func(from, to int64) (io.ReadCloser, error)) Reader {
	return &ranges{info: info, open: open, expected: info.Size, ahead: leastRange}
}

const (
	// leastRange is how much is asked for past what is expected, at first. It is also how much is skipped in a stream rather than opening another.
	leastRange = 64 << 10
	mostRange  = 64 << 20
)

type ranges struct {
	info                    Info
	open                    func(from, to int64) (io.ReadCloser, error)
	offset, expected, ahead int64

	body         io.ReadCloser
	from, at, to int64 // of the body
}

func (r *ranges) Info() Info       { return r.info }
func (r *ranges) Expect(end int64) { r.expected = end }

func (r *ranges) Close() error {
	if r.body != nil {
		_ = r.body.Close() // it was only read
		r.body = nil
	}
	return nil
}

func (r *ranges) Seek(offset int64, whence int) (int64, error) {
	if offset += map[int]int64{io.SeekCurrent: r.offset, io.SeekEnd: r.info.Size}[whence]; offset < 0 {
		return r.offset, Error("seek", r.info.Path, status.Invalid)
	}
	r.offset = offset
	return offset, nil
}

// position makes the body's next byte the one at the offset.
func (r *ranges) position() (err error) {
	if skip := r.offset - r.at; r.body != nil && skip >= 0 && skip <= leastRange && r.offset < r.to {
		if n, err := io.CopyN(io.Discard, r.body, skip); err == nil {
			r.at += n
			return nil
		}
	}
	_ = r.Close() // which never fails
	r.from, r.at, r.to = r.offset, r.offset, min(max(r.expected, r.offset+r.ahead), r.info.Size)
	r.ahead = min(4*r.ahead, mostRange)
	r.body, err = r.open(r.at, r.to)
	if err != nil {
		r.body = nil
	}
	return err
}

func (r *ranges) Read(b []byte) (n int, err error) {
	for n == 0 && len(b) > 0 {
		if r.offset >= r.info.Size {
			return 0, io.EOF
		} else if err := r.position(); err != nil {
			return 0, Error("read", r.info.Path, err)
		}
		n, err = r.body.Read(b[:min(int64(len(b)), r.to-r.at)])
		if r.at, r.offset = r.at+int64(n), r.offset+int64(n); err == nil {
			continue
		} else if _ = r.Close(); r.at == r.from && errors.Is(err, io.EOF) {
			return 0, Error("read", r.info.Path, io.ErrUnexpectedEOF)
		} else if r.at == r.from {
			return 0, Error("read", r.info.Path, err)
		}
	}
	return n, nil
}

func (r *ranges) ReadAt(b []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, Error("read", r.info.Path, status.Invalid)
	}
	own := &ranges{info: r.info, open: r.open, offset: offset, expected: offset + int64(len(b)), ahead: 1}
	defer own.Close()
	n, err := io.ReadFull(own, b)
	if errors.Is(err, io.ErrUnexpectedEOF) && own.offset >= r.info.Size {
		err = io.EOF
	}
	return n, err
}
