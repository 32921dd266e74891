package client

import (
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/stripe"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// pipeline writes one block or group, and mends itself when a node fails. A block has one leg, which goes
// through all its nodes. A group has one for each shard.
type pipeline struct {
	writer *Writer
	block  *hdfs.LocatedBlock // nil until it is allocated
	legs   []leg              // nil until it is connected
	coding hdfs.Coding
	coder  *stripe.Coder // nil unless it is a group

	fresh       bool // the block has been allocated, and no DataNode knows of it
	flushes     bool // its last packet was one that the writer waited for
	degraded    bool // a node has been dropped, or there were too few from the start
	sent, acked int64
	unacked     []round
	onStream    int // how many of those went out on these legs

	blamed []string // a node is dropped the second time
	tries  patience
}

// leg is a stream to the host at an index.
type leg struct {
	env.Stream
	index int
}

// round is a packet, or the packet of each shard for one stripe. It ends at an offset of the block or the group.
type round struct {
	packets []hdfs.Chunks
	end     int64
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

func (p *pipeline) capacity() int64 { return p.coding.Capacity(p.writer.file.BlockSize) }

// along returns how far into a replica an offset is that lies between two rounds.
func (p *pipeline) along(offset int64) int64 {
	if p.coder != nil {
		return offset / int64(p.coding.Data())
	}
	return offset
}

// queue adds a round, and returns how many may be left unacknowledged. Blocks.
func (p *pipeline) queue(data env.Payload, wants demand) (pending int) {
	c, cells := p.writer.client, []env.Payload{data}
	if pending = c.settings.PacketsInFlight - 1; p.coder != nil {
		cells, pending = p.coder.Encode(data), min(pending, int(max(int64(pending)*c.settings.PacketSize/p.coding.Stripe(), 1)))
	}
	next := round{make([]hdfs.Chunks, len(cells)), p.sent + data.Len()}
	for i, cell := range cells {
		next.packets[i] = hdfs.NewChunks(c.env, p.along(p.sent), cell)
		next.packets[i].Last, next.packets[i].Sync = wants == last, wants == sync
	}
	if p.unacked, p.sent = append(p.unacked, next), next.end; wants != plain || c.env.Probe.Rare(probe.RareAwaitAcks) {
		return 0
	}
	return pending
}

// send queues a packet or a stripe, and waits for as much as it demands. Blocks.
func (p *pipeline) send(data env.Payload, wants demand) error {
	pending := p.queue(data, wants)
	first := p.unacked[len(p.unacked)-1].packets[0]
	small := first.Last && first.Offset == 0 && first.Data.Len() <= p.writer.client.settings.SmallBlock
	for {
		resuming, err := false, p.allocate(false)
		if err == nil && small {
			err = p.put(p.unacked[0].packets)
		} else if err == nil {
			if err = p.connect(); err == nil {
				err = p.pump(pending)
			} else {
				resuming = true
			}
		}
		if err != nil || first.Last {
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
	block, err := hdfs.AddBlock.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: w.finished, Near: c.near, Avoid: c.shunnedNodes(), Extend: extend})
	if err != nil {
		return err
	}
	c.env.Log.Debug("begins a block", "block", block.Block.BlockID(), "path", w.path, "first", block.Hosts[0].Name, "nodes", len(block.Hosts))
	if p.degraded = block.Thin; p.coder == nil && block.Block.BlockID().Coded() { // one that is abandoned is followed by another of its kind
		p.coding = block.Block.BlockID().Coding()
		p.coder = stripe.NewCoder(c.env, p.coding)
	}
	if p.block, p.fresh, w.finished, w.hosts = block, block.Block.Length == 0, nil, block.Hosts; p.fresh {
		c.env.Probe.Hit(probe.BlockAdded)
	} else {
		c.env.Probe.Hit(probe.BlockReopened)
		p.sent, p.acked = block.Block.Length, block.Block.Length
	}
	return nil
}

// put sends a whole small block or group to each node at once, in a call, which costs less than a stream. Blocks.
func (p *pipeline) put(packets []hdfs.Chunks) error {
	c, hosts := p.writer.client, p.block.Hosts
	return c.env.Parallel("put", len(hosts), len(hosts), func(i int) error {
		chunks := packets[i%len(packets)]
		if chunks.Data.Len() == 0 {
			return nil
		}
		request := &hdfs.PutRequest{Block: p.replica(i, p.block.Block.Stamp), Token: p.block.Token, Piece: &hdfs.Piece{Sums: chunks.Sums.Bytes(), Data: chunks.Data.Bytes()}}
		if _, err := hdfs.PutBlock.Call(c.dataNodes, hosts[i].Peer(), request, c.settings.DataTimeout); err != nil {
			return &fault{i, err}
		}
		return nil
	})
}

// replica names what the host at an index is to write, and where it resumes.
func (p *pipeline) replica(index int, stamp uint64) *hdfs.Block {
	id := p.block.Block.BlockID()
	if p.coder != nil {
		id = id.Shard(index)
	}
	return &hdfs.Block{Id: uint64(id), Stamp: stamp, Length: p.along(p.acked)}
}

// pump sends what has yet to go out, and takes acknowledgements until few enough are pending.
func (p *pipeline) pump(pending int) error {
	for ; p.onStream < len(p.unacked); p.onStream++ {
		for _, l := range p.legs {
			if err := p.unacked[p.onStream].packets[l.index].Send(l, p.timeout()); errors.Is(err, env.ErrBroken) {
				pending = 0 // the acknowledgements will say who failed
			} else if err != nil {
				return &fault{l.index, err}
			}
		}
	}
	for len(p.unacked) > pending {
		if err := p.awaitAcks(); err != nil {
			return err
		}
		p.acked, p.unacked[0] = p.unacked[0].end, round{}
		p.unacked, p.onStream, p.tries = p.unacked[1:], p.onStream-1, patience{}
	}
	return nil
}

// downstream returns the nodes of a leg after its first.
func (p *pipeline) downstream() []*hdfs.Host {
	if p.coder != nil {
		return nil
	}
	return p.block.Hosts[1:]
}

func (p *pipeline) timeout() time.Duration {
	return hdfs.PipelineTimeout(p.writer.client.settings.DataTimeout, 1+len(p.downstream()))
}

// awaitAcks takes one from each leg.
func (p *pipeline) awaitAcks() error {
	for _, l := range p.legs {
		var ack hdfs.Ack
		if _, err := rpc.Recv(l, &ack, p.timeout()); err != nil {
			return &fault{l.index, err}
		}
		if ack.Failed != 0 {
			return &fault{l.index + min(int(ack.Failed), len(p.downstream())), errors.New(ack.Reason)}
		}
	}
	return nil
}

// connect opens the legs if there are none: to a new block, or under a new stamp to the replicas
// that hold the acknowledged bytes. The new stamp makes stale any replica that is left behind.
func (p *pipeline) connect() error {
	if p.legs != nil {
		return nil
	}
	w, c := p.writer, p.writer.client
	if p.fresh {
		p.fresh = false
		return p.dial(p.block.Block.Stamp, p.block.Token)
	}
	next, err := hdfs.NewStamp.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: p.block.Block})
	if err == nil {
		err = p.dial(next.Block.Stamp, next.Token)
	}
	if err == nil {
		err = p.awaitAcks()
	}
	if err != nil {
		return err
	}
	c.env.Probe.Hit(probe.PipelineResumed)
	p.block.Block = next.Block
	_, err = hdfs.UpdatePipeline.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: next.Block, Pipeline: p.block.Hosts})
	return err
}

func (p *pipeline) dial(stamp uint64, token []byte) error {
	p.onStream = 0
	for i, packet := range p.unacked[0].packets {
		host := p.block.Hosts[i]
		if host.Name == "" || packet.End() == 0 { // the shard was dropped, or is not stored
			continue
		}
		stream, err := hdfs.WriteBlock.Open(p.writer.client.env, host.Peer(), &hdfs.WriteRequest{
			Block: p.replica(i, stamp), Token: token, BlockSize: p.along(p.capacity()), Downstream: p.downstream(), Verify: p.degraded,
		})
		if err != nil {
			return &fault{i, err}
		}
		p.legs = append(p.legs, leg{stream, i})
	}
	return nil
}

func (p *pipeline) disconnect() {
	for _, l := range p.legs {
		l.Close()
	}
	p.legs = nil
}

// remaining returns the hosts that have not been dropped, and how many of them the block can do without.
func (p *pipeline) remaining() (hosts []*hdfs.Host, spare int) {
	hosts = slices.DeleteFunc(slices.Clone(p.block.Hosts), func(host *hdfs.Host) bool { return host.Name == "" })
	if p.coder != nil {
		return hosts, len(hosts) - p.coding.Data()
	}
	return hosts, len(hosts) - 1
}

// drop goes on without the host at an index. A shard that is dropped is rebuilt once its group is finished.
func (p *pipeline) drop(index int) {
	if p.block.Hosts, p.degraded = slices.Clone(p.block.Hosts), true; p.coder != nil {
		p.writer.client.env.Probe.Hit(probe.ShardDropped)
		p.block.Hosts[index] = &hdfs.Host{}
	} else {
		p.block.Hosts = slices.Delete(p.block.Hosts, index, index+1)
	}
	p.writer.hosts, _ = p.remaining()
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
	switch _, spare := p.remaining(); {
	case p.acked == 0:
		c.env.Probe.Hit(probe.BlockAbandoned)
		p.giveUp(f)
		if _, err := hdfs.AbandonBlock.Call(w.nameNode, &hdfs.WriterRequest{File: w.file.Id, Last: p.block.Block}); err != nil {
			return err
		}
		p.block = nil
	case spare > 0 && (resuming || slices.Contains(p.blamed, node)):
		c.env.Probe.Hit(probe.NodeEjected)
		p.giveUp(f)
		p.drop(f.index)
		return nil
	case spare == 0 && (errors.Is(f.cause, status.Corrupt) || errors.Is(f.cause, status.NotFound)):
		return failure // a replica that cannot be spared has lost acknowledged bytes
	}
	p.blamed = append(p.blamed, node)
	return p.tries.wait(c, failure)
}
