// Package examples holds the built-in jobs, written against the public API.
package examples

import (
	"slices"
	"strings"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/status"
)

// Example is a job, or several, as the command line offers it.
type Example struct {
	Name string
	// Operands has OUT for the output, and IN, LEFT and RIGHT for inputs. The others are parameters.
	Operands, Help string
	// Run returns the status of the job that read the input. It is nil for an example that is one job of its own name.
	Run func(mapreduce.Runner, mapreduce.Request) (mapreduce.Status, error)
}

// All returns the examples.
func All() []Example {
	return []Example{
		{"wordcount", "IN OUT", `"word<TAB>count" for the words between ASCII white space`, nil},
		{"sort", "IN OUT", "the lines in byte order, across the part files", nil},
		{"grep", "IN OUT REGEX [GROUP]", `"count<TAB>match" for the matches, most frequent first`, Grep},
		{"join", "LEFT RIGHT OUT [inner|left|right|outer]", `"key<TAB>left<TAB>right" for the lines that share their first field`, nil},
		{"union", "LEFT RIGHT OUT", "the lines that are in either, once each and in order", nil},
		{"intersection", "LEFT RIGHT OUT", "those that are in both", nil},
		{"difference", "LEFT RIGHT OUT", "those that are only in LEFT", nil},
		{"csvfilter", "IN OUT CONDITION...", "the rows that meet conditions such as city=Paris, age>=30 or name~^A", nil},
		{"pagerank", "IN OUT [ITERATIONS]", `"node<TAB>rank" for lines of "from to", highest first`, PageRank},
		{"teragen", "ROWS OUT [MAPS]", "100-byte records, the same as Hadoop's", TeraGen},
		{"terasort", "IN OUT", "those records in order", nil},
		{"teravalidate", "IN OUT", "their checksum; it fails unless they are in order", TeraValidate},
	}
}

// Catalog returns the examples' jobs.
func Catalog() mapreduce.Catalog {
	return mapreduce.Catalog{
		"wordcount": plain(WordCount), "sort": plain(Sort), "grep-search": grepSearch, "grep-sort": plain(grepSort),
		"join": join, "union": setOperation(left, right, left|right), "intersection": setOperation(left | right), "difference": setOperation(left),
		"csvfilter": csvFilter, "pagerank-links": plain(links), "pagerank-step": rankStep, "pagerank-sort": rankSort,
		"teragen": plain(teraGen), "terasort": plain(teraSort), "teravalidate": plain(teraValidate),
	}
}

func plain[K, V any](job func() mapreduce.Job[K, V]) func([]string) (mapreduce.Definition, error) {
	return func([]string) (mapreduce.Definition, error) { return job(), nil }
}

// Request gives each argument the place that the operands say.
func (x Example) Request(args []string) (r mapreduce.Request, err error) {
	operands := strings.Fields(x.Operands)
	least := len(slices.DeleteFunc(slices.Clone(operands), func(operand string) bool { return operand[0] == '[' }))
	if len(args) < least || len(args) > len(operands) && !strings.Contains(x.Operands, "...") {
		return r, status.Invalid.Errorf("%s takes %s, not %d arguments; quote a pattern so that the shell leaves it alone", x.Name, x.Operands, len(args))
	}
	for i, arg := range args {
		switch operands[min(i, len(operands)-1)] {
		case "IN", "LEFT", "RIGHT":
			r.Inputs = append(r.Inputs, arg)
		case "OUT":
			r.Output = arg
		default:
			r.Params = append(r.Params, arg)
		}
	}
	r.Job = x.Name
	return r, nil
}

// Start runs the example. Blocks.
func (x Example) Start(runner mapreduce.Runner, r mapreduce.Request) (mapreduce.Status, error) {
	if x.Run == nil {
		return runner.Run(r)
	}
	return x.Run(runner, r)
}
