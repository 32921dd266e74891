package namenode

import (
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// serveOperator answers the calls that are about the cluster, and not about paths.
func (n *NameNode) serveOperator() {
	g := n.group
	hdfs.Report.Handle(g, n.report)
	hdfs.SetGroups.Handle(g, consensus.Define(g, "SetGroups", privileged(n, n.ns.SetGroups)))
	hdfs.SetSafeMode.Handle(g, consensus.Define(g, "SetSafeMode", silent(func(c consensus.Context, r *hdfs.SafeModeRequest) error {
		err := n.ns.Superuser(c.User)
		if err == nil {
			n.ns.SetSafeMode(r.Enter, c.UnixMillis)
		}
		return err
	})))
	hdfs.SetService.Handle(g, func(call *consensus.Call, r *hdfs.ServiceRequest) (*rpc.Empty, error) {
		if r.Service != hdfs.Service_IN_SERVICE && r.Service != hdfs.Service_DECOMMISSIONING {
			return nil, status.Invalid.Errorf("only the NameNode says when a node is decommissioned")
		}
		defer n.hurry()
		return n.commit.setService(call, r)
	})
	hdfs.Balance.Handle(g, consensus.Read(func(user string, r *hdfs.BalanceRequest) (*hdfs.BalanceProgress, error) {
		switch err := n.ns.Superuser(user); {
		case err != nil:
			return nil, err
		case r.Threshold < 0 || r.Threshold > 1e6:
			return nil, status.Invalid.Errorf("the threshold is from 0 to 100%%")
		case n.ns.SafeMode():
			return nil, status.SafeMode
		case n.blocks.Starting() || !n.blocks.Leads():
			return nil, status.Retry.Errorf("some DataNodes have yet to report")
		}
		return n.blocks.Balance(r.Threshold), nil
	}))
}

// privileged adapts a command that only a superuser, or the leader itself, may make.
func privileged[Q rpc.Message](n *NameNode, apply func(Q) error) func(consensus.Context, Q) (*rpc.Empty, error) {
	return silent(func(c consensus.Context, request Q) error {
		if err := n.ns.Superuser(c.User); err != nil && c.Client != "" {
			return err
		}
		return apply(request)
	})
}

func (n *NameNode) report(call *consensus.Call, r *hdfs.ReportRequest) (*hdfs.ClusterReport, error) {
	if err := call.Barrier(); err != nil {
		return nil, err
	}
	report := &hdfs.ClusterReport{
		Settings: n.config.Settings.Changes(), Leader: n.config.Self, Starting: n.blocks.Starting(), SafeMode: n.ns.SafeMode(), Superuser: n.config.Superuser,
	}
	if r.Nodes {
		report.Live, report.Nodes = n.blocks.Live(), n.blocks.Nodes()
	}
	if r.Groups {
		if err := n.ns.Superuser(call.User); err != nil {
			return nil, err
		}
		report.Groups = n.ns.Groups()
	}
	if !r.Blocks {
		return report, nil
	}
	for ids := range n.blocks.AllBlocks() {
		for _, id := range ids {
			n.blocks.Count(id, report)
		}
		if err := n.breathe(len(ids)); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// Restored turns a backup's state into one that a cluster can begin from.
func Restored(records [][]byte) ([][]byte, error) { return namespace.Restored(records) }
