package shell

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/cmd/internal/progress"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// Files that are copied at a time.
const usualThreads, maxThreads = 32, 256

func (s *shell) createOptions() fs.CreateOptions {
	options := fs.CreateOptions{Overwrite: s.has("-f"), Staged: !s.has("-d")}
	if s.has("-l") {
		options.Replication = 1
	}
	return options
}

func (s *shell) put(operands []string) {
	if len(operands) != 2 || operands[0] != "-" {
		s.copy(operands, s.Local, s.usual, nil)
	} else if at, err := locate(s.Client, operands[1], s.usual); s.check(err) {
		s.check(fs.Put(s.Domain.Reader(s.in), at.system, at.path, s.createOptions()))
	}
}

func (s *shell) moveFromLocal(operands []string) {
	s.copy(operands, s.Local, s.usual, func(t fs.Transfer) error {
		for dir := t.Source.Path; !s.sources[dir] && dir != path.Dir(dir); {
			dir = path.Dir(dir)
			if info, err := os.Lstat(dir); err != nil || info.Mode()&os.ModeSymlink != 0 {
				return err // a link is removed, but not what it leads to
			}
		}
		return t.From.Remove(t.Source.Path)
	})
}

func (s *shell) cp(operands []string) { s.copy(operands, s.usual, s.usual, s.copyExtras) }

func (s *shell) get(operands []string) {
	s.copy(operands, s.usual, s.Local, func(t fs.Transfer) error {
		if !s.has("-crc") || t.Source.IsDir() {
			return nil
		}
		return writeChecksums(t.To, t.Target)
	})
}

func (s *shell) copy(operands []string, from, to fs.FileSystem, copied func(fs.Transfer) error) {
	keeps := func(letter string) bool {
		return s.has("-p") && (s.flags["-p"] == "" || strings.Contains(s.flags["-p"], letter))
	}
	c := &fs.Copier{Env: s.Env, Options: s.createOptions(), Width: usualThreads, Copied: copied, KeepTimes: keeps("t"), KeepOwner: keeps("o"), KeepMode: keeps("p") || keeps("a")}
	if s.has("-t") {
		threads, err := strconv.Atoi(s.flags["-t"])
		if c.Width = min(threads, maxThreads); err != nil {
			s.misuse("%q is not a number of threads", s.flags["-t"])
			return
		}
	}
	s.sources = map[string]bool{}
	var bar *progress.Bar
	c.Progress = func(done, total int64) {
		if bar == nil {
			bar = progress.New()
		}
		if bar != nil {
			bar.Set(done, total, fmt.Sprintf("%s of %s", bytesText(done), bytesText(total)))
		}
	}
	s.transfer(operands, from, to, func(source match, target location) error {
		s.sources[source.Path], s.sources[path.Clean(source.Path)] = true, true
		c.Add(fs.Transfer{From: source.system, To: target.system, Source: source.Info, Target: target.path})
		return nil
	})
	err := c.Finish()
	bar.Remove()
	s.check(err)
}

// writeChecksums makes the file beside a local one that Hadoop's local file system verifies it by.
func writeChecksums(system fs.FileSystem, name string) error {
	file, err := system.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	sums := binary.BigEndian.AppendUint32([]byte("crc\x00"), env.ChunkBytes)
	for buffer := make([]byte, 512*env.ChunkBytes); err == nil; {
		var n int
		n, err = io.ReadFull(file, buffer)
		for chunk := range slices.Chunk(buffer[:n], env.ChunkBytes) {
			sums = binary.BigEndian.AppendUint32(sums, crc32.ChecksumIEEE(chunk))
		}
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return fs.WriteFile(system, path.Join(path.Dir(name), "."+path.Base(name)+".crc"), sums, fs.CreateOptions{Overwrite: true, Staged: true})
}

func (s *shell) mv(operands []string) {
	s.transfer(operands, s.usual, s.usual, func(source match, target location) error {
		if source.system != target.system {
			return fs.Error("rename", source.Path, status.Invalid.Errorf("Does not match target filesystem"))
		}
		err := source.system.Rename(source.Path, target.path)
		if errors.Is(err, status.Exists) || errors.Is(err, status.NotFound) || errors.Is(err, status.NotDirectory) {
			return fs.Error("rename", target.path, status.Of(err)) // the source was there a moment ago
		}
		return err
	})
}

// destination returns the last operand, which may be a pattern that matches one thing.
func (s *shell) destination(operand string, usual fs.FileSystem) (target location, existing fs.Info, err error) {
	if target, err = locate(s.Client, operand, usual); err != nil {
		return target, existing, err
	}
	switch found, err := target.glob(); {
	case len(found) > 1:
		return target, existing, fs.Error("stat", target.path, status.Invalid.Errorf("Too many matches"))
	case len(found) == 1:
		return found[0].location, found[0].Info, nil
	case errors.Is(err, status.Invalid) && strings.ContainsAny(operand, "[{"):
		return target, existing, fs.Error("stat", target.path, status.NotFound) // it is no pattern, so it is a new name
	default:
		return target, existing, err
	}
}

// transfer works out where each source goes. The last operand is the target, or "." if there is
// only one. A target that is a directory takes the sources in.
func (s *shell) transfer(operands []string, from, to fs.FileSystem, do func(match, location) error) {
	if len(operands) == 1 {
		operands = append(operands, ".")
	}
	sources := s.expand(operands[:len(operands)-1], from)
	if len(sources) == 0 {
		return
	}
	target, existing, err := s.destination(operands[len(operands)-1], to)
	if needsDir := len(sources) > 1 || target.path == "." || strings.HasSuffix(target.path, "/"); err == nil && needsDir && !existing.IsDir() {
		err = fs.Error("stat", target.path, status.NotDirectory)
	} else if errors.Is(err, status.NotFound) && !needsDir {
		_, err = target.system.Stat(path.Dir(target.path))
		err = s.orphaned(target, err)
	} else if len(sources) == 1 {
		err = s.orphaned(target, err)
	}
	if !s.check(err) {
		return
	}
	for _, source := range sources {
		at := target
		if existing.IsDir() {
			at.path = path.Join(target.path, s.baseName(source.location))
		}
		if !s.stopped && s.check(s.apart(source, at)) {
			s.check(do(source, at))
		}
	}
}

// apart refuses a target that is its source, or in it.
func (s *shell) apart(source match, target location) error {
	switch origin, goal := s.absolute(source.location), s.absolute(target); {
	case source.system != target.system:
	case goal == origin && s.name == "cp" && !s.has("-f") && !source.IsDir():
		return fs.Error("create", target.path, status.Exists)
	case goal == origin:
		return fmt.Errorf("`%s' to `%s': are identical", source.shown(), target.path)
	case source.IsDir() && strings.HasPrefix(goal, strings.TrimSuffix(origin, "/")+"/"):
		return fmt.Errorf("`%s' to `%s': is a subdirectory of itself", source.shown(), target.path)
	}
	return nil
}
