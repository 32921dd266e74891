package client

import (
	"cmp"
	"path"
	"slices"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

func (c *Client) changeSnapshots(dir string, r *hdfs.SnapshotRequest) error {
	r.Path = c.Abs(dir)
	_, err := hdfs.ChangeSnapshots.Call(c.NameNode(dir), r)
	return fs.Error("snapshot", dir, err)
}

// AllowSnapshots says whether a directory's owner may take snapshots of it. Only a superuser can.
func (c *Client) AllowSnapshots(dir string, allow bool) error {
	if allow {
		return c.changeSnapshots(dir, &hdfs.SnapshotRequest{Change: hdfs.SnapshotRequest_ALLOW})
	}
	return c.changeSnapshots(dir, &hdfs.SnapshotRequest{Change: hdfs.SnapshotRequest_DISALLOW})
}

// CreateSnapshot returns the path of a new one. Without a name it is named for the time, in UTC.
func (c *Client) CreateSnapshot(dir, name string) (string, error) {
	if name == "" {
		name = "s" + c.env.Wall().UTC().Format("20060102-150405.000")
	}
	return path.Join(c.Abs(dir), fs.SnapshotsName, name), c.changeSnapshots(dir, &hdfs.SnapshotRequest{Name: name})
}

// DeleteSnapshot deletes one, and soon after whatever only it has kept.
func (c *Client) DeleteSnapshot(dir, name string) error {
	return c.changeSnapshots(dir, &hdfs.SnapshotRequest{Change: hdfs.SnapshotRequest_DELETE, Name: name})
}

// RenameSnapshot renames one.
func (c *Client) RenameSnapshot(dir, from, to string) error {
	return c.changeSnapshots(dir, &hdfs.SnapshotRequest{Change: hdfs.SnapshotRequest_RENAME, Name: from, NewName: to})
}

// Snapshottables returns the directories that allow snapshots and that the user owns, or for a superuser all.
func (c *Client) Snapshottables() (*hdfs.Snapshottables, error) {
	all := &hdfs.Snapshottables{}
	replies, err := Everywhere(c, hdfs.ListSnapshottables, &rpc.Empty{})
	for _, reply := range replies {
		all.Directories, all.Snapshots = append(all.Directories, reply.Directories...), append(all.Snapshots, reply.Snapshots...)
	}
	return all, err
}

// Difference is a change between two snapshots. Its paths are relative to their directory, whose own is empty.
type Difference struct {
	// Kind is + for something made, - for deleted, M for modified and R for renamed to Target.
	Kind         string
	Path, Target string
}

// placed is an inode in a tree.
type placed struct {
	*hdfs.FileStatus
	path   string
	parent uint64
}

// CompareSnapshots goes through two snapshots of a directory. The name "." or "" stands for the directory as it is.
// Of a tree that was made or deleted it names only the top.
func (c *Client) CompareSnapshots(dir, from, to string) ([]Difference, error) {
	before, err := c.inventory(dir, from)
	if err != nil {
		return nil, err
	}
	after, err := c.inventory(dir, to)
	if err != nil {
		return nil, err
	}
	old, now, touched := byID(before), byID(after), map[uint64]bool{}
	var differences []Difference
	for _, p := range after {
		if was, stayed := old[p.Id]; !stayed && old[p.parent].FileStatus != nil {
			differences, touched[p.parent] = append(differences, Difference{Kind: "+", Path: p.path}), true
		} else if stayed && (was.parent != p.parent || path.Base(was.path) != path.Base(p.path)) {
			differences, touched[p.parent], touched[was.parent] = append(differences, Difference{"R", was.path, p.path}), true, true
		}
	}
	for _, p := range slices.Backward(before) { // a directory's entries come first
		if is, stayed := now[p.Id]; !stayed && now[p.parent].FileStatus != nil {
			differences, touched[p.parent] = append(differences, Difference{Kind: "-", Path: p.path}), true
		} else if stayed && (touched[p.Id] || modified(p.FileStatus, is.FileStatus)) {
			differences = append(differences, Difference{Kind: "M", Path: p.path})
		}
	}
	slices.SortStableFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Path, b.Path) })
	return differences, nil
}

// modified disregards a directory's time, which taking a snapshot changes.
func modified(a, b *hdfs.FileStatus) bool {
	return a.Length != b.Length || a.Mode != b.Mode || a.Owner != b.Owner || a.Group != b.Group || a.Replication != b.Replication || a.Extras != b.Extras ||
		!a.Directory && a.ModifiedMillis != b.ModifiedMillis
}

func byID(tree []placed) map[uint64]placed {
	index := make(map[uint64]placed, len(tree))
	for _, p := range tree {
		index[p.Id] = p
	}
	return index
}

// inventory lists a whole tree, each directory before its entries.
func (c *Client) inventory(dir, snapshot string) ([]placed, error) {
	root := c.Abs(dir)
	if snapshot != "" && snapshot != "." {
		root = path.Join(root, fs.SnapshotsName, path.Base(snapshot))
	}
	top, err := c.Status(root)
	if err == nil && !top.Directory {
		err = fs.Error("snapshot", root, status.NotDirectory)
	}
	tree := []placed{{FileStatus: top}}
	for i := 0; i < len(tree) && err == nil; i++ {
		if at := tree[i]; at.Children > 0 {
			err = c.Entries(path.Join(root, at.path), func(entry *hdfs.FileStatus) {
				tree = append(tree, placed{entry, path.Join(at.path, entry.Name), at.Id})
			})
		}
	}
	return tree, err
}
