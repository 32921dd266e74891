package contract

import (
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/sim"
)

const script = `cat linked -; printf "$WORD" >&2; exit 3`

func modelOfTheScript(run sim.Invocation) (sim.Completion, error) {
	return sim.Completion{Output: slices.Concat(run.Files[run.Links[0].Target], run.Input), Errors: []byte(run.Env[0][len("WORD="):]), Code: 3}, nil
}

func startScript(t *testing.T, e *env.Env) env.Command {
	must(t, env.ReplaceFile(e.Disk, "file", []byte("from a file, ")))
	command, err := e.Commands.Start(env.CommandSpec{Args: []string{"sh", "-c", script}, Env: []string{"WORD=two words"}, Links: []env.Link{{Name: "linked", Target: "file"}}})
	must(t, err)
	return command
}

func TestACommandHasItsInputFilesAndVariables(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		command := startScript(t, e)
		_, err := io.WriteString(command.Input(), "from a pipe")
		must(t, errors.Join(err, command.Input().Close()))
		output, err := io.ReadAll(command.Output())
		said, failure := io.ReadAll(command.Errors())
		code, waited := command.Wait()
		must(t, errors.Join(err, failure, waited, command.Close()))
		if string(output) != "from a file, from a pipe" || string(said) != "two words" || code != 3 {
			t.Errorf("it printed %q and %q, and exited with %d", output, said, code)
		}
	}})
}

func TestWaitingForACommandEndsWithACancelOrAKill(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		command := startScript(t, e)
		reader := e.Spawn("read", func() {
			_, err := io.ReadAll(command.Errors())
			wantError(t, "a canceled read", err, env.ErrCanceled)
		})
		must(t, e.Sleep(10*time.Millisecond))
		reader.Cancel()
		reader.Join()
		command.Kill()
		if code, err := command.Wait(); code != 128+9 || err != nil {
			t.Errorf("a command that was killed exits with %d, %v", code, err)
		}
		_, err := io.ReadAll(command.Output()) // which ends when all its processes have
		for i := 0; i < 100 && err == nil; i++ {
			_, err = command.Input().Write(make([]byte, 1<<20))
		}
		wantError(t, "a write to it", err, env.ErrBroken)
		must(t, command.Close())
	}})
}
