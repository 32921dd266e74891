package contract

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/core/env"
)

// echo says who is calling, and then repeats each frame.
func echo(stream env.Stream, _ *env.Env) {
	frame, err := env.Frame{Label: stream.Caller().String()}, error(nil)
	for err == nil && stream.Send(frame, time.Minute) == nil {
		frame, err = stream.Recv(env.Forever)
	}
}

func dial(t *testing.T, e *env.Env, to env.Peer) env.Stream {
	stream, err := e.Network.Dial(to, service, env.Bulk, time.Minute)
	must(t, err)
	return stream
}

func TestStreamsCarryFramesInOrderBetweenKnownPrincipals(t *testing.T) {
	inBothWorlds(t, trial{serve: echo, run: func(t *testing.T, e *env.Env, to env.Peer) {
		stream := dial(t, e, to)
		defer stream.Close()
		if greeting, err := stream.Recv(time.Minute); err != nil || greeting.Label != near.String() || stream.Caller() != far {
			t.Fatalf("the server saw %q and the client %v; %v", greeting.Label, stream.Caller(), err)
		}
		frame := func(i int) env.Frame {
			return env.Frame{Label: fmt.Sprint(i), Head: make([]byte, i), Body: []env.Payload{env.Extent(uint64(i), int64(i*i*100)), {}}}
		}
		const frames = 40
		e.Spawn("send", func() {
			for i := range frames {
				if err := stream.Send(frame(i), time.Minute); err != nil {
					t.Error(err)
				}
			}
		})
		for i := range frames {
			got, err := stream.Recv(time.Minute)
			must(t, err)
			if want := frame(i); got.Label != want.Label || len(got.Head) != i || len(got.Body) != 2 || !got.Body[0].Equal(want.Body[0]) {
				t.Fatalf("frame %d came as %q with %d bytes", i, got.Label, got.Len())
			}
		}
	}})
}

func TestFramesSentBeforeACloseArrive(t *testing.T) {
	lastWords := func(stream env.Stream, _ *env.Env) { _ = stream.Send(env.Frame{Label: "bye"}, time.Minute) }
	inBothWorlds(t, trial{serve: lastWords, run: func(t *testing.T, e *env.Env, to env.Peer) {
		stream := dial(t, e, to)
		must(t, e.Sleep(50*time.Millisecond))
		if frame, err := stream.Recv(time.Minute); err != nil || frame.Label != "bye" {
			t.Errorf("got %q, %v", frame.Label, err)
		}
		_, err := stream.Recv(time.Minute)
		wantError(t, "after the last frame", err, io.EOF)
		stream.Close()
		wantError(t, "sending on a closed stream", stream.Send(env.Frame{}, time.Minute), env.ErrBroken)
	}})
}

func TestOnlyALocalStreamCarriesAFileAndOnlyForReading(t *testing.T) {
	share := func(stream env.Stream, e *env.Env) {
		err := env.ReplaceFile(e.Disk, "f", []byte("shared"))
		file, failure := e.Disk.Open("f")
		if errors.Join(err, failure) == nil && errors.Join(stream.Send(env.Frame{File: file}, time.Minute), file.Close()) != nil {
			_ = stream.Send(env.Frame{Label: "refused"}, time.Minute) // the test fails if it does not arrive
		}
	}
	inBothWorlds(t, trial{serve: share, run: func(t *testing.T, e *env.Env, to env.Peer) {
		stream := dial(t, e, to)
		frame, err := stream.Recv(time.Minute)
		if must(t, err); stream.Local() != (runtime.GOOS == "linux" && strings.HasSuffix(t.Name(), "/unix")) || stream.Local() != (frame.File != nil) {
			t.Fatalf("local: %t; it brought %v", stream.Local(), frame)
		} else if frame.File == nil {
			return
		}
		defer frame.File.Close()
		got, err := frame.File.ReadPayload(0, 6)
		if _, written := frame.File.WriteAt([]byte("x"), 0); err != nil || string(got.Bytes()) != "shared" || written == nil {
			t.Errorf("read %q, %v; a write gave %v", got.Bytes(), err, written)
		}
	}})
}

func deaf(_ env.Stream, e *env.Env) { _ = e.Sleep(env.Forever) }

func TestAReceiveEndsByTimeoutCancelOrClose(t *testing.T) {
	inBothWorlds(t, trial{serve: deaf, run: func(t *testing.T, e *env.Env, to env.Peer) {
		_, err := dial(t, e, to).Recv(20 * time.Millisecond)
		wantError(t, "silence", err, env.ErrTimeout)
		for _, want := range []error{env.ErrCanceled, env.ErrBroken} {
			stream := dial(t, e, to)
			receiver := e.Spawn("receive", func() { _, err = stream.Recv(env.Forever) })
			if must(t, e.Sleep(10*time.Millisecond)); errors.Is(want, env.ErrCanceled) {
				receiver.Cancel()
			} else {
				stream.Close()
			}
			receiver.Join()
			wantError(t, "an interrupted receive", err, want)
		}
	}})
}

func TestASenderWaitsForAReceiverThatIsBehind(t *testing.T) {
	inBothWorlds(t, trial{serve: deaf, run: func(t *testing.T, e *env.Env, to env.Peer) {
		stream, frame := dial(t, e, to), env.Frame{Body: []env.Payload{env.Bytes(make([]byte, 1<<20))}}
		var err error
		for sent := 0; err == nil && sent < 64; sent++ {
			err = stream.Send(frame, 300*time.Millisecond)
		}
		wantError(t, "sending 64 MiB that nobody reads", err, env.ErrTimeout)
	}})
}

func TestOnlyTheNamedNodeAndServiceAnswer(t *testing.T) {
	inBothWorlds(t, trial{serve: echo, run: func(t *testing.T, e *env.Env, to env.Peer) {
		for name, service := range map[string]string{"impostor": service, to.Name: "no-such-service"} {
			stream, err := e.Network.Dial(env.Peer{Name: name, Address: to.Address}, service, env.Control, time.Minute)
			if err == nil {
				_, err = stream.Recv(time.Minute)
			}
			wantError(t, "dialing "+service+" on "+name, err, env.ErrBroken)
		}
	}})
}

func programs() map[string]env.Program {
	return map[string]env.Program{
		"fail": func(*env.Env, env.Stream) error { return errors.New("it went wrong") },
		// It dials the address that it is told, and passes on whom the server took it for.
		"introduce": func(e *env.Env, parent env.Stream) error {
			address, err := parent.Recv(time.Minute)
			if err != nil {
				return err
			}
			stream, err := e.Network.Dial(env.Peer{Name: far.Name, Address: address.Label}, service, env.Control, time.Minute)
			if err != nil {
				return err
			}
			greeting, err := stream.Recv(time.Minute)
			_, issued := e.Authority.IssueJob("another", "root")
			greeting.Head = fmt.Append(nil, issued == nil)
			return errors.Join(err, env.ReplaceFile(e.Disk, "left", nil), parent.Send(greeting, time.Minute), e.Sleep(env.Forever))
		},
	}
}

func TestAChildHasOnlyItsJobsIdentityAndDirectory(t *testing.T) {
	inBothWorlds(t, trial{serve: echo, run: func(t *testing.T, e *env.Env, to env.Peer) {
		credential, err := e.Authority.IssueJob("job_1", "someone")
		must(t, errors.Join(err, e.Disk.Mkdir("child")))
		child, err := e.Processes.Start(env.ProcessSpec{Program: "introduce", Dir: "child", Credential: credential})
		must(t, err)
		must(t, child.Send(env.Frame{Label: to.Address}, time.Minute))
		if seen, err := child.Recv(time.Minute); err != nil || seen.Label != "job job_1" || string(seen.Head) != "false" {
			t.Errorf("the server saw %q; the child could issue credentials: %s; %v", seen.Label, seen.Head, err)
		}
		_, err = env.ReadFile(e.Disk, "child/left")
		must(t, errors.Join(err, child.Kill()))
	}})
}

func TestAChildsFailureReachesItsParent(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		child, err := e.Processes.Start(env.ProcessSpec{Program: "fail", Dir: "."})
		must(t, err)
		if _, err := child.Recv(time.Minute); err == nil || errors.Is(err, env.ErrTimeout) {
			t.Errorf("the stream of a child that has ended gave %v", err)
		}
		if err := child.Kill(); err == nil || !strings.Contains(err.Error()+string(child.Printed(100)), "it went wrong") {
			t.Errorf("Kill returned %v", err)
		}
	}})
}
