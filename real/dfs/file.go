package dfs

import (
	"context"
	"io"
	iofs "io/fs"
	"sync"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
)

// File is a file that is open for reading or for writing, or a directory. Calls of ReadAt run at
// the same time; the other calls take turns.
type File struct {
	client *Client
	name   string
	reader *client.Reader
	writer *client.Writer
	syncs  bool

	turn   sync.Mutex   // of the calls that have a position
	using  sync.RWMutex // Close waits for the other calls
	closed bool
	info   fs.Info
	// A directory's page that is being handed out, and the last name that has been listed.
	page   []fs.Info
	after  string
	listed bool
}

var (
	errNotReading = status.Invalid.Errorf("the file is not open for reading")
	errNotWriting = status.Invalid.Errorf("the file is not open for writing")
)

// do runs a call that the file suits.
func (f *File) do(op string, refusal error, call func() error) error {
	f.using.RLock()
	defer f.using.RUnlock()
	if f.closed {
		refusal = iofs.ErrClosed
	}
	if refusal != nil {
		return fs.Error(op, f.name, refusal)
	}
	return f.client.do(op, f.name, call)
}

func (f *File) inTurn(op string, refusal error, call func() error) error {
	f.turn.Lock()
	defer f.turn.Unlock()
	return f.do(op, refusal, call)
}

func (f *File) unreadable() error {
	switch {
	case f.reader != nil:
		return nil
	case f.writer == nil:
		return status.IsDirectory
	}
	return errNotReading
}

func (f *File) unwritable() error {
	if f.writer == nil {
		return errNotWriting
	}
	return nil
}

// Name returns the name that the file was opened by.
func (f *File) Name() string { return f.name }

// Stat describes the file as it was opened, with what has since been written through it.
func (f *File) Stat() (info iofs.FileInfo, err error) {
	err = f.inTurn("stat", nil, func() error {
		info = fileInfo{f.info}
		return nil
	})
	return info, err
}

// Read implements io.Reader.
func (f *File) Read(b []byte) (n int, err error) {
	err = f.inTurn("read", f.unreadable(), func() (err error) {
		if len(b) > 0 {
			n, err = f.reader.Read(b)
		}
		return err
	})
	return n, err
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(b []byte, offset int64) (n int, err error) {
	err = f.do("read", f.unreadable(), func() (err error) {
		n, err = f.reader.ReadAt(b, offset)
		return err
	})
	return n, err
}

// Seek implements io.Seeker, for a file that is being read.
func (f *File) Seek(offset int64, whence int) (at int64, err error) {
	err = f.inTurn("seek", f.unreadable(), func() (err error) {
		at, err = f.reader.Seek(offset, whence)
		return err
	})
	return at, err
}

// ReadDir implements io/fs.ReadDirFile. It holds one page of the directory at a time.
func (f *File) ReadDir(n int) (_ []iofs.DirEntry, err error) {
	var infos []fs.Info
	err = f.inTurn("readdir", nil, func() error {
		for n <= 0 || len(infos) < n {
			if err := f.turnPage(); err != nil || len(f.page) == 0 {
				return err
			}
			take := len(f.page)
			if n > 0 {
				take = min(take, n-len(infos))
			}
			infos, f.page = append(infos, f.page[:take]...), f.page[take:]
		}
		return nil
	})
	if err == nil && n > 0 && len(infos) == 0 {
		err = io.EOF
	}
	return entries(infos), err
}

func (f *File) turnPage() error {
	if len(f.page) > 0 || f.listed {
		return nil
	}
	page, more, err := f.client.system.ListPage(f.name, f.after)
	if f.page, f.listed = page, err == nil && !more; len(page) > 0 {
		f.after = page[len(page)-1].Name()
	}
	return err
}

// Write implements io.Writer. Nothing is promised of the bytes until Flush, Sync or Close returns.
func (f *File) Write(b []byte) (n int, err error) {
	err = f.inTurn("write", f.unwritable(), func() (err error) {
		n, err = f.writer.Write(b)
		if f.info.Size += int64(n); err == nil && f.syncs {
			err = f.writer.Sync()
		}
		return err
	})
	return n, err
}

// WriteString is Write for a string.
func (f *File) WriteString(s string) (int, error) { return f.Write([]byte(s)) }

// Flush is Hadoop's hflush: new readers see all that was written, and it survives any crash of processes.
func (f *File) Flush() error { return f.inTurn("flush", f.unwritable(), f.writer.Flush) }

// Sync is Hadoop's hsync: a Flush that also survives a loss of power.
func (f *File) Sync() error { return f.inTurn("sync", f.unwritable(), f.writer.Sync) }

// Close makes a written file durable. If it fails, or an earlier write did, the file keeps at least what was flushed.
func (f *File) Close() error {
	return f.end("close", func() error {
		err := f.client.do("close", f.name, f.writer.Close)
		if err != nil {
			f.tidy(f.writer.Release)
		}
		return err
	})
}

// Abort closes the file, and removes it if it was being created.
func (f *File) Abort() error {
	return f.end("abort", func() error {
		f.tidy(f.writer.Abort)
		return nil
	})
}

func (f *File) end(op string, endWriting func() error) error {
	f.using.Lock()
	defer f.using.Unlock()
	if f.closed {
		return fs.Error(op, f.name, iofs.ErrClosed)
	}
	if f.closed = true; f.writer != nil {
		return endWriting()
	} else if f.reader != nil {
		f.tidy(func() { _ = f.reader.Close() }) // it never fails
	}
	return nil
}

// tidy runs even if the context has ended.
func (f *File) tidy(call func()) {
	_ = f.client.WithContext(context.Background()).do("close", f.name, func() error { // it fails only if the client is closed
		call()
		return nil
	})
}
