package gateway

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

const transferVersion = 28

// The operations on a block, their outcomes, and the kinds of checksum.
const (
	writeOp, readOp, checksumOp                      = 80, 81, 85
	transferOK, transferError, badChecksum, noSuchOp = 0, 1, 2, 7
	noChecksum, crc32IEEE, crc32c                    = 0, 1, 2
)

// transfer is a connection of the data-transfer protocol.
type transfer struct {
	*Gateway
	visitor
	conn net.Conn
	in   *bufio.Reader
	last opened
}

func (t *transfer) serve() error {
	for {
		var head [3]byte
		if _, err := io.ReadFull(t.in, head[:]); err != nil {
			return err
		}
		var err error
		switch op := head[2]; {
		case binary.BigEndian.Uint16(head[:]) != transferVersion:
			err = errors.New("an operation has another version than the first")
		case op == writeOp:
			return operate(t, t.write)
		case op == readOp:
			err = operate(t, t.read)
		case op == checksumOp:
			err = operate(t, t.checksum)
		default:
			err = t.refuse(noSuchOp, fmt.Errorf("operation %d of the data-transfer protocol is not served", op))
		}
		if err != nil {
			return err
		}
		_ = t.conn.SetReadDeadline(time.Now().Add(idleTimeout)) // if it is closed, so says the read
	}
}

func operate[Q any, PQ interface {
	*Q
	message
}](t *transfer, do func(PQ) error) error {
	request := PQ(new(Q))
	if err := readDelimited(t.in, request); err != nil {
		return err
	} else if t.refusal != nil {
		return t.refuse(transferError, t.refusal)
	} else if err := t.conn.SetReadDeadline(time.Time{}); err != nil {
		return err
	}
	return do(request)
}

func (t *transfer) reply(r *wire.BlockReply) error {
	if r.Status == nil {
		r.Status = new(uint32(transferOK))
	}
	_, err := t.conn.Write(appendDelimited(nil, r))
	return err
}

// refuse tells the client, and returns the cause.
func (t *transfer) refuse(outcome uint32, cause error) error {
	_ = t.reply(&wire.BlockReply{Status: &outcome, Message: new(cause.Error())}) // the connection ends in any case
	return cause
}

// verify checks a packet's data against the checksums that it came with.
func verify(p *packet, as *wire.Sums) error {
	if as.GetKind() == noChecksum {
		return nil
	}
	chunk, sum := int(as.GetChunk()), env.CRC
	if as.GetKind() == crc32IEEE {
		sum = crc32.ChecksumIEEE
	}
	if chunk < 1 || len(p.sums) != (len(p.data)+chunk-1)/chunk*env.ChecksumBytes {
		return status.Corrupt.Errorf("%d bytes came with %d of checksums", len(p.data), len(p.sums))
	}
	for at, sums := 0, p.sums; at < len(p.data); at, sums = at+chunk, sums[env.ChecksumBytes:] {
		if sum(p.data[at:min(at+chunk, len(p.data))]) != binary.BigEndian.Uint32(sums) {
			return status.Corrupt.Errorf("Checksum error at offset %d of the block, as received", p.GetOffset()+int64(at))
		}
	}
	return nil
}
