package gateway

import (
	"errors"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// The flags of create and append.
const overwriteFlag, newBlockFlag, replicateFlag = 0x02, 0x20, 0x80

const (
	// maxUploads bounds the files that are open for writing through a gateway.
	maxUploads = 65_536
	// partingTimeout is how long a gateway that stops tries to close them.
	partingTimeout = 10 * time.Second
)

// writers are the clients that write through the gateway.
//
// To them the gateway is a pipeline of one node, and their blocks are only stretches of the file. A
// client.Writer cuts the real ones and mends their pipelines, so a failure there goes unnoticed.
type writers struct {
	holders map[holderName]*holder
	uploads int
	blocks  map[uint64]*upload // by the stretch that each is writing
}

func newWriters() writers {
	return writers{holders: map[holderName]*holder{}, blocks: map[uint64]*upload{}}
}

type holderName struct{ user, client string }

// holder is one client. It has a lease of its own at the NameNode, which lapses when it stops renewing it.
type holder struct {
	fs      *client.Client
	heard   env.Instant
	uploads map[uint64]*upload // by inode
}

// upload is a file that is being written.
type upload struct {
	holder *holder
	path   string
	writer *client.Writer
	turn   rpc.Turns

	block    *wire.Located // nil before the first
	secret   []byte        // of its token
	received int64         // of the block
	// flushes says that the client has flushed once. It tells only its first flush in a block from other packets,
	// so from then on none is acknowledged until it has been flushed.
	flushes bool
	err     error
}

// use runs something on the writer. After a failure, the file is left to the NameNode to close.
func (u *upload) use(e *env.Env, do func(*client.Writer) error) error {
	if err := u.turn.Take(e); err != nil {
		return err
	}
	defer u.turn.Give()
	if u.err == nil {
		if u.err = do(u.writer); u.err != nil {
			u.writer.Release()
		}
	}
	return u.err
}

func (s *session) begin(name, src string, open func(*client.Client) (*client.Writer, error)) (*wire.Status, error) {
	if s.uploads >= maxUploads {
		return nil, status.TooLarge.Errorf("a gateway has at most %d files open for writing", maxUploads)
	}
	h := s.holders[holderName{s.user, name}]
	if h == nil {
		h = &holder{fs: s.backend.Client.Proxy(s.user), uploads: map[uint64]*upload{}}
		s.holders[holderName{s.user, name}] = h
	}
	h.heard = s.backend.Env.Now()
	w, err := open(h.fs)
	if err != nil {
		return nil, err
	}
	if old := h.uploads[w.Status().Id]; old != nil { // its lease was recovered
		s.forget(old)
	}
	h.uploads[w.Status().Id] = &upload{holder: h, path: src, writer: w, turn: rpc.Turns{Free: 1}}
	s.uploads++
	return describe(w.Status(), ""), nil
}

func (g *Gateway) forget(u *upload) {
	if id := u.writer.Status().Id; u.holder.uploads[id] == u {
		delete(u.holder.uploads, id)
		delete(g.blocks, u.block.GetBlock().GetId())
		g.uploads--
	}
}

func createFile(system *client.Client, r *wire.CreateRequest) (*client.Writer, error) {
	var coding hdfs.Coding
	if r.GetFlags()&replicateFlag != 0 {
		coding = hdfs.Replicated
	} else if r.GetCoding() != "" {
		var err error
		if coding, err = hdfs.ParseCoding(r.GetCoding()); err != nil {
			return nil, err
		}
	}
	request := &hdfs.CreateRequest{
		Path: system.Abs(r.GetSrc()), Overwrite: r.GetFlags()&overwriteFlag != 0, Parents: r.GetParents(), Replication: r.GetReplication(), BlockSize: r.GetBlockSize(),
		Coding: uint32(coding),
	}
	request.Mode, request.Masked = modes(r.Masked, r.Unmasked)
	w, err := system.CreateAs(request)
	return w, making(request.Path, err)
}

func (s *session) create(r *wire.CreateRequest) (*wire.StatusReply, error) {
	file, err := s.begin(r.GetClient(), r.GetSrc(), func(system *client.Client) (*client.Writer, error) { return createFile(system, r) })
	return &wire.StatusReply{Status: file}, err
}

// append names no last block, so the client asks for a new one. The writer goes on in the real one all the same.
func (s *session) append(r *wire.AppendRequest) (*wire.AppendReply, error) {
	file, err := s.begin(r.GetClient(), r.GetSrc(), func(system *client.Client) (*client.Writer, error) {
		return system.AppendWriter(r.GetSrc(), r.GetFlags()&newBlockFlag != 0)
	})
	return &wire.AppendReply{Status: file}, err
}

// upload finds a client's file by its inode, or without one by the path that it was opened by.
func (s *session) upload(name, src string, file uint64) (*upload, error) {
	if h := s.holders[holderName{s.user, name}]; h != nil {
		if h.heard = s.backend.Env.Now(); h.uploads[file] != nil {
			return h.uploads[file], nil
		}
		var newest *upload
		for id, u := range h.uploads {
			if file == 0 && u.path == src && (newest == nil || id > newest.writer.Status().Id) {
				newest = u
			}
		}
		if newest != nil {
			return newest, nil
		}
	}
	return nil, status.LeaseLost.Errorf("No lease on %s: it is not open for writing through this gateway", src)
}

// arrived refuses to go on unless the gateway has had all that the client says it sent of its last block.
func (u *upload) arrived(last *wire.Block) error {
	if last != nil && (last.GetId() != u.block.GetBlock().GetId() || last.GetLength() != u.received) || last == nil && u.received > 0 {
		return status.Corrupt.Errorf("the client sent %d bytes of its last block, and %d arrived", last.GetLength(), u.received)
	}
	return nil
}

func (s *session) addBlock(r *wire.AddBlockRequest) (*wire.LocatedReply, error) {
	u, err := s.upload(r.GetClient(), r.GetSrc(), r.GetFile())
	if err != nil {
		return nil, err
	}
	e := s.backend.Env
	err = u.use(e, func(w *client.Writer) error {
		if u.block != nil && u.received == 0 { // the call is repeated, or the client could not connect
			return nil
		} else if err := u.arrived(r.Previous); err != nil {
			return err
		}
		offset := max(u.block.GetOffset()+u.received, w.Status().Length)
		delete(s.blocks, u.block.GetBlock().GetId())
		id := e.Rand.Uint64() >> 1 // a client takes a negative one for a coded group
		u.secret, u.received, s.blocks[id] = e.Secret(16), 0, u
		u.block = place(&wire.Block{Pool: new(pool), Id: &id, Stamp: new(uint64(1)), Length: new(int64(0))}, offset, u.secret, []*wire.Node{s.self()})
		return nil
	})
	if err != nil {
		s.forget(u)
	}
	return &wire.LocatedReply{Block: u.block}, err
}

// updateBlock is called by some clients after every block, and nothing comes of it.
func (s *session) updateBlock(r *wire.BlockRequest) (*wire.LocatedReply, error) {
	if s.blocks[r.Block.GetId()] == nil {
		return nil, status.LeaseLost
	}
	return &wire.LocatedReply{Block: place(r.Block, 0, []byte{}, nil)}, nil
}

func (s *session) fsync(r *wire.FsyncRequest) (*wire.Empty, error) {
	u, err := s.upload(r.GetClient(), r.GetSrc(), r.GetFile())
	if err != nil {
		return nil, err
	}
	u.flushes = true
	return done(u.use(s.backend.Env, (*client.Writer).Flush))
}

func (s *session) complete(r *wire.CompleteRequest) (*wire.Truth, error) {
	u, err := s.upload(r.GetClient(), r.GetSrc(), r.GetFile())
	if err != nil {
		return nil, err
	}
	defer s.forget(u)
	return whether(u.use(s.backend.Env, func(w *client.Writer) error {
		if err := u.arrived(r.Last); err != nil {
			return err
		}
		return w.Close()
	}))
}

func (s *session) renewLease(r *wire.Text) (*wire.Empty, error) {
	h := s.holders[holderName{s.user, r.GetText()}]
	if h == nil || len(h.uploads) == 0 {
		return done(nil)
	}
	h.heard = s.backend.Env.Now()
	return done(h.fs.RenewLeases())
}

// forgetSilentWriters drops the clients whose leases have run out, and when it is canceled all of them.
func (g *Gateway) forgetSilentWriters() error {
	e, limit := g.backend.Env, g.backend.Settings.LeaseLimit
	for e.Sleep(min(limit, time.Minute)) == nil {
		g.drop(func(h *holder) bool { return e.Since(h.heard) > 2*max(limit, g.backend.Settings.FailoverTimeout) })
	}
	var (
		over   bool
		parted env.Signal
	)
	e.Spawn("part", func() {
		g.drop(func(*holder) bool { return true })
		over = true
		parted.Notify()
	})
	e.Shielded("await-parting", func() { _ = e.Await(&parted, partingTimeout, func() bool { return over }) }) // or else the leases run out
	return nil
}

func (g *Gateway) drop(gone func(*holder) bool) {
	var uploads []*upload
	for name, h := range g.holders {
		if gone(h) {
			delete(g.holders, name)
			for _, u := range h.uploads {
				uploads = append(uploads, u)
				g.forget(u)
			}
		}
	}
	_ = g.backend.Env.Parallel("drop", len(uploads), 32, func(i int) error { // nobody is left to tell
		_ = uploads[i].use(g.backend.Env, func(w *client.Writer) error { return errors.Join(w.Flush(), status.LeaseLost) })
		return nil
	})
}
