package real

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/transport"
)

// A child is this same binary, started with programVariable set. Descriptor 3 is its stream to the
// parent, on which its credential comes first. Its standard input is a pipe that closes when the
// parent dies, and its output goes to a file in its directory.
const (
	programVariable = "HOWDAH_PROGRAM"
	outputExcerpt   = 1 << 10
)

// processes implements env.Processes.
type processes struct {
	domain *Domain
	dir    string
}

type process struct {
	env.Stream
	domain  *Domain
	command *exec.Cmd
	output  string
	waited  bool
}

func (p processes) Start(spec env.ProcessSpec) (env.Process, error) {
	var (
		command *exec.Cmd
		socket  *net.UnixConn
		err     error
	)
	dir := filepath.Join(p.dir, spec.Dir)
	output := filepath.Join(dir, spec.Output)
	p.domain.Outside(func() { command, socket, err = startChild(spec.Program, dir, output) })
	if err != nil {
		return nil, err
	}
	child := &process{Stream: transport.NewUnixStream(socket, env.Principal{}, p.domain, p.domain.clock), domain: p.domain, command: command, output: output}
	if err := child.Send(env.Frame{Label: "credential", Head: spec.Credential}, env.Forever); err != nil {
		return nil, errors.Join(err, child.Kill())
	}
	return child, nil
}

func startChild(program, dir, outputFile string) (*exec.Cmd, *net.UnixConn, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	output, err := os.Create(outputFile)
	if err != nil {
		return nil, nil, err
	}
	defer output.Close()
	near, far, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer far.Close()
	socket, err := unixConn(near)
	if err != nil {
		return nil, nil, err
	}
	command := exec.Command(self, program)
	command.Dir, command.Stdout, command.Stderr, command.ExtraFiles = dir, output, output, []*os.File{far}
	command.Env = append(os.Environ(), programVariable+"="+program)
	if _, err = command.StdinPipe(); err == nil { // the command holds the other end until Wait
		err = command.Start()
	}
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	return command, socket, nil
}

func socketPair() (near, far *os.File, err error) {
	syscall.ForkLock.RLock() // no other child may inherit the pair
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "child"), os.NewFile(uintptr(pair[1]), "parent"), nil
}

// unixConn takes over a socket.
func unixConn(socket *os.File) (*net.UnixConn, error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

func (p *process) Kill() (failure error) {
	if p.waited {
		return nil
	}
	p.waited = true
	p.domain.Outside(func() {
		_ = p.command.Process.Kill() // fails only if it has ended
		if exit, ok := errors.AsType[*exec.ExitError](p.command.Wait()); ok && exit.Exited() {
			output, _ := os.ReadFile(p.output) // the exit status is worth having without it
			failure = fmt.Errorf("%w: %s", exit, bytes.TrimSpace(output[:min(len(output), outputExcerpt)]))
		}
	})
	p.Close()
	return failure
}

// RunChild runs one of the programs and exits, if this process was started by env.Processes.
// Otherwise it returns at once. Call it first in main.
func RunChild(programs map[string]env.Program) {
	name := os.Getenv(programVariable)
	if name == "" {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // however it ends, the parent is gone
		os.Exit(1)
	}()
	if err := runChild(name, programs[name]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runChild(name string, program env.Program) error {
	if program == nil {
		return fmt.Errorf("no program is named %q", name)
	}
	if err := os.Unsetenv(programVariable); err != nil {
		return err
	}
	socket, err := unixConn(os.NewFile(3, "parent"))
	if err != nil {
		return err
	}
	machine, err := NewMachine(Options{})
	if err != nil {
		return err
	}
	domain, e := machine.NewDomain(name, ".")
	return domain.Run(context.Background(), func() error {
		parent := transport.NewUnixStream(socket, env.Principal{}, domain, domain.clock)
		credential, err := parent.Recv(env.Forever)
		if err != nil {
			return err
		}
		if len(credential.Head) > 0 {
			id, err := transport.ParseIdentity(credential.Head)
			if err != nil {
				return err
			}
			if machine, err = NewMachine(Options{Identity: id}); err != nil {
				return err
			}
			defer machine.Close()
			e.Network = machine.endpoint.Network(domain)
		}
		return program(e, parent)
	})
}
