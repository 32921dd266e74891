package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
)

// readNamespaces reports whether any has changed.
func (o *observer) readNamespaces() (changed bool, err error) {
	c := o.cluster
	for _, pool := range c.pools {
		if m := c.foremost(node.NameNodeOf(pool)); m != nil {
			if applied, read := m.inside.namespace(pool); applied > o.pools[pool].applied {
				o.pools[pool], changed = namespaceAt{read(), applied}, true
				err = cmp.Or(err, checker.WellFormed(o.pools[pool].NamespaceView))
			}
		}
	}
	if changed {
		o.Namespace = o.pools[0].NamespaceView
		for _, pool := range c.pools[1:] {
			all, more := &o.Namespace, o.pools[pool]
			all.Files, all.Blocks, all.Loose = slices.Concat(all.Files, more.Files), all.Blocks+more.Blocks, all.Loose+more.Loose
			all.Directories = slices.Concat(all.Directories, more.Directories[min(len(more.Directories), 1):]) // without its own root
		}
	}
	return changed, err
}

func (o *observer) lookAtBlocks() error {
	c := o.cluster
	c.advanceFrontier()
	changed, err := o.readNamespaces()
	if o.Disks = c.disks(); o.changes != c.changes {
		o.changes, changed = c.changes, true
	}
	if !changed || err != nil {
		return err
	}
	o.countReplicas()
	for _, pool := range c.pools {
		ns, m := o.pools[pool], c.foremost(node.NameNodeOf(pool))
		if ns.applied < c.frontier[pool] {
			continue // a master that is down may have freed some of these blocks
		}
		if err = cmp.Or(err, checker.BlocksHeld(ns.NamespaceView, o.Disks, c.ledger)); m != nil && c.coded {
			err = cmp.Or(err, c.copies.Parity(ns.NamespaceView), o.reported.Kept(ns.NamespaceView, o.Disks, c.ledger, m.inside.holders))
		}
	}
	return err
}

// lookAtDecommissioned is called when a leader has declared some nodes so.
func (o *observer) lookAtDecommissioned(leader *member) {
	for _, pool := range o.cluster.pools {
		if !leader.view(node.NameNodeOf(pool)).Leads {
			continue
		}
		ns := leader.daemons.NameNodes[pool].View()
		for name, service := range env.Sorted(ns.Leaving) {
			if service != hdfs.Service_DECOMMISSIONED || o.pools[pool].Leaving[name] == service {
				continue
			}
			if err := checker.Drained(name, ns, o.cluster.disks(), o.cluster.ledger, o.due, len(o.cluster.workers)-len(ns.Leaving)); err != nil {
				o.world.Fail(err)
			}
		}
	}
}

func (o *observer) countReplicas() {
	sample := ReplicaCount{At: max(o.View.Elapsed, 0), ByRack: map[string]int{}}
	checker.Finished(o.Namespace, func(_ hdfs.FileView, block hdfs.BlockView) {
		if held := o.Disks.Holds(block); held && !o.Disks.Serves(block) {
			sample.Unavailable++
		} else if !held && o.cluster.ledger.Excuses(block) {
			o.lost[block.ID] = block.Length
		}
	})
	checker.Stored(o.Namespace, func(file hdfs.FileView, block hdfs.BlockView) {
		inService := len(o.cluster.workers) - len(o.pools[block.ID.Pool()].Leaving)
		o.due[block.ID] = min(cmp.Or(o.due[block.ID], file.Replication), file.Replication, inService)
		for _, r := range o.Disks[block.ID] {
			if serves(r, block) {
				sample.ByRack[r.Rack]++
			}
		}
	})
	o.result.Timeline.Replicas = append(o.result.Timeline.Replicas, sample)
}

// blamesALostBlock reports whether a job's failure names one that faults have destroyed. Only the file of a store's secrets is read to publish an output.
func (o *observer) blamesALostBlock(diagnostic string) bool {
	_, rest, _ := strings.Cut(diagnostic, "blk_")
	var id hdfs.BlockID
	_, err := fmt.Sscanf(rest, "%d", &id)
	return err == nil && o.cluster.ledger.Excuses(hdfs.BlockView{ID: id})
}
