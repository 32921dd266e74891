package idtable

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestItIsAnOrderedMapAndWhatIsFrozenStays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var table Table[uint64, int]
		model := map[uint64]int{}
		frozen, then := table.Freeze(), maps.Clone(model)
		id := func() uint64 { return rapid.Uint64Range(50, 140).Draw(t, "id") }
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				key, value := id(), rapid.Int().Draw(t, "value")
				table.Set(key, value)
				model[key] = value
			},
			"delete": func(*rapid.T) {
				key := id()
				table.Delete(key)
				delete(model, key)
			},
			"freeze": func(*rapid.T) { frozen, then = table.Freeze(), maps.Clone(model) },
			"": func(t *rapid.T) {
				from := id()
				later := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(key uint64) bool { return key < from })
				if table.At(from) != model[from] || table.Len() != len(model) || !slices.Equal(table.Keys(from, -1), later) ||
					!maps.Equal(maps.Collect(table.From(0)), model) || !maps.Equal(maps.Collect(frozen.From(0)), then) {
					t.Fatal("the table and the map differ")
				}
			},
		})
	})
}
