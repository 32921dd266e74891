package transport

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/quic-go/quic-go"
)

const (
	// socketBuffer lets a whole packet of a block wait in a Unix socket, if the system allows as much.
	socketBuffer = 2 << 20
	// drainTimeout is how long a closed TCP stream goes on reading, since a close with bytes unread
	// would discard what it has sent.
	drainTimeout = time.Second
	// tcpPiece is how much goes to or from a TCP socket at a time.
	tcpPiece = 128 << 10
	// maxFiles bounds the files that have arrived ahead of their frames.
	maxFiles = 16
)

// pipe is the byte stream under a stream. Its deadlines are in the operating system's time.
type pipe interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
	// stopReading fails present and future reads.
	stopReading()
	// reset ends what is being sent, so that the other end cannot take it for whole.
	reset()
}

type quicPipe struct{ *quic.Stream }

func (p quicPipe) stopReading() { p.CancelRead(0) }
func (p quicPipe) reset()       { p.CancelWrite(0) }

func newSidePipe(raw net.Conn, secure func(net.Conn) *tls.Conn) pipe {
	if conn, ok := raw.(*net.UnixConn); ok {
		_ = conn.SetWriteBuffer(socketBuffer) // a smaller one is only slower
		return &unixPipe{UnixConn: conn}
	}
	under := &batchingConn{Conn: raw, in: bufio.NewReaderSize(raw, tcpPiece)}
	return tcpPipe{secure(under), under}
}

// batchingConn lies under TLS, which would make a system call for each record of 16 KiB.
type batchingConn struct {
	net.Conn
	in *bufio.Reader

	mu      sync.Mutex // a read may make TLS write
	holding bool
	held    []byte
}

func (c *batchingConn) Read(b []byte) (int, error) { return c.in.Read(b) }

func (c *batchingConn) Write(b []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held = append(c.held, b...); c.holding && len(c.held) < tcpPiece {
		return len(b), nil
	}
	_, err := c.Conn.Write(c.held)
	c.held = c.held[:0]
	return len(b), err
}

func (c *batchingConn) hold(on bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holding = on
}

type tcpPipe struct {
	*tls.Conn
	under *batchingConn
}

func (p tcpPipe) Write(b []byte) (int, error) {
	if err := p.Handshake(); err != nil { // which must not be held back
		return 0, err
	}
	p.under.hold(true)
	n, err := p.Conn.Write(b)
	p.under.hold(false)
	_, failure := p.under.Write(nil)
	return n, cmp.Or(err, failure)
}

func (p tcpPipe) stopReading() { _ = p.SetReadDeadline(time.Now()) } // it fails only if reads already do
func (p tcpPipe) reset()       { _ = p.NetConn().Close() }           // likewise writes

func (p tcpPipe) Close() error {
	if raw := p.under.Conn; p.CloseWrite() == nil && raw.SetReadDeadline(time.Now().Add(drainTimeout)) == nil {
		_, _ = io.Copy(io.Discard, raw) // however it ends
	}
	return p.NetConn().Close()
}

// unixPipe also carries open files.
type unixPipe struct {
	*net.UnixConn
	control [64]byte

	mu      sync.Mutex
	arrived []*os.File
}

func (p *unixPipe) stopReading() { _ = p.CloseRead() } // it fails only if reads already do
func (p *unixPipe) reset()       {}                    // its writes fail only once the other end has stopped reading

func (p *unixPipe) Read(b []byte) (int, error) {
	n, controlBytes, _, _, err := p.ReadMsgUnix(b, p.control[:])
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) { // the latter if the other end left something unread
		return 0, io.EOF
	}
	if controlBytes > 0 {
		err = errors.Join(err, p.keep(p.control[:controlBytes]))
	}
	return max(n, 0), err
}

func (p *unixPipe) keep(control []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	messages, err := syscall.ParseSocketControlMessage(control)
	for _, message := range messages {
		descriptors, _ := syscall.ParseUnixRights(&message) // any other kind is of no interest
		for _, fd := range descriptors {
			p.arrived = append(p.arrived, os.NewFile(uintptr(fd), "shared"))
		}
	}
	if len(p.arrived) > maxFiles {
		return errMalformed
	}
	return err
}

// take returns the oldest file that has arrived, or nil.
func (p *unixPipe) take() (file *os.File) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.arrived) > 0 {
		file, p.arrived = p.arrived[0], p.arrived[1:]
	}
	return file
}

// writeWith sends a file along with the first of some bytes.
func (p *unixPipe) writeWith(file *os.File, b []byte) error {
	n, _, err := p.WriteMsgUnix(b, syscall.UnixRights(int(file.Fd())), nil)
	if err == nil && n < len(b) {
		_, err = p.Write(b[n:])
	}
	return err
}

func (p *unixPipe) Close() error {
	for file := p.take(); file != nil; file = p.take() {
		_ = file.Close() // it was never used
	}
	return p.UnixConn.Close()
}
