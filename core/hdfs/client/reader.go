package client

import (
	"errors"
	"io"
	"slices"
	"sort"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// Reader reads a file from its nearest replicas, and verifies every byte.
type Reader struct {
	client   *Client
	info     fs.Info
	blocks   []*hdfs.LocatedBlock // one page
	offset   int64
	expected int64
	unread   env.Payload // begins at offset
	block    *hdfs.BlockReader
}

// Open implements fs.FileSystem.
func (c *Client) Open(name string) (fs.Reader, error) {
	r, err := c.OpenReader(name)
	if err != nil {
		return nil, err
	}
	return r, nil
}

// OpenReader is Open for a caller that wants payloads.
func (c *Client) OpenReader(name string) (*Reader, error) {
	file, err := hdfs.Locate.Call(c.nameNode, &hdfs.LocateRequest{Path: c.Abs(name), Near: c.near})
	if err != nil {
		return nil, fs.Error("open", name, err)
	}
	return &Reader{client: c, info: info(name, file.Status), blocks: file.Blocks, expected: file.Status.Length}, nil
}

// Info implements fs.Reader.
func (r *Reader) Info() fs.Info { return r.info }

// Expect implements fs.Reader.
func (r *Reader) Expect(end int64) { r.expected = end }

// Read implements io.Reader.
func (r *Reader) Read(b []byte) (int, error) {
	p, err := r.ReadPayload(int64(len(b)))
	return copy(b, p.Bytes()), err
}

// ReadPayload returns up to limit bytes without copying them, or io.EOF. Blocks.
func (r *Reader) ReadPayload(limit int64) (env.Payload, error) {
	if r.offset >= r.info.Size {
		return env.Payload{}, io.EOF
	}
	for tries := (patience{}); r.unread.Len() == 0; {
		err := r.fill()
		if errors.Is(err, status.Unavailable) {
			r.blocks = nil // the NameNode may know of other replicas by now
			err = tries.wait(r.client, err)
		}
		if err != nil {
			return env.Payload{}, fs.Error("read", r.info.Path, err)
		}
	}
	n := min(limit, r.unread.Len())
	p := r.unread.Slice(0, n)
	r.unread, r.offset = r.unread.Slice(n, r.unread.Len()), r.offset+n
	return p, nil
}

func (r *Reader) fill() error {
	if r.block == nil {
		if err := r.openBlock(); err != nil {
			return err
		}
	}
	block := r.block
	chunks, err := block.Next()
	if err != nil || block.From >= block.To {
		r.dropBlock()
	}
	if skip := r.offset - block.Block.Offset - chunks.Offset; err == nil && skip < chunks.Data.Len() {
		r.unread = chunks.Data.Slice(skip, chunks.Data.Len())
	}
	return err
}

func (r *Reader) openBlock() error {
	c := r.client
	i := sort.Search(len(r.blocks), func(i int) bool { return r.blocks[i].Offset+r.blocks[i].Block.Length > r.offset })
	if i == len(r.blocks) || r.blocks[i].Offset > r.offset {
		page, err := hdfs.Locate.Call(c.nameNode, &hdfs.LocateRequest{Id: r.info.ID, Offset: r.offset, Near: c.near})
		if err != nil {
			return err
		}
		if r.blocks, i = page.Blocks, 0; len(r.blocks) == 0 {
			return io.ErrUnexpectedEOF
		}
	}
	block, shunned := r.blocks[i], c.shunnedNodes()
	if c.env.Probe.Rare(probe.RareFarthestFirst) {
		slices.Reverse(block.Hosts)
	}
	slices.SortStableFunc(block.Hosts, func(a, b *hdfs.Host) int {
		return min(slices.Index(shunned, a.Name), 0) - min(slices.Index(shunned, b.Name), 0)
	})
	from := r.offset - block.Offset
	to := min(max(r.expected-block.Offset, from+c.settings.PacketSize), block.Block.Length)
	r.block = &hdfs.BlockReader{
		Env: c.env, Block: block, From: from / env.ChunkBytes * env.ChunkBytes, To: to, Timeout: c.settings.DataTimeout, Unreachable: c.shun,
	}
	return nil
}

func (r *Reader) dropBlock() {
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
	if offset < 0 {
		return r.offset, fs.Error("seek", r.info.Path, status.Invalid)
	}
	if offset != r.offset {
		r.dropBlock()
		r.offset, r.unread = offset, env.Payload{}
	}
	return offset, nil
}

// Close implements io.Closer. It never fails.
func (r *Reader) Close() error {
	r.dropBlock()
	return nil
}
