package mapreduce

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"reflect"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/env"
)

const (
	// batch is how many emitted keys are looked up together, so that their cache misses overlap.
	batch      = 256
	batchBytes = 1 << 20
	// inlineBytes is the longest key that a slot holds itself.
	inlineBytes = 15
	longKey     = 0xff
)

// slot holds a short key in low and high, with its length plus one in the top byte. For a long key
// low is its hash, and high is its position in the table's arena under the top byte longKey. High is
// 0 in an empty slot.
type slot[V any] struct {
	low, high uint64
	value     V
}

// table combines the values of equal keys, by open addressing.
type table[V any] struct {
	env       *env.Env
	combine   func(a, b V) V
	slots     []slot[V]
	used      int
	arena     []byte // long keys, each after its length
	budget    int64
	slotBytes int64

	// The keys and values that wait to be absorbed.
	keys    []byte
	ends    [batch]int
	values  [batch]V
	waiting int
	touched uint64
}

func newTable[V any](e *env.Env, combine func(a, b V) V, budget int64) *table[V] {
	return &table[V]{env: e, keys: []byte{}, combine: combine, slots: make([]slot[V], 4*batch), budget: budget, slotBytes: int64(reflect.TypeFor[slot[V]]().Size())}
}

func hashOf(low, high uint64) uint64 {
	if high>>56 == longKey {
		return low
	}
	a, b := bits.Mul64(low^0x9e3779b97f4a7c15, high^0xd1b54a32d192ed03)
	return (a ^ b) * 0xbf58476d1ce4e5b9
}

// absorb adds the waiting keys and values.
func (t *table[V]) absorb() {
	if 2*(t.used+batch) > len(t.slots) {
		t.grow()
	}
	var lows, highs, homes [batch]uint64
	t.keys = append(t.keys, make([]byte, inlineBytes+1)...) // a short key is loaded with what follows it
	keys := t.keys
	slots, shift, mask := t.slots, t.shift(), uint64(len(t.slots)-1)
	start, touched := 0, uint64(0)
	for i, end := range t.ends[:t.waiting] {
		var low, high uint64
		if n := uint(end - start); n <= inlineBytes {
			word := keys[start : start+16]
			low = binary.LittleEndian.Uint64(word) & (1<<(8*n) - 1)
			high = binary.LittleEndian.Uint64(word[8:])&(1<<(8*(max(n, 8)-8)&63)-1) | uint64(n+1)<<56
		} else {
			low, high = xxh3.Hash(keys[start:end]), longKey<<56|uint64(start)
		}
		lows[i], highs[i], homes[i], start = low, high, hashOf(low, high)>>shift, end
	}
	for _, home := range homes[:t.waiting] {
		touched += slots[home].high
	}
	for i, at := range homes[:t.waiting] {
		low, high := lows[i], highs[i]
		if high>>56 == longKey {
			t.absorbLong(keys[high&(1<<56-1):t.ends[i]], low, at, t.values[i])
			continue
		}
		for ; ; at = (at + 1) & mask {
			if s := &slots[at]; s.low == low && s.high == high {
				s.value = t.combine(s.value, t.values[i])
				break
			} else if s.high == 0 {
				*s, t.used = slot[V]{low, high, t.values[i]}, t.used+1
				break
			}
		}
	}
	t.keys, t.waiting, t.touched = keys[:0], 0, touched
}

// shift turns a hash into a slot's number. The top bits are the well-mixed ones.
func (t *table[V]) shift() uint { return uint(bits.LeadingZeros64(uint64(len(t.slots)))+1) & 63 }

func (t *table[V]) absorbLong(key []byte, hash, at uint64, value V) {
	for ; ; at = (at + 1) & uint64(len(t.slots)-1) {
		switch s := &t.slots[at]; {
		case s.high == 0:
			*s, t.used = slot[V]{hash, longKey<<56 | uint64(len(t.arena)), value}, t.used+1
			t.arena = append(binary.LittleEndian.AppendUint64(t.arena, uint64(len(key))), key...)
			return
		case s.low == hash && s.high>>56 == longKey && bytes.Equal(t.longKey(s), key):
			s.value = t.combine(s.value, value)
			return
		}
	}
}

func (t *table[V]) longKey(s *slot[V]) []byte {
	stored := t.arena[s.high&(1<<56-1):]
	return stored[8:][:binary.LittleEndian.Uint64(stored)]
}

func (t *table[V]) grow() {
	old := t.slots
	t.slots = env.MakeDense[slot[V]](t.env, 2*len(old))
	clear(t.slots) // a new page that is read first would fault twice
	shift, mask := t.shift(), uint64(len(t.slots)-1)
	for _, s := range old {
		if s.high != 0 {
			at := hashOf(s.low, s.high) >> shift
			for t.slots[at].high != 0 {
				at = (at + 1) & mask
			}
			t.slots[at] = s
		}
	}
}

// full reports whether another batch could take the table past its budget.
func (t *table[V]) full() bool {
	slots := int64(len(t.slots))
	if 2*(t.used+batch) > len(t.slots) {
		slots *= 2
	}
	return slots*t.slotBytes+int64(len(t.arena)) > t.budget
}

// drain yields every key with its value, and empties the table.
func (t *table[V]) drain(yield func([]byte, V) bool) {
	var short [16]byte
	for i := range t.slots {
		s := &t.slots[i]
		if s.high == 0 {
			continue
		}
		var key []byte
		if s.high>>56 == longKey {
			key = t.longKey(s)
		} else {
			binary.LittleEndian.PutUint64(short[:], s.low)
			binary.LittleEndian.PutUint64(short[8:], s.high)
			key = short[:s.high>>56-1]
		}
		if !yield(key, s.value) {
			break
		}
	}
	clear(t.slots)
	t.used, t.arena = 0, t.arena[:0]
}
