package hdfs

import (
	"errors"
	"fmt"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// BlockReader streams part of a block, and moves to the next replica when one fails. It can piece
// a block together from replicas that are each damaged in another place. Clients read through it,
// and so does a DataNode that makes a copy.
type BlockReader struct {
	Env   *env.Env
	Block *LocatedBlock
	// From is a chunk boundary, and moves on with each read.
	From, To int64
	Timeout  time.Duration
	// Unreachable, if set, hears of each node that did not answer.
	Unreachable func(node string)

	host   int
	stream env.Stream
}

// Next returns the next verified chunks, which may go a little past To. It fails once every
// replica has, and with status.Corrupt only if all are damaged. Blocks.
func (r *BlockReader) Next() (Chunks, error) {
	hosts := r.Block.Hosts
	failure := status.Unavailable.Errorf("no live DataNode has %v", r.Block.Block.BlockID())
	allDamaged := true
	for range hosts {
		host := hosts[r.host]
		chunks, err := r.receive(host)
		if err == nil {
			r.From = chunks.End()
			return chunks, nil
		}
		r.Close()
		if errors.Is(err, env.ErrCanceled) {
			return Chunks{}, err
		}
		r.Env.Probe.Hit(probe.ReadFailedOver)
		if r.Unreachable != nil && (errors.Is(err, env.ErrBroken) || errors.Is(err, env.ErrTimeout)) {
			r.Unreachable(host.Name)
		}
		r.host = (r.host + 1) % len(hosts)
		text := fmt.Sprintf("Could not obtain block %v: %s: %v", r.Block.Block.BlockID(), host.Name, err)
		if allDamaged = allDamaged && errors.Is(err, status.Corrupt); allDamaged {
			failure = status.Corrupt.Errorf("%s", text)
		} else {
			failure = status.Unavailable.Errorf("%s", text)
		}
	}
	return Chunks{}, failure
}

func (r *BlockReader) receive(host *Host) (Chunks, error) {
	if r.stream == nil {
		stream, err := ReadBlock.Open(r.Env, host.Peer(), &ReadRequest{Block: r.Block.Block, Token: r.Block.Token, From: r.From, To: r.To})
		if err != nil {
			return Chunks{}, err
		}
		r.stream = stream
	}
	chunks, err := RecvChunks(r.Env, r.stream, r.From, r.Timeout)
	if err == nil && (chunks.End() == r.From || chunks.End() > r.Block.Block.Length) {
		err = status.Invalid.Errorf("a packet ends at offset %d of the block", chunks.End())
	}
	return chunks, err
}

// Close drops the stream, if there is one.
func (r *BlockReader) Close() {
	if r.stream != nil {
		r.stream.Close()
		r.stream = nil
	}
}
