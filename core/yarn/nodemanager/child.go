package nodemanager

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/yarn"
)

// child is a process that serves one application's containers, one after another.
type child struct {
	env.Process
	app string
}

// serve sends a container's request to a child and waits for the reply. Blocks.
func (nm *NodeManager) serve(launch *yarn.Launch) ([]byte, error) {
	c, err := nm.childFor(launch)
	if err != nil {
		return nil, fmt.Errorf("starting a process: %w", err)
	}
	nm.env.Probe.Hit(probe.ContainerStarted)
	var reply env.Frame
	if err = c.Send(env.Frame{Label: "launch", Head: launch.Request}, env.Forever); err == nil {
		reply, err = c.Recv(env.Forever)
	}
	if err == nil {
		nm.idle = append(nm.idle, c)
		return reply.Head, nil
	}
	if failure := nm.kill(c); failure != nil {
		return nil, fmt.Errorf("its process failed: %w", failure)
	}
	return nil, errors.New("its process was killed")
}

func (nm *NodeManager) childFor(launch *yarn.Launch) (*child, error) {
	app := launch.Container.App
	if c := nm.takeIdle(app); c != nil {
		if !nm.env.Probe.Rare(probe.RareFreshProcess) {
			return c, nil
		}
		nm.idle = append(nm.idle, c)
	}
	if nm.children >= nm.config.Settings.NodeCores && len(nm.idle) > 0 {
		_ = nm.kill(nm.takeIdle(nm.idle[0].app)) // it had no work, so nobody needs to know how it ended
	}
	dir := AppsDir + "/" + app
	for _, name := range []string{AppsDir, dir} {
		if err := nm.env.Disk.Mkdir(name); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	nm.children++
	nm.started++
	process, err := nm.env.Processes.Start(env.ProcessSpec{
		Program: launch.Program, Dir: dir, Output: fmt.Sprintf("stderr-%d", nm.started), Credential: launch.Credential,
	})
	if err != nil {
		nm.children--
		return nil, err
	}
	return &child{process, app}, nil
}

func (nm *NodeManager) takeIdle(app string) *child {
	i := slices.IndexFunc(nm.idle, func(c *child) bool { return c.app == app })
	if i < 0 {
		return nil
	}
	c := nm.idle[i]
	nm.idle = slices.Delete(nm.idle, i, i+1)
	return c
}

func (nm *NodeManager) kill(c *child) error {
	nm.children--
	return c.Kill()
}
