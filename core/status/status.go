// Package status holds the typed errors that cross the network and that the logs of the masters store.
package status

import (
	"errors"
	"fmt"
	"io/fs"
)

// Code is a kind of failure. It is itself an error, for errors.Is. Its numbers are stored: never reuse one.
type Code uint32

// The codes.
const (
	OK             Code = 0
	Internal       Code = 1
	Invalid        Code = 2
	Denied         Code = 3
	NotFound       Code = 4
	Exists         Code = 5
	NotDirectory   Code = 6
	IsDirectory    Code = 7
	NotEmpty       Code = 8
	LeaseLost      Code = 9  // the caller is no longer the file's writer
	Corrupt        Code = 10 // stored or received bytes fail their checksum
	Retry          Code = 11 // nothing was done, and the same call may soon succeed
	NotLeader      Code = 12 // ask another member; the call may yet take effect
	Fenced         Code = 13 // the caller was deposed
	Unavailable    Code = 14 // the caller gave up; a call that changes something may have taken effect
	SessionExpired Code = 15 // the call may have taken effect, and its result is forgotten
	Busy           Code = 16 // the file has a writer
	Quota          Code = 17
	SafeMode       Code = 18 // an operator has made the file system read-only
	Unsupported    Code = 19
	TooLarge       Code = 20 // a stated limit is passed, so another try is of no use
	Snapshot       Code = 21 // a directory has snapshots, or does not allow them
	ReadOnly       Code = 22 // the path is in a snapshot
	NoAttribute    Code = 23
	Elsewhere      Code = 24 // the path is in another namespace
)

// File-system codes read as they do in Hadoop's shell, because scripts search for those words.
var phrases = [...]string{
	OK: "OK", Internal: "Internal error", Invalid: "Invalid argument", Denied: "Permission denied",
	NotFound: "No such file or directory", Exists: "File exists", NotDirectory: "Is not a directory",
	IsDirectory: "Is a directory", NotEmpty: "Directory is not empty", LeaseLost: "No lease on the file",
	Corrupt: "Checksum error", Retry: "Not ready", NotLeader: "Not the leader", Fenced: "Deposed",
	Unavailable: "Unavailable", SessionExpired: "Session expired", Busy: "The file is being written",
	Quota: "Quota exceeded", SafeMode: "Name node is in safe mode", Unsupported: "Not supported by this file system",
	TooLarge: "Too large", Snapshot: "Snapshot error", ReadOnly: "Modification on a read-only snapshot is disallowed", NoAttribute: "No such attribute",
	Elsewhere: "Is in another namespace",
}

func (c Code) Error() string {
	if int(c) < len(phrases) {
		return phrases[c]
	}
	return fmt.Sprintf("error code %d", uint32(c))
}

// Is maps codes to the errors of io/fs.
func (c Code) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return c == NotFound
	case fs.ErrExist:
		return c == Exists || c == NotEmpty
	case fs.ErrPermission:
		return c == Denied
	case errors.ErrUnsupported:
		return c == Unsupported
	case fs.ErrInvalid:
		return c == Invalid
	}
	return false
}

// Errorf returns an error of this code whose text replaces the code's own.
func (c Code) Errorf(format string, args ...any) error {
	return &detailed{c, fmt.Sprintf(format, args...)}
}

type detailed struct {
	code Code
	text string
}

func (d *detailed) Error() string { return d.text }
func (d *detailed) Unwrap() error { return d.code }

// Of returns the code of err: OK for nil, and Internal if it has none.
func Of(err error) Code {
	if err == nil {
		return OK
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	return Internal
}

// Flatten turns an error into what is sent or stored.
func Flatten(err error) (code uint32, text string) {
	c := Of(err)
	if c != OK && err.Error() != c.Error() {
		text = err.Error()
	}
	return uint32(c), text
}

// Restore undoes Flatten.
func Restore(code uint32, text string) error {
	switch {
	case Code(code) == OK:
		return nil
	case text == "":
		return Code(code)
	}
	return &detailed{Code(code), text}
}
