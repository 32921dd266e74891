// Package transport implements env.Network on QUIC with mutual TLS, and on the Unix sockets and TCP
// ports that a QUIC connection offers. It also makes the certificates. Package real calls it. It is not for use outside Howdah.
package transport

import (
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/quic-go/quic-go"

	"github.com/howdah/howdah/core/env"
)

// Domain is the lock domain that a Network serves.
type Domain interface {
	// Block runs wait outside the domain's lock. The context ends when the calling task is canceled.
	Block(wait func(canceled context.Context))
	// WhenQuiet calls do, which must be quick, once the tasks that are ready to run have had a turn.
	WhenQuiet(do func())
	// Canceled fails if the calling task is canceled.
	Canceled() error
	// Export returns a handle of its own on a file, only for reading. Import makes one a file of the domain.
	Export(env.File) (*os.File, error)
	Import(*os.File) env.File
}

// Endpoint is a process's UDP socket and its connections, which all its domains share.
type Endpoint struct {
	clock  clock.Clock
	tls    *tls.Config
	socket *net.UDPConn
	quic   *quic.Transport

	lanes   Lanes
	beside  []net.Listener
	offered offer
	tickets sync.Map // from secret to ticket

	mu        sync.Mutex
	dialed    map[route]*connection
	accepted  map[*quic.Conn]struct{}
	listeners map[string]chan *stream
}

func quicConfig() *quic.Config {
	return &quic.Config{
		HandshakeIdleTimeout: 3 * time.Second,
		MaxIdleTimeout:       env.IdleTimeout,
		KeepAlivePeriod:      time.Second,
		MaxIncomingStreams:   1 << 14,
		// One stalled stream must not use up the connection's window.
		InitialStreamReceiveWindow: 2 << 20, MaxStreamReceiveWindow: 8 << 20,
		InitialConnectionReceiveWindow: 256 << 20, MaxConnectionReceiveWindow: 1 << 30,
	}
}

// NewEndpoint opens a socket. With an empty address the endpoint only dials; otherwise it serves there.
func NewEndpoint(id *Identity, address string, lanes Lanes, clk clock.Clock) (*Endpoint, error) {
	var local *net.UDPAddr
	if address != "" {
		var err error
		if local, err = net.ResolveUDPAddr("udp", address); err != nil {
			return nil, err
		}
	}
	// The reset key outlives the process, so that after a restart it can tell peers at once that
	// their connections are gone.
	resetKey, err := hkdf.Key(sha256.New, id.key.Seed(), nil, "stateless reset "+address, len(quic.StatelessResetKey{}))
	if err != nil {
		return nil, err
	}
	socket, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	e := &Endpoint{
		clock: clk, tls: id.tlsConfig(), socket: socket, quic: &quic.Transport{Conn: quicSocket(socket)}, lanes: lanes,
		dialed: map[route]*connection{}, accepted: map[*quic.Conn]struct{}{}, listeners: map[string]chan *stream{},
	}
	if address == "" {
		return e, nil
	}
	e.quic.StatelessResetKey = (*quic.StatelessResetKey)(resetKey)
	listener, err := e.quic.Listen(e.tls, quicConfig())
	if err == nil {
		err = e.listenBeside()
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	go e.acceptConnections(listener)
	return e, nil
}

// Address returns the socket's address.
func (e *Endpoint) Address() string { return e.socket.LocalAddr().String() }

// Close tells every peer that the endpoint is going, and closes the socket.
func (e *Endpoint) Close() error {
	var open []*quic.Conn
	e.mu.Lock()
	for conn := range e.accepted {
		open = append(open, conn)
	}
	for _, c := range e.dialed {
		if c.conn != nil {
			open = append(open, c.conn)
		}
	}
	e.mu.Unlock()
	for _, conn := range open {
		_ = conn.CloseWithError(0, "") // it always returns nil
	}
	for _, listener := range e.beside {
		_ = listener.Close() // nothing is lost with it
	}
	return errors.Join(e.quic.Close(), e.socket.Close())
}

// Network returns the endpoint as one domain sees it.
func (e *Endpoint) Network(domain Domain) env.Network { return network{e, domain} }

type network struct {
	endpoint *Endpoint
	domain   Domain
}

// await waits outside the domain's lock for a value from a channel.
func await[T any](domain Domain, clk clock.Clock, from <-chan T, timeout time.Duration) (value T, err error) {
	domain.Block(func(canceled context.Context) {
		timer := clk.Timer(timeout)
		defer timer.Stop()
		select {
		case value = <-from:
		case <-timer.C:
			err = env.ErrTimeout
		case <-canceled.Done():
			err = env.ErrCanceled
		}
	})
	return value, err
}

func broken(cause error) error { return fmt.Errorf("%w: %s", env.ErrBroken, cause.Error()) }
