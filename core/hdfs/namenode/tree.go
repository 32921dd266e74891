package namenode

import (
	"sort"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// serveTree answers the calls that name paths.
func (n *NameNode) serveTree() {
	g := n.group
	hdfs.Mkdir.Handle(g, consensus.Define(g, "Mkdir", silent(n.ns.Mkdir)))
	hdfs.Create.Handle(g, renewing(n, consensus.Define(g, "Create", n.ns.Create)))
	hdfs.Rename.Handle(g, consensus.Define(g, "Rename", silent(n.ns.Rename)))
	hdfs.Delete.Handle(g, consensus.Define(g, "Delete", silent(n.ns.Delete)))
	hdfs.Stat.Handle(g, consensus.Read(func(r *hdfs.StatRequest) (*hdfs.FileStatus, error) {
		inode, err := n.ns.Lookup(r.Path)
		if err != nil {
			return nil, err
		}
		return inode.Status(), nil
	}))
	hdfs.List.Handle(g, consensus.Read(func(r *hdfs.ListRequest) (*hdfs.Listing, error) {
		return n.ns.List(r, n.config.Settings.ListingPage)
	}))
	hdfs.Locate.Handle(g, consensus.Read(n.locate))
	hdfs.Report.Handle(g, consensus.Read(func(*rpc.Empty) (*hdfs.ClusterReport, error) {
		return &hdfs.ClusterReport{
			Settings: n.config.Settings.Changes(), Leader: n.config.Self, Live: n.blocks.Live(), SafeMode: n.blocks.SafeMode(),
		}, nil
	}))
}

func (n *NameNode) locate(r *hdfs.LocateRequest) (*hdfs.LocatedFile, error) {
	file, err := n.file(r)
	if err != nil {
		return nil, err
	}
	located := &hdfs.LocatedFile{Status: file.Status()}
	first := sort.Search(len(file.Blocks), func(i int) bool {
		block, _ := n.ns.Block(file.Blocks[i])
		return block.Building != nil || block.Offset+block.Length > r.Offset
	})
	for _, id := range file.Blocks[first:min(first+n.config.Settings.ListingPage, len(file.Blocks))] {
		if block, _ := n.ns.Block(id); block.Building == nil {
			located.Blocks = append(located.Blocks, n.blocks.Locate(block, r.Near.Place()))
		}
	}
	if len(located.Blocks) > 0 && len(located.Blocks[0].Hosts) == 0 && n.blocks.SafeMode() {
		n.env.Probe.Hit(probe.SafeModeRead)
		return nil, status.Retry.Errorf("Name node is in safe mode: the DataNodes that hold %v have not reported", located.Blocks[0].Block.BlockID())
	}
	return located, nil
}

func (n *NameNode) file(r *hdfs.LocateRequest) (file *namespace.Inode, err error) {
	if r.Id == 0 {
		file, err = n.ns.Lookup(r.Path)
	} else if file = n.ns.Inode(hdfs.InodeID(r.Id)); file == nil {
		err = status.NotFound
	}
	if err == nil && file.Directory {
		err = status.IsDirectory
	}
	return file, err
}
