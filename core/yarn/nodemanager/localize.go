package nodemanager

import (
	"errors"
	"io/fs"
	"path"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/localizer"
)

func appDir(launch *yarn.Launch) string { return AppsDir + "/" + launch.Container.App }

func makeDirs(disk env.Disk, name string) error {
	for i := range len(name) + 1 {
		if i < len(name) && name[i] != '/' {
			continue
		} else if err := disk.Mkdir(name[:i]); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// localize gets an application's resources once, for whichever of its containers comes first. Blocks.
func (nm *NodeManager) localize(launch *yarn.Launch, a *app, status *yarn.ContainerStatus) error {
	if err := nm.env.Await(&a.changed, env.Forever, func() bool { return !a.localizing }); err != nil || a.localized || len(launch.Resources) == 0 {
		return err
	}
	a.localizing = true
	defer func() {
		a.localizing = false
		a.changed.Notify()
	}()
	var missing []*yarn.Resource
	for _, r := range launch.Resources {
		name := path.Join(appDir(launch), r.Local())
		if err := localizer.Check(r); err != nil {
			return err
		} else if err := nm.env.Disk.Remove(path.Dir(name)); err != nil {
			return err
		} else if !nm.cache.get(keyOf(launch, r), name, func() { status.Reports++ }) {
			missing = append(missing, r)
		}
	}
	if err := nm.fetch(launch, missing, status); err != nil {
		return err
	}
	for _, r := range missing {
		nm.cache.put(keyOf(launch, r), path.Join(appDir(launch), r.Local()), func() { status.Reports++ })
	}
	a.localized = true
	return nil
}

// fetch has a child, which has the application's credential, read resources from the file system. Blocks.
func (nm *NodeManager) fetch(launch *yarn.Launch, resources []*yarn.Resource, status *yarn.ContainerStatus) error {
	if len(resources) == 0 {
		return nil
	}
	request := &yarn.Localize{Resources: resources, Node: nm.self(), Settings: nm.config.Settings.Changes()}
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
	if _ = nm.kill(c); len(failure) > 0 { // it has said all
		return errors.New(string(failure))
	}
	return nil
}
