package namespace

import (
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Lease returns nil for a file that is closed.
func (ns *Namespace) Lease(file hdfs.InodeID) *Lease { return ns.leases.At(file) }

// Leases returns those of all open files.
func (ns *Namespace) Leases() []*Lease { return values(&ns.leases) }

// Append gives the calling client the lease of a closed file.
func (ns *Namespace) Append(c consensus.Context, r *hdfs.LeaseRequest) (*hdfs.FileStatus, error) {
	file, err := ns.closedFile(c, r.Path)
	if err != nil {
		return nil, err
	}
	ns.leases.Set(file.ID, &Lease{File: uint64(file.ID), Writer: c.Client})
	return ns.Status(file.Inode, file.Name()), nil
}

// Leased returns a file whose lease the client holds, and its last block, which is zero if it has none.
func (ns *Namespace) Leased(client string, id hdfs.InodeID) (Inode, Block, error) {
	file, exists := ns.Inode(id)
	switch lease := ns.Lease(id); {
	case !exists || !ns.attached(file) && !lease.GetDeleted():
		return file, Block{}, status.LeaseLost.Errorf("the file was deleted or replaced while it was being written")
	case lease == nil || lease.Writer != client:
		return file, Block{}, status.LeaseLost
	}
	last, _ := ns.lastBlockOf(file)
	return file, last, nil
}

// underConstruction is Leased for a request that must name the block under construction.
func (ns *Namespace) underConstruction(c consensus.Context, r *hdfs.WriterRequest) (Inode, Block, error) {
	file, last, err := ns.Leased(c.Client, hdfs.InodeID(r.File))
	if err == nil && (last.Building == nil || last.ID != r.Last.BlockID()) {
		err = status.Invalid.Errorf("%v is not the file's block under construction", r.Last.BlockID())
	}
	return file, last, err
}

func (ns *Namespace) rebuild(b Block, change func(*Building)) {
	building := b.Building.CloneVT()
	change(building)
	ns.building.Set(b.ID, building)
}

// checkFinish returns the space that finishing the block under construction gives back.
func checkFinish(file Inode, last Block, as *hdfs.Block) (int64, error) {
	switch {
	case last.Building == nil:
		return 0, nil
	case last.ID != as.BlockID() || last.Stamp != as.Stamp || as.Length <= last.Length || as.Length > last.ID.Coding().Capacity(file.BlockSize):
		return 0, status.Invalid.Errorf("%v cannot be finished as block %d of stamp %d and %d bytes", last.ID, as.GetId(), as.GetStamp(), as.GetLength())
	}
	return file.reserved(last.ID.Coding()) - file.space(last.ID.Coding(), as.Length), nil
}

// FinishBlock fixes the length of the block under construction, unless that has been done.
func (ns *Namespace) FinishBlock(c consensus.Context, r *hdfs.WriterRequest) error {
	file, last, err := ns.Leased(c.Client, hdfs.InodeID(r.File))
	if err == nil {
		_, err = checkFinish(file, last, r.Last)
	}
	if err != nil || last.Building == nil {
		return err
	}
	if lease := ns.Lease(file.ID); last.Thin(r.Last.Length) && file.Replicas() > 1 {
		ns.leases.Set(file.ID, &Lease{File: lease.File, Writer: lease.Writer, Thin: append(lease.Thin, uint64(last.ID))})
	}
	ns.recharge(file.ID, func() { ns.finish(last.ID, last.Stamp, r.Last.Length, last.Building.Pipeline) })
	return nil
}

// Extensible reports whether an append could go on in a file's last block.
func (ns *Namespace) Extensible(file Inode, last Block) bool {
	return last.ID != 0 && !last.ID.Coded() && last.Building == nil && last.Length < file.BlockSize && ns.cuts.At(last.ID) == nil
}

// AddBlock finishes the last block and begins one on the request's pipeline, or reopens the last one there.
func (ns *Namespace) AddBlock(c consensus.Context, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
	file, last, err := ns.Leased(c.Client, hdfs.InodeID(r.File))
	if err != nil {
		return nil, err
	}
	var coding hdfs.Coding
	if !r.Extend {
		coding = ns.NextCoding(file, last, r.Last)
	}
	if len(r.Pipeline) == 0 || coding != 0 && len(r.Pipeline) != coding.Shards() || r.Extend && (!ns.Extensible(file, last) || last.ID != r.Last.BlockID() || last.Stamp != r.Last.Stamp) {
		return nil, status.Retry.Errorf("no DataNode was chosen for the block")
	}
	spare, err := checkFinish(file, last, r.Last)
	if r.Extend {
		spare = file.space(0, last.Length)
	}
	if err == nil {
		err = ns.afford(Found{Inode: ns.inode(file.parent)}, usage{space: file.reserved(coding) - spare}, 0)
	}
	if err == nil {
		err = ns.FinishBlock(c, r)
	}
	if err != nil {
		return nil, err
	}
	ns.recharge(file.ID, func() {
		if r.Extend {
			ns.building.Set(last.ID, &Building{Block: uint64(last.ID), Pipeline: hostNames(r.Pipeline), ClosedStamp: last.Stamp})
		} else {
			ns.setSpans(file.ID, file.extended(ns.Spans(file), ns.newBlock(file.ID, coding, hostNames(r.Pipeline)), ns.length(file)))
		}
	})
	span := ns.lastSpan(ns.inode(file.ID))
	last, _ = ns.Block(span.Block)
	return &hdfs.LocatedBlock{Block: last.Message(), Offset: span.Offset, Hosts: r.Pipeline}, nil
}

func hostNames(hosts []*hdfs.Host) []string {
	list := make([]string, len(hosts))
	for i, host := range hosts {
		list[i] = host.GetName()
	}
	return list
}

// Promised reports whether a block under construction has bytes that were closed or flushed.
func (b Block) Promised() bool { return b.Length > 0 || b.Building.GetFlushed() }

// AbandonBlock drops the block under construction.
func (ns *Namespace) AbandonBlock(c consensus.Context, r *hdfs.WriterRequest) error {
	file, last, err := ns.underConstruction(c, r)
	if err == nil && last.Promised() {
		err = status.Invalid.Errorf("%v has bytes that must be kept", last.ID)
	}
	if err == nil {
		ns.dropLast(file)
	}
	return err
}

func (ns *Namespace) dropLast(file Inode) {
	ns.recharge(file.ID, func() { ns.dropBlocks(file, len(ns.Spans(file))-1) })
}

// NewStamp reserves a stamp for the block under construction.
func (ns *Namespace) NewStamp(c consensus.Context, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
	_, last, err := ns.underConstruction(c, r)
	if err != nil {
		return nil, err
	}
	return &hdfs.LocatedBlock{Block: &hdfs.Block{Id: uint64(last.ID), Stamp: ns.reserve(last)}}, nil
}

func (ns *Namespace) reserve(b Block) uint64 {
	ns.lastStamp++
	ns.rebuild(b, func(building *Building) { building.ReservedStamp = ns.lastStamp })
	return ns.lastStamp
}

// UpdatePipeline gives the block under construction its reserved stamp, on some of its nodes.
func (ns *Namespace) UpdatePipeline(c consensus.Context, r *hdfs.WriterRequest) error {
	_, last, err := ns.underConstruction(c, r)
	if err != nil {
		return err
	}
	kept := hostNames(r.Pipeline)
	ejected := slices.DeleteFunc(slices.Clone(last.Building.Pipeline), func(name string) bool { return slices.Contains(kept, name) })
	some := len(kept) > 0 && len(kept)+len(ejected) == len(last.Building.Pipeline)
	if last.ID.Coded() {
		ejected, some = nil, slices.EqualFunc(kept, last.Building.Pipeline, func(now, before string) bool { return now == "" || now == before })
	}
	if r.Last.Stamp != last.Building.ReservedStamp || r.Last.Stamp <= last.Stamp || !some {
		return status.Invalid.Errorf("%v cannot take stamp %d on %v", last.ID, r.Last.Stamp, kept)
	}
	ns.blocks.Edit(last.ID).Stamp = r.Last.Stamp
	ns.rebuild(last, func(b *Building) { b.Pipeline, b.Ejected = kept, append(b.Ejected, ejected...) })
	return nil
}

// Flushed records that the block under construction has bytes that readers and a recovery must find. A group is finished.
func (ns *Namespace) Flushed(c consensus.Context, r *hdfs.WriterRequest) error {
	if r.Last.BlockID().Coded() {
		return ns.FinishBlock(c, r)
	}
	_, last, err := ns.underConstruction(c, r)
	if err == nil {
		ns.rebuild(last, func(b *Building) { b.Flushed = true })
	}
	return err
}

// Complete finishes the last block and closes the file.
func (ns *Namespace) Complete(c consensus.Context, r *hdfs.WriterRequest) error {
	err := ns.FinishBlock(c, r)
	if err == nil {
		ns.close(c, hdfs.InodeID(r.File))
	}
	return err
}

func (ns *Namespace) close(c consensus.Context, id hdfs.InodeID) {
	if ns.preserve(id); ns.Lease(id).GetDeleted() {
		ns.doomed = append(ns.doomed, id)
	}
	ns.inodes.Edit(id).modified = c.UnixMillis
	ns.leases.Delete(id)
}
