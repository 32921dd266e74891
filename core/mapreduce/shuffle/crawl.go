package shuffle

import (
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
)

// crawlFactor is how many times slower than the usual one a fetch must be to crawl.
const crawlFactor = 10

// transfer is a reduce's fetch from one other node.
type transfer struct {
	began          env.Instant
	took           time.Duration // once it is over
	bytes          int64
	outputs, taken int
}

// crawling returns a node that is far slower than those that are done, and a guess at what is left of its fetch.
func (g *gatherer) crawling() (node string, left time.Duration) {
	var rates []float64
	for _, t := range env.Sorted(g.transfers) {
		if t.took > 0 && t.bytes > 0 {
			rates = append(rates, float64(t.bytes)/t.took.Seconds())
		}
	}
	slices.Sort(rates)
	for name, t := range env.Sorted(g.transfers) {
		age := g.Since(t.began)
		if len(rates) == 0 || t.took > 0 || age < g.Settings.BackupAfter || crawlFactor*float64(2*t.bytes+1)/age.Seconds() > rates[len(rates)/2] {
			continue
		}
		if guess := age * time.Duration(2*(t.outputs-t.taken)) / time.Duration(2*t.taken+1); guess > left {
			node, left = name, guess
		}
	}
	return node, left
}
