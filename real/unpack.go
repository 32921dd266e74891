package real

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// Limits of what one archive unpacks to.
const (
	maxUnpackedBytes   = 64 << 30
	maxUnpackedEntries = 2_000_000
)

// makeReady returns what a command's link to a file leads to. The first call for a file unpacks it,
// or else makes all that is in it executable, as Hadoop does. Calls may overlap.
func makeReady(name string, archive bool) (string, error) {
	if ready := name + ".ready"; archive {
		return ready, makeOnce(ready, func(draft string) error { return unpack(name, draft) })
	}
	return name, makeOnce(name+".ready", func(string) error {
		return filepath.WalkDir(name, func(name string, _ fs.DirEntry, err error) error { return errors.Join(err, os.Chmod(name, 0o700)) })
	})
}

// makeOnce fills a directory under another name, unless it exists.
func makeOnce(ready string, fill func(draft string) error) error {
	if _, err := os.Stat(ready); err == nil {
		return nil
	}
	draft, err := os.MkdirTemp(filepath.Dir(ready), "draft-")
	if err != nil {
		return err
	}
	if err = fill(draft); err == nil {
		if err = os.Rename(draft, ready); errors.Is(err, fs.ErrExist) {
			err = nil // another call was first
		}
	}
	return errors.Join(err, RemoveTree(draft))
}

// RemoveTree is os.RemoveAll for a tree that may have read-only directories in it.
func RemoveTree(name string) error {
	if err := os.RemoveAll(name); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(name, func(name string, entry fs.DirEntry, err error) error { // what it cannot mend shows below
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}

// unpacker writes only inside its root, whatever an entry's name or a link on its way says.
type unpacker struct {
	root           *os.Root
	bytes, entries int64
	// layer, if set, is the names that an image's layer has made so far.
	layer map[string]bool
}

func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	return new(unpacker).unpack(file, dir)
}

func (u *unpacker) unpack(file *os.File, dir string) (err error) {
	if u.root, err = os.OpenRoot(dir); err != nil {
		return err
	}
	defer u.root.Close()
	from := bufio.NewReaderSize(file, 64<<10)
	switch magic, _ := from.Peek(2); string(magic) { // a file that is shorter is an empty tar, or a damaged one
	case "PK":
		err = u.zip(file.Name())
	case "\x1f\x8b":
		var plain *gzip.Reader
		if plain, err = gzip.NewReader(from); err == nil {
			err = u.tar(plain)
		}
	default:
		err = u.tar(from)
	}
	if err != nil {
		return fmt.Errorf("unpacking it as a zip, jar, tar or tar.gz: %w", err)
	}
	return nil
}

func (u *unpacker) zip(name string) error {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, entry := range archive.File {
		contents, err := entry.Open()
		if err != nil {
			return err
		}
		var target []byte
		if entry.Mode()&fs.ModeSymlink != 0 {
			target, err = io.ReadAll(io.LimitReader(contents, 4096))
		}
		if err := errors.Join(err, u.add(entry.Name, entry.Mode(), string(target), contents), contents.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) tar(from io.Reader) error {
	for archive := tar.NewReader(from); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.CopyN(io.Discard, from, 1<<20) // gzip's checksum comes after the padding
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err == nil && entry.Typeflag != tar.TypeXGlobalHeader {
			err = u.add(entry.Name, entry.FileInfo().Mode(), entry.Linkname, archive)
		}
		if err != nil {
			return err
		}
	}
}

// add makes one entry. A regular one with a target is a hard link.
func (u *unpacker) add(name string, mode fs.FileMode, target string, contents io.Reader) error {
	if u.entries++; u.entries > maxUnpackedEntries {
		return fmt.Errorf("it has more than %d entries", maxUnpackedEntries)
	}
	if name = filepath.Clean(name); u.layer != nil {
		name = filepath.Join(".", name) // a layer's names may begin with a slash
		if hides, err := u.whiteOut(name); hides || mode&(fs.ModeDevice|fs.ModeNamedPipe) != 0 {
			return err
		} else if info, err := u.root.Lstat(name); err == nil && mode.IsDir() && !info.IsDir() {
			_ = u.root.Remove(name) // if it stays, the next step says so
		}
	}
	if mode.IsDir() {
		return u.root.MkdirAll(name, 0o700)
	}
	if err := errors.Join(u.root.MkdirAll(filepath.Dir(name), 0o700), u.root.RemoveAll(name)); err != nil {
		return err
	}
	switch {
	case mode&fs.ModeSymlink != 0:
		return u.root.Symlink(target, name)
	case !mode.IsRegular():
		return fmt.Errorf("%s is a device or a pipe", name)
	case target != "":
		return u.root.Link(target, name)
	}
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	n, err := io.Copy(file, io.LimitReader(contents, maxUnpackedBytes+1-u.bytes))
	if u.bytes += n; u.bytes > maxUnpackedBytes {
		err = fmt.Errorf("it holds more than %d GiB", maxUnpackedBytes>>30)
	}
	return errors.Join(err, file.Close())
}
