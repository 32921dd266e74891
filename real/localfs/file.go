package localfs

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/real"
)

type reader struct {
	system *FS
	file   *os.File
	info   fs.Info
	offset int64
	trail  *real.Trail
	slow   io.Reader // for a pipe or a device, which may keep a canceled task waiting
}

// Open implements fs.FileSystem.
func (l *FS) Open(name string) (fs.Reader, error) {
	r := &reader{system: l}
	if err := l.do("open", name, func() (err error) {
		if r.file, err = os.Open(name); err != nil {
			return err
		}
		info, err := r.file.Stat()
		if err == nil && info.IsDir() {
			err = syscall.EISDIR
		}
		if err != nil {
			return errors.Join(err, r.file.Close())
		}
		if r.info = l.describe(name, info); !info.Mode().IsRegular() {
			r.slow = l.domain.Reader(r.file)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	r.trail = l.domain.Trail(r.file)
	return r, nil
}

func (r *reader) Read(b []byte) (n int, err error) {
	if err := r.system.domain.Canceled(); err != nil {
		return 0, err
	}
	if r.slow != nil {
		return r.slow.Read(b)
	}
	r.system.domain.Outside(func() { n, err = r.file.Read(b) })
	r.trail.Pass(r.offset, n)
	r.offset += int64(n)
	return n, err
}

func (r *reader) ReadAt(b []byte, offset int64) (n int, err error) {
	r.system.domain.Outside(func() { n, err = r.file.ReadAt(b, offset) })
	return n, err
}

func (r *reader) Seek(offset int64, whence int) (_ int64, err error) {
	r.offset, err = r.file.Seek(offset, whence)
	return r.offset, err
}

func (r *reader) Close() error {
	r.trail.Drop()
	return r.file.Close()
}

func (r *reader) Info() fs.Info { return r.info }
func (r *reader) Expect(int64)  {}

type writer struct {
	system    *FS
	file      *os.File
	name      string // as the caller gave it
	target    string // which a staged file is renamed to
	overwrite bool
	special   bool // a pipe or a device, which is neither synced nor removed
	appends   bool
	writeback real.Writeback
	written   int64
	trail     *real.Trail
	closed    bool
}

// Create implements fs.FileSystem. A file that is replaced passes on its permissions, and a
// symbolic link is written through.
func (l *FS) Create(name string, options fs.CreateOptions) (fs.Writer, error) {
	w := &writer{system: l, name: name, overwrite: options.Overwrite}
	if err := l.do("create", name, func() (err error) {
		mode, flags, target := options.Permissions(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, name
		if old, err := os.Stat(name); err == nil && options.Overwrite {
			resolved, _ := filepath.EvalSymlinks(name) // a link to a pipe has no path at its end
			mode, target, w.special = old.Mode().Perm(), cmp.Or(resolved, name), !old.Mode().IsRegular()
			if w.special || !options.Staged {
				w.file, err = os.OpenFile(name, os.O_WRONLY|os.O_TRUNC, 0)
				return err
			}
		}
		if options.Staged {
			w.target, target = target, filepath.Join(filepath.Dir(target), rand.Text()[:10]+fs.StagingSuffix)
		}
		w.file, err = os.OpenFile(target, flags, mode)
		return err
	}); err != nil {
		return nil, err
	}
	w.trail = l.domain.Trail(w.file)
	return w, nil
}

// Append implements fs.FileSystem.
func (l *FS) Append(name string, _ bool) (fs.Writer, error) {
	w := &writer{system: l, name: name, appends: true}
	if err := l.do("append", name, func() (err error) {
		w.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		info, _ := os.Stat(name)
		w.special = info != nil && !info.Mode().IsRegular()
		return err
	}); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *writer) Write(b []byte) (n int, err error) {
	if err := w.system.domain.Canceled(); err != nil {
		return 0, err
	}
	due := w.writeback.Add(int64(len(b)))
	err = w.system.do("write", w.name, func() (err error) {
		if n, err = w.file.Write(b); due {
			real.StartWriteback(w.file)
		}
		return err
	})
	w.trail.Pass(w.written, n)
	w.written += int64(n)
	return n, err
}

func (w *writer) Close() error {
	err := w.system.do("close", w.name, func() error {
		if w.special {
			return w.file.Close()
		}
		err := w.file.Sync()
		w.trail.Drop()
		if err := errors.Join(err, w.file.Close()); err != nil {
			return err
		}
		if w.target != "" {
			return rename(w.file.Name(), w.target, w.overwrite)
		}
		return syncParent(w.name)
	})
	w.closed = w.closed || err == nil
	return err
}

func (w *writer) Abort() {
	if w.closed {
		return
	}
	w.closed = true
	w.system.domain.Outside(func() {
		if _ = w.file.Close(); !w.special && !w.appends { // the caller already has an error to report
			_ = os.Remove(w.file.Name())
		}
	})
}
