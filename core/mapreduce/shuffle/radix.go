package shuffle

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// entry stands for a record in the arena while it is sorted.
type entry struct {
	prefix    uint64
	position  uint32
	partition uint32
}

const (
	// prefixBytes of a key are in a prefix. Its last byte is how many the key has, or one more if it goes on.
	prefixBytes = 7
	// smallSort is the size up to which insertion is faster than another radix pass.
	smallSort = 40
)

// prefixOf returns a number that orders keys as their bytes do, except those that share seven bytes and go on.
func prefixOf(key []byte) uint64 {
	if len(key) > prefixBytes {
		return binary.BigEndian.Uint64(key)&^0xff | (prefixBytes + 1)
	}
	prefix := uint64(len(key))
	for i, b := range key {
		prefix |= uint64(b) << (56 - 8*i)
	}
	return prefix
}

func goesOn(prefix uint64) bool { return prefix&0xff > prefixBytes }

// sortEntries sorts entries whose keys agree in their first depth bytes, and whose prefixes are of
// the bytes after those. The scratch is as long as the entries.
func sortEntries(arena []byte, entries, scratch []entry, depth int) {
	for len(entries) > 1 {
		sortByPrefix(entries, scratch)
		// The largest group of ties is dealt with in this loop, which bounds the recursion.
		var largest []entry
		for rest := entries; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].prefix == rest[0].prefix {
				n++
			}
			ties := rest[:n]
			if rest = rest[n:]; n == 1 || !goesOn(ties[0].prefix) {
				continue
			}
			if n == len(entries) {
				depth += sharedBytes(arena, ties, depth+prefixBytes)
			}
			for i := range ties {
				key, _, _ := splitRecord(arena[ties[i].position:])
				ties[i].prefix = prefixOf(key[depth+prefixBytes:])
			}
			if n > len(largest) {
				ties, largest = largest, ties
			}
			sortEntries(arena, ties, scratch[:len(ties)], depth+prefixBytes)
		}
		entries, scratch, depth = largest, scratch[:len(largest)], depth+prefixBytes
	}
}

// sharedBytes returns in how many bytes after a depth all the keys agree, which spares long prefixes a pass for every seven.
func sharedBytes(arena []byte, entries []entry, depth int) int {
	shared, _, _ := splitRecord(arena[entries[0].position:])
	shared = shared[depth:]
	for _, e := range entries[1:] {
		key, _, _ := splitRecord(arena[e.position:])
		if key = key[depth:]; bytes.HasPrefix(key, shared) {
			continue
		}
		n := 0
		for n < len(key) && key[n] == shared[n] {
			n++
		}
		if shared = shared[:n]; n == 0 {
			break
		}
	}
	return len(shared)
}

// sortByPrefix is a radix sort from the most significant bit in which the prefixes differ.
func sortByPrefix(entries, scratch []entry) {
	if len(entries) <= smallSort {
		insertionSort(entries)
		return
	}
	var differ uint64
	for _, e := range entries {
		differ |= e.prefix ^ entries[0].prefix
	}
	if differ == 0 {
		return
	}
	shift := max(bits.Len64(differ)-8, 0) & 63
	var next [256]int32
	for _, e := range entries {
		next[byte(e.prefix>>shift)]++
	}
	var total int32
	for i, count := range next {
		next[i], total = total, total+count
	}
	for _, e := range entries {
		digit := byte(e.prefix >> shift)
		scratch[next[digit]] = e
		next[digit]++
	}
	copy(entries, scratch)
	var start int32
	for _, end := range next {
		if end-start > 1 {
			sortByPrefix(entries[start:end], scratch[start:end])
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].prefix > e.prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
