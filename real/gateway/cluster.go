package gateway

import (
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// The actions on safe mode, and the kinds of report on DataNodes.
const (
	enterSafeMode, getSafeMode                   = 2, 3
	allNodes, liveNodes, deadNodes, leavingNodes = 1, 2, 3, 4
)

func (s *session) serverDefaults(*wire.Empty) (*wire.DefaultsReply, error) {
	settings := s.backend.Settings
	return &wire.DefaultsReply{Defaults: &wire.Defaults{
		BlockSize: &settings.BlockSize, Chunk: new(uint32(env.ChunkBytes)), Packet: new(uint32(64 << 10)), Replication: new(uint32(settings.Replication)),
		Buffer: new(uint32(4096)), TrashMinutes: new(int64((settings.TrashInterval + time.Minute - 1) / time.Minute)), Checksum: new(uint32(crc32c)),
	}}, nil
}

func (s *session) totals(*wire.Empty) (*wire.Totals, error) {
	space, err := s.fs.Space("/")
	if err != nil {
		return nil, err
	}
	report, err := s.fs.Survey(&hdfs.ReportRequest{Blocks: true})
	return &wire.Totals{
		Capacity: &space.Capacity, Used: &space.Used, Remaining: &space.Free, UnderReplicated: &report.UnderReplicated, Corrupt: &report.Corrupt, Missing: &report.Missing,
	}, err
}

func (s *session) nodes(r *wire.Number) (*wire.Nodes, error) {
	report, err := s.fs.Report()
	reply := &wire.Nodes{}
	for _, n := range report.Nodes {
		if map[uint64]bool{allNodes: true, liveNodes: !n.Dead, deadNodes: n.Dead, leavingNodes: n.Service == hdfs.Service_DECOMMISSIONING}[r.GetValue()] {
			node := worker(n.Host)
			node.Capacity, node.Used, node.PoolUsed, node.Remaining, node.Heard = &n.Capacity, &n.Used, &n.Used, &n.Remaining, &n.HeardMillis
			node.Service, node.Blocks = new(uint32(n.Service)), new(uint32(n.Blocks))
			reply.Nodes = append(reply.Nodes, node)
		}
	}
	return reply, err
}

func (s *session) safeMode(r *wire.Number) (*wire.Truth, error) {
	if r.GetValue() == getSafeMode {
		report, err := s.fs.Survey(&hdfs.ReportRequest{})
		return &wire.Truth{Result: new(report.SafeMode || report.Starting)}, err
	}
	enter := r.GetValue() == enterSafeMode
	_, err := client.Everywhere(s.fs, hdfs.SetSafeMode, &hdfs.SafeModeRequest{Enter: enter})
	return &wire.Truth{Result: &enter}, err
}
