package scenarios

import (
	"cmp"
	"slices"
	"strings"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/datanode"
	"github.com/howdah/howdah/scenarios/fault"
	"github.com/howdah/howdah/sim"
)

// storedReplica is a replica as it is in a file: where its label, its checksums and its data are.
type storedReplica struct {
	hdfs.Replica
	sumsAt, dataAt int64
	labelAt        int32 // 0 unless it shares the file
	rotted         bool
}

// labelBytes is the size of what says which replica it is.
const labelBytes = 32

// seenFile is what a file held when it was last read.
type seenFile struct {
	disk     int
	name     string
	version  uint64
	replicas []storedReplica
}

func (c *cluster) blocksDir(disk int) string {
	return hdfs.DataNode + "/" + c.settings.Disks[disk] + "/" + datanode.BlocksDir
}

func (c *cluster) path(f seenFile) string { return c.blocksDir(f.disk) + "/" + f.name }

func (m *member) holding(r storedReplica) checker.Replica {
	return checker.Replica{Node: m.Name(), Rack: m.Rack(), Stamp: r.Stamp, Length: r.Length, State: r.State, Rotted: r.rotted, Reachable: m.wasReachable}
}

// disks returns every worker's replicas. It reads only what has changed, and later calls change the result.
func (c *cluster) disks() checker.Disks {
	for _, m := range c.workers {
		c.refresh(m)
	}
	return c.held
}

// count adds a file's replicas to those that are held, or takes them away.
func (c *cluster) count(m *member, f seenFile, add bool) {
	c.changes++
	for _, r := range f.replicas {
		list, own := c.held[r.ID], m.holding(r)
		if c.coded = c.coded || r.ID.Coded(); c.touched != nil {
			c.touched[r.ID.Whole()] = true
		}
		switch i := slices.Index(list, own); {
		case add && list == nil:
			c.held[r.ID] = append(make([]checker.Replica, 0, 3), own)
		case add:
			c.held[r.ID] = append(list, own)
		case len(list) == 1:
			delete(c.held, r.ID)
		default:
			c.held[r.ID] = slices.Delete(list, i, i+1)
		}
	}
}

func (c *cluster) refresh(m *member) {
	if m.wasReachable != m.reachable() {
		for _, f := range m.files {
			c.count(m, f, false)
		}
		m.wasReachable = !m.wasReachable
		for _, f := range m.files {
			c.count(m, f, true)
		}
	}
	if m.kind != "worker" || m.diskVersion == m.inside.DiskVersion() {
		return
	}
	old, lostPower, version := m.files, m.powerLosses != m.PowerLosses(), m.inside.FolderVersion(hdfs.DataNode)
	if m.diskVersion = m.inside.DiskVersion(); version == m.folderVersion && !lostPower {
		return
	}
	m.files, m.folderVersion, m.powerLosses = nil, version, m.PowerLosses()
	for disk := range c.settings.Disks {
		files := m.inside.Files(c.blocksDir(disk))
		m.files = slices.Grow(m.files, len(files))
		for _, file := range files {
			for ; len(old) > 0 && cmp.Or(cmp.Compare(old[0].disk, disk), cmp.Compare(old[0].name, file.Name)) < 0; old = old[1:] {
				c.count(m, old[0], false)
			}
			seen := seenFile{disk: disk, name: file.Name, version: ^file.Version}
			if len(old) > 0 && old[0].disk == disk && old[0].name == file.Name {
				seen, old = old[0], old[1:]
			}
			if seen.version != file.Version || lostPower {
				seen = c.reread(m, seen, file, lostPower)
			}
			m.files = append(m.files, seen)
		}
	}
	for _, f := range old {
		c.count(m, f, false)
	}
}

// reread checks the bytes of the finished replicas that no fault has touched: when each is first
// seen, and after each loss of power.
func (c *cluster) reread(m *member, seen seenFile, file sim.FileInfo, lostPower bool) seenFile {
	c.count(m, seen, false)
	name, checked := c.path(seen), seen.replicas
	seen.version, seen.replicas = file.Version, readReplicas(m.inside, name, file)
	for _, r := range seen.replicas {
		if r.State != hdfs.ReplicaState_FINAL || r.rotted || !lostPower && slices.Contains(checked, r) {
			continue
		}
		if err := c.copies.Check(m.Name(), r.Replica, m.inside.Peek(name, r.sumsAt, env.ChecksumsLen(r.Length)), m.inside.Peek(name, r.dataAt, r.Length)); err != nil {
			c.world.Fail(err)
		}
	}
	c.count(m, seen, true)
	return seen
}

// readReplicas returns the replicas in a file.
func readReplicas(n inside, name string, file sim.FileInfo) (replicas []storedReplica) {
	if r, ok := datanode.ParseReplica(file.Name); ok {
		dataAt, _ := datanode.ParseHeader(r.ID, n.Peek(name, 0, datanode.HeaderBytes).Bytes())
		return []storedReplica{{Replica: r, sumsAt: datanode.HeaderBytes, dataAt: dataAt, rotted: len(file.Rots) > 0}}
	}
	if _, tableBytes, ok := datanode.ParseSegment(file.Name); ok {
		for _, slot := range datanode.ParseTable(n.Peek(name, 0, tableBytes).Bytes()) {
			rotted := slices.ContainsFunc(file.Rots, func(offset int64) bool { return offset >= slot.SumsAt && offset < slot.DataAt+slot.Length })
			replicas = append(replicas, storedReplica{slot.Replica, slot.SumsAt, slot.DataAt, int32(slot.Index+1) * labelBytes, rotted})
		}
	}
	return replicas
}

// blocksOn returns a node's blocks, and every shard of each group that it has some of.
func (c *cluster) blocksOn(m *member) map[hdfs.BlockID]bool {
	c.refresh(m)
	blocks := map[hdfs.BlockID]bool{}
	for _, f := range m.files {
		for _, r := range f.replicas {
			for _, id := range r.ID.Pieces() {
				blocks[id] = true
			}
		}
	}
	return blocks
}

// forLedger returns a copy of the replicas of some blocks, and asks the DataNodes which they have given up.
func (c *cluster) forLedger(blocks map[hdfs.BlockID]bool) checker.Disks {
	held, holders, disks := c.disks(), map[string]bool{}, checker.Disks{}
	for id := range blocks {
		for _, r := range held[id] {
			holders[r.Node] = true
		}
	}
	for name := range env.Sorted(holders) {
		m := c.byNode[c.world.Node(name)]
		for _, f := range m.files {
			for _, r := range f.replicas {
				if blocks[r.ID] {
					own := m.holding(r)
					if m.Up() && m.daemons != nil && m.daemons.DataNode != nil {
						d := m.daemons.DataNode
						stray := d.GivenUp(r.ID, strings.TrimPrefix(c.path(f), hdfs.DataNode+"/"))
						own.GivenUp, own.Unsettled = stray && !d.Claimed(r.ID), stray || d.Trimming(r.ID)
					}
					disks[r.ID] = append(disks[r.ID], own)
				}
			}
		}
	}
	return disks
}

// Replicas implements fault.Cluster.
func (c *cluster) Replicas(n *sim.Node) (replicas [][]fault.Stretch) {
	c.refresh(c.byNode[n])
	for _, f := range c.byNode[n].files {
		for _, r := range f.replicas {
			data := fault.Stretch{File: c.path(f), Offset: r.dataAt, Length: r.Length}
			parts := []fault.Stretch{data, data, {File: data.File, Offset: r.sumsAt, Length: env.ChecksumsLen(r.Length)}}
			// A replica whose slot has rotted cannot be seen from outside, so the run must wait for the scanner.
			if r.labelAt == 0 || c.settings.ScanPeriod <= longestScan {
				parts = append(parts, fault.Stretch{File: data.File, Offset: int64(r.labelAt), Length: labelBytes})
			}
			if r.State == hdfs.ReplicaState_FINAL && !r.rotted {
				replicas = append(replicas, parts)
			}
		}
	}
	return replicas
}

// Folder implements fault.Cluster.
func (c *cluster) Folder(n *sim.Node, disk int) string {
	if c.byNode[n].kind != "worker" || disk > len(c.settings.Disks) {
		return ""
	}
	return hdfs.DataNode + "/" + c.settings.Disks[disk-1]
}
