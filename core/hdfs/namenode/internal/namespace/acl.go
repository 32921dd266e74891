package namespace

import (
	"cmp"
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// maxACL bounds an inode's access entries, and its default ones.
const maxACL = 32

// scope is the access entries of an ACL, or its default ones, in order.
type scope []*hdfs.AclEntry

func compareEntries(a, b *hdfs.AclEntry) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

func scopeOf(entries []*hdfs.AclEntry, defaults bool) (s scope) {
	for _, e := range entries {
		if e.Default == defaults {
			s = append(s, e)
		}
	}
	slices.SortStableFunc(s, compareEntries)
	return s
}

// base returns the entry of a kind that has no name, or nil.
func (s scope) base(kind hdfs.AclEntry_Kind) *hdfs.AclEntry {
	if i, found := slices.BinarySearchFunc(s, &hdfs.AclEntry{Kind: kind}, compareEntries); found {
		return s[i]
	}
	return nil
}

// with returns the scope with an entry in the place of any like it.
func (s scope) with(e *hdfs.AclEntry) scope {
	s = s.without(e)
	i, _ := slices.BinarySearchFunc(s, e, compareEntries)
	return slices.Insert(s, i, e)
}

func (s scope) without(e *hdfs.AclEntry) scope {
	return slices.DeleteFunc(slices.Clone(s), func(other *hdfs.AclEntry) bool { return compareEntries(e, other) == 0 })
}

// inMode returns the kinds of the entries that the mode's three digits stand for.
func inMode(masked bool) [3]hdfs.AclEntry_Kind {
	if masked {
		return [...]hdfs.AclEntry_Kind{hdfs.AclEntry_USER, hdfs.AclEntry_MASK, hdfs.AclEntry_OTHER}
	}
	return [...]hdfs.AclEntry_Kind{hdfs.AclEntry_USER, hdfs.AclEntry_GROUP, hdfs.AclEntry_OTHER}
}

// fold turns access entries into permission bits and the entries that those do not stand for.
func (s scope) fold() (bits uint16, rest scope) {
	rest = s
	for _, kind := range inMode(s.base(hdfs.AclEntry_MASK) != nil) {
		bits, rest = bits<<3|uint16(s.base(kind).Access), rest.without(s.base(kind))
	}
	return bits, rest
}

// acl returns all of an inode's entries.
func (ns *Namespace) acl(i Inode) (own, defaults scope) {
	stored := ns.extrasOf(i).GetAcl()
	own = scopeOf(stored, false)
	for digit, kind := range inMode(len(own) > 0) {
		own = own.with(&hdfs.AclEntry{Kind: kind, Access: uint32(access(i.mode>>(6-3*digit)) & everything)})
	}
	return own, scopeOf(stored, true)
}

// ACL returns that of what is at a path.
func (ns *Namespace) ACL(name string, r *hdfs.StatRequest) (*hdfs.Acl, error) {
	f, err := ns.see(ns.user(name), r.Path, 0)
	if err != nil {
		return nil, err
	}
	own, defaults := ns.acl(f.Inode)
	return &hdfs.Acl{Status: ns.Status(f.Inode, f.Name()), Entries: append(own, defaults...)}, nil
}

// grants judges a user who is not the owner by the stored access entries. If none is for the user, it does not decide.
func (ns *Namespace) grants(u user, i Inode, stored []*hdfs.AclEntry, need access) (granted, decided bool) {
	for _, e := range stored {
		enough := access(e.Access)&access(i.mode>>3)&need == need
		switch {
		case e.Default:
		case e.Kind == hdfs.AclEntry_USER && e.Name == u.name:
			return enough, true
		case e.Kind == hdfs.AclEntry_GROUP && slices.Contains(u.groups, cmp.Or(e.Name, ns.names.text(i.group))):
			granted, decided = granted || enough, true
		}
	}
	return granted, decided
}

// inherit returns the mode and the ACL of something new in a directory.
func (ns *Namespace) inherit(dir Inode, fresh inode, masked uint32) (uint16, []*hdfs.AclEntry) {
	defaults := scopeOf(ns.extrasOf(dir).GetAcl(), true)
	if len(defaults) == 0 {
		return fresh.mode, nil
	}
	own := make(scope, len(defaults))
	for i, e := range defaults {
		own[i] = &hdfs.AclEntry{Kind: e.Kind, Name: e.Name, Access: e.Access}
	}
	bits, stored := own.fold()
	if fresh.Directory() {
		stored = append(stored, defaults...)
	}
	return (fresh.mode | uint16(masked)&0o777) & (bits | sticky), stored
}

// ChangeACL changes an inode's ACL, by the rules of POSIX as HDFS has them.
func (ns *Namespace) ChangeACL(c consensus.Context, r *hdfs.AclRequest) error {
	u := ns.user(c.User)
	f, err := ns.find(u, r.Path, 0)
	if err == nil {
		err = cmp.Or(permitOwner(u, f), checkEntries(r.Entries))
	}
	if err != nil {
		return err
	}
	own, defaults := ns.acl(f.Inode)
	if own, err = own.changed(r, false, nil); err != nil {
		return err
	} else if defaults, err = defaults.changed(r, true, own); err != nil {
		return err
	} else if len(defaults) > 0 && !f.Directory() {
		return status.Invalid.Errorf("Invalid ACL: only directories may have a default ACL.")
	}
	bits, stored := own.fold()
	ns.recharge(f.ID, func() {
		ns.inodes.Edit(f.ID).mode = f.mode&sticky | bits
		ns.setExtras(f.ID, append(stored, defaults...), ns.extras.At(f.ID).GetXattrs())
	})
	return nil
}

func checkEntries(entries []*hdfs.AclEntry) error {
	if len(entries) > 2*maxACL {
		return status.Invalid.Errorf("Invalid ACL: ACL spec has %d entries, which exceeds maximum of %d.", len(entries), 2*maxACL)
	}
	for i, e := range entries {
		switch {
		case e.Kind < 0 || e.Kind > hdfs.AclEntry_OTHER || e.Access > uint32(everything) || checkName(e.Name) != nil:
			return status.Invalid.Errorf("Invalid ACL: entry %d is malformed.", i+1)
		case e.Name != "" && e.Kind >= hdfs.AclEntry_MASK:
			return status.Invalid.Errorf("Invalid ACL: this entry type must not have a name: %s.", e.Name)
		case slices.ContainsFunc(entries[:i], func(other *hdfs.AclEntry) bool { return other.Default == e.Default && compareEntries(e, other) == 0 }):
			return status.Invalid.Errorf("Invalid ACL: multiple entries with same scope, type and name.")
		}
	}
	return nil
}

// changed returns the scope as a request leaves it. Default entries that it lacks are taken from the access ones.
func (s scope) changed(r *hdfs.AclRequest, defaults bool, own scope) (scope, error) {
	given, before := scopeOf(r.Entries, defaults), s
	switch {
	case defaults && r.Change >= hdfs.AclRequest_REMOVE_DEFAULT:
		return nil, nil
	case r.Change == hdfs.AclRequest_REMOVE_ALL:
		return scope{s.base(hdfs.AclEntry_USER), s.base(hdfs.AclEntry_GROUP), s.base(hdfs.AclEntry_OTHER)}, nil
	case r.Change == hdfs.AclRequest_REMOVE_DEFAULT || len(given) == 0:
		return s, nil
	case r.Change == hdfs.AclRequest_SET:
		s = nil
	}
	for _, e := range given {
		if s = s.with(e); r.Change == hdfs.AclRequest_REMOVE {
			s = s.without(e)
		}
	}
	if r.Change == hdfs.AclRequest_REMOVE && len(s) == len(before) || defaults && len(s) == 0 {
		return s, nil
	}
	for _, kind := range inMode(false) {
		if s.base(kind) == nil && !defaults {
			return nil, status.Invalid.Errorf("Invalid ACL: the user, group and other entries are required.")
		} else if s.base(kind) == nil {
			s = s.with(&hdfs.AclEntry{Default: true, Kind: kind, Access: own.base(kind).Access})
		}
	}
	s, err := s.masked(defaults, given.base(hdfs.AclEntry_MASK) != nil)
	if len(s) > maxACL {
		err = status.Invalid.Errorf("Invalid ACL: ACL has %d entries, which exceeds maximum of %d.", len(s), maxACL)
	}
	return s, err
}

// masked makes the mask let through all that groups and named users are granted, unless the request has spoken of it.
func (s scope) masked(defaults, spoken bool) (scope, error) {
	mask, needed := &hdfs.AclEntry{Default: defaults, Kind: hdfs.AclEntry_MASK}, false
	for _, e := range s {
		if needed = needed || e.Name != ""; e.Name != "" || e.Kind == hdfs.AclEntry_GROUP {
			mask.Access |= e.Access
		}
	}
	switch has := s.base(hdfs.AclEntry_MASK) != nil; {
	case spoken && needed && !has:
		return nil, status.Invalid.Errorf("Invalid ACL: mask is required and cannot be deleted.")
	case !spoken && (needed || has):
		return s.with(mask), nil
	}
	return s, nil
}
