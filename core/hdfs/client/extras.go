package client

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// ACL returns all the entries of a file's or a directory's, also those that its mode stands for.
func (c *Client) ACL(name string) (*hdfs.Acl, error) {
	acl, err := hdfs.GetACL.Call(c.NameNode(name), &hdfs.StatRequest{Path: c.Abs(name)})
	return acl, fs.Error("getfacl", name, err)
}

// ChangeACL changes it.
func (c *Client) ChangeACL(name string, change hdfs.AclRequest_Change, entries []*hdfs.AclEntry) error {
	_, err := hdfs.ChangeACL.Call(c.NameNode(name), &hdfs.AclRequest{Path: c.Abs(name), Change: change, Entries: entries})
	return fs.Error("setfacl", name, err)
}

// xattrName makes the case of the namespace count for nothing.
func xattrName(name string) string {
	if space, short, ok := strings.Cut(name, "."); ok {
		return strings.ToLower(space) + "." + short
	}
	return name
}

// Xattrs returns the extended attributes of some names, or with none all that the user may see.
func (c *Client) Xattrs(name string, only ...string) (xattrs []*hdfs.Xattr, err error) {
	all, err := hdfs.GetXattrs.Call(c.NameNode(name), &hdfs.StatRequest{Path: c.Abs(name)})
	if err != nil || len(only) == 0 {
		return all.Xattrs, fs.Error("getfattr", name, err)
	}
	for _, wanted := range only {
		i := slices.IndexFunc(all.Xattrs, func(x *hdfs.Xattr) bool { return x.Name == xattrName(wanted) })
		if i < 0 {
			return nil, fs.Error("getfattr", name, status.NoAttribute.Errorf("At least one of the attributes provided was not found."))
		}
		xattrs = append(xattrs, all.Xattrs[i])
	}
	return xattrs, nil
}

// XattrChange says what may become of an extended attribute.
type XattrChange uint8

// The changes. The bits are Hadoop's.
const (
	RemoveXattr XattrChange = iota
	CreateXattr
	ReplaceXattr
	SetXattr
)

// ChangeXattr sets or removes one.
func (c *Client) ChangeXattr(name string, change XattrChange, attribute string, value []byte) error {
	_, err := hdfs.ChangeXattr.Call(c.NameNode(name), &hdfs.XattrRequest{
		Path: c.Abs(name), Xattr: &hdfs.Xattr{Name: xattrName(attribute), Value: value}, Create: change&CreateXattr != 0, Replace: change&ReplaceXattr != 0,
	})
	return fs.Error("setfattr", name, err)
}
