package health

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/status"
)

// Metrics are a node's, for Prometheus.
type Metrics struct {
	calls  *prometheus.HistogramVec
	failed *prometheus.CounterVec
	events *prometheus.CounterVec
	timers sync.Map // from [2]string to prometheus.Observer, which spares each call the hashing of its labels
}

// NewMetrics returns ones that have counted nothing.
func NewMetrics() *Metrics {
	return &Metrics{
		calls: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "howdah_call_seconds", Help: "Calls and transfers that the node has served.", Buckets: prometheus.ExponentialBuckets(100e-6, 4, 10),
		}, []string{"daemon", "method"}),
		failed: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "howdah_call_errors_total", Help: "Those that ended in an error."}, []string{"daemon", "method", "error"}),
		events: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "howdah_events_total", Help: "Hits of the daemons' probes."}, []string{"event"}),
	}
}

// Witness counts a call.
func (m *Metrics) Witness(daemon string, deed *env.Deed) {
	timer, ok := m.timers.Load([2]string{daemon, deed.Method})
	if !ok {
		timer = m.calls.WithLabelValues(daemon, deed.Method)
		m.timers.Store([2]string{daemon, deed.Method}, timer)
	}
	if timer.(prometheus.Observer).Observe(deed.Took.Seconds()); deed.Err != nil {
		m.failed.WithLabelValues(daemon, deed.Method, status.Of(deed.Err).Error()).Inc()
	}
}

// Hit counts a probe's.
func (m *Metrics) Hit(probe string) { m.events.WithLabelValues(probe).Inc() }

// Handler serves the metrics, with the node's state, and while it leads the cluster's. A worker has no leaders to ask.
func (m *Metrics) Handler(look func() *Node, leaders *Leaders) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.calls, m.failed, m.events, state{look, leaders}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// state is a collector of gauges that depend on the node's roles, so it describes none beforehand.
type state struct {
	look    func() *Node
	leaders *Leaders
}

func (state) Describe(chan<- *prometheus.Desc) {}

type gauges chan<- prometheus.Metric

// add takes labels as a name, its value, the next name, and so on.
func add[T int | int32 | int64 | uint64](to gauges, name, help string, value T, labels ...string) {
	fixed := prometheus.Labels{}
	for i := 0; i < len(labels); i += 2 {
		fixed[labels[i]] = strings.ToValidUTF8(labels[i+1], "?")
	}
	to <- prometheus.MustNewConstMetric(prometheus.NewDesc("howdah_"+name, help, nil, fixed), prometheus.GaugeValue, float64(value))
}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}

func (s state) Collect(to chan<- prometheus.Metric) {
	n := s.look()
	collectNode(to, n)
	if s.leaders == nil {
		return
	}
	var (
		storage Storage
		compute Compute
	)
	_ = s.leaders.Ask(context.Background(), func() (err error) { // one that has just been deposed has nothing to say
		if n.Groups[node.NameNode].Leads {
			if storage, err = s.leaders.Storage(); err != nil {
				storage = Storage{}
			}
		}
		if n.Groups[node.JobTracker].Leads {
			if compute, err = s.leaders.Compute(); err != nil {
				compute = Compute{}
			}
		}
		return err
	})
	if storage.ClusterReport != nil {
		collectStorage(to, storage)
	}
	if compute.Leader != "" {
		collectCompute(to, compute)
	}
}

func collectNode(to gauges, n *Node) {
	add(to, "node_info", "Who the node is.", 1, "node", n.Name, "rack", n.Rack, "version", n.Version)
	add(to, "node_ready", "Whether it takes its part in the cluster.", bit(n.Unready() == nil))
	add(to, "node_restart_needed", "Whether its settings have changed since it started.", bit(n.Stale))
	add(to, "certificate_expiry_timestamp_seconds", "When its certificate expires.", n.Expires.Unix())
	add(to, "connections", "Its open connections.", n.Process.Connections)
	add(to, "streams", "The streams that users and jobs have open to it.", n.Process.Streams)
	for role, view := range n.Groups {
		add(to, "raft_leads", "Whether this member leads its group.", bit(view.Leads), "daemon", string(role))
		add(to, "raft_term", "Its term.", view.Term, "daemon", string(role))
		add(to, "raft_applied_index", "The last entry that it has applied.", view.Applied, "daemon", string(role))
	}
	if d := n.DataNode; d != nil {
		add(to, "replicas", "The replicas that the DataNode has.", d.Replicas)
		for _, disk := range d.Disks {
			add(to, "disk_size_bytes", "The size of one of its disks.", disk.Capacity, "disk", disk.Name)
			add(to, "disk_free_bytes", "What is free of that.", disk.Free, "disk", disk.Name)
			add(to, "disk_failed", "Whether it cannot be read.", bit(disk.Failed), "disk", disk.Name)
		}
	}
	if t := n.TaskTracker; t != nil {
		add(to, "containers", "The containers that the TaskTracker runs.", len(t.Containers))
		add(to, "cache_bytes", "What it keeps of applications' files.", t.CacheBytes)
	}
}

func collectStorage(to gauges, s Storage) {
	var capacity, used int64
	states := map[string]int{"live": 0, "dead": 0, "leaving": 0}
	for _, n := range s.Nodes {
		switch {
		case n.Service != hdfs.Service_IN_SERVICE:
			states["leaving"]++
		case n.Dead:
			states["dead"]++
		default:
			states["live"], capacity, used = states["live"]+1, capacity+n.Capacity, used+n.Used
		}
	}
	for state, count := range states {
		add(to, "cluster_datanodes", "The DataNodes.", count, "state", state)
	}
	add(to, "cluster_capacity_bytes", "The size of the live DataNodes' disks.", capacity)
	add(to, "cluster_used_bytes", "What their replicas take.", used)
	add(to, "cluster_files", "The files.", s.Root.Files)
	add(to, "cluster_safe_mode", "Whether the file system is read-only.", bit(s.SafeMode))
	for state, count := range map[string]int64{"under-replicated": s.UnderReplicated, "corrupt": s.Corrupt, "missing": s.Missing} {
		add(to, "cluster_unwell_blocks", "The blocks that are not as they should be.", count, "state", state)
	}
}

func collectCompute(to gauges, c Compute) {
	live, jobs := 0, map[wire.State]int{}
	for _, n := range c.Nodes {
		live += bit(n.Live)
	}
	for _, job := range c.Jobs {
		jobs[job.State]++
	}
	for state, name := range wire.State_name {
		add(to, "cluster_jobs", "The jobs that the JobTracker remembers.", jobs[wire.State(state)], "state", strings.ToLower(name))
	}
	add(to, "cluster_tasktrackers", "The live TaskTrackers.", live)
	for _, q := range c.Queues.Queues {
		add(to, "queue_used_cores", "The cores that a queue's containers take.", q.Used.GetCores(), "queue", q.Path)
		add(to, "queue_used_memory_bytes", "Likewise their memory.", q.Used.GetMemory(), "queue", q.Path)
		add(to, "queue_waiting_containers", "The containers that it waits for.", q.Asked, "queue", q.Path)
	}
}
