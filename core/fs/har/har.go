package har

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// smallRange is the most that is read by itself.
const smallRange = 64 << 10

var errReadOnly = status.Unsupported.Errorf("an archive cannot be changed")

// FS shows each archive of another file system as the tree that it holds, and the directories above as they are.
// It reads an archive's index once.
type FS struct {
	fs.Limited
	env      *env.Env
	under    fs.FileSystem
	there    func(name string) string
	loading  rpc.Turns
	archives map[string]*archive
}

type archive struct {
	entries []Entry
	index   fs.Info
}

// New returns one. There turns its paths into the other file system's.
func New(e *env.Env, under fs.FileSystem, there func(name string) string) *FS {
	return &FS{env: e, under: under, there: there, loading: rpc.Turns{Free: 1}, archives: map[string]*archive{}}
}

// cut returns the archive that a path leads into, if it does, and the path in that.
func cut(name string) (root, inner string) {
	name = path.Clean("/" + name)
	if i := strings.Index(name+"/", Suffix+"/"); i >= 0 {
		return name[:i+len(Suffix)], cmp.Or(name[i+len(Suffix):], "/")
	}
	return "", name
}

func (h *FS) load(root string) (*archive, error) {
	if err := h.loading.Take(h.env); err != nil {
		return nil, err
	}
	defer h.loading.Give()
	if a := h.archives[root]; a != nil {
		return a, nil
	}
	file, err := h.under.Open(h.there(path.Join(root, IndexFile)))
	if errors.Is(err, status.NotFound) {
		return nil, status.NotFound.Errorf("No such file or directory: there is no archive at %s", root)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	a := &archive{index: file.Info()}
	if a.entries, err = Read(file); err == nil {
		h.archives[root] = a
	}
	return a, err
}

func (a *archive) search(name string) (int, bool) {
	return slices.BinarySearchFunc(a.entries, name, func(e Entry, name string) int { return comparePaths(e.Path, name) })
}

func (a *archive) describe(root string, e Entry) Entry {
	if e.Path, e.Accessed = path.Join(root, e.Path), e.Modified; !e.IsDir() {
		e.BlockSize, e.Replication, e.Part = a.index.BlockSize, a.index.Replication, path.Join(root, e.Part)
	}
	return e
}

func (h *FS) find(op, name string) (Entry, error) {
	root, inner := cut(name)
	if root == "" {
		info, err := h.under.Stat(h.there(inner))
		if info.Path = name; err == nil && !info.IsDir() {
			err = fs.Error(op, name, status.Invalid.Errorf("it is in no archive, whose name would end in %s", Suffix))
		}
		return Entry{Info: info}, err
	}
	a, err := h.load(root)
	if err != nil {
		return Entry{}, fs.Error(op, name, err)
	}
	i, found := a.search(inner)
	if !found {
		return Entry{}, fs.Error(op, name, status.NotFound)
	}
	return a.describe(root, a.entries[i]), nil
}

// Stat implements fs.FileSystem.
func (h *FS) Stat(name string) (fs.Info, error) {
	e, err := h.find("stat", name)
	return e.Info, err
}

// List implements fs.FileSystem. Outside archives it shows only directories.
func (h *FS) List(dir string) (infos []fs.Info, err error) {
	root, inner := cut(dir)
	if e, err := h.find("list", dir); err != nil || !e.IsDir() {
		return nil, cmp.Or(err, fs.Error("list", dir, status.NotDirectory))
	} else if root == "" {
		infos, err = h.under.List(h.there(inner))
		for i := range infos {
			infos[i].Path = path.Join(dir, infos[i].Name())
		}
		return slices.DeleteFunc(infos, func(info fs.Info) bool { return !info.IsDir() }), err
	}
	a, prefix := h.archives[root], strings.TrimSuffix(inner, "/")+"/"
	first, _ := a.search(prefix + "\x00")
	for _, e := range a.entries[first:] {
		if parent, _ := path.Split(e.Path); parent != prefix {
			break
		}
		infos = append(infos, a.describe(root, e).Info)
	}
	return infos, nil
}

// Open implements fs.FileSystem.
func (h *FS) Open(name string) (fs.Reader, error) {
	e, err := h.find("open", name)
	if err != nil || e.IsDir() {
		return nil, cmp.Or(err, fs.Error("open", name, status.IsDirectory))
	}
	return fs.Ranges(e.Info, func(from, to int64) (io.ReadCloser, error) {
		part, err := h.under.Open(h.there(e.Part))
		if err != nil {
			return nil, err
		}
		if to-from <= smallRange { // a stream would read on into the files after it
			return struct {
				io.Reader
				io.Closer
			}{io.NewSectionReader(part, e.Offset+from, to-from), part}, nil
		}
		part.Expect(e.Offset + to)
		if _, err := part.Seek(e.Offset+from, io.SeekStart); err != nil {
			return nil, errors.Join(err, part.Close())
		}
		return part, nil
	}), nil
}

// Locate implements fs.FileSystem.
func (h *FS) Locate(name string) (own []fs.Location, err error) {
	e, err := h.find("locate", name)
	if err != nil || e.Size == 0 {
		return nil, err
	}
	all, err := h.under.Locate(h.there(e.Part))
	for _, l := range all {
		if from, to := max(l.Offset, e.Offset), min(l.Offset+l.Length, e.Offset+e.Size); from < to {
			own = append(own, fs.Location{Offset: from - e.Offset, Length: to - from, Places: l.Places})
		}
	}
	return own, err
}

// Summarize implements fs.FileSystem.
func (h *FS) Summarize(name string) (fs.Summary, error) { return fs.Total(h, name) }

// URI implements fs.FileSystem.
func (h *FS) URI(name string) string { return "har://" + path.Clean("/"+name) }

// Mkdir implements fs.FileSystem.
func (h *FS) Mkdir(name string) error { return fs.Error("mkdir", name, errReadOnly) }

// MkdirAll implements fs.FileSystem.
func (h *FS) MkdirAll(name string) error { return h.Mkdir(name) }

// Create implements fs.FileSystem.
func (h *FS) Create(name string, _ fs.CreateOptions) (fs.Writer, error) {
	return nil, fs.Error("create", name, errReadOnly)
}

// Rename implements fs.FileSystem.
func (h *FS) Rename(from, _ string) error { return fs.Error("rename", from, errReadOnly) }

// Remove implements fs.FileSystem.
func (h *FS) Remove(name string) error { return fs.Error("remove", name, errReadOnly) }

// RemoveAll implements fs.FileSystem.
func (h *FS) RemoveAll(name string) error { return h.Remove(name) }
