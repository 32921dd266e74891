package namenode

import (
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
)

// judgedAtOnce is how many blocks the leader judges before it lets calls in.
const judgedAtOnce = 2000

// Lead implements consensus.Machine.
func (n *NameNode) Lead(term uint64) {
	own := n.group.Own()
	n.env.Probe.Hit(probe.NameNodeElected)
	n.leases = leases{since: n.env.Now()}
	n.blocks.CheckLiveness()
	n.blocks.Lead(term)
	defer n.blocks.Follow(term)
	if n.ns.Pool() == nil {
		pool := &namespace.Pool{Id: "BP-" + hex.EncodeToString(n.env.Secret(8)), TokenKey: n.env.Secret(32), Superuser: n.config.Superuser}
		if _, err := n.commit.init(own, pool); err != nil {
			return
		}
	}
	defer n.env.Spawn("leases", func() { n.watchLeases(own) }).Cancel()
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
	for ids := range slices.Chunk(n.blocks.Suspects(), judgedAtOnce) {
		for _, id := range ids {
			n.blocks.Judge(id)
		}
		n.env.Compute(time.Duration(len(ids))*time.Microsecond, nil)
	}
	return nil
}
