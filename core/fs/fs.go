// Package fs is the file-system interface that jobs and the shell work through. HDFS's client and
// the local file system implement it.
package fs

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/topology"
)

// StagingSuffix ends the name of a file that is still being copied. Jobs skip such files.
const StagingSuffix = "._COPYING_"

// SnapshotsName is the name, in a directory that allows snapshots, under which they are read.
const SnapshotsName = ".snapshot"

// FileSystem is a tree of files, seen from one domain. Paths are separated by slashes. An error is
// an *io/fs.PathError around a status.Code. Every method blocks.
type FileSystem interface {
	Stat(name string) (Info, error)
	// List returns a directory's entries in name order.
	List(dir string) ([]Info, error)
	// Mkdir makes a directory whose parent exists, and fails if the name is taken.
	Mkdir(name string) error
	// MkdirAll makes a directory and its missing parents.
	MkdirAll(name string) error
	// Create makes a file in a directory that exists.
	Create(name string, options CreateOptions) (Writer, error)
	Open(name string) (Reader, error)
	// Rename moves a file or a directory, atomically and durably. It fails if the new name is taken.
	Rename(from, to string) error
	// Remove deletes a file or an empty directory.
	Remove(name string) error
	// RemoveAll deletes a file or a whole directory. Unlike os.RemoveAll, it fails if there is none.
	RemoveAll(name string) error
	// Locate says where a file's bytes are. It returns nothing if every place is as good as another.
	Locate(name string) ([]Location, error)

	// Append writes to the end of a file that exists, if asked in a block of its own.
	Append(name string, newBlock bool) (Writer, error)
	// Truncate shortens a file.
	Truncate(name string, size int64) error
	// Concat moves some files onto the end of another in their directory.
	Concat(name string, sources ...string) error
	// Change changes attributes.
	Change(name string, change Change) error
	// Access fails unless the user may do something.
	Access(name string, need Access) error
	Summarize(name string) (Summary, error)
	Checksum(name string) (Checksum, error)
	// Space describes the file system that a path is on.
	Space(name string) (Space, error)
	// Home returns the user's directory. It does not block.
	Home() string
	// URI returns a path in full, with its scheme. It does not block.
	URI(name string) string
}

// Info describes a file or a directory.
type Info struct {
	Path string
	// ID survives a rename and is never reused. It is 0 where the file system has no such thing.
	ID          uint64
	Mode        fs.FileMode
	Size        int64
	BlockSize   int64
	Replication int
	// Coding names a file's erasure-coding policy, or the one that was set on a directory. It is empty if there is none.
	Coding             string
	Owner, Group       string
	Modified, Accessed time.Time
	// Open says that a writer has yet to close it. Size may then be less than a reader gets.
	Open bool
	// ACL says that it has one. The group's permissions in Mode are then the ACL's mask.
	ACL bool
	// Plain says that it is known to have neither that nor an extended attribute.
	Plain bool
	// Snapshot tells the snapshots apart in which a file has the same ID. It is 0 outside them.
	Snapshot uint64
}

// Name returns the last part of the path.
func (i Info) Name() string { return path.Base(i.Path) }

// IsDir reports whether it is a directory.
func (i Info) IsDir() bool { return i.Mode.IsDir() }

// Location says which nodes hold a part of a file.
type Location struct {
	Offset, Length int64
	Places         []topology.Place
}

// CreateOptions are the options of FileSystem.Create.
type CreateOptions struct {
	// Overwrite replaces a file of that name.
	Overwrite bool
	// Staged writes under another name. The file takes its own, whole, when it is closed.
	Staged bool
	// These take their defaults if they are 0. The umask is taken from the mode.
	Mode        fs.FileMode
	Replication int
	BlockSize   int64
	// Coding takes the place of the directory's erasure-coding policy. NoCoding is one too.
	Coding string
}

// NoCoding is the policy under which files are replicated.
const NoCoding = "replication"

// Permissions returns the mode, or its default.
func (o CreateOptions) Permissions() fs.FileMode { return cmp.Or(o.Mode, 0o666) }

// Reader reads the bytes that a file had when it was opened.
type Reader interface {
	io.ReadSeekCloser
	io.ReaderAt
	Info() Info
	// Expect hints that the caller will read up to this offset and little further.
	Expect(end int64)
}

// Writer writes to the end of a file.
type Writer interface {
	io.Writer
	// Close makes the file durable. If it fails, the caller should Abort.
	Close() error
	// Abort gives up and tries to remove the file if it is new, even in a canceled task. After a
	// Close that succeeded it does nothing.
	Abort()
}

// Error returns nil for nil, and otherwise an *io/fs.PathError.
func Error(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// WriteFile makes a file with the given contents.
func WriteFile(system FileSystem, name string, contents []byte, options CreateOptions) error {
	w, err := system.Create(name, options)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(contents); err != nil {
		return err
	}
	return w.Close()
}

// ReadFile returns a file's contents.
func ReadFile(system FileSystem, name string) ([]byte, error) {
	r, err := system.Open(name)
	if err != nil {
		return nil, err
	}
	contents := make([]byte, r.Info().Size)
	_, err = io.ReadFull(r, contents)
	return contents, errors.Join(err, r.Close())
}

// Fatal reports whether an error is not about one path, so that there is no use in trying the next.
func Fatal(err error) bool {
	return errors.Is(err, env.ErrCanceled) || errors.Is(err, status.Unavailable)
}
