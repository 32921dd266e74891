package fs

import (
	"errors"
	"io"
	"path"

	"github.com/howdah/howdah/core/status"
)

// copyBytes is the size of a copy's buffer.
const copyBytes = 512 << 10

// Copy copies a file, or a directory with all that is in it, to a path. It goes on past a file
// that fails, and returns every error.
func Copy(from FileSystem, source Info, to FileSystem, target string, options CreateOptions) error {
	if !source.IsDir() {
		r, err := from.Open(source.Path)
		if err != nil {
			return err
		}
		return errors.Join(Put(r, to, target, options), r.Close())
	}
	children, err := from.List(source.Path)
	if err != nil {
		return err
	}
	if err := to.Mkdir(target); err != nil {
		if old, _ := to.Stat(target); !old.IsDir() {
			return err
		}
	}
	var failures []error
	for _, child := range children {
		err := Copy(from, child, to, path.Join(target, child.Name()), options)
		if failures = append(failures, err); Fatal(err) {
			break
		}
	}
	return errors.Join(failures...)
}

// Put makes a file of what a reader yields. If it fails, it leaves no part of the file.
func Put(r io.Reader, to FileSystem, target string, options CreateOptions) error {
	if options.Staged { // so as not to find out after all the bytes have been sent
		switch old, err := to.Stat(target); {
		case err == nil && old.IsDir():
			return Error("create", target, status.IsDirectory)
		case err == nil && !options.Overwrite:
			return Error("create", target, status.Exists)
		case Fatal(err):
			return err
		}
	}
	w, err := to.Create(target, options)
	if err != nil {
		return err
	}
	defer w.Abort()
	size := int64(copyBytes)
	if file, ok := r.(Reader); ok && file.Info().Mode.IsRegular() {
		size = min(size, file.Info().Size+512)
	}
	if _, err := io.CopyBuffer(w, r, make([]byte, size)); err != nil {
		return err
	}
	return w.Close()
}
