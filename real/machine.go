package real

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"log/slog"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/transport"
)

// Options configure a Machine.
type Options struct {
	// Dir holds the folders of the machine's daemons.
	Dir string
	// Identity is who the machine is on the network. Without one it has no network.
	Identity *transport.Identity
	// Address is where the machine serves. Without one it only dials.
	Address string
	Lanes   transport.Lanes
	Log     *slog.Logger
	// Clock defaults to the operating system's.
	Clock clock.Clock
}

// Machine is what the domains of one process share. It implements env.Host.
type Machine struct {
	options  Options
	endpoint *transport.Endpoint
	failed   chan error
	closed   context.Context
	close    context.CancelFunc
}

// NewMachine opens the machine's socket, if it has an identity.
func NewMachine(options Options) (*Machine, error) {
	if options.Clock == nil {
		options.Clock = clock.New()
	}
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	m := &Machine{options: options, failed: make(chan error, 1)}
	m.closed, m.close = context.WithCancel(context.Background())
	if options.Identity == nil {
		return m, nil
	}
	// quic-go would print advice on socket buffers over a command's output. docs/cluster.md gives it.
	if err := os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true"); err != nil {
		return nil, err
	}
	var err error
	m.endpoint, err = transport.NewEndpoint(options.Identity, options.Address, options.Lanes, options.Clock)
	return m, err
}

// Address returns where the machine serves.
func (m *Machine) Address() string { return m.endpoint.Address() }

// Close closes the machine's connections.
func (m *Machine) Close() error {
	if m.close(); m.endpoint == nil {
		return nil
	}
	return m.endpoint.Close()
}

// NewDomain returns a domain with no tasks, and its env, whose disk is the given directory.
func (m *Machine) NewDomain(name, dir string) (*Domain, *env.Env) {
	d := &Domain{clock: m.options.Clock, started: m.options.Clock.Now(), idle: make(chan *task), closed: m.closed.Done()}
	e := &env.Env{
		Clock: d, Tasks: d, Disk: disk{d, dir}, Network: noNetwork{}, Processes: processes{d, dir}, Commands: commands{d, dir}, Gauge: gauge{d},
		Authority: authority{m}, Rand: mathrand.New(secureSource{}), Log: m.options.Log.With("daemon", name), Probe: noProbe{},
	}
	if m.endpoint != nil {
		e.Network = m.endpoint.Network(d)
	}
	return d, e
}

// Daemon implements env.Host.
func (m *Machine) Daemon(name string, main func(*env.Env) error) {
	dir := filepath.Join(m.options.Dir, name)
	d, e := m.NewDomain(name, dir)
	d.Spawn("main", func() {
		err := os.MkdirAll(dir, 0o700)
		if err == nil {
			err = SyncDir(m.options.Dir)
		}
		if err == nil {
			err = main(e)
		}
		if err != nil {
			select {
			case m.failed <- &os.PathError{Op: name, Path: dir, Err: err}:
			default:
			}
		}
	})
}

// Failed yields the error of the first daemon that fails.
func (m *Machine) Failed() <-chan error { return m.failed }

type authority struct{ machine *Machine }

func (a authority) IssueJob(job, user string) (env.Credential, error) {
	options := a.machine.options
	if options.Identity == nil || options.Identity.Principal().Kind&env.Master == 0 {
		return nil, errors.New("only a master can issue credentials")
	}
	id, err := options.Identity.Issue(env.Principal{Kind: env.Job, Name: job, User: user}, options.Clock.Now())
	if err != nil {
		return nil, err
	}
	return id.PEM()
}

type secureSource struct{}

func (secureSource) Uint64() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // it never fails
	return binary.LittleEndian.Uint64(b[:])
}

type noProbe struct{}

func (noProbe) Hit(string)       {}
func (noProbe) Rare(string) bool { return false }

type noNetwork struct{}

var errNoNetwork = errors.New("this process has no credential, and so no network")

func (noNetwork) Listen(string) (env.Listener, error) { return nil, errNoNetwork }
func (noNetwork) Dial(env.Peer, string, env.Lane, time.Duration) (env.Stream, error) {
	return nil, errNoNetwork
}
