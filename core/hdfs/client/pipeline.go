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

	fresh       bool // the block has been allocated, and no DataNode knows of it
	flushes     bool // its last packet was one that the writer waited for
	degraded    bool // a node has been dropped, or there were too few from the start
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

// demand is what a packet asks of the pipeline, besides being stored.
type demand uint8

const (
	plain demand = iota
	flush        // the writer waits for it
	sync         // and it is durable
	last         // and it ends the block
)

// send queues a packet, and waits for as much as it demands. Blocks.
func (p *pipeline) send(data env.Payload, wants demand) error {
	c := p.writer.client
	chunks := hdfs.NewChunks(c.env, p.sent, data)
	chunks.Last, chunks.Sync = wants == last, wants == sync
	p.unacked, p.sent = append(p.unacked, chunks), chunks.End()
	pending := c.settings.PacketsInFlight - 1
	if wants != plain || c.env.Probe.Rare(probe.RareAwaitAcks) {
		pending = 0
	}
	small := chunks.Last && chunks.Offset == 0 && data.Len() <= c.settings.SmallBlock
	for {
		resuming, err := false, p.allocate(false)
		if err == nil && small {
			err = p.put(chunks)
		} else if err == nil {
			if err = p.connect(); err == nil {
				err = p.pump(pending)
			} else {
				resuming = true
			}
		}
		if err != nil || chunks.Last {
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

// allocate gets the pipeline its block, if it has none. That is a new one, or with extend perhaps the file's last. Blocks.
func (p *pipeline) allocate(extend bool) error {
	if p.block != nil {
		return nil
	}
	w, c := p.writer, p.writer.client
	block, err := hdfs.AddBlock.Call(c.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: w.finished, Near: c.near, Avoid: c.shunnedNodes(), Extend: extend})
	if err != nil {
		return err
	}
	c.env.Log.Debug("begins a block", "block", block.Block.BlockID(), "path", w.path, "first", block.Hosts[0].Name, "nodes", len(block.Hosts))
	p.degraded = block.Thin
	if p.block, p.fresh, w.finished, w.hosts = block, block.Block.Length == 0, nil, block.Hosts; p.fresh {
		c.env.Probe.Hit(probe.BlockAdded)
	} else {
		c.env.Probe.Hit(probe.BlockReopened)
		p.sent, p.acked = block.Block.Length, block.Block.Length
	}
	return nil
}

// put sends a whole small block to each node at once, in a call, which costs less than a stream. Blocks.
func (p *pipeline) put(chunks hdfs.Chunks) error {
	c, hosts := p.writer.client, p.block.Hosts
	request := &hdfs.PutRequest{Block: p.block.Block, Token: p.block.Token, Piece: &hdfs.Piece{Sums: chunks.Sums.Bytes(), Data: chunks.Data.Bytes()}}
	return c.env.Parallel("put", len(hosts), len(hosts), func(i int) error {
		if _, err := hdfs.PutBlock.Call(c.dataNodes, hosts[i].Peer(), request, c.settings.DataTimeout); err != nil {
			return &fault{i, err}
		}
		return nil
	})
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
	if p.fresh {
		p.fresh = false
		return p.dial(p.block.Block.Stamp, p.block.Token)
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
		BlockSize: p.writer.file.BlockSize, Downstream: p.block.Hosts[1:], Verify: p.degraded,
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

func (p *pipeline) giveUp(f *fault) {
	c, node := p.writer.client, p.block.Hosts[f.index].Name
	if c.shun(node); c.blamed != nil {
		c.blamed(node, p.block.Hosts, f.cause)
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
		p.giveUp(f)
		if _, err := hdfs.AbandonBlock.Call(c.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: p.block.Block}); err != nil {
			return err
		}
		p.block = nil
	case len(p.block.Hosts) > 1 && (resuming || slices.Contains(p.blamed, node)):
		c.env.Probe.Hit(probe.NodeEjected)
		p.giveUp(f)
		p.block.Hosts, p.degraded = slices.Delete(slices.Clone(p.block.Hosts), f.index, f.index+1), true
		w.hosts = p.block.Hosts
		return nil
	case len(p.block.Hosts) == 1 && (errors.Is(f.cause, status.Corrupt) || errors.Is(f.cause, status.NotFound)):
		return failure // the last replica has lost acknowledged bytes
	}
	p.blamed = append(p.blamed, node)
	return p.tries.wait(c, failure)
}
