package wire

import (
	"cmp"
	"slices"
	"sort"

	"github.com/howdah/howdah/core/status"
)

// Add adds other's counts, times a sign, to c.
func (c *Counters) Add(other *Counters, sign int64) {
	if other == nil {
		return
	}
	theirs := other.builtIn()
	for i, count := range c.builtIn() {
		*count += sign * *theirs[i]
	}
	for _, counter := range other.Own {
		c.Find(counter.Group, counter.Name).Value += sign * counter.Value
	}
}

func (c *Counters) builtIn() []*int64 {
	return []*int64{
		&c.InputRecords, &c.InputBytes, &c.Spills, &c.ShuffledBytes, &c.OutputBytes, &c.NodeLocalMaps, &c.RackLocalMaps, &c.RemoteMaps,
		&c.MapOutputRecords, &c.ReduceInputRecords, &c.ReduceInputGroups, &c.OutputRecords,
	}
}

// Find returns one of the job's own counters, which it adds if it must.
func (c *Counters) Find(group, name string) *Counter {
	i, found := sort.Find(len(c.Own), func(i int) int { return cmp.Or(cmp.Compare(group, c.Own[i].Group), cmp.Compare(name, c.Own[i].Name)) })
	if !found {
		c.Own = slices.Insert(c.Own, i, &Counter{Group: group, Name: name})
	}
	return c.Own[i]
}

// Check refuses more counters than a job may have.
func (c *Counters) Check(limit int) error {
	if len(c.Own) > limit {
		return status.TooLarge.Errorf("Too many counters: %d max=%d (mapreduce.job.counters.max)", len(c.Own), limit)
	}
	return nil
}
