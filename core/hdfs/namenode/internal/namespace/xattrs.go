package namespace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// HDFS's limits: the extended attributes of an inode, and one's name and value together.
const (
	maxXattrs     = 32
	maxXattrBytes = 16 << 10
)

// An attribute's name begins with its namespace. Only a superuser sees the trusted one.
const (
	userSpace    = "user."
	trustedSpace = "trusted."
)

func (ns *Namespace) setExtras(id hdfs.InodeID, acl []*hdfs.AclEntry, xattrs []*hdfs.Xattr) {
	if len(acl)+len(xattrs) == 0 {
		ns.extras.Delete(id)
		return
	}
	extras := &Extras{Acl: acl, Xattrs: xattrs}
	extras.Hash = xxh3.Hash(rpc.Encode(extras))
	extras.Inode = uint64(id)
	ns.extras.Set(id, extras)
}

// Xattrs returns the extended attributes that a user may see, by name.
func (ns *Namespace) Xattrs(name string, r *hdfs.StatRequest) (*hdfs.Xattrs, error) {
	u := ns.user(name)
	f, err := ns.see(u, r.Path, read)
	if err != nil {
		return nil, err
	}
	return &hdfs.Xattrs{Xattrs: slices.DeleteFunc(slices.Clone(ns.extrasOf(f.Inode).GetXattrs()), func(x *hdfs.Xattr) bool {
		return !u.super && !strings.HasPrefix(x.Name, userSpace)
	})}, nil
}

// ChangeXattr sets or removes an extended attribute.
func (ns *Namespace) ChangeXattr(c consensus.Context, r *hdfs.XattrRequest) error {
	u, name := ns.user(c.User), r.Xattr.GetName()
	f, err := ns.find(u, r.Path, 0)
	if err == nil {
		err = cmp.Or(checkXattr(u, r.Xattr), ns.permitXattrs(u, f))
	}
	if err != nil {
		return err
	}
	xattrs := slices.Clone(ns.extras.At(f.ID).GetXattrs())
	switch i, found := slices.BinarySearchFunc(xattrs, name, func(x *hdfs.Xattr, name string) int { return cmp.Compare(x.Name, name) }); {
	case found && r.Replace:
		xattrs[i] = r.Xattr
	case found && r.Create:
		return status.Exists.Errorf("XAttr: %s already exists. The REPLACE flag must be specified.", name)
	case found:
		xattrs = slices.Delete(xattrs, i, i+1)
	case r.Create && len(xattrs) == maxXattrs:
		return status.TooLarge.Errorf("Cannot add additional XAttr to inode, would exceed limit of %d", maxXattrs)
	case r.Create:
		xattrs = slices.Insert(xattrs, i, r.Xattr)
	case r.Replace:
		return status.NoAttribute.Errorf("XAttr: %s does not exist. The CREATE flag must be specified.", name)
	default:
		return status.NoAttribute.Errorf("No matching attributes found for remove operation")
	}
	ns.preserve(f.ID)
	ns.setExtras(f.ID, ns.extras.At(f.ID).GetAcl(), xattrs)
	return nil
}

func checkXattr(u user, x *hdfs.Xattr) error {
	space, short, _ := strings.Cut(x.GetName(), ".")
	switch size := len(short) + len(x.GetValue()); {
	case short == "" || strings.Contains(short, "\x00"):
		return status.Invalid.Errorf("An XAttr name must be prefixed with user/trusted/security/system/raw, followed by a '.'")
	case space+"." != userSpace && (space+"." != trustedSpace || !u.super):
		return status.Denied.Errorf("User doesn't have permission for xattr: %.300s", x.Name)
	case size > maxXattrBytes:
		return status.TooLarge.Errorf("The XAttr is too big. The maximum combined size of the name and value is %d, but the total size is %d", maxXattrBytes, size)
	}
	return nil
}

// permitXattrs keeps those who may write in a sticky directory away from the directory's own attributes.
func (ns *Namespace) permitXattrs(u user, f Found) error {
	if f.Directory() && f.mode&sticky != 0 {
		return permitOwner(u, f)
	}
	return ns.permit(u, f, write)
}
