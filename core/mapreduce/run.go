package mapreduce

import (
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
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
	return job.Code()
}

// Request asks for a job to be run.
type Request struct {
	// Job is a name in the runner's Catalog. Title, if set, is shown in its place.
	Job, Title string
	Params     []string
	// Inputs are files, directories of files, or patterns that match those. They and the output may be URIs.
	Inputs []string
	// Rows takes their place in a job that reads nothing. Its records are numbered from 0, and shared among Maps.
	Rows int64
	Maps int
	// Output is a directory that does not exist yet.
	Output string
	// Reducers is the number of part files. If it is 0, there is one for each 128 MiB of input.
	Reducers int
	// Reaches are further URIs that its tasks use, so that they get the credentials.
	Reaches []string
	// Files are side files, which every task can read.
	Files []File
	// Settings, as key=value, go on top of the runner's.
	Settings []string
	// Detach has Run return once a cluster has taken the job.
	Detach bool
	// Progress, if set, is called as the job goes on.
	Progress func(Status)
}

// File is a side file or directory.
type File struct {
	Path string
	// Name is what tasks call it. The default is the last part of the path.
	Name string
	// System is where the path is, if not on the runner's file system. It is then copied there for the time of the job.
	System fs.FileSystem
	// Archive has a streaming job unpack it.
	Archive bool
}

// Runner runs jobs, on a cluster or in local mode.
type Runner interface {
	// FileSystem returns the file system that inputs and outputs are on.
	FileSystem() fs.FileSystem
	// Everywhere is FileSystem for paths that may be URIs, such as s3a://bucket/key.
	Everywhere() *outside.Router
	// Scratch returns a directory of FileSystem, which may not be there yet, for what is needed only while a job runs.
	Scratch() string
	// Environment returns that of the tasks that may call the runner.
	Environment() *env.Env
	// Run waits for the job, and fails unless it succeeded. Canceling the calling task kills the
	// job. A job that fails or is killed leaves no output. Blocks.
	Run(Request) (Status, error)
}

// Program is some jobs, and the code that runs them. Package connect runs one locally or on a
// cluster, and package simtest in the simulator.
type Program struct {
	Jobs Catalog
	Main func(r Runner, args []string) error
}
