package gateway

import (
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

const (
	defaultScope = 1
	stickyBit    = 0o1000
)

func changesACL(change hdfs.AclRequest_Change) method {
	return serves(func(s *session, r *wire.AclRequest) (*wire.Empty, error) {
		entries := make([]*hdfs.AclEntry, len(r.Entries))
		for i, e := range r.Entries {
			entries[i] = &hdfs.AclEntry{Default: e.GetScope() == defaultScope, Kind: hdfs.AclEntry_Kind(e.GetKind()), Name: e.GetName(), Access: e.GetAccess()}
		}
		return done(s.fs.ChangeACL(r.GetSrc(), change, entries))
	})
}

func (s *session) aclStatus(r *wire.Path) (*wire.AclReply, error) {
	acl, err := s.fs.ACL(r.GetSrc())
	if err != nil {
		return nil, err
	}
	f := acl.Status
	reply := &wire.Acl{Owner: &f.Owner, Group: &f.Group, Sticky: new(f.Mode&stickyBit != 0), Mode: &wire.Mode{Bits: &f.Mode}}
	for _, e := range acl.Extended() {
		entry := &wire.AclEntry{Kind: new(uint32(e.Kind)), Scope: new(uint32(0)), Access: &e.Access}
		if e.Default {
			*entry.Scope = defaultScope
		}
		if e.Name != "" {
			entry.Name = &e.Name
		}
		reply.Entries = append(reply.Entries, entry)
	}
	return &wire.AclReply{Acl: reply}, nil
}

// xattrSpaces are the namespaces of extended attributes, by number.
func xattrSpaces() []string { return []string{"user", "trusted", "security", "system", "raw"} }

func xattrName(x *wire.Xattr) string {
	spaces := xattrSpaces()
	return spaces[min(int(x.GetSpace()), len(spaces)-1)] + "." + x.GetName()
}

func (s *session) xattrs(r *wire.XattrRequest) (*wire.Xattrs, error) {
	var names []string
	for _, x := range r.Xattrs {
		names = append(names, xattrName(x))
	}
	found, err := s.fs.Xattrs(r.GetSrc(), names...)
	reply := &wire.Xattrs{}
	for _, x := range found {
		space, name, _ := strings.Cut(x.Name, ".")
		reply.Xattrs = append(reply.Xattrs, &wire.Xattr{Space: new(uint32(slices.Index(xattrSpaces(), space))), Name: &name, Value: x.Value})
	}
	return reply, err
}

func (s *session) xattrNames(r *wire.Path) (*wire.Xattrs, error) {
	reply, err := s.xattrs(&wire.XattrRequest{Src: r.Src})
	for _, x := range reply.Xattrs {
		x.Value = nil
	}
	return reply, err
}

func (s *session) setXattr(r *wire.XattrRequest) (*wire.Empty, error) {
	change := client.XattrChange(r.GetFlags()) & client.SetXattr
	if change == client.RemoveXattr {
		return nil, status.Invalid.Errorf("A flag must be specified.")
	}
	return s.changeXattr(r, change)
}

func (s *session) changeXattr(r *wire.XattrRequest, change client.XattrChange) (*wire.Empty, error) {
	if len(r.Xattrs) != 1 {
		return nil, status.Invalid.Errorf("the call takes one attribute")
	}
	return done(s.fs.ChangeXattr(r.GetSrc(), change, xattrName(r.Xattrs[0]), r.Xattrs[0].Value))
}

func (s *session) createSnapshot(r *wire.NamesRequest) (*wire.Text, error) {
	name, err := s.fs.CreateSnapshot(r.GetSrc(), r.GetFirst())
	return &wire.Text{Text: &name}, err
}

func (s *session) deleteSnapshot(r *wire.NamesRequest) (*wire.Empty, error) {
	return done(s.fs.DeleteSnapshot(r.GetSrc(), r.GetFirst()))
}

func (s *session) renameSnapshot(r *wire.NamesRequest) (*wire.Empty, error) {
	return done(s.fs.RenameSnapshot(r.GetSrc(), r.GetFirst(), r.GetSecond()))
}

func (s *session) snapshottables(*wire.Empty) (*wire.SnapshottablesReply, error) {
	found, err := s.fs.Snapshottables()
	if len(found.Directories) == 0 {
		return &wire.SnapshottablesReply{}, err
	}
	list := &wire.Snapshottables{}
	for i, dir := range found.Directories {
		_, name := path.Split(dir.Name)
		list.Directories = append(list.Directories, &wire.Snapshottable{
			Status: describe(dir, name), Quota: new(uint32(hdfs.MaxSnapshots)), Snapshots: &found.Snapshots[i], Parent: []byte(path.Dir(dir.Name)),
		})
	}
	return &wire.SnapshottablesReply{List: list}, nil
}

func (s *session) compareSnapshots(r *wire.NamesRequest) (*wire.ComparisonReply, error) {
	differences, err := s.fs.CompareSnapshots(r.GetSrc(), r.GetFirst(), r.GetSecond())
	comparison := &wire.Comparison{Root: r.Src, From: new(r.GetFirst()), To: new(r.GetSecond())}
	for _, d := range differences {
		difference := &wire.Difference{Path: append([]byte{}, d.Path...), Kind: &d.Kind}
		if comparison.Differences = append(comparison.Differences, difference); d.Target != "" {
			difference.Target = []byte(d.Target)
		}
	}
	return &wire.ComparisonReply{Comparison: comparison}, err
}
