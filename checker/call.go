package checker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// Verb is a kind of call to the NameNode.
type Verb string

// The verbs. Those that end in -f overwrite.
const (
	Mkdir     Verb = "mkdir"
	MkdirAll  Verb = "mkdir-p"
	Create    Verb = "create"
	Replace   Verb = "create-f"
	Put       Verb = "put" // a file with some bytes is renamed in from elsewhere, over any other
	Rename    Verb = "rename"
	RenameF   Verb = "rename-f"
	Delete    Verb = "delete"
	DeleteAll Verb = "delete-r"
	Append    Verb = "append"
	Close     Verb = "close" // of the file with the call's tag, wherever it is
	Recover   Verb = "recover"
	Truncate  Verb = "truncate"
	Concat    Verb = "concat"
	Chmod     Verb = "chmod"
	Chown     Verb = "chown"
	Chgrp     Verb = "chgrp"
	Touch     Verb = "touch"
	Setrep    Verb = "setrep"
	Quota     Verb = "quota"
	Space     Verb = "space-quota"
	Stat      Verb = "stat"
	List      Verb = "list"
	Count     Verb = "count"

	CreateAll Verb = "create-p" // with the directories above
	Move      Verb = "move"     // into the second path, if that is a directory

	// The second path of these is one entry of an ACL, or the name of an attribute.
	Grant     Verb = "grant"
	Revoke    Verb = "revoke"
	Strip     Verb = "strip" // the whole ACL
	GetACL    Verb = "getfacl"
	Label     Verb = "label" // the attribute's value becomes the call's tag
	Unlabel   Verb = "unlabel"
	GetLabels Verb = "getfattr"

	// Of these it is a snapshot's name.
	Allow      Verb = "allow"
	Disallow   Verb = "disallow"
	Snapshot   Verb = "snapshot"
	Unsnapshot Verb = "unsnapshot"
)

// Changes reports whether a call of this verb can change the namespace.
func (v Verb) Changes() bool {
	return !slices.Contains([]Verb{Stat, List, Count, GetACL, GetLabels}, v)
}

// Caller is who makes a call.
type Caller struct {
	// Client tells the holders of leases apart. It is above 0.
	Client int
	// User is empty for the superuser.
	User   string
	Groups []string
}

// Call is what a client asked for. Its paths are relative to a directory that begins empty, is the
// superuser's, has the group "supergroup", and is open to all.
type Call struct {
	Caller
	Verb Verb
	// To is the second path, or the new owner or group.
	Path, To string
	// Number is the mode of a new directory or file, the length of one that is put, or the new value.
	Number int64
	// Tag, above 0, marks a new file so that it can be recognised later. It also ranks its block size.
	Tag int64
	// Lapse says that a lease may have run out by now.
	Lapse bool
}

// A new file's replication, and the mode of one that is put.
const (
	NewReplication = 2
	PutMode        = 0o666
)

func (c Call) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Verb, c.Path, c.To))
	switch c.Verb {
	case Chmod:
		return fmt.Sprintf("%s %o", text, c.Number)
	case Put, Truncate, Touch, Setrep, Quota, Space:
		return fmt.Sprintf("%s %d", text, c.Number)
	}
	return text
}

// Entry is a file or a directory.
type Entry struct {
	Name string
	// Tag is 0 for a directory.
	Tag          int64
	Owner, Group string
	// Accessed is 0 unless Touch has set it.
	Mode, Accessed, Replication, Length int64
}

// Totals are what Count answers. A quota of -1 is none.
type Totals struct{ Directories, Files, Length, Space, NameQuota, SpaceQuota int64 }

// Answer is what the client was told.
type Answer struct {
	Code status.Code
	// Entries are the one that Stat or Append found, or the first that List did.
	Entries []Entry
	// More says that List stopped before the end.
	More   bool
	Totals Totals
	// Text is an ACL or the attributes, as NAME=VALUE in order with a space between. An entry's name is as in user:ann.
	Text string
	// Unknown says that the call may have taken effect or not.
	Unknown bool
}

func (a Answer) String() string {
	switch {
	case a.Unknown:
		return "unknown"
	case a.Totals != Totals{}:
		return fmt.Sprintf("%+v", a.Totals)
	case a.Text != "":
		return a.Text
	case len(a.Entries) > 0:
		return describe(a.Entries)
	}
	return a.Code.Error()
}

func describe[E fmt.Stringer](entries []E) string { return fmt.Sprint(entries) }

func (e Entry) String() string {
	if e.Tag == 0 {
		return fmt.Sprintf("%s/(%s:%s %o)", e.Name, e.Owner, e.Group, e.Mode)
	}
	return fmt.Sprintf("%s#%d(%s:%s %o, %d bytes x%d)", e.Name, e.Tag, e.Owner, e.Group, e.Mode, e.Length, e.Replication)
}
