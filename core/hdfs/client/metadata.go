package client

import (
	iofs "io/fs"
	"math"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// stickyBit is where HDFS keeps io/fs.ModeSticky.
const stickyBit = 0o1000

func modeBits(mode iofs.FileMode) uint32 {
	if mode&iofs.ModeSticky != 0 {
		return uint32(mode.Perm()) | stickyBit
	}
	return uint32(mode.Perm())
}

// masked returns the mode of something new, and what the umask has taken from it.
func (c *Client) masked(mode iofs.FileMode) (left, taken uint32) {
	return modeBits(mode) &^ uint32(c.settings.Umask), modeBits(mode) & uint32(c.settings.Umask)
}

func replicationBits(n int) uint32 { return uint32(min(max(n, 0), math.MaxInt32)) }

// Change implements fs.FileSystem.
func (c *Client) Change(name string, change fs.Change) error {
	r := &hdfs.AttributesRequest{Path: c.Abs(name), Owner: change.Owner, Group: change.Group, NameQuota: change.NameQuota, SpaceQuota: change.SpaceQuota}
	if change.Mode != nil {
		r.Mode = new(modeBits(*change.Mode))
	}
	if !change.Modified.IsZero() {
		r.ModifiedMillis = new(change.Modified.UnixMilli())
	}
	if !change.Accessed.IsZero() {
		r.AccessedMillis = new(change.Accessed.UnixMilli())
	}
	if change.Replication != 0 {
		r.Replication = new(replicationBits(change.Replication))
	}
	_, err := hdfs.SetAttributes.Call(c.NameNode(name), r)
	return fs.Error("change", name, err)
}

// Access implements fs.FileSystem.
func (c *Client) Access(name string, need fs.Access) error {
	_, err := hdfs.Stat.Call(c.NameNode(name), &hdfs.StatRequest{Path: c.Abs(name), Access: uint32(need)})
	return fs.Error("access", name, err)
}

// Truncate implements fs.FileSystem.
func (c *Client) Truncate(name string, size int64) error {
	_, err := hdfs.Truncate.Call(c.NameNode(name), &hdfs.TruncateRequest{Path: c.Abs(name), Length: size})
	return fs.Error("truncate", name, err)
}

// Concat implements fs.FileSystem.
func (c *Client) Concat(name string, sources ...string) error {
	r := &hdfs.ConcatRequest{Path: c.Abs(name)}
	for _, source := range sources {
		r.Sources = append(r.Sources, c.Abs(source))
	}
	_, err := hdfs.Concat.Call(c.NameNode(name), r)
	return fs.Error("concat", name, err)
}

// Summarize implements fs.FileSystem.
func (c *Client) Summarize(name string) (fs.Summary, error) {
	s, err := hdfs.Summarize.Call(c.NameNode(name), &hdfs.StatRequest{Path: c.Abs(name)})
	for _, top := range c.Mounts() {
		if err == nil && c.Abs(name) == "/" {
			var more fs.Summary
			more, err = c.Summarize(top)
			s.Directories, s.Files, s.Length, s.Space = s.Directories+more.Directories, s.Files+more.Files, s.Length+more.Size, s.Space+more.Space
		}
	}
	return fs.Summary{
		Directories: s.Directories, Files: s.Files, Size: s.Length, Space: s.Space, NameQuota: s.NameQuota, SpaceQuota: s.SpaceQuota,
	}, fs.Error("summarize", name, err)
}

// Space implements fs.FileSystem. It counts the live DataNodes that are in service.
func (c *Client) Space(string) (space fs.Space, err error) {
	report, err := c.Report()
	for _, node := range report.Nodes {
		if !node.Dead && node.Service == hdfs.Service_IN_SERVICE {
			space = fs.Space{Capacity: space.Capacity + node.Capacity, Used: space.Used + node.Used, Free: space.Free + node.Remaining}
		}
	}
	return space, err
}

// RecoverLease takes a file from its writer, and waits until it is closed, with all that was flushed.
func (c *Client) RecoverLease(name string) error {
	file, err := hdfs.RecoverLease.Call(c.NameNode(name), &hdfs.LeaseRequest{Path: c.Abs(name)})
	for tries := (patience{}); err == nil && file.Open; {
		if err = tries.wait(c, status.Unavailable.Errorf("the file is not closed yet: some of its DataNodes do not answer")); err == nil {
			file, err = hdfs.Stat.Call(c.NameNode(name), &hdfs.StatRequest{Path: c.Abs(name)})
		}
	}
	return fs.Error("recover", name, err)
}
