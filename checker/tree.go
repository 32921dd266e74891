package checker

import (
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// Permission bits.
const (
	mayEnter = 1
	mayWrite = 2
	mayRead  = 4
	sticky   = 0o1000
)

// node is an entry under its whole path, with what only the model knows of it.
type node struct {
	Entry
	nameQuota, spaceQuota int64
	writer                int // the client that holds its lease
	// The ACL has no entries that the mode stands for.
	acl, labels   pairs
	snapshottable bool
}

func (n node) directory() bool { return n.Tag == 0 }

// tree is the model: every path, sorted, so that "." is first. It is never changed, only replaced.
type tree []node

func newNode(e Entry) node { return node{Entry: e, nameQuota: -1, spaceQuota: -1} }

func newTree() tree { return tree{newNode(Entry{Name: ".", Group: "supergroup", Mode: 0o777})} }

func (t tree) find(name string) (node, bool) {
	if i := slices.IndexFunc(t, func(n node) bool { return n.Name == name }); i >= 0 {
		return t[i], true
	}
	return node{}, false
}

func (t tree) parent(name string) node {
	n, _ := t.find(path.Dir(name))
	return n
}

// look returns what is at a path, or why the caller cannot get there.
func (t tree) look(c Caller, name string) (node, status.Code) {
	if name != "." {
		switch dir, code := t.look(c, path.Dir(name)); {
		case code != status.OK:
			return node{}, code
		case !dir.directory():
			return node{}, status.NotDirectory
		case !c.may(dir, mayEnter):
			return node{}, status.Denied
		case path.Base(name) == snapshots && dir.snapshottable:
			dir.Name = name
			return dir, status.OK
		}
	}
	if n, found := t.find(name); found {
		return n, status.OK
	}
	return node{}, status.NotFound
}

func (c Caller) owns(n node) bool { return c.User == "" || c.User == n.Owner }

func (c Caller) may(n node, need int64) bool {
	switch {
	case c.User == "":
		return true
	case c.User == n.Owner:
		need <<= 6
	case n.masked():
		return c.granted(n, need)
	case slices.Contains(c.Groups, n.Group):
		need <<= 3
	}
	return n.Mode&need == need
}

func (t tree) mayUnlink(c Caller, n node) bool {
	dir := t.parent(n.Name)
	return c.may(dir, mayWrite) && (dir.Mode&sticky == 0 || c.owns(dir) || c.owns(n))
}

func within(name, top string) bool {
	return top == "." || strings.HasPrefix(name, top) && (len(name) == len(top) || name[len(top)] == '/')
}

func (t tree) under(top string) tree {
	return slices.DeleteFunc(slices.Clone(t), func(n node) bool { return !within(n.Name, top) })
}

func (t tree) without(top string) tree {
	return slices.DeleteFunc(slices.Clone(t), func(n node) bool { return within(n.Name, top) })
}

// with adds nodes, each in place of any that has its name.
func (t tree) with(added ...node) tree {
	next := slices.Concat(added, t)
	slices.SortStableFunc(next, func(a, b node) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(next, func(a, b node) bool { return a.Name == b.Name })
}

func (t tree) children(dir string) (entries []Entry) {
	for _, n := range t[1:] {
		if path.Dir(n.Name) == dir {
			entries = append(entries, n.seen())
		}
	}
	return entries
}

// seen returns the entry as a client sees it.
func (n node) seen() Entry {
	n.Name = path.Base(n.Name)
	return n.Entry
}

func (t tree) totals(top node) Totals {
	totals := Totals{NameQuota: top.nameQuota, SpaceQuota: top.spaceQuota}
	for _, n := range t {
		switch {
		case !within(n.Name, top.Name) || frozen(n.Name) && !frozen(top.Name):
		case n.directory():
			totals.Directories++
		default:
			totals.Files, totals.Length, totals.Space = totals.Files+1, totals.Length+n.Length, totals.Space+n.Length*n.Replication
		}
	}
	return totals
}

// exceeds reports whether going from t to next takes a directory over a quota, or further over. One that has just arrived is not judged.
func (t tree) exceeds(next tree, arrived string) bool {
	return slices.ContainsFunc(next, func(dir node) bool {
		old, stayed := t.find(dir.Name)
		if !stayed || dir.Name == arrived || dir.nameQuota < 0 && dir.spaceQuota < 0 {
			return false
		}
		before, after := t.totals(old), next.totals(dir)
		names := after.Directories + after.Files
		return dir.nameQuota >= 0 && names > max(dir.nameQuota, before.Directories+before.Files) ||
			dir.spaceQuota >= 0 && after.Space > max(dir.spaceQuota, before.Space)
	})
}
