package env

import (
	"io"
	"time"
)

// Stores reaches the servers outside a cluster that hold files. A store is named as in s3a://bucket.
//
// Their errors match those of io/fs, or ErrBroken if the server could not be reached or kept failing. None has a secret in it.
type Stores interface {
	// Secrets returns what this process's user has for a store, or an error that says where to put that. Blocks.
	Secrets(store string) (Secrets, error)
	// Bucket and Tree make no call yet.
	Bucket(store string, secrets Secrets) (Bucket, error)
	Tree(store string, secrets Secrets) (Tree, error)
}

// Secrets say where a store's server is, and who calls it.
type Secrets map[string]string

// Object is a file in a store, or a directory.
type Object struct {
	// Key is a path without its first slash. In a Bucket, that of a directory ends with one.
	Key       string
	Directory bool
	Size      int64
	Modified  time.Time
	// Version changes with the bytes, if the store has one.
	Version string
}

// Source is the part of any store that is read. Every method blocks.
type Source interface {
	// Stat looks at one key. In a Bucket it finds a directory only if that is an object of the very name.
	Stat(key string) (Object, error)
	// Get reads an object from one offset, at least up to another. It fails if the version has changed.
	Get(of Object, from, to int64) (io.ReadCloser, error)
}

// Bucket is a store of whole objects under keys, with no rename. Every method blocks.
type Bucket interface {
	Source
	// List returns up to so many of the keys that begin with a prefix. Unless it is deep, those that go on past a slash count as one directory.
	List(prefix string, deep bool, limit int) ([]Object, error)
	Put(key string, data []byte, overwrite bool) error
	Copy(from Object, to string) error
	// Delete succeeds if there is no such key.
	Delete(key string) error

	// Begin starts an upload in parts, which are numbered from 1. Nothing shows until Finish is given their receipts.
	Begin(key string) (upload string, err error)
	PutPart(key, upload string, number int, data []byte) (receipt string, err error)
	// Finish may no longer know an upload that it has finished.
	Finish(key, upload string, receipts []string, overwrite bool) error
	Cancel(key, upload string) error
	// CancelAll cancels the uploads under a prefix.
	CancelAll(prefix string) error
}

// Tree is a store of files in directories. Every method blocks.
type Tree interface {
	Source
	// List gives no Key but a name. A link is what it leads to, and Remove takes only the link.
	List(dir string) ([]Object, error)
	// Put replaces any file.
	Put(key string) (io.WriteCloser, error)
	Mkdir(key string) error
	// Rename replaces any file.
	Rename(from, to string) error
	// Remove takes a file or an empty directory. If asked for only a file, it refuses a directory.
	Remove(key string, onlyFile bool) error
}
