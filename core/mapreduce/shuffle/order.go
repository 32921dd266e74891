package shuffle

import (
	"bytes"
	"sort"
)

// Order says which partition a key goes to, and where in it.
type Order struct {
	// Compare, if set, orders keys in place of their bytes. Only equal bytes may compare equal.
	Compare func(a, b []byte) int
	// Group, if set, returns the key that stands for a key's group. It may overwrite its last result.
	Group func(key []byte) []byte
	// Partition, if set, takes the place of Hadoop's hash.
	Partition func(group []byte, partitions int) int
	// Ranged cuts the partitions at the job's boundaries instead.
	Ranged bool
	// Spread lets a key that is several of those boundaries be shared among their partitions.
	Spread bool
}

// Comparison is Compare, or else the order of bytes.
func (o Order) Comparison() func(a, b []byte) int {
	if o.Compare != nil {
		return o.Compare
	}
	return bytes.Compare
}

// GroupOf returns the key that decides a key's partition.
func (o Order) GroupOf(key []byte) []byte {
	if o.Group != nil {
		return o.Group(key)
	}
	return key
}

// Hash is Java's hash of some bytes, going on from that of earlier ones.
func Hash(hash int32, key []byte) int32 {
	for _, b := range key {
		hash = 31*hash + int32(int8(b))
	}
	return hash
}

// Share returns the partition of a hash.
func Share(hash int32, partitions int) int { return int(uint32(hash&0x7fffffff) % uint32(partitions)) }

// Partition is Hadoop's default partitioner for text keys.
func Partition(key []byte, partitions int) int { return Share(Hash(1, key), partitions) }

// cuts returns where each partition but the first begins, among so many keys in order.
func (o Order) cuts(boundaries [][]byte, n int, key func(int) []byte) []int {
	compare, cuts := o.Comparison(), make([]int, 0, len(boundaries))
	for len(boundaries) > 0 {
		boundary, same := boundaries[0], 1
		for same < len(boundaries) && bytes.Equal(boundaries[same], boundary) {
			same++
		}
		low := sort.Search(n, func(i int) bool { return compare(o.GroupOf(key(i)), boundary) >= 0 })
		high := low
		if o.Spread && same > 1 {
			high = sort.Search(n, func(i int) bool { return compare(key(i), boundary) > 0 })
		}
		for i := range same {
			cuts = append(cuts, low+(high-low)*i/same)
		}
		boundaries = boundaries[same:]
	}
	return cuts
}
