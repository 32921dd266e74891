package jobtracker

import (
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

const (
	stoppedByMaster = "its master stopped it"
	// resultsAtOnce bounds those in one reply.
	resultsAtOnce = 256
)

// application is the part of a job's replicated state that only an application has.
type application struct {
	containers []*wire.ContainerSpec // by task, from 1
	named      map[string]int
	specBytes  int
	sizes      []scheduler.Resources   // each once
	results    []*wire.ContainerResult // in order
	// fence is the least try that a master must have to be heard.
	fence uint64
}

func (a *application) addContainer(spec *wire.ContainerSpec) {
	if a.named == nil {
		a.named = map[string]int{}
	}
	a.containers, a.sizes = append(a.containers, spec), withSize(a.sizes, spec)
	a.named[spec.Name], a.specBytes = len(a.containers), a.specBytes+spec.SizeVT()
}

// withSize stops just past the limit.
func withSize(sizes []scheduler.Resources, spec *wire.ContainerSpec) []scheduler.Resources {
	if size := spec.Size.Resources(); len(sizes) <= wire.MaxSizes && !slices.Contains(sizes, size) {
		return append(slices.Clip(sizes), size)
	}
	return sizes
}

// masterOf returns the application whose present master an attempt is.
func (s *jobs) masterOf(attempt string) (*job, uint64, error) {
	id, _ := wire.ParseAttempt(attempt)
	j := s.byID[id.Job]
	if j == nil || !j.status.Application || !id.Container || id.Index != 0 || j.status.State != wire.State_RUNNING || id.Try < j.fence {
		return nil, 0, status.Fenced.Errorf("%s is no longer its application's master", attempt)
	}
	return j, id.Try, nil
}

// direct starts the containers whose names are new, and stops others. It does all or nothing.
func (s *jobs) direct(d *wire.Direction) (*job, error) {
	j, try, err := s.masterOf(d.Attempt)
	if err != nil {
		return nil, err
	}
	fresh, size, sizes := 0, j.specBytes, j.sizes
	for _, spec := range d.Start {
		if j.named[spec.Name] == 0 {
			fresh, size, sizes = fresh+1, size+spec.SizeVT(), withSize(sizes, spec)
		}
	}
	if len(j.containers)+fresh > wire.MaxContainers || size > wire.MaxSpecBytes || len(sizes) > wire.MaxSizes {
		return nil, status.TooLarge.Errorf("an application has at most %d containers, of %d sizes, described in %d MiB", wire.MaxContainers, wire.MaxSizes, wire.MaxSpecBytes>>20)
	} else if i := slices.IndexFunc(d.Stop, func(name string) bool { return j.named[name] == 0 }); i >= 0 {
		return nil, status.NotFound.Errorf("no container is named %q", d.Stop[i])
	}
	j.fence = try
	for _, spec := range d.Start {
		if j.named[spec.Name] == 0 {
			j.addContainer(spec)
			j.winners = append(j.winners, nil)
		}
	}
	j.edit().Maps = int32(len(j.winners))
	stops := &wire.Progress{Job: j.status.Id}
	for _, name := range d.Stop {
		stops.Winners = append(stops.Winners, &wire.Winner{Task: int32(j.named[name]), Attempt: "none", Result: &wire.ContainerResult{Name: name, Failure: stoppedByMaster}})
	}
	return j, s.progress(stops)
}

func (t *JobTracker) applyDirect(_ consensus.Context, d *wire.Direction) (*rpc.Empty, error) {
	j, err := t.jobs.direct(d)
	if err != nil {
		return nil, err
	}
	if t.changed.Notify(); t.masterOf(j) != nil {
		t.masterOf(j).plan.(*appPlan).follow(d)
		t.reign.rm.Schedule()
	}
	return &rpc.Empty{}, nil
}

// hear fails unless a call comes from an application's present master.
func (t *JobTracker) hear(call *consensus.Call, attempt string) (*job, error) {
	if id, _ := wire.ParseAttempt(attempt); id.Job != call.Caller.Name {
		return nil, status.Denied.Errorf("%s may not act as %q", call.Caller, attempt)
	}
	j, _, err := t.jobs.masterOf(attempt)
	if err != nil {
		t.env.Probe.Hit(probe.MasterFenced)
	}
	return j, err
}

func (t *JobTracker) direct(call *consensus.Call, d *wire.Direction) (*rpc.Empty, error) {
	j, err := t.hear(call, d.Attempt)
	if err != nil {
		return nil, err
	}
	for i, spec := range d.Start {
		if i > 0 && spec.Size.Resources() == d.Start[i-1].Size.Resources() {
			continue
		} else if err := t.fits(j.queue(), "a container", spec.Size.Resources()); err != nil {
			return nil, err
		}
	}
	return t.commitDirect(call, d)
}

// collect waits a little for a result that the master has not had.
func (t *JobTracker) collect(call *consensus.Call, r *wire.ResultsRequest) (*wire.Results, error) {
	from := max(int(r.From), 0)
	if j, err := t.hear(call, r.Attempt); err == nil {
		_ = t.env.Await(&t.changed, t.group.Hold(), func() bool { return len(j.results) > from || len(j.results) == len(j.containers) }) // no news is an answer too
	}
	if err := call.Barrier(); err != nil {
		return nil, err
	}
	j, err := t.hear(call, r.Attempt)
	if err != nil {
		return nil, err
	}
	news := j.results[min(from, len(j.results)):]
	return &wire.Results{Results: news[:min(len(news), resultsAtOnce)], Started: int32(len(j.containers))}, nil
}
