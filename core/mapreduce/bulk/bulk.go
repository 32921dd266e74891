// Package bulk has the jobs that move whole files: distcp and archive. Their client lists the work, in a file for each map.
// The commands and the simulator's workload call it. It is not for use outside Howdah.
package bulk

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/status"
)

const (
	// maxFiles bounds the files and directories of one run, which its client holds in memory.
	maxFiles = 10_000_000
	// fileWeight is the bytes that could be moved in the time that a file takes besides its own.
	fileWeight = 256 << 10
	// filesAtOnce is how many a map, or the client, works on at a time.
	filesAtOnce = 16
	bufferBytes = 512 << 10
)

var errTooMany = status.TooLarge.Errorf("there are more than %d files and directories", maxFiles)

// Catalog returns the jobs.
func Catalog() mapreduce.Catalog {
	return mapreduce.Catalog{copyJob: buildCopy, archiveJob: func([]string) (mapreduce.Definition, error) { return listJob(pack), nil }}
}

// item is a line of a list: a file to read, and where it goes.
type item struct {
	fs.Info
	target string
}

// listJob is a job whose maps each get a list.
type listJob func(*task.Context, []item) error

func (run listJob) Code() (*task.Code, error) {
	return &task.Code{Inputs: input.Formats{{Kind: input.Whole, Apart: true}}, Lazy: true, Map: func(c *task.Context, lists *input.Reader, _ task.Sink) error {
		var items []item
		for c.Total = 0; lists.Next(); {
			for lines := bufio.NewReader(lists.Contents); ; {
				var it item
				if _, err := fmt.Fscanf(lines, "%q %q %d\n", &it.Path, &it.target, &it.Size); errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
					return fmt.Errorf("the list of files ends too soon: %w", err)
				} else if err != nil {
					return err
				} else if it.Path == "" {
					break
				}
				items, c.Total = append(items, it), c.Total+weight(it)
			}
		}
		c.Done = 0
		return run(c, items)
	}}, nil
}

func weight(it item) int64 { return it.Size + fileWeight }

func totalWeight(items []item) (total int64) {
	for _, it := range items {
		total += weight(it)
	}
	return total
}

// share cuts items into at most so many runs of about the same weight.
func share(items []item, most int64) (lists [][]item) {
	each := totalWeight(items)/max(most, 1) + 1
	for start, held, i := 0, int64(0), 0; i < len(items); i++ {
		if held += weight(items[i]); held >= each || i == len(items)-1 {
			lists, start, held = append(lists, items[start:i+1]), i+1, 0
		}
	}
	return lists
}

// staged gives use a private directory, which is removed unless a job may still be using it. Blocks.
func staged(r mapreduce.Runner, use func(dir string) error) (err error) {
	system, e := r.FileSystem(), r.Environment()
	dir := path.Join(r.Scratch(), "howdah-"+hex.EncodeToString(e.Secret(8)))
	if err := system.MkdirAll(dir); err != nil {
		return err
	}
	defer e.Shielded("tidy", func() {
		if !errors.Is(err, mapreduce.ErrMayBeRunning) {
			err = errors.Join(err, system.RemoveAll(dir))
		}
	})
	if err := system.Change(dir, fs.Change{Mode: new(iofs.FileMode(0o700))}); err != nil {
		return err
	}
	return use(dir)
}

// runLists runs a job with a map for each list. Blocks.
func runLists(r mapreduce.Runner, dir string, lists [][]item, request mapreduce.Request) (mapreduce.Status, error) {
	request.Inputs = make([]string, len(lists))
	if err := r.Environment().Parallel("list", len(lists), filesAtOnce, func(i int) error {
		var text []byte
		for _, it := range append(slices.Clip(lists[i]), item{}) {
			text = fmt.Appendf(text, "%q %q %d\n", it.Path, it.target, it.Size)
		}
		request.Inputs[i] = fmt.Sprintf("%s/list-%d", dir, i)
		return fs.WriteFile(r.FileSystem(), request.Inputs[i], text, fs.CreateOptions{})
	}); err != nil {
		return mapreduce.Status{}, err
	}
	return r.Run(request)
}

// pour reads a file through, which must have the size that was listed. Blocks.
func pour(c *task.Context, to io.Writer, name string, size int64) error {
	file, err := c.System.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	n, err := io.CopyBuffer(struct{ io.Writer }{to}, c.Charging(file), make([]byte, min(size+1, bufferBytes)))
	if err == nil && n != size {
		err = fmt.Errorf("%s has %d bytes, and had %d when it was listed", c.System.URI(name), n, size)
	}
	return err
}

// under returns the path of something within a directory, from there. It is empty for the directory itself, and otherwise begins with a slash.
func under(dir, name string) (string, bool) {
	if dir, name = path.Clean(dir), path.Clean(name); dir == name {
		return "", true
	} else if dir == "." {
		return "/" + name, !strings.HasPrefix(name+"/", "../")
	}
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
	return "/" + rest, ok
}

// gather walks a tree. Blocks.
func gather(system fs.FileSystem, top fs.Info, count *int, visit func(fs.Info)) error {
	return fs.Walk(system, top, func(info fs.Info) error {
		if *count++; *count > maxFiles {
			return errTooMany
		} else if !info.IsDir() && !info.Mode.IsRegular() {
			return fs.Error("open", info.Path, status.Invalid.Errorf("it is not a file or a directory"))
		} else if info.Open { // the length in a listing may be behind
			file, err := system.Open(info.Path)
			if err != nil {
				return err
			}
			defer file.Close()
			info.Size = file.Info().Size
		}
		visit(info)
		return nil
	})
}
