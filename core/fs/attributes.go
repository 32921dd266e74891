package fs

import (
	"io/fs"
	"time"
)

// NoQuota is the quota of a directory that has none.
const NoQuota = -1

// Change names the attributes to change. A zero field leaves its attribute alone.
type Change struct {
	Mode               *fs.FileMode
	Owner, Group       string
	Modified, Accessed time.Time
	Replication        int
	// NameQuota bounds a tree's files and directories, and SpaceQuota its bytes with their replicas.
	NameQuota, SpaceQuota *int64
}

// Access is something that a user may be allowed to do.
type Access uint8

// The kinds of access.
const (
	Execute Access = 1
	Write   Access = 2
	Read    Access = 4
)

// Summary covers a file, or a directory and all that is under it.
type Summary struct {
	Directories, Files int64
	// Space is Size with the replicas.
	Size, Space           int64
	NameQuota, SpaceQuota int64
}

// Checksum is the same for two files with the same bytes and the same algorithm.
type Checksum struct {
	Algorithm string
	Bytes     []byte
}

// Space is a file system's size and use.
type Space struct{ Capacity, Used, Free int64 }

// ModeString prints a mode as ls does.
func ModeString(mode fs.FileMode) string {
	text := []byte(mode.Perm().String())
	if mode.IsDir() {
		text[0] = 'd'
	}
	if mode&fs.ModeSticky != 0 {
		text[9] = "Tt"[mode&1]
	}
	return string(text)
}
