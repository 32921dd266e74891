package shell

import (
	"slices"
	"time"

	"github.com/howdah/howdah/core/hdfs"
)

func (s *shell) report([]string) {
	report, err := s.HDFS.Survey(&hdfs.ReportRequest{Nodes: true, Blocks: true})
	if !s.check(err) {
		return
	}
	var capacity, used, remaining int64
	for _, n := range report.Nodes {
		if !n.Dead && n.Service == hdfs.Service_IN_SERVICE {
			capacity, used, remaining = capacity+n.Capacity, used+n.Used, remaining+n.Remaining
		}
	}
	if report.SafeMode || report.Starting {
		s.printSafeMode(true)
	}
	s.printBytes("Configured Capacity", capacity)
	s.printBytes("Present Capacity", used+remaining)
	s.printBytes("DFS Remaining", remaining)
	s.printBytes("DFS Used", used)
	s.printf("DFS Used%%: %.2f%%\nReplicated Blocks:\n", percent(used, used+remaining))
	s.printf("\tUnder replicated blocks: %d\n\tBlocks with corrupt replicas: %d\n\tMissing blocks: %d\n", report.UnderReplicated, report.Corrupt, report.Missing)
	s.printf("\n-------------------------------------------------\n")
	s.printNodes(report, "-live", "Live", func(n *hdfs.NodeReport) bool { return !n.Dead })
	s.printNodes(report, "-dead", "Dead", func(n *hdfs.NodeReport) bool { return n.Dead })
	s.printNodes(report, "-decommissioning", "Decommissioning", func(n *hdfs.NodeReport) bool { return n.Service == hdfs.Service_DECOMMISSIONING })
}

func (s *shell) printBytes(label string, n int64) { s.printf("%s: %d (%s)\n", label, n, bytesText(n)) }

func (s *shell) printNodes(report *hdfs.ClusterReport, flag, title string, belongs func(*hdfs.NodeReport) bool) {
	nodes := slices.DeleteFunc(slices.Clone(report.Nodes), func(n *hdfs.NodeReport) bool { return !belongs(n) })
	if !s.has(flag) && (len(s.flags) > 0 || len(nodes) == 0) {
		return
	}
	s.printf("%s datanodes (%d):\n\n", title, len(nodes))
	for _, n := range nodes {
		state := [...]string{"Normal", "Decommission in progress", "Decommissioned"}[n.Service]
		s.printf("Name: %s (%s)\nHostname: %[2]s\nRack: %s\nDecommission Status : %s\n", n.Host.Address, n.Host.Name, n.Host.Rack, state)
		s.printBytes("Configured Capacity", n.Capacity)
		s.printBytes("DFS Used", n.Used)
		s.printBytes("Non DFS Used", max(n.Capacity-n.Used-n.Remaining, 0))
		s.printBytes("DFS Remaining", n.Remaining)
		s.printf("DFS Used%%: %.2f%%\nDFS Remaining%%: %.2f%%\nFailed disks: %d\n", percent(n.Used, n.Capacity), percent(n.Remaining, n.Capacity), n.FailedDisks)
		s.printf("Last contact: %s\nNum of Blocks: %d\n\n\n", time.UnixMilli(n.HeardMillis).Format(time.UnixDate), n.Blocks)
	}
}
