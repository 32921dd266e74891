package mapreduce

import (
	"encoding/hex"
	"errors"
	"fmt"
	"path"

	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/status"
)

// ErrMayBeRunning is part of the error of a run that lost touch with its job.
var ErrMayBeRunning = errors.New("may still be running")

// Chain runs jobs one after another, and makes the last one's output the given directory. Steps
// calls run for each, with no Output. A request that has neither Inputs nor Rows reads what the job
// before it wrote, which is then removed. If anything fails, nothing is left, except under a job
// that may still be running: the error then names the directory. Blocks.
func Chain(r Runner, output string, steps func(run func(Request) (Status, error)) error) (err error) {
	system, e := r.Everywhere(), r.Environment()
	if output, err = outside.Path(output); err != nil {
		return err
	}
	if _, err := system.Stat(output); err == nil {
		return commit.Taken(output)
	} else if !errors.Is(err, status.NotFound) {
		return err
	}
	scratch := path.Join(path.Dir(path.Clean(output)), "_chain-"+hex.EncodeToString(e.Secret(8)))
	defer e.Shielded("tidy", func() {
		if errors.Is(err, ErrMayBeRunning) {
			err = fmt.Errorf("%w; remove %s once it is over", err, scratch)
		} else if failure := system.RemoveAll(scratch); !errors.Is(failure, status.NotFound) {
			err = errors.Join(err, failure)
		}
	})
	last, count := "", 0
	if err := steps(func(request Request) (Status, error) {
		if request.Output != "" || request.Detach {
			return Status{}, errors.New("a job in a chain has no Output of its own, and is waited for")
		}
		if count++; len(request.Inputs) == 0 && request.Rows == 0 && last != "" {
			request.Inputs = []string{last}
		}
		request.Output = fmt.Sprintf("%s/%d", scratch, count)
		ran, err := r.Run(request)
		if err != nil {
			return ran, err
		}
		if last != "" {
			err = system.RemoveAll(last)
		}
		last = request.Output
		return ran, err
	}); err != nil {
		return err
	} else if last == "" {
		return errors.New("the chain ran no job")
	}
	return system.Rename(last, output)
}
