package datanode

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/core/hdfs"
)

// View is a DataNode's state, for its node's pages and metrics.
type View struct {
	// Term is that of the last NameNode of the root's that gave it orders.
	Term     uint64
	Replicas int
	Disks    []Disk
	// Fetched is the bytes that it has read from others since it started, to repair and balance.
	Fetched int64
}

// Disk is one of a DataNode's.
type Disk struct {
	Name           string
	Capacity, Free int64
	Failed         bool
}

// View describes the DataNode. It changes nothing.
func (d *DataNode) View() View {
	view := View{Term: d.pools[0].term, Replicas: d.store.replicas.Len(), Fetched: d.fetched}
	for _, v := range d.store.volumes {
		view.Disks = append(view.Disks, Disk{v.name, v.capacity, v.free, v.failed})
	}
	return view
}

// GivenUp reports whether a file is on a disk that has been read, and the DataNode does not count
// it as its replica of a block. Such a file is on its way out. It changes nothing.
func (d *DataNode) GivenUp(id hdfs.BlockID, file string) bool {
	if r := d.store.replicas.At(id); r.volume != nil && (r.path() == file || r.State == hdfs.ReplicaState_WRITING) {
		return false
	}
	return slices.ContainsFunc(d.store.volumes, func(v *volume) bool { return v.loaded && strings.HasPrefix(file, v.path("")+"/") })
}

// Trimming reports whether the DataNode is about to delete a replica, once another node has read its own through. It changes nothing.
func (d *DataNode) Trimming(id hdfs.BlockID) bool {
	_, pending := d.trims.pending[uint64(id)]
	return pending
}

// Claimed reports whether some task is making or changing a block's replica. It changes nothing.
func (d *DataNode) Claimed(id hdfs.BlockID) bool {
	_, held := d.store.claims[id]
	return held
}
