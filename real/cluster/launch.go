package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/node"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 10 * time.Second
	pollInterval = 20 * time.Millisecond
)

// Up makes the cluster if the folder is empty or missing, starts each node that is not running as
// this program with the arguments "node --dir", and returns when the cluster is ready. If it is
// interrupted, or a new cluster fails, it stops the nodes that it started.
func Up(ctx context.Context, dir string, shape Shape, assignments []string) (*Cluster, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	_, missing := os.Stat(filepath.Join(dir, clusterFile))
	locked, err := prepare(dir, shape, assignments)
	if err != nil {
		return nil, err
	}
	defer locked.Close()
	c, err := Open(dir)
	if err == nil {
		err = c.adjust(shape, assignments)
	}
	if err != nil {
		return nil, err
	}
	started, err := c.startAll(ctx)
	switch {
	case err == nil:
		return c, nil
	case missing == nil && ctx.Err() == nil:
		return nil, fmt.Errorf("%w; the other nodes are left running", err)
	}
	return nil, errors.Join(err, c.stop(started))
}

// startAll starts the nodes that are not running, and waits until the cluster is ready or one of them has stopped.
func (c *Cluster) startAll(ctx context.Context) (started []member, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for _, n := range c.nodes {
		pid, err := holder(c.nodeDir(n))
		if pid == 0 && err == nil {
			started, err = append(started, n), c.start(ctx, n, fail)
		}
		if err != nil {
			fail(err)
		}
	}
	if ctx.Err() == nil {
		err = c.awaitReady(ctx)
	}
	return started, cmp.Or(context.Cause(ctx), err)
}

// prepare locks the folder, and makes the cluster if there is none. Bad input leaves nothing behind.
func prepare(dir string, shape Shape, assignments []string) (*os.File, error) {
	if _, err := os.Stat(filepath.Join(dir, clusterFile)); err == nil {
		return lock(dir)
	}
	shape.Masters, shape.Workers = cmp.Or(shape.Masters, 3), cmp.Or(shape.Workers, 3)
	shape.Racks = cmp.Or(shape.Racks, min(2, shape.Workers))
	settings := config.Default()
	if err := cmp.Or(shape.check(), settings.Apply(assignments...), CheckSettings(settings)); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && name != "lost+found" {
			return nil, fmt.Errorf("%s is neither empty nor a cluster: it holds %s, and no %s", dir, name, clusterFile)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	locked, err := lock(dir)
	if err != nil {
		return nil, err
	}
	if _, made := os.Stat(filepath.Join(dir, clusterFile)); made != nil { // by another process, just now
		if err := create(dir, shape, settings); err != nil {
			return nil, errors.Join(err, locked.Close())
		}
	}
	return locked, nil
}

func (c *Cluster) nodeDir(n member) string { return filepath.Join(c.Dir, n.Name) }

func (n member) has(role node.Role) bool { return slices.Contains(n.Roles, role) }

func (c *Cluster) shape() (s Shape) {
	racks := map[string]bool{}
	for _, n := range c.nodes {
		if n.has(node.NameNode) {
			s.Masters++
		} else {
			s.Workers, racks[n.Rack] = s.Workers+1, true
		}
	}
	s.Racks = len(racks)
	return s
}

// start runs a node in the background, and waits until it has locked its folder.
func (c *Cluster) start(ctx context.Context, n member, exited func(error)) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	name := filepath.Join(c.nodeDir(n), logFile)
	log, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(self, "node", "--dir", c.nodeDir(n))
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = c.nodeDir(n), log, log, &syscall.SysProcAttr{Setsid: true}
	// Threads that have no core to run on only wake each other. The user's own setting comes later, and wins.
	cores := runtime.GOMAXPROCS(0)
	command.Env = append([]string{fmt.Sprint("GOMAXPROCS=", min(max(2*cores/len(c.nodes), 1), cores))}, os.Environ()...)
	if err := command.Start(); err != nil {
		return err
	}
	gone, ended := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer ended()
		_ = command.Wait() // the log says more
		text, _ := os.ReadFile(name)
		text = bytes.TrimSpace(text)
		exited(fmt.Errorf("%s stopped (see %s): %s", n.Name, name, text[bytes.LastIndexByte(text, '\n')+1:]))
	}()
	for ; gone.Err() == nil; time.Sleep(time.Millisecond) {
		if pid, err := holder(c.nodeDir(n)); pid != 0 || err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// Down stops every node. The data stays.
func (c *Cluster) Down() error { return c.stop(c.nodes) }

func (c *Cluster) stop(nodes []member) error {
	for signal, began := syscall.SIGTERM, time.Now(); ; time.Sleep(pollInterval) {
		var running []string
		for _, n := range nodes {
			pid, err := holder(c.nodeDir(n))
			if pid != 0 {
				running, err = append(running, n.Name), syscall.Kill(pid, signal)
			}
			if err != nil && !errors.Is(err, syscall.ESRCH) {
				return fmt.Errorf("stopping %s: %w", n.Name, err)
			}
		}
		switch waited := time.Since(began); {
		case len(running) == 0:
			return nil
		case waited > 2*stopTimeout:
			return fmt.Errorf("%s did not stop", running[0])
		case waited > stopTimeout:
			signal = syscall.SIGKILL
		default:
			signal = 0 // one request is enough
		}
	}
}
