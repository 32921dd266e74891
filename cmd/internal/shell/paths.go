package shell

import (
	"errors"
	"fmt"
	iofs "io/fs"
	"path"
	"path/filepath"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// matching returns what an operand matches, or nothing if it is missing and that is no error.
func (s *shell) matching(operand string, usual fs.FileSystem, missing func(location) error) []match {
	at, err := locate(s.Client, operand, usual)
	if s.stopped || !s.check(err) {
		return nil
	}
	found, err := at.glob()
	if missing != nil && (errors.Is(err, iofs.ErrNotExist) || errors.Is(err, status.NotDirectory)) {
		err = missing(at)
	}
	s.check(err)
	return found
}

// expand returns what the operands match, and prints an error for each that matches nothing.
func (s *shell) expand(operands []string, usual fs.FileSystem) (matches []match) {
	for _, operand := range operands {
		matches = append(matches, s.matching(operand, usual, nil)...)
	}
	return matches
}

// each calls do for each match of the operands.
func (s *shell) each(operands []string, do func(match) error) { s.eachOr(operands, nil, do) }

// eachOr is each with something else than an error for an operand that matches nothing.
func (s *shell) eachOr(operands []string, missing func(location) error, do func(match) error) {
	for _, operand := range operands {
		for _, m := range s.matching(operand, s.usual, missing) {
			if !s.stopped {
				s.check(do(m))
			}
		}
	}
}

// siblingsAtOnce is how many entries of a directory are changed at a time.
const siblingsAtOnce = 32

// visitor goes through trees. Its change, if it has one, runs for several siblings at a time. Its
// report, if it has one, then hears in order of each that went well.
type visitor struct {
	deep   bool
	change func(match) error
	report func(match)
}

func (s *shell) walk(operands []string, v visitor) {
	for _, operand := range operands {
		s.visit(s.matching(operand, s.usual, nil), v)
	}
}

func (s *shell) visit(siblings []match, v visitor) {
	failures := make([]error, len(siblings))
	if v.change != nil && !s.check(s.Env.Parallel("change", len(siblings), siblingsAtOnce, func(i int) error {
		if failures[i] = v.change(siblings[i]); fs.Fatal(failures[i]) {
			return failures[i]
		}
		return nil
	})) {
		return
	}
	for i, list := range s.descend(siblings, v.deep) {
		m := siblings[i]
		if s.check(failures[i]) && v.report != nil && !s.stopped {
			v.report(m)
		}
		if v.deep && m.IsDir() && !s.stopped {
			children, err := list()
			s.check(err)
			s.visit(children, v)
		}
	}
}

func orHome(operands []string) []string {
	if len(operands) == 0 {
		return []string{"."}
	}
	return operands
}

func (s *shell) clustered(at location) bool { return s.HDFS != nil && at.system == s.FileSystem() }

// lexical returns a path from the root.
func (s *shell) lexical(at location) string {
	if s.clustered(at) {
		return s.HDFS.Abs(at.path)
	} else if at.system != s.Local {
		return path.Clean(at.path)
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

// baseName returns the last part of the path from the root, which for the root is empty.
func (s *shell) baseName(at location) string {
	_, name := path.Split(s.lexical(at))
	return name
}

// orphaned makes the error for a new file whose directory is missing say which that is.
func (s *shell) orphaned(at location, err error) error {
	if !errors.Is(err, status.NotFound) {
		return err
	}
	return fs.Error("create", at.path, fmt.Errorf("%w: `%s'", status.NotFound, s.absolute(at)))
}
