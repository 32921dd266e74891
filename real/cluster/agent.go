package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/health"
)

// The agent is a daemon of every real node. It keeps the charter, and answers the operator.
const agent = "agent"

const (
	// gossipEvery is how often a node compares its charter with a master's, and drops the connections that it must.
	gossipEvery = 10 * time.Second
	callTimeout = 4 * time.Second
)

// document carries a value as JSON. The agent's calls are few, and their replies are also what commands print.
type document[T any] struct {
	Value   T
	encoded []byte
}

func (d *document[T]) SizeVT() int {
	if d.encoded == nil {
		d.encoded, _ = json.Marshal(d.Value) // they are all plain data
	}
	return len(d.encoded)
}

func (d *document[T]) MarshalToSizedBufferVT(b []byte) (int, error) { return copy(b, d.encoded), nil }
func (d *document[T]) UnmarshalVT(b []byte) error                   { return json.Unmarshal(b, &d.Value) }

// news is the revision that one side has, with the whole charter if the other may want it.
type news struct {
	Revision uint64
	Partial  bool
	Signed   []byte
}

var (
	askHealth = rpc.NewMethod[rpc.Empty, document[health.Node]]("Health", env.Node|env.User)
	exchange  = rpc.NewMethod[document[news], document[news]]("Charter", env.Node|env.User)
	restart   = rpc.NewMethod[rpc.Empty, rpc.Empty]("Restart", env.User)
	examine   = rpc.NewMethod[document[[]env.Peer], document[examination]]("Examine", env.User)
	inspect   = rpc.NewMethod[document[bool], document[Insides]]("Inspect", env.User)
)

// errRestart ends a node that is to start again at once.
var errRestart = errors.New("restarting")

func (r *running) serveAgent(e *env.Env) error {
	server := rpc.NewServer(e, agent)
	askHealth.Handle(server, func(caller env.Principal, _ *rpc.Empty) (*document[health.Node], error) {
		if caller.Kind&env.Node == 0 && r.superuser(caller) != nil {
			return nil, r.superuser(caller)
		}
		reply := &document[health.Node]{}
		e.Compute(time.Millisecond, func() { reply.Value = *r.health() })
		if caller.Kind&env.Node != 0 && caller.Name != r.config.Self.Name {
			reply.Value.Pages = ""
		}
		return reply, nil
	})
	exchange.HandleDeed(server, func(deed *env.Deed, theirs *document[news]) (*document[news], error) {
		if deed.Caller.Kind&env.Node == 0 {
			if deed.Subjects = []string{fmt.Sprint("revision ", theirs.Value.Revision)}; r.superuser(deed.Caller) != nil {
				return nil, r.superuser(deed.Caller)
			}
		}
		err := r.adopt(e, theirs.Value.Signed)
		return &document[news]{Value: r.newsFor(theirs.Value)}, err
	})
	restart.HandleDeed(server, func(deed *env.Deed, _ *rpc.Empty) (*rpc.Empty, error) {
		if deed.Subjects = []string{r.config.Self.Name}; r.superuser(deed.Caller) != nil {
			return nil, r.superuser(deed.Caller)
		}
		r.stop(errRestart)
		return &rpc.Empty{}, nil
	})
	examine.Handle(server, func(caller env.Principal, peers *document[[]env.Peer]) (reply *document[examination], err error) {
		if err = r.superuser(caller); err == nil {
			e.Compute(time.Second, func() { reply = &document[examination]{Value: r.examine(peers.Value)} })
		}
		return reply, err
	})
	if r.rig != nil {
		inspect.Handle(server, func(caller env.Principal, collect *document[bool]) (reply *document[Insides], err error) {
			if err = r.superuser(caller); err == nil {
				e.Compute(time.Millisecond, func() { reply = &document[Insides]{Value: r.insides(collect.Value)} })
			}
			return reply, err
		})
	}
	e.Spawn("gossip", func() { r.gossip(e) })
	return server.Serve()
}

func (r *running) superuser(caller env.Principal) error {
	if caller.Kind != env.User || caller.User != r.config.Superuser {
		return status.Denied.Errorf("Access denied for %s. Only %s may do this", caller, r.config.Superuser)
	}
	return nil
}

func (r *running) newsFor(theirs news) news {
	p := r.papers.Load()
	own := news{Revision: p.charter.Revision, Partial: p.charter.Partial}
	if !own.Partial && p.charter.supersedes(&charter{Revision: theirs.Revision, Partial: theirs.Partial}) {
		own.Signed = p.signed
	}
	return own
}

// adopt stores a charter, if it is a later one, and then follows it as far as it can without a restart. Blocks.
func (r *running) adopt(e *env.Env, signed []byte) (err error) {
	if signed == nil {
		return nil
	}
	e.Compute(time.Millisecond, func() {
		r.adopting.Lock()
		defer r.adopting.Unlock()
		var later *papers
		old := r.papers.Load()
		if later, err = old.with(signed); err != nil || later == old || later.charter.Partial {
			return
		} else if err = writeFile(filepath.Join(r.folder.Dir, charterFile), signed); err != nil {
			return
		}
		r.papers.Store(later)
		r.machine.Become(later.id)
		if later.charter.Revision > old.charter.Revision {
			r.log.Info("has a new description of the cluster", "revision", later.charter.Revision, "restart-needed", r.stale())
			r.machine.Endpoint().Rescreen()
		}
		if later.self() == nil {
			r.stop(fmt.Errorf("%s has been removed from the cluster", r.config.Self.Name))
		}
	})
	return err
}

// gossip restarts a node that finds at first that it has missed a change, or later that its address is gone.
func (r *running) gossip(e *env.Env) {
	client, heard := rpc.NewClient(e, agent), false
	for pause := time.Second; ; {
		if masters := r.otherMasters(); len(masters) > 0 {
			master := masters[e.Rand.IntN(len(masters))]
			reply, err := exchange.Call(client, master, &document[news]{Value: r.newsFor(news{Revision: ^uint64(0)})}, callTimeout)
			if own := r.newsFor(reply.Value); err == nil && own.Signed != nil {
				_, _ = exchange.Call(client, master, &document[news]{Value: own}, callTimeout) // it will be tried again
			}
			if err == nil && r.adopt(e, reply.Value.Signed) == nil && !heard {
				if heard, pause = true, gossipEvery; r.stale() && reply.Value.Signed != nil {
					r.stop(errRestart)
				}
			}
		}
		e.Compute(time.Millisecond, func() {
			if r.machine.Endpoint().Rescreen(); r.moved() {
				r.stop(errRestart)
			}
		})
		if e.Sleep(e.Jitter(pause)) != nil {
			return
		}
	}
}

func (r *running) otherMasters() (others []env.Peer) {
	for _, master := range r.papers.Load().charter.masters().Present() {
		if master.Name != r.config.Self.Name {
			others = append(others, master)
		}
	}
	return others
}

// awaitFounding returns once a master that has never had data knows whether the cluster is new, and
// if so formats it. To format after the others have elected a leader would undo this master's promises, if it
// made any. So it must hear from each of them that it has never voted.
func (r *running) awaitFounding(ctx context.Context) error {
	dir := r.folder.Dir
	if exists(filepath.Join(dir, foundedFile)) || exists(filepath.Join(dir, string(node.NameNode), "log")) {
		return nil
	}
	r.founding.Store(true)
	domain, e := r.machine.NewDomain("founder", dir)
	client, others, used := rpc.NewClient(e, agent), r.otherMasters(), false
	if len(others) > 0 {
		r.log.Info("has no data, and asks the other masters whether the cluster is new")
	}
	ask := func(i int) error {
		reply, err := askHealth.Call(client, others[i], &rpc.Empty{}, time.Second)
		for _, role := range node.Groups(r.config.Settings) {
			view := reply.Value.Groups[role]
			if used = used || view.Term > 1; err == nil && !reply.Value.Founding && !view.Running {
				err = status.Retry
			}
		}
		return err
	}
	if err := domain.Run(ctx, func() error {
		for {
			missing := 0
			_ = e.Parallel("ask", len(others), len(others), func(i int) error { // each counts for itself
				if ask(i) != nil {
					missing++
				}
				return nil
			})
			if err := e.Canceled(); missing == 0 || used || err != nil {
				return err
			} else if err := e.Sleep(100 * time.Millisecond); err != nil {
				return err
			}
		}
	}); err != nil {
		return context.Cause(ctx)
	} else if used {
		return markFounded(dir, r.config.Settings)
	}
	r.log.Info("founds a new cluster")
	return formatMaster(dir, r.papers.Load().charter, r.config.Self.Name, node.Groups(r.config.Settings), node.Format)
}
