package scenarios

import (
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/scenarios/fault"
	"github.com/howdah/howdah/scenarios/workload"
	"github.com/howdah/howdah/sim"
)

// workloadClient is a workload's client on a node of its own. It implements workload.Harness.
type workloadClient struct {
	*run
	node     *member
	workload workload.Workload
	steps    env.Queue[func(*workload.Client) error]
}

func (r *run) startClients() {
	jobs := r.options.AllJobs()
	start := func(w workload.Workload, index int, dir string) {
		c := &workloadClient{run: r, node: r.cluster.clients[len(r.clients)], workload: w}
		r.clients = append(r.clients, c)
		config := client.Config{Masters: r.cluster.peers, Settings: r.plan.settings, Place: topology.Place{Rack: topology.Rack("/" + c.node.Rack())}}
		config.Blamed = c.checkBlame
		r.stage.process(c.node.Node, "client", func(e *env.Env) error {
			return c.serve(&workload.Client{Env: e, Harness: c, Index: index, Dir: dir, Config: config, Jobs: jobs, Cluster: jobclient.NewCluster(e, config, jobs)})
		})
	}
	for i, w := range r.plan.workloads {
		for index := range w.Clients {
			start(w, index, r.plan.dir(i))
		}
	}
	if len(r.clients) == 0 {
		start(workload.Workload{}, 0, "/")
	}
}

func (c *workloadClient) serve(own *workload.Client) error {
	for {
		steps, err := c.steps.Take(own.Env, env.Forever)
		if err != nil {
			return err
		}
		for _, step := range steps {
			if err := step(own); err != nil {
				c.world.Fail(err)
			}
			c.clientsAtWork--
		}
	}
}

// dispatch has every client begin a step of its workload.
func (r *run) dispatch(step func(workload.Workload) func(*workload.Client) error) {
	for _, c := range r.clients {
		if own := step(c.workload); own != nil {
			r.clientsAtWork++
			c.steps.Put(own)
		}
	}
}

// awaitCluster waits until both masters know every worker, and makes the workload's directory.
func (r *run) awaitCluster(c *workload.Client) error {
	for c.Index == 0 {
		nameNode, _ := c.Cluster.HDFS.Report() // one that fails has no workers
		jobTracker, _ := c.Cluster.Report()
		if workers := len(r.cluster.workers); len(nameNode.GetLive()) == workers && len(jobTracker.GetLive()) == workers {
			return c.Cluster.HDFS.MkdirAll(c.Dir)
		}
		if err := c.Sleep(250 * time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// Disturbed implements workload.Harness.
func (c *workloadClient) Disturbed(since time.Duration) bool { return c.injector.disturbed(since) }

// Excused implements workload.Harness.
func (c *workloadClient) Excused(path string) (excused bool) {
	pool := hdfs.Mounts(c.plan.settings.Mounts).Pool(path)
	m := c.cluster.foremost(node.NameNodeOf(pool))
	if len(c.cluster.ledger) == 0 || m == nil {
		return false
	}
	disks := c.cluster.disks()
	_, namespace := m.inside.namespace(pool)
	for _, file := range namespace().Files {
		excused = excused || strings.HasPrefix(file.Path+"/", path+"/") && slices.ContainsFunc(file.Blocks, func(block hdfs.BlockView) bool {
			return c.cluster.ledger.Excuses(block) && (block.Building || !disks.Holds(block))
		})
	}
	return excused
}

// Survives implements workload.Harness.
func (c *workloadClient) Survives(pipeline []*hdfs.Host, since time.Duration) checker.Promise {
	if !slices.ContainsFunc(pipeline, func(host *hdfs.Host) bool {
		m := c.cluster.byNode[c.world.Node(host.Name)]
		return !m.rotted && m.wiped < c.origin+since
	}) {
		return checker.Closed
	}
	if slices.ContainsFunc(c.injector.strikes, func(s *strike) bool {
		return s.began >= since && (s.fault.Kind == "power-off" || s.fault.Kind == "wipe")
	}) {
		return checker.Synced
	}
	return checker.Flushed
}

// checkBlame fails the run if a writer takes a sound node for a stuck one, when only disks are at fault.
func (c *workloadClient) checkBlame(name string, pipeline []*hdfs.Host, cause error) {
	if !strings.Contains(cause.Error(), env.ErrTimeout.Error()) {
		return
	}
	since := c.Elapsed() - 3*c.plan.settings.DataTimeout - 2*env.IdleTimeout
	if !slices.ContainsFunc(c.injector.strikes, func(s *strike) bool {
		involved := s.fault.Params[fault.ParamFrom] != "" || slices.ContainsFunc(s.nodes, func(n *sim.Node) bool {
			return n == c.node.Node || slices.ContainsFunc(pipeline, func(host *hdfs.Host) bool { return host.Name == n.Name() })
		})
		guilty := slices.Contains(s.nodes, c.world.Node(name))
		return (!s.over || s.ended+s.fault.Params.Duration("by") >= since) && !s.gentle && (guilty || involved && !strings.HasPrefix(s.fault.Kind, "disk-"))
	}) {
		c.world.Fail(checker.Violated(checker.CheckBlame, "%s gave up on %s, which nothing is wrong with: %v", c.node.Name(), name, cause))
	}
}

// Aside implements workload.Harness.
func (c *workloadClient) Aside(main func(*env.Env) error) func() {
	return c.stage.process(c.node.Node, "aside", main)
}

// Checked implements workload.Harness.
func (c *workloadClient) Checked(operations int) { c.result.OperationsChecked += operations }

// Failed implements workload.Harness.
func (c *workloadClient) Failed() { c.operationsFailed++ }

// Measure implements workload.Harness.
func (c *workloadClient) Measure(name string, value float64) { c.measured[name] = value }

// Job implements workload.Harness.
func (c *workloadClient) Job(status mapreduce.Status) {
	jobs := &c.result.Jobs
	i, known := c.jobs[status.ID]
	if !known {
		i, *jobs = len(*jobs), append(*jobs, Job{ID: status.ID, Name: status.Name, Submitted: (c.Elapsed() - status.Elapsed).Seconds()})
		c.jobs[status.ID] = i
		if strings.HasPrefix(status.ID, "application") {
			c.tell("%s is submitted", status.Name)
		} else {
			c.tell("%s is submitted, with %d maps and %d reduces", status.Name, status.Maps, status.Reduces)
		}
	}
	job, n := &(*jobs)[i], status.Counters
	if progress := status.MapsDone + status.ReducesDone + status.MapPercent + status.ReducePercent; progress != job.progress {
		job.progress, c.jobsMoved = progress, c.Elapsed()
	}
	job.State, job.Seconds, job.Maps, job.Reduces = status.State, status.Elapsed.Seconds(), status.Maps, status.Reduces
	job.NodeLocalMaps, job.RackLocalMaps, job.RemoteMaps = n.NodeLocalMaps, n.RackLocalMaps, n.RemoteMaps
	job.FailedAttempts, job.RerunMaps = n.FailedAttempts, n.RerunMaps
	job.InputBytes, job.ShuffledBytes, job.OutputBytes = n.InputBytes, n.ShuffledBytes, n.OutputBytes
	if strings.HasSuffix(status.State, "ED") {
		c.tell("%s has %s", status.Name, strings.Replace(strings.ToLower(status.State), "killed", "been killed", 1))
	}
	c.injector.progress(status)
}

// Judge implements workload.Harness.
func (c *workloadClient) Judge(history checker.History) error {
	c.result.Timeline.Histories = append(c.result.Timeline.Histories, history)
	return history.Check(checker.DefaultBudget)
}
