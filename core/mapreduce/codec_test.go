package mapreduce

import (
	"bytes"
	"cmp"
	"testing"

	"pgregory.net/rapid"
)

func TestCompositeKeysSortAsTheirParts(t *testing.T) {
	type key = Pair[Pair[[]byte, float64], Pair[string, int64]]
	codec := PairOf(PairOf(Descending(Bytes()), Float64()), Descending(PairOf(String(), Int64())))
	text := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 0xff}), 0, 3)
	keys := rapid.Custom(func(t *rapid.T) (k key) {
		k.First.First, k.First.Second = text.Draw(t, "bytes"), rapid.OneOf(rapid.Float64(), rapid.Just(1.0)).Draw(t, "float")
		k.Second.First, k.Second.Second = string(text.Draw(t, "string")), rapid.Int64().Draw(t, "int")
		return k
	})
	compare := func(a, b key) int {
		return cmp.Or(bytes.Compare(b.First.First, a.First.First), cmp.Compare(a.First.Second, b.First.Second),
			cmp.Compare(b.Second.First, a.Second.First), cmp.Compare(b.Second.Second, a.Second.Second))
	}
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(keys, 12, 12).Draw(t, "keys")
		for _, a := range all {
			if back := codec.Decode(codec.Append(nil, a)); compare(a, back) != 0 {
				t.Fatalf("%v comes back as %v", a, back)
			}
			for _, b := range all {
				if got := bytes.Compare(codec.Append(nil, a), codec.Append(nil, b)); got != compare(a, b) {
					t.Fatalf("%v against %v gives %d", a, b, got)
				}
			}
		}
	})
}
