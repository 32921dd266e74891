package outside

import (
	"cmp"
	"errors"
	"io"
	iofs "io/fs"
	"path"
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// tree is a file system on a server that has directories and a rename, but does not say why it refuses something. So what would be refused is found out first.
type tree struct {
	fs.Limited
	store  string
	env    *env.Env
	server env.Tree
}

func (t *tree) Stat(name string) (fs.Info, error) {
	o, err := t.server.Stat(keyOf(name))
	return describe(name, o), failed("stat", name, err)
}

func (t *tree) List(dir string) (infos []fs.Info, err error) {
	objects, err := t.server.List(keyOf(dir))
	if errors.Is(err, iofs.ErrNotExist) {
		if o, missing := t.server.Stat(keyOf(dir)); missing == nil && !o.Directory {
			err = status.NotDirectory
		}
	}
	for _, o := range objects {
		infos, err = append(infos, describe(path.Join(dir, o.Key), o)), cmp.Or(err, checkEntry(dir, o.Key))
	}
	if err != nil {
		return nil, failed("list", dir, err)
	}
	slices.SortFunc(infos, func(a, b fs.Info) int { return cmp.Compare(a.Path, b.Path) })
	return infos, nil
}

func (t *tree) Mkdir(name string) error {
	err := t.server.Mkdir(keyOf(name))
	if errors.Is(err, iofs.ErrPermission) {
		err = cmp.Or(finder(t.server.Stat).vacant(keyOf(name), false), err)
	}
	return failed("mkdir", name, err)
}

func (t *tree) MkdirAll(name string) error {
	missing, err := finder(t.server.Stat).missing(keyOf(name))
	for i := 0; i < len(missing) && err == nil; i++ {
		if err = t.server.Mkdir(missing[i]); err != nil {
			if o, _ := t.server.Stat(missing[i]); o.Directory { // another has just made it
				err = nil
			}
		}
	}
	return failed("mkdir", name, err)
}

func (t *tree) Open(name string) (fs.Reader, error) {
	o, err := t.server.Stat(keyOf(name))
	return open(t.server, name, o, err)
}

func (t *tree) Create(name string, options fs.CreateOptions) (fs.Writer, error) {
	w := &treeWriter{tree: t, key: keyOf(name), draft: keyOf(name), overwrite: options.Overwrite}
	if options.Staged {
		w.draft += fs.StagingSuffix
	}
	err := finder(t.server.Stat).vacant(w.key, options.Overwrite)
	if err == nil {
		w.body, err = t.server.Put(w.draft)
	}
	if err != nil {
		return nil, failed("create", name, err)
	}
	return w, nil
}

type treeWriter struct {
	tree            *tree
	key, draft      string
	body            io.WriteCloser
	overwrite, over bool
}

func (w *treeWriter) Write(b []byte) (int, error) {
	n, err := w.body.Write(b)
	return n, failed("write", w.tree.URI(w.key), err)
}

func (w *treeWriter) Close() error {
	err := w.body.Close()
	if server := w.tree.server; err == nil && w.draft != w.key {
		if err = finder(server.Stat).vacant(w.key, w.overwrite); err == nil {
			err = server.Rename(w.draft, w.key)
		}
	}
	w.over = w.over || err == nil
	return failed("close", w.tree.URI(w.key), err)
}

func (w *treeWriter) Abort() {
	if e := w.tree.env; !w.over {
		w.over = true
		e.Shielded("abort", func() {
			_ = w.body.Close() // what it has goes next
			if err := w.tree.server.Remove(w.draft, true); err != nil {
				e.Log.Warn("could not remove an unfinished file", "path", w.tree.URI(w.draft), "error", err)
			}
		})
	}
}

func (t *tree) Rename(from, to string) error {
	_, err := finder(t.server.Stat).movable(keyOf(from), keyOf(to))
	if err == nil {
		err = t.server.Rename(keyOf(from), keyOf(to))
	}
	return failed("rename", from, err)
}

func (t *tree) Remove(name string) error {
	if keyOf(name) == "" {
		return failed("remove", name, errRoot)
	}
	err := t.server.Remove(keyOf(name), false)
	if errors.Is(err, iofs.ErrPermission) {
		if entries, why := t.List(name); len(entries) > 0 {
			err = status.NotEmpty
		} else if errors.Is(why, status.NotFound) {
			err = status.NotFound
		}
	}
	return failed("remove", name, err)
}

// RemoveAll tries each thing as a file first, so that it never follows a link.
func (t *tree) RemoveAll(name string) error {
	if keyOf(name) == "" {
		return failed("remove", name, errRoot)
	}
	refusal := t.server.Remove(keyOf(name), true)
	if !errors.Is(refusal, iofs.ErrPermission) {
		return failed("remove", name, refusal)
	}
	entries, err := t.List(name)
	if errors.Is(err, status.NotDirectory) {
		return failed("remove", name, refusal)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		err = t.RemoveAll(entries[i].Path)
	}
	if err != nil {
		return err
	}
	return t.Remove(name)
}

func (t *tree) Summarize(name string) (fs.Summary, error) { return fs.Total(t, name) }
func (t *tree) URI(name string) string                    { return t.store + "/" + keyOf(name) }
