package examples

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"strconv"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/status"
)

// Grep counts the matches of a regular expression, and lists them as "count<TAB>match", most
// frequent first. Params are the expression and, if wanted, the number of the group to count. Like
// Hadoop's it is two jobs, and it returns the first one's status.
func Grep(runner mapreduce.Runner, r mapreduce.Request) (searched mapreduce.Status, err error) {
	output := r.Output
	err = mapreduce.Chain(runner, output, func(run func(mapreduce.Request) (mapreduce.Status, error)) error {
		r.Job, r.Output = "grep-search", ""
		if searched, err = run(r); err == nil {
			r.Job, r.Params, r.Inputs = "grep-sort", nil, nil
			_, err = run(r)
		}
		return err
	})
	return searched, err
}

func grepSearch(params []string) (mapreduce.Definition, error) {
	if len(params) < 1 || len(params) > 2 {
		return nil, status.Invalid.Errorf("grep needs a regular expression, and takes a group's number")
	}
	pattern, err := regexp.Compile(params[0])
	if err != nil {
		return nil, status.Invalid.Errorf("%v", err)
	}
	group := 0
	if len(params) == 2 {
		if group, err = strconv.Atoi(params[1]); err != nil || group < 0 || group > pattern.NumSubexp() {
			return nil, status.Invalid.Errorf("the regular expression has no group %s", params[1])
		}
	}
	return mapreduce.Job[[]byte, int64]{
		Key: mapreduce.Bytes(), Value: mapreduce.Int64(), Combine: sum,
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, int64]) error {
			for _, match := range pattern.FindAllSubmatchIndex(in.Line, -1) {
				if start, end := match[2*group], match[2*group+1]; start >= 0 {
					out.Emit(in.Line[start:end], 1)
				}
			}
			return nil
		},
		Reduce: func(match []byte, counts iter.Seq[int64], out *mapreduce.Output) error {
			var total int64
			for count := range counts {
				total += count
			}
			_, err := fmt.Fprintf(out, "%d\t%s\n", total, match)
			return err
		},
	}, nil
}

// tally sorts by falling count, and then by match.
type tally = mapreduce.Pair[int64, []byte]

func grepSort() mapreduce.Job[tally, struct{}] {
	return mapreduce.Job[tally, struct{}]{
		Key: mapreduce.PairOf(mapreduce.Descending(mapreduce.Int64()), mapreduce.Bytes()), Value: mapreduce.None(), Ordered: true,
		Formats: between(), Map: func(in mapreduce.Record, out *mapreduce.Emitter[tally, struct{}]) error {
			digits, match, _ := bytes.Cut(in.Line, []byte("\t"))
			count, err := strconv.ParseInt(string(digits), 10, 64)
			out.Emit(tally{First: count, Second: match}, struct{}{})
			return err
		},
	}
}

// between is the format of what one job of a chain writes for the next, whatever ends the records of the user's input.
func between() []mapreduce.Format { return []mapreduce.Format{mapreduce.Delimited("\n")} }
