package task

import (
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

// Program is the child process that runs a job's attempts for a TaskTracker. Register it as wire.Program.
func Program(find Finder) env.Program {
	return func(e *env.Env, parent env.Stream) error {
		var runner *Runner
		report := func(r *wire.TaskReport) {
			_ = parent.Send(env.Frame{Label: yarn.ReportLabel, Head: rpc.Encode(r)}, env.Forever) // the result will fare no better
		}
		for {
			frame, err := parent.Recv(env.Forever)
			if err != nil {
				return err
			}
			task := &wire.TaskSpec{}
			if err = rpc.Decode(frame.Head, task); err == nil && runner == nil {
				runner, err = newRunner(e, task, find)
			}
			var result *wire.TaskResult
			if err != nil {
				result = Failure(err)
			} else {
				runner.Report = func(r *wire.TaskReport) { e.Shielded("report", func() { report(r) }) } // a cancel would break the stream
				result = runner.Run(task)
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
	if code.Commands && !task.Spec.Commands {
		return nil, status.Denied.Errorf("the job was not submitted as one that starts commands")
	}
	system := client.New(e, client.Config{Masters: task.Peers(), Settings: settings, Place: task.Node.Place()})
	return &Runner{Env: e, System: commit.Entrusted(e, system, task.Spec), Settings: settings, Code: code}, nil
}
