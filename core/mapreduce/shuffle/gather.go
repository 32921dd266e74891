package shuffle

import (
	"cmp"
	"errors"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
)

// hostsAtOnce is how many TaskTrackers a reduce fetches from in parallel.
const hostsAtOnce = 5

// gatherer collects a reduce's runs. Those on its own node are read where they lie. The others are
// held in memory while the budget lasts, and then in a scratch file.
type gatherer struct {
	env      *env.Env
	task     *wire.TaskSpec
	settings *config.Settings
	runs     []run
	held     int64
	scratch  env.File
	used     int64 // of the scratch file
	lost     *LostError
}

// Gather calls reduce with the merge of every map's output for a task's partition, and returns how
// many bytes that was. Blocks.
func Gather(e *env.Env, task *wire.TaskSpec, settings *config.Settings, reduce func(*Merger) error) (size int64, err error) {
	g := &gatherer{env: e, task: task, settings: settings}
	if g.scratch, err = e.Disk.Create(g.scratchFile()); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, g.scratch.Close(), e.Disk.Remove(g.scratchFile())) }()
	if err := g.collect(); err != nil {
		return 0, err
	}
	for _, r := range g.runs {
		size += r.length
	}
	if err := g.narrow(); err != nil {
		return 0, err
	}
	merger, err := newMerger(e, settings.TaskRate, g.runs)
	if err != nil {
		return 0, err
	}
	defer merger.close()
	err = reduce(merger)
	return size, cmp.Or(merger.err, err)
}

func (g *gatherer) scratchFile() string { return g.task.Attempt + ".scratch" }

func (g *gatherer) collect() error {
	byHost := map[string][]*wire.MapOutput{}
	for _, output := range g.task.Outputs {
		byHost[output.Node.GetName()] = append(byHost[output.Node.GetName()], output)
	}
	hosts := env.SortedKeys(byHost)
	g.env.Rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	if err := g.env.Parallel("fetch", len(hosts), hostsAtOnce, func(i int) error {
		if hosts[i] != g.task.Node.GetName() {
			return g.fetchHost(byHost[hosts[i]])
		}
		for _, output := range byHost[hosts[i]] {
			if err := g.findLocal(output); err != nil {
				g.lose(err, output)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	if g.lost != nil {
		return g.lost
	}
	return nil
}

func (g *gatherer) lose(cause error, outputs ...*wire.MapOutput) {
	if g.lost == nil {
		g.lost = &LostError{Cause: cause}
	}
	for _, output := range outputs {
		g.lost.Attempts = append(g.lost.Attempts, output.Attempt)
	}
}

func (g *gatherer) findLocal(output *wire.MapOutput) error {
	name := outputFile(output.Attempt)
	file, err := g.env.Disk.Open(name)
	if err != nil {
		return err
	}
	spans, err := readIndex(file, output, g.task.Partition)
	for _, s := range spans {
		g.runs = append(g.runs, run{span: s, file: name, attempt: output.Attempt})
	}
	return errors.Join(err, file.Close())
}

// localError is a failure of this task's own disk, which is no map's fault.
type localError struct{ error }

// fetchHost gets the outputs on one host. One broken stream may be chance, so it earns a second try.
func (g *gatherer) fetchHost(outputs []*wire.MapOutput) (err error) {
	rest := outputs
	for range 2 {
		rest, err = g.fetch(rest)
		if _, local := errors.AsType[localError](err); err == nil || local || errors.Is(err, env.ErrCanceled) {
			return err
		}
	}
	g.lose(err, outputs...) // the next attempt would not get those that did come, either
	return nil
}

// fetch gets outputs over one stream, and returns those that it did not reach.
func (g *gatherer) fetch(outputs []*wire.MapOutput) ([]*wire.MapOutput, error) {
	stream, err := wire.Fetch.Open(g.env, outputs[0].Node.Peer(), &wire.FetchRequest{Job: g.task.Job, Partition: g.task.Partition, Outputs: outputs})
	if err != nil {
		return outputs, err
	}
	defer stream.Close()
	for ; len(outputs) > 0; outputs = outputs[1:] {
		var head wire.FetchHead
		if _, err := rpc.Recv(stream, &head, g.settings.DataTimeout); err != nil {
			return outputs, err
		}
		g.env.Probe.Hit(probe.Fetching)
		if head.Failure != "" {
			g.lose(errors.New(head.Failure), outputs[0])
		}
		runs := make([]run, len(head.Runs))
		for i, length := range head.Runs {
			if runs[i], err = g.receive(stream, length); err != nil {
				return outputs, err
			}
			runs[i].attempt = outputs[0].Attempt
		}
		g.runs = append(g.runs, runs...)
	}
	return nil, nil
}

func (g *gatherer) receive(stream env.Stream, length int64) (run, error) {
	r := run{span: span{g.used, length}, file: g.scratchFile()}
	if g.held+length <= g.settings.SortBuffer {
		r, g.held = run{span: span{0, length}, memory: make([]byte, 0, length)}, g.held+length
	} else {
		g.env.Probe.Hit(probe.FetchedToDisk)
		g.used += length
	}
	for got := int64(0); got < length; {
		body, err := rpc.Recv(stream, &rpc.Empty{}, g.settings.DataTimeout)
		if err != nil {
			return r, err
		}
		piece := env.Join(body...).Bytes()
		if len(piece) == 0 || got+int64(len(piece)) > length {
			return r, errDamaged
		}
		if r.memory != nil {
			r.memory = append(r.memory, piece...)
		} else if _, err := g.scratch.WriteAt(piece, r.offset+got); err != nil {
			return r, localError{err}
		}
		got += int64(len(piece))
	}
	return r, nil
}

// narrow merges the smallest runs until one more merge will do.
func (g *gatherer) narrow() error {
	factor := g.settings.MergeFactor
	slices.SortStableFunc(g.runs, func(a, b run) int { return cmp.Compare(a.length, b.length) })
	w := &runWriter{file: g.scratch, written: g.used, start: g.used}
	for len(g.runs) > factor {
		g.env.Probe.Hit(probe.MergedTwice)
		n := min(factor, len(g.runs)-factor+1)
		merged, err := mergeTo(g.env, g.settings.TaskRate, g.runs[:n], w)
		if err != nil {
			return err
		}
		clear(g.runs[:n])
		g.runs = append(g.runs[n:], run{span: merged, file: g.scratchFile()})
	}
	return nil
}
