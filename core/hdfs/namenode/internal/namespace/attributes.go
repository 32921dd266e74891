package namespace

import (
	"cmp"
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// SetAttributes changes an inode's mode, owner, group, times, replication, quotas or coding policy.
func (ns *Namespace) SetAttributes(c consensus.Context, r *hdfs.AttributesRequest) error {
	u, need := ns.user(c.User), access(0)
	if r.ModifiedMillis != nil || r.AccessedMillis != nil || r.Replication != nil || r.Coding != nil {
		need = write
	}
	f, err := ns.find(u, r.Path, need)
	if err != nil {
		return err
	}
	if err := cmp.Or(ns.checkOwnership(u, f, r), ns.checkReplication(f, r), ns.checkQuotas(u, f, r), checkPolicy(f, r)); err != nil {
		return err
	}
	ns.recharge(f.ID, func() {
		i := f.inode
		if r.Owner != "" {
			i.owner = ns.names.intern(r.Owner)
		}
		if r.Group != "" {
			i.group = ns.names.intern(r.Group)
		}
		assign(&i.mode, r.Mode)
		assign(&i.modified, r.ModifiedMillis)
		assign(&i.Accessed, r.AccessedMillis)
		assign(&i.Replication, r.Replication)
		assign(&i.Coding, r.Coding)
		ns.inodes.Set(f.ID, i)
	})
	if f.Directory() {
		d := ns.directories.Edit(f.ID)
		assign(&d.nameQuota, r.NameQuota)
		assign(&d.spaceQuota, r.SpaceQuota)
	} else if r.Replication != nil {
		ns.changedAll(ns.Spans(f.Inode))
	}
	return nil
}

func assign[To, From hdfs.Coding | uint16 | uint32 | int64](field *To, value *From) {
	if value != nil {
		*field = To(*value)
	}
}

func (ns *Namespace) checkOwnership(u user, f Found, r *hdfs.AttributesRequest) error {
	switch {
	case r.GetMode() > modeBits:
		return status.Invalid.Errorf("%o is not a mode from 0 to 1777", r.GetMode())
	case u.super || r.Mode == nil && r.Owner == "" && r.Group == "":
	case !u.owns(f.Inode):
		return permitOwner(u, f)
	case r.Owner != "" && r.Owner != u.name:
		return status.Denied.Errorf("User %s is not a super user (non-super user cannot change owner).", u.name)
	case r.Group != "" && !slices.Contains(u.groups, r.Group):
		return status.Denied.Errorf("User %s does not belong to %s", u.name, r.Group)
	}
	return cmp.Or(checkName(r.Owner), checkName(r.Group))
}

func (ns *Namespace) checkReplication(f Found, r *hdfs.AttributesRequest) error {
	switch {
	case r.Replication == nil:
		return nil
	case f.Directory():
		return status.IsDirectory
	case *r.Replication < 1 || *r.Replication > maxReplication:
		return status.Invalid.Errorf("a file has from 1 to %d replicas, not %d", maxReplication, *r.Replication)
	case f.Coding != 0: // it counts only once the file is converted
		return nil
	}
	now := int64(f.Replication)
	return ns.afford(ns.above(f), usage{space: ns.usage(f.Inode).space / now * (int64(*r.Replication) - now)}, 0)
}

func checkPolicy(f Found, r *hdfs.AttributesRequest) error {
	if r.Coding != nil && !f.Directory() {
		return status.NotDirectory
	}
	return checkCoding(r.GetCoding())
}

// checkQuotas allows a quota that is already exceeded, as HDFS does.
func (ns *Namespace) checkQuotas(u user, f Found, r *hdfs.AttributesRequest) error {
	switch {
	case r.NameQuota == nil && r.SpaceQuota == nil:
		return nil
	case !f.Directory():
		return status.NotDirectory
	case r.NameQuota != nil && *r.NameQuota < 1 && *r.NameQuota != noQuota || r.GetSpaceQuota() < noQuota:
		return status.Invalid.Errorf("a quota of names is at least 1, and one of space at least 0")
	}
	return ns.Superuser(u.name)
}

// NoteAccess records that a file has been opened. That is not worth a relic, so a snapshot may see it too.
func (ns *Namespace) NoteAccess(c consensus.Context, r *AccessRequest) {
	if _, exists := ns.Inode(hdfs.InodeID(r.File)); exists {
		ns.inodes.Edit(hdfs.InodeID(r.File)).Accessed = c.UnixMillis
	}
}
