package cmd

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/simtest"
	"github.com/howdah/howdah/scenarios/workload"
)

// reading is a station and a temperature.
type reading = mapreduce.Pair[string, float64]

// warmest is a program of a user's. The scripts run it locally and on a cluster that does not know its job.
var warmest = mapreduce.Program{
	Jobs: mapreduce.Catalog{"warmest": func([]string) (mapreduce.Definition, error) {
		return mapreduce.Job[reading, float64]{
			Key: mapreduce.PairOf(mapreduce.String(), mapreduce.Descending(mapreduce.Float64())), Value: mapreduce.Float64(),
			Formats: []mapreduce.Format{mapreduce.KeyValues(",")},
			Group:   func(r reading) reading { return reading{First: r.First} },
			Map: func(in mapreduce.Record, out *mapreduce.Emitter[reading, float64]) error {
				if string(in.Key) == "panic" {
					fmt.Fprintln(os.Stderr, "last words")
					panic("as asked")
				}
				degrees, err := strconv.ParseFloat(string(in.Line), 64)
				out.Emit(reading{First: string(in.Key), Second: degrees}, degrees)
				return err
			},
			Reduce: func(r reading, degrees iter.Seq[float64], out *mapreduce.Output) error {
				for first := range degrees {
					_, err := fmt.Fprintln(out, r.First, first)
					return err
				}
				return nil
			},
		}, nil
	}},
	Main: func(r mapreduce.Runner, args []string) error {
		if len(args) != 2 {
			return errors.New("usage: warmest IN OUT")
		}
		_, err := r.Run(mapreduce.Request{Job: "warmest", Inputs: args[:1], Output: args[1]})
		return err
	},
}

func TestAProgramsMainRunsInTheSimulator(t *testing.T) {
	s := simtest.Load(t, "leader-crash", scenarios.Extensions{}, "dfs.blocksize=512", "sim.task.bytes-per-second=100")
	for i := range s.Faults {
		s.Faults[i].Optional = true
	}
	s.Expect = nil
	results := simtest.Program(t, s, workload.Program{
		Program: warmest, Args: []string{"in", "out"}, Files: map[string]string{"in/a": strings.Repeat("oslo,-3\nrome,9.5\n", 200), "in/b": "oslo,-1\nrome,8\n"},
		Check: func(files map[string]string) error {
			if got := files["out/part-r-00000"]; got != "oslo -1\nrome 9.5\n" {
				return fmt.Errorf("it wrote %q", got)
			}
			return nil
		},
	}, 3)
	if results[0].FaultsApplied == 0 || results[0].OperationsChecked != 1 {
		t.Errorf("%d faults, %d checks", results[0].FaultsApplied, results[0].OperationsChecked)
	}
}
