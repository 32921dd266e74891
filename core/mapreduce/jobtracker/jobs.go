package jobtracker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

// keptJobs is how many jobs that are over the JobTracker remembers.
const keptJobs = 10_000

// jobs is the replicated state. It does no I/O.
type jobs struct {
	header *wire.Header // replaced, never changed
	order  []*job       // as submitted
	byID   map[string]*job
	over   int
	// remembered is the size of all the histories.
	remembered int
	// emptied is how many of the first jobs are known to have none left.
	emptied int
}

// job's messages are replaced, never changed, so that a snapshot or a reply can share them.
type job struct {
	status     *wire.JobStatus
	submission *wire.Submission
	winners    []*wire.Winner // by task; nil for one that has none
	history
	application
}

func (j *job) queue() string {
	return cmp.Or(j.status.Queue, scheduler.Root+"."+scheduler.DefaultQueue)
}

// taskOf returns the number of an attempt's task.
func (j *job) taskOf(id wire.Attempt) int {
	if id.Reduce {
		return int(j.status.Maps) + id.Index
	}
	return id.Index
}

// done reports whether a task has a winner, and if that is a map, whether its output can still be had.
func (j *job) done(task int) bool {
	winner := j.winners[task]
	return winner != nil && (winner.Output != nil || task >= int(j.status.Maps) || j.status.Reduces == 0)
}

// finished reports whether all that is left is to commit.
func (j *job) finished() bool {
	s := j.status
	if s.Application {
		return j.winners[0] != nil
	}
	return s.ReducesDone == s.Reduces && (s.Reduces > 0 || s.MapsDone == s.Maps)
}

func newJobs() *jobs { return &jobs{header: &wire.Header{}, byID: map[string]*job{}} }

func (s *jobs) editHeader() *wire.Header {
	s.header = &wire.Header{EpochMillis: s.header.EpochMillis, Last: s.header.Last, Queues: s.header.Queues, Nodes: s.header.Nodes}
	return s.header
}

func (s *jobs) find(id string) (*job, error) {
	if j := s.byID[id]; j != nil {
		return j, nil
	}
	return nil, status.NotFound.Errorf("Could not find job %s", id)
}

func (s *jobs) submit(c consensus.Context, submission *wire.Submission) *job {
	ids := s.editHeader()
	if ids.Last++; ids.Last == 1 {
		ids.EpochMillis = c.UnixMillis
	}
	maps := int32(len(submission.Splits))
	if submission.Spec.Master != nil {
		maps = 1
	}
	return s.add(&wire.Job{Submission: submission, Status: &wire.JobStatus{
		Id: fmt.Sprintf("job_%d_%04d", ids.EpochMillis, ids.Last), Name: cmp.Or(submission.Spec.Title, submission.Spec.Name), User: c.User,
		Output: submission.Spec.Output, Queue: submission.Queue, Priority: submission.Priority, Application: submission.Spec.Master != nil,
		Maps: maps, Reduces: submission.Spec.Reducers, Counters: &wire.Counters{}, SubmittedMillis: c.UnixMillis,
	}})
}

func (s *jobs) add(saved *wire.Job) *job {
	j := &job{status: saved.Status, submission: saved.Submission}
	if j.status.State.Over() {
		s.over++
	} else {
		j.winners = make([]*wire.Winner, j.status.Maps+j.status.Reduces)
	}
	for _, winner := range saved.Winners {
		if j.winners[winner.Task] = winner; winner.Result != nil {
			j.results = append(j.results, winner.Result)
		}
	}
	slices.SortFunc(j.results, func(a, b *wire.ContainerResult) int { return cmp.Compare(a.Order, b.Order) })
	for _, spec := range saved.Containers {
		j.addContainer(spec)
	}
	j.fence = saved.Fence
	j.omitted = saved.History.GetOmitted()
	for _, record := range saved.History.GetAttempts() {
		s.remembered += j.keep(record)
	}
	s.order, s.byID[j.status.Id] = append(s.order, j), j
	return j
}

func (j *job) edit() *wire.JobStatus {
	j.status = j.status.CloneVT()
	j.status.Version++
	return j.status
}

// progress records winners. A reduce's first is its last. A map's can be replaced; until then, one
// whose output is lost keeps its counts and files, since the reduces may have all that they need.
func (s *jobs) progress(p *wire.Progress) error {
	j, err := s.find(p.Job)
	if err != nil || j.status.State != wire.State_RUNNING {
		return err
	}
	now := j.edit()
	now.Counters.FailedAttempts += p.FailedAttempts
	for _, record := range p.Attempts {
		if id, _ := wire.ParseAttempt(record.Id); id.Container && id.Index == 0 {
			j.fence = max(j.fence, id.Try+1)
		}
		s.remember(j, record)
	}
	for _, winner := range p.Winners {
		old, done := j.winners[winner.Task], &now.MapsDone
		if winner.Task >= now.Maps || now.Reduces == 0 {
			if old != nil {
				continue
			} else if winner.Task >= now.Maps {
				done = &now.ReducesDone
			}
		}
		if winner.Result != nil {
			winner.Result.Order, j.results = int32(len(j.results)), append(j.results, winner.Result)
		}
		if j.done(int(winner.Task)) {
			*done--
			now.Counters.RerunMaps++
		}
		if winner.Attempt != "" {
			*done++
			j.winners[winner.Task] = winner
			now.Counters.Add(old.GetCounters(), -1)
			now.Counters.Add(winner.Counters, 1)
		} else if old != nil {
			j.winners[winner.Task] = &wire.Winner{Task: old.Task, Attempt: old.Attempt, Counters: old.Counters, Files: old.Files, Receipts: old.Receipts}
		}
	}
	return nil
}

// advance moves a job to another state, if it is still in the one expected.
func (s *jobs) advance(c consensus.Context, a *wire.Advance) (*job, error) {
	j, err := s.find(a.Job)
	switch {
	case err != nil || j.status.State != a.From:
		return j, err
	case a.To == wire.State_COMMITTING && !j.finished():
		return nil, errors.New("a job cannot commit before each task has a winner")
	}
	now := j.edit()
	if now.State = a.To; a.Diagnostic != "" {
		now.Diagnostic = a.Diagnostic
	}
	if !a.To.Over() {
		return j, nil
	}
	now.FinishedMillis, j.submission, j.winners, j.application = c.UnixMillis, nil, nil, application{}
	if s.over++; s.over > keptJobs {
		s.forgetOne(j)
	}
	return j, nil
}

// forgetOne drops the job that ended first. One that ran for long is among the first to have been submitted, and its client is still asking.
func (s *jobs) forgetOne(spared *job) {
	first := -1
	for i, j := range s.order {
		if j.status.State.Over() && j != spared && (first < 0 || j.status.FinishedMillis < s.order[first].status.FinishedMillis) {
			first = i
		}
	}
	delete(s.byID, s.order[first].status.Id)
	s.remembered -= s.order[first].size
	if s.order, s.over = slices.Delete(s.order, first, first+1), s.over-1; first < s.emptied {
		s.emptied--
	}
}

func (s *jobs) snapshot() func() [][]byte {
	header, frozen := s.header, make([]*wire.Job, len(s.order))
	for i, j := range s.order {
		frozen[i] = &wire.Job{Status: j.status, Submission: j.submission, History: j.recall(), Containers: slices.Clip(j.containers), Fence: j.fence}
		frozen[i].Winners = slices.DeleteFunc(slices.Clone(j.winners), func(w *wire.Winner) bool { return w == nil })
	}
	return func() (records [][]byte) {
		if header.SizeVT() > 0 {
			records = append(records, rpc.Encode(header))
		}
		for _, j := range frozen {
			records = append(records, rpc.Encode(j))
		}
		return records
	}
}

func (s *jobs) restore(records [][]byte) error {
	if *s = *newJobs(); len(records) == 0 {
		return nil
	}
	for _, record := range records[1:] {
		saved := &wire.Job{}
		if err := rpc.Decode(record, saved); err != nil {
			return err
		}
		s.add(saved)
	}
	return rpc.Decode(records[0], s.header)
}
