package checker

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
)

// DefaultBudget is how many steps of the model a check of linearizability may take.
const DefaultBudget = 5_000_000

// Operation is one call and its answer.
type Operation struct {
	Client int
	Call
	Answer
	Began, Ended time.Duration
}

func (o Operation) String() string {
	return fmt.Sprintf("client %d's %q at %v, answered %v", o.Client, o.Call.String(), o.Began, o.Answer)
}

// History is the calls that some clients made in one directory.
type History []Operation

func (h History) operations() []porcupine.Operation {
	var end time.Duration
	for _, o := range h {
		end = max(end, o.Began, o.Ended)
	}
	operations := make([]porcupine.Operation, len(h))
	for i, o := range h {
		if o.Unknown {
			o.Ended = end + 1 // last of all is as good as never
		}
		// A call that begins at the instant at which another ends comes after it. Porcupine would let them overlap.
		began, ended := 2*int64(o.Began)+1, 2*int64(o.Ended)
		operations[i] = porcupine.Operation{ClientId: o.Client, Input: o.Call, Output: o.Answer, Call: began, Return: max(began, ended)}
	}
	return operations
}

// model refuses every step once the budget is spent, which ends the search.
func model(budget *atomic.Int64) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return newTree() },
		Step: func(state, call, answer any) (bool, any) {
			if budget.Add(-1) < 0 {
				return false, state
			}
			next, possible := state.(tree).step(call.(Call), answer.(Answer))
			return possible, next
		},
		Equal:             func(a, b any) bool { return slices.Equal(a.(tree), b.(tree)) },
		DescribeOperation: func(call, answer any) string { return fmt.Sprintf("%v: %v", call, answer) },
		DescribeState:     func(state any) string { return describe(state.(tree)) },
	}
}

// Check returns nil if the calls could have taken effect one at a time, each between its beginning
// and its end. It takes at most so many steps of the model.
func (h History) Check(steps int64) error {
	var budget atomic.Int64
	budget.Store(steps)
	if porcupine.CheckOperations(model(&budget), h.operations()) {
		return nil
	}
	if budget.Load() < 0 {
		return fmt.Errorf("%w: %s: no verdict on %d operations in %d steps", ErrInconclusive, CheckLinearizability, len(h), steps)
	}
	return Violated(CheckLinearizability, "no order of the calls explains %v", h.culprit(steps))
}

// culprit returns the first operation to end that the longest explanation leaves out.
func (h History) culprit(steps int64) Operation {
	_, info := h.explain(steps)
	var longest []int
	for _, partition := range info.PartialLinearizations() {
		for _, order := range partition {
			if cmp.Or(cmp.Compare(len(order), len(longest)), slices.Compare(order, longest)) > 0 {
				longest = order
			}
		}
	}
	var culprit *Operation
	for i, o := range h {
		if !o.Unknown && !slices.Contains(longest, i) && (culprit == nil || o.Ended < culprit.Ended) {
			culprit = &h[i]
		}
	}
	return *cmp.Or(culprit, &h[0])
}

func (h History) explain(steps int64) (porcupine.Model, porcupine.LinearizationInfo) {
	var budget atomic.Int64
	budget.Store(steps)
	m := model(&budget)
	_, info := porcupine.CheckOperationsVerbose(m, h.operations(), 0)
	budget.Store(steps)
	return m, info
}

// Visualize writes porcupine's view of the history, as a page of HTML.
func (h History) Visualize(w io.Writer) error {
	m, info := h.explain(DefaultBudget)
	return porcupine.Visualize(m, info, w)
}
