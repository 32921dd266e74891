package namespace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// ChangeSnapshots takes, renames or deletes a directory's snapshot, or says whether it may have any.
func (ns *Namespace) ChangeSnapshots(c consensus.Context, r *hdfs.SnapshotRequest) error {
	u := ns.user(c.User)
	dir, err := ns.find(u, r.Path, 0)
	switch {
	case err != nil:
		return err
	case !dir.Directory():
		return status.NotDirectory
	case r.Change == hdfs.SnapshotRequest_ALLOW || r.Change == hdfs.SnapshotRequest_DISALLOW:
		return ns.allowSnapshots(u, dir, r.Change == hdfs.SnapshotRequest_ALLOW)
	}
	shelf := ns.shelves.At(dir.ID).CloneVT()
	if err := permitOwner(u, dir); err != nil {
		return err
	} else if shelf == nil {
		return status.Snapshot.Errorf("Directory is not a snapshottable directory: %s", r.Path)
	}
	switch i := slices.Index(shelf.Names, r.Name); {
	case r.Change == hdfs.SnapshotRequest_CREATE:
		err = ns.takeSnapshot(c, shelf, r.Name)
	case i < 0:
		err = status.Snapshot.Errorf("The snapshot %s does not exist for directory %s", r.Name, r.Path)
	case r.Change == hdfs.SnapshotRequest_DELETE:
		shelf.Ids, shelf.Names = slices.Delete(shelf.Ids, i, i+1), slices.Delete(shelf.Names, i, i+1)
		ns.charge(dir.ID, usage{snapshots: 1}, -1)
		ns.snapshots, ns.sweep = ns.snapshots-1, &Sweep{Next: cmp.Or(ns.sweep.GetNext(), &Relic{}), Again: ns.sweep != nil}
	case r.NewName != r.Name:
		err = shelf.checkName(r.NewName)
		shelf.Names[i] = r.NewName
	}
	if err == nil {
		ns.shelves.Set(dir.ID, shelf)
	}
	return err
}

func (ns *Namespace) allowSnapshots(u user, dir Found, allow bool) error {
	shelf := ns.shelves.At(dir.ID)
	switch err := ns.Superuser(u.name); {
	case err != nil:
		return err
	case allow:
		ns.shelves.Set(dir.ID, cmp.Or(shelf, &Shelf{Directory: uint64(dir.ID)}))
	case len(shelf.GetIds()) > 0:
		return status.Snapshot.Errorf("The directory %s has snapshot(s). Please redo the operation after removing all the snapshots.", cmp.Or(dir.path, "/"))
	default:
		ns.shelves.Delete(dir.ID)
	}
	return nil
}

func (s *Shelf) checkName(name string) error {
	if name == "" || name == fs.SnapshotsName || strings.Contains(name, "/") || checkPath("/"+name) != nil {
		return status.Invalid.Errorf("%.80q cannot be the name of a snapshot", name)
	} else if slices.Contains(s.Names, name) {
		return status.Snapshot.Errorf("There is already a snapshot with the same name %q.", name)
	}
	return nil
}

// takeSnapshot gives the directory the present time, which the snapshot so keeps.
func (ns *Namespace) takeSnapshot(c consensus.Context, shelf *Shelf, name string) error {
	if err := shelf.checkName(name); err != nil {
		return err
	} else if len(shelf.Ids) == hdfs.MaxSnapshots {
		return status.Snapshot.Errorf("a directory has at most %d snapshots", hdfs.MaxSnapshots)
	}
	ns.charge(hdfs.InodeID(shelf.Directory), usage{snapshots: 1}, 1)
	ns.inodes.Edit(hdfs.InodeID(shelf.Directory)).modified = c.UnixMillis
	ns.lastSnapshot, ns.snapshots = ns.lastSnapshot+1, ns.snapshots+1
	shelf.Ids, shelf.Names = append(shelf.Ids, uint64(ns.lastSnapshot)), append(shelf.Names, name)
	return nil
}

// unshelved refuses to delete or move a tree in which some directory has snapshots.
func (ns *Namespace) unshelved(top Found) error {
	if ns.directories.At(top.ID).snapshots > 0 {
		return status.Snapshot.Errorf("The directory %s cannot be deleted or moved since it or one under it already has snapshots", top.path)
	}
	return nil
}

// cutSnapshot cuts a path at the name that leads into snapshots. What follows is empty or begins with a slash.
func cutSnapshot(path string) (dir, rest string, found bool) {
	const mark = "/" + fs.SnapshotsName
	if !strings.Contains(path, mark) {
		return path, "", false
	}
	if i := strings.Index(path+"/", mark+"/"); i >= 0 {
		return cmp.Or(path[:i], "/"), path[i+len(mark):], true
	}
	return path, "", false
}

// see is find for a call that only reads, and so may look into snapshots.
func (ns *Namespace) see(u user, path string, need access) (Found, error) {
	dir, rest, frozen := cutSnapshot(path)
	if !frozen {
		return ns.find(u, path, need)
	} else if err := checkPath(path); err != nil {
		return Found{}, err
	}
	at, err := ns.find(u, dir, 0)
	if err == nil {
		err = ns.permitEntry(u, at)
	}
	shelf := ns.shelves.At(at.ID)
	if err != nil || shelf == nil {
		return at, cmp.Or[error](err, status.NotFound)
	}
	if at.path, at.shelf = path[:len(path)-len(rest)], shelf; rest != "" {
		name, missing, _ := strings.Cut(rest[1:], "/")
		i := slices.Index(shelf.Names, name)
		if i < 0 {
			return at, status.NotFound
		}
		at, missing, err = ns.descend(u, below(at, name, ns.inodeAt(at.ID, SnapshotID(shelf.Ids[i]))), path, missing)
		if err != nil || missing != "" {
			return at, cmp.Or[error](err, status.NotFound)
		}
	}
	return at, ns.permit(u, at, need)
}

// shelved yields a directory's snapshots after a name, in order.
func (ns *Namespace) shelved(shelf *Shelf, after string) func(func(string, Inode) bool) {
	return func(yield func(string, Inode) bool) {
		var order []int
		for i, name := range shelf.Names {
			if name > after {
				order = append(order, i)
			}
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(shelf.Names[a], shelf.Names[b]) })
		for _, i := range order {
			if !yield(shelf.Names[i], ns.inodeAt(hdfs.InodeID(shelf.Directory), SnapshotID(shelf.Ids[i]))) {
				return
			}
		}
	}
}

// Snapshottables returns the directories that a user owns and that allow snapshots.
func (ns *Namespace) Snapshottables(name string) *hdfs.Snapshottables {
	u, list, paths := ns.user(name), &hdfs.Snapshottables{}, map[hdfs.InodeID]string{rootID: ""}
	for _, shelf := range values(&ns.shelves) {
		if dir := ns.inode(hdfs.InodeID(shelf.Directory)); u.owns(dir) && ns.attached(dir) {
			list.Directories = append(list.Directories, ns.Status(dir, cmp.Or(ns.pathOf(dir, paths), "/")))
			list.Snapshots = append(list.Snapshots, uint32(len(shelf.Ids)))
		}
	}
	return list
}

// pathOf finds a directory's path. Only its parent knows its name, so those of its siblings are noted on the way.
func (ns *Namespace) pathOf(dir Inode, known map[hdfs.InodeID]string) string {
	if _, ok := known[dir.ID]; !ok {
		parent := ns.inode(dir.parent)
		above := ns.pathOf(parent, known)
		for name, child := range ns.children(parent, "") {
			if child.Directory() {
				known[child.ID] = above + "/" + name
			}
		}
	}
	return known[dir.ID]
}
