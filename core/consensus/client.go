package consensus

import (
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/topology"
)

const (
	noLeader   = -1
	firstPause = 10 * time.Millisecond
	// maxOpen bounds a client's calls under way. More would only wait at the leader, time out there, and be sent again.
	maxOpen = 256
)

// Client calls a group's leader, wherever it is. Any tasks of its domain may use it at once.
type Client struct {
	*caller
	user  string
	fence uint64
}

// caller is what the views of one client share.
type caller struct {
	env      *env.Env
	service  string
	rpc      *rpc.Client
	masters  topology.Masters
	settings *config.Settings

	id       uint64
	turns    rpc.Turns
	lastCall uint64
	open     []uint64 // unfinished calls, in order

	leader      int
	index       uint64 // applied by a leader at heard
	heard       env.Instant
	locating    []bool // by position: a locate call is out
	located     env.Signal
	unreachable error            // why a member last could not be asked
	refusals    map[string]error // by the members whose last word was one
}

// NewClient returns a client of the given service.
func NewClient(e *env.Env, service string, masters topology.Masters, settings *config.Settings) *Client {
	if masters = masters.Present(); len(masters) > 2 && e.Probe.Rare(probe.RareMasterUnknown) {
		masters = masters[1:]
	}
	return &Client{caller: newCaller(e, service, rpc.NewClient(e, service), masters, settings)}
}

func newCaller(e *env.Env, service string, calls *rpc.Client, masters topology.Masters, settings *config.Settings) *caller {
	return &caller{
		env: e, service: service, rpc: calls, masters: masters, settings: settings,
		id: e.Rand.Uint64(), turns: rpc.Turns{Free: maxOpen}, leader: noLeader, locating: make([]bool, len(masters)), refusals: map[string]error{},
	}
}

// OnBehalf returns a view of the client through which a master, or with no term the superuser, acts for a user. The term is the
// one in which the master leads its own group. Once a command of a later term has been applied,
// this view's commands fail with status.Fenced.
func (c *Client) OnBehalf(user string, term uint64) *Client { return &Client{c.caller, user, term} }

// Apart returns a client that shares this one's streams, and has results and leases of its own.
func (c *Client) Apart() *Client {
	other := newCaller(c.env, c.service, c.rpc, slices.Clone(c.masters), c.settings)
	other.leader, other.index, other.heard = c.leader, c.index, c.heard
	return &Client{other, c.user, c.fence}
}

// Call repeats the call, which takes effect at most once, until it has an answer. It fails with
// status.Unavailable after ipc.client.failover.timeout. Blocks.
func (m Method[Q, R]) Call(c *Client, request Q) (R, error) {
	reply := m.inner.NewReply()
	body, err := c.call(m.outer, rpc.Encode(request))
	if err != nil {
		return reply, err
	}
	return reply, rpc.Decode(body, reply)
}

func (c *Client) call(method rpc.Method[*Request, *Reply], body []byte) ([]byte, error) {
	deadline := c.env.Now().Add(c.settings.FailoverTimeout)
	if err := c.turns.Take(c.env); err != nil {
		return nil, err
	}
	defer c.turns.Give()
	c.lastCall++
	origin := &Origin{Client: c.id, Call: c.lastCall, User: c.user, Fence: c.fence}
	c.open = append(c.open, origin.Call)
	defer func() {
		i, _ := slices.BinarySearch(c.open, origin.Call)
		c.open = slices.Delete(c.open, i, i+1)
	}()
	if c.env.Since(c.heard) > c.settings.SessionLife/4 {
		c.leader = noLeader // the index is too old to vouch for a new call
	}
	patience, pause := c.settings.ElectionTimeout, firstPause
	for {
		err := c.findLeader(min(deadline.Sub(c.env.Now()), patience))
		if leader := c.leader; err == nil {
			if origin.Lowest = c.open[0]; origin.Since == 0 {
				origin.Since = c.index
			}
			var reply *Reply
			if reply, err = method.Call(c.rpc, c.masters[leader], &Request{Origin: origin, Body: body}, patience); err == nil {
				c.index, c.heard = max(c.index, reply.Index), c.env.Now()
				return reply.Body, nil
			}
			switch code := status.Of(err); {
			case errors.Is(err, env.ErrTimeout):
				patience = min(2*patience, 16*c.settings.ElectionTimeout) // the leader may only be slow
				fallthrough
			case code == status.NotLeader, errors.Is(err, env.ErrBroken):
				if c.leader == leader {
					c.leader = noLeader
				}
			case code != status.Retry:
				return nil, err
			}
		}
		if errors.Is(err, env.ErrCanceled) {
			return nil, err
		}
		if 2*len(c.refusals) > len(c.masters) && c.leader == noLeader {
			return nil, c.refused(origin.Since != 0)
		}
		if c.env.Now() >= deadline {
			return nil, c.giveUp(err)
		}
		if err := c.env.Sleep(c.env.Jitter(pause)); err != nil {
			return nil, err
		}
		pause = min(2*pause, c.settings.ElectionTimeout/4)
	}
}

// refused cannot say that a call had no effect once it has been sent.
func (c *Client) refused(sent bool) error {
	code := status.Denied
	if sent {
		code = status.Unavailable
	}
	return code.Errorf("the credential is not accepted: %v", c.refusals[env.SortedKeys(c.refusals)[0]])
}

func (c *Client) giveUp(last error) error {
	if status.Of(last) == status.Retry {
		return status.Unavailable.Errorf("%v (gave up after %v)", last, c.settings.FailoverTimeout)
	}
	if c.unreachable != nil {
		return status.Unavailable.Errorf("no leading %s answered within %v (%v)", c.service, c.settings.FailoverTimeout, c.unreachable)
	}
	return status.Unavailable.Errorf("no leading %s answered within %v", c.service, c.settings.FailoverTimeout)
}

// findLeader asks all members at once, so that a dead one costs no time. Blocks.
func (c *caller) findLeader(timeout time.Duration) error {
	if c.leader != noLeader {
		return nil
	}
	known := &Roster{}
	for position, master := range c.masters {
		if known.Names, known.Addresses = append(known.Names, master.Name), append(known.Addresses, master.Address); c.locating[position] {
			continue
		}
		c.locating[position] = true
		c.env.Spawn("locate", func() {
			reply, err := locate.Call(c.rpc, master, known, rpc.DialTimeout+c.settings.ElectionTimeout)
			if c.locating[position] = false; len(reply.Names) > 0 {
				c.learn(reply)
			} else if err == nil && (c.leader == noLeader || reply.Index > c.index) {
				c.leader, c.index, c.heard = position, max(c.index, reply.Index), c.env.Now()
			}
			if delete(c.refusals, master.Name); errors.Is(err, env.ErrRefused) {
				c.refusals[master.Name] = err
			} else if errors.Is(err, env.ErrBroken) {
				c.unreachable = err
			}
			c.located.Notify()
		})
	}
	err := c.env.Await(&c.located, timeout, func() bool { return c.leader != noLeader || slices.Contains(c.locating, false) })
	if err == nil && c.leader == noLeader {
		return status.NotLeader
	}
	return err
}

func (c *caller) learn(news *Roster) {
	for i, name := range news.Names {
		if i < len(news.Addresses) && !slices.Contains(c.masters, env.Peer{Name: name, Address: news.Addresses[i]}) {
			c.masters, c.locating = append(c.masters, env.Peer{Name: name, Address: news.Addresses[i]}), append(c.locating, false)
		}
	}
}
