package rpc

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/howdah/howdah/core/env"
)

// Client makes calls to one service, all calls to a peer sharing one long-lived stream.
type Client struct {
	env     *env.Env
	service string
	links   map[env.Peer]*link
}

// link is the stream to one peer and the calls that wait on it.
type link struct {
	stream env.Stream // nil while it is being dialed
	dialed env.Signal
	err    error // why it is of no more use
	lastID uint64
	heard  uint64 // replies so far
	calls  map[uint64]*call
}

type call struct {
	head     []byte
	answered env.Signal
}

// NewClient returns a client with no streams yet.
func NewClient(e *env.Env, service string) *Client {
	return &Client{env: e, service: service, links: map[env.Peer]*link{}}
}

// Call makes one attempt. An error without a status code leaves the outcome unknown. Blocks.
func (m Method[Q, R]) Call(c *Client, to env.Peer, request Q, timeout time.Duration) (R, error) {
	result := m.NewReply()
	head, err := c.exchange(to, m.Name, request, c.env.Now().Add(timeout))
	if err != nil {
		return result, fmt.Errorf("%s: %w", to.Name, err)
	}
	return result, decodeHead(head, result)
}

func (c *Client) exchange(to env.Peer, method string, request Message, deadline env.Instant) ([]byte, error) {
	l, err := c.connect(to, deadline)
	if err != nil {
		return nil, err
	}
	l.lastID++
	id, heard, pending := l.lastID, l.heard, &call{}
	l.calls[id] = pending
	defer delete(l.calls, id)
	if err := l.stream.Send(env.Frame{Label: method, Head: encodeHead(id, request, nil), Loose: true}, deadline.Sub(c.env.Now())); err != nil {
		c.drop(to, l, env.ErrBroken)
		return nil, err
	}
	err = c.env.Await(&pending.answered, deadline.Sub(c.env.Now()), func() bool { return pending.head != nil || l.err != nil })
	switch {
	case pending.head != nil:
		return pending.head, nil
	case err == nil:
		return nil, l.err
	case errors.Is(err, env.ErrTimeout) && l.heard == heard:
		c.drop(to, l, err) // nothing came for a whole timeout, so a fresh stream is the better bet
	}
	return nil, err
}

func (c *Client) connect(to env.Peer, deadline env.Instant) (*link, error) {
	l := c.links[to]
	if l == nil {
		l = &link{calls: map[uint64]*call{}}
		c.links[to] = l
		c.env.Spawn("rpc-link", func() { c.drop(to, l, c.receive(to, l, deadline)) })
	}
	if err := c.env.Await(&l.dialed, deadline.Sub(c.env.Now()), func() bool { return l.stream != nil || l.err != nil }); err != nil {
		return nil, err
	}
	return l, l.err
}

// receive dials the link and hands replies to their calls until it fails.
func (c *Client) receive(to env.Peer, l *link, dialBy env.Instant) error {
	stream, err := c.env.Network.Dial(to, c.service, env.Control, dialBy.Sub(c.env.Now()))
	if err != nil {
		return err
	}
	defer stream.Close()
	l.stream = stream
	l.dialed.Notify()
	for l.err == nil {
		frame, err := stream.Recv(env.Forever)
		if errors.Is(err, io.EOF) {
			return env.ErrBroken
		} else if err != nil {
			return err
		}
		l.heard++
		if pending := l.calls[callID(frame.Head)]; pending != nil {
			pending.head = frame.Head
			pending.answered.Notify()
		}
	}
	return l.err
}

func (c *Client) drop(to env.Peer, l *link, cause error) {
	if l.err != nil {
		return
	}
	l.err = cause
	delete(c.links, to)
	if l.stream != nil {
		l.stream.Close()
	}
	l.dialed.Notify()
	for _, pending := range env.Sorted(l.calls) {
		pending.answered.Notify()
	}
}
