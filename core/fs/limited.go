package fs

import (
	"github.com/howdah/howdah/core/status"
)

// Limited gives a file system the methods of one that has only whole files and their sizes.
type Limited struct{}

// Locate implements FileSystem.
func (Limited) Locate(string) ([]Location, error) { return nil, nil }

// Append implements FileSystem.
func (Limited) Append(name string, _ bool) (Writer, error) {
	return nil, Error("append", name, status.Unsupported)
}

// Truncate implements FileSystem.
func (Limited) Truncate(name string, _ int64) error {
	return Error("truncate", name, status.Unsupported)
}

// Concat implements FileSystem.
func (Limited) Concat(name string, _ ...string) error {
	return Error("concat", name, status.Unsupported)
}

// Change implements FileSystem.
func (Limited) Change(name string, _ Change) error { return Error("change", name, status.Unsupported) }

// Access implements FileSystem.
func (Limited) Access(name string, _ Access) error { return Error("access", name, status.Unsupported) }

// Checksum implements FileSystem.
func (Limited) Checksum(name string) (Checksum, error) {
	return Checksum{}, Error("checksum", name, status.Unsupported)
}

// Space implements FileSystem.
func (Limited) Space(name string) (Space, error) {
	return Space{}, Error("statfs", name, status.Unsupported)
}

// Home implements FileSystem.
func (Limited) Home() string { return "/" }
