package namespace

import (
	"iter"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/internal/idtable"
	"github.com/howdah/howdah/core/rpc"
)

// The size of one record of a snapshot. Where a record ends depends only on the state, so that
// members' snapshots can be compared.
const (
	recordCells    = 1 << 16
	recordBytes    = 1 << 18
	inodeCells     = 10
	directoryCells = 10
)

func values[K ~uint64, V any](table *idtable.Table[K, V]) (list []V) {
	for _, value := range table.From(0) {
		list = append(list, value)
	}
	return list
}

func (i inode) cells(row []int64) []int64 {
	return append(row, int64(i.parent), i.modified, i.Accessed, int64(i.only), i.BlockSize, int64(i.owner), int64(i.group), int64(i.mode),
		int64(i.Replication)|int64(i.Coding)<<16)
}

func inodeOf(r []int64) inode {
	return inode{hdfs.InodeID(r[0]), r[1], r[2], hdfs.BlockID(r[3]), r[4], nameID(r[5]), nameID(r[6]), uint16(r[7]), uint16(r[8]), hdfs.Coding(r[8] >> 16)}
}

func (d directory) cells(row []int64) []int64 {
	return append(row, d.directories, d.files, d.length, d.space, d.owners, d.ownersSquared, d.children, d.nameQuota, d.spaceQuota)
}

func directoryOf(r []int64) directory {
	return directory{usage{r[0], r[1], r[2], r[3], r[4], r[5], 0}, r[6], r[7], r[8]}
}

// messageRecords turns a table of messages into records.
func messageRecords[M interface{ SizeVT() int }](all []M, wrap func([]M) *Rows) (records [][]byte) {
	for len(all) > 0 {
		n := 0
		for size := 0; n < len(all) && size < recordBytes; n++ {
			size += all[n].SizeVT()
		}
		records, all = append(records, rpc.Encode(wrap(all[:n]))), all[n:]
	}
	return records
}

// rowWriter turns tables into records.
type rowWriter struct {
	records      [][]byte
	cells, above []int64
	wrap         func(cells []int64) *Rows
}

// begin ends the table before, if there is one.
func (w *rowWriter) begin(wrap func([]int64) *Rows) {
	if len(w.cells) > 0 {
		w.records = append(w.records, rpc.Encode(w.wrap(w.cells)))
	}
	w.cells, w.above, w.wrap = w.cells[:0], w.above[:0], wrap
}

func (w *rowWriter) add(row ...int64) {
	if len(w.above) == 0 {
		w.above = append(w.above, make([]int64, len(row))...)
	}
	for i, cell := range row {
		w.cells, w.above[i] = append(w.cells, cell-w.above[i]), cell
	}
	if len(w.cells) >= recordCells {
		w.begin(w.wrap)
	}
}

func rows(cells []int64, width int) iter.Seq[[]int64] {
	for i := width; i < len(cells); i++ {
		cells[i] += cells[i-width]
	}
	return slices.Chunk(cells, width)
}

// Snapshot freezes the namespace, in a time that does not depend on its closed files. The function
// that it returns may run beside later commands.
func (ns *Namespace) Snapshot() func() [][]byte {
	head := &Head{
		Pool: ns.pool, Members: ns.Members(), LastInode: uint64(ns.lastInode), LastBlock: ns.lastBlock, LastGroup: ns.lastGroup, LastStamp: ns.lastStamp,
		Names: ns.names.list, Groups: ns.groups.Values(), Leases: ns.Leases(), Building: values(&ns.building), Cuts: ns.Cuts(), SafeMode: ns.safeMode, Restored: ns.restored,
		LastSnapshot: uint64(ns.lastSnapshot), Sweep: ns.sweep,
	}
	for _, id := range ns.doomed {
		head.Doomed = append(head.Doomed, uint64(id))
	}
	inodes, directories, blocks, spans, leaves := ns.inodes.Freeze(), ns.directories.Freeze(), ns.blocks.Freeze(), ns.spans.Freeze(), ns.entries.leaves.Copy()
	extras, shelves, ages, pins, relics := ns.extras.Freeze(), ns.shelves.Freeze(), ns.ages.Freeze(), ns.pins.Freeze(), ns.relics.Copy()
	return func() [][]byte {
		row := make([]int64, 0, inodeCells)
		w := rowWriter{records: [][]byte{rpc.Encode(head)}, cells: make([]int64, 0, min(inodes.Len()*inodeCells, recordCells))}
		w.begin(func(cells []int64) *Rows { return &Rows{Inodes: cells} })
		for id, i := range inodes.From(0) {
			w.add(i.cells(append(row, int64(id)))...)
		}
		w.begin(func(cells []int64) *Rows { return &Rows{Directories: cells} })
		for id, d := range directories.From(0) {
			w.add(d.cells(append(row, int64(id)))...)
		}
		w.begin(func(cells []int64) *Rows { return &Rows{Blocks: cells} })
		for id, b := range blocks.From(0) {
			w.add(int64(id), int64(b.File), int64(b.Stamp), b.Length)
		}
		w.begin(func(cells []int64) *Rows { return &Rows{Spans: cells} })
		for id, list := range spans.From(0) {
			for _, span := range list {
				w.add(int64(id), int64(span.Block), span.Offset)
			}
		}
		w.begin(func(cells []int64) *Rows { return &Rows{Ages: cells} })
		for id, a := range ages.From(0) {
			w.add(int64(id), int64(a.changed), int64(a.arrived))
		}
		w.begin(func(cells []int64) *Rows { return &Rows{Pins: cells} })
		for id, p := range pins.From(0) {
			w.add(int64(id), p.relics, p.replication)
		}
		w.begin(nil)
		return slices.Concat(w.records, entries{leaves}.records(),
			messageRecords(values(extras), func(some []*Extras) *Rows { return &Rows{Extras: some} }),
			messageRecords(values(shelves), func(some []*Shelf) *Rows { return &Rows{Shelves: some} }),
			messageRecords(relics.Items(), func(some []*Relic) *Rows { return &Rows{Relics: some} }))
	}
}

func (e entries) records() (records [][]byte) {
	var packed []byte
	flush := func() {
		if len(packed) > 0 {
			records, packed = append(records, rpc.Encode(&Rows{Entries: packed})), packed[:0]
		}
	}
	e.leaves.Scan(func(l leaf) bool {
		if len(packed)+len(l.packed) >= recordBytes {
			var last string
			last, l.packed = splitEntries(l.packed, recordBytes-len(packed))
			packed = append(packed, last...)
			flush()
		}
		packed = append(packed, l.packed...)
		return true
	})
	flush()
	return records
}

// Restore replaces the namespace with a snapshot's.
func (ns *Namespace) Restore(records [][]byte) error {
	*ns = *New(ns.observer)
	defer ns.countLeaving()
	for i, record := range records {
		head, table := &Head{}, &Rows{}
		if i == 0 {
			if err := rpc.Decode(record, head); err != nil {
				return err
			}
			ns.restoreHead(head)
		} else if err := rpc.Decode(record, table); err != nil {
			return err
		}
		ns.restoreRows(table)
	}
	for _, shelf := range values(&ns.shelves) {
		ns.snapshots += len(shelf.Ids)
		for dir := hdfs.InodeID(shelf.Directory); dir != 0 && len(shelf.Ids) > 0; dir = ns.inodes.At(dir).parent {
			ns.directories.Edit(dir).snapshots += int64(len(shelf.Ids))
		}
	}
	return nil
}

func (ns *Namespace) restoreHead(head *Head) {
	ns.pool, ns.safeMode, ns.restored = head.Pool, head.SafeMode, head.Restored
	ns.lastSnapshot, ns.sweep = SnapshotID(head.LastSnapshot), head.Sweep
	ns.lastInode, ns.lastBlock, ns.lastGroup, ns.lastStamp = hdfs.InodeID(head.LastInode), head.LastBlock, head.LastGroup, head.LastStamp
	for _, member := range head.Members {
		ns.members.Set(member.Host.GetName(), member)
	}
	for _, name := range head.Names {
		ns.names.intern(name)
	}
	for _, membership := range head.Groups {
		ns.groups.Set(membership.User, membership)
	}
	for _, lease := range head.Leases {
		ns.leases.Set(hdfs.InodeID(lease.File), lease)
	}
	for _, building := range head.Building {
		ns.building.Set(hdfs.BlockID(building.Block), building)
	}
	for _, cut := range head.Cuts {
		ns.cuts.Set(hdfs.BlockID(cut.Block), cut)
	}
	for _, id := range head.Doomed {
		ns.doomed = append(ns.doomed, hdfs.InodeID(id))
	}
}

func (ns *Namespace) restoreRows(table *Rows) {
	for r := range rows(table.Inodes, inodeCells) {
		ns.inodes.Set(hdfs.InodeID(r[0]), inodeOf(r[1:]))
	}
	for r := range rows(table.Directories, directoryCells) {
		ns.directories.Set(hdfs.InodeID(r[0]), directoryOf(r[1:]))
	}
	for r := range rows(table.Blocks, 4) {
		ns.blocks.Set(hdfs.BlockID(r[0]), block{hdfs.InodeID(r[1]), uint64(r[2]), r[3]})
	}
	for r := range rows(table.Spans, 3) {
		spans := ns.spans.Edit(hdfs.InodeID(r[0]))
		*spans = ns.inodes.At(hdfs.InodeID(r[0])).extended(*spans, hdfs.BlockID(r[1]), r[2])
	}
	for r := range rows(table.Ages, 3) {
		ns.ages.Set(hdfs.InodeID(r[0]), age{SnapshotID(r[1]), SnapshotID(r[2])})
	}
	for r := range rows(table.Pins, 3) {
		ns.pins.Set(hdfs.BlockID(r[0]), pin{r[1], r[2]})
	}
	for _, extras := range table.Extras {
		ns.extras.Set(hdfs.InodeID(extras.Inode), extras)
	}
	for _, shelf := range table.Shelves {
		ns.shelves.Set(hdfs.InodeID(shelf.Directory), shelf)
	}
	for _, relic := range table.Relics {
		ns.relics.Load(relic)
	}
	for packed := string(table.Entries); packed != ""; {
		var part string
		part, packed = splitEntries(packed, leafBytes*2/3)
		ns.entries.add(part)
	}
}

// Restored turns a backup's records into those that a cluster can begin from. It is in safe mode, since
// leaving that deletes the blocks that were written after the backup.
func Restored(records [][]byte) ([][]byte, error) {
	head := &Head{}
	if len(records) == 0 {
		return nil, nil
	} else if err := rpc.Decode(records[0], head); err != nil {
		return nil, err
	}
	head.SafeMode, head.Restored = true, true
	return append([][]byte{rpc.Encode(head)}, records[1:]...), nil
}
