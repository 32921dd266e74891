package task

import (
	"errors"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
)

// maxFailureBytes bounds the text of a failure, which ends up in the JobTracker's log.
const maxFailureBytes = 4 << 10

// Program is the child process that runs a job's attempts for a TaskTracker. Register it as wire.Program.
func Program(find Finder) env.Program {
	return func(e *env.Env, parent env.Stream) error {
		var runner *Runner
		for {
			frame, err := parent.Recv(env.Forever)
			if err != nil {
				return err
			}
			task, result := &wire.TaskSpec{}, &wire.TaskResult{}
			if err = rpc.Decode(frame.Head, task); err == nil && runner == nil {
				runner, err = newRunner(e, task, find)
			}
			if err == nil {
				result, err = runner.Run(task)
			}
			if err != nil {
				result = &wire.TaskResult{Failure: err.Error()[:min(len(err.Error()), maxFailureBytes)]}
				if lost, ok := errors.AsType[*shuffle.LostError](err); ok {
					result.Lost = lost.Attempts
				}
			}
			if err := parent.Send(env.Frame{Label: "result", Head: rpc.Encode(result)}, env.Forever); err != nil {
				return err
			}
		}
	}
}

func newRunner(e *env.Env, task *wire.TaskSpec, find Finder) (*Runner, error) {
	settings := config.Default()
	if err := settings.Apply(task.Spec.GetSettings()...); err != nil {
		return nil, err
	}
	code, err := find(task.Spec)
	if err != nil {
		return nil, err
	}
	var masters topology.Masters
	for _, master := range task.Masters {
		masters = append(masters, env.Peer{Name: master.Name, Address: master.Address})
	}
	system := client.New(e, client.Config{Masters: masters, Settings: settings, Place: task.Node.Place()})
	return &Runner{Env: e, System: system, Settings: settings, Code: code}, nil
}
