package application

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

// maxFailureBytes bounds the text of a failure, which ends up in the JobTracker's log.
const maxFailureBytes = 1 << 10

// With returns the built-in applications, and a program's own.
func With(own ...Catalog) Catalog {
	all := Catalog{RunName: {Master: runCommands}}
	for _, catalog := range own {
		maps.Copy(all, catalog)
	}
	return all
}

// Program is the child process that runs one container for a NodeManager. Register it as wire.ApplicationProgram.
func Program(own ...Catalog) env.Program {
	apps := With(own...)
	return func(e *env.Env, parent env.Stream) error {
		frame, err := parent.Recv(env.Forever)
		if err != nil {
			return err
		}
		c := &container{task: &wire.TaskSpec{}, settings: config.Default(), result: &wire.TaskResult{}}
		if err = rpc.Decode(frame.Head, c.task); err == nil {
			err = c.settings.Apply(c.task.Spec.GetSettings()...)
		}
		if err == nil {
			err = c.serve(e, parent, apps[c.task.Spec.GetName()])
		}
		if err == nil {
			c.result.Counters = &wire.Counters{}
		} else {
			c.result.Failure = cmp.Or(strings.ToValidUTF8(err.Error()[:min(len(err.Error()), maxFailureBytes)], "?"), "an error without a text")
		}
		if err = parent.Send(env.Frame{Label: "result", Head: rpc.Encode(c.result)}, env.Forever); err == nil {
			_, err = parent.Recv(env.Forever) // it waits to be killed, or the result could be lost
		}
		return err
	}
}

type container struct {
	*Context
	task     *wire.TaskSpec
	settings *config.Settings
	result   *wire.TaskResult
}

func (c *container) serve(e *env.Env, parent env.Stream, app App) (err error) {
	task := c.task
	system := client.New(e, client.Config{Masters: task.Peers(), Settings: c.settings, Place: task.Node.Place()})
	name := path.Join(task.Spec.Output, task.Attempt)
	stdout, stderr := &log{env: e, system: system, name: name + StdoutSuffix}, &log{env: e, system: system, name: name + StderrSuffix}
	c.Context = &Context{Env: e, HDFS: system, ID: task.Attempt, Node: task.Node.GetName(), Stdout: stdout, Stderr: stderr}
	report := func() *wire.TaskReport {
		return &wire.TaskReport{Input: task.Container.GetName(), Log: wire.Tail(stderr.tail, wire.TailBytes)}
	}
	reporter := e.Spawn("report", func() {
		for e.Sleep(c.settings.NodeHeartbeat) == nil {
			e.Shielded("report", func() { // a cancel would break the stream
				_ = parent.Send(env.Frame{Label: yarn.ReportLabel, Head: rpc.Encode(report())}, env.Forever) // the result will fare no better
			})
		}
	})
	switch {
	case task.Container == nil && app.Master != nil:
		err = c.runMaster(app)
	case len(task.Container.GetCommand()) > 0:
		err = c.runCommand()
	case task.Container != nil && app.Worker != nil:
		c.Args = toStrings(task.Container.Args)
		if c.result.Reply, err = app.Worker(c.Context); len(c.result.Reply) > wire.MaxReplyBytes {
			c.result.Reply, err = nil, status.TooLarge.Errorf("a worker's reply has at most %d bytes; write more to a file", wire.MaxReplyBytes)
		}
	default:
		err, c.result.Hopeless = status.NotFound.Errorf("the program has no code for this part of the application %q", task.Spec.Name), true
	}
	if lost := errors.Join(stdout.close(), stderr.close()); lost != nil && !c.result.Hopeless {
		err = cmp.Or(err, fmt.Errorf("its logs could not be kept: %w", lost))
	}
	reporter.Cancel()
	reporter.Join()
	c.result.Last = report()
	return err
}

func (c *container) runMaster(app App) error {
	c.Args = toStrings(c.task.Spec.Params)
	m := &Master{Context: c.Context, tracker: consensus.NewClient(c.Env, yarn.JobTracker, c.task.Peers(), c.settings), files: c.task.Spec.Resources}
	err := m.direct(&wire.Direction{})
	if err == nil {
		c.Probe.Hit(probe.MasterAttached)
		err = app.Master(m)
	}
	if c.result.Fenced = m.fenced; m.fenced {
		return errors.New("another master has taken its place")
	}
	c.result.Hopeless = err != nil && status.Of(err) != status.Unavailable
	return err
}

func (c *container) runCommand() (err error) {
	own := c.task.Container
	spec := env.CommandSpec{Args: toStrings(own.Command), Env: append(toStrings(own.Env), "CONTAINER_ID="+c.ID, "APPLICATION_ID="+wire.ApplicationID(c.task.Job), "NM_HOST="+c.Node)}
	for _, r := range c.task.Spec.Resources {
		if r.Name == own.Image {
			spec.Image = r.Local()
		} else if r.Local() != c.task.Spec.Executable {
			spec.Links = append(spec.Links, env.Link{Name: r.Name, Target: r.Local(), Unpack: r.Archive})
		}
	}
	command, err := c.Commands.Start(spec)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, command.Close()) }()
	code := 0
	drain := func(to io.Writer, from io.Reader) error {
		_, err := io.Copy(to, from)
		return err
	}
	steps := []func() error{
		func() error { return drain(c.Stdout, command.Output()) },
		func() error { return drain(c.Stderr, command.Errors()) },
		func() (err error) {
			if err = command.Input().Close(); err == nil {
				code, err = command.Wait()
			}
			command.Kill()
			return err
		},
	}
	if err = c.Parallel("command", len(steps), len(steps), func(i int) error { return steps[i]() }); err == nil && code != 0 {
		c.result.ExitCode, err = int32(code), fmt.Errorf("%s exited with code %d", spec.Args[0], code)
	}
	return err
}
