package checker

import (
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// snapshots is the name under which a directory's are. In the model each is a whole copy.
const snapshots = ".snapshot"

func frozen(name string) bool { return strings.Contains(name, snapshots) }

func (t tree) hasSnapshots(top string) bool {
	return slices.ContainsFunc(t, func(n node) bool { return within(n.Name, top) && frozen(n.Name) })
}

func (o *outcome) snapshot(dir node) {
	t, top := o.before, path.Join(dir.Name, snapshots, o.To)
	o.refuse(status.NotDirectory, !dir.directory())
	if o.Verb == Allow || o.Verb == Disallow {
		o.refuse(status.Denied, o.User != "")
		o.refuse(status.Snapshot, o.Verb == Disallow && t.hasSnapshots(top))
		dir.snapshottable = o.Verb == Allow
		o.after = t.with(dir)
		return
	}
	_, taken := t.find(top)
	o.refuse(status.Denied, !o.owns(dir))
	if o.refuse(status.Snapshot, !dir.snapshottable || taken == (o.Verb == Snapshot)); o.Verb == Unsnapshot {
		o.after = t.without(top)
		return
	}
	copies := slices.DeleteFunc(t.under(dir.Name), func(n node) bool { return frozen(n.Name) })
	for i, n := range copies {
		if dir.Name != "." {
			n.Name = n.Name[len(dir.Name):]
		}
		n.Name, n.writer, n.snapshottable = path.Join(top, n.Name), 0, false
		copies[i] = n
	}
	o.after = t.with(copies...)
}
