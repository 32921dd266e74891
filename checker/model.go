package checker

import (
	"path"
	"slices"

	"github.com/howdah/howdah/core/status"
)

// outcome is what a call does to the model. Of several reasons to refuse it, any may be given.
type outcome struct {
	Call
	before, after tree
	refusals      []status.Code
	answer        Answer
	arrived       string // where a rename has put something
}

// step returns the tree after a call that was given this answer, and whether it could have been.
func (t tree) step(c Call, got Answer) (tree, bool) {
	if c.Verb == Close {
		return t.close(c, got)
	}
	o := &outcome{Call: c, before: t, after: t}
	if o.apply(); len(o.refusals) == 0 || o.only(status.Busy) {
		o.refuse(status.Quota, t.exceeds(o.after, o.arrived))
	}
	allowed := len(o.refusals) == 0 || c.Lapse && o.only(status.Busy)
	switch {
	case got.Unknown && allowed:
		return o.after, true
	case got.Unknown || got.Code == status.SafeMode && c.Verb.Changes():
		return t, true
	case got.Code != status.OK:
		return t, slices.Contains(o.refusals, got.Code)
	}
	want := o.answer
	if got.More && len(got.Entries) > 0 && len(got.Entries) < len(want.Entries) {
		want.Entries, want.More = want.Entries[:len(got.Entries)], true
	}
	return o.after, allowed && got.More == want.More && got.Totals == want.Totals && got.Text == want.Text && slices.Equal(got.Entries, want.Entries)
}

func (t tree) close(c Call, got Answer) (tree, bool) {
	i := slices.IndexFunc(t, func(n node) bool { return n.Tag == c.Tag && n.writer == c.Client })
	if i < 0 {
		return t, got.Unknown || got.Code == status.LeaseLost
	}
	file := t[i]
	file.writer = 0
	return t.with(file), got.Unknown || got.Code == status.OK || c.Lapse && got.Code == status.LeaseLost
}

func (o *outcome) refuse(code status.Code, when bool) {
	if when {
		o.refusals = append(o.refusals, code)
	}
}

func (o *outcome) only(code status.Code) bool {
	return !slices.ContainsFunc(o.refusals, func(other status.Code) bool { return other != code })
}

// existing returns what is at a path, if the caller can get there.
func (o *outcome) existing(name string) (node, bool) {
	n, code := o.before.look(o.Caller, name)
	o.refuse(code, code != status.OK)
	return n, code == status.OK
}

// closedFile refuses what is not a file that has no writer, or that the caller has no such access to.
func (o *outcome) closedFile(n node, need int64) {
	o.refuse(status.IsDirectory, n.directory())
	o.refuse(status.Denied, !o.may(n, need))
	o.refuse(status.Busy, n.writer != 0)
}

// vacancy refuses a path at which nothing can be put, and returns any file that is replaced.
func (o *outcome) vacancy(name string, overwrite bool) (old node, replaced bool) {
	switch old, code := o.before.look(o.Caller, name); code {
	case status.OK:
		o.refuse(status.Exists, !overwrite)

		o.refuse(status.Denied, !o.before.mayUnlink(o.Caller, old))
		return old, true
	case status.NotFound:
		dir, ok := o.existing(path.Dir(name))
		o.refuse(status.Denied, ok && !o.may(dir, mayWrite))
	default:
		o.refuse(code, true)
	}
	return node{}, false
}

func (o *outcome) apply() {
	if o.Verb.Changes() && frozen(o.Path) {
		o.refuse(status.ReadOnly, true)
		return
	}
	switch o.Verb {
	case Mkdir, Create, Replace:
		old, replaced := o.vacancy(o.Path, o.Verb == Replace)
		o.refuse(status.Denied, replaced && !o.may(old, mayWrite))
		o.refuse(status.IsDirectory, replaced && old.directory())
		o.make(o.Path, o.Tag, o.Number)
	case Put:
		old, replaced := o.vacancy(o.Path, true)
		o.refuse(status.IsDirectory, replaced && old.directory())
		o.after = o.before.with(newNode(Entry{o.Path, o.Tag, o.User, "supergroup", PutMode, 0, NewReplication, o.Number}))
	case MkdirAll, CreateAll:
		o.makeAll()
	default:
		if n, ok := o.existing(o.Path); ok {
			o.applyTo(n)
		}
	}
}

// make adds a directory, or with a tag a file.
func (o *outcome) make(name string, tag, mode int64) {
	dir := o.after.parent(name)
	made := newNode(Entry{Name: name, Tag: tag, Owner: o.User, Group: dir.Group, Mode: mode})
	if !made.directory() {
		made.Replication, made.writer = NewReplication, o.Client
	}
	o.after = o.after.with(made.heirOf(dir))
}

func (o *outcome) makeAll() {
	if n, code := o.before.look(o.Caller, o.Path); code != status.NotFound {
		o.refuse(code, code != status.OK)
		o.refuse(status.Exists, !n.directory() || o.Verb == CreateAll)
		return
	}
	var missing []string
	dir, found := node{}, false
	for name := o.Path; !found; name = path.Dir(name) {
		missing = append(missing, name)
		dir, found = o.before.find(path.Dir(name))
	}
	o.refuse(status.Denied, !o.may(dir, mayWrite))
	above := o.Number | 0o300
	if o.Verb == CreateAll {
		above = above&^sticky | o.Number&0o444/4
	}
	for _, name := range slices.Backward(missing[1:]) {
		o.make(name, 0, above)
	}
	o.make(o.Path, o.Tag, o.Number)
}

func (o *outcome) applyTo(n node) {
	switch t := o.before; o.Verb {
	case Rename, RenameF, Move:
		o.rename(n)
	case Delete, DeleteAll:
		o.refuse(status.NotEmpty, o.Verb == Delete && len(t.children(n.Name)) > 0)
		o.refuse(status.Denied, slices.ContainsFunc(t.under(n.Name), func(inner node) bool {
			// As in HDFS, one entry of an ACL must grant all three. Those of several groups do not add up.
			return !t.mayUnlink(o.Caller, inner) || inner != n && !o.may(t.parent(inner.Name), mayRead|mayWrite|mayEnter)
		}))
		o.refuse(status.Snapshot, t.hasSnapshots(n.Name))
		o.after = t.without(n.Name)
	case Concat:
		o.concat(n)
	case Stat:
		o.answer.Entries = []Entry{n.seen()}
	case List:
		o.refuse(status.NotDirectory, !n.directory())
		o.refuse(status.Denied, !o.may(n, mayRead|mayEnter))
		o.answer.Entries = t.children(n.Name)
	case Count:
		o.refuse(status.Denied, slices.ContainsFunc(t.under(n.Name), func(inner node) bool {
			return inner != n && frozen(inner.Name) == frozen(n.Name) && !o.may(t.parent(inner.Name), mayRead|mayEnter)
		}))
		o.answer.Totals = t.totals(n)
	case GetACL:
		o.answer.Text = string(pack(n.entries()))
	case GetLabels:
		o.refuse(status.Denied, !o.may(n, mayRead))
		o.answer.Text = string(n.labels)
	case Allow, Disallow, Snapshot, Unsnapshot:
		o.snapshot(n)
	default:
		o.after = t.with(o.change(n))
	}
}

// change returns a node as a call that is about it alone leaves it.
func (o *outcome) change(n node) node {
	switch o.Verb {
	case Append:
		o.closedFile(n, mayWrite)
		n.writer, o.answer.Entries = o.Client, []Entry{n.seen()}
	case Recover:
		n.writer = 0
		o.closedFile(n, mayWrite)
	case Truncate:
		o.closedFile(n, mayWrite)
		o.refuse(status.Invalid, o.Number > n.Length)
		n.writer, n.Length = 0, o.Number
	case Chmod:
		o.refuse(status.Denied, !o.owns(n))
		n.Mode = o.Number
	case Chown:
		o.refuse(status.Denied, !o.owns(n) || o.User != "" && o.To != o.User)
		n.Owner = o.To
	case Chgrp:
		o.refuse(status.Denied, !o.owns(n) || o.User != "" && !slices.Contains(o.Groups, o.To))
		n.Group = o.To
	case Touch:
		o.refuse(status.Denied, !o.may(n, mayWrite))
		n.Accessed = o.Number
	case Setrep:
		o.refuse(status.Denied, !o.may(n, mayWrite))
		o.refuse(status.IsDirectory, n.directory())
		n.Replication = o.Number
	case Grant, Revoke, Strip:
		o.refuse(status.Denied, !o.owns(n))
		n = o.changeACL(n)
	case Label, Unlabel:
		n = o.label(n)
	case Quota, Space:
		o.refuse(status.Denied, o.User != "")
		if o.refuse(status.NotDirectory, !n.directory()); o.Verb == Quota {
			n.nameQuota = o.Number
		} else {
			n.spaceQuota = o.Number
		}
	}
	return n
}

func (o *outcome) rename(from node) {
	o.refuse(status.Denied, !o.before.mayUnlink(o.Caller, from))
	if dir, code := o.before.look(o.Caller, o.To); o.Verb == Move && code == status.OK && dir.directory() {
		o.To = path.Join(o.To, path.Base(from.Name))
	}
	old, replaced := o.vacancy(o.To, o.Verb == RenameF || o.Verb == Move && o.To == from.Name)
	if o.To == from.Name {
		return
	}
	o.refuse(status.IsDirectory, replaced && old.directory() && !from.directory())
	o.refuse(status.NotDirectory, replaced && !old.directory() && from.directory())
	o.refuse(status.NotEmpty, replaced && len(o.before.children(o.To)) > 0)
	o.refuse(status.Snapshot, o.before.hasSnapshots(o.To) || o.before.hasSnapshots(from.Name))
	o.refuse(status.Invalid, within(o.To, from.Name))
	o.arrived = o.To
	moved := o.before.under(from.Name)
	for i := range moved {
		moved[i].Name = o.To + moved[i].Name[len(from.Name):]
	}
	o.after = o.before.without(from.Name).with(moved...)
}

func (o *outcome) concat(file node) {
	o.closedFile(file, mayWrite)
	source, ok := o.existing(o.To)
	if !ok {
		return
	}
	o.closedFile(source, mayRead)
	o.refuse(status.Denied, !o.before.mayUnlink(o.Caller, source))
	o.refuse(status.Invalid, source == file || path.Dir(o.To) != path.Dir(o.Path) || source.Tag > file.Tag)
	file.writer, file.Length = 0, file.Length+source.Length
	o.after = o.before.without(o.To).with(file)
}
