package jobclient

import (
	"time"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/wire"
)

// Describe turns the JobTracker's record of a job into what the API shows.
func Describe(s *wire.JobStatus, elapsed time.Duration) mapreduce.Status {
	c := s.GetCounters()
	described := mapreduce.Status{
		ID: s.GetId(), Name: s.GetName(), State: s.GetState().String(), Elapsed: elapsed,
		Maps: int(s.GetMaps()), MapsDone: int(s.GetMapsDone()), Reduces: int(s.GetReduces()), ReducesDone: int(s.GetReducesDone()),
		MapPercent: int(s.GetMapPermille() / 10), ReducePercent: int(s.GetReducePermille() / 10),
		Counters: mapreduce.Counters{
			InputRecords: c.GetInputRecords(), InputBytes: c.GetInputBytes(), MapOutputRecords: c.GetMapOutputRecords(), Spills: c.GetSpills(),
			ShuffledBytes: c.GetShuffledBytes(), ReduceInputRecords: c.GetReduceInputRecords(), ReduceInputGroups: c.GetReduceInputGroups(),
			OutputRecords: c.GetOutputRecords(), OutputBytes: c.GetOutputBytes(),
			NodeLocalMaps: c.GetNodeLocalMaps(), RackLocalMaps: c.GetRackLocalMaps(), RemoteMaps: c.GetRemoteMaps(),
			FailedAttempts: c.GetFailedAttempts(), RerunMaps: c.GetRerunMaps(), Own: map[string]map[string]int64{},
		},
	}
	if s.GetApplication() {
		described.ID = wire.ApplicationID(described.ID)
	}
	if s.GetRunning() == 0 {
		described.Waiting = s.GetWaiting()
	}
	for _, counter := range c.GetOwn() {
		if described.Counters.Own[counter.Group] == nil {
			described.Counters.Own[counter.Group] = map[string]int64{}
		}
		described.Counters.Own[counter.Group][counter.Name] = counter.Value
	}
	for _, record := range s.GetFailures() {
		described.Failures = append(described.Failures, mapreduce.Failure{Attempt: record.Id, Cause: record.Explain(), Killed: record.Killed})
	}
	return described
}
