package mapreduce

import (
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

// Catalog is the jobs that a program knows, by name. A task runs in another process, so it is told
// only a name and parameters, and builds the job again from its own copy of the catalog.
type Catalog map[string]func(params []string) (Definition, error)

// Find builds the code of the job that a spec names. It is a task.Finder.
func (c Catalog) Find(spec *wire.JobSpec) (*task.Code, error) {
	build := c[spec.GetName()]
	if build == nil {
		return nil, status.NotFound.Errorf("this program has no job named %q%s", spec.GetName(), config.Suggest(spec.GetName(), env.SortedKeys(c)))
	}
	params := make([]string, len(spec.Params))
	for i, param := range spec.Params {
		params[i] = string(param)
	}
	job, err := build(params)
	if err != nil {
		return nil, err
	}
	return job.code()
}

// Request asks for a job to be run.
type Request struct {
	// Job is a name in the runner's Catalog.
	Job    string
	Params []string
	// Inputs are files, directories of files, or patterns that match those.
	Inputs []string
	// Output is a directory that does not exist yet.
	Output string
	// Reducers is the number of part files. If it is 0, there is one for each 128 MiB of input.
	Reducers int
	// Progress, if set, is called as tasks finish.
	Progress func(Status)
}

// Status says how far a job is.
type Status struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// State is RUNNING, COMMITTING, FAILING or KILLING, and at last SUCCEEDED, FAILED or KILLED.
	State       string        `json:"state"`
	Maps        int           `json:"maps"`
	MapsDone    int           `json:"maps_done"`
	Reduces     int           `json:"reduces"`
	ReducesDone int           `json:"reduces_done"`
	Elapsed     time.Duration `json:"-"`
	Counters    Counters      `json:"counters"`
}

// Counters add up what a job's winning attempts did, and what went wrong on the way.
type Counters struct {
	InputRecords   int64 `json:"input_records"`
	InputBytes     int64 `json:"input_bytes"`
	Spills         int64 `json:"spills"`
	ShuffledBytes  int64 `json:"shuffled_bytes"`
	OutputBytes    int64 `json:"output_bytes"`
	NodeLocalMaps  int64 `json:"node_local_maps"`
	RackLocalMaps  int64 `json:"rack_local_maps"`
	RemoteMaps     int64 `json:"remote_maps"`
	FailedAttempts int64 `json:"failed_attempts"`
	RerunMaps      int64 `json:"rerun_maps"`
}

// Runner runs jobs, on a cluster or in local mode.
type Runner interface {
	// FileSystem returns the file system that inputs and outputs are on.
	FileSystem() fs.FileSystem
	// Run waits for the job, and fails unless it succeeded. Canceling the calling task kills the
	// job. A job that fails or is killed leaves no output. Blocks.
	Run(Request) (Status, error)
}
