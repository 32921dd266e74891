package rpc

import (
	"errors"
	"io"
	"time"

	"github.com/howdah/howdah/core/env"
)

// DialTimeout bounds the wait for a node to answer a new connection.
const DialTimeout = 2 * time.Second

// Conversation describes an exchange that has a stream to itself and opens with a request Q.
type Conversation[Q Message] struct {
	service, name string
	lane          env.Lane
	allow         env.Kind
	newRequest    func() Q
}

// NewConversation declares a conversation, and who may open it.
func NewConversation[Q any, PQ Pointer[Q]](service, name string, lane env.Lane, allow env.Kind) Conversation[PQ] {
	return Conversation[PQ]{service, name, lane, allow, func() PQ { return new(Q) }}
}

// Open dials a peer and sends the request. The caller closes the stream. Blocks.
func (c Conversation[Q]) Open(e *env.Env, to env.Peer, request Q) (env.Stream, error) {
	stream, err := e.Network.Dial(to, c.service, c.lane, DialTimeout)
	if err != nil {
		return nil, err
	}
	if err := Send(stream, c.name, request, DialTimeout); err != nil {
		stream.Close()
		return nil, err
	}
	return stream, nil
}

// Handle makes the server hold the conversation. An error from converse comes out of the other
// side's Recv. The server closes the stream.
func (c Conversation[Q]) Handle(s *Server, converse func(stream env.Stream, request Q) error) {
	s.handlers[c.name] = handler{allow: c.allow, converse: func(stream env.Stream, head []byte) error {
		request := c.newRequest()
		if err := decodeHead(head, request); err != nil {
			return err
		}
		return converse(stream, request)
	}}
}

// Send sends one message of a conversation, with payloads. Blocks.
func Send(stream env.Stream, label string, m Message, timeout time.Duration, body ...env.Payload) error {
	return stream.Send(env.Frame{Label: label, Head: encodeHead(0, m, nil), Body: body}, timeout)
}

// SendFile is Send for a message that comes with an open file, on a stream that is local. Blocks.
func SendFile(stream env.Stream, label string, m Message, timeout time.Duration, file env.File) error {
	return stream.Send(env.Frame{Label: label, Head: encodeHead(0, m, nil), File: file}, timeout)
}

// Recv receives one message of a conversation and returns its payloads. Blocks.
func Recv(stream env.Stream, m Message, timeout time.Duration) ([]env.Payload, error) {
	frame, err := RecvFrame(stream, m, timeout)
	return frame.Body, err
}

// RecvFrame is Recv with the whole frame. A conversation says for itself when it is over, so the
// end of the stream is env.ErrBroken. Blocks.
func RecvFrame(stream env.Stream, m Message, timeout time.Duration) (env.Frame, error) {
	frame, err := stream.Recv(timeout)
	if errors.Is(err, io.EOF) {
		return frame, env.ErrBroken
	} else if err != nil {
		return frame, err
	}
	return frame, decodeHead(frame.Head, m)
}
