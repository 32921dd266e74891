package client

import (
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// pipeline writes one block, and mends itself when a node fails.
type pipeline struct {
	writer *Writer
	block  *hdfs.LocatedBlock // nil until it is allocated
	stream env.Stream         // nil until it is connected

	sent, acked int64
	unacked     []hdfs.Chunks
	onStream    int // how many of those went out on this stream

	blamed []string // a node is dropped the second time
	tries  patience
}

// fault is the failure of one node of the pipeline.
type fault struct {
	index int
	cause error
}

func (f *fault) Error() string { return f.cause.Error() }
func (f *fault) Unwrap() error { return f.cause }

// send queues a packet. After the last one it waits until the block is durable. Blocks.
func (p *pipeline) send(data env.Payload, last bool) error {
	c := p.writer.client
	chunks := hdfs.NewChunks(c.env, p.sent, data)
	chunks.Last = last
	p.unacked, p.sent = append(p.unacked, chunks), chunks.End()
	pending := c.settings.PacketsInFlight - 1
	if last || c.env.Probe.Rare(probe.RareAwaitAcks) {
		pending = 0
	}
	for {
		resuming := p.stream == nil
		err := p.connect()
		if resuming = resuming && err != nil; err == nil {
			err = p.pump(pending)
		}
		if err != nil || last {
			p.disconnect()
		}
		f, isFault := errors.AsType[*fault](err)
		if !isFault || errors.Is(err, env.ErrCanceled) {
			return err
		}
		if err := p.recover(f, resuming); err != nil {
			return err
		}
	}
}

// pump sends what has yet to go out, and takes acknowledgements until few enough are pending.
func (p *pipeline) pump(pending int) error {
	for ; p.onStream < len(p.unacked); p.onStream++ {
		if err := p.unacked[p.onStream].Send(p.stream, p.timeout()); errors.Is(err, env.ErrBroken) {
			pending = 0 // the acknowledgements will say who failed
			break
		} else if err != nil {
			return &fault{0, err}
		}
	}
	for len(p.unacked) > pending {
		if err := p.awaitAck(); err != nil {
			return err
		}
		if p.onStream == 0 {
			return &fault{0, errors.New("it acknowledged a packet that was not sent")}
		}
		p.acked, p.unacked[0] = p.unacked[0].End(), hdfs.Chunks{}
		p.unacked, p.onStream, p.tries = p.unacked[1:], p.onStream-1, patience{}
	}
	return nil
}

func (p *pipeline) timeout() time.Duration {
	return hdfs.PipelineTimeout(p.writer.client.settings.DataTimeout, len(p.block.Hosts))
}

func (p *pipeline) awaitAck() error {
	var ack hdfs.Ack
	if _, err := rpc.Recv(p.stream, &ack, p.timeout()); err != nil {
		return &fault{0, err}
	}
	if ack.Failed != 0 {
		return &fault{min(int(ack.Failed), len(p.block.Hosts)-1), errors.New(ack.Reason)}
	}
	return nil
}

// connect opens a stream if there is none: to a new block, or under a new stamp to the replicas
// that hold the acknowledged bytes. The new stamp makes stale any replica that is left behind.
func (p *pipeline) connect() error {
	if p.stream != nil {
		return nil
	}
	w, c := p.writer, p.writer.client
	if p.block == nil {
		block, err := hdfs.AddBlock.Call(c.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: w.finished, Near: c.near, Avoid: c.shunnedNodes()})
		if err != nil {
			return err
		}
		c.env.Log.Debug("begins a block", "block", block.Block.BlockID(), "path", w.path, "first", block.Hosts[0].Name, "nodes", len(block.Hosts))
		c.env.Probe.Hit(probe.BlockAdded)
		p.block, w.finished = block, nil
		return p.dial(block.Block.Stamp, block.Token)
	}
	next, err := hdfs.NewStamp.Call(c.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: p.block.Block})
	if err == nil {
		err = p.dial(next.Block.Stamp, next.Token)
	}
	if err == nil {
		err = p.awaitAck()
	}
	if err != nil {
		return err
	}
	c.env.Probe.Hit(probe.PipelineResumed)
	p.block.Block = next.Block
	_, err = hdfs.UpdatePipeline.Call(c.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: next.Block, Pipeline: p.block.Hosts})
	return err
}

func (p *pipeline) dial(stamp uint64, token []byte) error {
	stream, err := hdfs.WriteBlock.Open(p.writer.client.env, p.block.Hosts[0].Peer(), &hdfs.WriteRequest{
		Block: &hdfs.Block{Id: p.block.Block.Id, Stamp: stamp, Length: p.acked}, Token: token,
		BlockSize: p.writer.file.BlockSize, Downstream: p.block.Hosts[1:],
	})
	if err != nil {
		return &fault{0, err}
	}
	p.stream, p.onStream = stream, 0
	return nil
}

func (p *pipeline) disconnect() {
	if p.stream != nil {
		p.stream.Close()
		p.stream = nil
	}
}

// recover decides how to go on after a fault. A broken stream may be nobody's fault, so a node
// that holds acknowledged bytes is dropped only if it cannot resume or fails again.
func (p *pipeline) recover(f *fault, resuming bool) error {
	w, c := p.writer, p.writer.client
	node := p.block.Hosts[f.index].Name
	failure := status.Unavailable.Errorf("could not write %v to %s: %v", p.block.Block.BlockID(), node, f.cause)
	c.env.Log.Info("mends a pipeline", "block", p.block.Block.BlockID(), "datanode", node, "error", f.cause)
	switch {
	case p.acked == 0:
		c.env.Probe.Hit(probe.BlockAbandoned)
		c.shun(node)
		if _, err := hdfs.AbandonBlock.Call(c.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: p.block.Block}); err != nil {
			return err
		}
		p.block = nil
	case len(p.block.Hosts) > 1 && (resuming || slices.Contains(p.blamed, node)):
		c.env.Probe.Hit(probe.NodeEjected)
		c.shun(node)
		p.block.Hosts = slices.Delete(p.block.Hosts, f.index, f.index+1)
		return nil
	case errors.Is(f.cause, status.Corrupt) || errors.Is(f.cause, status.NotFound):
		if len(p.block.Hosts) == 1 {
			return failure // the last replica has lost acknowledged bytes
		}
	}
	p.blamed = append(p.blamed, node)
	return p.tries.wait(c, failure)
}
