package shell

import (
	"cmp"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
)

// exitNoMove is Hadoop's -2.
const exitNoMove = 254

func balancer() Tool {
	return Tool{
		Name: "balancer", Short: "Even out the use of the DataNodes' disks", failure: exitUsage, needsCluster: true,
		about: "Moves replicas from full DataNodes to empty ones, keeping each block's racks.", Example: "  howdah balancer -threshold 5",
		commands: []command{{"", "-threshold=PERCENT", "", 0, 0, "Stop when every node is within this share of its capacity from its fair share (default 10)", (*shell).balance}},
	}
}

func (s *shell) balance([]string) {
	threshold, err := strconv.ParseFloat(cmp.Or(s.flags["-threshold"], "10"), 64)
	if err != nil || !(threshold >= 0 && threshold <= 100) {
		s.misuse("the threshold is a number from 0 to 100, not %q", s.flags["-threshold"])
		return
	}
	const row = "%-20s  %10v  %18s  %17s\n"
	s.printf(row, "Time Stamp", "Iteration#", "Bytes Left To Move", "Bytes Being Moved")
	iteration := 0
	left, err := client.Balance(s.Env, s.HDFS.NameNodes(), s.Settings, int64(threshold*1e4), func(p *hdfs.BalanceProgress) {
		s.printf(row, time.Now().Format(time.DateTime), iteration, bytesText(p.Left), bytesText(p.Moving))
		iteration++
		_ = s.out.Flush() // it keeps any error for the last flush
	})
	switch {
	case !s.check(err):
	case left == 0:
		s.printf("The cluster is balanced. Exiting...\n")
	default:
		s.printf("No block can be moved. Exiting...\n")
		s.code = exitNoMove
	}
}
