package examples

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"path"
	"regexp"
	"strconv"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/status"
)

// Grep counts the matches of a regular expression, and lists them as "count<TAB>match", most
// frequent first. Params are the expression and, if wanted, the number of the group to count. Like
// Hadoop's it is two jobs, and it returns the first one's status.
func Grep(e *env.Env, runner mapreduce.Runner, r mapreduce.Request) (searched mapreduce.Status, err error) {
	system := runner.FileSystem()
	if _, err := system.Stat(r.Output); err == nil {
		return searched, status.Exists.Errorf("Output directory %s already exists", r.Output)
	}
	search := r
	search.Job, search.Output = "grep-search", path.Join(path.Dir(path.Clean(r.Output)), "grep-temp-"+hex.EncodeToString(e.Secret(8)))
	if searched, err = runner.Run(search); err != nil {
		return searched, err
	}
	r.Job, r.Params, r.Inputs = "grep-sort", nil, []string{search.Output}
	_, err = runner.Run(r)
	e.Shielded("tidy", func() { err = errors.Join(err, system.RemoveAll(search.Output)) })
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
type tally struct {
	count int64
	match []byte
}

func grepSort() mapreduce.Job[tally, struct{}] {
	number := mapreduce.Int64()
	return mapreduce.Job[tally, struct{}]{
		Value: mapreduce.None(), Ordered: true,
		Key: mapreduce.Codec[tally]{
			Append: func(b []byte, t tally) []byte { return append(number.Append(b, -t.count), t.match...) },
			Decode: func(b []byte) tally { return tally{-number.Decode(b[:8]), b[8:]} },
			Text:   func(b []byte, t tally) []byte { return append(append(number.Text(b, t.count), '\t'), t.match...) },
		},
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[tally, struct{}]) error {
			digits, match, _ := bytes.Cut(in.Line, []byte("\t"))
			count, err := strconv.ParseInt(string(digits), 10, 64)
			out.Emit(tally{count, match}, struct{}{})
			return err
		},
	}
}
