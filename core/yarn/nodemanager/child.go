package nodemanager

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/localizer"
)

// printedBytes is how much of the end of a container's output is passed on.
const printedBytes = 16 << 10

// child is a process that serves one application's containers of one size, one after another.
type child struct {
	env.Process
	app    string
	memory int64
}

// serve has a child answer a container's request. Blocks.
func (nm *NodeManager) serve(launch *yarn.Launch, a *app, status *yarn.ContainerStatus) *yarn.Outcome {
	if err := nm.localize(launch, a, status); err != nil {
		return &yarn.Outcome{Failure: "localizing its files: " + err.Error()}
	}
	c, err := nm.childFor(launch)
	if err != nil {
		return &yarn.Outcome{Failure: "starting a process: " + err.Error()}
	}
	nm.env.Probe.Hit(probe.ContainerStarted)
	outcome := &yarn.Outcome{}
	if outcome.Reply, err = nm.exchange(c, launch.Request, status); err != nil {
		outcome.Failure = err.Error()
	}
	if outcome.Printed = c.Printed(printedBytes); err == nil {
		nm.idle = append(nm.idle, c)
	}
	return outcome
}

// exchange sends a request, and notes the reports that come before the reply. It kills a child that gives none. Blocks.
func (nm *NodeManager) exchange(c *child, request []byte, status *yarn.ContainerStatus) ([]byte, error) {
	for err := c.Send(env.Frame{Label: "launch", Head: request}, env.Forever); err == nil; {
		var frame env.Frame
		if frame, err = c.Recv(env.Forever); err == nil && frame.Label != yarn.ReportLabel {
			return frame.Head, nil
		} else if err == nil {
			status.Reports, status.Report = status.Reports+1, frame.Head
		}
	}
	if failure := nm.kill(c); failure != nil {
		return nil, fmt.Errorf("its process failed: %w", failure)
	}
	return nil, errors.New("its process was killed")
}

// localize fetches an application's resources once, for whichever of its containers comes first. Blocks.
func (nm *NodeManager) localize(launch *yarn.Launch, a *app, status *yarn.ContainerStatus) error {
	if err := nm.env.Await(&a.changed, env.Forever, func() bool { return !a.localizing }); err != nil || a.localized || len(launch.Resources) == 0 {
		return err
	}
	a.localizing = true
	defer func() {
		a.localizing = false
		a.changed.Notify()
	}()
	request := &yarn.Localize{Resources: launch.Resources, Node: nm.self(), Settings: nm.config.Settings.Changes()}
	for _, master := range nm.config.Masters.Present() {
		request.Masters = append(request.Masters, &yarn.Node{Name: master.Name, Address: master.Address})
	}
	c, err := nm.start(launch, env.ProcessSpec{Program: localizer.Name})
	if err != nil {
		return err
	}
	failure, err := nm.exchange(c, rpc.Encode(request), status)
	if err != nil {
		return err
	}
	_ = nm.kill(c) // it has said all
	if a.localized = len(failure) == 0; !a.localized {
		return errors.New(string(failure))
	}
	return nil
}

func (nm *NodeManager) childFor(launch *yarn.Launch) (*child, error) {
	wanted := launch.Container
	if c := nm.takeIdle(func(c *child) bool { return c.app == wanted.App && c.memory == wanted.Memory }); c != nil {
		if !nm.env.Probe.Rare(probe.RareFreshProcess) {
			return c, nil
		}
		nm.idle = append(nm.idle, c)
	}
	return nm.start(launch, env.ProcessSpec{Program: launch.Program, Executable: launch.Executable, Memory: wanted.Memory})
}

func (nm *NodeManager) start(launch *yarn.Launch, spec env.ProcessSpec) (*child, error) {
	if nm.children >= nm.config.Settings.NodeCores && len(nm.idle) > 0 {
		_ = nm.kill(nm.takeIdle(func(*child) bool { return true })) // it had no work, so nobody needs to know how it ended
	}
	spec.Dir, spec.Credential = AppsDir+"/"+launch.Container.App, launch.Credential
	for _, name := range []string{AppsDir, spec.Dir} {
		if err := nm.env.Disk.Mkdir(name); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	nm.children++
	process, err := nm.env.Processes.Start(spec)
	if err != nil {
		nm.children--
		return nil, err
	}
	return &child{process, launch.Container.App, spec.Memory}, nil
}

// takeIdle returns the oldest idle child that suits, or nil.
func (nm *NodeManager) takeIdle(suits func(*child) bool) *child {
	i := slices.IndexFunc(nm.idle, suits)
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
