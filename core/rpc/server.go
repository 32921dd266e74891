package rpc

import (
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
)

const (
	// maxCallsPerStream bounds the handlers that one caller keeps busy. Further calls wait in the stream.
	maxCallsPerStream = 4096
	// replyTimeout is how long a caller may leave its replies unread.
	replyTimeout = time.Minute
)

// Server answers one service's calls and conversations.
type Server struct {
	env      *env.Env
	service  string
	handlers map[string]handler
}

// handler has either call or converse.
type handler struct {
	allow    env.Kind
	call     func(caller env.Principal, head []byte) (Message, error)
	converse func(stream env.Stream, head []byte) error
}

// NewServer returns a server with no methods.
func NewServer(e *env.Env, service string) *Server {
	return &Server{env: e, service: service, handlers: map[string]handler{}}
}

// Handle makes the server answer the method. Each call runs in a task of its own.
func (m Method[Q, R]) Handle(s *Server, handle func(caller env.Principal, request Q) (R, error)) {
	s.handlers[m.Name] = handler{allow: m.Allow, call: func(caller env.Principal, head []byte) (Message, error) {
		request := m.NewRequest()
		if err := decodeHead(head, request); err != nil {
			return nil, err
		}
		return handle(caller, request)
	}}
}

// Serve accepts streams until its task is canceled. Blocks.
func (s *Server) Serve() error {
	listener, err := s.env.Network.Listen(s.service)
	if err != nil {
		return err
	}
	for {
		stream, err := listener.Accept()
		if err != nil {
			return err
		}
		s.env.Spawn("serve", func() { s.serveStream(stream) })
	}
}

func (s *Server) serveStream(stream env.Stream) {
	defer stream.Close()
	var (
		busy  int
		freed env.Signal
	)
	for s.env.Await(&freed, env.Forever, func() bool { return busy < maxCallsPerStream }) == nil {
		frame, err := stream.Recv(env.Forever)
		if err != nil {
			return
		}
		h, err := s.admit(stream.Caller(), frame.Label)
		if h.converse != nil {
			if err = h.converse(stream, frame.Head); err != nil {
				reply(stream, frame, nil, err)
			}
			return
		}
		busy++
		s.env.Spawn(frame.Label, func() {
			var result Message
			if err == nil {
				result, err = h.call(stream.Caller(), frame.Head)
			}
			reply(stream, frame, result, err)
			busy--
			freed.Notify()
		})
	}
}

func (s *Server) admit(caller env.Principal, method string) (handler, error) {
	h, ok := s.handlers[method]
	switch {
	case !ok:
		return handler{}, status.Invalid.Errorf("%s has no method %q", s.service, method)
	case caller.Kind&h.allow == 0:
		return handler{}, status.Denied.Errorf("%s may not call %s", caller, method)
	}
	return h, nil
}

func reply(stream env.Stream, request env.Frame, result Message, err error) {
	frame := env.Frame{Label: request.Label, Head: encodeHead(callID(request.Head), result, err), Loose: callID(request.Head) != 0}
	if stream.Send(frame, replyTimeout) != nil {
		stream.Close()
	}
}
