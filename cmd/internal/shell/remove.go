package shell

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// safeFiles is the most that -rm -safely deletes without asking.
const safeFiles = 100

func (s *shell) rm(operands []string) {
	var missing func(location) error
	if s.has("-f") {
		missing = func(location) error { return nil }
	}
	s.eachOr(operands, missing, func(m match) error {
		if m.IsDir() && !s.has("-r") && !s.has("-R") {
			return fs.Error("remove", m.Path, status.IsDirectory)
		}
		trash, name := fs.HomeTrash(m.system), s.lexical(m.location)
		if s.clustered(m.location) {
			trash = s.HDFS.Trash(name)
		}
		if s.Settings.TrashInterval == 0 || s.has("-skipTrash") || m.system != s.usual || trash.Holds(name) {
			return s.delete(m)
		}
		moved, err := trash.Put(name, time.Now())
		if fs.Fatal(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("%s: %s: %s. Consider using -skipTrash option", "Failed to move to trash", name, describe(err))
		}
		s.warn("Moved: '%s' to trash at: %s", name, moved)
		return nil
	})
}

func (s *shell) delete(m match) (err error) {
	if s.has("-safely") {
		total, err := m.system.Summarize(m.Path)
		if err != nil {
			return err
		}
		if total.Files > safeFiles && !s.confirm(fmt.Sprintf("Proceed deleting %d files?", total.Files)) {
			s.warn("Delete aborted at user request.")
			return nil
		}
	}
	if m.IsDir() {
		err = m.system.RemoveAll(path.Clean(m.Path))
	} else {
		err = m.system.Remove(m.Path)
	}
	if err == nil {
		s.printf("Deleted %s\n", m.shown())
	}
	return err
}

func (s *shell) confirm(question string) bool {
	fmt.Fprintf(s.problems, "%s (Y or N) ", question)
	var answer string
	_, _ = fmt.Fscanln(s.Domain.Reader(s.in), &answer) // no answer is a no
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

func (s *shell) rmdir(operands []string) {
	s.each(operands, func(m match) error {
		if !m.IsDir() {
			return fs.Error("remove", m.Path, status.NotDirectory)
		}
		if err := m.system.Remove(m.Path); !errors.Is(err, status.NotEmpty) || !s.has("--ignore-fail-on-non-empty") {
			return err
		}
		return nil
	})
}

func (s *shell) expunge([]string) {
	interval := s.Settings.TrashInterval
	if s.has("-immediate") {
		interval = -1
	} else if interval == 0 {
		return // the trash is off, and what is in one may be the desktop's
	}
	trashes := []fs.Trash{fs.HomeTrash(s.usual)}
	if s.clustered(location{system: s.usual}) {
		trashes = nil
		for _, pool := range s.HDFS.Mounts().Pools() {
			trashes = append(trashes, s.HDFS.Trash(s.HDFS.Mounts().Top(pool)))
		}
	}
	for _, trash := range trashes {
		_, err := trash.Expunge(time.Now(), interval)
		s.check(err)
	}
}
