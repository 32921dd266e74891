package gateway

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"syscall"

	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// Limits of what a client sends: a call, the head of a block's transfer, and a packet, which is Hadoop's own limit.
const (
	maxCallBytes   = 4 << 20
	maxHeadBytes   = 64 << 10
	maxPacketBytes = 16 << 20
)

type message interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

// hungUp reports whether an error says only that the client has gone.
func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrDeadlineExceeded)
}

func appendBare(b []byte, m message) []byte {
	size := m.SizeVT()
	b = slices.Grow(b, size)[:len(b)+size]
	_, _ = m.MarshalToSizedBufferVT(b[len(b)-size:]) // only a required field could fail, and none is
	return b
}

func appendDelimited(b []byte, m message) []byte {
	return appendBare(binary.AppendUvarint(b, uint64(m.SizeVT())), m)
}

// cutDelimited decodes a message that comes after its length.
func cutDelimited(b []byte, m message) (rest []byte, err error) {
	size, n := binary.Uvarint(b)
	if n <= 0 || size > uint64(len(b)-n) {
		return nil, errors.New("a message is longer than its frame")
	}
	return b[n+int(size):], m.UnmarshalVT(b[n : n+int(size)])
}

// readSized reads so many bytes into a buffer, unless that is past a limit. Memory is taken only as they arrive.
func readSized(r io.Reader, into []byte, size uint64, limit int) ([]byte, error) {
	if size > uint64(limit) {
		return nil, fmt.Errorf("a message of %d bytes is over the limit of %d", size, limit)
	}
	for into = into[:0]; len(into) < int(size); {
		had := len(into)
		more := min(int(size)-had, max(cap(into)-had, had, maxHeadBytes))
		into = slices.Grow(into, more)[:had+more]
		if _, err := io.ReadFull(r, into[had:]); err != nil {
			return nil, err
		}
	}
	return into, nil
}

func readDelimited(r *bufio.Reader, m message) error {
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return err
	}
	b, err := readSized(r, nil, size, maxHeadBytes)
	if err != nil {
		return err
	}
	return m.UnmarshalVT(b)
}

// call is a frame of the RPC. One with a negative number has no method.
type call struct {
	wire.CallHeader
	method string
	// body is the request, after its length.
	body []byte
}

func readCall(r *bufio.Reader) (*call, error) {
	var size [4]byte
	if _, err := io.ReadFull(r, size[:]); err != nil {
		return nil, err
	}
	frame, err := readSized(r, nil, uint64(binary.BigEndian.Uint32(size[:])), maxCallBytes)
	if err != nil {
		return nil, err
	}
	c, named := &call{}, &wire.MethodHeader{}
	if c.body, err = cutDelimited(frame, &c.CallHeader); err == nil && c.GetCall() >= 0 {
		c.body, err = cutDelimited(c.body, named)
	}
	c.method = named.GetMethod()
	return c, err
}

// packet is a piece of a block. Its bytes are good until the next is read.
type packet struct {
	wire.Packet
	sums, data []byte
	buffer     []byte
}

func (p *packet) read(r *bufio.Reader) (err error) {
	var sizes [6]byte
	if _, err := io.ReadFull(r, sizes[:]); err != nil {
		return err
	}
	payload, head := uint64(binary.BigEndian.Uint32(sizes[:])), uint64(binary.BigEndian.Uint16(sizes[4:]))
	if payload < 4 { // it counts itself
		return errors.New("a packet is shorter than its length")
	}
	if p.buffer, err = readSized(r, p.buffer, head+payload-4, maxPacketBytes); err != nil {
		return err
	}
	p.Reset()
	if err := p.UnmarshalVT(p.buffer[:head]); err != nil {
		return err
	}
	split := len(p.buffer) - int(p.GetLength())
	if p.GetLength() < 0 || split < int(head) {
		return fmt.Errorf("a packet of %d bytes cannot have %d of data", payload, p.GetLength())
	}
	p.sums, p.data = p.buffer[head:split], p.buffer[split:]
	return nil
}
