package consensus

import (
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
)

// stuckElections is how many election timeouts a leader may wait for its disk before it lets
// another member take over.
const stuckElections = 10

// election keeps raft's time. Raft draws its own election timeout from crypto/rand, which would
// not replay, so only a leader is ticked; the others campaign from a timer drawn through env.
type election struct {
	next      env.Instant // when the timer is due
	heard     env.Instant // the last word from a leader, or the last vote granted
	diskBusy  bool
	diskSince env.Instant
}

func (el *election) start(n *Node) {
	el.heard = n.env.Now().Add(-n.config.Settings.ElectionTimeout)
	if el.next = n.env.Now(); len(n.config.Masters.Present()) > 1 {
		el.next = el.next.Add(el.spread(n))
	}
}

// spread keeps members from campaigning at the same moment.
func (el *election) spread(n *Node) time.Duration {
	return time.Duration(n.env.Rand.Int64N(int64(n.config.Settings.ElectionTimeout / 2)))
}

func (el *election) silent(n *Node) bool {
	return n.env.Since(el.heard) >= n.config.Settings.ElectionTimeout
}

func (el *election) runTimer(n *Node) {
	now, timeout := n.env.Now(), n.config.Settings.ElectionTimeout
	switch {
	case now < el.next:
	case n.raft.BasicStatus().RaftState == raft.StateLeader:
		el.next, el.heard = now.Add(timeout/ticksPerElection), now
		if el.diskBusy && now.Sub(el.diskSince) > stuckElections*timeout {
			n.env.Probe.Hit(probe.LeaderDiskStuck)
			return
		}
		n.raft.Tick()
		n.promoteLearners()
	case el.silent(n):
		el.next = now.Add(timeout/2 + el.spread(n))
		check(n.raft.ForgetLeader())
		if !el.diskBusy { // a vote is being synced, or a new one would only queue behind it
			check(n.raft.Campaign())
		}
		n.announce()
	default:
		el.next = el.heard.Add(timeout + el.spread(n))
	}
}

// receive steps a peer's message.
func (el *election) receive(n *Node, m *raftpb.Message) {
	// Raft ignores candidates while it remembers a leader, and without ticks it would never forget.
	if t := m.GetType(); (t == raftpb.MsgPreVote || t == raftpb.MsgVote) && el.silent(n) {
		check(n.raft.ForgetLeader())
	}
	n.step(m)
	state := n.raft.BasicStatus()
	// A leader that has restarted sends other messages too, and they are no sign that it leads.
	t := m.GetType()
	led := state.Lead == m.GetFrom() && (t == raftpb.MsgHeartbeat || t == raftpb.MsgApp || t == raftpb.MsgSnap)
	if led || t == raftpb.MsgVote && state.GetVote() == m.GetFrom() {
		el.heard = n.env.Now()
	}
}
