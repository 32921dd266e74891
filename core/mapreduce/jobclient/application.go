package jobclient

import (
	"cmp"
	"encoding/hex"
	"errors"
	iofs "io/fs"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

const (
	// masterMemory is a master's by default. It takes no core.
	masterMemory = 256 << 20
)

// Application is a request to run one of package application's.
type Application struct {
	// App is its name in the catalog, and Title what people see in place of that.
	App, Title string
	Args       []string
	// Files are in the working directory of each of its commands.
	Files []mapreduce.File
	// MasterMemory is in bytes, and 256 MiB if not set.
	MasterMemory int64
	// Logs is a new directory for its containers' logs. By default it is under .howdah/logs in the user's home.
	Logs string
	// Settings, Progress and Detach are as for a job. Its master and its containers count as a job's maps.
	Settings []string
	Progress func(mapreduce.Status)
	Detach   bool
}

// RunApplication runs an application to its end. If its task is canceled, it kills the application. Blocks.
func (c *Cluster) RunApplication(a Application) (mapreduce.Status, error) {
	return c.run(func() (*wire.Submission, error) { return c.preparer.prepareApplication(a) }, a.Progress, a.Detach)
}

func (p Preparer) prepareApplication(a Application) (*wire.Submission, error) {
	settings := new(*p.Settings)
	if err := settings.Apply(a.Settings...); err != nil {
		return nil, status.Invalid.Errorf("%v", err)
	}
	stage := hex.EncodeToString(p.Env.Secret(8))
	spec := &wire.JobSpec{
		Name: a.App, Title: a.Title, Output: cmp.Or(a.Logs, wire.LogsDir+"/"+stage), Stage: stage, Settings: settings.Changes(), Commands: true,
		Master: &yarn.Size{Memory: cmp.Or(a.MasterMemory, masterMemory)},
	}
	for _, arg := range a.Args {
		spec.Params = append(spec.Params, []byte(arg))
	}
	committer := commit.For(p.System, spec, nil)
	if err := committer.Setup(); err != nil {
		return nil, err
	}
	err := p.System.Change(spec.Output, fs.Change{Mode: new(iofs.FileMode(0o700))})
	if err == nil {
		err = p.ship(committer, spec, a.Files)
	}
	if err != nil {
		return nil, errors.Join(err, committer.Abort())
	}
	return &wire.Submission{Spec: spec}, nil
}
