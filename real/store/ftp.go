package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/textproto"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jdx/go-netrc"
	"github.com/jlaffaye/ftp"

	"github.com/howdah/howdah/core/env"
)

const (
	ftpPassword = private + "password"
	// ftpPatience is how long a server may be silent when something is expected of it.
	ftpPatience = 2 * time.Minute
	// ftpIdle is how long a connection is kept for the next call, which is less than servers allow.
	ftpIdle = 10 * time.Second
)

// ftpSecrets takes an authority such as ann@host:21.
func ftpSecrets(authority string) (env.Secrets, error) {
	user, address := splitUser(authority)
	home, _ := os.UserHomeDir() // without one there is no such file
	if file, err := netrc.Parse(cmp.Or(os.Getenv("NETRC"), filepath.Join(home, ".netrc"))); err == nil {
		for _, machine := range file.Machines() {
			if strings.EqualFold(machine.Name, (&url.URL{Host: address}).Hostname()) && (user == "" || user == machine.Get("login")) {
				return env.Secrets{"user": machine.Get("login"), ftpPassword: machine.Get("password")}, nil
			}
		}
	}
	if password := os.Getenv("FTP_PASSWORD"); user == "anonymous" || user != "" && password != "" {
		return env.Secrets{"user": user, ftpPassword: map[bool]string{false: password, true: "howdah@"}[user == "anonymous"]}, nil
	}
	return nil, errors.New("put the host in ~/.netrc, or write ftp://USER@HOST and set FTP_PASSWORD; a public server takes the user anonymous")
}

func splitUser(authority string) (user, address string) {
	i := strings.LastIndexByte(authority, '@')
	return authority[:max(i, 0)], authority[i+1:]
}

// classifyFTP calls any lasting refusal one of permission, since the codes do not tell more.
func classifyFTP(err error) *failure {
	reply, ok := errors.AsType[*textproto.Error](err)
	if !ok {
		return nil
	} else if reply.Code < 500 {
		return &failure{env.ErrBroken, reply.Error()}
	}
	return &failure{fs.ErrPermission, reply.Error()}
}

// ftpServer implements env.Tree. Each call has a connection to itself. A key begins at the server's root.
type ftpServer struct {
	caller
	address string
	mu      sync.Mutex
	idle    map[*session]*time.Timer
}

// session is a connection that has logged in, with those of its transfers.
type session struct {
	*ftp.ServerConn
	ctx  context.Context
	drop context.CancelFunc
}

func newFTP(c caller, authority string) *ftpServer {
	_, address := splitUser(authority)
	at := url.URL{Host: address}
	return &ftpServer{caller: c, address: net.JoinHostPort(at.Hostname(), cmp.Or(at.Port(), "21")), idle: map[*session]*time.Timer{}}
}

// impatient is a connection on which no read or write waits for ever.
type impatient struct {
	net.Conn
	release func() bool
}

func (c impatient) Read(b []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(ftpPatience)) // if it is closed, so says the read
	return c.Conn.Read(b)
}

func (c impatient) Write(b []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(ftpPatience))
	return c.Conn.Write(b)
}

func (c impatient) Close() error {
	c.release()
	return c.Conn.Close()
}

func (f *ftpServer) take(ctx context.Context) (s *session, err error) {
	f.mu.Lock()
	for s, expiry := range f.idle {
		if delete(f.idle, s); expiry.Stop() {
			f.mu.Unlock()
			return s, nil
		}
	}
	f.mu.Unlock()
	s = &session{}
	s.ctx, s.drop = context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, s.drop)()
	if s.ServerConn, err = ftp.Dial(f.address, ftp.DialWithForceListHidden(true), ftp.DialWithDialFunc(func(network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: ftpPatience}).DialContext(s.ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatient{conn, context.AfterFunc(s.ctx, func() { _ = conn.Close() })}, nil // which its user notices
	})); err == nil {
		err = s.Login(f.secrets["user"], f.secrets[ftpPassword])
	}
	if err != nil {
		s.drop()
	}
	return s, err
}

func refused(err error) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && reply.Code >= 500
}

// give keeps a connection that is in step with its server.
func (f *ftpServer) give(s *session, err error) {
	if err != nil && !refused(err) && !errors.Is(err, fs.ErrNotExist) || s.ctx.Err() != nil {
		s.drop()
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.idle[s] = time.AfterFunc(ftpIdle, s.drop)
}

// with leaves the connection to use, which calls give unless it fails.
func (f *ftpServer) with(keys []string, use func(*session) error) error {
	return f.call(func(ctx context.Context) error {
		if strings.ContainsAny(strings.Join(keys, ""), "\r\n\x00") {
			return &failure{fs.ErrInvalid, "a name may not have a line break"}
		}
		s, err := f.take(ctx)
		if err != nil {
			return err
		}
		stop := context.AfterFunc(ctx, s.drop)
		err = use(s)
		if stop(); err != nil {
			f.give(s, err)
		}
		return err
	})
}

func (f *ftpServer) do(use func(*session) error, keys ...string) error {
	return f.with(keys, func(s *session) error {
		err := use(s)
		if err == nil {
			f.give(s, nil)
		}
		return err
	})
}

var errAbsent = &failure{fs.ErrNotExist, "no such file or directory"}

func (s *session) stat(key string) (o env.Object, err error) {
	if o.Key, err = key, s.ChangeDir("/"+key); err == nil {
		o.Directory = true
	} else if refused(err) {
		if o.Size, err = s.FileSize("/" + key); err == nil && s.IsGetTimeSupported() {
			o.Modified, err = s.GetTime("/" + key)
		}
	}
	if refused(err) {
		err = errAbsent
	}
	return o, err
}

func (f *ftpServer) Stat(key string) (o env.Object, err error) {
	err = f.do(func(s *session) (err error) {
		o, err = s.stat(key)
		return err
	}, key)
	return o, err
}

// List goes into the directory, since a server may take a path in LIST for a pattern.
func (f *ftpServer) List(dir string) (found []env.Object, err error) {
	err = f.do(func(s *session) error {
		if err := s.ChangeDir("/" + dir); refused(err) {
			return errAbsent
		} else if err != nil {
			return err
		}
		entries, err := s.List("")
		for _, entry := range entries {
			o := env.Object{Directory: entry.Type == ftp.EntryTypeFolder, Size: int64(entry.Size), Modified: entry.Time}
			if entry.Type == ftp.EntryTypeLink && err == nil {
				if o, err = s.stat(path.Join(dir, entry.Name)); errors.Is(err, fs.ErrNotExist) {
					err = nil
				}
			}
			if o.Key = entry.Name; o.Key != "." && o.Key != ".." {
				found = append(found, o)
			}
		}
		return err
	}, dir)
	return found, err
}

// download gives its connection back only if it has been read to the file's end.
type download struct {
	*ftp.Response
	server  *ftpServer
	session *session
	left    atomic.Int64
	once    sync.Once
}

func (d *download) Read(b []byte) (int, error) {
	n, err := d.Response.Read(b)
	d.left.Add(-int64(n))
	return n, err
}

func (d *download) Close() error {
	d.once.Do(func() {
		if d.left.Load() == 0 && d.Response.Close() == nil {
			d.server.give(d.session, nil)
		} else {
			d.session.drop()
		}
	})
	return nil
}

func (f *ftpServer) Get(of env.Object, from, _ int64) (io.ReadCloser, error) {
	d := &download{server: f}
	d.left.Store(of.Size - from)
	return body{f.caller, d}, f.with([]string{of.Key}, func(s *session) (err error) {
		d.session = s
		d.Response, err = s.RetrFrom("/"+of.Key, uint64(from))
		return err
	})
}

// storing is a file on its way to the server.
type storing struct {
	caller
	session *session
	pipe    *io.PipeWriter
	result  func() error
}

func (f *ftpServer) Put(key string) (io.WriteCloser, error) {
	w := &storing{caller: f.caller}
	return w, f.with([]string{key}, func(s *session) error {
		from, to := io.Pipe()
		done := make(chan error, 1)
		go func() {
			err := s.Stor("/"+key, from)
			from.CloseWithError(cmp.Or(err, io.ErrClosedPipe))
			done <- err
		}()
		w.session, w.pipe, w.result = s, to, sync.OnceValue(func() error {
			err := <-done
			f.give(s, err)
			return err
		})
		_, err := to.Write(nil) // which returns once the server has taken the file, or has refused it
		return err
	})
}

func (w *storing) Write(b []byte) (n int, err error) {
	err = w.call(func(ctx context.Context) (err error) {
		defer context.AfterFunc(ctx, w.session.drop)()
		n, err = w.pipe.Write(b)
		return err
	})
	return n, err
}

func (w *storing) Close() error {
	return w.call(func(context.Context) error { return errors.Join(w.pipe.Close(), w.result()) })
}

func (f *ftpServer) Mkdir(key string) error {
	return f.do(func(s *session) error { return s.MakeDir("/" + key) }, key)
}

func (f *ftpServer) Rename(from, to string) error {
	return f.do(func(s *session) error { return s.Rename("/"+from, "/"+to) }, from, to)
}

func (f *ftpServer) Remove(key string, onlyFile bool) error {
	return f.do(func(s *session) error {
		if err := s.Delete("/" + key); onlyFile || !refused(err) {
			return err
		}
		return s.RemoveDir("/" + key)
	}, key)
}
