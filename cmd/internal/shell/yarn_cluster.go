package shell

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

func nodeState(n *yarn.NodeReport) string {
	if n.Live {
		return "RUNNING"
	}
	return "LOST"
}

func (s *shell) nodes([]string) {
	roster, err := wire.Nodes.Call(s.Cluster.JobTracker(), &rpc.Empty{})
	if !s.check(err) {
		return
	} else if s.has("-status") {
		s.nodeStatus(roster.Nodes, s.flags["-status"])
		return
	}
	nodes := slices.DeleteFunc(roster.Nodes, func(n *yarn.NodeReport) bool { return !n.Live && !s.has("-all") })
	const row = "%16s\t%15s\t%17s\t%28v\n"
	s.printf("Total Nodes:%d\n"+row, len(nodes), "Node-Id", "Node-State", "Node-Http-Address", "Number-of-Running-Containers")
	for _, n := range nodes {
		s.printf(row, n.Node.GetName(), nodeState(n), "N/A", n.Containers)
	}
}

func (s *shell) nodeStatus(nodes []*yarn.NodeReport, name string) {
	i := slices.IndexFunc(nodes, func(n *yarn.NodeReport) bool { return n.Node.GetName() == name })
	if i < 0 {
		s.answered(status.NotFound.Errorf("Could not find the node report for node id : %s", name))
		return
	}
	n := nodes[i]
	used, size, usage := n.Used.Resources(), n.Size.Resources(), n.Usage
	s.labelled("Node Report", "Node-Id", name, "Rack", n.Node.Rack, "Node-State", nodeState(n), "Containers", fmt.Sprint(n.Containers),
		"Memory-Used", fmt.Sprint(used.Memory>>20, "MB"), "Memory-Capacity", fmt.Sprint(size.Memory>>20, "MB"),
		"CPU-Used", fmt.Sprint(used.Cores, " vcores"), "CPU-Capacity", fmt.Sprint(size.Cores, " vcores"), "GPU-Used", fmt.Sprint(used.GPUs), "GPU-Capacity", fmt.Sprint(size.GPUs),
		"Resource Utilization by Node", fmt.Sprintf("PMem:%d MB, CPU:%d%%, Disk:%d KB/s, Network:%d KB/s",
			usage.GetMemory()>>20, usage.GetCpuPermille()/10, usage.GetDiskBytesPerSecond()>>10, usage.GetNetworkBytesPerSecond()>>10))
}

func (s *shell) queues(operands []string) {
	report, err := wire.Queues.Call(s.Cluster.JobTracker(), &rpc.Empty{})
	if !s.check(err) {
		return
	}
	name := s.flags["-status"]
	queues := slices.DeleteFunc(report.Queues, func(q *wire.Queue) bool { return name != "" && !strings.HasSuffix("."+q.Path, "."+name) })
	if len(operands) > 0 && !strings.EqualFold(operands[0], "all") {
		name = operands[0]
		queues = slices.DeleteFunc(queues, func(q *wire.Queue) bool { return !strings.Contains("."+q.Path, "."+name+".") })
	}
	if len(queues) == 0 {
		s.answered(status.NotFound.Errorf("Cannot get queue from RM by queueName = %s, please check.", name))
		return
	} else if name == "" {
		s.printf("Scheduler: %s\nCluster: %v\n", report.Scheduler, report.Total.Resources())
	}
	for _, q := range queues {
		state := "RUNNING"
		if q.Stopped {
			state = "STOPPED"
		}
		s.labelled("Queue Information", "Queue Path", q.Path, "State", state, "Guaranteed", q.Least.Resources().String(), "Maximum", q.Most.Resources().String(),
			"Used", q.Used.Resources().String(), "Running Applications", fmt.Sprint(q.Running), "Held Applications", fmt.Sprint(q.Held), "Pending Containers", fmt.Sprint(q.Asked))
	}
}

func (s *shell) refreshQueues(operands []string) {
	if dir := os.Getenv("HADOOP_CONF_DIR"); dir != "" {
		operands = append(operands, filepath.Join(dir, scheduler.ShortName(s.Settings.Scheduler)+"-scheduler.xml"))
	}
	if !s.has("-refreshQueues") || len(operands) == 0 {
		s.misuse("give -refreshQueues and a file")
		return
	}
	file, err := s.Local.Open(operands[0])
	if !s.check(err) {
		return
	}
	defer file.Close()
	contents, err := io.ReadAll(io.LimitReader(file, scheduler.MaxFileBytes+1))
	if len(contents) == 0 && err == nil {
		err = fmt.Errorf("%s is empty", operands[0])
	}
	if !s.check(err) {
		return
	}
	report, err := wire.SetQueues.Call(s.Cluster.JobTracker(), &wire.QueueFile{Contents: contents})
	if err != nil {
		s.check(fmt.Errorf("%s: %w", operands[0], err))
	}
	for _, what := range report.GetIgnored() {
		s.warn("%s: ignored: %s", operands[0], oneField(what))
	}
}
