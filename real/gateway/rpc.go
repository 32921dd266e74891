package gateway

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/howdah/howdah/real/gateway/internal/wire"
)

const (
	rpcMagic   = "hrpc"
	rpcVersion = 9
	// The numbers of the frames that are not calls.
	contextCall = -3
	saslCall    = -33
	// maxOpenCalls bounds those of a connection. The next is not read until one is answered.
	maxOpenCalls = 256
)

// The outcomes of a call, and the details of those that are errors.
const (
	succeeded, failed, fatal                                    = 0, 1, 2
	inApplication, noSuchMethod, versionMismatch, notAuthorized = 1, 2, 14, 15
)

const unknownMethod = hadoop + "ipc.RpcNoSuchMethodException"

// converse serves a connection. One port does for both protocols, since they begin differently.
func (g *Gateway) converse(conn net.Conn) error {
	v, in := g.meet(conn), bufio.NewReaderSize(conn, 16<<10)
	_ = conn.SetReadDeadline(time.Now().Add(greetingTimeout)) // if it is closed, so says the read
	first, err := in.Peek(len(rpcMagic))
	switch {
	case err != nil:
		return err
	case string(first) == rpcMagic:
		return g.serveCalls(conn, in, v)
	case binary.BigEndian.Uint16(first) == transferVersion:
		return (&transfer{Gateway: g, visitor: v, conn: conn, in: in}).serve()
	}
	_, _ = io.WriteString(conn, "HTTP/1.0 404 Not Found\r\n\r\nThis port is for hdfs://, and not for HTTP.\n") // to whoever listens
	return fmt.Errorf("it begins with %q, as neither Hadoop's RPC nor version %d of its data transfer does", first, transferVersion)
}

// greet reads the frames before the first call. A client that is refused hears of it in answer to that.
func (g *Gateway) greet(conn net.Conn, in *bufio.Reader, v visitor) (*session, error) {
	var preamble [len(rpcMagic) + 3]byte
	if _, err := io.ReadFull(in, preamble[:]); err != nil {
		return nil, err
	}
	refuse := func(c *call, detail uint32, thrown *exception) (*session, error) {
		_, err := conn.Write(c.reply(nil, thrown, fatal, detail))
		return nil, errors.Join(thrown, err)
	}
	if version := preamble[len(rpcMagic)]; version != rpcVersion {
		return refuse(&call{}, versionMismatch, &exception{hadoop + "ipc.RPC$VersionMismatch", fmt.Sprintf("Server IPC version %d cannot communicate with client version %d", rpcVersion, version)})
	}
	c, err := readCall(in)
	if err == nil && c.GetCall() == saslCall { // success at once tells it to go on without
		if _, err = conn.Write(c.reply(&wire.Sasl{State: new(uint32(0))}, nil, succeeded, 0)); err == nil {
			c, err = readCall(in)
		}
	}
	claim := &wire.Context{}
	if err != nil {
		return nil, err
	} else if _, err := cutDelimited(c.body, claim); err != nil || c.GetCall() != contextCall {
		return nil, errors.New("it does not say who it is")
	}
	s, refusal := g.admit(v, claim.GetUser().GetName())
	if refusal == nil {
		return s, conn.SetReadDeadline(time.Time{})
	} else if c, err = readCall(in); err != nil {
		return nil, refusal
	}
	return refuse(c, notAuthorized, throw(refusal, ""))
}

func (g *Gateway) serveCalls(conn net.Conn, in *bufio.Reader, v visitor) error {
	s, err := g.greet(conn, in, v)
	if err != nil {
		return err
	}
	// Calls run to their end even if the client goes, since it may not wait for the answer to a close.
	open, replies := make(chan struct{}, maxOpenCalls), make(chan []byte, maxOpenCalls)
	writing, stop := context.WithCancel(g.ctx)
	defer stop()
	go func() {
		for out := bufio.NewWriter(conn); ; {
			select {
			case reply := <-replies:
				_, _ = out.Write(reply) // the reader finds out too
				if <-open; len(replies) == 0 {
					_ = out.Flush()
				}
			case <-writing.Done():
				return
			}
		}
	}()
	for {
		c, err := readCall(in)
		if err != nil {
			return err
		} else if c.GetCall() < 0 { // a ping
			continue
		}
		select {
		case open <- struct{}{}:
		case <-writing.Done():
			return nil
		}
		g.backend.Domain.Spawn("call", func() { replies <- s.answer(c) })
	}
}

// method decodes a request and answers it. Its error is an exception.
type method func(s *session, body []byte) (message, *exception)

// serves makes a method of a handler.
func serves[Q any, PQ interface {
	*Q
	message
}, R message](handle func(*session, PQ) (R, error)) method {
	return func(s *session, body []byte) (message, *exception) {
		request, src := PQ(new(Q)), ""
		if _, err := cutDelimited(body, request); err != nil {
			return nil, &exception{hadoop + "ipc.RpcServerException", "Error reading the request: " + err.Error()}
		}
		if about, ok := message(request).(interface{ GetSrc() string }); ok {
			if src = about.GetSrc(); absolute(src) != nil {
				return nil, throw(absolute(src), src)
			}
		}
		reply, err := handle(s, request)
		if err != nil {
			return nil, throw(err, src)
		}
		return reply, nil
	}
}

// absolute refuses a path that the client would take to be in the home directory, or to be that.
func absolute(paths ...string) error {
	for _, name := range paths {
		if !strings.HasPrefix(name, "/") {
			return &exception{invalidPath, fmt.Sprintf("Invalid path name %.200q", name)}
		}
	}
	return nil
}

func (s *session) answer(c *call) []byte {
	handle := s.methods[c.method]
	if handle == nil {
		return c.reply(nil, &exception{unknownMethod, fmt.Sprintf("Unknown method %.100s called on Howdah's gateway", c.method)}, failed, noSuchMethod)
	}
	result, thrown := handle(s, c.body)
	if thrown != nil {
		return c.reply(nil, thrown, failed, inApplication)
	}
	return c.reply(result, nil, succeeded, 0)
}

func (c *call) reply(result message, thrown *exception, outcome, detail uint32) []byte {
	header := &wire.ReplyHeader{Call: new(uint32(c.GetCall())), Outcome: &outcome, Version: new(uint32(rpcVersion)), Client: c.Client, Retry: c.Retry}
	if thrown != nil {
		header.Exception, header.Message, header.Detail = &thrown.class, &thrown.message, &detail
	}
	frame := appendDelimited(make([]byte, 4, 192), header)
	if result != nil {
		frame = appendDelimited(frame, result)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}
