// Package probe names the conditions in core that a search must reach, and the rare paths that it
// may take. A scenario can fire a fault when one is hit.
package probe

// Consensus.
const (
	LogUnsynced        = "raft.log-unsynced"
	TornLogTail        = "raft.torn-log-tail"
	LogLost            = "raft.log-lost"
	MemberReplaced     = "raft.member-replaced"
	MemberRetired      = "raft.member-retired"
	HandedOver         = "raft.handed-over"
	LeaderDiskStuck    = "raft.leader-disk-stuck"
	SnapshotTaken      = "raft.snapshot-taken"
	SnapshotInstalling = "raft.snapshot-installing"
	DeposedMidCommit   = "raft.deposed-mid-commit"
	DeposedMidRead     = "raft.deposed-mid-read"
	SessionExpired     = "raft.session-expired"
	CallRepeated       = "raft.call-repeated"
	CallFenced         = "raft.call-fenced"
	RareReplyLost      = "rare.reply-lost"
	RareMasterUnknown  = "rare.master-unknown"
)

// HDFS.
const (
	NameNodeElected   = "hdfs.namenode-elected"
	SafeModeRead      = "hdfs.safe-mode-read"
	DataNodeDead      = "hdfs.datanode-dead"
	CopyOrdered       = "hdfs.copy-ordered"
	CopyFailed        = "hdfs.copy-failed"
	ExcessTrimmed     = "hdfs.excess-trimmed"
	TrimDeferred      = "hdfs.trim-deferred"
	TrimRefused       = "hdfs.trim-refused"
	BadReplicaDeleted = "hdfs.bad-replica-deleted"
	OldOrdersRefused  = "hdfs.old-orders-refused"
	CloseAwaitsCopy   = "hdfs.close-awaits-copy"
	LeaseExpired      = "hdfs.lease-expired"
	BlockSealed       = "hdfs.block-sealed"
	BlockAdded        = "hdfs.block-added"
	BlockAbandoned    = "hdfs.block-abandoned"
	PacketReceived    = "hdfs.packet-received"
	PipelineResumed   = "hdfs.pipeline-resumed"
	NodeEjected       = "hdfs.node-ejected"
	ResumeTooShort    = "hdfs.resume-too-short"
	WriterInterrupted = "hdfs.writer-interrupted"
	OldStampRefused   = "hdfs.old-stamp-refused"
	ReplicaSynced     = "hdfs.replica-synced"
	ReplicaFinalized  = "hdfs.replica-finalized"
	ReplicaCorrupt    = "hdfs.replica-corrupt"
	SyncFailed        = "hdfs.sync-failed"
	WriteFailed       = "hdfs.write-failed"
	DiskFailed        = "hdfs.disk-failed"
	FileClosed        = "hdfs.file-closed"
	ReadFailedOver    = "hdfs.read-failed-over"
	BlockReopened     = "hdfs.block-reopened"
	Flushed           = "hdfs.flushed"
	FlushSecured      = "hdfs.flush-secured"
	TailRescued       = "hdfs.tail-rescued"
	GrowingRead       = "hdfs.growing-read"
	ReadHedged        = "hdfs.read-hedged"
	LocalRead         = "hdfs.local-read"
	LeasePreempted    = "hdfs.lease-preempted"
	RecoveryWaits     = "hdfs.recovery-waits"
	AppendUndone      = "hdfs.append-undone"
	BlockCut          = "hdfs.block-cut"
	TreeReaped        = "hdfs.tree-reaped"
	ReportSplit       = "hdfs.report-split"
	SegmentSynced     = "hdfs.segment-synced"
	SegmentCompacted  = "hdfs.segment-compacted"
	DiskRejoined      = "hdfs.disk-rejoined"
	BlockMoved        = "hdfs.block-moved"
	Decommissioned    = "hdfs.decommissioned"
	TrashEmptied      = "hdfs.trash-emptied"
	SnapshotRead      = "hdfs.snapshot-read"
	SealedForSnapshot = "hdfs.sealed-for-snapshot"
	ShardDropped      = "hdfs.shard-dropped"
	ShardDecoded      = "hdfs.shard-decoded"
	ShardHedged       = "hdfs.shard-hedged"
	ShardRebuilt      = "hdfs.shard-rebuilt"
	ShardSpread       = "hdfs.shard-spread"
	GroupCut          = "hdfs.group-cut"
	Recoded           = "hdfs.recoded"
	MountCrossed      = "hdfs.mount-crossed"
	RareFullReport    = "rare.full-report"
	RareFarthestFirst = "rare.farthest-first"
	RareAwaitAcks     = "rare.await-acks"
	RareDecode        = "rare.decode"
)

// YARN and MapReduce.
const (
	JobTrackerElected = "job.jobtracker-elected"
	TrackerExpired    = "job.tracker-expired"
	TrackerRestarted  = "job.tracker-restarted"
	ContainerStarted  = "job.container-started"
	ContainerAdopted  = "job.container-adopted"
	ContainerKilled   = "job.container-killed"
	AttemptFailed     = "job.attempt-failed"
	MapSpilled        = "job.map-spilled"
	MapDone           = "job.map-done"
	MapOutputLost     = "job.map-output-lost"
	Fetching          = "job.fetching"
	FetchedToDisk     = "job.fetched-to-disk"
	FetchFailed       = "job.fetch-failed"
	OutputShared      = "job.output-shared"
	FetchDamaged      = "job.fetch-damaged"
	AttemptTimedOut   = "job.attempt-timed-out"
	TrackerShunned    = "job.tracker-shunned"
	Localized         = "job.localized"
	CommandStarted    = "job.command-started"
	MergedTwice       = "job.merged-twice"
	PartWritten       = "job.part-written"
	PartPublished     = "job.part-published"
	OutputFinished    = "job.output-finished"
	LocalityDelayed   = "job.locality-delayed"
	NodeReserved      = "job.node-reserved"
	Preempted         = "job.preempted"
	BackupStarted     = "job.backup-started"
	BackupWon         = "job.backup-won"
	ShuffleCrawled    = "job.shuffle-crawled"
	QueuesRefreshed   = "job.queues-refreshed"
	MasterAttached    = "job.master-attached"
	MasterFenced      = "job.master-fenced"
	ContainerDone     = "job.container-done"
	CacheHit          = "job.cache-hit"
	OverMemory        = "job.over-memory"
	RarePokeLost      = "rare.poke-lost"
	RareFreshProcess  = "rare.fresh-process"
	RareFetchOwn      = "rare.fetch-own"
)

// All returns every probe's name.
func All() []string {
	return []string{
		LogUnsynced, TornLogTail, LogLost, MemberReplaced, MemberRetired, HandedOver, LeaderDiskStuck, SnapshotTaken, SnapshotInstalling,
		DeposedMidCommit, DeposedMidRead, SessionExpired, CallRepeated, CallFenced, RareReplyLost, RareMasterUnknown, NameNodeElected,
		SafeModeRead, DataNodeDead, CopyOrdered, CopyFailed, ExcessTrimmed, TrimDeferred, TrimRefused, BadReplicaDeleted, OldOrdersRefused,
		CloseAwaitsCopy, LeaseExpired, BlockSealed, BlockAdded, BlockAbandoned, PacketReceived, PipelineResumed, NodeEjected,
		ResumeTooShort, WriterInterrupted, OldStampRefused, ReplicaSynced, ReplicaFinalized, ReplicaCorrupt, SyncFailed,
		WriteFailed, DiskFailed, FileClosed, ReadFailedOver, BlockReopened, Flushed, FlushSecured, TailRescued, GrowingRead, ReadHedged,
		LocalRead, LeasePreempted, RecoveryWaits, AppendUndone, BlockCut, TreeReaped, ReportSplit, SegmentSynced,
		SegmentCompacted, DiskRejoined, BlockMoved, Decommissioned, TrashEmptied, SnapshotRead, SealedForSnapshot,
		ShardDropped, ShardDecoded, ShardHedged, ShardRebuilt, ShardSpread, GroupCut, Recoded, MountCrossed,
		RareFullReport, RareFarthestFirst, RareAwaitAcks, RareDecode,
		JobTrackerElected, TrackerExpired, TrackerRestarted, ContainerStarted, ContainerAdopted, ContainerKilled,
		AttemptFailed, MapSpilled, MapDone, MapOutputLost, Fetching, FetchedToDisk, FetchFailed, OutputShared, FetchDamaged, AttemptTimedOut,
		TrackerShunned, Localized, CommandStarted, MergedTwice, PartWritten,
		PartPublished, OutputFinished, LocalityDelayed, NodeReserved, Preempted, BackupStarted, BackupWon, ShuffleCrawled, QueuesRefreshed,
		MasterAttached, MasterFenced, ContainerDone, CacheHit, OverMemory, RarePokeLost, RareFreshProcess, RareFetchOwn,
	}
}
