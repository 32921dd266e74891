package jobclient

import (
	"cmp"
	"fmt"
	iofs "io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

const (
	// filesDir is beside the attempts' directories, and so goes away with the job.
	filesDir = "files"
	// programName is the name of a job's own binary among its files.
	programName = "_program"
	// maxSideFiles bounds those that a request names.
	maxSideFiles = 10_000
)

// ship puts a job's side files and binary where its tasks can get them. Blocks.
func (p Preparer) ship(committer commit.Committer, spec *wire.JobSpec, files []mapreduce.File) error {
	if len(files) > maxSideFiles {
		return status.TooLarge.Errorf("a job has at most %d side files; put them in a directory or an archive", maxSideFiles)
	}
	s := &shipment{Preparer: p, committer: committer, names: map[string]bool{}}
	for _, file := range files {
		resource, err := s.add(file)
		if err != nil {
			return err
		}
		if spec.Commands {
			spec.Resources = append(spec.Resources, resource)
		} else {
			spec.Files = append(spec.Files, resource)
		}
	}
	if p.Program == nil {
		return nil
	}
	program, err := p.Program(spec)
	if program == nil || err != nil {
		return err
	}
	program.Name = programName
	resource, err := s.add(*program)
	if err == nil {
		spec.Resources, spec.Executable = append(spec.Resources, resource), resource.Local()
	}
	return err
}

type shipment struct {
	Preparer
	committer commit.Committer
	names     map[string]bool
	begun     bool
}

func (s *shipment) add(file mapreduce.File) (*yarn.Resource, error) {
	r := &yarn.Resource{Name: cmp.Or(file.Name, path.Base(file.Path)), Path: file.Path, Archive: file.Archive}
	if r.Name == "." || r.Name == ".." || strings.ContainsAny(r.Name, "/\x00") {
		return nil, status.Invalid.Errorf("%q cannot be the name of a side file", r.Name)
	} else if s.names[r.Name] {
		return nil, status.Invalid.Errorf("two side files are named %s", r.Name)
	}
	s.names[r.Name] = true
	from := cmp.Or(file.System, s.System.Usual)
	info, err := from.Stat(file.Path)
	if r.File = info.ID; err != nil || from == s.System.Usual {
		if info.ID != 0 && !info.IsDir() && !info.Open {
			r.Version = fmt.Sprint(info.ID, info.Size, info.Modified.UnixMilli())
		}
		return r, err
	}
	if dir := s.committer.Dir(filesDir); !s.begun {
		if err := s.committer.Begin(filesDir); err != nil {
			return nil, err
		}
		if err := s.System.Change(dir, fs.Change{Mode: new(iofs.FileMode(0o700))}); err != nil { // they may be private where they come from
			return nil, err
		}
		s.begun = true
	}
	r.Path, r.File = path.Join(s.committer.Dir(filesDir), strconv.Itoa(len(s.names))), 0
	copier := fs.Copier{Env: s.Env, Width: 16}
	copier.Add(fs.Transfer{From: from, To: s.System, Source: info, Target: r.Path})
	return r, copier.Finish()
}
