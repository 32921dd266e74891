package namenode

import (
	"errors"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
)

// Lead implements consensus.Machine.
func (n *NameNode) Lead(term uint64) {
	own := n.group.Own()
	n.env.Probe.Hit(probe.NameNodeElected)
	n.leases.since, n.leases.renewed = n.env.Now(), map[string]env.Instant{}
	n.blocks.CheckLiveness()
	n.blocks.Lead(term)
	defer n.blocks.Follow(term)
	if n.ns.Pool() == nil {
		if _, err := n.commit.init(own, newPool(n.env, n.config)); err != nil {
			return
		}
	}
	defer n.env.Spawn("leases", func() { n.watchLeases(own) }).Cancel()
	defer n.env.Spawn("reap", func() { n.reapForever(own) }).Cancel()
	defer n.env.Spawn("cut", func() { n.cutForever(own) }).Cancel()
	defer n.env.Spawn("decommission", func() { n.decommissionForever(own) }).Cancel()
	defer n.env.Spawn("trash", n.emptyTrashForever).Cancel()
	for n.tend(own) == nil {
		if _, err := n.urgent.Take(n.env, n.config.Settings.Heartbeat); errors.Is(err, env.ErrCanceled) {
			return
		}
	}
}

// hurry makes the leader tend the blocks now, and not at the next heartbeat interval.
func (n *NameNode) hurry() {
	if n.urgent.Len() == 0 {
		n.urgent.Put(struct{}{})
	}
}

// tend registers new DataNodes, notices dead ones, and plans repairs. It fails when the reign ends.
func (n *NameNode) tend(own *consensus.Call) error {
	if hosts := n.blocks.Unregistered(); len(hosts) > 0 {
		if _, err := n.commit.register(own, &namespace.Registration{Hosts: hosts}); err != nil {
			return err
		}
	}
	for _, name := range n.blocks.CheckLiveness() {
		n.env.Log.Warn("declares a DataNode dead", "datanode", name)
		n.env.Probe.Hit(probe.DataNodeDead)
	}
	for ids := range n.blocks.Suspects() {
		for _, id := range ids {
			n.blocks.Judge(id)
		}
		if err := n.breathe(len(ids)); err != nil {
			return err
		}
	}
	return nil
}
