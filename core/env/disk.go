package env

import (
	"errors"
	"io"
	"path"
)

// Disk is a domain's folder. Names are relative and separated by slashes; "." is the folder
// itself. Errors match io/fs.ErrNotExist and io/fs.ErrExist. Every method blocks.
//
// A loss of power may undo any write since the file's last Sync, and any change to a directory
// since its last SyncDir. A crash of the process alone undoes nothing.
type Disk interface {
	// Create makes an empty file, and fails if the name is taken.
	Create(name string) (File, error)
	// Open opens a file for reading and writing.
	Open(name string) (File, error)
	// Mkdir makes a directory, and fails if the name is taken.
	Mkdir(name string) error
	// List returns the names in a directory, sorted.
	List(dir string) ([]string, error)
	// Rename gives a file another name in the same directory, atomically replacing a file of that name.
	Rename(from, to string) error
	// Remove deletes a file or a whole directory. A name that does not exist is no error.
	Remove(name string) error
	// SyncDir makes the directory's entries durable.
	SyncDir(dir string) error
	// Space returns the size of the device that a directory is on, and how much of it is free.
	Space(dir string) (capacity, free int64, err error)
}

// File is an open file. It stays usable after a rename or removal. Every method but Close blocks.
type File interface {
	io.ReaderAt
	io.WriterAt
	// ReadPayload returns exactly n bytes, or io.ErrUnexpectedEOF.
	ReadPayload(offset, n int64) (Payload, error)
	// WritePayload is WriteAt for a payload. It hints that the bytes will soon be synced.
	WritePayload(p Payload, offset int64) error
	Size() (int64, error)
	// Sync makes the writes that returned before it durable.
	Sync() error
	Close() error
}

// ReadFile returns a file's contents. Blocks.
func ReadFile(disk Disk, name string) ([]byte, error) {
	file, err := disk.Open(name)
	if err != nil {
		return nil, err
	}
	size, err := file.Size()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	contents, err := file.ReadPayload(0, size)
	return contents.Bytes(), errors.Join(err, file.Close())
}

// syncedAtOnce bounds what the syncs of other files may have to wait behind.
const syncedAtOnce = 8 * MiB

// ReplaceFile durably gives a file new contents. After a crash or an error the file holds the old
// contents or the new, and name+".tmp" may be left for the next call to remove. Blocks.
func ReplaceFile(disk Disk, name string, contents []byte) error {
	draft := name + ".tmp"
	if err := disk.Remove(draft); err != nil {
		return err
	}
	file, err := disk.Create(draft)
	if err != nil {
		return err
	}
	for at := 0; err == nil && (at == 0 || at < len(contents)); at += syncedAtOnce {
		if _, err = file.WriteAt(contents[at:min(at+syncedAtOnce, len(contents))], int64(at)); err == nil {
			err = file.Sync()
		}
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := disk.Rename(draft, name); err != nil {
		return err
	}
	return disk.SyncDir(path.Dir(name))
}
