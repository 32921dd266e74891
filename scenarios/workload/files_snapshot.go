package workload

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
)

// snapshot is one that a client has taken of the workload's directory. It has the others' files too, in whatever state they
// were, so their blocks must be kept. But only the client's own are read.
type snapshot struct {
	files map[string]*tracked // by their paths in it
	// doubtful says that a call about it may yet take effect, so its name is of no more use.
	doubtful bool
}

// sequel follows a client's last two operations with what chance seldom would: a snapshot of a file that has been left open, and then its end.
func sequel(last [2]op) (verb, name string) {
	switch {
	case slices.Contains(last[1].args, "abandon"):
		return "snapshot", last[1].args[0]
	case last[1].verb == "snapshot" && slices.Contains(last[0].args, "abandon"):
		return "delete", last[0].args[0]
	}
	return "", ""
}

func (f *filesRun) doSnapshot(c *Client, o op) (err error) {
	name, began, own := fmt.Sprint(c.Index+1, "-", o.args[0]), c.Elapsed(), f.snapshots[c.Index]
	switch s := own[name]; {
	case s != nil && s.doubtful, s == nil && o.verb != "snapshot":
		return nil
	case s == nil:
		own[name], err = f.takeSnapshot(c, name)
	case o.verb == "unsnapshot":
		err = c.Cluster.HDFS.DeleteSnapshot(c.Dir, name)
		delete(own, name)
	default:
		return s.read(c)
	}
	if err != nil {
		own[name] = &snapshot{doubtful: true}
		return c.Tolerate(o.verb+" "+name, began, err)
	}
	return nil
}

func (f *filesRun) takeSnapshot(c *Client, name string) (*snapshot, error) {
	if err := c.Cluster.HDFS.AllowSnapshots(c.Dir, true); err != nil {
		return nil, err
	}
	s := &snapshot{files: map[string]*tracked{}}
	_, err := c.Cluster.HDFS.CreateSnapshot(c.Dir, name)
	for _, file := range env.Sorted(f.files[c.Index]) {
		inside := path.Join(c.Dir, fs.SnapshotsName, name, path.Base(file.name))
		s.files[inside] = &tracked{Contents: file.Frozen(), name: inside, lost: file.lost}
	}
	return s, err
}

func (s *snapshot) read(c *Client) error {
	for name, file := range env.Sorted(s.files) {
		if file.lost {
			continue
		}
		began, err := c.Elapsed(), file.read(c, c.Cluster.HDFS)
		if _, violated := errors.AsType[*checker.Violation](err); violated {
			return err
		} else if err != nil && !c.Excused(name) {
			return c.Tolerate("read "+name, began, err)
		}
		file.lost = err != nil // it will not come back, and each try takes a client's whole patience
		c.Checked(1)
	}
	return nil
}
