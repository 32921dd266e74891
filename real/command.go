package real

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/howdah/howdah/core/env"
)

// guardScript leads a command's process group. Its input closes when this process ends, however
// that happens, and it then kills the group.
const guardScript = "read line; kill -s KILL 0"

// commands implements env.Commands.
type commands struct {
	domain *Domain
	dir    string
}

type command struct {
	domain   *Domain
	work     string
	guard    *exec.Cmd
	streams  [3]*os.File // this side's ends
	exited   chan struct{}
	code     int
	released bool
}

func (c commands) Start(spec env.CommandSpec) (_ env.Command, err error) {
	run := &command{domain: c.domain}
	liveCommands.Lock()
	liveCommands.count++
	liveCommands.Unlock()
	c.domain.Outside(func() {
		if err = run.start(spec, c.dir); err != nil {
			err = errors.Join(err, run.release())
		}
	})
	if err != nil {
		return nil, err
	}
	return run, nil
}

func (c *command) start(spec env.CommandSpec, dir string) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if c.work, err = os.MkdirTemp(dir, "work-"); err != nil {
		return err
	}
	prepare := c.onHost
	if spec.Image != "" {
		prepare = c.inImage
	}
	program, err := prepare(spec, dir)
	if err != nil {
		return err
	}
	var far [3]*os.File
	for i := range far {
		if c.streams[i], far[i], err = os.Pipe(); err != nil {
			return err
		} else if i == 0 {
			c.streams[i], far[i] = far[i], c.streams[i]
		}
		defer far[i].Close()
	}
	widenPipe(far[0])
	widenPipe(far[1])
	if err := c.startGuard(); err != nil {
		return err
	}
	program.Dir, program.Stdin, program.Stdout, program.Stderr = c.work, far[0], far[1], far[2]
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: c.guard.Process.Pid}
	return c.run(program)
}

func (c *command) onHost(spec env.CommandSpec, dir string) (program exec.Cmd, err error) {
	for _, link := range spec.Links {
		target, err := targetOf(dir, link)
		if err == nil {
			err = os.Symlink(target, filepath.Join(c.work, link.Name))
		}
		if err != nil {
			return program, fmt.Errorf("%s: %w", link.Name, err)
		}
	}
	temporary, err := os.MkdirTemp(c.work, ".tmp-")
	if err != nil {
		return program, err
	}
	name, err := findProgram(spec.Args[0], c.work)
	return exec.Cmd{Path: name, Args: append([]string{name}, spec.Args[1:]...), Env: append(append(os.Environ(), spec.Env...), "PWD="+c.work, "TMPDIR="+temporary)}, err
}

func targetOf(dir string, link env.Link) (string, error) {
	if !fs.ValidPath(link.Target) || !fs.ValidPath(link.Name) || filepath.Base(link.Name) != link.Name {
		return "", fs.ErrInvalid
	}
	return makeReady(filepath.Join(dir, link.Target), link.Unpack)
}

func findProgram(name, work string) (string, error) {
	if filepath.IsAbs(name) {
		return name, nil
	}
	own := filepath.Join(work, name)
	if info, err := os.Stat(own); err == nil && !info.IsDir() {
		_ = os.Chmod(own, info.Mode()|0o100) // if it still cannot run, starting it says so
		if filepath.Dir(own) == work {       // a script in an archive is shared
			return own, mendScript(own)
		}
		return own, nil
	}
	if filepath.Base(name) == name {
		if found, err := exec.LookPath(name); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", fmt.Errorf("%q is neither among the job's files nor in PATH: %w", name, fs.ErrNotExist)
}

func (c *command) startGuard() error {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := guard.StdinPipe() // the command holds the other end until Wait
	if err == nil {
		err = guard.Start()
	}
	if err == nil {
		c.guard = guard
	}
	return err
}

func (c *command) run(template exec.Cmd) error {
	for tries := 1; ; tries++ {
		program := template
		switch err := program.Start(); {
		case errors.Is(err, syscall.ETXTBSY) && tries < 100: // a sibling was forked while the file was being written
			time.Sleep(10 * time.Millisecond)
		case errors.Is(err, syscall.ENOEXEC) && tries == 1: // as execvp does, for a script without #!
			template.Path, template.Args = "/bin/sh", append([]string{"sh"}, template.Args...)
		case errors.Is(err, syscall.ENOENT):
			return fmt.Errorf("%w%s", err, blameInterpreter(template.Path))
		case err != nil:
			return err
		default:
			c.exited = make(chan struct{})
			go func() {
				defer close(c.exited)
				_ = program.Wait() // the state says how it ended
				status := program.ProcessState.Sys().(syscall.WaitStatus)
				if c.code = status.ExitStatus(); status.Signaled() {
					c.code = 128 + int(status.Signal())
				}
			}()
			return nil
		}
	}
}

func (c *command) Input() io.WriteCloser { return pipeEnd{c.domain, c.streams[0]} }
func (c *command) Output() io.Reader     { return pipeEnd{c.domain, c.streams[1]} }
func (c *command) Errors() io.Reader     { return pipeEnd{c.domain, c.streams[2]} }

func (c *command) Wait() (code int, err error) {
	c.domain.Block(func(canceled context.Context) {
		select {
		case <-c.exited:
			code = c.code
		case <-canceled.Done():
			err = env.ErrCanceled
		}
	})
	return code, err
}

// Kill cannot strike a stranger: the group's number is taken until the guard has been waited for.
func (c *command) Kill() {
	if c.guard != nil {
		_ = syscall.Kill(-c.guard.Process.Pid, syscall.SIGKILL) // fails only if they have all ended
	}
	liveCommands.Lock()
	defer liveCommands.Unlock()
	if isChild && liveCommands.count == 1 && !c.released { // or a stray could hold the streams open
		killDescendants(os.Getpid())
	}
}

func (c *command) Close() (err error) {
	c.domain.Outside(func() { err = c.release() })
	return err
}

func (c *command) release() error {
	if c.Kill(); c.guard != nil {
		_ = c.guard.Wait() // it was killed
		c.guard = nil
	}
	if !c.released {
		c.released = true
		c.killStrays()
	}
	for _, stream := range c.streams {
		_ = stream.Close() // it may be closed already, or never have been made
	}
	return RemoveTree(c.work)
}

// liveCommands counts those that have not been released.
var liveCommands struct {
	sync.Mutex
	count int
}

// killStrays ends whatever has left its command's process group, once a container's last command is over.
func (c *command) killStrays() {
	liveCommands.Lock()
	defer liveCommands.Unlock()
	if liveCommands.count--; !isChild || liveCommands.count > 0 {
		return
	}
	if killDescendants(os.Getpid()); c.exited != nil {
		<-c.exited
	}
	for strays := descendants(os.Getpid()); len(strays) > 0; strays = descendants(os.Getpid()) {
		_, _ = syscall.Wait4(strays[0], nil, 0, nil) // each becomes this process's child in turn
	}
}

// pipeEnd is a pipe for a task, which stops waiting when it is canceled.
type pipeEnd struct {
	domain *Domain
	file   *os.File
}

func (p pipeEnd) Read(b []byte) (int, error)  { return p.wait(p.file.Read, b) }
func (p pipeEnd) Write(b []byte) (int, error) { return p.wait(p.file.Write, b) }
func (p pipeEnd) Close() error                { return p.file.Close() }

func (p pipeEnd) wait(transfer func([]byte) (int, error), b []byte) (n int, err error) {
	p.domain.Block(func(canceled context.Context) {
		defer context.AfterFunc(canceled, func() { _ = p.file.SetDeadline(time.Unix(1, 0)) })() // which fails only if it is closed
		n, err = transfer(b)
	})
	if errors.Is(err, syscall.EPIPE) {
		err = env.ErrBroken
	}
	return n, cmp.Or(p.domain.Canceled(), err)
}
