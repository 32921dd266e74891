package bulk

import (
	"bytes"
	"cmp"
	"fmt"
	iofs "io/fs"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/har"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/status"
)

const (
	archiveJob = "archive"
	// partWeight is about the most of one part, as in Hadoop.
	partWeight = 2 << 30
)

// Archive asks for some trees to be packed into one of Hadoop's archives. Its paths are a router's, and absolute.
type Archive struct {
	// Parent is the archive's root, and Sources are patterns under that. With none, all of it is taken.
	Parent  string
	Sources []string
	// Target ends in .har.
	Target   string
	Settings []string
	Progress func(mapreduce.Status)
}

// Run makes it, and leaves the sources. If some of them are closed to others, so is the archive. Blocks.
func (a Archive) Run(r mapreduce.Runner) (ran mapreduce.Status, err error) {
	system := r.Everywhere()
	if name := path.Base(a.Target); !strings.HasSuffix(name, har.Suffix) || name == har.Suffix {
		return ran, status.Invalid.Errorf("Invalid name for archives. %s does not end in %s", name, har.Suffix)
	}
	entries, err := a.entries(system)
	if err != nil {
		return ran, err
	}
	var files []item
	places, private := map[string]*har.Entry{}, false
	for i, e := range entries {
		if private = private || e.Mode&0o004 == 0 || e.IsDir() && e.Mode&0o001 == 0 || e.ACL; !e.IsDir() {
			source := item{Info: e.Info}
			source.Path = path.Join(a.Parent, e.Path)
			files, places[source.Path] = append(files, source), &entries[i]
		}
	}
	lists := share(files, totalWeight(files)/partWeight+1)
	for n, list := range lists {
		var offset int64
		for i, it := range list {
			list[i].target = fmt.Sprint("part-", n)
			places[it.Path].Part, places[it.Path].Offset, offset = list[i].target, offset, offset+it.Size
		}
	}
	request := mapreduce.Request{Job: archiveJob, Output: a.Target, Reaches: []string{a.Parent}, Settings: a.Settings, Progress: a.Progress}
	if private {
		request.Settings = append(slices.Clone(a.Settings), "fs.permissions.umask-mode=077")
	}
	err = staged(r, func(dir string) (err error) {
		index, master := har.Indexes(entries)
		var indexes []item
		for i, contents := range [][]byte{index, master} {
			name := []string{har.IndexFile, har.MasterFile}[i]
			indexes = append(indexes, item{fs.Info{Path: path.Join(dir, name), Size: int64(len(contents))}, name})
			err = cmp.Or(err, fs.WriteFile(system, path.Join(dir, name), contents, fs.CreateOptions{}))
		}
		if err == nil {
			ran, err = runLists(r, dir, append(lists, indexes), request)
		}
		return err
	})
	if err == nil && private {
		err = unlessUnsupported(system.Change(a.Target, fs.Change{Mode: new(iofs.FileMode(0o700))}))
	}
	return ran, err
}

// entries returns what goes in, each once and with the directories above it.
func (a Archive) entries(system fs.FileSystem) (entries []har.Entry, err error) {
	seen, count := map[string]bool{}, 0
	add := func(info fs.Info) {
		rest, _ := under(a.Parent, info.Path)
		if info.Path = cmp.Or(rest, "/"); !seen[info.Path] {
			entries, seen[info.Path] = append(entries, har.Entry{Info: info}), true
		}
	}
	if parent, err := system.Stat(a.Parent); err != nil || !parent.IsDir() {
		return nil, cmp.Or(err, fs.Error("list", a.Parent, status.NotDirectory))
	}
	sources := a.Sources
	if len(sources) == 0 {
		sources = []string{"."}
	}
	for _, source := range sources {
		matches, err := fs.Glob(system, path.Join(a.Parent, source))
		if _, inside := under(a.Parent, path.Join(a.Parent, source)); !inside || path.IsAbs(source) {
			err = status.Invalid.Errorf("source path %s is not relative to %s", source, a.Parent)
		}
		for i := 0; i < len(matches) && err == nil; i++ {
			for rest, _ := under(a.Parent, matches[i].Path); rest != "" && rest != "/" && err == nil; {
				var dir fs.Info
				if rest = path.Dir(rest); !seen[rest] {
					dir, err = system.Stat(path.Join(a.Parent, rest))
					add(dir)
				}
			}
			err = cmp.Or(err, gather(system, matches[i], &count, add))
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// pack joins the files that have the same target. Small ones are read several at a time.
func pack(c *task.Context, items []item) error {
	for len(items) > 0 {
		end := 1
		for end < len(items) && items[end].target == items[0].target {
			end++
		}
		if err := join(c, items[:end]); err != nil {
			return err
		}
		items = items[end:]
	}
	return nil
}

func join(c *task.Context, items []item) error {
	part, err := c.Verbatim(items[0].target)
	if err != nil {
		return err
	}
	defer part.Abort()
	for some := range slices.Chunk(items, 4*filesAtOnce) {
		small := make([]bytes.Buffer, len(some))
		err := c.Parallel("read", len(some), filesAtOnce, func(i int) error {
			if some[i].Size > bufferBytes {
				return nil
			}
			return pour(c, &small[i], some[i].Path, some[i].Size)
		})
		for i := 0; i < len(some) && err == nil; i++ {
			if c.Done += weight(some[i]); some[i].Size > bufferBytes {
				err = pour(c, part, some[i].Path, some[i].Size)
			} else {
				_, err = part.Write(small[i].Bytes())
			}
		}
		if c.Step(); err != nil {
			return err
		}
	}
	return part.Close()
}
