package datanode

import (
	"cmp"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// Stock stores blocks of a pool in an empty folder, each in a file of its own. A block's bytes are the extent of its id. Blocks.
func Stock(e *env.Env, config Config, pool string, blocks []*hdfs.Block) error {
	d := New(e, config)
	d.names[0] = pool
	for _, v := range d.store.volumes {
		if err := cmp.Or(d.load(v), d.label(v)); err != nil {
			return err
		}
	}
	for _, block := range blocks {
		if err := d.store.fill(hdfs.Replica{ID: block.BlockID(), Stamp: block.Stamp, Length: block.Length}, block.Length, func(use func(hdfs.Chunks) error) error {
			return use(hdfs.NewChunks(e, 0, env.Extent(block.Id, block.Length)))
		}); err != nil {
			return err
		}
	}
	return nil
}
