package blockmap

import (
	"iter"
	"math/bits"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// blockSet has a bit for each id, in words of 64, since it may hold every block. The zero value is empty.
type blockSet map[hdfs.BlockID]uint64

func (s *blockSet) add(id hdfs.BlockID) {
	if *s == nil {
		*s = blockSet{}
	}
	(*s)[id/64] |= 1 << (id % 64)
}

func (s blockSet) has(id hdfs.BlockID) bool { return s[id/64]>>(id%64)&1 != 0 }

func (s blockSet) remove(id hdfs.BlockID) {
	if word, ok := s[id/64]; ok {
		if s[id/64] = word &^ (1 << (id % 64)); s[id/64] == 0 {
			delete(s, id/64)
		}
	}
}

// all yields the ids in order. The loop may remove the one that it is at.
func (s blockSet) all() iter.Seq[hdfs.BlockID] {
	return func(yield func(hdfs.BlockID) bool) {
		for key, word := range env.Sorted(s) {
			for ; word != 0; word &= word - 1 {
				if !yield(key*64 + hdfs.BlockID(bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
