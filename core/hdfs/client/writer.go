package client

import (
	"cmp"
	"errors"
	iofs "io/fs"
	"slices"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// longestRenewal is the most that passes between renewals of a client's lease.
const longestRenewal = 30 * time.Second

// Writer writes to the end of a file. After an error it can only be aborted or released.
type Writer struct {
	client *Client
	*pool
	name    string // as the caller gave it
	path    string // that is being written
	options fs.CreateOptions
	file    *hdfs.FileStatus

	// The next packet is the payloads and then the bytes.
	payloads []env.Payload
	bytes    []byte
	held     int64

	pipeline *pipeline    // nil between blocks
	finished *hdfs.Block  // the last block, until the NameNode has been told its length
	hosts    []*hdfs.Host // of the last block
	promised uint64       // the block that the NameNode knows to have been flushed
	reached  demand       // by all that has been written
	degraded bool         // a block has ended on a degraded pipeline since the last flush
	appends  bool
	extend   bool // the first write may go on in the file's last block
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
		Path: c.Abs(name), Overwrite: options.Overwrite,
		Replication: replicationBits(cmp.Or(options.Replication, c.settings.Replication)), BlockSize: cmp.Or(options.BlockSize, c.settings.BlockSize),
	}
	if options.Coding != "" {
		coding, err := hdfs.ParseCoding(options.Coding)
		if request.Coding = uint32(coding); err != nil {
			return nil, fs.Error("create", name, err)
		}
	}
	if request.Mode, request.Masked = c.masked(options.Permissions()); options.Staged {
		request.Path, request.Overwrite = request.Path+fs.StagingSuffix, true // a copy that died may have left one
	}
	return c.create(name, request, options)
}

// CreateAs is CreateWriter in the NameNode's words.
func (c *Client) CreateAs(request *hdfs.CreateRequest) (*Writer, error) {
	return c.create(request.Path, request, fs.CreateOptions{})
}

func (c *Client) create(name string, request *hdfs.CreateRequest, options fs.CreateOptions) (*Writer, error) {
	file, err := hdfs.Create.Call(c.NameNode(request.Path), request)
	if err != nil {
		return nil, fs.Error("create", name, err)
	}
	return c.lease(&Writer{name: name, path: request.Path, options: options, file: file}), nil
}

// Append implements fs.FileSystem.
func (c *Client) Append(name string, newBlock bool) (fs.Writer, error) {
	w, err := c.AppendWriter(name, newBlock)
	if err != nil {
		return nil, err
	}
	return w, nil
}

// AppendWriter is Append for a caller that has payloads or flushes.
func (c *Client) AppendWriter(name string, newBlock bool) (*Writer, error) {
	file, err := hdfs.Append.Call(c.NameNode(name), &hdfs.LeaseRequest{Path: c.Abs(name)})
	if err != nil {
		return nil, fs.Error("append", name, err)
	}
	return c.lease(&Writer{name: name, path: c.Abs(name), file: file, appends: true, extend: !newBlock}), nil
}

func (c *Client) lease(w *Writer) *Writer {
	w.pool = c.keeper(w.file.Id)
	if w.writers++; w.writers == 1 && !c.attended {
		w.renewer = c.env.Spawn("renew-lease", func() { c.renewLease(w.nameNode) })
	}
	w.client, w.leased, w.reached = c, true, last
	return w
}

func (c *Client) renewLease(nameNode *consensus.Client) {
	for c.env.Sleep(min(longestRenewal, c.settings.LeaseLimit/4, c.settings.LeaseSoftLimit/4)) == nil {
		_, _ = hdfs.RenewLease.Call(nameNode, &rpc.Empty{}) // the writers find out for themselves if the lease is lost
	}
}

// Info describes the file as it was opened.
func (w *Writer) Info() fs.Info { return Info(w.name, w.file) }

// Status is Info in the NameNode's words.
func (w *Writer) Status() *hdfs.FileStatus { return w.file }

// Hosts returns the DataNodes that the last block is being written to.
func (w *Writer) Hosts() []*hdfs.Host { return w.hosts }

// prepare is called before bytes are added. An append, or a coded file, must know its block before it can cut a packet.
func (w *Writer) prepare() bool {
	if w.err == nil && (w.extend || w.pipeline == nil && w.file.Coding != 0) {
		w.pipeline = &pipeline{writer: w}
		w.err, w.extend = fs.Error("write", w.name, w.pipeline.allocate(w.extend)), false
	}
	w.reached = plain
	return w.err == nil
}

// room returns how many more bytes fit in the next packet or stripe. A packet that begins inside a chunk ends with it.
func (w *Writer) room() int64 {
	size, p := w.client.settings.PacketSize, w.pipeline
	switch {
	case p == nil:
		return min(w.file.BlockSize, size) - w.held
	case p.coder != nil:
		size = p.coding.Stripe()
	case p.sent%env.ChunkBytes != 0:
		size = env.ChunkBytes - p.sent%env.ChunkBytes
	}
	return min(p.capacity()-p.sent, size) - w.held
}

// Write implements io.Writer.
func (w *Writer) Write(b []byte) (int, error) {
	written := 0
	for written < len(b) && w.prepare() {
		n, had := int(min(int64(len(b)-written), w.room())), len(w.bytes)
		if had == 0 && w.pipeline != nil && w.pipeline.sent > 0 && !w.pipeline.flushes {
			w.bytes = make([]byte, 0, w.room()) // the packet will most likely be filled
		}
		w.bytes = slices.Grow(w.bytes, n)[:had+n]
		w.client.copy(w.bytes[had:], b[written:written+n])
		written += n
		w.hold(int64(n))
	}
	return written, w.err
}

// WritePayload is Write without the copy. Blocks.
func (w *Writer) WritePayload(p env.Payload) error {
	for p.Len() > 0 && w.prepare() {
		n := min(p.Len(), w.room())
		w.payloads, w.bytes = append(w.payloads, env.Bytes(w.bytes), p.Slice(0, n)), nil
		p = p.Slice(n, p.Len())
		w.hold(n)
	}
	return w.err
}

func (w *Writer) hold(n int64) {
	if w.held += n; w.room() == 0 {
		w.err = fs.Error("write", w.name, w.sendPacket(plain))
	}
}

func (w *Writer) sendPacket(wants demand) error {
	if wants != plain && w.held == 0 && w.pipeline == nil {
		return nil
	}
	data := env.Join(append(w.payloads, env.Bytes(w.bytes))...)
	w.payloads, w.bytes, w.held = nil, nil, 0
	if w.pipeline == nil {
		w.pipeline = &pipeline{writer: w}
	}
	p := w.pipeline
	if p.flushes = wants != plain; p.sent+data.Len() == p.capacity() || p.flushes && p.coder != nil { // a stripe's parity is written once
		wants = last
	}
	if err := p.send(data, wants); err != nil {
		return err
	}
	if wants == last {
		w.degraded = w.degraded || p.degraded
		w.pipeline, w.finished = nil, &hdfs.Block{Id: p.block.Block.Id, Stamp: p.block.Block.Stamp, Length: p.sent}
	}
	return nil
}

// Flush is Hadoop's hflush. It returns once every node of the pipeline has all that was written.
// New readers then see it, and it survives any crash of processes. As after Close, it is on at
// least two nodes unless the file or the cluster has only one. In a coded file it ends the group.
func (w *Writer) Flush() error { return w.flush(flush) }

// Sync is Hadoop's hsync: a Flush that also survives a loss of power.
func (w *Writer) Sync() error { return w.flush(sync) }

func (w *Writer) flush(wants demand) error {
	if w.err != nil || w.reached >= wants {
		return w.err
	}
	c, err := w.client, w.sendPacket(wants)
	if err == nil && w.pipeline != nil && w.pipeline.degraded { // the writer may stay in a block for long, and only a finished one is repaired
		err = w.sendPacket(last)
	}
	block := w.finished
	if err == nil && w.pipeline != nil {
		block = w.pipeline.block.Block
	}
	if err == nil && block.Id != w.promised {
		_, err = hdfs.Flushed.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: block})
		w.promised = block.Id
	}
	if err == nil && w.degraded {
		_, err = hdfs.Secure.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: w.finished})
		w.degraded = false
	}
	if w.reached, w.err = wants, fs.Error("flush", w.name, err); err == nil {
		c.env.Probe.Hit(probe.Flushed)
	}
	return w.err
}

// Close returns once every block is synced on each node of its pipeline, and on at least two nodes
// unless the file or the cluster has only one. After status.Unavailable the file may be closed or not.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	err := w.close()
	w.stop()
	if w.closed = err == nil; w.closed {
		w.err = fs.Error("write", w.name, iofs.ErrClosed)
		return nil
	}
	w.err = fs.Error("close", w.name, err)
	return w.err
}

func (w *Writer) close() error {
	c := w.client
	if err := w.sendPacket(last); err != nil {
		return err
	}
	if _, err := hdfs.Complete.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: w.finished}); err != nil {
		return err
	}
	c.env.Probe.Hit(probe.FileClosed)
	if !w.options.Staged {
		return nil
	}
	_, err := hdfs.Rename.Call(w.nameNode, &hdfs.RenameRequest{From: w.path, To: c.Abs(w.name), Overwrite: w.options.Overwrite, OnlyId: w.file.Id})
	return err
}

func (w *Writer) stop() {
	if w.pipeline != nil {
		w.pipeline.disconnect()
	}
	if w.leased {
		if w.leased, w.writers = false, w.writers-1; w.writers == 0 && !w.client.attended {
			w.renewer.Cancel()
		}
	}
}

// Abort implements fs.Writer.
func (w *Writer) Abort() { w.giveUp(!w.appends) }

// Release gives up and keeps the file, which the NameNode closes with at least what was flushed.
// After a Close that succeeded it does nothing. Blocks.
func (w *Writer) Release() { w.giveUp(false) }

func (w *Writer) giveUp(remove bool) {
	if w.closed {
		return
	}
	w.stop()
	c := w.client
	w.closed, w.err = true, fs.Error("write", w.name, iofs.ErrClosed)
	c.env.Shielded("abort", func() {
		var err error
		if remove {
			_, err = hdfs.Delete.Call(w.nameNode, &hdfs.DeleteRequest{Path: w.path, OnlyId: w.file.Id})
		}
		if !remove || err != nil && !errors.Is(err, status.Unavailable) {
			_, err = hdfs.Release.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id})
		}
		if err != nil && !errors.Is(err, status.LeaseLost) {
			c.env.Log.Warn("could not give up an unfinished file", "path", w.path, "error", err)
		}
	})
}
