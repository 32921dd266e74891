// Package commit makes a job's output appear exactly once. An attempt writes only to a directory
// of its own under the output's _temporary; the winners' files are then renamed into place. In a store without rename, it uploads
// them unfinished, and the winners' are finished. It is not for use outside Howdah.
package commit

import (
	"cmp"
	"errors"
	"path"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

// Names in an output directory.
const (
	SuccessFile  = "_SUCCESS"
	TemporaryDir = "_temporary"
)

// Committer is the steps of one job's output. Every method but Dir blocks.
type Committer interface {
	// Setup claims the output, and fails if it exists.
	Setup() error
	// Dir returns the directory of an attempt, or of anything else that is to go away with the job.
	Dir(attempt string) string
	// Begin makes that directory. It fails once the job has been published or aborted.
	Begin(attempt string) error
	// Create makes a file in it, whose name may have slashes.
	Create(attempt, name string) (fs.Writer, error)
	// Written lists the files in it.
	Written(attempt string) ([]string, error)
	// Receipts returns what a winner must have for each of those, if anything.
	Receipts(attempt string, names []string) ([][]byte, error)

	// Publish makes the winners' files the output. It can be repeated from any point.
	Publish(winners []*wire.Winner) error
	// Abort removes all that the job wrote. It needs the winners if Publish has been tried. It can be repeated from any point.
	Abort(winners ...*wire.Winner) error
}

// Renaming is the Committer for a file system whose rename is atomic.
type Renaming struct {
	System fs.FileSystem
	Output string
	// Stage is a name that no other job uses.
	Stage string
	// Published, if set, is called after each file has been moved into place.
	Published func()
}

// For returns the committer of a job's output. It calls published, unless that is nil, as each file appears.
func For(system *outside.Router, spec *wire.JobSpec, published func()) Committer {
	own := Renaming{System: system, Output: spec.GetOutput(), Stage: spec.GetStage(), Published: published}
	switch scratch := Beside(system, spec); {
	case spec.GetScratch() == "":
		return own
	case outside.InBucket(own.Output):
		return scratched{uploading{scratch, own, system}, scratch}
	default:
		return scratched{own, scratch}
	}
}

// Beside returns what holds a job's side files.
func Beside(system fs.FileSystem, spec *wire.JobSpec) Renaming {
	return Renaming{System: system, Output: cmp.Or(spec.GetScratch(), spec.GetOutput()), Stage: spec.GetStage()}
}

// Taken returns the error for an output that exists.
func Taken(output string) error {
	return status.Exists.Errorf("Output directory %s already exists", output)
}

func (c Renaming) temporary() string { return path.Join(c.Output, TemporaryDir) }

// Dir implements Committer.
func (c Renaming) Dir(attempt string) string { return path.Join(c.temporary(), c.Stage, attempt) }

// Setup implements Committer.
func (c Renaming) Setup() error {
	if err := c.claim(); err != nil {
		return err
	}
	return c.System.MkdirAll(c.Dir(""))
}

func (c Renaming) claim() error {
	err := c.System.Mkdir(c.Output)
	if errors.Is(err, status.NotFound) {
		if err = c.System.MkdirAll(path.Dir(path.Clean(c.Output))); err == nil {
			err = c.System.Mkdir(c.Output)
		}
	}
	if errors.Is(err, status.Exists) {
		return Taken(c.Output)
	}
	return err
}

// Begin implements Committer.
func (c Renaming) Begin(attempt string) error { return c.System.Mkdir(c.Dir(attempt)) }

// Create implements Committer.
func (c Renaming) Create(attempt, name string) (fs.Writer, error) {
	if err := c.makeParents(c.Dir(attempt), name); err != nil {
		return nil, err
	}
	return c.System.Create(path.Join(c.Dir(attempt), name), fs.CreateOptions{})
}

// makeParents goes one by one, so that it cannot bring back a directory that has been removed.
func (c Renaming) makeParents(dir, name string) error {
	for i := range name {
		if name[i] != '/' {
			continue
		}
		if err := ignoring(c.System.Mkdir(path.Join(dir, name[:i])), status.Exists); err != nil {
			return err
		}
	}
	return nil
}

// Written implements Committer.
func (c Renaming) Written(attempt string) (names []string, err error) {
	for dirs := []string{""}; len(dirs) > 0; dirs = dirs[1:] {
		entries, err := c.System.List(path.Join(c.Dir(attempt), dirs[0]))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := path.Join(dirs[0], entry.Name()); entry.IsDir() {
				dirs = append(dirs, name)
			} else {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// Receipts implements Committer.
func (Renaming) Receipts(string, []string) ([][]byte, error) { return nil, nil }

// Publish implements Committer.
func (c Renaming) Publish(winners []*wire.Winner) error {
	for _, winner := range winners {
		for _, name := range winner.GetFiles() {
			if err := c.publish(winner.Attempt, name); err != nil {
				return err
			}
		}
	}
	if err := ignoring(c.System.RemoveAll(c.temporary()), status.NotFound); err != nil {
		return err
	}
	return c.succeed()
}

func (c Renaming) succeed() error {
	return fs.WriteFile(c.System, path.Join(c.Output, SuccessFile), nil, fs.CreateOptions{Overwrite: true})
}

func (c Renaming) publish(attempt, name string) error {
	if err := c.makeParents(c.Output, name); err != nil {
		return err
	}
	target := path.Join(c.Output, name)
	err := c.System.Rename(path.Join(c.Dir(attempt), name), target)
	if errors.Is(err, status.NotFound) {
		_, err = c.System.Stat(target) // an earlier try has moved it
	}
	if err == nil && c.Published != nil {
		c.Published()
	}
	return err
}

// Abort implements Committer. What someone else has put in the output directory stays.
func (c Renaming) Abort(winners ...*wire.Winner) error {
	for _, winner := range winners {
		for _, name := range winner.GetFiles() {
			// A file goes back to where it was. If it is still there, this one is not the job's.
			err := c.System.Rename(path.Join(c.Output, name), path.Join(c.Dir(winner.Attempt), name))
			if err := ignoring(err, status.NotFound, status.NotDirectory, status.Exists); err != nil {
				return err
			}
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				if err := c.removeIfEmpty(path.Join(c.Output, dir)); err != nil {
					return err
				}
			}
		}
	}
	if err := ignoring(c.System.RemoveAll(c.Dir("")), status.NotFound, status.NotDirectory); err != nil {
		return err
	}
	if err := c.removeIfEmpty(c.temporary()); err != nil {
		return err
	}
	return c.removeIfEmpty(c.Output)
}

func (c Renaming) removeIfEmpty(dir string) error {
	if info, err := c.System.Stat(dir); err != nil || !info.IsDir() {
		return ignoring(err, status.NotFound, status.NotDirectory)
	}
	return ignoring(c.System.Remove(dir), status.NotFound, status.NotEmpty)
}

func ignoring(err error, codes ...status.Code) error {
	for _, code := range codes {
		if errors.Is(err, code) {
			return nil
		}
	}
	return err
}
