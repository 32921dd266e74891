package examples

import "github.com/howdah/howdah/core/mapreduce"

func sum(a, b int64) int64 { return a + b }

// Sort orders lines by their bytes, across its part files.
func Sort() mapreduce.Job[[]byte, struct{}] {
	return mapreduce.Job[[]byte, struct{}]{
		Key: mapreduce.Bytes(), Value: mapreduce.None(), Ordered: true,
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, struct{}]) error {
			out.Emit(in.Line, struct{}{})
			return nil
		},
	}
}

// WordCount counts the words between ASCII white space.
func WordCount() mapreduce.Job[[]byte, int64] {
	return mapreduce.Job[[]byte, int64]{
		Key: mapreduce.Bytes(), Value: mapreduce.Int64(), Combine: sum,
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, int64]) error {
			start := 0
			for i, c := range in.Line {
				if c > ' ' || c != ' ' && (c < '\t' || c > '\r') {
					continue
				}
				if i > start {
					out.Emit(in.Line[start:i], 1)
				}
				start = i + 1
			}
			if start < len(in.Line) {
				out.Emit(in.Line[start:], 1)
			}
			return nil
		},
	}
}
