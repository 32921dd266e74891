package client

import (
	"errors"
	iofs "io/fs"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// longestRenewal is the most that passes between renewals of a client's lease.
const longestRenewal = 30 * time.Second

// Writer writes a new file. After an error it can only be aborted.
type Writer struct {
	client  *Client
	name    string // as the caller gave it
	path    string // that is being written
	options fs.CreateOptions
	file    *hdfs.FileStatus

	// The next packet is the payloads and then the bytes.
	payloads []env.Payload
	bytes    []byte
	held     int64

	pipeline *pipeline   // nil between blocks
	finished *hdfs.Block // the last block, until the NameNode has been told its length
	err      error
	leased   bool
	closed   bool
}

// Create implements fs.FileSystem.
func (c *Client) Create(name string, options fs.CreateOptions) (fs.Writer, error) {
	w, err := c.CreateWriter(name, options)
	if err != nil {
		return nil, err
	}
	return w, nil
}

// CreateWriter is Create for a caller that has payloads.
func (c *Client) CreateWriter(name string, options fs.CreateOptions) (*Writer, error) {
	request := &hdfs.CreateRequest{
		Path: c.Abs(name), Overwrite: options.Overwrite, Replication: uint32(c.settings.Replication), BlockSize: c.settings.BlockSize,
	}
	if options.Staged {
		request.Path, request.Overwrite = request.Path+fs.StagingSuffix, true // a copy that died may have left one
	}
	file, err := hdfs.Create.Call(c.nameNode, request)
	if err != nil {
		return nil, fs.Error("create", name, err)
	}
	if c.writers++; c.writers == 1 {
		c.renewer = c.env.Spawn("renew-lease", c.renewLease)
	}
	return &Writer{client: c, name: name, path: request.Path, options: options, file: file, leased: true}, nil
}

func (c *Client) renewLease() {
	for c.env.Sleep(min(longestRenewal, c.settings.LeaseLimit/4)) == nil {
		_, _ = hdfs.RenewLease.Call(c.nameNode, &rpc.Empty{}) // the writers find out for themselves if the lease is lost
	}
}

// room returns how many more bytes fit in the next packet.
func (w *Writer) room() int64 {
	left := w.file.BlockSize
	if w.pipeline != nil {
		left -= w.pipeline.sent
	}
	return min(left, w.client.settings.PacketSize) - w.held
}

// Write implements io.Writer.
func (w *Writer) Write(b []byte) (int, error) {
	written := 0
	for w.err == nil && written < len(b) {
		n := int(min(int64(len(b)-written), w.room()))
		w.bytes = append(w.bytes, b[written:written+n]...)
		written += n
		w.hold(int64(n))
	}
	return written, w.err
}

// WritePayload is Write without the copy. Blocks.
func (w *Writer) WritePayload(p env.Payload) error {
	for w.err == nil && p.Len() > 0 {
		n := min(p.Len(), w.room())
		w.payloads, w.bytes = append(w.payloads, env.Bytes(w.bytes), p.Slice(0, n)), nil
		p = p.Slice(n, p.Len())
		w.hold(n)
	}
	return w.err
}

func (w *Writer) hold(n int64) {
	if w.held += n; w.room() == 0 {
		w.err = fs.Error("write", w.name, w.sendPacket(false))
	}
}

func (w *Writer) sendPacket(closing bool) error {
	data := env.Join(append(w.payloads, env.Bytes(w.bytes))...)
	w.payloads, w.bytes, w.held = nil, nil, 0
	if w.pipeline == nil {
		w.pipeline = &pipeline{writer: w}
	}
	p := w.pipeline
	last := closing || p.sent+data.Len() == w.file.BlockSize
	if err := p.send(data, last); err != nil {
		return err
	}
	if last {
		w.pipeline, w.finished = nil, &hdfs.Block{Id: p.block.Block.Id, Stamp: p.block.Block.Stamp, Length: p.sent}
	}
	return nil
}

// Close returns once every block is synced on each node of its pipeline, and on at least two nodes
// unless the file or the cluster has only one. After status.Unavailable the file may be closed or not.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	err := w.close()
	w.release()
	if w.closed = err == nil; w.closed {
		w.err = fs.Error("write", w.name, iofs.ErrClosed)
		return nil
	}
	w.err = fs.Error("close", w.name, err)
	return w.err
}

func (w *Writer) close() error {
	c := w.client
	if w.held > 0 || w.pipeline != nil {
		if err := w.sendPacket(true); err != nil {
			return err
		}
	}
	if _, err := hdfs.Complete.Call(c.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: w.finished}); err != nil {
		return err
	}
	c.env.Probe.Hit(probe.FileClosed)
	if !w.options.Staged {
		return nil
	}
	_, err := hdfs.Rename.Call(c.nameNode, &hdfs.RenameRequest{From: w.path, To: c.Abs(w.name), Overwrite: w.options.Overwrite, OnlyId: w.file.Id})
	return err
}

func (w *Writer) release() {
	if w.pipeline != nil {
		w.pipeline.disconnect()
	}
	if c := w.client; w.leased {
		if w.leased, c.writers = false, c.writers-1; c.writers == 0 {
			c.renewer.Cancel()
		}
	}
}

// Abort implements fs.Writer.
func (w *Writer) Abort() {
	if w.closed {
		return
	}
	w.release()
	c := w.client
	w.closed, w.err = true, fs.Error("write", w.name, iofs.ErrClosed)
	c.env.Shielded("abort", func() {
		_, err := hdfs.Delete.Call(c.nameNode, &hdfs.DeleteRequest{Path: w.path, OnlyId: w.file.Id})
		if err != nil && !errors.Is(err, status.NotFound) {
			c.env.Log.Warn("could not remove an unfinished file", "path", w.path, "error", err)
		}
	})
}
