package gateway

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"os"
	"time"

	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

const (
	// newBlockStage is the only stage at which a client comes. The others mend or reopen a pipeline.
	newBlockStage = 6
	heartbeat     = -1
	// quietFlush is how long bytes stay in the gateway while no more come.
	quietFlush = 200 * time.Millisecond
	// maxUnacknowledged bounds the packets whose acknowledgements go out together.
	maxUnacknowledged = 16
)

// write takes a block's packets into the writer of its file.
//
// If the writer fails, what the client sends is dropped until its next call to the NameNode, which can tell it why.
func (t *transfer) write(r *wire.WriteBlock) error {
	var u *upload
	base := r.Header.GetBase()
	if err := t.run(func() error {
		if u = t.blocks[base.GetBlock().GetId()]; u == nil || subtle.ConstantTimeCompare(u.secret, base.GetToken().GetIdentifier()) != 1 || r.GetStage() != newBlockStage {
			return status.LeaseLost.Errorf("the block is not being written through this gateway")
		}
		return nil
	}); err != nil {
		return t.refuse(transferError, err)
	}
	if err := t.reply(&wire.BlockReply{BadLink: new("")}); err != nil {
		return err
	}
	err := t.receive(u, base.GetBlock().GetId(), r.Sums)
	if err != nil { // what was acknowledged is kept, as it is when a writer dies
		_ = t.flush(u)
	}
	return err
}

func (t *transfer) flush(u *upload) error {
	return t.run(func() error { return u.use(t.backend.Env, (*client.Writer).Flush) })
}

func (t *transfer) receive(u *upload, block uint64, sums *wire.Sums) error {
	var (
		p              packet
		acks           []byte
		pending        int
		dirty, flushes bool
	)
	for !p.GetLast() {
		if dirty && t.quiet() {
			_ = t.flush(u) // the next packet hears of a failure
			dirty = false
		}
		if err := p.read(t.in); err != nil {
			return err
		}
		outcome, err := uint32(transferOK), verify(&p, sums)
		settles := t.in.Buffered() == 0 || p.GetLast() || pending+1 == maxUnacknowledged
		if err != nil {
			outcome = badChecksum
		} else if err = t.backend.Domain.Run(context.Background(), func() (err error) {
			flushes, err = t.take(u, block, &p, settles)
			return err
		}); err != nil {
			outcome = transferError
		}
		if err != nil {
			acks = nil // those packets may not have been flushed
		}
		// A pause would end a coded file's group, and Hadoop promises nothing of such a file's bytes before it is closed.
		dirty = !flushes && (dirty || len(p.data) > 0) && u.writer.Status().Coding == 0
		if acks, pending = appendDelimited(acks, &wire.Ack{Sequence: new(p.GetSequence()), Statuses: []uint32{outcome}}), pending+1; settles || err != nil {

			if _, lost := t.conn.Write(acks); err != nil || lost != nil {
				return cmp.Or(err, lost)
			}
			acks, pending = acks[:0], 0
		}
	}
	return nil
}

// quiet reports whether nothing comes for a while.
func (t *transfer) quiet() bool {
	if t.in.Buffered() > 0 {
		return false
	}
	_ = t.conn.SetReadDeadline(time.Now().Add(quietFlush)) // if it is closed, so says the read
	_, err := t.in.Peek(1)
	_ = t.conn.SetReadDeadline(time.Time{})
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// take writes what is new in a packet: after a flush, a client sends the last chunk again. If the packet is
// about to be acknowledged and the client flushes, so does this. It fails only if the client must hear of it now. Blocks.
func (t *transfer) take(u *upload, block uint64, p *packet, acknowledged bool) (flushes bool, err error) {
	if t.blocks[block] != u {
		return false, status.LeaseLost
	}
	err = u.use(t.backend.Env, func(w *client.Writer) error {
		if known := u.received - p.GetOffset(); p.GetSequence() != heartbeat && (known < 0 || p.GetOffset() < 0) {
			return status.Invalid.Errorf("a packet begins at %d of a block that has %d bytes", p.GetOffset(), u.received)
		} else if p.GetSequence() != heartbeat && known < int64(len(p.data)) {
			n, err := w.Write(p.data[known:])
			if u.received += int64(n); err != nil {
				return err
			}
		}
		if p.GetSync() {
			return w.Sync()
		} else if u.flushes && acknowledged {
			return w.Flush()
		}
		return nil
	})
	if !u.flushes && !p.GetSync() {
		return false, nil
	}
	return u.flushes, err
}
