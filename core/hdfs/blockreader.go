package hdfs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

const (
	// usualRate is the speed, in bytes a second, below which a packet counts as slow in coming.
	usualRate = 50 * env.MiB
	// localBytes is how much is read from a local file at a time: it should stay in the cache until it is verified.
	localBytes = 256 << 10
)

// BlockReader streams part of a block, and moves to the next replica when one fails. It can piece
// a block together from replicas that are each damaged in another place. Clients read through it,
// and so does a DataNode that makes a copy.
type BlockReader struct {
	Env      *env.Env
	Calls    *rpc.Client
	Settings *config.Settings
	Block    *LocatedBlock
	// From is a chunk boundary, and moves on with each read.
	From, To int64
	// Shun, if set, hears of each node that did not answer or was slow. Only then are reads hedged.
	Shun func(node string)

	source *source // the one that last answered
}

// source is one replica's end of a read.
type source struct {
	host    int
	stream  env.Stream
	local   Layout
	remote  bool // its file has proved bad, which the DataNode must find out for itself
	fetcher env.Task

	chunks Chunks
	err    error
	over   bool
}

func (s *source) close() {
	if s.stream != nil {
		s.stream.Close()
	}
	if s.local.File != nil {
		_ = s.local.Close() // it was only read
	}
	s.stream, s.local = nil, Layout{}
}

// Next returns the next verified chunks, which may go a little past To. If a replica is slow, it asks
// another as well. It fails once every replica has, and with status.Corrupt only if all are damaged. Blocks.
func (r *BlockReader) Next() (Chunks, error) {
	hosts, first := r.Block.Hosts, r.source
	if r.source = nil; first == nil {
		first = &source{}
	}
	var (
		running []*source
		ended   env.Signal
	)
	defer func() {
		for _, s := range running {
			r.abandon(s)
		}
	}()
	failure, allDamaged := status.Unavailable.Errorf("no live DataNode has %v", r.Block.Block.BlockID()), true
	for asked := 0; asked < len(hosts) || len(running) > 0; {
		if asked < len(hosts) && len(running) < 2 {
			s := first
			if asked > 0 {
				s = &source{host: (first.host + asked) % len(hosts)}
			}
			running, asked = append(running, s), asked+1
			r.start(s, &ended)
		}
		done := -1
		err := r.Env.Await(&ended, r.patience(asked < len(hosts) && len(running) < 2), func() bool {
			done = slices.IndexFunc(running, func(s *source) bool { return s.over })
			return done >= 0
		})
		if errors.Is(err, env.ErrTimeout) {
			r.Env.Probe.Hit(probe.ReadHedged)
			continue
		} else if err != nil {
			return Chunks{}, err
		}
		s := running[done]
		if running = slices.Delete(running, done, done+1); s.err == nil {
			if done > 0 && r.Shun != nil {
				r.Shun(hosts[running[0].host].Name)
			}
			r.source, r.From = s, s.chunks.End()
			return s.chunks, nil
		}
		allDamaged = allDamaged && errors.Is(s.err, status.Corrupt)
		failure = r.failed(s, allDamaged)
	}
	return Chunks{}, failure
}

func (r *BlockReader) patience(mayHedge bool) time.Duration {
	if !mayHedge || r.Shun == nil {
		return env.Forever
	}
	return HedgeTime(r.Settings, min(r.To-r.From, r.Settings.PacketSize))
}

// HedgeTime is how long a reader waits for so many bytes before it asks elsewhere too.
func HedgeTime(settings *config.Settings, bytes int64) time.Duration {
	return settings.HedgeAfter + env.Cost(bytes, usualRate)
}

func (r *BlockReader) start(s *source, ended *env.Signal) {
	request := &ReadRequest{Block: r.Block.Block, Token: r.Block.Token, From: r.From, To: r.To}
	s.over, s.fetcher = false, r.Env.Spawn("read", func() {
		if s.chunks, s.err = r.fetch(s, request); s.err == nil && (s.chunks.End() == request.From || s.chunks.End() > request.Block.Length) {
			s.err = status.Invalid.Errorf("a packet ends at offset %d of the block", s.chunks.End())
		}
		if s.over = true; s.err != nil || r.Env.Canceled() != nil {
			s.close()
		}
		ended.Notify()
	})
}

func (r *BlockReader) abandon(s *source) {
	if s.fetcher.Cancel(); s.over {
		s.close()
	}
}

func (r *BlockReader) failed(s *source, allDamaged bool) error {
	name := r.Block.Hosts[s.host].Name
	r.Env.Probe.Hit(probe.ReadFailedOver)
	if r.Shun != nil && (errors.Is(s.err, env.ErrBroken) || errors.Is(s.err, env.ErrTimeout)) {
		r.Shun(name)
	}
	text := fmt.Sprintf("Could not obtain block %v: %s: %v", r.Block.Block.BlockID(), name, s.err)
	if allDamaged {
		return status.Corrupt.Errorf("%s", text)
	}
	return status.Unavailable.Errorf("%s", text)
}

// end returns where the chunk ends that the read does.
func (q *ReadRequest) end() int64 { return min(ChunkStart(q.To+env.ChunkBytes-1), q.Block.Length) }

func (r *BlockReader) fetch(s *source, q *ReadRequest) (_ Chunks, err error) {
	peer := r.Block.Hosts[s.host].Peer()
	switch {
	case s.local.File != nil:
		if c, err := s.local.Read(r.Env, q.From, min(q.end()-q.From, r.Settings.PacketSize)); err == nil && c.Data.Len() > 0 {
			return c, nil
		}
		s.close()
		s.remote = true
		return r.fetch(s, q)
	case s.stream == nil && q.To-q.From <= r.Settings.SmallBlock:
		piece, err := GetPiece.Call(r.Calls, peer, q, r.Settings.DataTimeout)
		if err != nil {
			return Chunks{}, err
		}
		return piece.Chunks(r.Env, q.From)
	case s.stream == nil:
		q.Local = !s.remote && r.Settings.SameHost == "unix"
		if s.stream, err = ReadBlock.Open(r.Env, peer, q); err != nil {
			return Chunks{}, err
		}
	}
	frame, packet, err := recvPacket(s.stream, r.Settings.DataTimeout)
	if frame.File != nil {
		s.close()
		s.local = Layout{frame.File, packet.SumsAt, packet.DataAt}
		r.Env.Probe.Hit(probe.LocalRead)
		return r.fetch(s, q)
	} else if err != nil {
		return Chunks{}, err
	}
	return packet.chunks(r.Env, frame.Body, q.From)
}

// Into reads the next bytes straight into the caller's memory, if they are in a local file and fill
// whole chunks of it. If it returns 0, Next will do. Blocks.
func (r *BlockReader) Into(b []byte) int64 {
	if r.source == nil || r.source.local.File == nil {
		return 0
	}
	n := min(ChunkStart(min(int64(len(b)), localBytes)), ChunkStart(r.To)-r.From)
	if n <= 0 {
		return 0
	}
	n = r.source.local.readInto(r.Env, r.From, b[:n])
	r.From += n
	return n
}

// Close drops the stream or the file, if there is one.
func (r *BlockReader) Close() {
	if r.source != nil {
		r.source.close()
		r.source = nil
	}
}
