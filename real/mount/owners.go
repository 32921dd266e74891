package mount

import (
	"os"
	"os/user"
	"strconv"
	"sync"
)

// nobody owns what belongs to a user whom this host does not know.
const nobody = 65534

// owners turns the cluster's names into this host's ids. The credential's user is whoever has mounted it,
// and so is a group that the host does not know.
type owners struct {
	self          string
	mu            sync.Mutex
	users, groups map[string]uint32
}

func newOwners(self string) *owners {
	return &owners{self: self, users: map[string]uint32{self: uint32(os.Getuid())}, groups: map[string]uint32{}}
}

func number(id string, usual uint32) uint32 {
	if n, err := strconv.ParseUint(id, 10, 32); err == nil {
		return uint32(n)
	}
	return usual
}

func (o *owners) ids(owner, group string) (uid, gid uint32) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, known := o.users[owner]; !known {
		o.users[owner] = number(owner, nobody)
		if u, err := user.Lookup(owner); err == nil {
			o.users[owner] = number(u.Uid, nobody)
		}
	}
	if _, known := o.groups[group]; !known {
		o.groups[group] = number(group, uint32(os.Getgid()))
		if g, err := user.LookupGroup(group); err == nil {
			o.groups[group] = number(g.Gid, nobody)
		}
	}
	return o.users[owner], o.groups[group]
}

// owner returns the name of a user id, which is its number if it has none.
func (o *owners) owner(uid uint32) string {
	id := strconv.FormatUint(uint64(uid), 10)
	if int(uid) == os.Getuid() {
		return o.self
	} else if u, err := user.LookupId(id); err == nil {
		return u.Username
	}
	return id
}

func groupName(gid uint32) string {
	id := strconv.FormatUint(uint64(gid), 10)
	if g, err := user.LookupGroupId(id); err == nil {
		return g.Name
	}
	return id
}
