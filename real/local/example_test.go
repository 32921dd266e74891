package local_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/real/connect"
)

// index lists, for each word, the offsets of the lines that it is on.
func index([]string) (mapreduce.Definition, error) {
	return mapreduce.Job[[]byte, int64]{
		Key: mapreduce.Bytes(), Value: mapreduce.Int64(),
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, int64]) error {
			for word := range bytes.FieldsSeq(in.Line) {
				out.Emit(word, in.Offset)
			}
			return nil
		},
		Reduce: func(word []byte, offsets iter.Seq[int64], out *mapreduce.Output) error {
			out.Line(word, fmt.Append(nil, slices.Sorted(offsets)))
			return nil
		},
	}, nil
}

// A job of one's own, in local mode.
func Example() {
	dir, err := os.MkdirTemp("", "example-")
	if err != nil {
		fmt.Println(err)
		return
	}
	in, out := filepath.Join(dir, "in"), filepath.Join(dir, "out")
	err = connect.Run(context.Background(), connect.Options{Jobs: mapreduce.Catalog{"index": index}}, func(c *connect.Client) error {
		if err := fs.WriteFile(c.FileSystem(), in, []byte("to be\nor not\nto see\n"), fs.CreateOptions{}); err != nil {
			return err
		}
		if _, err := c.Run(mapreduce.Request{Job: "index", Inputs: []string{in}, Output: out}); err != nil {
			return err
		}
		part, err := fs.ReadFile(c.FileSystem(), filepath.Join(out, "part-r-00000"))
		fmt.Printf("%s", part)
		return err
	})
	fmt.Println(err, os.RemoveAll(dir))
	// Output:
	// be	[0]
	// not	[6]
	// or	[6]
	// see	[13]
	// to	[0 13]
	// <nil> <nil>
}
