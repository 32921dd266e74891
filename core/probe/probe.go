// Package probe names the conditions in core that a search must reach, and the rare paths that it
// may take. A scenario can fire a fault when one is hit.
package probe

// Consensus.
const (
	LogUnsynced        = "raft.log-unsynced"
	TornLogTail        = "raft.torn-log-tail"
	LogLost            = "raft.log-lost"
	MemberReplaced     = "raft.member-replaced"
	LeaderDiskStuck    = "raft.leader-disk-stuck"
	SnapshotTaken      = "raft.snapshot-taken"
	SnapshotInstalling = "raft.snapshot-installing"
	DeposedMidCommit   = "raft.deposed-mid-commit"
	DeposedMidRead     = "raft.deposed-mid-read"
	SessionExpired     = "raft.session-expired"
	CallRepeated       = "raft.call-repeated"
	CallFenced         = "raft.call-fenced"
	RareReplyLost      = "rare.reply-lost"
)
