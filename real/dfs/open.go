package dfs

import (
	"errors"
	iofs "io/fs"
	"os"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
)

// Open opens a file or a directory for reading. A file keeps the size that it has now, which for one
// that is being written is at least what has been flushed.
func (c *Client) Open(name string) (*File, error) {
	f := &File{client: c, name: name}
	if err := c.do("open", name, func() (err error) {
		if f.reader, err = c.system.OpenReader(name); err == nil {
			f.info = f.reader.Info()
		} else if errors.Is(err, status.IsDirectory) {
			if f.info, err = c.system.Stat(name); err == nil && !f.info.IsDir() {
				err = status.NotFound // it has just been replaced
			}
		}
		return err
	}); err != nil {
		return nil, err
	}
	return f, nil
}

// Create makes a file for writing, in place of any that has the name.
func (c *Client) Create(name string) (*File, error) {
	return c.CreateWith(name, fs.CreateOptions{Overwrite: true})
}

// CreateWith is Create with a choice of mode, replication and block size, and of a file that appears only when it is whole.
func (c *Client) CreateWith(name string, options fs.CreateOptions) (*File, error) {
	return c.writing(name, func(name string) (*client.Writer, error) { return c.system.CreateWriter(name, options) })
}

// Append opens a closed file for writing at its end.
func (c *Client) Append(name string) (*File, error) {
	return c.writing(name, func(name string) (*client.Writer, error) { return c.system.AppendWriter(name, false) })
}

func (c *Client) writing(name string, open func(string) (*client.Writer, error)) (*File, error) {
	w, err := get(c, "open", name, open)
	if err != nil {
		return nil, err
	}
	return &File{client: c, name: name, writer: w, info: w.Info()}, nil
}

// OpenFile takes os's flags. A file is written only at its end, so O_WRONLY needs O_APPEND, or
// O_CREATE with O_TRUNC or O_EXCL. O_RDWR is not supported. O_SYNC syncs after each write.
func (c *Client) OpenFile(name string, flag int, mode iofs.FileMode) (f *File, err error) {
	has := func(bits int) bool { return flag&bits == bits }
	switch {
	case flag == os.O_RDONLY:
		return c.Open(name)
	case has(os.O_WRONLY|os.O_CREATE) && (has(os.O_EXCL) || has(os.O_TRUNC)):
		f, err = c.CreateWith(name, fs.CreateOptions{Mode: mode, Overwrite: !has(os.O_EXCL)})
	case has(os.O_WRONLY|os.O_APPEND) && !has(os.O_TRUNC):
		if f, err = c.Append(name); has(os.O_CREATE) && errors.Is(err, iofs.ErrNotExist) {
			f, err = c.CreateWith(name, fs.CreateOptions{Mode: mode})
		}
	default:
		err = fs.Error("open", name, status.Unsupported.Errorf("a file is opened to read, to append, or as a new one"))
	}
	if err == nil {
		f.syncs = has(os.O_SYNC)
	}
	return f, err
}

// ReadFile returns a file's contents.
func (c *Client) ReadFile(name string) ([]byte, error) {
	return get(c, "read", name, func(name string) ([]byte, error) { return fs.ReadFile(c.system, name) })
}

// WriteFile makes a durable file with the given contents, in place of any that has the name.
func (c *Client) WriteFile(name string, contents []byte, mode iofs.FileMode) error {
	return c.do("write", name, func() error {
		return fs.WriteFile(c.system, name, contents, fs.CreateOptions{Overwrite: true, Mode: mode})
	})
}
