// Package gateway serves Hadoop's own protocols, RPC with data transfer and WebHDFS, by translating them onto
// Howdah's client. The command and a worker start it. It is not for use outside Howdah.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/real"
)

const (
	// maxConnections bounds those of each protocol. More wait.
	maxConnections = 4096
	// greetingTimeout is how long a client has to say what it wants, and idleTimeout to say what it wants next.
	greetingTimeout = 30 * time.Second
	idleTimeout     = 2 * time.Minute
)

// Options say what to serve, and to whom.
type Options struct {
	// HDFS and WebHDFS are where to listen. One that is empty or "none" is off, and one without a host is on loopback.
	HDFS, WebHDFS string
	// TrustUserNames serves anyone, as the user that they claim to be.
	TrustUserNames bool
	// Allow lists the networks whose every user is served as the owner is, separated by commas.
	Allow string
	// Advertise is the host, with or without a port, by which clients reach it, if that is not where their connections arrive.
	Advertise string
	// Names are further hosts by which it is known.
	Names []string
	// Worker says that other workers have gateways too, which are then given as the places of their blocks.
	Worker bool
}

func off(address string) bool { return address == "" || strings.EqualFold(address, "none") }

// Off reports whether they ask for nothing.
func (o Options) Off() bool { return off(o.HDFS) && off(o.WebHDFS) }

// Backend is the cluster, through a client that belongs to a domain.
type Backend struct {
	Domain   *real.Domain
	Env      *env.Env
	Client   *client.Client
	Settings *config.Settings
	// User is the credential's, and Superuser the cluster's.
	User, Superuser string
	Log             *slog.Logger
}

// Gateway is one that runs.
type Gateway struct {
	// HDFS and WebHDFS are where it listens, or empty.
	HDFS, WebHDFS string

	backend Backend
	options Options
	allowed []netip.Prefix
	methods map[string]method
	webOps  map[string]webOp
	ctx     context.Context
	stop    context.CancelFunc
	closers []func() error
	serving sync.WaitGroup
	writers // the domain's
}

// Serve starts one. It makes no call to the cluster yet.
func Serve(backend Backend, options Options) (g *Gateway, err error) {
	if options.TrustUserNames && backend.User != backend.Superuser {
		return nil, fmt.Errorf("only the superuser's gateway can trust user names, and this credential is %s's", backend.User)
	}
	g = &Gateway{backend: backend, options: options, methods: methods(), webOps: webOps(), writers: newWriters()}
	if g.allowed, err = parseNetworks(options.Allow); err != nil {
		return nil, err
	}
	g.ctx, g.stop = context.WithCancel(context.Background())
	if g.HDFS, err = g.listen(options.HDFS, g.accept); err == nil {
		g.WebHDFS, err = g.listen(options.WebHDFS, g.serveWeb)
	}
	if err != nil {
		g.Close()
		return nil, err
	}
	g.serving.Go(func() { _ = g.run(g.forgetSilentWriters) }) // it ends only with the gateway
	return g, nil
}

func (g *Gateway) listen(address string, serve func(net.Listener)) (at string, err error) {
	if off(address) {
		return "", nil
	}
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	g.closers = append(g.closers, listener.Close)
	g.serving.Go(func() { serve(netutil.LimitListener(listener, maxConnections)) })
	return listener.Addr().String(), nil
}

func (g *Gateway) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			g.backend.Log.Warn("cannot take a connection", "error", err)
			time.Sleep(time.Second)
			continue
		}
		g.serving.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(g.ctx, func() { _ = conn.Close() })() // which its reader notices
			if err := g.converse(conn); err != nil && !hungUp(err) && g.ctx.Err() == nil {
				g.backend.Log.Warn("ends a connection", "from", conn.RemoteAddr().String(), "error", err)
			}
		})
	}
}

func (g *Gateway) serveWeb(listener net.Listener) {
	server := &http.Server{
		Handler: http.HandlerFunc(g.answerWeb), ReadHeaderTimeout: greetingTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxWebHeader,
		ErrorLog: log.New(io.Discard, "", 0), BaseContext: func(net.Listener) context.Context { return g.ctx },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, visitorKey{}, g.meet(conn))
		},
	}
	_ = server.Serve(listener) // it ends only with the listener
	_ = server.Close()
}

// URLs returns those of the file systems that it serves.
func (g *Gateway) URLs() (urls []string) {
	if g.HDFS != "" {
		urls = append(urls, "hdfs://"+g.HDFS)
	}
	if g.WebHDFS != "" {
		urls = append(urls, "webhdfs://"+g.WebHDFS)
	}
	return urls
}

// run runs a task of the domain, which the gateway's end cancels.
func (g *Gateway) run(task func() error) error { return g.backend.Domain.Run(g.ctx, task) }

// Close stops it. The files that are being written through it are closed with what they have been sent.
func (g *Gateway) Close() {
	g.stop()
	for _, stop := range g.closers {
		_ = stop() // nothing is lost with a listener
	}
	g.serving.Wait()
}
