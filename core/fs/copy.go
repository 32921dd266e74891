package fs

import (
	"errors"
	"io"
	"path"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
)

// copyBytes is the size of a copy's buffer.
const copyBytes = 512 << 10

// queuedCopies bounds what a Copier has listed and not yet copied.
const queuedCopies = 10_000

// Copier copies files and trees, several files at a time. It goes on past one that fails.
type Copier struct {
	Env     *env.Env
	Options CreateOptions
	Width   int
	// What a copy keeps of its source.
	KeepTimes, KeepOwner, KeepMode bool
	// Copied, if set, is called for each file that has been copied, and for each directory after its entries.
	Copied func(Transfer) error
	// Progress, if set, is told how many bytes have been copied, of those that are known so far.
	Progress func(done, total int64)

	files, directories []Transfer
	targets            map[string]bool
	done, total        int64
	failures           []error
	stopped            bool
}

// Transfer is something to copy, and where to.
type Transfer struct {
	From, To FileSystem
	Source   Info
	Target   string
}

// Add copies a file or a tree, now or by the time that Finish returns. Blocks.
func (c *Copier) Add(t Transfer) {
	if c.targets[t.Target] || len(c.files)+len(c.directories) >= queuedCopies {
		c.flush()
	}
	if c.stopped {
		return
	}
	if c.targets == nil {
		c.targets = map[string]bool{}
	}
	if c.targets[t.Target] = true; !t.Source.IsDir() {
		c.files, c.total = append(c.files, t), c.total+t.Source.Size
		return
	}
	children, err := t.From.List(t.Source.Path)
	if err == nil {
		err = c.makeDirectory(t)
	}
	if c.note(err); err == nil {
		for _, child := range children {
			c.Add(Transfer{t.From, t.To, child, path.Join(t.Target, child.Name())})
		}
		c.directories = append(c.directories, t)
	}
}

func (c *Copier) makeDirectory(t Transfer) error {
	if err := t.To.Mkdir(t.Target); err != nil {
		if old, _ := t.To.Stat(t.Target); !old.IsDir() {
			return err
		}
	}
	if !c.KeepMode {
		return nil
	}
	return t.To.Change(t.Target, Change{Mode: new(t.Source.Mode.Perm() | 0o700)}) // nobody else gets a look meanwhile
}

// Finish returns every error, in the order of the files. Blocks.
func (c *Copier) Finish() error {
	c.flush()
	return errors.Join(c.failures...)
}

func (c *Copier) note(err error) {
	if err != nil && !c.stopped {
		c.failures, c.stopped = append(c.failures, err), Fatal(err)
	}
}

func (c *Copier) flush() {
	failures := make([]error, len(c.files))
	fatal := c.Env.Parallel("copy", len(c.files), max(c.Width, 1), func(i int) error {
		if failures[i] = c.copyFile(c.files[i]); Fatal(failures[i]) {
			return failures[i]
		}
		return nil
	})
	for _, err := range failures {
		if !Fatal(err) {
			c.note(err)
		}
	}
	c.note(fatal)
	for _, dir := range c.directories {
		if !c.stopped {
			c.note(c.finish(dir))
		}
	}
	c.files, c.directories, c.targets = nil, nil, nil
}

func (c *Copier) copyFile(t Transfer) error {
	r, err := t.From.Open(t.Source.Path)
	if err != nil {
		return err
	}
	options := c.Options
	if c.KeepMode {
		options.Mode = t.Source.Mode.Perm() | 0o600
	}
	if err := errors.Join(Put(counting{r, c}, t.To, t.Target, options), r.Close()); err != nil {
		return err
	}
	return c.finish(t)
}

func (c *Copier) finish(t Transfer) (err error) {
	var change Change
	if c.KeepTimes {
		change.Modified, change.Accessed = t.Source.Modified, t.Source.Accessed
	}
	if c.KeepMode {
		change.Mode = &t.Source.Mode
	}
	if c.KeepTimes || c.KeepMode {
		err = t.To.Change(t.Target, change)
	}
	if err == nil && c.KeepOwner {
		err = t.To.Change(t.Target, Change{Owner: t.Source.Owner, Group: t.Source.Group})
	}
	if err == nil && c.Copied != nil {
		err = c.Copied(t)
	}
	return err
}

// counting reports a copier's progress.
type counting struct {
	Reader
	copier *Copier
}

func (r counting) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	if c := r.copier; c.Progress != nil {
		c.done += int64(n)
		c.Progress(c.done, max(c.done, c.total))
	}
	return n, err
}

// Put makes a file of what a reader yields. If it fails, it leaves no part of the file.
func Put(r io.Reader, to FileSystem, target string, options CreateOptions) error {
	if options.Staged { // so as not to find out after all the bytes have been sent
		switch old, err := to.Stat(target); {
		case err == nil && old.IsDir():
			return Error("create", target, status.IsDirectory)
		case err == nil && !options.Overwrite:
			return Error("create", target, status.Exists)
		case Fatal(err):
			return err
		}
	}
	w, err := to.Create(target, options)
	if err != nil {
		return err
	}
	defer w.Abort()
	size := int64(copyBytes)
	if file, ok := r.(Reader); ok && file.Info().Mode.IsRegular() {
		size = min(size, file.Info().Size+512)
	}
	if _, err := io.CopyBuffer(w, r, make([]byte, size)); err != nil {
		return err
	}
	return w.Close()
}
