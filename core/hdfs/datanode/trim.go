package datanode

import (
	"errors"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// trims are the replicas that the NameNode can spare, as far as it knows. It does not know of rot
// that nobody has read yet, so each goes only after another node has read its own copy through.
type trims struct {
	queue   env.Queue[*hdfs.LocatedBlock]
	pending map[uint64]struct{}
}

func (t *trims) add(block *hdfs.LocatedBlock) {
	if _, begun := t.pending[block.Block.Id]; !begun {
		t.pending[block.Block.Id] = struct{}{}
		t.queue.Put(block)
	}
}

func (d *DataNode) trimForever() error {
	for {
		blocks, err := d.trims.queue.Take(d.env, env.Forever)
		if err == nil {
			err = d.env.Parallel("trim", len(blocks), d.settings.CopyStreams, func(i int) error {
				d.trim(blocks[i])
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
}

// trim deletes a replica if another is intact. If not, the NameNode will think again. Blocks.
func (d *DataNode) trim(block *hdfs.LocatedBlock) {
	defer delete(d.trims.pending, block.Block.Id)
	for _, host := range block.Hosts {
		if host.Name == d.host.Name {
			continue
		}
		request := &hdfs.ReadRequest{Block: block.Block, Token: block.Token}
		_, err := hdfs.Verify.Call(d.peers, host.Peer(), request, hdfs.DiskTimeout(d.settings.DataTimeout, block.Block.Length))
		if err == nil {
			d.store.delete(block.Block.BlockID(), block.Block.Stamp)
			return
		} else if errors.Is(err, env.ErrCanceled) {
			return
		}
	}
	d.env.Probe.Hit(probe.TrimRefused)
}

func (d *DataNode) verify(_ env.Principal, r *hdfs.ReadRequest) (*rpc.Empty, error) {
	if err := d.authorize(r.Token, hdfs.Read, r.Block); err != nil {
		return nil, err
	}
	want := hdfs.Replica{ID: r.Block.BlockID(), Stamp: r.Block.Stamp, Length: r.Block.Length, State: hdfs.ReplicaState_FINAL}
	kept := func() bool {
		_, going := d.trims.pending[r.Block.Id]
		return !going && d.store.get(want.ID).Replica == want
	}
	if kept() {
		if err := d.read(d.store.get(want.ID), 0, want.Length, nil); err != nil || kept() {
			return &rpc.Empty{}, err
		}
	}
	return nil, status.NotFound.Errorf("no such replica")
}
