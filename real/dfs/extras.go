package dfs

import (
	"cmp"
	"strings"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
)

// ACL returns all the entries of a file's or a directory's, each as in default:user:ann:r-x.
func (c *Client) ACL(name string) (entries []string, err error) {
	acl, err := get(c, "getfacl", name, c.system.ACL)
	for _, e := range acl.GetEntries() {
		entries = append(entries, e.Text())
	}
	return entries, err
}

func (c *Client) changeACL(name string, change hdfs.AclRequest_Change, entries []string) error {
	return c.do("setfacl", name, func() error {
		parsed, err := hdfs.ParseACL(strings.Join(entries, ","), change)
		if err != nil {
			return err
		}
		return c.system.ChangeACL(name, change, parsed)
	})
}

// Grant adds entries to an ACL, each in the place of any for the same user or group.
func (c *Client) Grant(name string, entries ...string) error {
	return c.changeACL(name, hdfs.AclRequest_MODIFY, entries)
}

// Revoke removes entries, which are named as in user:ann.
func (c *Client) Revoke(name string, entries ...string) error {
	return c.changeACL(name, hdfs.AclRequest_REMOVE, entries)
}

// RemoveACL leaves only the mode.
func (c *Client) RemoveACL(name string) error {
	return c.changeACL(name, hdfs.AclRequest_REMOVE_ALL, nil)
}

// Xattrs returns the extended attributes that the user may see.
func (c *Client) Xattrs(name string) (map[string][]byte, error) {
	return get(c, "getfattr", name, func(name string) (map[string][]byte, error) {
		xattrs, err := c.system.Xattrs(name)
		byName := make(map[string][]byte, len(xattrs))
		for _, x := range xattrs {
			byName[x.Name] = x.Value
		}
		return byName, err
	})
}

// The flags of SetXattr, which are those of setxattr(2).
const (
	XattrCreate  = int(client.CreateXattr)
	XattrReplace = int(client.ReplaceXattr)
)

// SetXattr sets an extended attribute such as user.origin. With no flag it may be new or not.
func (c *Client) SetXattr(name, attribute string, value []byte, flags int) error {
	change := cmp.Or(client.XattrChange(flags)&client.SetXattr, client.SetXattr)
	return c.do("setfattr", name, func() error { return c.system.ChangeXattr(name, change, attribute, value) })
}

// RemoveXattr removes one.
func (c *Client) RemoveXattr(name, attribute string) error {
	return c.do("setfattr", name, func() error { return c.system.ChangeXattr(name, client.RemoveXattr, attribute, nil) })
}

// AllowSnapshots says whether a directory's owner may take snapshots of it. Only a superuser can.
func (c *Client) AllowSnapshots(dir string, allow bool) error {
	return c.do("snapshot", dir, func() error { return c.system.AllowSnapshots(dir, allow) })
}

// CreateSnapshot takes one, and returns the path at which it is read. Without a name it is named for the time.
func (c *Client) CreateSnapshot(dir, name string) (string, error) {
	return get(c, "snapshot", dir, func(dir string) (string, error) { return c.system.CreateSnapshot(dir, name) })
}

// DeleteSnapshot deletes one.
func (c *Client) DeleteSnapshot(dir, name string) error {
	return c.do("snapshot", dir, func() error { return c.system.DeleteSnapshot(dir, name) })
}

// SetCoding gives a directory the erasure-coding policy, such as RS-6-3-1024k, of the files that are made under it from
// now on. With "replication" they are not coded, and with no name the directories above it decide.
func (c *Client) SetCoding(dir, policy string) error {
	return c.do("code", dir, func() (err error) {
		var coding hdfs.Coding
		if policy != "" {
			if coding, err = hdfs.ParseCoding(policy); err != nil {
				return err
			}
		}
		return c.system.SetCoding(dir, coding)
	})
}

// Coding returns a file's policy, or the one that holds in a directory. It is empty for replication.
func (c *Client) Coding(name string) (string, error) {
	coding, err := get(c, "stat", name, c.system.Coding)
	return coding.String(), err
}
