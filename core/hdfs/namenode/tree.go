package namenode

import (
	"sort"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/topology"
)

// serveTree answers the calls that name paths.
func (n *NameNode) serveTree() {
	g := n.group
	hdfs.Mkdir.Handle(g, change(n, "Mkdir", silent(n.ns.Mkdir)))
	hdfs.Create.Handle(g, renewing(n, change(n, "Create", n.ns.Create)))
	hdfs.Rename.Handle(g, change(n, "Rename", silent(n.ns.Rename)))
	hdfs.Delete.Handle(g, change(n, "Delete", silent(n.ns.Delete)))
	hdfs.SetAttributes.Handle(g, change(n, "SetAttributes", silent(n.ns.SetAttributes)))
	hdfs.Recode.Handle(g, change(n, "Recode", silent(n.ns.Recode)))
	hdfs.ChangeACL.Handle(g, change(n, "ChangeAcl", silent(n.ns.ChangeACL)))
	hdfs.ChangeXattr.Handle(g, change(n, "ChangeXattr", silent(n.ns.ChangeXattr)))
	hdfs.ChangeSnapshots.Handle(g, change(n, "ChangeSnapshots", silent(n.ns.ChangeSnapshots)))
	hdfs.Append.Handle(g, renewing(n, preempting(n, change(n, "Append", n.ns.Append))))
	hdfs.Truncate.Handle(g, preempting(n, change(n, "Truncate", silent(n.ns.Truncate))))
	hdfs.Concat.Handle(g, preempting(n, change(n, "Concat", silent(n.ns.Concat))))
	hdfs.RecoverLease.Handle(g, change(n, "RecoverLease", func(c consensus.Context, r *hdfs.LeaseRequest) (*hdfs.FileStatus, error) {
		defer n.leases.revoked.Notify()
		return n.ns.RecoverLease(c, r)
	}))
	hdfs.Stat.Handle(g, own(n, consensus.Read(n.stat)))
	hdfs.Summarize.Handle(g, own(n, consensus.Read(n.ns.Summarize)))
	hdfs.GetACL.Handle(g, own(n, consensus.Read(n.ns.ACL)))
	hdfs.GetXattrs.Handle(g, own(n, consensus.Read(n.ns.Xattrs)))
	hdfs.ListSnapshottables.Handle(g, consensus.Read(func(user string, _ *rpc.Empty) (*hdfs.Snapshottables, error) { return n.ns.Snapshottables(user), nil }))
	hdfs.List.Handle(g, own(n, consensus.Read(n.list)))
	hdfs.Locate.Handle(g, own(n, n.locate))
}

// change defines a command that a user makes, which safe mode refuses.
func change[Q, R any, PQ rpc.Pointer[Q], PR rpc.Pointer[R]](
	n *NameNode, name string, apply func(consensus.Context, PQ) (PR, error),
) func(*consensus.Call, PQ) (PR, error) {
	return own(n, consensus.Define(n.group, name, func(c consensus.Context, request PQ) (PR, error) {
		if n.ns.SafeMode() {
			return nil, status.SafeMode
		}
		reply, err := apply(c, request)
		if n.ns.Doomed() || n.ns.Cutting() {
			n.chores.Notify()
		}
		return reply, err
	}))
}

func (n *NameNode) stat(user string, r *hdfs.StatRequest) (*hdfs.FileStatus, error) {
	found, err := n.ns.Stat(user, r)
	if err != nil {
		return nil, err
	} else if r.Inherited {
		found.Coding = n.ns.Policy(found.Inode)
	}
	return n.ns.Status(found.Inode, found.Name()), nil
}

func (n *NameNode) list(user string, r *hdfs.ListRequest) (*hdfs.Listing, error) {
	page := n.config.Settings.ListingPage
	if r.Limit > 0 {
		page = min(page, int(r.Limit))
	}
	listing, err := n.ns.List(user, r, page)
	if err != nil || !r.Locations {
		return listing, err
	}
	for i, entry := range listing.Entries {
		if page <= 0 {
			listing.Entries, listing.More = listing.Entries[:i], true
			break
		}
		blocks := n.page(n.ns.Listed(entry), 0, topology.Place{}, n.blocks.Locate)
		listing.Located, page = append(listing.Located, &hdfs.LocatedFile{Blocks: blocks}), page-len(blocks)
	}
	return listing, nil
}

func (n *NameNode) locate(call *consensus.Call, r *hdfs.LocateRequest) (*hdfs.LocatedFile, error) {
	if err := call.Barrier(); err != nil {
		return nil, err
	}
	file, err := n.ns.Open(call.User, r)
	if err != nil {
		return nil, err
	}
	blocks := n.page(file.Inode, r.Offset, r.Near.Place(), n.blocks.Readable)
	if len(blocks) > 0 && (len(blocks[0].Hosts) == 0 || len(blocks[0].Shards) > 0 && blocks[0].Spare()+int(blocks[0].Corrupt) < 0) && n.blocks.Starting() {
		n.env.Probe.Hit(probe.SafeModeRead)
		return nil, status.Retry.Errorf("%v: the DataNodes that hold %v have not reported", status.SafeMode, blocks[0].Block.BlockID())
	}
	if file.At != 0 {
		n.env.Probe.Hit(probe.SnapshotRead)
	} else if r.Id == 0 {
		n.noteAccess(call.Own(), file.Inode)
	}
	return &hdfs.LocatedFile{Status: n.ns.Status(file.Inode, file.Name()), Blocks: blocks}, nil
}

// page returns some of a file's blocks, from the one that has an offset or may grow to it.
func (n *NameNode) page(
	file namespace.Inode, offset int64, near topology.Place, locate func(namespace.Block, topology.Place) *hdfs.LocatedBlock,
) (blocks []*hdfs.LocatedBlock) {
	spans := n.ns.Spans(file)
	first := max(sort.Search(len(spans), func(i int) bool { return spans[i].Offset > offset })-1, 0)
	for i := first; i < min(first+n.config.Settings.ListingPage, len(spans)); i++ {
		block, _ := n.ns.Block(spans[i].Block)
		if part := n.ns.Part(file, spans, i); part > 0 || block.Promised() && file.At == 0 {
			located := locate(block, near)
			located.Offset, located.Block.Length, located.Growing = spans[i].Offset, part, located.Growing && file.At == 0
			blocks = append(blocks, located)
		}
	}
	return blocks
}

// noteAccess renews a file's access time if it is old, without keeping the reader waiting.
func (n *NameNode) noteAccess(own *consensus.Call, file namespace.Inode) {
	precision := n.config.Settings.AccessPrecision.Milliseconds()
	if precision == 0 || n.env.Wall().UnixMilli()-file.Accessed <= precision || n.noting[file.ID] || n.ns.SafeMode() {
		return
	}
	n.noting[file.ID] = true
	n.env.Spawn("note-access", func() {
		defer delete(n.noting, file.ID)
		_, _ = n.commit.noteAccess(own, &namespace.AccessRequest{File: uint64(file.ID)}) // if it fails, the next reader will try
	})
}
