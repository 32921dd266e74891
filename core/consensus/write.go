package consensus

import (
	"go.etcd.io/raft/v3/raftpb"

	"github.com/howdah/howdah/core/env"
)

// logWrite is work for the task that owns the log: raft's message, or the news of a snapshot taken here.
type logWrite struct {
	message *raftpb.Message
	taken   *takenSnapshot
}

// writeLog is group commit: whatever queued during one sync shares the next.
func (n *Node) writeLog() error {
	for {
		writes, err := n.writes.Take(n.env, env.Forever)
		for err == nil && len(writes) > 0 {
			n.election.diskBusy, n.election.diskSince = true, n.env.Now()
			done := 1
			switch w := writes[0]; {
			case w.taken != nil:
				err = n.compact(w.taken)
			case w.message.GetSnapshot() != nil:
				err = n.install(w.message)
			default:
				done, err = n.appendGroup(writes)
			}
			writes, n.election.diskBusy = writes[done:], false
		}
		if err != nil {
			return err
		}
	}
}

// appendGroup does the plain appends that the writes begin with, and returns how many there were.
func (n *Node) appendGroup(writes []logWrite) (int, error) {
	var (
		group    []*raftpb.Message
		entries  []*raftpb.Entry
		mustSync bool
	)
	for _, w := range writes {
		if w.message == nil || w.message.GetSnapshot() != nil {
			break
		}
		group = append(group, w.message)
		if more := w.message.GetEntries(); len(more) > 0 {
			for len(entries) > 0 && entries[len(entries)-1].GetIndex() >= more[0].GetIndex() {
				entries = entries[:len(entries)-1] // a new leader overwrote it before it was written
			}
			entries = append(entries, more...)
		}
		mustSync = n.noteHardState(w.message) || mustSync
	}
	// A new commit index alone can wait for the next write: the leader will tell it again.
	if mustSync || len(entries) > 0 {
		if err := n.log.append(entries); err != nil {
			return 0, err
		}
	}
	check(n.log.memory.Append(entries))
	for _, m := range group {
		n.route(m.GetResponses()...)
	}
	return len(group), nil
}

// noteHardState keeps the hard state that a message carries, and reports whether the term or the vote changed.
func (n *Node) noteHardState(m *raftpb.Message) bool {
	old := n.log.hard
	if m.GetTerm() == 0 {
		return false
	}
	n.log.hard = &raftpb.HardState{Term: new(m.GetTerm()), Vote: new(m.GetVote()), Commit: new(m.GetCommit())}
	return old.GetTerm() != m.GetTerm() || old.GetVote() != m.GetVote()
}
