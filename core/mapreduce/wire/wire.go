// Package wire is the protocol between the JobTracker, its clients and its tasks. It is not for use outside Howdah.
package wire

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn"
)

// Program is the name of the env.Program that runs tasks.
const Program = "task"

// The JobTracker's log messages that reports draw attempts from. Each has an "attempt" and a "tasktracker".
const (
	LogAttemptStarted = "starts an attempt"
	LogAttemptWon     = "an attempt won"
	LogAttemptFailed  = "an attempt failed"
)

// Limits of a job.
const (
	MaxSplits   = 1_000_000
	MaxReducers = 100_000
)

// Calls to the leading JobTracker.
var (
	Submit = consensus.NewMethod[Submission, JobStatus]("Submit", env.User)
	Watch  = consensus.NewMethod[JobRequest, JobStatus]("Watch", env.User)
	Kill   = consensus.NewMethod[JobRequest, JobStatus]("Kill", env.User)
	Report = consensus.NewMethod[rpc.Empty, TrackerReport]("Report", env.User)
)

// Fetch gets one partition of some map outputs from a TaskTracker.
var Fetch = rpc.NewConversation[FetchRequest](yarn.TaskTracker, "Fetch", env.Bulk, env.Job)

// Over reports whether the state is final.
func (s State) Over() bool { return s >= State_SUCCEEDED }

// Attempt identifies one try at a task.
type Attempt struct {
	Job    string
	Reduce bool
	// Index is a map's split, or a reduce's partition.
	Index int
	Try   uint64
}

// String returns the id in Hadoop's form.
func (a Attempt) String() string {
	kind := 'm'
	if a.Reduce {
		kind = 'r'
	}
	return fmt.Sprintf("attempt_%s_%c_%06d_%d", strings.TrimPrefix(a.Job, "job_"), kind, a.Index, a.Try)
}

// ParseAttempt undoes String. An id that it accepts is safe to use as a file's name.
func ParseAttempt(id string) (Attempt, bool) {
	fields := strings.Split(id, "_")
	if len(fields) != 6 || strings.Contains(id, "/") {
		return Attempt{}, false
	}
	// A field that does not parse comes out of String differently.
	index, _ := strconv.ParseUint(fields[4], 10, 31)
	try, _ := strconv.ParseUint(fields[5], 10, 64)
	a := Attempt{"job_" + fields[1] + "_" + fields[2], fields[3] == "r", int(index), try}
	return a, a.String() == id
}

// Add adds other's counts, times a sign, to c.
func (c *Counters) Add(other *Counters, sign int64) {
	c.InputRecords += sign * other.GetInputRecords()
	c.InputBytes += sign * other.GetInputBytes()
	c.Spills += sign * other.GetSpills()
	c.ShuffledBytes += sign * other.GetShuffledBytes()
	c.OutputBytes += sign * other.GetOutputBytes()
	c.NodeLocalMaps += sign * other.GetNodeLocalMaps()
	c.RackLocalMaps += sign * other.GetRackLocalMaps()
	c.RemoteMaps += sign * other.GetRemoteMaps()
}
