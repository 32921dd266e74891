// Package jobclient turns a request into a job's splits and spec, and runs it on a cluster.
package jobclient

import (
	"bytes"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

const (
	// bytesPerReducer decides the default number of reducers.
	bytesPerReducer = 128 << 20
	// leastSharedSplit is the smallest piece worth giving to another core.
	leastSharedSplit = 1 << 20

	// Sampling reads sampleBytes at each of a number of places, which grows with the reducers.
	sampleBytes              = 16 << 10
	leastSamples, maxSamples = 32, 1024
	// sampleRate is the speed of sampling, for the simulator.
	sampleRate = 100 * env.MiB
	// sampledKeyBytes is as much of a key as a boundary keeps.
	sampledKeyBytes = 256
)

// Preparer does what precedes a job's tasks, in local mode and for a cluster alike.
type Preparer struct {
	Env      *env.Env
	System   fs.FileSystem
	Settings *config.Settings
	Catalog  mapreduce.Catalog
	// Cores, if set, makes the splits small enough for each core to have one.
	Cores int
}

// Prepare checks a request, cuts its input, and last of all claims its output. Blocks.
func (p Preparer) Prepare(r mapreduce.Request) (*wire.Submission, error) {
	spec := &wire.JobSpec{Name: r.Job, Output: r.Output, Stage: hex.EncodeToString(p.Env.Secret(8)), Settings: p.Settings.Changes()}
	for _, param := range r.Params {
		spec.Params = append(spec.Params, []byte(param))
	}
	code, err := p.Catalog.Find(spec)
	switch {
	case err != nil:
		return nil, err
	case r.Reducers < 0 || r.Reducers > wire.MaxReducers:
		return nil, status.Invalid.Errorf("a job has from 1 to %d reducers, not %d", wire.MaxReducers, r.Reducers)
	case len(r.Inputs) == 0 || r.Output == "" || slices.Contains(r.Inputs, ""):
		return nil, status.Invalid.Errorf("a job needs an input and an output")
	}
	files, err := input.Files(p.System, r.Inputs)
	if err != nil {
		return nil, err
	}
	var total int64
	for _, file := range files {
		total += file.Size
	}
	if spec.Reducers = int32(r.Reducers); r.Reducers == 0 {
		spec.Reducers = int32(min(max((total+bytesPerReducer/2)/bytesPerReducer, 1), wire.MaxReducers))
	}
	limit := p.Settings.MaxSplit
	if p.Cores > 0 {
		limit = min(limit, max(total/int64(p.Cores)+1, leastSharedSplit))
	}
	splits, err := input.Splits(p.System, files, limit)
	if err == nil && code.Ordered && spec.Reducers > 1 {
		spec.Boundaries, err = p.boundaries(code, splits, total, int(spec.Reducers))
	}
	if err != nil {
		return nil, err
	}
	return &wire.Submission{Spec: spec, Splits: splits}, Committer(p.System, spec).Setup()
}

// Committer returns the committer of a job's output.
func Committer(system fs.FileSystem, spec *wire.JobSpec) commit.Committer {
	return commit.Renaming{System: system, Output: spec.Output, Stage: spec.Stage}
}

// boundaries maps evenly spaced pieces of the input, and returns keys that cut what comes out into equal parts.
func (p Preparer) boundaries(code *task.Code, splits []*wire.Split, total int64, partitions int) ([][]byte, error) {
	var keys [][]byte
	stride := max(total/int64(min(max(4*partitions, leastSamples), maxSamples)), sampleBytes)
	var next int64 // the next place, from the start of this split
	for _, split := range splits {
		for ; next < split.Length; next += stride {
			piece := &wire.Split{Path: split.Path, File: split.File, Offset: split.Offset + next, Length: sampleBytes}
			limit := int64(sampleBytes)
			if split.Whole { // it may be compressed, so all its share comes from its start
				places := (split.Length - next + stride - 1) / stride
				piece, limit, next = split, places*sampleBytes, next+(places-1)*stride
			}
			if err := p.sample(code, piece, limit, &keys); err != nil {
				return nil, err
			}
		}
		next -= split.Length
	}
	if len(keys) == 0 {
		return nil, nil
	}
	slices.SortFunc(keys, bytes.Compare)
	boundaries := make([][]byte, partitions-1)
	for i := range boundaries {
		boundaries[i] = keys[(i+1)*len(keys)/partitions]
	}
	return boundaries, nil
}

func (p Preparer) sample(code *task.Code, piece *wire.Split, limit int64, keys *[][]byte) error {
	records, err := input.Open(p.Env, p.System, piece, sampleRate)
	if err != nil {
		return err
	}
	records.StopAfter(piece.Offset + limit)
	return errors.Join(code.Map(records, func(key, _ []byte) error {
		*keys = append(*keys, bytes.Clone(key[:min(len(key), sampledKeyBytes)]))
		return nil
	}, p.Settings.SortBuffer), records.Close())
}

// Describe turns the JobTracker's record of a job into what the API shows.
func Describe(s *wire.JobStatus, elapsed time.Duration) mapreduce.Status {
	c := s.GetCounters()
	return mapreduce.Status{
		ID: s.GetId(), Name: s.GetName(), State: s.GetState().String(), Elapsed: elapsed,
		Maps: int(s.GetMaps()), MapsDone: int(s.GetMapsDone()), Reduces: int(s.GetReduces()), ReducesDone: int(s.GetReducesDone()),
		Counters: mapreduce.Counters{
			InputRecords: c.GetInputRecords(), InputBytes: c.GetInputBytes(), Spills: c.GetSpills(),
			ShuffledBytes: c.GetShuffledBytes(), OutputBytes: c.GetOutputBytes(),
			NodeLocalMaps: c.GetNodeLocalMaps(), RackLocalMaps: c.GetRackLocalMaps(), RemoteMaps: c.GetRemoteMaps(),
			FailedAttempts: c.GetFailedAttempts(), RerunMaps: c.GetRerunMaps(),
		},
	}
}
