package datanode

import (
	"errors"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/rpc"
)

// relay is the part of a pipeline that is downstream of this node, which may be none.
type relay struct {
	env                  *env.Env
	upstream, downstream env.Stream
	timeout              time.Duration
	written              env.Queue[receipt]
	progress             *progress
	task                 env.Task
	over                 bool
	ended                env.Signal
}

// receipt is a packet that has been written here.
type receipt struct {
	end  int64
	last bool
}

func (d *DataNode) newRelay(upstream env.Stream, r *hdfs.WriteRequest, state *progress) (p *relay, err error) {
	p = &relay{env: d.env, upstream: upstream, progress: state, timeout: hdfs.PipelineTimeout(d.settings.DataTimeout, len(r.Downstream))}
	if len(r.Downstream) > 0 {
		onward := &hdfs.WriteRequest{Block: r.Block, Token: r.Token, BlockSize: r.BlockSize, Downstream: r.Downstream[1:], Verify: r.Verify}
		if p.downstream, err = hdfs.WriteBlock.Open(d.env, r.Downstream[0].Peer(), onward); err != nil {
			return p, err
		}
	}
	p.task = d.env.Spawn("acknowledge", func() {
		if err := p.respond(); err != nil && !errors.Is(err, env.ErrCanceled) {
			p.closeStreams()
		}
		p.over = true
		p.ended.Notify()
	})
	return p, nil
}

// forward reports whether the packet went on. If not, the failure downstream will be passed up.
func (p *relay) forward(chunks hdfs.Chunks) bool {
	if p.downstream == nil || chunks.Send(p.downstream, env.Forever) == nil {
		return true
	}
	p.acknowledge(0, true) // the nodes downstream never will
	return false
}

func (p *relay) acknowledge(end int64, last bool) { p.written.Put(receipt{end, last}) }

func (p *relay) respond() error {
	for {
		packets, err := p.written.Take(p.env, env.Forever)
		if err != nil {
			return err
		}
		for _, packet := range packets {
			if p.downstream != nil {
				var ack hdfs.Ack
				if _, err := rpc.Recv(p.downstream, &ack, p.timeout); err != nil {
					return errors.Join(err, p.blame(1, err))
				} else if ack.Failed != 0 {
					err = errors.New(ack.Reason)
					return errors.Join(err, p.blame(ack.Failed+1, err))
				}
			}
			p.progress.acked = max(p.progress.acked, packet.end)
			if err := rpc.Send(p.upstream, "ack", &hdfs.Ack{}, env.Forever); err != nil || packet.last {
				return err
			}
		}
	}
}

func (p *relay) blame(hops uint32, cause error) error {
	return rpc.Send(p.upstream, "ack", &hdfs.Ack{Failed: hops, Reason: cause.Error()}, p.timeout)
}

// wait returns once the last acknowledgement, or a failure, has gone upstream. Blocks.
func (p *relay) wait() error {
	return p.env.Await(&p.ended, env.Forever, func() bool { return p.over })
}

func (p *relay) closeStreams() {
	if p.upstream.Close(); p.downstream != nil {
		p.downstream.Close()
	}
}

func (p *relay) close() {
	if p.task.Cancel(); p.downstream != nil {
		p.downstream.Close()
	}
}
