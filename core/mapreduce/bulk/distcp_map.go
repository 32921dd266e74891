package bulk

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/status"
)

const copyJob = "distcp"

// The counters of a Copy, in Hadoop's words.
const (
	CounterGroup = "DistCp Counters"
	FilesCopied  = "Files Copied"
	FilesSkipped = "Files Skipped"
	BytesCopied  = "Bytes Copied"
)

func buildCopy(params []string) (mapreduce.Definition, error) {
	if len(params) != 4 {
		return nil, errors.New("distcp is run by its own command")
	}
	m := Manner{params[0] == "true", params[1] == "true", params[2] == "true", params[3]}
	return listJob(func(c *task.Context, items []item) error {
		return c.Parallel("copy", len(items), filesAtOnce, func(i int) error {
			defer func() { c.Done += weight(items[i]) }()
			return m.copy(c, items[i])
		})
	}), nil
}

func (m Manner) copy(c *task.Context, it item) (err error) {
	source := it.Info
	if m.Keep != "" {
		if source, err = c.System.Stat(it.Path); err != nil {
			return err
		}
	}
	skip, err := m.skips(c, it)
	if err == nil && skip {
		if c.Count(CounterGroup, FilesSkipped, 1); !m.Update {
			return nil
		}
	} else if err == nil {
		err = m.write(c, it, source)
		c.Count(CounterGroup, FilesCopied, 1)
		c.Count(CounterGroup, BytesCopied, it.Size)
	}
	if err != nil {
		return err
	}
	return m.keep(c.System, source, it.target)
}

func (m Manner) skips(c *task.Context, it item) (bool, error) {
	switch there, err := c.System.Stat(it.target); {
	case errors.Is(err, status.NotFound):
		return false, nil
	case err != nil || there.IsDir():
		return false, cmp.Or(err, fs.Error("create", c.System.URI(it.target), status.IsDirectory))
	case !m.Update || there.Size != it.Size || m.Trusting:
		return !m.Overwrite && (!m.Update || there.Size == it.Size), nil
	}
	if theirs, err := c.System.Checksum(it.target); err == nil { // which spares the reading of both, if they agree
		if ours, err := c.System.Checksum(it.Path); err == nil && ours.Algorithm == theirs.Algorithm && bytes.Equal(ours.Bytes, theirs.Bytes) {
			return true, nil
		}
	}
	ours, theirs := xxh3.New(), xxh3.New()
	if err := pour(c, ours, it.Path, it.Size); err != nil {
		return false, err
	}
	return pour(c, theirs, it.target, it.Size) == nil && ours.Sum128() == theirs.Sum128(), c.Canceled() // one that cannot be read is replaced
}

func (m Manner) write(c *task.Context, it item, source fs.Info) error {
	options := fs.CreateOptions{Overwrite: true, Staged: true}
	if strings.Contains(m.Keep, "r") {
		options.Replication = source.Replication
	}
	if strings.Contains(m.Keep, "b") {
		options.BlockSize = source.BlockSize
	}
	if strings.Contains(m.Keep, "p") {
		options.Mode = source.Mode.Perm() | 0o600
	}
	w, err := c.System.Create(it.target, options)
	if err != nil {
		return err
	}
	defer w.Abort()
	sent, stored := xxh3.New(), xxh3.New()
	if err = pour(c, io.MultiWriter(w, sent), it.Path, it.Size); err == nil {
		err = w.Close()
	}
	if err != nil || m.Trusting {
		return err
	}
	if err := pour(c, stored, it.target, it.Size); err != nil {
		return err
	} else if sent.Sum128() != stored.Sum128() {
		return errors.Join(fmt.Errorf("Checksum mismatch between %s and %s", c.System.URI(it.Path), c.System.URI(it.target)), c.System.Remove(it.target)) //nolint:staticcheck // Hadoop's words
	}
	return nil
}

func unlessUnsupported(err error) error {
	if errors.Is(err, status.Unsupported) {
		return nil
	}
	return err
}

// keep gives a copy those of its source's attributes that are asked for, and that its file system has.
func (m Manner) keep(system fs.FileSystem, source fs.Info, target string) error {
	var change fs.Change
	for _, letter := range m.Keep {
		switch letter {
		case 'u':
			change.Owner = source.Owner
		case 'g':
			change.Group = source.Group
		case 'p':
			change.Mode = &source.Mode
		case 't':
			change.Modified, change.Accessed = source.Modified, source.Accessed
		}
	}
	if change == (fs.Change{}) {
		return nil
	}
	return unlessUnsupported(system.Change(target, change))
}
