package transport

import (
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

func newSidePipe(raw net.Conn, secure func() *tls.Conn) pipe {
	if conn, ok := raw.(*net.UnixConn); ok {
		_ = conn.SetWriteBuffer(socketBuffer) // a smaller one is only slower
		return &unixPipe{UnixConn: conn}
	}
	return tcpPipe{secure()}
}

type tcpPipe struct{ *tls.Conn }

func (p tcpPipe) stopReading() { _ = p.SetReadDeadline(time.Now()) } // it fails only if reads already do
func (p tcpPipe) reset()       { _ = p.NetConn().Close() }           // likewise writes

func (p tcpPipe) Close() error {
	if raw := p.NetConn(); p.CloseWrite() == nil && raw.SetReadDeadline(time.Now().Add(drainTimeout)) == nil {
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
