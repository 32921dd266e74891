// Package commit makes a job's output appear exactly once. An attempt writes only to a directory
// of its own under the output's _temporary; the winners' files are then renamed into place. It is
// not for use outside Howdah.
package commit

import (
	"errors"
	"fmt"
	"path"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// Names in an output directory.
const (
	SuccessFile  = "_SUCCESS"
	temporaryDir = "_temporary"
)

// Committer is the steps of one job's output. Every method blocks.
type Committer interface {
	// Setup claims the output, and fails if it exists.
	Setup() error
	// Create makes an attempt's file for a partition. It fails once the job has been published or aborted.
	Create(attempt string, partition int) (fs.Writer, error)
	// Publish makes the winners' files, given by partition, the output. It can be repeated from any point.
	Publish(winners []string) error
	// Abort removes all that the job wrote. It can be repeated from any point.
	Abort() error
}

// Renaming is the Committer for a file system whose rename is atomic.
type Renaming struct {
	System fs.FileSystem
	Output string
	// Stage is a name that no other job uses.
	Stage string
	// Published, if set, is called after each part has been moved into place.
	Published func()
}

// PartFile returns the name of a partition's file.
func PartFile(partition int) string { return fmt.Sprintf("part-r-%05d", partition) }

func (c Renaming) temporary() string { return path.Join(c.Output, temporaryDir) }
func (c Renaming) stage() string     { return path.Join(c.Output, temporaryDir, c.Stage) }

// Setup implements Committer.
func (c Renaming) Setup() error {
	if err := c.System.MkdirAll(path.Dir(path.Clean(c.Output))); err != nil {
		return err
	}
	if err := c.System.Mkdir(c.Output); errors.Is(err, status.Exists) {
		return status.Exists.Errorf("Output directory %s already exists", c.Output)
	} else if err != nil {
		return err
	}
	return c.System.MkdirAll(c.stage())
}

// Create implements Committer.
func (c Renaming) Create(attempt string, partition int) (fs.Writer, error) {
	dir := path.Join(c.stage(), attempt)
	if err := c.System.Mkdir(dir); err != nil {
		return nil, err
	}
	return c.System.Create(path.Join(dir, PartFile(partition)), fs.CreateOptions{})
}

// Publish implements Committer.
func (c Renaming) Publish(winners []string) error {
	for partition, attempt := range winners {
		part := path.Join(c.Output, PartFile(partition))
		err := c.System.Rename(path.Join(c.stage(), attempt, PartFile(partition)), part)
		if errors.Is(err, status.NotFound) {
			_, err = c.System.Stat(part) // an earlier try has moved it
		}
		if err != nil {
			return err
		}
		if c.Published != nil {
			c.Published()
		}
	}
	if err := ignoring(c.System.RemoveAll(c.temporary()), status.NotFound); err != nil {
		return err
	}
	return fs.WriteFile(c.System, path.Join(c.Output, SuccessFile), nil, fs.CreateOptions{Overwrite: true})
}

// Abort implements Committer. What someone else has put in the output directory stays.
func (c Renaming) Abort() error {
	if err := ignoring(c.System.RemoveAll(c.stage()), status.NotFound, status.NotDirectory); err != nil {
		return err
	}
	for _, dir := range []string{c.temporary(), c.Output} {
		if info, err := c.System.Stat(dir); err != nil || !info.IsDir() {
			if err = ignoring(err, status.NotFound, status.NotDirectory); err != nil {
				return err
			}
		} else if err := ignoring(c.System.Remove(dir), status.NotFound, status.NotEmpty); err != nil {
			return err
		}
	}
	return nil
}

func ignoring(err error, codes ...status.Code) error {
	for _, code := range codes {
		if errors.Is(err, code) {
			return nil
		}
	}
	return err
}
