package client

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/stripe"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// directBytes is the size from which a read is worth a call to the disk of its own.
const directBytes = 32 << 10

// Reader reads a file from its nearest replicas, and verifies every byte.
type Reader struct {
	*openFile
	offset   int64
	expected int64
	ahead    int64       // how much to ask for past what is expected
	unread   env.Payload // begins at offset
	block    *hdfs.BlockReader
	group    *stripe.Reader // reads in its place, if the block is a group
}

// openFile is what the reads of one file share.
type openFile struct {
	client *Client
	info   fs.Info
	blocks []*hdfs.LocatedBlock // one page
}

// Open implements fs.FileSystem.
func (c *Client) Open(name string) (fs.Reader, error) {
	r, err := c.OpenReader(name)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// OpenReader is Open for a caller that wants payloads. A file that is being written has at least the
// bytes whose flush had returned.
func (c *Client) OpenReader(name string) (*Reader, error) {
	return c.open(name, &hdfs.LocateRequest{Path: c.Abs(name), Near: c.near})
}

// Reopen is OpenReader by the ID and the Snapshot of an fs.Info, for a caller that will begin near an offset.
func (c *Client) Reopen(id, snapshot uint64, offset int64) (*Reader, error) {
	return c.open(fmt.Sprint("inode ", id), &hdfs.LocateRequest{Id: id, Snapshot: snapshot, Offset: offset, Near: c.near})
}

func (c *Client) open(name string, request *hdfs.LocateRequest) (*Reader, error) {
	nameNode := c.keeper(request.Id).nameNode
	if request.Id == 0 {
		nameNode = c.NameNode(name)
	}
	file, err := hdfs.Locate.Call(nameNode, request)
	if err != nil {
		return nil, fs.Error("open", name, err)
	}
	f := &openFile{client: c, info: Info(name, file.Status), blocks: file.Blocks}
	if file.Status.Open {
		if err := f.retrying(f.measure); err != nil {
			return nil, fs.Error("open", name, err)
		}
	}
	return &Reader{openFile: f, expected: f.info.Size, ahead: c.settings.PacketSize}, nil
}

// retrying repeats something while replicas are unavailable, each time with the NameNode's latest word on them. Blocks.
func (f *openFile) retrying(try func() error) error {
	for tries := (patience{}); ; {
		err := try()
		if !errors.Is(err, status.Unavailable) {
			return err
		}
		f.blocks = nil
		if err := tries.wait(f.client, err); err != nil {
			return err
		}
	}
}

// measure finds the size of a file that is being written. Blocks.
func (f *openFile) measure() error {
	c := f.client
	end, err := hdfs.Locate.Call(c.keeper(f.info.ID).nameNode, &hdfs.LocateRequest{Id: f.info.ID, Offset: math.MaxInt64, Near: c.near})
	if f.info.Size = end.Status.GetLength(); err != nil || len(end.Blocks) == 0 || !end.Blocks[0].Growing {
		return err
	}
	c.env.Probe.Hit(probe.GrowingRead)
	last := c.prefer(end.Blocks[0])
	err = status.Unavailable.Errorf("Cannot obtain block length for %v", last.Block.BlockID())
	for _, host := range last.Hosts {
		held, failure := hdfs.Visible.Call(c.dataNodes, host.Peer(), &hdfs.ReadRequest{Block: last.Block, Token: last.Token}, c.settings.DataTimeout)
		if errors.Is(failure, env.ErrCanceled) {
			return failure
		} else if failure == nil {
			if f.info.Size, err = max(f.info.Size, last.Offset+held.Length), nil; held.Certain {
				break
			}
		}
	}
	f.blocks = nil // they may be from before the flush
	return err
}

// prefer returns a block with its hosts in the order in which this client should ask them.
func (c *Client) prefer(block *hdfs.LocatedBlock) *hdfs.LocatedBlock {
	own := &hdfs.LocatedBlock{Block: block.Block.CloneVT(), Offset: block.Offset, Hosts: slices.Clone(block.Hosts), Token: block.Token, Growing: block.Growing, Shards: block.Shards}
	if c.env.Probe.Rare(probe.RareFarthestFirst) {
		slices.Reverse(own.Hosts)
	}
	shunned := c.shunnedNodes()
	slices.SortStableFunc(own.Hosts, func(a, b *hdfs.Host) int {
		return min(slices.Index(shunned, a.Name), 0) - min(slices.Index(shunned, b.Name), 0)
	})
	return own
}

// blockAt returns the block that has an offset, with its length as far as it is in this file. Blocks.
func (f *openFile) blockAt(offset int64) (*hdfs.LocatedBlock, error) {
	c := f.client
	find := func() *hdfs.LocatedBlock {
		i := sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].Offset > offset }) - 1
		if i < 0 || !f.blocks[i].Growing && offset >= f.blocks[i].Offset+f.blocks[i].Block.Length {
			return nil
		}
		block := c.prefer(f.blocks[i])
		if block.Growing {
			block.Block.Length = f.info.Size - block.Offset
		}
		return block
	}
	if block := find(); block != nil {
		return block, nil
	}
	page, err := hdfs.Locate.Call(c.keeper(f.info.ID).nameNode, &hdfs.LocateRequest{Id: f.info.ID, Snapshot: f.info.Snapshot, Offset: offset, Near: c.near})
	if f.blocks = page.Blocks; err != nil {
		return nil, err
	}
	if block := find(); block != nil {
		return block, nil
	}
	return nil, io.ErrUnexpectedEOF // the file has been truncated
}

// Blocks returns those that have bytes of a range, each with its length as far as it is in this file. Blocks.
func (r *Reader) Blocks(from, to int64) (blocks []*hdfs.LocatedBlock, err error) {
	for from < min(to, r.info.Size) {
		block, err := r.blockAt(from)
		if err != nil {
			return nil, fs.Error("locate", r.info.Path, err)
		}
		block.Block.Length = min(block.Block.Length, r.info.Size-block.Offset)
		blocks, from = append(blocks, block), block.Offset+block.Block.Length
	}
	return blocks, nil
}

// Info implements fs.Reader.
func (r *Reader) Info() fs.Info { return r.info }

// Expect implements fs.Reader.
func (r *Reader) Expect(end int64) { r.expected = end }

// Read implements io.Reader.
func (r *Reader) Read(b []byte) (int, error) {
	if block := r.block; block != nil && len(b) >= directBytes && r.offset == block.Block.Offset+block.From {
		if n := block.Into(b); n > 0 {
			if r.offset += n; block.From >= block.To {
				r.dropBlock()
			}
			return int(n), nil
		}
	}
	p, err := r.ReadPayload(int64(len(b)))
	r.client.copy(b, p.Bytes())
	return int(p.Len()), err
}

// ReadAt implements io.ReaderAt. Several tasks may call it at once.
func (r *Reader) ReadAt(b []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.Error("read", r.info.Path, status.Invalid)
	}
	own := &Reader{openFile: r.openFile, offset: offset, expected: offset + min(int64(len(b)), r.info.Size), ahead: 1}
	defer own.dropBlock()
	for n < len(b) && err == nil {
		var more int
		more, err = own.Read(b[n:])
		n += more
	}
	return n, err
}

// ReadPayload returns up to limit bytes without copying them, or io.EOF. Blocks.
func (r *Reader) ReadPayload(limit int64) (env.Payload, error) {
	if r.offset >= r.info.Size {
		return env.Payload{}, io.EOF
	}
	for r.unread.Len() == 0 {
		if err := r.retrying(r.fill); err != nil {
			return env.Payload{}, fs.Error("read", r.info.Path, err)
		}
	}
	n := min(limit, r.unread.Len(), r.info.Size-r.offset)
	p := r.unread.Slice(0, n)
	r.unread, r.offset = r.unread.Slice(n, r.unread.Len()), r.offset+n
	return p, nil
}

func (r *Reader) fill() error {
	if r.block == nil {
		c := r.client
		block, err := r.blockAt(r.offset)
		if err != nil {
			return err
		}
		from := r.offset - block.Offset
		to := min(max(r.expected-block.Offset, from+r.ahead), block.Block.Length, r.info.Size-block.Offset)
		if r.block = c.blockReader(block, from, to); len(block.Shards) > 0 {
			r.group = stripe.NewReader(r.block, c.shunnedNodes())
		}
	}
	block, next := r.block, r.block.Next
	if r.group != nil {
		next = r.group.Next
	}
	chunks, err := next()
	if err != nil || block.From >= block.To {
		r.dropBlock()
	}
	if skip := r.offset - block.Block.Offset - chunks.Offset; err == nil && skip < chunks.Data.Len() {
		r.unread = chunks.Data.Slice(skip, chunks.Data.Len())
	}
	return err
}

func (c *Client) blockReader(block *hdfs.LocatedBlock, from, to int64) *hdfs.BlockReader {
	return &hdfs.BlockReader{Env: c.env, Calls: c.dataNodes, Settings: c.settings, Block: block, From: hdfs.ChunkStart(from), To: to, Shun: c.shun}
}

func (r *Reader) dropBlock() {
	if r.group != nil {
		r.group.Close()
		r.group = nil
	}
	if r.block != nil {
		r.block.Close()
		r.block = nil
	}
}

// Seek implements io.Seeker.
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.offset
	case io.SeekEnd:
		offset += r.info.Size
	}
	switch skip := offset - r.offset; {
	case offset < 0:
		return r.offset, fs.Error("seek", r.info.Path, status.Invalid)
	case skip >= 0 && skip <= r.unread.Len():
		r.unread = r.unread.Slice(skip, r.unread.Len())
	default:
		r.dropBlock()
		r.unread = env.Payload{}
	}
	r.offset = offset
	return offset, nil
}

// Close implements io.Closer. It never fails.
func (r *Reader) Close() error {
	r.dropBlock()
	return nil
}
