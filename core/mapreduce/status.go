package mapreduce

import "time"

// Status says how far a job is.
type Status struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// State is RUNNING, COMMITTING, FAILING or KILLING, and at last SUCCEEDED, FAILED or KILLED.
	State       string `json:"state"`
	Maps        int    `json:"maps"`
	MapsDone    int    `json:"maps_done"`
	Reduces     int    `json:"reduces"`
	ReducesDone int    `json:"reduces_done"`
	// These count the tasks that run, too.
	MapPercent    int           `json:"map_percent"`
	ReducePercent int           `json:"reduce_percent"`
	Elapsed       time.Duration `json:"-"`
	Counters      Counters      `json:"counters"`
	// Waiting says why none of its tasks runs, if that is so.
	Waiting string `json:"waiting,omitempty"`
	// Failures are the attempts that have failed since Progress was last called.
	Failures []Failure `json:"-"`
}

// Failure is an attempt that did not succeed.
type Failure struct {
	Attempt, Cause string
	// Killed says that it was through no fault of its own.
	Killed bool
}

// Counters add up what a job's winning attempts did, and what went wrong on the way.
type Counters struct {
	InputRecords       int64 `json:"input_records"`
	InputBytes         int64 `json:"input_bytes"`
	MapOutputRecords   int64 `json:"map_output_records"`
	Spills             int64 `json:"spills"`
	ShuffledBytes      int64 `json:"shuffled_bytes"`
	ReduceInputRecords int64 `json:"reduce_input_records"`
	// ReduceInputGroups is 0 in a job that only sorts.
	ReduceInputGroups int64 `json:"reduce_input_groups"`
	// OutputRecords leaves out what was written as plain bytes.
	OutputRecords  int64 `json:"output_records"`
	OutputBytes    int64 `json:"output_bytes"`
	NodeLocalMaps  int64 `json:"node_local_maps"`
	RackLocalMaps  int64 `json:"rack_local_maps"`
	RemoteMaps     int64 `json:"remote_maps"`
	FailedAttempts int64 `json:"failed_attempts"`
	RerunMaps      int64 `json:"rerun_maps"`
	// Own are the job's, by group and name.
	Own map[string]map[string]int64 `json:"own,omitempty"`
}
