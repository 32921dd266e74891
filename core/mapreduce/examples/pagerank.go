package examples

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/status"
)

// Ranks are whole shares of allRank, so that their sums do not depend on their order.
const (
	allRank int64 = 1e18
	// followed in 100 steps take a link, and the others go anywhere.
	followed = 85
	// settled is the total change at which the steps stop.
	settled         = allRank / 1e7
	usualIterations = 100
	rankCounters    = "pagerank"
)

// PageRank ranks the nodes of a graph whose lines are "from to". Each step is a job, whose counters
// tell the next how much rank had no link to follow. It returns the first job's status.
func PageRank(runner mapreduce.Runner, r mapreduce.Request) (read mapreduce.Status, err error) {
	steps, output := usualIterations, r.Output
	if len(r.Params) > 0 {
		if steps, err = strconv.Atoi(r.Params[0]); err != nil || steps < 1 {
			return read, status.Invalid.Errorf("%q is not a number of iterations", r.Params[0])
		}
	}
	err = mapreduce.Chain(runner, output, func(run func(mapreduce.Request) (mapreduce.Status, error)) error {
		r.Job, r.Params, r.Output = "pagerank-links", nil, ""
		if read, err = run(r); err != nil {
			return err
		}
		counts := read.Counters.Own[rankCounters]
		nodes := max(counts["nodes"], 1)
		stranded := allRank / nodes * counts["dead ends"]
		for r.Job, r.Inputs = "pagerank-step", nil; steps > 0; steps-- {
			r.Params = []string{fmt.Sprint(nodes, stranded)}
			step, err := run(r)
			if err != nil {
				return err
			} else if counts = step.Counters.Own[rankCounters]; counts["change"] < settled {
				break
			}
			stranded = counts["stranded"]
		}
		r.Job, r.Params = "pagerank-sort", nil
		_, err := run(r)
		return err
	})
	return read, err
}

// edge is a node and one that it links to, or none.
type edge = mapreduce.Pair[[]byte, []byte]

// links writes "node<TAB>rank<TAB>targets" for each node. Its rank is 0 until the first step.
func links() mapreduce.Job[edge, []byte] {
	return mapreduce.Job[edge, []byte]{
		Key: mapreduce.PairOf(mapreduce.Bytes(), mapreduce.Bytes()), Value: mapreduce.Bytes(),
		Group: func(e edge) edge { return edge{First: e.First} }, Combine: func(a, _ []byte) []byte { return a },
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[edge, []byte]) error {
			switch ends := bytes.FieldsFunc(in.Line, func(r rune) bool { return r == ' ' || r == '\t' || r == ',' || r == ';' }); {
			case len(ends) == 0 || ends[0][0] == '#':
			case len(ends) == 2:
				out.Emit(edge{First: ends[0], Second: ends[1]}, ends[1])
				out.Emit(edge{First: ends[1]}, nil)
			default:
				return fmt.Errorf("%.100q is not two nodes", in.Line)
			}
			return nil
		},
		Reduce: func(node edge, targets iter.Seq[[]byte], out *mapreduce.Output) error {
			var list, last []byte
			for target := range targets {
				if !bytes.Equal(target, last) { // they come in order, and a link counts once
					list = append(append(list, target...), ' ')
					last = list[len(list)-1-len(target) : len(list)-1]
				}
			}
			if out.Count(rankCounters, "nodes", 1); len(list) == 0 {
				out.Count(rankCounters, "dead ends", 1)
			}
			out.Line(node.First, []byte("0"), list)
			return nil
		},
	}
}

func parseNode(line []byte) (node []byte, rank int64, targets []byte, err error) {
	fields := bytes.SplitN(line, []byte("\t"), 3)
	if len(fields) < 3 {
		return nil, 0, nil, errors.New("it is not a node with its rank and links")
	}
	rank, err = strconv.ParseInt(string(fields[1]), 10, 64)
	return fields[0], rank, fields[2], err
}

// share is what a node is given. From the node itself, it is instead less its last rank, and its targets.
type share = mapreduce.Pair[int64, []byte]

func rankStep(params []string) (mapreduce.Definition, error) {
	var nodes, stranded int64
	if _, err := fmt.Sscan(append(params, "")[0], &nodes, &stranded); err != nil || nodes < 1 {
		return nil, status.Invalid.Errorf("a step takes the number of nodes and the rank of the dead ends")
	}
	return mapreduce.Job[[]byte, share]{
		Key: mapreduce.Bytes(), Value: mapreduce.PairOf(mapreduce.Int64(), mapreduce.Bytes()), Formats: between(),
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, share]) error {
			node, rank, targets, err := parseNode(in.Line)
			rank = cmp.Or(rank, allRank/nodes)
			out.Emit(node, share{First: -rank, Second: targets})
			for count, rest := int64(bytes.Count(targets, []byte(" "))), targets; len(rest) > 0; {
				var target []byte
				target, rest, _ = bytes.Cut(rest, []byte(" "))
				out.Emit(target, share{First: rank / count})
			}
			return err
		},
		Reduce: func(node []byte, shares iter.Seq[share], out *mapreduce.Output) error {
			given, last, targets := stranded/nodes, int64(0), []byte(nil)
			for s := range shares {
				if s.First < 0 {
					last, targets = -s.First, bytes.Clone(s.Second)
				} else {
					given += s.First
				}
			}
			rank := given/100*followed + allRank/100*(100-followed)/nodes
			if out.Count(rankCounters, "change", max(rank-last, last-rank)); len(targets) == 0 {
				out.Count(rankCounters, "stranded", rank)
			}
			out.Line(node, strconv.AppendInt(nil, rank, 10), targets)
			return nil
		},
	}, nil
}

func rankSort([]string) (mapreduce.Definition, error) {
	return mapreduce.Job[tally, struct{}]{
		Key: mapreduce.PairOf(mapreduce.Descending(mapreduce.Int64()), mapreduce.Bytes()), Value: mapreduce.None(), Ordered: true, Formats: between(),
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[tally, struct{}]) error {
			node, rank, _, err := parseNode(in.Line)
			out.Emit(tally{First: rank, Second: node}, struct{}{})
			return err
		},
		Reduce: func(t tally, _ iter.Seq[struct{}], out *mapreduce.Output) error {
			out.Line(t.Second, strconv.AppendFloat(nil, float64(t.First)/float64(allRank), 'g', 6, 64))
			return nil
		},
	}, nil
}
