package examples

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/status"
)

// The sides of a join or a set operation, as bits.
const (
	left int64 = 1 << iota
	right
)

// setOperation keeps the lines that are on just these sides.
func setOperation(kept ...int64) func([]string) (mapreduce.Definition, error) {
	either := func(a, b int64) int64 { return a | b }
	return plain(func() mapreduce.Job[[]byte, int64] {
		return mapreduce.Job[[]byte, int64]{
			Key: mapreduce.Bytes(), Value: mapreduce.Int64(), Combine: either, Ordered: true,
			Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, int64]) error {
				out.Emit(in.Line, left<<min(in.Input, 1))
				return nil
			},
			Reduce: func(line []byte, seen iter.Seq[int64], out *mapreduce.Output) error {
				var sides int64
				for side := range seen {
					sides |= side
				}
				if slices.Contains(kept, sides) {
					out.Line(line)
				}
				return nil
			},
		}
	})
}

// heldBytes bounds the lines of the right side that share a key, which a join holds in memory.
const heldBytes = 64 << 20

// sided is a key or a line, and which side it is from. The right comes first.
type sided = mapreduce.Pair[[]byte, int64]

func join(params []string) (mapreduce.Definition, error) {
	kind := strings.ToLower(append(params, "inner")[0])
	unmatched, known := map[string]int64{"inner": 0, "left": left, "right": right, "outer": left | right}[kind]
	if !known {
		return nil, status.Invalid.Errorf("a join is inner, left, right or outer, not %q", kind)
	}
	codec := mapreduce.PairOf(mapreduce.Bytes(), mapreduce.Descending(mapreduce.Int64()))
	return mapreduce.Job[sided, sided]{
		Key: codec, Value: codec, Formats: []mapreduce.Format{mapreduce.KeyValues("\t")},
		Group: func(key sided) sided { return sided{First: key.First} },
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[sided, sided]) error {
			if side := left << min(in.Input, 1); len(in.Key)+len(in.Line) > 0 {
				out.Emit(sided{First: in.Key, Second: side}, sided{First: in.Line, Second: side})
			}
			return nil
		},
		Reduce: func(key sided, lines iter.Seq[sided], out *mapreduce.Output) error {
			return joinKey(key.First, lines, unmatched, out)
		},
	}, nil
}

func joinKey(key []byte, lines iter.Seq[sided], unmatched int64, out *mapreduce.Output) error {
	var rights [][]byte
	held, matched := 0, false
	for line := range lines {
		if line.Second == right {
			if rights, held = append(rights, bytes.Clone(line.First)), held+len(line.First)+32; held > heldBytes {
				return status.TooLarge.Errorf("RIGHT has more than %d MiB of lines with this key; give the side that has fewer as RIGHT", heldBytes>>20)
			}
			continue
		}
		for _, other := range rights {
			out.Line(key, line.First, other)
		}
		if matched = true; len(rights) == 0 && unmatched&left != 0 {
			out.Line(key, line.First, nil)
		}
	}
	for i := 0; i < len(rights) && !matched && unmatched&right != 0; i++ {
		out.Line(key, nil, rights[i])
	}
	return nil
}
