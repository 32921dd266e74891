package consensus

import (
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// maxQueuedMessages bounds what waits for a slow peer. Raft sends again whatever is dropped.
const maxQueuedMessages = 1024

func messagesTo(service string) rpc.Conversation[*rpc.Empty] {
	return rpc.NewConversation[rpc.Empty](service, "raft.Messages", env.Control, env.Master)
}

func (n *Node) send(m *raftpb.Message) {
	envelope := &Envelope{From: m.GetFrom(), Message: must(proto.Marshal(m))}
	if to := memberID(m.GetTo()); to.position() >= len(n.outbox) {
		return // a master was added, and this one has yet to be restarted with the news
	} else if m.GetType() == raftpb.MsgSnap {
		index := m.GetSnapshot().GetMetadata().GetIndex()
		n.env.Spawn("raft-snapshot-send", func() { n.sendSnapshot(to, index, envelope) })
	} else {
		n.post(to.position(), envelope)
	}
}

func (n *Node) post(position int, envelope *Envelope) {
	if queue := &n.outbox[position]; queue.Len() < maxQueuedMessages {
		queue.Put(envelope)
	}
}

// sendMessages keeps a stream to one peer while there is something to say.
func (n *Node) sendMessages(position int) error {
	var stream env.Stream
	for {
		envelopes, err := n.outbox[position].Take(n.env, env.Forever)
		if err != nil {
			return err
		}
		// A stream that broke while idle says so only now, so one failure earns a second try.
		for try := 0; try < 2 && len(envelopes) > 0; try++ {
			if stream == nil {
				if stream, err = messagesTo(n.config.Service).Open(n.env, n.config.Masters[position], &rpc.Empty{}); err != nil {
					break
				}
			}
			for len(envelopes) > 0 && rpc.Send(stream, "raft", envelopes[0], env.IdleTimeout) == nil {
				envelopes = envelopes[1:]
			}
			if len(envelopes) > 0 {
				stream.Close()
				stream = nil
			}
		}
	}
}

func (n *Node) receiveMessages(stream env.Stream, _ *rpc.Empty) error {
	for {
		envelope := &Envelope{}
		if _, err := rpc.Recv(stream, envelope, env.Forever); err != nil {
			return err
		}
		m, err := n.unwrap(stream.Caller(), envelope)
		switch {
		case err != nil:
			return err
		case len(envelope.Message) == 0:
			n.admit(memberID(envelope.From))
		case memberID(m.GetTo()) == n.log.member: // otherwise it is for this master's lost log
			n.election.receive(n, m)
		}
	}
}

// unwrap decodes a message, and checks that its sender is the master whose id it bears.
func (n *Node) unwrap(caller env.Principal, envelope *Envelope) (*raftpb.Message, error) {
	m := &raftpb.Message{}
	if err := proto.Unmarshal(envelope.Message, m); err != nil {
		return nil, status.Invalid.Errorf("malformed raft message: %v", err)
	}
	position := memberID(envelope.From).position()
	if position < 0 || position >= len(n.config.Masters) || n.config.Masters[position].Name != caller.Name ||
		len(envelope.Message) > 0 && m.GetFrom() != envelope.From {
		return nil, status.Denied.Errorf("%s is not raft member %x", caller, envelope.From)
	}
	return m, nil
}
