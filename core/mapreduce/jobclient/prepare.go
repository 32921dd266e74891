// Package jobclient turns a request into a job's splits and spec, and runs it on a cluster.
package jobclient

import (
	"cmp"
	"encoding/hex"
	"errors"
	"path"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

const (
	// bytesPerReducer decides the default number of reducers, and rowsPerMap that of the maps that read nothing.
	bytesPerReducer = 128 << 20
	rowsPerMap      = 1 << 20
	// leastSharedSplit is the smallest piece worth giving to another core.
	leastSharedSplit = 1 << 20
	// localBlock is the size that Hadoop gives the blocks of a local file.
	localBlock = 32 << 20
	// sampleRate is the speed of the client's own reading, for the simulator.
	sampleRate = 100 * env.MiB
)

// Preparer does what precedes a job's tasks, in local mode and for a cluster alike.
type Preparer struct {
	Env      *env.Env
	System   *outside.Router
	Settings *config.Settings
	Catalog  mapreduce.Catalog
	// Scratch is where jobs that use stores get directories. Entrusts says that their secrets go there, for tasks in other processes.
	Scratch  string
	Entrusts bool
	// Cores, if set, makes the splits small enough for each core to have one.
	Cores int
	// Program, if set, returns the binary that a job needs, or nil if the nodes' own has it.
	Program func(*wire.JobSpec) (*mapreduce.File, error)
}

// Prepared is a job that is ready to run.
type Prepared struct {
	*wire.Submission
	Settings *config.Settings
	// Bytes is the size of its input.
	Bytes int64
}

// Prepare checks a request, cuts its input, claims its output, and puts its files there. Blocks.
func (p Preparer) Prepare(r mapreduce.Request) (job Prepared, err error) {
	settings := new(*p.Settings)
	if err := cmp.Or(settings.Apply(r.Settings...), check(r)); err != nil {
		return job, status.Invalid.Errorf("%v", err)
	}
	secrets, err := p.route(&r)
	if err != nil {
		return job, err
	}
	spec := &wire.JobSpec{Name: r.Job, Title: r.Title, Output: r.Output, Stage: hex.EncodeToString(p.Env.Secret(8)), Settings: settings.Changes()}
	if len(secrets) > 0 {
		spec.Scratch = path.Join(p.Scratch, "howdah-"+spec.Stage)
	}
	for _, param := range r.Params {
		spec.Params = append(spec.Params, []byte(param))
	}
	code, err := p.Catalog.Find(spec)
	if err != nil {
		return job, err
	} else if code.Reduce == nil && code.Model == nil && r.Reducers > 0 {
		return job, status.Invalid.Errorf("%s has only maps, and so no reducers", r.Job)
	}
	spec.Commands, job = code.Commands, Prepared{Submission: &wire.Submission{Spec: spec}, Settings: settings}
	own := task.NewContext(p.Env, p.System, settings, code, &wire.TaskSpec{Spec: spec})
	own.Rate = sampleRate
	if spec.Reducers = int32(r.Reducers); code.Model != nil {
		err = code.Model.Plan(own, r.Inputs, job.Submission)
	} else {
		job.Splits, err = p.split(own, code, r)
	}
	if err != nil {
		return job, err
	}
	for _, split := range job.Splits {
		job.Bytes += split.Bytes()
	}
	if spec.Maps = int32(len(job.Splits)); code.Reduce != nil {
		spec.Reducers = int32(cmp.Or(int64(r.Reducers), min(max((job.Bytes+bytesPerReducer/2)/bytesPerReducer, 1), wire.MaxReducers)))
	}
	committer := commit.For(p.System, spec, nil)
	if err := committer.Setup(); err != nil {
		return job, err
	}
	if len(secrets) > 0 && p.Entrusts {
		err = commit.Entrust(p.System, spec, secrets)
	}
	if err == nil {
		err = p.ship(commit.Beside(p.System, spec), spec, r.Files)
	}
	if err == nil && code.Order.Ranged && spec.Reducers > 1 {
		spec.Boundaries, err = boundaries(own, code, job.Splits, int(spec.Reducers))
	}
	if err != nil {
		p.Env.Shielded("abort", func() { err = errors.Join(err, committer.Abort()) })
	}
	return job, err
}

// route turns a request's URIs into paths, and returns the secrets of the stores that they are in. Blocks.
func (p Preparer) route(r *mapreduce.Request) (secrets map[string]env.Secrets, err error) {
	paths := slices.Concat(r.Inputs, []string{r.Output}, r.Reaches)
	secrets = map[string]env.Secrets{}
	for i := range paths {
		if paths[i], err = outside.Path(paths[i]); err != nil {
			return nil, err
		} else if p.Entrusts && outside.Scheme(outside.Holder(paths[i])) == "file" {
			return nil, status.Invalid.Errorf("%s: a job on a cluster cannot use this host's files; copy them there with: howdah dfs -put", p.System.URI(paths[i]))
		}
		if store := outside.Store(paths[i]); store != "" && secrets[store] == nil {
			if secrets[store], err = p.Env.Stores.Secrets(store); err != nil {
				return nil, status.Denied.Errorf("%v", err)
			}
		}
	}
	r.Inputs, r.Output = paths[:len(r.Inputs)], paths[len(r.Inputs)]
	return secrets, nil
}

func check(r mapreduce.Request) error {
	switch {
	case r.Reducers < 0 || r.Reducers > wire.MaxReducers:
		return status.Invalid.Errorf("a job has from 1 to %d reducers, not %d", wire.MaxReducers, r.Reducers)
	case r.Rows < 0 || r.Maps < 0 || r.Maps > wire.MaxSplits:
		return status.Invalid.Errorf("a job cannot have %d rows in %d maps", r.Rows, r.Maps)
	case len(r.Inputs) > 0 && (r.Rows > 0 || r.Maps > 0):
		return status.Invalid.Errorf("a job has inputs, or else rows and a number of maps")
	case len(r.Inputs) == 0 && r.Rows == 0 || r.Output == "" || slices.Contains(r.Inputs, ""):
		return status.Invalid.Errorf("a job needs an input and an output")
	}
	return nil
}

func (p Preparer) split(own *task.Context, code *task.Code, r mapreduce.Request) ([]*wire.Split, error) {
	if r.Rows > 0 {
		return input.Rows(r.Rows, cmp.Or(r.Maps, int(min(max(r.Rows/rowsPerMap, 2), r.Rows, wire.MaxSplits)))), nil
	}
	files, err := input.Files(p.System, r.Inputs, own.Settings.Recursive)
	if err != nil {
		return nil, err
	}
	var total int64
	for _, file := range files {
		total += file.Size
	}
	sizes := input.Sizes{Least: own.Settings.MinSplit, Most: own.Settings.MaxSplit}
	switch {
	case code.Maps > 0:
		sizes.Most, sizes.Block = total/int64(code.Maps), localBlock
	case p.Cores > 0:
		sizes.Most = min(sizes.Most, max(total/int64(p.Cores)+1, leastSharedSplit))
	}
	return own.Source(nil).Splits(files, sizes)
}
