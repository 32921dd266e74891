package health

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/real"
)

const (
	// askTimeout is how long a page or a scrape waits for a leader. It covers an election.
	askTimeout = 4 * time.Second
	// restFactor keeps the counting of blocks to a small part of a NameNode's time.
	restFactor = 50
)

// Leaders asks a cluster's leaders, from any goroutine.
type Leaders struct {
	HDFS       *client.Client
	JobTracker *consensus.Client

	domain  *real.Domain
	env     *env.Env
	counted *hdfs.ClusterReport
	recount env.Instant
}

// NewLeaders returns clients that act as the machine's user. A master must name one to act for.
func NewLeaders(machine *real.Machine, masters topology.Masters, mounts hdfs.Mounts, onBehalf string) *Leaders {
	domain, e := machine.NewDomain("pages", ".")
	settings := config.Default()
	settings.FailoverTimeout, settings.Mounts = askTimeout, mounts
	return &Leaders{
		HDFS:       client.New(e, client.Config{Masters: masters, Settings: settings}).OnBehalf(onBehalf, 0),
		JobTracker: consensus.NewClient(e, yarn.JobTracker, masters, settings).OnBehalf(onBehalf, 0), domain: domain, env: e,
	}
}

// Ask runs a function that uses the clients.
func (l *Leaders) Ask(ctx context.Context, use func() error) error { return l.domain.Run(ctx, use) }

// Outside runs something slow from within Ask, while others go on.
func (l *Leaders) Outside(work func()) { l.domain.Outside(work) }

// Storage is what the leading NameNode says.
type Storage struct {
	*hdfs.ClusterReport
	Root *fs.Summary
}

// Storage is called from within Ask. In a large cluster, its counts of blocks may be minutes old.
func (l *Leaders) Storage() (s Storage, err error) {
	began := l.env.Now()
	count := l.counted == nil || began >= l.recount
	if s.ClusterReport, err = l.HDFS.Survey(&hdfs.ReportRequest{Nodes: true, Blocks: count}); err != nil {
		return s, err
	} else if count {
		l.counted, l.recount = s.ClusterReport, began.Add(restFactor*l.env.Since(began))
	}
	s.UnderReplicated, s.Corrupt, s.Missing = l.counted.UnderReplicated, l.counted.Corrupt, l.counted.Missing
	root, _ := l.HDFS.Summarize("/") // only a superuser is sure to be told
	s.Root = &root
	return s, nil
}

// Compute is what the leading JobTracker says.
type Compute struct {
	Leader string
	Nodes  []*yarn.NodeReport
	Jobs   []*wire.JobStatus
	Queues *wire.QueueReport
}

// Compute is called from within Ask.
func (l *Leaders) Compute() (Compute, error) {
	report, err := wire.Report.Call(l.JobTracker, &rpc.Empty{})
	if err != nil {
		return Compute{}, err
	}
	roster, err := wire.Nodes.Call(l.JobTracker, &rpc.Empty{})
	jobs, second := wire.List.Call(l.JobTracker, &rpc.Empty{})
	queues, third := wire.Queues.Call(l.JobTracker, &rpc.Empty{})
	return Compute{report.Leader, roster.Nodes, jobs.Jobs, queues}, cmp.Or(err, errors.Join(second, third))
}
