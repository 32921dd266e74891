package scenarios

import (
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/sim"
)

// stage is where a run's daemons and clients are: in its world, or in real processes that the world stands for.
type stage interface {
	// Now returns the scenario's time, and Run lets it pass as sim.World does.
	Now() time.Duration
	Run(limit time.Duration, done func() bool) error
	// process runs main as a client on a node, until it is killed.
	process(n *sim.Node, name string, main func(*env.Env) error) (kill func())
}

// inside is what the checks see of a node.
type inside interface {
	// view is the zero View for a daemon that does not run. The methods up to Files are for one that does.
	view(node.Role) consensus.View
	digest(node.Role) uint64
	// namespace returns the last entry that it has applied, and what makes it.
	namespace(hdfs.Pool) (applied uint64, read func() hdfs.NamespaceView)
	// block is as namenode.NameNode.Block.
	block(hdfs.BlockID) (_ hdfs.BlockView, replication int)
	live(hdfs.Pool) []string
	holders(hdfs.BlockID) (whole, damaged []string)
	jobs() []*wire.JobStatus

	Files(dir string) []sim.FileInfo
	Peek(name string, offset, length int64) env.Payload
	DiskVersion() uint64
	FolderVersion(dir string) uint64
}

type simStage struct{ *sim.World }

func (simStage) process(n *sim.Node, name string, main func(*env.Env) error) func() {
	return n.Run(name, main)
}

type simInside struct{ *member }

// group returns a running master's part in one raft group, or nil. It is nil too for a real process.
func (m *member) group(role node.Role) *consensus.Node {
	if !m.Up() || m.daemons == nil {
		return nil
	}
	return m.daemons.Group(role)
}

func (s simInside) view(role node.Role) consensus.View {
	if group := s.group(role); group != nil {
		return group.View()
	}
	return consensus.View{}
}

func (s simInside) digest(role node.Role) uint64 { return s.group(role).Digest() }
func (s simInside) live(pool hdfs.Pool) []string { return s.daemons.NameNodes[pool].Live() }
func (s simInside) jobs() []*wire.JobStatus      { return s.daemons.JobTracker.View() }

func (s simInside) namespace(pool hdfs.Pool) (uint64, func() hdfs.NamespaceView) {
	return s.view(node.NameNodeOf(pool)).Applied, s.daemons.NameNodes[pool].View
}

func (s simInside) block(id hdfs.BlockID) (hdfs.BlockView, int) {
	return s.daemons.NameNodes[id.Pool()].Block(id)
}

func (s simInside) holders(id hdfs.BlockID) (whole, damaged []string) {
	return s.daemons.NameNodes[id.Pool()].Holders(id)
}
