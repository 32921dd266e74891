package mount

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	fusefs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/real/dfs"
)

// writing is a node's one writer, which its handles share.
//
// Only close(2) can report an error and be waited for, and it may be that of a copy of the descriptor. So each
// closes the cluster's file, and a later write appends to it.
type writing struct {
	writer *dfs.File
	times  fs.Change // to set once it is closed
	// failures counts the writers that have failed, and failure is why the last did.
	failures int
	failure  error
	// version counts the changes to the bytes.
	version  int
	unlinked atomic.Bool
}

// handle is an open file.
type handle struct {
	node            *node
	writes, appends bool
	failures        int // the node's when it was opened

	mu      sync.Mutex
	reader  *dfs.File // opened when it is needed
	version int
	size    int64
}

var _ interface {
	fusefs.FileReader
	fusefs.FileWriter
	fusefs.FileFlusher
	fusefs.FileFsyncer
	fusefs.FileReleaser
} = (*handle)(nil)

// newHandle keeps the kernel from caching what is only written, since it may be wrong about where an append lands.
func (n *node) newHandle(flags uint32) (_ *handle, fuseFlags uint32) {
	if flags&syscall.O_ACCMODE == syscall.O_WRONLY {
		fuseFlags = fuse.FOPEN_DIRECT_IO
	}
	return &handle{node: n, writes: flags&syscall.O_ACCMODE != syscall.O_RDONLY, appends: flags&syscall.O_APPEND != 0, failures: n.failures}, fuseFlags
}

func (n *node) Create(ctx context.Context, name string, flags, mode uint32, out *fuse.EntryOut) (*fusefs.Inode, fusefs.FileHandle, uint32, syscall.Errno) {
	file, err := n.client.CreateWith(n.path(name), fs.CreateOptions{Mode: cmp.Or(permissions(mode), ownerWrites)})
	if err != nil {
		return nil, nil, 0, n.errno(err)
	}
	info := opened(file)
	if permissions(mode) == 0 && n.client.Chmod(info.Path, 0) == nil { // to the client that is the default
		info.Mode = 0
	}
	child := n.adopt(ctx, info, out)
	own := child.Operations().(*node)
	h, fuseFlags := own.newHandle(flags)
	own.writer, h.writes = file, true
	return child, h, fuseFlags, 0
}

func opened(file *dfs.File) fs.Info {
	info, _ := file.Stat() // it fails only once the file is closed
	return info.Sys().(fs.Info)
}

func (n *node) Open(_ context.Context, flags uint32) (fusefs.FileHandle, uint32, syscall.Errno) {
	n.mu.Lock()
	defer n.mu.Unlock()
	h, fuseFlags := n.newHandle(flags)
	switch {
	case h.writes && n.info.Snapshot != 0:
		return nil, 0, syscall.EROFS
	case h.writes:
		return h, fuseFlags, n.errno(n.client.Access(n.path(), fs.Write))
	}
	return h, fuseFlags, n.errno(h.reopen())
}

// reopen makes the reader see all that has been written. The caller holds the node's lock.
func (h *handle) reopen() error {
	n := h.node
	if n.writer != nil {
		if err := n.writer.Flush(); err != nil {
			return n.finish()
		}
	}
	reader, err := n.client.Open(n.path())
	if err != nil {
		return err
	}
	info := opened(reader)
	if info.ID != n.info.ID {
		return errors.Join(syscall.ESTALE, reader.Close()) // the kernel then looks the name up again
	} else if h.reader != nil {
		_ = h.reader.Close() // it was only read
	}
	n.learn(info)
	h.reader, h.version, h.size = reader, n.version, info.Size
	return nil
}

func (h *handle) Read(_ context.Context, into []byte, offset int64) (_ fuse.ReadResult, errno syscall.Errno) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var err error
	n := h.node
	n.mu.Lock()
	if h.reader == nil || h.version != n.version || offset+int64(len(into)) > h.size && n.info.Size > h.size {
		err = h.reopen()
	}
	if n.mu.Unlock(); err == nil {
		_, err = h.reader.Seek(offset, io.SeekStart)
	}
	if err != nil {
		return nil, n.errno(err)
	}
	size, err := io.ReadFull(h.reader, into[:max(min(int64(len(into)), h.size-offset), 0)])
	return fuse.ReadResultData(into[:size]), n.errno(err)
}

// begin opens the writer if it is not open. The caller holds the lock.
func (n *node) begin() error {
	if n.writer != nil {
		return nil
	}
	var writer *dfs.File
	if err := n.asOwner(func() (err error) {
		writer, err = n.client.Append(n.path())
		return err
	}); err != nil {
		return err
	}
	if opened(writer).ID != n.info.ID {
		return errors.Join(syscall.ESTALE, writer.Close())
	}
	n.info.Size, n.writer = opened(writer).Size, writer
	return nil
}

// finish closes it.
func (n *node) finish() error {
	if n.writer == nil {
		return nil
	}
	err, times := n.writer.Close(), n.times
	if n.writer, n.times = nil, (fs.Change{}); n.unlinked.Load() {
		return nil
	} else if err != nil {
		n.failures, n.failure = n.failures+1, err
		return err
	} else if times != (fs.Change{}) {
		return n.setTimes(times)
	}
	return nil
}

// extend writes zeros up to an offset, and then some bytes.
func (n *node) extend(offset int64, data []byte) (err error) {
	n.version, n.info.Modified, n.times.Modified = n.version+1, time.Now(), time.Time{}
	for zeros := make([]byte, min(offset-n.info.Size, ioBytes)); err == nil && n.info.Size < offset+int64(len(data)); {
		next := data
		if n.info.Size < offset {
			next = zeros[:min(int64(len(zeros)), offset-n.info.Size)]
		}
		_, err = n.writer.Write(next)
		n.info.Size += int64(len(next))
	}
	if err != nil {
		return cmp.Or(n.finish(), err)
	}
	return nil
}

func (h *handle) Write(_ context.Context, data []byte, offset int64) (uint32, syscall.Errno) {
	n := h.node
	defer n.changes.Add(1)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.failures != h.failures { // or the file would go on after a gap
		return 0, n.errno(n.failure)
	} else if err := n.begin(); err != nil {
		return 0, n.errno(err)
	}
	if h.appends {
		offset = n.info.Size
	} else if offset < n.info.Size {
		n.log.Warn("refuses a write: a file is written only at its end", "path", n.path(), "offset", offset, "size", n.info.Size)
		return 0, syscall.ENOTSUP
	}
	return uint32(len(data)), n.errno(n.extend(offset, data))
}

func (n *node) resize(size int64) error {
	switch open := n.writer != nil; {
	case size == n.info.Size:
		return nil
	case size > n.info.Size:
		err := n.begin()
		if err == nil && size > n.info.Size {
			err = n.extend(size, nil)
		}
		if open {
			return err
		}
		return cmp.Or(err, n.finish())
	}
	n.version++
	err := n.finish()
	if err == nil {
		err = n.client.Truncate(n.path(), size)
	}
	return cmp.Or(err, n.refresh())
}

// settle runs something on the writer for a handle that writes, and reports any failure since that was opened.
func (h *handle) settle(do func() error) syscall.Errno {
	if !h.writes {
		return 0
	}
	n := h.node
	defer n.changes.Add(1)
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := do(); err != nil || n.failures == h.failures {
		return n.errno(err)
	}
	return n.errno(n.failure)
}

func (h *handle) Flush(context.Context) syscall.Errno { return h.settle(h.node.finish) }

func (h *handle) Fsync(context.Context, uint32) syscall.Errno {
	return h.settle(func() error {
		if n := h.node; n.writer != nil && n.writer.Sync() != nil {
			return n.finish()
		}
		return nil
	})
}

func (h *handle) Release(ctx context.Context) syscall.Errno {
	if h.reader != nil {
		_ = h.reader.Close() // it was only read
	}
	return h.Flush(ctx)
}
