package consensus

import (
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
	"google.golang.org/protobuf/proto"

	"github.com/howdah/howdah/core/probe"
)

// memberID is a raft id: a master's position counted from 1 in the low byte, and above it a
// generation, which is 0 for a founder and random for a master that has lost its log.
type memberID uint64

func newMemberID(position int, generation uint64) memberID {
	return memberID(generation<<8 | uint64(position+1))
}

func (id memberID) position() int { return int(id&0xff) - 1 }

// announce tells the peers that this member hears no leader, in case the leader does not know its id.
func (n *Node) announce() {
	for position := range n.outbox {
		if position != n.log.member.position() {
			n.post(position, &Envelope{From: uint64(n.log.member)})
		}
	}
}

// admit takes the next step towards giving an announced id its master's place: the old id goes,
// and the new one comes as a learner. Raft drops a change while another is pending; the
// announcement is repeated until it has had its effect.
func (n *Node) admit(id memberID) {
	switch old := n.memberAt(id.position()); {
	case !n.Leads() || old == id || n.retired>>id.position()&1 != 0:
	case old != 0:
		n.changeMembers(raftpb.ConfChangeRemoveNode, uint64(old))
	default:
		n.changeMembers(raftpb.ConfChangeAddLearnerNode, uint64(id))
	}
}

// memberAt returns the voter or learner at a position, or 0.
func (n *Node) memberAt(position int) memberID {
	for _, id := range slices.Concat(n.members.GetVoters(), n.members.GetLearners()) {
		if memberID(id).position() == position {
			return memberID(id)
		}
	}
	return 0
}

// promoteLearners gives a vote to each learner that is keeping up.
func (n *Node) promoteLearners() {
	if !n.Leads() || len(n.members.GetLearners()) == 0 {
		return
	}
	var ready []uint64
	n.raft.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
		if progress.IsLearner && progress.State == tracker.StateReplicate && progress.Match+keptEntries >= n.applied {
			ready = append(ready, id)
		}
	})
	if len(ready) > 0 {
		n.changeMembers(raftpb.ConfChangeAddNode, ready[0])
	}
}

func (n *Node) changeMembers(change raftpb.ConfChangeType, id uint64) {
	_ = n.raft.ProposeConfChange(&raftpb.ConfChange{Type: &change, NodeId: &id}) // a dropped proposal is made again
	n.work.Notify()
}

func (n *Node) applyMemberChange(entry *raftpb.Entry) {
	change := &raftpb.ConfChange{}
	check(proto.Unmarshal(entry.GetData(), change))
	n.members = n.raft.ApplyConfChange(change)
	n.snapshots.wanted, n.snapshots.asked = true, n.applied // raft accepts only a snapshot that names its receiver
	if change.GetType() == raftpb.ConfChangeAddNode && memberID(change.GetNodeId()) == n.log.member {
		n.env.Log.Info("is a voting member again")
		n.env.Probe.Hit(probe.MemberReplaced)
	}
}
