package workload

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

// modelJob is the name of a model in the catalog.
const modelJob = "model"

// model is a job that reads, shuffles and writes so many bytes of extents, at a cost in CPU time.
// Its input is a run of the files of a pool, each of one block, which wraps round.
type model struct {
	input, shuffle, output int64
	// The bytes that a map and a reduce get through in a second, and the nanoseconds that each takes first.
	mapRate, reduceRate, startup int64
	// It has at least so many maps. Any that its input does not give read nothing.
	leastMaps, fanIn int64
	first, pool      int64
}

func (m *model) numbers() []*int64 {
	return []*int64{&m.input, &m.shuffle, &m.output, &m.mapRate, &m.reduceRate, &m.startup, &m.leastMaps, &m.fanIn, &m.first, &m.pool}
}

func (m *model) params() (params []string) {
	for _, n := range m.numbers() {
		params = append(params, strconv.FormatInt(*n, 10))
	}
	return params
}

func buildModel(params []string) (mapreduce.Definition, error) {
	m := &model{}
	for i, n := range m.numbers() {
		if i < len(params) {
			*n, _ = strconv.ParseInt(params[i], 10, 56) // what is no number counts as 0
		}
	}
	if min(m.mapRate, m.reduceRate, m.leastMaps, m.fanIn, m.pool) < 1 || m.leastMaps > wire.MaxSplits || min(m.input, m.shuffle, m.output, m.startup, m.first) < 0 {
		return nil, status.Invalid.Errorf("only a scenario's workloads can run a modelled job")
	}
	return m, nil
}

// Code implements mapreduce.Definition.
func (m *model) Code() (*task.Code, error) { return &task.Code{Model: m, Lazy: true}, nil }

func poolFile(i int64) string { return fmt.Sprintf("%09d", i) }

func ceiling(n, by int64) int64 { return (n + by - 1) / by }

// Plan implements task.Model.
func (m *model) Plan(c *task.Context, inputs []string, s *wire.Submission) error {
	system, ok := c.System.Usual.(*client.Client)
	if !ok {
		return status.Invalid.Errorf("a modelled job runs only on a cluster")
	}
	for at, left := m.first, m.input; left > 0; at %= m.pool {
		request := &hdfs.ListRequest{Path: inputs[0], Locations: true, Limit: int32(min(ceiling(left, c.Settings.BlockSize), 1<<30))}
		if at > 0 {
			request.After = poolFile(at - 1)
		}
		page, err := system.Page(request)
		if err != nil || len(page.Entries) == 0 {
			return cmp.Or(err, status.NotFound.Errorf("%s has lost its files", inputs[0]))
		}
		for i, file := range page.Entries {
			split := &wire.Split{Path: inputs[0] + "/" + file.Name, File: file.Id, Length: min(left, file.Length)}
			for _, host := range page.Located[i].Blocks[0].Hosts {
				split.Near = append(split.Near, &yarn.Node{Name: host.Name, Rack: host.Rack})
			}
			s.Splits, at, left = append(s.Splits, split), at+1, left-split.Length
		}
	}
	for int64(len(s.Splits)) < m.leastMaps {
		s.Splits = append(s.Splits, &wire.Split{})
	}
	s.Spec.Stride = int32(max(min(ceiling(int64(len(s.Splits)), m.fanIn), int64(s.Spec.Reducers)), 1))
	return nil
}

// upTo returns how many of so many bytes come of the input before an offset.
func (m *model) upTo(bytes, offset int64) int64 {
	if offset >= m.input {
		return bytes
	}
	high, low := bits.Mul64(uint64(bytes), uint64(offset))
	part, _ := bits.Div64(high, low, uint64(m.input))
	return int64(part)
}

// yield returns a map's part of so many bytes, which is in proportion to its input if each has some.
func (m *model) yield(c *task.Context, bytes int64) int64 {
	from := int64(c.Attempt.Index) * c.Settings.BlockSize
	if ceiling(m.input, c.Settings.BlockSize) < m.leastMaps {
		return shuffle.Portion(bytes, int64(c.Attempt.Index), m.leastMaps)
	}
	return m.upTo(bytes, from+c.Spec.Split.Length) - m.upTo(bytes, from)
}

// Map implements task.Model.
func (m *model) Map(c *task.Context) (_ *wire.MapOutput, err error) {
	split, read := c.Spec.Split, func(int64) error { return nil }
	if c.Counters.InputBytes = split.Length; split.Length > 0 {
		file, err := c.System.Usual.(*client.Client).OpenReader(split.Path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		file.Expect(split.Length)
		read = func(n int64) (err error) {
			for n > 0 && err == nil {
				var got env.Payload
				got, err = file.ReadPayload(n)
				n -= got.Len()
			}
			return err
		}
	}
	if c.Spec.Spec.Reducers == 0 {
		return nil, m.churn(c, m.mapRate, split.Length, read, m.yield(c, m.output), writePart(c))
	}
	spill, err := shuffle.NewSpill(c.Env, c.Spec.Attempt)
	if err != nil {
		return nil, err
	}
	err = m.churn(c, m.mapRate, split.Length, read, m.yield(c, m.shuffle), spill.Add)
	output, failure := spill.Close()
	output.Node = c.Spec.Node
	return output, cmp.Or(err, failure)
}

// Reduce implements task.Model.
func (m *model) Reduce(c *task.Context, size int64, read func(int64) error) error {
	return m.churn(c, m.reduceRate, size, read, shuffle.Portion(m.output, int64(c.Attempt.Index), int64(c.Spec.Spec.Reducers)), writePart(c))
}

func writePart(c *task.Context) func(int64) error {
	return func(n int64) error {
		part := c.File(task.PartName)
		part.AddExtent(n)
		return part.Err()
	}
}

// churn reads, works and writes, a packet at a time. The CPU time goes by the larger of the input and the output.
func (m *model) churn(c *task.Context, rate, in int64, read func(int64) error, out int64, write func(int64) error) error {
	const unit = 1 << 10 // of progress
	packets := max(ceiling(max(in, out), c.Settings.PacketSize), 1)
	if c.Done, c.Total = 0, packets*unit; c.Attempt.Reduce { // fetching counts for a third
		c.Done, c.Total = c.Total/2, c.Total*3/2
	}
	step, startup := int64(min(max(c.Settings.NodeHeartbeat/2, time.Second), 5*time.Second)), m.startup // nobody hears of progress more often
	for i := range packets {
		if err := read(shuffle.Portion(in, i, packets)); err != nil {
			return err
		}
		cost := startup + int64(env.Cost(shuffle.Portion(max(in, out), i, packets), rate))
		for k, steps := int64(0), max(ceiling(cost, step), 1); k < steps; k++ {
			if err := c.Spend(time.Duration(shuffle.Portion(cost, k, steps))); err != nil {
				return err
			}
			c.Done, startup = c.Done+shuffle.Portion(unit, k, steps), 0
		}
		if n := shuffle.Portion(out, i, packets); n > 0 {
			if err := write(n); err != nil {
				return err
			}
		}
	}
	return nil
}
