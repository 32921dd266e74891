package transport

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/quic-go/quic-go"

	"github.com/howdah/howdah/core/env"
)

// unusedTimeout is how long a connection without streams is kept.
const unusedTimeout = time.Minute

// route identifies a connection. Each lane has its own, with its own congestion window.
type route struct {
	peer env.Peer
	lane env.Lane
}

// connection is a dialed connection. Endpoint.mu guards its fields.
type connection struct {
	settled chan struct{} // closed once conn or err is set
	conn    *quic.Conn
	err     error
	users   int
	expiry  *clock.Timer
}

func (n network) Dial(to env.Peer, service string, lane env.Lane, timeout time.Duration) (env.Stream, error) {
	if n.domain.Canceled() != nil {
		return nil, env.ErrCanceled
	}
	e, r := n.endpoint, route{to, lane}
	c := e.acquire(r)
	s, err := n.open(c, timeout)
	if err != nil {
		e.release(r, c)
		return nil, err
	}
	s.domain, s.closed = n.domain, func() { e.release(r, c) }
	if err := s.Send(env.Frame{Label: service}, timeout); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (n network) open(c *connection, timeout time.Duration) (*stream, error) {
	if _, err := await(n.domain, n.endpoint.clock, c.settled, timeout); err != nil {
		return nil, err
	}
	if c.err != nil {
		return nil, broken(c.err)
	}
	answerer, err := verified(c.conn.ConnectionState().TLS)
	if err != nil {
		return nil, broken(err)
	}
	raw, err := c.conn.OpenStream()
	if err != nil {
		return nil, broken(err)
	}
	return newStream(quicPipe{raw}, answerer, n.endpoint.clock), nil
}

// acquire returns the route's connection, and starts to dial it if there is none alive.
func (e *Endpoint) acquire(r route) *connection {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := e.dialed[r]
	if c == nil || c.err != nil || c.conn != nil && c.conn.Context().Err() != nil {
		c = &connection{settled: make(chan struct{})}
		e.dialed[r] = c
		go func() {
			conn, err := e.connect(r.peer)
			e.mu.Lock()
			c.conn, c.err = conn, err
			e.mu.Unlock()
			close(c.settled)
		}()
	}
	if c.users++; c.expiry != nil {
		c.expiry.Stop()
	}
	return c
}

func (e *Endpoint) connect(to env.Peer) (*quic.Conn, error) {
	address, err := net.ResolveUDPAddr("udp", to.Address)
	if err != nil {
		return nil, err
	}
	config := e.tls.Clone()
	config.ServerName = to.Name
	conn, err := e.quic.Dial(context.Background(), address, config, quicConfig())
	if err != nil {
		return nil, err
	}
	if answerer := claimed(conn.ConnectionState().TLS.PeerCertificates[0]); answerer.Kind&(env.Master|env.Worker) == 0 {
		_ = conn.CloseWithError(0, "") // it always returns nil
		return nil, fmt.Errorf("%s answered in place of the node %s", answerer, to.Name)
	}
	return conn, nil
}

func (e *Endpoint) release(r route, c *connection) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.users--; c.users > 0 {
		return
	}
	c.expiry = e.clock.AfterFunc(unusedTimeout, func() {
		e.mu.Lock()
		unused, conn := c.users == 0, c.conn
		if unused && e.dialed[r] == c {
			delete(e.dialed, r)
		}
		e.mu.Unlock()
		if unused && conn != nil {
			_ = conn.CloseWithError(0, "") // it always returns nil
		}
	})
}
