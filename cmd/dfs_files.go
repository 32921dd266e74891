package cmd

import (
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

func (s *shell) mkdir(operands []string) {
	for _, operand := range operands {
		at, err := locate(s.Client, operand, s.FileSystem())
		switch {
		case err != nil || s.stopped:
		case s.flags["-p"]:
			if err = at.system.MkdirAll(at.path); errors.Is(err, status.Exists) {
				err = fs.Error("mkdir", at.path, status.NotDirectory)
			}
		default:
			if err = at.system.Mkdir(at.path); errors.Is(err, status.NotFound) {
				err = fs.Error("mkdir", path.Dir(s.absolute(at)), status.NotFound)
			}
		}
		s.check(err)
	}
}

func (s *shell) cat(operands []string) {
	buffer := make([]byte, 256<<10)
	s.each(operands, func(m match) error {
		file, err := m.system.Open(m.Path)
		if err != nil {
			return err
		}
		_, err = io.CopyBuffer(outside{s}, file, buffer)
		return errors.Join(err, file.Close())
	})
}

// outside writes to standard output, which may be slow, while the domain's other tasks go on.
type outside struct{ shell *shell }

func (o outside) Write(b []byte) (n int, err error) {
	o.shell.Domain.Outside(func() { n, err = o.shell.out.Write(b) })
	return n, err
}

func (s *shell) rm(operands []string) {
	s.each(operands, func(m match) (err error) {
		switch {
		case s.flags["-r"] || s.flags["-R"]:
			err = m.system.RemoveAll(path.Clean(m.Path))
		case m.IsDir():
			err = fs.Error("remove", m.Path, status.IsDirectory)
		default:
			err = m.system.Remove(m.Path)
		}
		if err == nil {
			fmt.Fprintln(s.out, "Deleted", m.shown())
		}
		return err
	})
}

func (s *shell) put(operands []string) {
	options := fs.CreateOptions{Overwrite: s.flags["-f"], Staged: !s.flags["-d"]}
	if len(operands) != 2 || operands[0] != "-" {
		s.copy(operands, s.Local, s.FileSystem(), options)
		return
	}
	at, err := locate(s.Client, operands[1], s.FileSystem())
	if s.check(err) {
		s.check(fs.Put(s.Domain.Reader(s.in), at.system, at.path, options))
	}
}

func (s *shell) get(operands []string) {
	s.copy(operands, s.FileSystem(), s.Local, fs.CreateOptions{Overwrite: s.flags["-f"], Staged: true})
}

func (s *shell) copy(operands []string, from, to fs.FileSystem, options fs.CreateOptions) {
	s.transfer(operands, from, to, func(source match, target location) error {
		return fs.Copy(source.system, source.Info, target.system, target.path, options)
	})
}

func (s *shell) mv(operands []string) {
	s.transfer(operands, s.FileSystem(), s.FileSystem(), func(source match, target location) error {
		if source.system != target.system {
			return fs.Error("rename", source.Path, errors.New("Does not match target filesystem")) //nolint:staticcheck // Hadoop's words
		}
		err := source.system.Rename(source.Path, target.path)
		if errors.Is(err, status.Exists) || errors.Is(err, status.NotFound) || errors.Is(err, status.NotDirectory) {
			return fs.Error("rename", target.path, status.Of(err)) // the source was there a moment ago
		}
		return err
	})
}

// transfer works out where each source goes. The last operand is the target, or "." if there is
// only one. A target that is a directory takes the sources in.
func (s *shell) transfer(operands []string, from, to fs.FileSystem, do func(match, location) error) {
	if len(operands) == 1 {
		operands = append(operands, ".")
	}
	target, err := locate(s.Client, operands[len(operands)-1], to)
	if !s.check(err) {
		return
	}
	sources := s.expand(operands[:len(operands)-1], from)
	if len(sources) == 0 {
		return
	}
	existing, err := target.system.Stat(target.path)
	if needsDir := len(sources) > 1 || target.path == "." || strings.HasSuffix(target.path, "/"); err == nil && needsDir && !existing.IsDir() {
		err = fs.Error("stat", target.path, status.NotDirectory)
	} else if errors.Is(err, status.NotFound) && !needsDir {
		err = nil
	} else if errors.Is(err, status.NotFound) && !path.IsAbs(target.path) {
		err = fs.Error("stat", target.path, fmt.Errorf("%w: `%s'", status.NotFound, s.absolute(target)))
	}
	if !s.check(err) {
		return
	}
	for _, source := range sources {
		at, origin := target, s.absolute(source.location)
		if existing.IsDir() {
			at.path = path.Join(target.path, path.Base(s.lexical(source.location)))
		}
		switch same, goal := source.system == at.system, s.absolute(at); {
		case s.stopped:
		case same && goal == origin:
			s.check(fmt.Errorf("`%s' to `%s': are identical", source.shown(), at.path))
		case same && source.IsDir() && strings.HasPrefix(goal, strings.TrimSuffix(origin, "/")+"/"):
			s.check(fmt.Errorf("`%s' to `%s': is a subdirectory of itself", source.shown(), at.path))
		default:
			s.check(do(source, at))
		}
	}
}

// lexical returns a path from the root.
func (s *shell) lexical(at location) string {
	if at.system != s.Local {
		return s.HDFS.Abs(at.path)
	}
	name, _ := filepath.Abs(at.path) // without a working directory, the call that follows fails by itself
	return name
}

// absolute is lexical with symbolic links followed.
func (s *shell) absolute(at location) string {
	name := s.lexical(at)
	if at.system != s.Local {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
		return filepath.Join(parent, filepath.Base(name))
	}
	return name
}
