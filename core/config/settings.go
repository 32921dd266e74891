// Package config holds the settings of a cluster, a client and a job, under Hadoop's keys where
// Hadoop has them. docs/settings.md is generated from its table.
package config

import (
	"math"
	"slices"
	"strings"
	"time"
)

// Settings has a field for every key. Start from Default.
type Settings struct {
	BlockSize        int64
	Replication      int
	PacketSize       int64
	PacketsInFlight  int
	Placement        string
	ScatterWidth     int
	DataTimeout      time.Duration
	Heartbeat        time.Duration
	FullReport       time.Duration
	StaleAfter       time.Duration
	DeadAfter        time.Duration
	CopyStreams      int
	ScanPeriod       time.Duration
	LeaseLimit       time.Duration
	ListingPage      int
	SnapshotCommands int
	SessionLife      time.Duration
	ElectionTimeout  time.Duration
	FailoverTimeout  time.Duration
	Umask            int
	Disks            []string
	Mounts           []string
	SmallBlock       int64
	SegmentSize      int64
	CopyRate         int64
	HedgeAfter       time.Duration
	LeaseSoftLimit   time.Duration
	AccessPrecision  time.Duration
	ReportPart       int
	ReapStep         int
	TrashInterval    time.Duration
	ExcludeFile      string
	SameHost, Bulk   string

	WebAddress, MetricsAddress      string
	GatewayHDFS, GatewayWeb         string
	GatewayCredential, GatewayAllow string
	GatewayTrusts                   bool
	LogFormat                       string
	LogSize                         int64
	LogFiles                        int
	Audit                           bool
	LogLife                         time.Duration

	NodeMemory                         int64
	NodeCores                          int
	NodeHeartbeat                      time.Duration
	NodeExpiry                         time.Duration
	NodeGPUs                           string
	CacheSize                          int64
	CheckMemory, UseCgroups, StrictCPU bool
	DetectHardware, SeparateTasks      bool
	PassedVariables                    string

	Scheduler            string
	Preempt              bool
	NodeDelay, RackDelay time.Duration
	MasterAttempts       int

	Queue, Priority           string
	MapGPUs, ReduceGPUs       int
	BackUpMaps, BackUpReduces bool
	BackupRule                string
	BackupAfter               time.Duration

	MapMemory      int64
	ReduceMemory   int64
	MapAttempts    int
	ReduceAttempts int
	SortBuffer     int64
	MergeFactor    int
	MaxSplit       int64
	MinSplit       int64
	Recursive      bool
	Delimiter      string
	Compress       bool
	Codec          string
	CompressType   string
	TaskTimeout    time.Duration
	NodeFailures   int
	MaxCounters    int
	TrustedUsers   string
	TaskRate       int64

	SortRate                     int64
	ReadCost, EmitCost, SortCost time.Duration
}

const (
	kib int64 = 1 << 10
	mib       = kib << 10
	gib       = mib << 10
	tib       = gib << 10

	ms = time.Millisecond
)

// MountsKey is that of the mount table.
const MountsKey = "dfs.federation.mounts"

// Keys returns the table of settings, bound to s.
func (s *Settings) Keys() []Key {
	return []Key{
		{"dfs.blocksize", "128MiB", size{&s.BlockSize, 1, 512, tib}, "The size of a new file's blocks"},
		{"dfs.replication", "3", count{&s.Replication, 1, 512}, "Replicas of each block of a new file"},
		{MountsKey, "", mounts{&s.Mounts}, "The directories of the root that are namespaces of their own, separated by commas; it is set when a cluster is made, and later by cluster add namespace"},
		{"fs.permissions.umask-mode", "022", octal{&s.Umask}, "Permissions that a new file or directory does not get"},
		{"fs.trash.interval", "0", optionalSpan{span{&s.TrashInterval, time.Minute}}, "How long the shell's -rm keeps files in the trash; 0 turns it off"},
		{"dfs.client-write-packet-size", "512KiB", size{&s.PacketSize, 1, 512, tib}, "Data in one packet of a read or write; at most 64MiB on real hosts"},
		{"dfs.client.write.max-packets-in-flight", "16", count{&s.PacketsInFlight, 1, 1024}, "Packets that a writer sends before it waits for an acknowledgement"},
		{"dfs.block.replicator.classname", "rack-aware", word{&s.Placement}, "The placement policy: rack-aware, random, one-rack, copysets, window, or a program's own"},
		{"dfs.block.replicator.scatter-width", "10", count{&s.ScatterWidth, 1, 1000}, "With copysets or window, over how many others a DataNode's blocks are spread"},
		{"dfs.client.socket-timeout", "1m", span{&s.DataTimeout, ms}, "How long a DataNode that is still connected may keep a reader or writer waiting"},
		{"dfs.client.hedged.read.threshold.millis", "500ms", span{&s.HedgeAfter, ms}, "How long a reader waits for a replica before it asks another too"},
		{"dfs.datanode.data.dir", "data", names{&s.Disks}, "A DataNode's disks: folders in its own, separated by commas"},
		{"dfs.datanode.small-block.size", "64KiB", size{&s.SmallBlock, 1, 0, 64 * kib}, "Up to this size, a block or a read travels in one call, and replicas share a file"},
		{"dfs.datanode.segment.size", "16MiB", size{&s.SegmentSize, 1, 1, gib}, "The size of a file that small replicas share"},
		{"dfs.datanode.data.transfer.bandwidthPerSec", "256MiB", size{&s.CopyRate, 1, kib, tib}, "The most that a DataNode fetches in a second to repair and balance"},
		{"dfs.hosts.exclude", "", fileName{&s.ExcludeFile}, "A file of the DataNodes that dfsadmin -refreshNodes decommissions, on the host where that runs"},
		{"dfs.heartbeat.interval", "3s", span{&s.Heartbeat, time.Second}, "Between a DataNode's heartbeats"},
		{"dfs.blockreport.intervalMsec", "6h", span{&s.FullReport, ms}, "Between a DataNode's full block reports"},
		{"dfs.blockreport.split.threshold", "50000", count{&s.ReportPart, 1, 1_000_000}, "Replicas in one part of a full block report"},
		{"dfs.namenode.stale.datanode.interval", "10s", span{&s.StaleAfter, ms}, "Silence after which a DataNode gets no new blocks and is read last"},
		{"dfs.namenode.dead.datanode.interval", "2m", span{&s.DeadAfter, ms}, "Silence after which a DataNode is dead and its blocks are copied elsewhere"},
		{"dfs.namenode.replication.max-streams", "4", count{&s.CopyStreams, 1, 1024}, "Blocks that one DataNode copies at a time"},
		{"dfs.datanode.scan.period.hours", "504h", span{&s.ScanPeriod, time.Hour}, "The time in which a DataNode checks all its replicas once"},
		{"dfs.namenode.lease-hard-limit-sec", "20m", span{&s.LeaseLimit, time.Second}, "Silence after which a writer loses its files, which are then closed"},
		{"dfs.namenode.lease-soft-limit-sec", "1m", span{&s.LeaseSoftLimit, time.Second}, "Silence after which a writer loses a file that another wants to change"},
		{"dfs.namenode.accesstime.precision", "1h", optionalSpan{span{&s.AccessPrecision, ms}}, "How old a file's access time may get before a read renews it; 0 is never"},
		{"dfs.namenode.block.deletion.increment", "1000", count{&s.ReapStep, 1, 100_000}, "Files and blocks of a deleted tree that are freed in one step"},
		{"dfs.ls.limit", "1000", count{&s.ListingPage, 1, 100_000}, "Entries in one page of a listing"},
		{"dfs.namenode.checkpoint.txns", "1000000", count{&s.SnapshotCommands, 1, 1 << 30}, "Commands between a master's snapshots"},
		{"dfs.namenode.retrycache.expirytime.millis", "10m", span{&s.SessionLife, ms}, "How long masters remember the results of an idle client's calls"},
		{"raft.election-timeout", "1s", span{&s.ElectionTimeout, ms}, "Silence after which masters choose a new leader"},
		{"ipc.client.failover.timeout", "1m", span{&s.FailoverTimeout, ms}, "How long a client keeps trying to reach a leader or a block"},
		{"transport.same-host", "unix", choice{&s.SameHost, []string{"unix", "quic"}}, "Between processes of one host: unix sockets and shared files, or quic"},
		{"transport.bulk", "quic", choice{&s.Bulk, []string{"quic", "tcp"}}, "For block and shuffle bytes between hosts: quic, or TLS on tcp"},
		{"web.address", "127.0.0.1:0", fileName{&s.WebAddress}, "Where a node serves its pages, metrics and health; port 0 is any, and none turns them off"},
		{"metrics.address", "none", fileName{&s.MetricsAddress}, "Where it also serves just its metrics and health"},
		{"gateway.hdfs.address", "none", fileName{&s.GatewayHDFS}, "Where each worker with a DataNode serves hdfs://; without a host it is on loopback, and port 0 is any"},
		{"gateway.webhdfs.address", "none", fileName{&s.GatewayWeb}, "Likewise for webhdfs://"},
		{"gateway.credential", "", fileName{&s.GatewayCredential}, "The file of the user whom those act as, from the worker's folder; on one host it is by default the superuser's"},
		{"gateway.allow", "", fileName{&s.GatewayAllow}, "Networks whose every user they serve as they do their own OS user, separated by commas"},
		{"gateway.trust-user-names", "false", boolean{&s.GatewayTrusts}, "Whether they serve anyone, as the user that they claim to be"},
		{"log.format", "text", choice{&s.LogFormat, []string{"text", "json"}}, "How a node writes its log"},
		{"log.audit", "true", boolean{&s.Audit}, "Whether a node keeps an audit log"},
		{"log.file.size", "64MiB", size{&s.LogSize, 1, kib, tib}, "The size at which a log file is set aside and another begun"},
		{"log.file.count", "10", count{&s.LogFiles, 1, 10_000}, "Such files that are kept of each log"},
		{"yarn.log-aggregation.retain-seconds", "720h", optionalSpan{span{&s.LogLife, time.Second}}, "How long applications' logs stay in users' homes; 0 is for ever"},

		{"yarn.nodemanager.resource.memory-mb", "8GiB", size{&s.NodeMemory, mib, mib, 1024 * tib}, "Memory that a worker offers to containers"},
		{"yarn.nodemanager.resource.cpu-vcores", "2", count{&s.NodeCores, 1, 1 << 16}, "Cores that a worker offers; a task takes one"},
		{"yarn.nodemanager.resource.detect-hardware-capabilities", "false", boolean{&s.DetectHardware}, "Whether those two, unless they are set, are 80% of the memory and all the cores of the worker's host or cgroup; cluster init turns it on"},
		{"yarn.nodemanager.separate-tasks", "true", boolean{&s.SeparateTasks}, "Whether a worker that runs as root gives each job an unprivileged user of its own"},
		{"yarn.nodemanager.env-whitelist", "", fileName{&s.PassedVariables}, "The worker's variables that such a job gets besides PATH, TZ and the locale, separated by commas"},
		{"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "1s", span{&s.NodeHeartbeat, ms}, "Between an idle TaskTracker's heartbeats"},
		{"yarn.nm.liveness-monitor.expiry-interval-ms", "10s", span{&s.NodeExpiry, ms}, "Silence after which a TaskTracker's work is run again elsewhere"},
		{"yarn.nodemanager.resource-plugins.gpu.allowed-gpu-discovery-devices", "auto", fileName{&s.NodeGPUs}, "The GPUs that a worker offers: auto for those that nvidia-smi lists, none, or their numbers or UUIDs, separated by commas"},
		{"yarn.nodemanager.localizer.cache.target-size-mb", "10GiB", size{&s.CacheSize, mib, 0, tib}, "What a worker keeps of the files that it has fetched for applications"},
		{"yarn.nodemanager.pmem-check-enabled", "true", boolean{&s.CheckMemory}, "Whether a container that uses more memory than it asked for is killed"},
		{"yarn.nodemanager.cgroups.enabled", "true", boolean{&s.UseCgroups}, "Whether containers get cgroups under the worker's own, where that is writable"},
		{"yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage", "false", boolean{&s.StrictCPU}, "Whether a container in a cgroup is held to its cores even when others are idle"},
		{"yarn.resourcemanager.scheduler.class", "fifo", word{&s.Scheduler}, "fifo, fair or capacity, the name of Hadoop's class, or a program's own"},
		{"yarn.scheduler.fair.preemption", "false", boolean{&s.Preempt}, "Whether the fair scheduler stops containers of a pool that is over its share, for one that is under"},
		{"yarn.scheduler.locality-delay-node-ms", "1s", optionalSpan{span{&s.NodeDelay, ms}}, "How long an application passes up workers that lack its input"},
		{"yarn.scheduler.locality-delay-rack-ms", "1s", optionalSpan{span{&s.RackDelay, ms}}, "How much longer it passes up those on other racks"},
		{"yarn.resourcemanager.am.max-attempts", "2", count{&s.MasterAttempts, 1, 100}, "Crashes of an application's master that fail the application; a lost worker does not count"},

		{"mapreduce.cluster.trusted-users", "", verbatim{&s.TrustedUsers}, "Who besides the superuser may submit where tasks cannot be given users of their own, separated by commas; * is everyone"},
		{"mapreduce.job.queuename", "default", fileName{&s.Queue}, "The queue or pool of a job or an application"},
		{"mapreduce.job.priority", "normal", word{&s.Priority}, "Its priority: very_low, low, normal, high or very_high, or 1 to 5"},
		{"mapreduce.map.speculative", "true", boolean{&s.BackUpMaps}, "Whether a slow map gets a second attempt beside it"},
		{"mapreduce.reduce.speculative", "true", boolean{&s.BackUpReduces}, "Likewise for a reduce"},
		{"mapreduce.job.speculative.rule", "late", word{&s.BackupRule}, "Which attempts count as slow: by late, by Hadoop's classic rule, none, or by a program's own"},
		{"mapreduce.job.speculative.minimum-runtime", "5s", span{&s.BackupAfter, ms}, "How long an attempt or a fetch runs before it can count as slow"},
		{"mapreduce.map.resource.yarn.io/gpu", "0", count{&s.MapGPUs, 0, 1024}, "GPUs for each map task"},
		{"mapreduce.reduce.resource.yarn.io/gpu", "0", count{&s.ReduceGPUs, 0, 1024}, "Likewise for a reduce task"},
		{"mapreduce.map.memory.mb", "1GiB", size{&s.MapMemory, mib, mib, tib}, "Memory reserved for a map task, which sizes its buffers to stay within it"},
		{"mapreduce.reduce.memory.mb", "1GiB", size{&s.ReduceMemory, mib, mib, tib}, "Likewise for a reduce task"},
		{"mapreduce.task.timeout", "10m", optionalSpan{span{&s.TaskTimeout, ms}}, "How long an attempt may go without progress; 0 is for ever"},
		{"mapreduce.job.maxtaskfailures.per.tracker", "3", count{&s.NodeFailures, 1, 1 << 30}, "Failures on one worker after which a job keeps away from it"},
		{"mapreduce.job.counters.max", "120", count{&s.MaxCounters, 0, 100_000}, "A job's own counters"},
		{"mapreduce.map.maxattempts", "4", count{&s.MapAttempts, 1, 100}, "Failures of one map task that fail its job"},
		{"mapreduce.reduce.maxattempts", "4", count{&s.ReduceAttempts, 1, 100}, "Failures of one reduce task that fail its job"},
		{"mapreduce.task.io.sort.mb", "100MiB", size{&s.SortBuffer, mib, kib, 2 * gib}, "Records that a task holds before it spills them to disk; at most a third of its memory"},
		{"mapreduce.task.io.sort.factor", "256", count{&s.MergeFactor, 2, 1000}, "Sorted runs merged at a time"},
		{"mapreduce.input.fileinputformat.split.maxsize", "1TiB", size{&s.MaxSplit, 1, 1, math.MaxInt64}, "The largest split, if it is to be smaller than a block"},
		{"mapreduce.input.fileinputformat.split.minsize", "1", size{&s.MinSplit, 1, 0, math.MaxInt64}, "The smallest split, if it is to be larger than a block"},
		{"mapreduce.input.fileinputformat.input.dir.recursive", "false", boolean{&s.Recursive}, "Whether a job reads the directories inside its input"},
		{"textinputformat.record.delimiter", "", verbatim{&s.Delimiter}, "What ends a record of text, in place of LF, CRLF and CR"},
		{"mapreduce.output.fileoutputformat.compress", "false", boolean{&s.Compress}, "Whether a job's output is compressed"},
		{"mapreduce.output.fileoutputformat.compress.codec", "DefaultCodec", codecName{&s.Codec}, "One of Hadoop's classes, or gzip, bzip2, deflate, zstd, snappy or lz4"},
		{"mapreduce.output.fileoutputformat.compress.type", "record", choice{&s.CompressType, []string{"none", "record", "block"}}, "What is compressed in a SequenceFile: each record, a block of them, or none"},
		{"sim.task.bytes-per-second", "100MiB", size{&s.TaskRate, 1, 1, tib}, "In simulation: the input that a map or a reduce gets through in a second of CPU time"},
		{"sim.task.sorted-bytes-per-second", "300MiB", size{&s.SortRate, 1, 1, tib}, "Likewise, the bytes that a map sorts"},
		{"sim.task.time-per-record", "0", optionalSpan{span{&s.ReadCost, time.Nanosecond}}, "In simulation: the further CPU time for each record that a map reads"},
		{"sim.task.time-per-emit", "0", optionalSpan{span{&s.EmitCost, time.Nanosecond}}, "Likewise for each that it emits"},
		{"sim.task.time-per-sorted-record", "0", optionalSpan{span{&s.SortCost, time.Nanosecond}}, "Likewise for each that it sorts"},
	}
}

// GPUs returns those that NodeGPUs names. Whoever starts a real node resolves auto.
func (s *Settings) GPUs() []string {
	if strings.EqualFold(s.NodeGPUs, "auto") || strings.EqualFold(s.NodeGPUs, "none") {
		return nil
	}
	var ids []string
	for field := range strings.FieldsSeq(strings.ReplaceAll(s.NodeGPUs, ",", " ")) {
		if id, _, _ := strings.Cut(field, ":"); !slices.Contains(ids, id) { // Hadoop writes index:minor
			ids = append(ids, id)
		}
	}
	return ids
}
