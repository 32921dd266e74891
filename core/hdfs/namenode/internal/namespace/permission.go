package namespace

import (
	"cmp"
	iofs "io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

const (
	// superGroup's members may do all that the superuser may.
	superGroup = "supergroup"
	// In a sticky directory, only an entry's owner or the directory's may remove it.
	sticky    = 0o1000
	modeBits  = sticky | 0o777
	maxGroups = 1024
)

// access is permission bits.
type access uint16

const (
	enter access = 1 << iota
	write
	read
	everything = enter | write | read
)

func (a access) String() string {
	return [...]string{"NONE", "EXECUTE", "WRITE", "WRITE_EXECUTE", "READ", "READ_EXECUTE", "READ_WRITE", "ALL"}[a&everything]
}

// nameID stands for a user's or a group's name. They count from 1, in the order of first use.
type nameID uint32

type names struct {
	list []string
	ids  map[string]nameID
}

func (n *names) text(id nameID) string { return n.list[id-1] }

func (n *names) intern(name string) nameID {
	if n.ids[name] == 0 {
		if n.ids == nil {
			n.ids = map[string]nameID{}
		}
		n.list = append(n.list, name)
		n.ids[name] = nameID(len(n.list))
	}
	return n.ids[name]
}

func checkName(name string) error {
	if len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return status.Invalid.Errorf("%.40q is not the name of a user or a group", name)
	}
	return nil
}

// user is whom a call acts as.
type user struct {
	name   string
	id     nameID // 0 if it has never owned anything
	groups []string
	super  bool
}

func (ns *Namespace) user(name string) user {
	if ns.pool != nil && name == ns.pool.Superuser {
		return user{name: name, super: true}
	}
	membership, _ := ns.groups.Get(name)
	return user{name, ns.names.ids[name], membership.GetGroups(), slices.Contains(membership.GetGroups(), superGroup)}
}

// Superuser refuses anyone else.
func (ns *Namespace) Superuser(name string) error {
	if !ns.user(name).super {
		return status.Denied.Errorf("Access denied for user %s. Superuser privilege is required", name)
	}
	return nil
}

// Groups returns each user's.
func (ns *Namespace) Groups() []*hdfs.Membership { return ns.groups.Values() }

// SetGroups says which groups a user is in.
func (ns *Namespace) SetGroups(m *hdfs.Membership) error {
	if len(m.Groups) > maxGroups || m.User == "" || slices.Contains(m.Groups, "") {
		return status.Invalid.Errorf("a user has a name, and up to %d groups with names", maxGroups)
	}
	for _, name := range append([]string{m.User}, m.Groups...) {
		if err := checkName(name); err != nil {
			return err
		}
	}
	if ns.groups.Set(m.User, m); len(m.Groups) == 0 {
		ns.groups.Delete(m.User)
	}
	return nil
}

func (u user) owns(i Inode) bool { return u.super || u.id == i.owner }

func (ns *Namespace) may(u user, i Inode, need access) bool {
	granted := access(i.mode)
	switch {
	case u.super:
		return true
	case u.id == i.owner:
		granted >>= 6
	default:
		if stored := ns.extrasOf(i).GetAcl(); len(stored) > 0 && !stored[0].Default {
			if allowed, decided := ns.grants(u, i, stored, need); decided {
				return allowed
			}
		} else if slices.Contains(u.groups, ns.names.text(i.group)) {
			granted >>= 3
		}
	}
	return granted&need == need
}

// permit refuses in HDFS's words.
func (ns *Namespace) permit(u user, f Found, need access) error {
	if ns.may(u, f.Inode, need) {
		return nil
	}
	return status.Denied.Errorf("Permission denied: user=%s, access=%v, inode=%s", u.name, need, ns.describe(f))
}

func permitOwner(u user, f Found) error {
	if u.owns(f.Inode) {
		return nil
	}
	return status.Denied.Errorf("Permission denied. user=%s is not the owner of inode=%s", u.name, cmp.Or(f.path, "/"))
}

// permitEntry checks that the user may look up a name in it.
func (ns *Namespace) permitEntry(u user, dir Found) error {
	if !dir.Directory() {
		return status.NotDirectory
	}
	return ns.permit(u, dir, enter)
}

func (ns *Namespace) describe(f Found) string {
	mode := iofs.FileMode(f.mode).Perm()
	if f.Directory() {
		mode |= iofs.ModeDir
	}
	if f.mode&sticky != 0 {
		mode |= iofs.ModeSticky
	}
	return `"` + cmp.Or(f.path, "/") + `":` + ns.names.text(f.owner) + ":" + ns.names.text(f.group) + ":" + fs.ModeString(mode)
}

// permitUnlink checks that the user may take an entry out of its directory.
func (ns *Namespace) permitUnlink(u user, f Found) error {
	dir := ns.above(f)
	if err := ns.permit(u, dir, write); err != nil || dir.mode&sticky == 0 || u.owns(dir.Inode) || u.owns(f.Inode) {
		return err
	}
	return status.Denied.Errorf("Permission denied by sticky bit: user=%s, path=%s, parent=%s", u.name, ns.describe(f), ns.describe(dir))
}

// permitTree checks the user's access to every directory of a tree that is not empty, and if that
// includes writing, to their sticky bits. It skips the parts that are wholly the user's own.
func (ns *Namespace) permitTree(u user, top Found, need access) error {
	if u.super || !top.Directory() {
		return nil
	}
	d := ns.directory(top.Inode)
	if d.children == 0 {
		return nil
	}
	guarded := need&write != 0 && top.mode&sticky != 0 && !u.owns(top.Inode)
	if err := ns.permit(u, top, need); err != nil || !guarded && d.allOwnedBy(u.id) {
		return err
	}
	for name, child := range ns.children(top.Inode, "") {
		if guarded && !u.owns(child) {
			return ns.permitUnlink(u, below(top, name, child))
		} else if child.Directory() {
			if err := ns.permitTree(u, below(top, name, child), need); err != nil {
				return err
			}
		}
	}
	return nil
}
