package streaming

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

const (
	// linger is how long what a command has left running may keep its output open.
	linger = 2 * time.Second
	// longestComplaint bounds a line of standard error.
	longestComplaint = 1 << 20
)

// command is a mapper, a combiner or a reducer.
type command struct {
	args    []string
	in, out protocol
}

// pipe runs a command on what feed gives it, and passes on what it prints. Blocks.
func (j *job) pipe(c *task.Context, stage command, feed func(*feeder), emit task.Sink) (err error) {
	spec, err := j.describe(c, stage)
	if err != nil {
		return err
	}
	run, err := c.Commands.Start(spec)
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", stage.args[0], err)
	}
	defer func() { err = errors.Join(err, run.Close()) }()
	c.Probe.Hit(probe.CommandStarted)
	var (
		failure error
		reading int
		ended   env.Signal
	)
	for _, read := range []func() error{
		func() error { return stage.out.read(c.Charging(run.Output()), c.Limit, emit) },
		func() error { return j.listen(c, run.Errors()) },
	} {
		reading++
		reader := c.Spawn("command-output", func() {
			if err := read(); err != nil && failure == nil {
				failure = err
				run.Kill()
			}
			reading--
			ended.Notify()
		})
		defer reader.Join()
		defer reader.Cancel()
	}
	f := &feeder{protocol: stage.in, to: stepping{c, run.Input()}}
	if feed(f); f.err != nil && !errors.Is(f.err, env.ErrBroken) {
		return f.err
	}
	unread := f.err != nil
	f.flush() // as in Hadoop, a command need not read the last of its input
	code, err := 0, run.Input().Close()
	if err == nil {
		code, err = run.Wait()
	}
	for wait := linger; err == nil && reading > 0; wait = env.Forever {
		if err = c.Await(&ended, wait, func() bool { return reading == 0 }); errors.Is(err, env.ErrTimeout) {
			run.Kill()
			err = nil
		}
	}
	switch err = cmp.Or(failure, err); {
	case err == nil && code != 0 && j.strict:
		return fmt.Errorf("%s: subprocess failed with code %d", stage.args[0], code)
	case err == nil && unread:
		return fmt.Errorf("%s: Broken pipe: it ended, with code %d, before it had read its input", stage.args[0], code)
	}
	return err
}

// stepping counts a command's reading as progress.
type stepping struct {
	context *task.Context
	to      io.Writer
}

func (s stepping) Write(b []byte) (int, error) {
	defer s.context.Step()
	return s.to.Write(b)
}

// listen takes a command's standard error: counters, its status, and lines for the log. Blocks.
func (j *job) listen(c *task.Context, from io.Reader) error {
	for buffer := new([]byte); ; {
		s := input.NewScanner(from, "", longestComplaint, buffer)
		for c.Err() == nil && s.Scan() {
			j.hear(c, s.Line)
		}
		if !errors.Is(s.Err(), status.TooLarge) {
			return cmp.Or(c.Err(), s.Err())
		}
		c.Record([]byte("[part of a very long line is left out]"))
	}
}

func (j *job) hear(c *task.Context, line []byte) {
	report, reported := bytes.CutPrefix(line, []byte(j.reporter))
	if !reported {
		c.Record(line)
		return
	}
	if text, ok := bytes.CutPrefix(report, []byte("status:")); ok {
		c.SetStatus(string(bytes.TrimSpace(text)))
		return
	}
	text, ok := bytes.CutPrefix(report, []byte("counter:"))
	if fields := bytes.Split(bytes.TrimSpace(text), []byte(",")); ok && len(fields) == 3 {
		if by, err := strconv.ParseInt(string(fields[2]), 10, 64); err == nil {
			c.Count(string(fields[0]), string(fields[1]), by)
			return
		}
	}
	c.Record(append([]byte("Cannot parse reporter line: "), line...))
}
