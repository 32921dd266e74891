package checker

import (
	"maps"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
)

// Shards returns those that a finished group stores, as blocks. Any other block is its own one piece.
func Shards(group hdfs.BlockView) (shards []hdfs.BlockView) {
	if !group.ID.IsGroup() {
		return []hdfs.BlockView{group}
	}
	coding := group.ID.Coding()
	data, cells := int64(coding.Data()), group.Length/coding.Cell()
	for index := range coding.Shards() {
		column := int64(index)
		if column >= data {
			column = 0
		}
		length := (cells + data - 1 - column) / data * coding.Cell()
		if column == cells%data {
			length += group.Length % coding.Cell()
		}
		if length > 0 {
			shards = append(shards, hdfs.BlockView{ID: group.ID.Shard(index), Stamp: group.Stamp, Length: length})
		}
	}
	return shards
}

// Needed returns from how many pieces a block or a group can be read. A group whose length is not known counts as long.
func Needed(b hdfs.BlockView) int {
	switch coding := b.ID.Coding(); {
	case !b.ID.IsGroup():
		return 1
	case b.Length == 0:
		return coding.Data()
	default:
		return int(min((b.Length+coding.Cell()-1)/coding.Cell(), int64(coding.Data())))
	}
}

func decodable(group hdfs.BlockView, has func(hdfs.BlockView) bool) bool {
	return len(slices.DeleteFunc(Shards(group), func(shard hdfs.BlockView) bool { return !has(shard) })) >= Needed(group)
}

// spaceOf returns what a file is charged for a block or a group. One under construction counts as full.
func spaceOf(file hdfs.FileView, b hdfs.BlockView) (space int64) {
	if b.Length -= b.Cut; !b.ID.IsGroup() && b.Building {
		return file.BlockSize * int64(file.Replication)
	} else if !b.ID.IsGroup() {
		return b.Length * int64(file.Replication)
	} else if coding := b.ID.Coding(); b.Building {
		return max(file.BlockSize-file.BlockSize%coding.Cell(), coding.Cell()) * int64(coding.Shards())
	}
	for _, shard := range Shards(b) {
		space += shard.Length
	}
	return space
}

// Reported has the shards that a NameNode has known to be on a disk.
type Reported map[hdfs.BlockID]bool

// Kept checks that none of those has lost its last copy, other than to a fault. Its group would hide that, and be mended.
func (known Reported) Kept(ns hdfs.NamespaceView, disks Disks, excused Ledger, holders func(hdfs.BlockID) (whole, damaged []string)) (err error) {
	Stored(ns, func(file hdfs.FileView, shard hdfs.BlockView) {
		switch {
		case err != nil || !shard.ID.Coded():
		case !known[shard.ID]:
			whole, _ := holders(shard.ID)
			known[shard.ID] = len(whole) > 0 && disks.Holds(shard)
		case !disks.Holds(shard) && !excused.Excuses(shard):
			err = Violated(CheckBlocksHeld, "no disk has shard %d of %v of %s any more, and no fault destroyed its last copy", shard.ID.Index(), shard.ID.Whole(), file.Path)
		}
	})
	return err
}

// restoredGroup checks that each shard is stored once. One that shares a node, or a rack with more than the group can lose, must have no better place.
func restoredGroup(file hdfs.FileView, group hdfs.BlockView, disks Disks, leaving map[string]hdfs.Service, goal Goal) error {
	onNode, onRack := map[string]int{}, map[string]int{}
	file.Replication = 1
	for _, shard := range Shards(group) {
		shard.Cut = group.Cut
		if err := restored(file, shard, disks[shard.ID], leaving, goal); err != nil {
			return err
		}
		for _, r := range disks[shard.ID] {
			if _, serves := goal.Workers[r.Node]; serves {
				onNode[r.Node]++
				onRack[r.Rack]++
			}
		}
	}
	for _, node := range slices.Sorted(maps.Keys(onNode)) {
		rack := goal.Workers[node]
		if onNode[node] == 1 && onRack[rack] <= group.ID.Coding().Parity() {
			continue
		}
		for _, other := range slices.Sorted(maps.Keys(goal.Workers)) {
			if onNode[other]+1 < onNode[node] || onNode[other]+1 == onNode[node] && onRack[goal.Workers[other]]+1 < onRack[rack] {
				return Violated(CheckSpread, "%v of %s has %d shards on %s and %d on its rack, and one would be safer on %s", group.ID, file.Path, onNode[node], node, onRack[rack], other)
			}
		}
	}
	return nil
}
