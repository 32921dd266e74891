package scenarios

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/scenarios/workload"
	"github.com/howdah/howdah/sim"
)

// commandLimit bounds a real command's time, by the wall clock.
const commandLimit = 5 * time.Minute

// runCommand runs a modelled command, or else the real one on this host. No simulated time passes meanwhile.
func runCommand(run sim.Invocation) (done sim.Completion, err error) {
	if done, modelled := workload.Model(run); modelled {
		return done, nil
	}
	dir, err := os.MkdirTemp("", "howdah-command-")
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, real.RemoveTree(dir)) }()
	for name, contents := range run.Files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, contents, 0o600)); err != nil {
			return done, err
		}
	}
	machine, err := real.NewMachine(real.Options{})
	if err != nil {
		return done, err
	}
	defer machine.Close()
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	domain, e := machine.NewDomain("command", dir)
	if err = domain.Run(ctx, func() error { return complete(e, run, &done) }); ctx.Err() != nil {
		err = fmt.Errorf("%s did not end within %v", run.Args[0], commandLimit)
	}
	return done, err
}

func complete(e *env.Env, run sim.Invocation, done *sim.Completion) (err error) {
	command, err := e.Commands.Start(run.CommandSpec)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, command.Close()) }()
	gather := func(from io.Reader, into *[]byte) (err error) {
		if *into, err = io.ReadAll(io.LimitReader(from, maxInputBytes+1)); len(*into) > maxInputBytes {
			return fmt.Errorf("%s prints more than a simulated job can hold", run.Args[0])
		}
		return err
	}
	steps := []func() error{
		func() error { return gather(command.Output(), &done.Output) },
		func() error { return gather(command.Errors(), &done.Errors) },
		func() (err error) {
			_, _ = command.Input().Write(run.Input) // whether it reads all must not depend on the host's timing
			if err = command.Input().Close(); err == nil {
				done.Code, err = command.Wait()
			}
			command.Kill()
			return err
		},
	}
	return e.Parallel("command", len(steps), len(steps), func(i int) error { return steps[i]() })
}
