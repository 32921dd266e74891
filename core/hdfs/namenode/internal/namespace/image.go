package namespace

import (
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/rpc"
)

// recordItems is about how many inodes and blocks one record of a snapshot holds.
const recordItems = 4096

// Snapshot freezes the namespace in constant time. The function that it returns may run beside later commands.
func (ns *Namespace) Snapshot() func() [][]byte {
	hosts, inodes, blocks := ns.hosts.Copy(), ns.inodes.Copy(), ns.blocks.Copy()
	image := &Image{Pool: ns.pool, LastInode: uint64(ns.lastInode), LastBlock: uint64(ns.lastBlock), LastStamp: ns.lastStamp}
	return func() (records [][]byte) {
		image.Hosts = hosts.Values()
		items := 0
		inodes.Scan(func(_ hdfs.InodeID, inode *Inode) bool {
			if items >= recordItems {
				records, image, items = append(records, rpc.Encode(image)), &Image{}, 0
			}
			saved := &InodeImage{Status: inode.Status(), Parent: uint64(inode.Parent), Writer: inode.Writer}
			for _, id := range inode.Blocks {
				block, _ := blocks.Get(id)
				saved.Blocks = append(saved.Blocks, block.image())
			}
			image.Inodes, items = append(image.Inodes, saved), items+1+len(inode.Blocks)
			return true
		})
		return append(records, rpc.Encode(image))
	}
}

func (b Block) image() *BlockImage {
	saved := &BlockImage{Block: b.Message(), Written: uint32(b.Written)}
	if b.Building != nil {
		saved.Pipeline, saved.ReservedStamp = b.Building.Pipeline, b.Building.ReservedStamp
	}
	return saved
}

// Restore replaces the namespace with a snapshot's.
func (ns *Namespace) Restore(records [][]byte) error {
	*ns = *New(ns.observer)
	for i, record := range records {
		image := &Image{}
		if err := rpc.Decode(record, image); err != nil {
			return err
		}
		if i == 0 {
			ns.pool, ns.lastInode, ns.lastBlock, ns.lastStamp = image.Pool, hdfs.InodeID(image.LastInode), hdfs.BlockID(image.LastBlock), image.LastStamp
			ns.Register(image.Hosts)
		}
		for _, saved := range image.Inodes {
			ns.restoreInode(saved)
		}
	}
	return nil
}

func (ns *Namespace) restoreInode(saved *InodeImage) {
	s := saved.Status
	inode := &Inode{
		ID: hdfs.InodeID(s.Id), Parent: hdfs.InodeID(saved.Parent), Name: s.Name, Owner: s.Owner, Group: s.Group,
		ModifiedMillis: s.ModifiedMillis, Mode: uint16(s.Mode), Directory: s.Directory,
		Replication: uint16(s.Replication), BlockSize: s.BlockSize, Writer: saved.Writer,
	}
	for _, b := range saved.Blocks {
		block := Block{ID: b.Block.BlockID(), File: inode.ID, Stamp: b.Block.Stamp, Offset: inode.Length, Length: b.Block.Length, Written: int(b.Written)}
		if len(b.Pipeline) > 0 {
			block.Building = &Building{b.Pipeline, b.ReservedStamp}
		}
		ns.blocks.Set(block.ID, block)
		inode.Blocks, inode.Length = append(inode.Blocks, block.ID), inode.Length+block.Length
	}
	ns.inodes.Load(inode.ID, inode)
	if inode.ID != rootID {
		ns.entries.Set(entry{inode.Parent, inode.Name, inode.ID})
	}
	if inode.Writer != "" {
		ns.open.Insert(inode.ID)
	}
}

// View lists the files.
func (ns *Namespace) View() hdfs.NamespaceView {
	view := hdfs.NamespaceView{Blocks: ns.blocks.Len()}
	var visit func(dir hdfs.InodeID, path string)
	visit = func(dir hdfs.InodeID, path string) {
		for inode := range ns.children(dir, "") {
			if inode.Directory {
				visit(inode.ID, path+"/"+inode.Name)
				continue
			}
			file := hdfs.FileView{Path: path + "/" + inode.Name, Length: inode.Length, Replication: int(inode.Replication), Open: inode.Writer != ""}
			for _, id := range inode.Blocks {
				block, _ := ns.Block(id)
				file.Blocks = append(file.Blocks, hdfs.BlockView{ID: block.ID, Stamp: block.Stamp, Length: block.Length, Building: block.Building != nil})
			}
			view.Files = append(view.Files, file)
		}
	}
	visit(rootID, "")
	return view
}
