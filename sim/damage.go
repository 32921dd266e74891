package sim

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/env"
)

// FileInfo describes an entry of a directory on a node's disk.
type FileInfo struct {
	Name      string
	Directory bool
	Size      int64
	// Rots are the offsets at which rot has struck the file, and no synced write has mended it.
	Rots []int64
	// Version changes whenever the file's bytes may have. A later file of the same name has another.
	Version uint64
}

// Files returns the entries of a directory of the node's disk by name, without the run noticing.
// The first part of dir is a daemon's name; "." lists the daemons.
func (n *Node) Files(dir string) (infos []FileInfo) {
	if i := n.disk.lookup(dir); i != nil {
		infos = slices.Grow(infos, len(i.entries))
		for name, entry := range env.Sorted(i.entries) {
			info := FileInfo{Name: name, Directory: entry.entries != nil, Version: entry.version}
			if !info.Directory {
				info.Size = entry.bytes
			}
			if entry.flux != nil {
				for _, rot := range entry.rots {
					info.Rots = append(info.Rots, rot.offset)
				}
			}
			infos = append(infos, info)
		}
	}
	return infos
}

// Peek returns up to so many bytes of a file, without the run noticing.
func (n *Node) Peek(name string, offset, length int64) env.Payload {
	i := n.disk.lookup(name)
	if i == nil || offset < 0 || offset >= i.bytes {
		return env.Payload{}
	}
	return i.read(offset, min(offset+length, i.bytes))
}

// PowerLosses counts the times that the disk has lost power or been wiped.
func (n *Node) PowerLosses() int { return n.disk.powerLosses }

// DiskVersion changes whenever what Files reports may have.
func (n *Node) DiskVersion() uint64 { return n.disk.version }

// FolderVersion is DiskVersion for one directory. It costs more.
func (n *Node) FolderVersion(dir string) uint64 {
	if i := n.disk.lookup(dir); i != nil {
		return i.version
	}
	return 0
}

// Wipe crashes the node and gives it an empty disk.
func (n *Node) Wipe() {
	n.Crash()
	n.world.record(Faulted, n, "wipe", 0)
	n.disk.root = newDirectory()
	n.disk.version++
	n.disk.powerLosses++
}

// WipeFolder is Wipe for one directory, which is a disk of its own. It reports whether there is one.
func (n *Node) WipeFolder(dir string) bool {
	n.Crash()
	i := n.disk.lookup(dir)
	if i != nil {
		n.world.record(Faulted, n, "wipe", xxh3.HashString(dir))
		i.grow(-i.bytes)
		parent := i.parent
		*i = *newDirectory()
		i.parent = parent
		i.touch(n.disk)
		n.disk.powerLosses++
	}
	return i != nil
}

// Rot flips one bit that was written to a file, and reports whether there was one. It spares what
// the latest Sync added to a file that had been synced before: no program could tell that from a torn write.
func (n *Node) Rot(name string, dice *Dice) bool {
	i := n.disk.lookup(name)
	if i == nil {
		return false
	}
	pieces := slices.DeleteFunc(slices.Clone(i.contents(nil)), func(p piece) bool { return i.syncs > 1 && p.end() > i.latestSync })
	if len(pieces) == 0 {
		return false
	}
	victim := pieces[dice.IntN(len(pieces))]
	return n.RotWithin(name, victim.offset, victim.data.Len(), dice)
}

// RotWithin flips one bit among so many bytes of a file, and reports whether it has them.
func (n *Node) RotWithin(name string, offset, length int64, dice *Dice) bool {
	i := n.disk.lookup(name)
	if i == nil || length < 1 || offset+length > i.bytes {
		return false
	}
	offset += int64(dice.roll(uint64(length)))
	flipped := piece{offset, env.Bytes([]byte{i.read(offset, offset+1).Bytes()[0] ^ 1<<dice.IntN(8)})}
	i.stir()
	i.seen.write(flipped)
	if slices.ContainsFunc(i.writes, func(p piece) bool { return p.offset <= offset && offset < p.end() }) {
		i.writes = append(i.writes, flipped)
	} else {
		i.durable.write(flipped)
	}
	i.touch(n.disk)
	i.rots = append(i.rots, flipped)
	n.world.record(Faulted, n, "rot", uint64(offset))
	return true
}
