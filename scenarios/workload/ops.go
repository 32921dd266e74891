package workload

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/scenarios/param"
)

const (
	maxClients = 1000
	// inSetup is the time of an operation that comes before the faults.
	inSetup time.Duration = -1
)

// op is one line of a workload's list: "TIME CLIENT VERB ARGUMENT...". TIME may be "setup", and clients count from 1.
type op struct {
	at     time.Duration
	client int
	verb   string
	args   []string
}

func (o op) String() string {
	at := o.at.String()
	if o.at == inSetup {
		at = "setup"
	}
	return strings.Join(append([]string{at, fmt.Sprint(o.client + 1), o.verb}, o.args...), " ")
}

// OpError is a problem with one of a workload's listed operations.
type OpError struct {
	Index int
	Cause error
}

func (e *OpError) Error() string { return e.Cause.Error() }

// parseOps returns each client's operations in order of time.
func parseOps(lines []string, check func(op) error) (byClient [][]op, err error) {
	for i, line := range lines {
		o, err := parseOp(line)
		if err == nil {
			err = check(o)
		}
		if err != nil {
			return nil, &OpError{i, fmt.Errorf("%q: %w", line, err)}
		}
		byClient = append(byClient, make([][]op, max(o.client+1-len(byClient), 0))...)
		byClient[o.client] = append(byClient[o.client], o)
	}
	for _, ops := range byClient {
		slices.SortStableFunc(ops, byTime)
	}
	if len(byClient) == 0 {
		byClient = make([][]op, 1)
	}
	return byClient, nil
}

func byTime(a, b op) int { return cmp.Compare(a.at, b.at) }

func parseOp(line string) (o op, err error) {
	fields := strings.Fields(line)
	if len(fields) < 4 {
		return o, fmt.Errorf("an operation is %s", "TIME CLIENT VERB NAME")
	}
	if o.at = inSetup; !strings.EqualFold(fields[0], "setup") {
		if o.at, err = param.ParseDuration(fields[0]); err != nil {
			return o, err
		}
	}
	o.client, err = param.ParseInt(fields[1], "", 1, maxClients)
	o.client, o.verb, o.args = o.client-1, strings.ToLower(fields[2]), fields[3:]
	return o, err
}

func formatOps(ops []op) []string {
	slices.SortStableFunc(ops, byTime)
	lines := make([]string, len(ops))
	for i, o := range ops {
		lines[i] = o.String()
	}
	return lines
}

// perform runs a client's operations of one phase, each at its time or as soon after as it can.
func perform(byClient [][]op, setup bool, do func(*Client, op) error) func(*Client) error {
	return func(c *Client) error {
		for _, o := range byClient[c.Index] {
			if (o.at == inSetup) != setup {
				continue
			}
			if err := c.SleepUntil(o.at); err != nil {
				return err
			}
			if err := do(c, o); err != nil {
				return err
			}
		}
		return nil
	}
}

func timingParams(clients, operations string) []param.Param {
	return []param.Param{
		{Name: "clients", Default: clients, Check: param.Int("", 1, maxClients), Help: "how many clients, spread over the racks"},
		{Name: "operations", Default: operations, Check: param.Int("", 0, 1_000_000), Help: "how many operations in all"},
		{Name: "start", Default: "0s", Check: param.Checks(param.ParseDuration), Help: "when the first may begin"},
		{Name: "over", Default: "1m", Check: param.Checks(param.ParseDuration), Help: "the time over which they are spread"},
	}
}

// schedule draws the times and clients of a workload's operations. They come in bursts, so that
// they overlap although each takes only a moment.
func schedule(params param.Values, burst int, random *rand.Rand) []op {
	ops := make([]op, params.Int("operations"))
	window := param.Range[time.Duration]{Low: params.Duration("start"), High: params.Duration("start") + params.Duration("over")}
	var at time.Duration
	for i := range ops {
		if i == 0 || random.IntN(burst) == 0 {
			at = window.Draw(random)
		}
		ops[i] = op{at: at + time.Duration(random.IntN(3))*time.Millisecond, client: random.IntN(params.Int("clients"))}
	}
	slices.SortStableFunc(ops, byTime)
	return ops
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }
