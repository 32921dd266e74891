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
	"sync"
	"sync/atomic"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/real/store"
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

	// The rest may be nil.
	Screen transport.Screen
	// Revision goes into the certificates that the machine issues.
	Revision func() uint64
	// Witness hears of the calls that each daemon serves, and Hit of the probes that it hits. They must not block.
	Witness func(daemon string, deed *env.Deed)
	Hit     func(probe string)
	// Separation gives children users of their own.
	Separation *Separation
	Rig        *Rig
}

// Machine is what the domains of one process share. It implements env.Host.
type Machine struct {
	options  Options
	identity atomic.Pointer[transport.Identity]
	daemons  sync.Map // from name to *Domain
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
	m.identity.Store(options.Identity)
	m.endpoint, err = transport.NewEndpoint(options.Identity, transport.Options{
		Address: options.Address, Lanes: options.Lanes, Clock: options.Clock, Screen: options.Screen, Faults: options.Rig.faults(),
	})
	return m, err
}

// Endpoint returns the machine's socket and connections.
func (m *Machine) Endpoint() *transport.Endpoint { return m.endpoint }

// Identity returns who the machine is.
func (m *Machine) Identity() *transport.Identity { return m.identity.Load() }

// Become has the machine use a renewed certificate from now on.
func (m *Machine) Become(id *transport.Identity) {
	m.identity.Store(id)
	m.endpoint.Become(id)
}

// In calls look, which must not block, with a daemon's memory to itself. It does nothing if there is no such daemon.
func (m *Machine) In(daemon string, look func()) {
	if d, ok := m.daemons.Load(daemon); ok {
		_ = d.(*Domain).Run(context.Background(), func() error { // which cannot fail
			look()
			return nil
		})
	}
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
	d := &Domain{clock: m.options.Clock, started: m.options.Clock.Now(), idle: make(chan *task), closed: m.closed.Done(), rig: m.options.Rig}
	e := &env.Env{
		Clock: d, Tasks: d, Disk: disk{d, dir}, Network: noNetwork{}, Processes: processes{d, dir, m.options.Separation}, Commands: commands{d, dir}, Gauge: gauge{d},
		Stores:    store.New(d.Block),
		Authority: authority{m}, Rand: mathrand.New(secureSource{}), Log: m.options.Log.With("daemon", name), Probe: probe{m},
	}
	if witness := m.options.Witness; witness != nil {
		e.Witness = func(deed *env.Deed) { witness(name, deed) }
	}
	if m.options.Separation != nil {
		e.Disk = fencedDisk{disk{d, dir}, m.options.Separation}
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
	m.daemons.Store(name, d)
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
	options, own := a.machine.options, a.machine.Identity()
	if own == nil || own.Principal().Kind&env.Master == 0 {
		return nil, errors.New("only a master can issue credentials")
	}
	terms := transport.Terms{Now: options.Clock.Now()}
	if options.Revision != nil {
		terms.Revision = options.Revision()
	}
	id, err := own.Issue(env.Principal{Kind: env.Job, Name: job, User: user}, terms)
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

type probe struct{ machine *Machine }

func (p probe) Hit(name string) {
	if hit := p.machine.options.Hit; hit != nil {
		hit(name)
	}
	p.machine.options.Rig.hit(name)
}

func (probe) Rare(string) bool { return false }

type noNetwork struct{}

var errNoNetwork = errors.New("this process has no credential, and so no network")

func (noNetwork) Listen(string) (env.Listener, error) { return nil, errNoNetwork }
func (noNetwork) Dial(env.Peer, string, env.Lane, time.Duration) (env.Stream, error) {
	return nil, errNoNetwork
}
