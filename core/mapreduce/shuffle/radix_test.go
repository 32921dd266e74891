package shuffle

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortOrdersKeysAsTheirBytes(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		alphabet := [][]byte{{0}, {0, 1}, {0, 'a', 0xff}, []byte("abcdefghijklmnopqrstuvwxyz")}[seed%4]
		shared := bytes.Repeat([]byte{'k'}, random.IntN(3)*random.IntN(100))
		keys, entries := make([][]byte, random.IntN(600)), []entry{}
		var arena []byte
		for i := range keys {
			keys[i] = bytes.Clone(shared)
			for range random.IntN(20) {
				keys[i] = append(keys[i], alphabet[random.IntN(len(alphabet))])
			}
			entries = append(entries, entry{prefix: prefixOf(keys[i]), position: uint32(len(arena))})
			arena = appendRecord(arena, keys[i], shared)
		}
		sortEntries(arena, entries, make([]entry, len(entries)), 0)
		slices.SortFunc(keys, bytes.Compare)
		for i, e := range entries {
			if key, value, _ := splitRecord(arena[e.position:]); !bytes.Equal(key, keys[i]) || !bytes.Equal(value, shared) {
				t.Fatalf("seed %d: key %d is %q, want %q", seed, i, key, keys[i])
			}
		}
	}
}

func TestPartitionsAreHadoops(t *testing.T) {
	for key, want := range map[string][3]int{"": {1, 1, 1}, "a": {0, 2, 8}, "hello": {1, 2, 3}, "hadoop": {0, 1, 8}, "é": {1, 2, 1}, "日本": {1, 1, 9}} {
		if got := [3]int{Partition([]byte(key), 2), Partition([]byte(key), 3), Partition([]byte(key), 10)}; got != want {
			t.Errorf("%q goes to %v of 2, 3 and 10, want %v", key, got, want)
		}
	}
}
