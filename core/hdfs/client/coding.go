package client

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// convertBytes is how much of a file is converted at a time.
const convertBytes = 512 << 10

// SetCoding gives a directory the erasure-coding policy of the files that are made under it from now on, or with 0 takes it away.
func (c *Client) SetCoding(dir string, policy hdfs.Coding) error {
	_, err := hdfs.SetAttributes.Call(c.NameNode(dir), &hdfs.AttributesRequest{Path: c.Abs(dir), Coding: new(uint32(policy))})
	return fs.Error("code", dir, err)
}

// Coding returns that of a file, or the policy that holds in a directory. It is 0 for replication.
func (c *Client) Coding(name string) (hdfs.Coding, error) {
	s, err := hdfs.Stat.Call(c.NameNode(name), &hdfs.StatRequest{Path: c.Abs(name), Inherited: true})
	return hdfs.Coding(s.Coding) &^ hdfs.Replicated, fs.Error("stat", name, err)
}

// Convert stores a closed file afresh under a policy, or with 0 as replicas, and reports whether that was needed.
//
// It writes a copy beside the file and reads that back, and the file then takes its blocks in one step. It keeps its id and
// its attributes, and its readers read on. If it has been changed meanwhile, Convert fails with status.Busy.
func (c *Client) Convert(name string, policy hdfs.Coding) (converted bool, err error) {
	r, err := c.OpenReader(name)
	if err != nil {
		return false, err
	}
	defer r.Close()
	blocks, err := r.Blocks(0, r.info.Size)
	if err != nil || r.info.Coding == policy.String() && !slices.ContainsFunc(blocks, func(b *hdfs.LocatedBlock) bool { return b.Block.BlockID().Coding() != policy }) {
		return false, err
	} else if r.info.Open {
		return false, fs.Error("convert", name, status.Busy)
	}
	draft := path.Join(path.Dir(c.Abs(name)), fmt.Sprintf(".%d%s", r.info.ID, fs.StagingSuffix))
	w, err := c.CreateWriter(draft, fs.CreateOptions{
		Overwrite: true, Mode: 0o600, Replication: r.info.Replication, BlockSize: r.info.BlockSize, Coding: cmp.Or(policy, hdfs.Replicated).String(),
	})
	if err != nil {
		return false, err
	}
	request := &hdfs.RecodeRequest{Path: c.Abs(name), Copy: draft, Last: ending(blocks)}
	if request.CopyLast, err = c.duplicate(r, w, policy); err == nil {
		_, err = hdfs.Recode.Call(w.nameNode, request)
	}
	if err != nil {
		w.closed = false
		w.Abort()
		return false, fs.Error("convert", name, err)
	}
	c.env.Probe.Hit(probe.Recoded)
	return true, nil
}

// ending returns what a hdfs.RecodeRequest says of a file.
func ending(blocks []*hdfs.LocatedBlock) *hdfs.Block {
	if len(blocks) == 0 {
		return nil
	}
	last := blocks[len(blocks)-1]
	return &hdfs.Block{Id: last.Block.Id, Length: last.Offset + last.Block.Length}
}

// duplicate writes and checks the copy, and returns its ending. Blocks.
func (c *Client) duplicate(r *Reader, w *Writer, policy hdfs.Coding) (*hdfs.Block, error) {
	if hdfs.Coding(w.file.Coding) != policy {
		return nil, status.Unsupported.Errorf("%v needs %d DataNodes in service", policy, policy.FewestNodes())
	}
	written, stored, buffer := xxh3.New(), xxh3.New(), make([]byte, min(r.info.Size+1, convertBytes))
	if _, err := io.CopyBuffer(io.MultiWriter(w, written), r, buffer); err != nil {
		return nil, err
	} else if err := w.Close(); err != nil {
		return nil, err
	}
	back, err := c.Reopen(w.file.Id, 0, 0)
	if err != nil {
		return nil, err
	}
	defer back.Close()
	blocks, err := back.Blocks(0, back.info.Size)
	if err == nil {
		_, err = io.CopyBuffer(stored, back, buffer)
	}
	if err == nil && stored.Sum128() != written.Sum128() {
		err = status.Corrupt.Errorf("the new copy does not read back as it was written")
	}
	return ending(blocks), err
}
