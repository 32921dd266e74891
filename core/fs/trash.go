package fs

import (
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/core/status"
)

// Homes holds the users' directories on a cluster.
const Homes = "/user"

const (
	currentTrash = "Current"
	// checkpointLayout names a checkpoint by its time, in UTC.
	checkpointLayout = "060102150405"
	// maxClashes bounds the tries at a name that is free.
	maxClashes = 100
)

// Trash is one user's. What is deleted goes into Current under its full path. Current becomes a
// checkpoint from time to time, and checkpoints are deleted when they are old enough.
type Trash struct {
	System FileSystem
	Root   string
	// Owner, if set, must own it, since another user could have made it first.
	Owner string
}

// TrashName is that of the trash in a home.
const TrashName = ".Trash"

// HomeTrash returns the one in the user's home.
func HomeTrash(system FileSystem) Trash {
	return Trash{System: system, Root: path.Join(system.Home(), TrashName)}
}

// Holds reports whether an absolute path is the trash or in it.
func (t Trash) Holds(name string) bool { return strings.HasPrefix(name+"/", t.Root+"/") }

// Put moves what is at an absolute path into the trash, and returns where it now is. A name that is
// taken has the time added to it.
func (t Trash) Put(name string, now time.Time) (string, error) {
	if strings.HasPrefix(t.Root, strings.TrimSuffix(name, "/")+"/") {
		return "", status.Invalid.Errorf("Cannot move %q to the trash, as it contains the trash", name)
	}
	if err := t.prepare(); err != nil {
		return "", err
	}
	var err error
	for clash := range int64(maxClashes) {
		suffix, dir := strconv.FormatInt(now.UnixMilli()+clash, 10), path.Join(t.Root, currentTrash)
		if err = t.System.MkdirAll(dir + path.Dir(name)); errors.Is(err, status.Exists) || errors.Is(err, status.NotDirectory) {
			dir = t.sidestep(dir, path.Dir(name), suffix)
			err = t.System.MkdirAll(dir)
		} else {
			dir = path.Clean(dir + path.Dir(name))
		}
		if err != nil {
			return "", err
		}
		target := path.Join(dir, path.Base(name))
		if err = t.System.Rename(name, target); errors.Is(err, status.Exists) {
			target += suffix
			err = t.System.Rename(name, target)
		}
		if errors.Is(err, status.NotFound) {
			if _, gone := t.System.Stat(name); gone != nil {
				return "", err
			}
		} else if !errors.Is(err, status.Exists) {
			return target, err
		}
	}
	return "", err
}

// prepare makes the trash, which nobody else may look into.
func (t Trash) prepare() error {
	info, err := t.System.Stat(t.Root)
	if errors.Is(err, status.NotFound) {
		if err = t.System.MkdirAll(t.Root); err == nil {
			err = t.System.Change(t.Root, Change{Mode: new(fs.FileMode(0o700))})
		}
		if err == nil && t.Owner != "" {
			info, err = t.System.Stat(t.Root)
		}
	}
	if err == nil && t.Owner != "" && info.Owner != t.Owner {
		return status.Denied.Errorf("the trash %s belongs to %s, and not to %s", t.Root, info.Owner, t.Owner)
	}
	return err
}

// sidestep returns a path under dir like the given one, around any file that is in its way.
func (t Trash) sidestep(dir, like, suffix string) string {
	for name := range strings.SplitSeq(strings.Trim(like, "/"), "/") {
		dir = path.Join(dir, name)
		if info, err := t.System.Stat(dir); err == nil && !info.IsDir() {
			dir += suffix
		}
	}
	return dir
}

// Expunge deletes the checkpoints that are older than the interval, and returns how many. It then
// makes Current a checkpoint. With a negative interval, it deletes everything.
func (t Trash) Expunge(now time.Time, interval time.Duration) (removed int, err error) {
	entries, err := t.System.List(t.Root)
	if missing(err) {
		return 0, nil
	}
	for _, entry := range entries {
		var failure error
		switch made, unnamed := time.Parse(checkpointLayout, entry.Name()); {
		case interval < 0 || unnamed == nil && now.Sub(made) > interval+time.Second:
			if failure = t.System.RemoveAll(entry.Path); failure == nil {
				removed++
			}
		case entry.Name() == currentTrash:
			if failure = t.System.Rename(entry.Path, path.Join(t.Root, now.UTC().Format(checkpointLayout))); errors.Is(failure, status.Exists) {
				failure = nil // there was one this very second
			}
		}
		err = errors.Join(err, failure)
	}
	return removed, err
}
