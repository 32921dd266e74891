// Package hdfs is the protocol between the NameNode, the DataNodes and their clients: its
// messages, who may send each, and block tokens. It is not for use outside Howdah.
package hdfs

import (
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
)

// The services, which also name the daemons' roles and folders.
const (
	NameNode = "namenode"
	DataNode = "datanode"
)

// clients may use the namespace. A master does so on behalf of a job's owner.
const clients = env.User | env.Job | env.Master

// Calls to the leading NameNode.
var (
	Stat   = consensus.NewMethod[StatRequest, FileStatus]("Stat", clients)
	List   = consensus.NewMethod[ListRequest, Listing]("List", clients)
	Locate = consensus.NewMethod[LocateRequest, LocatedFile]("Locate", clients)
	Mkdir  = consensus.NewMethod[MkdirRequest, rpc.Empty]("Mkdir", clients)
	Create = consensus.NewMethod[CreateRequest, FileStatus]("Create", clients)
	Rename = consensus.NewMethod[RenameRequest, rpc.Empty]("Rename", clients)
	Delete = consensus.NewMethod[DeleteRequest, rpc.Empty]("Delete", clients)
	Report = consensus.NewMethod[ReportRequest, ClusterReport]("Report", clients)

	Summarize     = consensus.NewMethod[StatRequest, Summary]("Summarize", clients)
	SetAttributes = consensus.NewMethod[AttributesRequest, rpc.Empty]("SetAttributes", clients)
	Truncate      = consensus.NewMethod[TruncateRequest, rpc.Empty]("Truncate", clients)
	Concat        = consensus.NewMethod[ConcatRequest, rpc.Empty]("Concat", clients)
	// Recode gives a file the blocks of a copy of it, and removes that.
	Recode    = consensus.NewMethod[RecodeRequest, rpc.Empty]("Recode", clients)
	GetACL    = consensus.NewMethod[StatRequest, Acl]("GetAcl", clients)
	ChangeACL = consensus.NewMethod[AclRequest, rpc.Empty]("ChangeAcl", clients)
	// GetXattrs returns all that the caller may see.
	GetXattrs   = consensus.NewMethod[StatRequest, Xattrs]("GetXattrs", clients)
	ChangeXattr = consensus.NewMethod[XattrRequest, rpc.Empty]("ChangeXattr", clients)

	ChangeSnapshots = consensus.NewMethod[SnapshotRequest, rpc.Empty]("ChangeSnapshots", clients)
	// ListSnapshottables returns those that the caller owns.
	ListSnapshottables = consensus.NewMethod[rpc.Empty, Snapshottables]("ListSnapshottables", clients)

	// Append gives the caller the lease of a closed file.
	Append = consensus.NewMethod[LeaseRequest, FileStatus]("Append", clients)
	// RecoverLease takes a file from its writer. The file is closed soon after.
	RecoverLease = consensus.NewMethod[LeaseRequest, FileStatus]("RecoverLease", clients)

	// AddBlock finishes the last block, if there is one, and begins another.
	AddBlock = consensus.NewMethod[WriterRequest, LocatedBlock]("AddBlock", clients)
	// AbandonBlock drops the last block.
	AbandonBlock = consensus.NewMethod[WriterRequest, rpc.Empty]("AbandonBlock", clients)
	// NewStamp reserves a generation stamp for the last block.
	NewStamp = consensus.NewMethod[WriterRequest, LocatedBlock]("NewStamp", clients)
	// UpdatePipeline gives the last block the reserved stamp, which its new pipeline has taken.
	UpdatePipeline = consensus.NewMethod[WriterRequest, rpc.Empty]("UpdatePipeline", clients)
	// Flushed says that some of the last block has been promised to readers. A group is then finished.
	Flushed = consensus.NewMethod[WriterRequest, rpc.Empty]("Flushed", clients)
	// Secure finishes the last block, if it is named, and waits until the finished ones are as safe as after a close.
	Secure = consensus.NewMethod[WriterRequest, rpc.Empty]("Secure", clients)
	// Release gives up a lease, so that the NameNode closes the file.
	Release = consensus.NewMethod[WriterRequest, rpc.Empty]("Release", clients)
	// Complete finishes the last block, if there is one, and closes the file.
	Complete   = consensus.NewMethod[WriterRequest, rpc.Empty]("Complete", clients)
	RenewLease = consensus.NewMethod[rpc.Empty, rpc.Empty]("RenewLease", clients)
)

// The superuser's calls to the leading NameNode.
var (
	SetGroups   = consensus.NewMethod[Membership, rpc.Empty]("SetGroups", env.User)
	SetSafeMode = consensus.NewMethod[SafeModeRequest, rpc.Empty]("SetSafeMode", env.User)
	SetService  = consensus.NewMethod[ServiceRequest, rpc.Empty]("SetService", env.User)
	// Balance plans some moves, unless earlier ones are still under way.
	Balance = consensus.NewMethod[BalanceRequest, BalanceProgress]("Balance", env.User)
)

// SendHeartbeat is a DataNode's call to every NameNode, leading or not.
var SendHeartbeat = rpc.NewMethod[Heartbeat, Orders]("Heartbeat", env.Worker)

// Calls to a DataNode.
var (
	ReadBlock  = rpc.NewConversation[ReadRequest](DataNode, "ReadBlock", env.Bulk, env.Anyone)
	WriteBlock = rpc.NewConversation[WriteRequest](DataNode, "WriteBlock", env.Bulk, env.Anyone)
	// GetPiece and PutBlock move up to SmallBytes without the cost of a stream.
	GetPiece = rpc.NewMethod[ReadRequest, Piece]("GetPiece", env.Anyone)
	PutBlock = rpc.NewMethod[PutRequest, rpc.Empty]("PutBlock", env.Anyone)
	// Visible says how much of a block under construction can be read.
	Visible = rpc.NewMethod[ReadRequest, Holding]("Visible", env.Anyone)
	// Checksum hashes a block's checksums.
	Checksum = rpc.NewMethod[ReadRequest, Digest]("Checksum", env.Anyone)
	Seal     = rpc.NewMethod[SealRequest, Holding]("Seal", env.Master)
	Clone    = rpc.NewMethod[CloneRequest, rpc.Empty]("Clone", env.Master)
	// Verify reads a whole finished replica, and succeeds if it is intact and will be kept.
	Verify = rpc.NewMethod[ReadRequest, rpc.Empty]("Verify", env.Worker)
)

// MaxSnapshots bounds those of one directory.
const MaxSnapshots = 65_536

// SmallBytes is the most of a block that travels in a call.
const SmallBytes = 64 << 10

// slowestDisk is the rate, in bytes a second, that a DataNode is given to go through a replica.
const slowestDisk = 4 * env.MiB

// DiskTimeout is how long to wait for a call that makes a DataNode go through so many bytes.
func DiskTimeout(dataTimeout time.Duration, bytes int64) time.Duration {
	return dataTimeout + env.Cost(bytes, slowestDisk)
}

// BlockID returns the block's id.
func (b *Block) BlockID() BlockID { return BlockID(b.GetId()) }

// Peer returns what to dial.
func (h *Host) Peer() env.Peer { return env.Peer{Name: h.GetName(), Address: h.GetAddress()} }

// Place returns where the host is.
func (h *Host) Place() topology.Place {
	return topology.Place{Node: h.GetName(), Rack: topology.Rack(h.GetRack())}
}
