package shell

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// pollInterval is the pause between two looks at something that is waited for.
const pollInterval = 250 * time.Millisecond

func (s *shell) mkdir(operands []string) {
	for _, operand := range operands {
		at, err := locate(s.Client, operand, s.usual)
		switch {
		case err != nil || s.stopped:
		case s.has("-p"):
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

func (s *shell) createEmpty(at location) error {
	return s.orphaned(at, fs.WriteFile(at.system, at.path, nil, fs.CreateOptions{}))
}

func (s *shell) touchz(operands []string) {
	s.eachOr(operands, s.createEmpty, func(m match) error {
		switch {
		case m.IsDir():
			return fs.Error("touch", m.Path, status.IsDirectory)
		case m.Open:
			return fs.Error("touch", m.Path, status.Busy)
		case m.Size > 0:
			return fs.Error("touch", m.Path, status.Invalid.Errorf("Not a zero-length file"))
		}
		return m.system.Change(m.Path, fs.Change{Modified: time.Now(), Accessed: time.Now()})
	})
}

func (s *shell) touch(operands []string) {
	when := time.Now()
	if s.has("-t") {
		var err error
		if when, err = time.ParseInLocation("20060102:150405", s.flags["-t"], time.Local); err != nil {
			s.misuse("Unable to parse the specified timestamp %s. The expected format is yyyyMMdd:HHmmss", s.flags["-t"])
		}
	}
	var change fs.Change
	if s.has("-m") || !s.has("-a") {
		change.Modified = when
	}
	if s.has("-a") || !s.has("-m") {
		change.Accessed = when
	}
	s.eachOr(operands, func(at location) error {
		if s.has("-c") {
			return nil
		}
		if err := s.createEmpty(at); err != nil || !s.has("-t") {
			return err
		}
		return at.system.Change(at.path, change)
	}, func(m match) error { return m.system.Change(m.Path, change) })
}

func (s *shell) truncate(operands []string) {
	size, err := strconv.ParseInt(operands[0], 10, 64)
	if err != nil || size < 0 {
		s.misuse("Illegal length, a non-negative integer expected")
	}
	s.each(operands[1:], func(m match) error {
		err := m.system.Truncate(m.Path, size)
		if errors.Is(err, status.Invalid) {
			s.misuse("%v", errors.Unwrap(err))
		} else if err == nil {
			s.printf("Truncated %s to length: %d\n", m.shown(), size)
		}
		return err
	})
}

func (s *shell) setrep(operands []string) {
	replication, err := strconv.Atoi(operands[0])
	if err != nil || replication < 1 {
		s.misuse("Illegal replication, a positive integer expected")
	}
	var awaited []match
	s.walk(operands[1:], visitor{deep: true, change: func(m match) error {
		if m.IsDir() || m.Coding != "" {
			return nil
		}
		return m.system.Change(m.Path, fs.Change{Replication: replication})
	}, report: func(m match) {
		if m.IsDir() {
			return
		} else if m.Coding != "" {
			s.printf("Did not set replication for: %s, because it's an erasure coded file.\n", m.shown())
			return
		}
		if s.printf("Replication %d set: %s\n", replication, m.shown()); s.has("-w") && s.clustered(m.location) {
			awaited = append(awaited, m)
		}
	}})
	for _, m := range awaited {
		if !s.stopped {
			s.printf("Waiting for %s ...", m.shown())
			err := s.awaitReplication(m, replication)
			s.printf("%s\n", map[bool]string{true: " done"}[err == nil])
			s.check(err)
		}
	}
}

func (s *shell) awaitReplication(m match, replication int) error {
	for {
		blocks, err := s.HDFS.Blocks(m.Path)
		if err != nil || !slices.ContainsFunc(blocks, func(b *hdfs.LocatedBlock) bool { return int(b.Good) != replication && !b.Growing }) {
			return err
		}
		report, err := s.HDFS.Report()
		usable := slices.DeleteFunc(report.Nodes, func(n *hdfs.NodeReport) bool { return n.Dead || n.Service != hdfs.Service_IN_SERVICE })
		if err == nil && len(usable) < replication {
			return fs.Error("setrep", m.Path, status.Invalid.Errorf("only %d DataNodes are in service", len(usable)))
		}
		if err = errors.Join(err, s.out.Flush(), s.Env.Sleep(pollInterval)); err != nil {
			return err
		}
	}
}
