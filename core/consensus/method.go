package consensus

import (
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// Method describes a call that only a group's leader answers.
type Method[Q, R rpc.Message] struct {
	inner rpc.Method[Q, R]
	outer rpc.Method[*Request, *Reply]
}

// NewMethod declares a method, and who may call it.
func NewMethod[Q, R any, PQ rpc.Pointer[Q], PR rpc.Pointer[R]](name string, allow env.Kind) Method[PQ, PR] {
	return Method[PQ, PR]{rpc.NewMethod[Q, R, PQ, PR](name, allow), rpc.NewMethod[Request, Reply](name, allow)}
}

// Audited is a request that goes into the audit log.
type Audited interface {
	// Subjects returns what it is about.
	Subjects() []string
}

// Call is a handler's view of the call that it serves, or a leader's of its own work.
type Call struct {
	Caller env.Principal
	// Client and User are as in Context.
	Client, User string
	origin       *Origin
	reign        *reign
}

// Own returns a Call for commands that the leader makes by itself. They fail once the present
// reign is over. It may be called only while the member leads.
func (n *Node) Own() *Call { return &Call{reign: n.reign} }

// Own returns a Call for a command that the handler makes in the leader's name.
func (c *Call) Own() *Call { return &Call{reign: c.reign} }

// Barrier makes what the handler reads next linearizable. Blocks.
func (c *Call) Barrier() error { return c.reign.barrier() }

// Hold is the longest that a handler may keep a call waiting for news. A client takes a much longer
// silence for the leader's death.
func (n *Node) Hold() time.Duration { return n.config.Settings.ElectionTimeout / 2 }

// Handle makes the member answer the method while it leads.
func (m Method[Q, R]) Handle(n *Node, handle func(call *Call, request Q) (R, error)) {
	m.outer.HandleDeed(n.server, func(deed *env.Deed, wrapped *Request) (*Reply, error) {
		call, err := n.newCall(deed.Caller, wrapped.Origin)
		if err != nil {
			return nil, err
		}
		request := m.inner.NewRequest()
		if err := rpc.Decode(wrapped.Body, request); err != nil {
			return nil, err
		}
		if audited, ok := rpc.Message(request).(Audited); ok && n.env.Witness != nil {
			deed.User, deed.Subjects = call.User, audited.Subjects()
		}
		reply, err := handle(call, request)
		if n.env.Probe.Rare(probe.RareReplyLost) {
			return nil, status.NotLeader
		}
		if err != nil {
			return nil, err
		}
		return &Reply{Index: n.applied, Body: rpc.Encode(reply)}, nil
	})
}

func (n *Node) newCall(caller env.Principal, origin *Origin) (*Call, error) {
	switch {
	case !n.Leads():
		return nil, status.NotLeader
	case origin == nil:
		return nil, status.Invalid.Errorf("the call has no origin")
	case caller.Kind&env.Master != 0:
	case caller.Kind == env.User && caller.User == n.config.Superuser && origin.User != "" && origin.Fence == 0:
	case origin.User != "" || origin.Fence != 0:
		return nil, status.Denied.Errorf("%s may not act for another", caller)
	default:
		origin.User = caller.User
	}
	return &Call{caller, clientKey(caller.Name, origin), origin.User, origin, n.reign}, nil
}

// Define adds a command to the state machine, and returns the function that commits it and waits
// for its result. The name is stored in the log. Apply must be deterministic, must not block, and
// must change nothing if it fails. A handler commits at most one command under its client's Call.
func Define[Q, R any, PQ rpc.Pointer[Q], PR rpc.Pointer[R]](
	n *Node, name string, apply func(Context, PQ) (PR, error),
) func(*Call, PQ) (PR, error) {
	n.ops[name] = func(context Context, body []byte) (rpc.Message, error) {
		command := PQ(new(Q))
		if err := rpc.Decode(body, command); err != nil {
			return nil, err
		}
		return apply(context, command)
	}
	return func(call *Call, command PQ) (PR, error) {
		result, err := call.reign.commit(&Command{Op: name, Body: rpc.Encode(command), Origin: call.origin, Caller: call.Caller.Name})
		if err != nil {
			return nil, err
		}
		if err := status.Restore(result.Code, result.Text); err != nil {
			return nil, err
		}
		reply := PR(new(R))
		return reply, rpc.Decode(result.Body, reply)
	}
}

// Read turns a function of the replicated state into a linearizable handler.
func Read[Q, R rpc.Message](read func(user string, request Q) (R, error)) func(*Call, Q) (R, error) {
	return func(call *Call, request Q) (reply R, err error) {
		if err := call.Barrier(); err != nil {
			return reply, err
		}
		return read(call.User, request)
	}
}

// locate is sent to every member at once. Each holds it in case it is about to be elected, unless
// it can tell the client of a master that was added or moved after the client's credential was made.
var locate = rpc.NewMethod[Roster, Roster]("raft.Locate", env.Anyone)

func (n *Node) answerLocate(_ env.Principal, known *Roster) (*Roster, error) {
	news := &Roster{}
	for _, master := range n.config.Masters {
		if master.Name != "" && !n.Leads() && !known.has(master) {
			news.Names, news.Addresses = append(news.Names, master.Name), append(news.Addresses, master.Address)
		}
	}
	if len(news.Names) == 0 && n.env.Await(&n.crowned, n.Hold(), n.Leads) != nil {
		return nil, status.NotLeader
	}
	news.Index = n.applied
	return news, nil
}

func (r *Roster) has(master env.Peer) bool {
	for i, name := range r.Names[:min(len(r.Names), len(r.Addresses))] {
		if master == (env.Peer{Name: name, Address: r.Addresses[i]}) {
			return true
		}
	}
	return false
}
