package workload

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/howdah/howdah/scenarios/param"
)

func jobsKind() Kind {
	ratio := param.Share(100_000)
	return Kind{
		Name: "jobs", Help: "Modelled jobs, whose arrivals and sizes are drawn; their counters and outputs must have the model's bytes",
		Params: append([]param.Param{
			{Name: "count", Default: "1", Check: param.Int("", 1, maxJobs), Help: "how many"},
			{Name: "start", Default: "0s", Check: param.Checks(param.ParseDuration), Help: "when the first is submitted"},
			{Name: "every", Default: "0s", Check: param.Drawn(param.ParseDuration), Help: "the time from one to the next: " + param.DistributionForms},
			{Name: "size", Default: "1GiB", Check: param.Drawn(param.ParseSize), Help: "what each reads, in the same forms"},
			{Name: "shuffle", Default: "100%", Check: ratio, Help: "of that"},
			{Name: "output", Default: "100%", Check: ratio, Help: "likewise"},
		}, batchParams()...),
		Plan: planJobs, New: newJobs,
	}
}

func planJobs(p param.Values, random *rand.Rand) (ops []string) {
	gap, _ := param.ParseDistribution(p["every"], param.ParseDuration) // they were checked
	size, _ := param.ParseDistribution(p["size"], param.ParseSize)
	at := p.Duration("start")
	for range p.Int("count") {
		n := min(size(random), maxJobBytes)
		share := func(name string) string { return fmt.Sprint(p.ShareOf(name, n)) }
		ops = append(ops, op{at: at, verb: "job", args: []string{fmt.Sprint(n), share("shuffle"), share("output")}}.String())
		at = min(at+gap(random).Round(time.Millisecond), param.MaxDuration)
	}
	return ops
}

func newJobs(spec Spec) (Workload, error) {
	var arrivals []arrival
	if _, err := parseOps(spec.Ops, func(o op) (err error) {
		if o.verb != "job" || len(o.args) != 3 || o.client != 0 || o.at == inSetup {
			return errors.New("it is not TIME 1 job INPUT SHUFFLE OUTPUT")
		}
		a := arrival{Name: fmt.Sprint("job-", len(arrivals)+1), At: o.at}
		for i, bytes := range []*int64{&a.Input, &a.Shuffle, &a.Output} {
			if *bytes, err = param.ParseSize(o.args[i]); err != nil {
				return err
			}
		}
		arrivals = append(arrivals, a)
		return nil
	}); err != nil {
		return Workload{}, err
	}
	return newBatch(spec, arrivals)
}
