package transport

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/howdah/howdah/core/env"
)

const (
	// sendWindow is how many queued bytes make a sender wait.
	sendWindow = 1 << 20
	// lingerTimeout is how long a closed stream keeps trying to send what is queued.
	lingerTimeout = time.Minute
)

// NewUnixStream carries frames over a socket whose other end is known to be the given principal.
func NewUnixStream(conn *net.UnixConn, other env.Principal, domain Domain, clk clock.Clock) env.Stream {
	s := newStream(&unixPipe{UnixConn: conn}, other, clk)
	s.domain = domain
	return s
}

// stream implements env.Stream. Send only queues. Once the domain is quiet, a goroutine that lives
// while there is something to send writes the queue, so the frames of many tasks leave in one packet.
type stream struct {
	pipe   pipe
	caller env.Principal
	clock  clock.Clock
	domain Domain
	closed func()      // called once the pipe is closed, if set
	untie  func() bool // likewise
	reader frameReader

	mu      sync.Mutex
	queued  batch
	writing bool
	closing bool
	err     error         // why nothing more can be sent
	room    chan struct{} // made by a waiting sender, closed when it should look again
}

func newStream(p pipe, caller env.Principal, clk clock.Clock) *stream {
	return &stream{pipe: p, caller: caller, clock: clk, reader: frameReader{in: bufio.NewReaderSize(p, 8<<10)}}
}

func (s *stream) Caller() env.Principal { return s.caller }

func (s *stream) Local() bool {
	_, unix := s.pipe.(*unixPipe)
	return unix && s.untie != nil
}

func (s *stream) Send(frame env.Frame, timeout time.Duration) error {
	if s.domain.Canceled() != nil {
		return env.ErrCanceled
	}
	if err := checkFrame(frame); err != nil {
		return err
	}
	if frame.File == nil {
		return s.send(frame, nil, timeout)
	}
	if !s.Local() {
		return errors.New("a file can be sent only on a local stream")
	}
	file, err := s.domain.Export(frame.File)
	if err != nil {
		return err
	}
	if err = s.send(frame, file, timeout); err != nil {
		_ = file.Close() // it was not used
	}
	return err
}

func (s *stream) send(frame env.Frame, file *os.File, timeout time.Duration) error {
	room, err := s.enqueue(frame, file)
	for began := (time.Time{}); room != nil; room, err = s.enqueue(frame, file) {
		if began.IsZero() {
			began = s.clock.Now()
		}
		if _, err := await(s.domain, s.clock, room, timeout-s.clock.Since(began)); err != nil {
			return err
		}
	}
	return err
}

// enqueue queues the frame, or returns a channel to wait on before trying again.
func (s *stream) enqueue(frame env.Frame, file *os.File) (room <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.err != nil:
		return nil, s.err
	case s.queued.size >= sendWindow || file != nil && s.queued.file != nil:
		if s.room == nil {
			s.room = make(chan struct{})
		}
		return s.room, nil
	}
	empty := s.queued.size == 0
	if s.queued.add(frame, file); s.queued.size >= copyBelow {
		s.startWriting()
	} else if empty && !s.writing {
		s.domain.WhenQuiet(s.flush)
	}
	return nil, nil
}

func (s *stream) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.startWriting()
}

func (s *stream) startWriting() {
	if !s.writing {
		s.writing = true
		go s.write()
	}
}

func (s *stream) wakeSenders() {
	if s.room != nil {
		close(s.room)
		s.room = nil
	}
}

func (s *stream) write() {
	s.mu.Lock()
	for s.queued.size > 0 {
		taken := s.queued
		s.queued = batch{}
		s.wakeSenders()
		s.mu.Unlock()
		err := taken.writeTo(s.pipe)
		s.mu.Lock()
		if err != nil {
			s.queued.closeFile()
			s.err, s.queued = broken(err), batch{}
			s.wakeSenders()
			s.pipe.reset()
		}
	}
	closing := s.closing
	s.writing = closing // a closed stream never starts another writer
	s.mu.Unlock()
	if closing {
		_ = s.pipe.Close() // a failure means that the peer is gone already
		if s.untie != nil {
			s.untie()
		}
		if s.closed != nil {
			s.closed()
		}
	}
}

func (s *stream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return
	}
	s.closing, s.err = true, env.ErrBroken
	s.pipe.stopReading()
	_ = s.pipe.SetWriteDeadline(time.Now().Add(lingerTimeout)) // fails only on a closed pipe
	s.wakeSenders()
	s.startWriting()
}

func (s *stream) Recv(timeout time.Duration) (frame env.Frame, err error) {
	switch {
	case s.domain.Canceled() != nil:
		return frame, env.ErrCanceled
	case s.closing:
	case s.reader.buffered():
		frame, err = s.reader.read()
	default:
		s.domain.Block(func(canceled context.Context) { frame, err = s.await(canceled, timeout) })
	}
	// Only this domain's tasks call Close, so the domain's lock covers this read of closing.
	switch {
	case s.closing:
		return env.Frame{}, env.ErrBroken
	case err == nil && s.reader.hasFile:
		if p, unix := s.pipe.(*unixPipe); unix {
			if file := p.take(); file != nil {
				frame.File = s.domain.Import(file)
				return frame, nil
			}
		}
		err = errMalformed
	case err == nil, errors.Is(err, io.EOF):
		return frame, err
	case s.domain.Canceled() != nil:
		return frame, env.ErrCanceled
	case errors.Is(err, os.ErrDeadlineExceeded):
		return frame, env.ErrTimeout
	}
	return frame, broken(err)
}

// await reads a frame outside any domain.
func (s *stream) await(canceled context.Context, timeout time.Duration) (env.Frame, error) {
	var deadline time.Time
	if timeout < env.Forever/2 {
		deadline = time.Now().Add(timeout)
	}
	if err := s.pipe.SetReadDeadline(deadline); err != nil {
		return env.Frame{}, err
	}
	defer context.AfterFunc(canceled, func() { _ = s.pipe.SetReadDeadline(time.Now()) })() // fails only on a closed pipe
	return s.reader.read()
}
