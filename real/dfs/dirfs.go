package dfs

import (
	"errors"
	iofs "io/fs"
	"path"
	"time"

	"github.com/howdah/howdah/core/fs"
)

// DirFS returns the tree under a directory, as os.DirFS does. It is also an io/fs.StatFS,
// ReadDirFS and ReadFileFS.
func (c *Client) DirFS(dir string) iofs.FS { return dirFS{c, dir} }

type dirFS struct {
	client *Client
	dir    string
}

// within makes a call under the directory, and gives its error the name that was asked for.
func within[T any](d dirFS, op, name string, call func(string) (T, error)) (result T, err error) {
	if !iofs.ValidPath(name) || d.dir == "" {
		return result, fs.Error(op, name, iofs.ErrInvalid)
	}
	result, err = call(path.Join(d.dir, name))
	if problem, ok := errors.AsType[*iofs.PathError](err); ok {
		problem.Path = name
	}
	return result, err
}

func (d dirFS) Open(name string) (iofs.File, error) {
	f, err := within(d, "open", name, d.client.Open)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (d dirFS) Stat(name string) (iofs.FileInfo, error) {
	return within(d, "stat", name, d.client.Stat)
}

func (d dirFS) ReadFile(name string) ([]byte, error) {
	return within(d, "read", name, d.client.ReadFile)
}

func (d dirFS) ReadDir(name string) ([]iofs.DirEntry, error) {
	return within(d, "readdir", name, d.client.ReadDir)
}

// fileInfo implements io/fs.FileInfo.
type fileInfo struct{ fs.Info }

func (i fileInfo) Size() int64         { return i.Info.Size }
func (i fileInfo) Mode() iofs.FileMode { return i.Info.Mode }
func (i fileInfo) ModTime() time.Time  { return i.Modified }
func (i fileInfo) Sys() any            { return i.Info }

func entries(infos []fs.Info) []iofs.DirEntry {
	list := make([]iofs.DirEntry, len(infos))
	for i, info := range infos {
		list[i] = iofs.FileInfoToDirEntry(fileInfo{info})
	}
	return list
}
