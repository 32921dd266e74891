package client

import (
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/stripe"
	"github.com/howdah/howdah/core/status"
)

// Checksum implements fs.FileSystem. It is Hadoop's: the MD5 of each block's MD5 of its checksums.
// So it depends on where the blocks end. The data stays on the DataNodes, which verify it, unless it is coded.
func (c *Client) Checksum(name string) (fs.Checksum, error) {
	r, err := c.OpenReader(name)
	if err != nil {
		return fs.Checksum{}, err
	}
	var (
		digests         []byte
		chunk, perBlock int64
		algorithm       = "CRC32"
	)
	for offset := int64(0); offset < r.info.Size; {
		digest, length, err := r.Digest(offset, r.info.Size)
		if err != nil {
			return fs.Checksum{}, err
		}
		if algorithm, chunk = "CRC32C", env.ChunkBytes; offset == 0 && length < r.info.Size {
			perBlock = env.ChecksumsLen(length) / env.ChecksumBytes
		}
		digests, offset = append(digests, digest...), offset+length
	}
	padded := 32 // Hadoop hashes the whole of a buffer that grows by doubling
	for padded < len(digests) {
		padded *= 2
	}
	sum := md5.Sum(append(digests, make([]byte, padded-len(digests))...))
	return fs.Checksum{
		Algorithm: fmt.Sprintf("MD5-of-%dMD5-of-%d%s", perBlock, chunk, algorithm),
		Bytes:     append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(nil, uint32(chunk)), uint64(perBlock)), sum[:]...),
	}, nil
}

// Digest returns the MD5 of the checksums of the block that begins at an offset, up to an end, and how many bytes they cover.
func (r *Reader) Digest(offset, end int64) (digest []byte, length int64, err error) {
	err = r.retrying(func() error {
		block, err := r.blockAt(offset)
		if err == nil {
			length = min(block.Block.Length, end-offset)
			digest, err = r.client.blockChecksum(block, length)
		}
		return err
	})
	return digest, length, fs.Error("checksum", r.info.Path, err)
}

func (c *Client) blockChecksum(block *hdfs.LocatedBlock, length int64) ([]byte, error) {
	if block.Block.Length = length; len(block.Shards) > 0 {
		return c.groupChecksum(block)
	}
	request, failure := &hdfs.ReadRequest{Block: block.Block, Token: block.Token, To: length}, errors.New("no live DataNode has it")
	for _, host := range block.Hosts {
		var digest *hdfs.Digest
		digest, failure = hdfs.Checksum.Call(c.dataNodes, host.Peer(), request, hdfs.DiskTimeout(c.settings.DataTimeout, length))
		if failure == nil || errors.Is(failure, env.ErrCanceled) {
			return digest.Md5, failure
		}
	}
	return nil, status.Unavailable.Errorf("Fail to get block MD5 for %v: %v", block.Block.BlockID(), failure)
}

// groupChecksum gives a group the digest of a block with the same bytes.
func (c *Client) groupChecksum(group *hdfs.LocatedBlock) ([]byte, error) {
	part, hash := c.blockReader(group, 0, group.Block.Length), md5.New()
	reader := stripe.NewReader(part, c.shunnedNodes())
	defer reader.Close()
	for part.From < part.To {
		next, err := reader.Next()
		if err != nil {
			return nil, err
		}
		hash.Write(hdfs.NewChunks(c.env, 0, next.Data).Sums.Bytes())
	}
	return hash.Sum(nil), nil
}
