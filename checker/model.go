package checker

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// Verb is a kind of call to the NameNode.
type Verb string

// The verbs. Those that end in -f overwrite a file.
const (
	Mkdir     Verb = "mkdir"
	MkdirAll  Verb = "mkdir-p"
	Create    Verb = "create"
	Replace   Verb = "create-f"
	Rename    Verb = "rename"
	RenameF   Verb = "rename-f"
	Delete    Verb = "delete"
	DeleteAll Verb = "delete-r"
	Stat      Verb = "stat"
	List      Verb = "list"
)

// Changes reports whether a call of this verb can change the namespace.
func (v Verb) Changes() bool { return v != Stat && v != List }

// Call is what a client asked for. Its paths are relative to a directory that begins empty.
type Call struct {
	Verb     Verb
	Path, To string
	// Tag, above 0, marks a new file so that it can be recognised later.
	Tag int64
}

func (c Call) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", c.Verb, c.Path, c.To))
}

// Entry is a name, and its file's tag or 0 for a directory.
type Entry struct {
	Name string
	Tag  int64
}

// Answer is what the client was told.
type Answer struct {
	Code status.Code
	// Entries are the one that Stat found, or the first that List did.
	Entries []Entry
	// More says that List stopped before the end.
	More bool
	// Unknown says that the call may have taken effect or not.
	Unknown bool
}

func (a Answer) String() string {
	switch {
	case a.Unknown:
		return "unknown"
	case len(a.Entries) > 0:
		return describe(a.Entries)
	}
	return a.Code.Error()
}

func describe(entries []Entry) string {
	words := make([]string, len(entries))
	for i, e := range entries {
		if words[i] = e.Name + "/"; e.Tag != 0 {
			words[i] = fmt.Sprintf("%s#%d", e.Name, e.Tag)
		}
	}
	return "[" + strings.Join(words, " ") + "]"
}

// tree is the model: every path, sorted. It is never changed, only replaced.
type tree []Entry

func (t tree) find(name string) (Entry, bool) {
	i := slices.IndexFunc(t, func(e Entry) bool { return e.Name == name })
	if i < 0 {
		return Entry{Name: name}, name == "."
	}
	return t[i], true
}

// look returns what is at a path, and NotFound or NotDirectory if nothing is.
func (t tree) look(name string) (Entry, status.Code) {
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if e, _ := t.find(above); e.Tag != 0 {
			return Entry{}, status.NotDirectory
		}
	}
	if e, found := t.find(name); found {
		return e, status.OK
	}
	return Entry{}, status.NotFound
}

// vacancy says why nothing can be put at a path, if that is so.
func (t tree) vacancy(name string, overwrite bool) status.Code {
	switch old, code := t.look(name); {
	case code == status.NotFound:
		_, code = t.look(path.Dir(name))
		return code
	case code != status.OK:
		return code
	case !overwrite:
		return status.Exists
	case old.Tag == 0:
		return status.IsDirectory
	}
	return status.OK
}

func within(name, top string) bool {
	return strings.HasPrefix(name, top) && (len(name) == len(top) || name[len(top)] == '/')
}

func (t tree) without(top string) tree {
	return slices.DeleteFunc(slices.Clone(t), func(e Entry) bool { return within(e.Name, top) })
}

func (t tree) with(added ...Entry) tree {
	next := slices.Concat(t, added)
	slices.SortFunc(next, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return next
}

func (t tree) children(dir string) (entries []Entry) {
	for _, e := range t {
		if path.Dir(e.Name) == dir {
			entries = append(entries, Entry{path.Base(e.Name), e.Tag})
		}
	}
	return entries
}

// apply returns the tree after a call, and the call's answer.
func (t tree) apply(c Call) (tree, Answer) {
	found, code := t.look(c.Path)
	switch c.Verb {
	case Mkdir, Create, Replace:
		if code = t.vacancy(c.Path, c.Verb == Replace); code == status.OK {
			t = t.without(c.Path).with(Entry{c.Path, c.Tag})
		}
	case MkdirAll:
		if found.Tag != 0 {
			code = status.Exists
		} else if code == status.NotFound {
			code, t = status.OK, t.withDirectories(c.Path)
		}
	case Rename, RenameF:
		if code == status.OK {
			t, code = t.rename(found, c.To, c.Verb == RenameF && found.Tag != 0)
		}
	case Delete, DeleteAll:
		if code == status.OK && c.Verb == Delete && len(t.children(c.Path)) > 0 {
			code = status.NotEmpty
		} else if code == status.OK {
			t = t.without(c.Path)
		}
	case Stat:
		if code == status.OK {
			return t, Answer{Entries: []Entry{{path.Base(c.Path), found.Tag}}}
		}
	case List:
		if found.Tag != 0 {
			code = status.NotDirectory
		} else if code == status.OK {
			return t, Answer{Entries: t.children(c.Path)}
		}
	}
	return t, Answer{Code: code}
}

func (t tree) withDirectories(name string) tree {
	for _, found := t.find(name); !found; _, found = t.find(name) {
		t, name = t.with(Entry{Name: name}), path.Dir(name)
	}
	return t
}

func (t tree) rename(from Entry, to string, overwrite bool) (tree, status.Code) {
	if code := t.vacancy(to, overwrite); code != status.OK || to == from.Name {
		return t, code
	}
	if within(to, from.Name) {
		return t, status.Invalid
	}
	var moved []Entry
	for _, e := range t {
		if within(e.Name, from.Name) {
			moved = append(moved, Entry{to + e.Name[len(from.Name):], e.Tag})
		}
	}
	return t.without(from.Name).without(to).with(moved...), status.OK
}

// allows reports whether a client could have been given this answer in place of the model's.
func (a Answer) allows(got Answer) bool {
	if got.More && len(got.Entries) > 0 && len(got.Entries) < len(a.Entries) {
		a.Entries, a.More = a.Entries[:len(got.Entries)], true
	}
	return got.Unknown || got.Code == a.Code && got.More == a.More && slices.Equal(got.Entries, a.Entries)
}
