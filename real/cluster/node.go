package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/health"
	"github.com/howdah/howdah/real/web"
	"github.com/howdah/howdah/transport"
)

// NodeOptions say how to run a node.
type NodeOptions struct {
	Folder
	// Address, if set, is where others reach a worker, in place of what the charter says.
	Address string
	// Log, if set, names the file that takes the log and all that the node prints.
	Log string
	// Out is told the pages' address, and Err takes the log.
	Out, Err io.Writer
}

// running is a node that runs.
type running struct {
	folder  Folder
	config  node.Config
	footing string
	log     *slog.Logger
	machine *real.Machine
	rig     *real.Rig
	metrics *health.Metrics
	audit   *health.Audit // may be nil
	stop    context.CancelCauseFunc
	// fixed is the part of its health that does not change. Its address was found, if finds is set.
	fixed health.Node
	finds bool

	papers   atomic.Pointer[papers]
	adopting sync.Mutex
	daemons  atomic.Pointer[node.Daemons]
	founding atomic.Bool
	pages    atomic.Pointer[string]
}

// lockedUntilExit keeps the collector from closing a node's lock, since its daemons run until the process exits.
var lockedUntilExit []*os.File

// RunNode runs a node until ctx ends or a daemon fails. The caller must then exit. When the operator
// asks for a restart, the process starts again in place.
func RunNode(ctx context.Context, options NodeOptions) error {
	if err := real.ActAsInit(); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &running{stop: stop, metrics: health.NewMetrics()}
	if err := r.prepare(ctx, options); err != nil {
		return err
	}
	stopGateway, err := r.serveGateway()
	var pages *web.Server
	if err == nil {
		pages, err = r.servePages(options.Out)
	}
	if err == nil {
		r.machine.Daemon(agent, r.serveAgent)
		err = r.serve(ctx)
		pages.Close()
	}
	stopGateway()
	// The network goes first, or the tasks that are ended next would be reported as having failed.
	_ = r.machine.Close() // its peers find out in any case
	if real.EndChildren(); r.audit != nil {
		r.audit.Flush()
	}
	if errors.Is(err, errRestart) {
		return real.Restart()
	}
	return err
}

func (r *running) serve(ctx context.Context) (err error) {
	master := slices.Contains(r.config.Roles, node.NameNode)
	if master && r.papers.Load().charter.Deployed {
		err = r.awaitFounding(ctx)
	}
	if master && err == nil {
		err = r.foundNamespaces()
	}
	if err == nil {
		r.daemons.Store(node.Start(r.machine, r.config))
		r.founding.Store(false)
		select {
		case err = <-r.machine.Failed():
			return err
		case <-ctx.Done():
		}
	}
	if ctx.Err() == nil {
		return err
	}
	r.log.Info("stops", "cause", context.Cause(ctx))
	if master && r.daemons.Load() != nil {
		r.handOver()
	}
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (r *running) handOver() {
	domain, e := r.machine.NewDomain("stopping", r.folder.Dir)
	roles, own := r.health().Leads(), r.papers.Load().self()
	self := env.Peer{Name: own.Name, Address: loopback(r.machine.Address())}
	_ = domain.Run(context.Background(), func() error { // if it fails, the others hold an election
		return e.Parallel("hand-over", len(roles), len(roles), func(i int) error {
			_, err := consensus.HandOver.Call(rpc.NewClient(e, string(roles[i])), self, &rpc.Empty{}, r.config.Settings.ElectionTimeout)
			return err
		})
	})
}

// loopback returns how a host reaches what listens there.
func loopback(listening string) string {
	if name, port, err := net.SplitHostPort(listening); err == nil && (name == "" || net.ParseIP(name).IsUnspecified()) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return listening
}

// prepare does all that can fail for a bad folder, and opens the node's socket.
func (r *running) prepare(ctx context.Context, options NodeOptions) (err error) {
	r.folder = options.Folder
	if r.folder.Dir, err = filepath.Abs(options.Dir); err != nil {
		return err
	}
	p, err := r.folder.papers()
	if err != nil {
		return err
	}
	r.papers.Store(p)
	if r.config, err = p.charter.resolve(p.self()); err != nil {
		return err
	} else if expires := p.id.Expires(); time.Now().After(expires) {
		return fmt.Errorf("the node's certificate expired on %s; run cluster renew, and copy its new %s here", expires.Format(time.DateOnly), identityFile)
	} else if err := os.MkdirAll(r.folder.Dir, 0o700); err != nil {
		return err
	}
	locked, err := lock(r.folder.Dir)
	if err != nil {
		return err
	}
	lockedUntilExit = append(lockedUntilExit, locked)
	r.footing, r.log = p.charter.footing(r.config.Self.Name), r.newLog(options)
	if err := cmp.Or(r.guardFolder(), r.findAddress(options.Address)); err != nil {
		return err
	} else if r.rig, err = real.JoinRig(); err != nil {
		return err
	}
	settings := r.config.Settings
	machine := real.Options{
		Dir: r.folder.Dir, Identity: p.id, Address: cmp.Or(p.self().Listen, p.self().Address), Log: r.log, Lanes: Lanes(settings), Rig: r.rig,
		Screen: r.screen, Revision: func() uint64 { return r.papers.Load().charter.Revision }, Witness: r.witness, Hit: r.metrics.Hit,
	}
	if settings.Audit {
		r.audit = health.NewAudit(&health.LogFile{Name: filepath.Join(r.folder.Dir, auditFile), Size: settings.LogSize, Count: settings.LogFiles}, r.log)
	}
	r.fixed = health.Node{Name: r.config.Self.Name, Address: r.config.Self.Address, Rack: string(r.config.Rack), Roles: r.config.Daemons(), Started: time.Now()}
	if machine.Separation, err = r.prepareWorker(ctx); err != nil {
		return err
	}
	r.log.Info("starts", "node", r.config.Self.Name, "address", r.config.Self.Address, "pid", os.Getpid(), "revision", p.charter.Revision)
	r.machine, err = real.NewMachine(machine)
	return err
}

func (r *running) newLog(options NodeOptions) *slog.Logger {
	to, settings := options.Err, r.config.Settings
	if options.Log != "" {
		to = &health.LogFile{Name: options.Log, Size: settings.LogSize, Count: settings.LogFiles, Standard: true}
	}
	if settings.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(to, nil))
	}
	return slog.New(slog.NewTextHandler(to, nil))
}

func (r *running) witness(daemon string, deed *env.Deed) {
	if r.metrics.Witness(daemon, deed); r.audit != nil {
		r.audit.Witness(daemon, deed)
	}
}

// screen also refuses the credential of a job that is over, which only a master can know.
func (r *running) screen(p env.Principal, revision uint64) error {
	err := r.papers.Load().charter.screen(p, revision)
	if d := r.daemons.Load(); err == nil && p.Kind == env.Job && d != nil {
		r.machine.In(string(node.JobTracker), func() {
			if d.JobTracker != nil && d.JobTracker.Ended(p.Name) {
				err = fmt.Errorf("%s is over", p.Name)
			}
		})
	}
	return err
}

func (r *running) stale() bool {
	return r.papers.Load().charter.footing(r.config.Self.Name) != r.footing
}

func (r *running) health() *health.Node {
	n := r.fixed
	n.Revision, n.Stale, n.Founding = r.papers.Load().charter.Revision, r.stale(), r.founding.Load()
	if pages := r.pages.Load(); pages != nil {
		n.Pages = *pages
	}
	n.Look(r.machine, r.daemons.Load())
	return &n
}

func (r *running) servePages(out io.Writer) (*web.Server, error) {
	settings, p := r.config.Settings, r.papers.Load()
	site := web.Site{Node: r.health, Token: web.Token(p.id.Secret("pages")), MetricsToken: p.charter.MetricsToken}
	site.Removed = func() []string { return r.papers.Load().charter.Removed }
	if slices.Contains(r.config.Roles, node.NameNode) {
		site.Leaders = health.NewLeaders(r.machine, r.config.Masters, settings.Mounts, r.config.Superuser)
	}
	site.Masters, site.Metrics = r.config.Masters.Present(), r.metrics.Handler(r.health, site.Leaders)
	server, err := site.Serve(settings.WebAddress, settings.MetricsAddress)
	if err == nil && server.URL != "" {
		r.pages.Store(&server.URL)
		fmt.Fprintf(out, "The pages of %s are at %s\n", r.config.Self.Name, server.URL)
	}
	return server, err
}

// Lanes returns those that the settings ask for besides QUIC.
func Lanes(settings *config.Settings) transport.Lanes {
	return transport.Lanes{NoUnix: settings.SameHost != "unix", ServeTCP: settings.Bulk == "tcp"}
}

// Health asks the node that runs in a folder on this host.
func (f Folder) Health(ctx context.Context) (*health.Node, error) {
	p, err := f.papers()
	if err != nil {
		return nil, err
	}
	machine, err := real.NewMachine(real.Options{Identity: p.id})
	if err != nil {
		return nil, err
	}
	defer machine.Close()
	var reply *document[health.Node]
	domain, e := machine.NewDomain("client", f.Dir)
	err = domain.Run(ctx, func() (err error) {
		self := env.Peer{Name: p.self().Name, Address: loopback(cmp.Or(p.self().Listen, p.self().Address))}
		reply, err = askHealth.Call(rpc.NewClient(e, agent), self, &rpc.Empty{}, callTimeout)
		return err
	})
	return &reply.Value, err
}
