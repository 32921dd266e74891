package shell

import (
	"errors"
	"io"
	"path"
	"slices"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

func (s *shell) appendToFile(operands []string) {
	names, piped := operands[:len(operands)-1], operands[0] == "-"
	if slices.Contains(names, "-") && len(names) > 1 {
		s.check(status.Invalid.Errorf("stdin (-) must be the sole input argument when present"))
		return
	}
	var sources []match
	if !piped {
		sources = s.expand(names, s.Local)
	}
	target, _, err := s.destination(operands[len(names)], s.usual)
	missing := errors.Is(err, status.NotFound)
	for _, source := range sources {
		if s.check(s.apart(source, target)) && source.IsDir() {
			s.check(fs.Error("open", source.Path, status.IsDirectory))
		}
	}
	if !missing && !s.check(err) || s.code != 0 { // a part of the sources would be a wrong file
		return
	}
	var w fs.Writer
	if !missing {
		w, err = target.system.Append(target.path, s.has("-n"))
	} else if err = target.system.MkdirAll(path.Dir(target.path)); err == nil {
		w, err = target.system.Create(target.path, fs.CreateOptions{})
	}
	if !s.check(err) {
		return
	}
	defer w.Abort()
	if piped {
		_, err = io.CopyBuffer(w, s.Domain.Reader(s.in), make([]byte, bufferBytes))
	}
	if s.check(err) {
		s.check(s.join(w, sources, false))
	}
}

// join writes the files and closes the writer.
func (s *shell) join(w fs.Writer, files []match, endLines bool) error {
	for _, pour := range s.readAhead(files) {
		if err := pour(w); err != nil {
			return err
		}
		if endLines {
			if _, err := w.Write([]byte("\n")); err != nil {
				return err
			}
		}
	}
	return w.Close()
}

func (s *shell) getmerge(operands []string) {
	var files []match
	s.each(operands[:len(operands)-1], func(m match) error {
		if !m.IsDir() {
			files = append(files, m)
			return nil
		}
		children, err := m.children()
		files = append(files, slices.DeleteFunc(children, func(child match) bool { return child.IsDir() })...)
		return err
	})
	if s.has("-skip-empty-file") {
		files = slices.DeleteFunc(files, func(m match) bool { return m.Size == 0 && !m.Open })
	}
	target, err := locate(s.Client, operands[len(operands)-1], s.Local)
	if s.code != 0 || !s.check(err) || !s.check(target.system.MkdirAll(path.Dir(target.path))) {
		return
	}
	if w, err := target.system.Create(target.path, fs.CreateOptions{Overwrite: true, Staged: true}); s.check(err) {
		defer w.Abort()
		s.check(s.join(w, files, s.has("-nl")))
	}
}

func (s *shell) concat(operands []string) {
	target, _, err := s.destination(operands[0], s.usual)
	if !s.check(err) {
		return
	}
	var names []string
	for _, source := range s.expand(operands[1:], s.usual) {
		if names = append(names, source.Path); source.system != target.system {
			s.check(fs.Error("concat", source.Path, status.Invalid.Errorf("Does not match target filesystem")))
		} else if source.IsDir() {
			s.check(status.IsDirectory.Errorf("%s does not exist or is not file.", source.shown()))
		}
	}
	if s.code == 0 {
		s.check(target.system.Concat(target.path, names...))
	}
}
