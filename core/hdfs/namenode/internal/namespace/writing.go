package namespace

import (
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Recovering holds the lease of a file that the NameNode is closing in place of its writer.
// A client's name always contains a slash.
const Recovering = "namenode"

// OpenFiles returns the files that have a writer.
func (ns *Namespace) OpenFiles() []hdfs.InodeID { return ns.open.Keys() }

// Leased returns a file whose lease the client holds, and its block under construction, if it has one.
func (ns *Namespace) Leased(client string, id hdfs.InodeID) (*Inode, *Block, error) {
	file := ns.Inode(id)
	switch {
	case file == nil:
		return nil, nil, status.LeaseLost.Errorf("the file was deleted or replaced while it was being written")
	case file.Writer == "" || file.Writer != client:
		return nil, nil, status.LeaseLost
	case len(file.Blocks) > 0:
		if last, _ := ns.Block(file.Blocks[len(file.Blocks)-1]); last.Building != nil {
			return file, &last, nil
		}
	}
	return file, nil, nil
}

// building is Leased for a request that must name the block under construction.
func (ns *Namespace) building(c consensus.Context, r *hdfs.WriterRequest) (*Inode, *Block, error) {
	file, last, err := ns.Leased(c.Client, hdfs.InodeID(r.File))
	if err == nil && (last == nil || last.ID != r.Last.BlockID()) {
		err = status.Invalid.Errorf("%v is not the file's block under construction", r.Last.BlockID())
	}
	return file, last, err
}

// FinishBlock fixes the length of the block under construction, unless that has been done.
func (ns *Namespace) FinishBlock(c consensus.Context, r *hdfs.WriterRequest) error {
	file, last, err := ns.Leased(c.Client, hdfs.InodeID(r.File))
	switch {
	case err != nil || last == nil:
		return err
	case last.ID != r.Last.BlockID() || last.Stamp != r.Last.Stamp || r.Last.Length < 1 || r.Last.Length > file.BlockSize:
		return status.Invalid.Errorf("%v cannot be finished as {%v}", last.ID, r.Last)
	}
	ns.finish(*last, r.Last.Length, last.Building.Pipeline)
	return nil
}

func (ns *Namespace) finish(block Block, length int64, pipeline []string) {
	block.Length, block.Written, block.Building = length, len(pipeline), nil
	ns.blocks.Set(block.ID, block)
	ns.edit(block.File).Length += length
	ns.observer.Finished(block.ID, pipeline)
}

// AddBlock finishes the last block and begins one on the request's pipeline.
func (ns *Namespace) AddBlock(c consensus.Context, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
	if _, _, err := ns.Leased(c.Client, hdfs.InodeID(r.File)); err == nil && len(r.Pipeline) == 0 {
		return nil, status.Retry.Errorf("no DataNode was chosen")
	}
	if err := ns.FinishBlock(c, r); err != nil {
		return nil, err
	}
	file := ns.edit(hdfs.InodeID(r.File))
	ns.lastBlock++
	ns.lastStamp++
	block := Block{ID: ns.lastBlock, File: file.ID, Stamp: ns.lastStamp, Offset: file.Length, Building: &Building{Pipeline: names(r.Pipeline)}}
	ns.blocks.Set(block.ID, block)
	file.Blocks = append(file.Blocks, block.ID)
	return &hdfs.LocatedBlock{Block: block.Message(), Offset: block.Offset, Hosts: r.Pipeline}, nil
}

func names(hosts []*hdfs.Host) []string {
	list := make([]string, len(hosts))
	for i, host := range hosts {
		list[i] = host.Name
	}
	return list
}

// AbandonBlock drops the block under construction.
func (ns *Namespace) AbandonBlock(c consensus.Context, r *hdfs.WriterRequest) error {
	_, last, err := ns.building(c, r)
	if err == nil {
		ns.drop(last)
	}
	return err
}

func (ns *Namespace) drop(last *Block) {
	file := ns.edit(last.File)
	file.Blocks = slices.Clip(file.Blocks[:len(file.Blocks)-1]) // a snapshot may still see the slot
	ns.free(last.ID)
}

// NewStamp reserves a stamp for the block under construction.
func (ns *Namespace) NewStamp(c consensus.Context, r *hdfs.WriterRequest) (*hdfs.LocatedBlock, error) {
	_, last, err := ns.building(c, r)
	if err != nil {
		return nil, err
	}
	return &hdfs.LocatedBlock{Block: &hdfs.Block{Id: uint64(last.ID), Stamp: ns.reserve(*last)}}, nil
}

func (ns *Namespace) reserve(block Block) uint64 {
	ns.lastStamp++
	block.Building = &Building{block.Building.Pipeline, ns.lastStamp}
	ns.blocks.Set(block.ID, block)
	return ns.lastStamp
}

// UpdatePipeline gives the block under construction its reserved stamp and a new pipeline.
func (ns *Namespace) UpdatePipeline(c consensus.Context, r *hdfs.WriterRequest) error {
	_, last, err := ns.building(c, r)
	if err != nil {
		return err
	}
	if r.Last.Stamp != last.Building.ReservedStamp || r.Last.Stamp <= last.Stamp || len(r.Pipeline) == 0 {
		return status.Invalid.Errorf("%v cannot take stamp %d on %d nodes", last.ID, r.Last.Stamp, len(r.Pipeline))
	}
	last.Stamp, last.Building = r.Last.Stamp, &Building{Pipeline: names(r.Pipeline)}
	ns.blocks.Set(last.ID, *last)
	return nil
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
	file := ns.edit(id)
	file.Writer, file.ModifiedMillis = "", c.UnixMillis
	ns.open.Delete(id)
}

// BeginRecovery takes a file's lease from its writer. It closes the file, unless a block is under
// construction; then it returns the stamp that the block's replicas are to be sealed with.
func (ns *Namespace) BeginRecovery(c consensus.Context, r *hdfs.WriterRequest) (*hdfs.SealRequest, error) {
	id := hdfs.InodeID(r.File)
	if !ns.open.Contains(id) {
		return &hdfs.SealRequest{}, nil
	}
	ns.edit(id).Writer = Recovering
	_, last, err := ns.Leased(Recovering, id)
	if last == nil {
		ns.close(c, id)
		return &hdfs.SealRequest{}, err
	}
	return &hdfs.SealRequest{Id: uint64(last.ID), OldestStamp: last.Stamp, NewStamp: ns.reserve(*last)}, nil
}

// FinishRecovery closes a file whose last block was sealed on the request's pipeline. An empty block is dropped.
func (ns *Namespace) FinishRecovery(c consensus.Context, r *hdfs.WriterRequest) error {
	c.Client = Recovering
	file, last, err := ns.building(c, r)
	switch {
	case err != nil:
		return err
	case r.Last.Stamp != last.Building.ReservedStamp:
		return status.Fenced.Errorf("a later recovery of %v has begun", last.ID)
	case r.Last.Length == 0:
		ns.drop(last)
	default:
		last.Stamp = r.Last.Stamp
		ns.finish(*last, r.Last.Length, names(r.Pipeline))
	}
	ns.close(c, file.ID)
	return nil
}
