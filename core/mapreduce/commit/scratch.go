package commit

import (
	"encoding/json"
	"errors"
	iofs "io/fs"
	"path"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

const (
	// secretsFile is in a job's scratch directory.
	secretsFile = "secrets"
	// secretsReplicas is many, since without them even a job whose tasks are all done fails.
	secretsReplicas = 10
)

// scratched is the committer of a job that has a scratch directory. That goes last, so once it has gone all is done.
type scratched struct {
	Committer
	scratch Renaming
}

func (c scratched) Setup() error {
	if err := c.scratch.Setup(); err != nil {
		return err
	}
	err := c.scratch.System.Change(c.scratch.Output, fs.Change{Mode: new(iofs.FileMode(0o700))})
	if err == nil {
		err = c.Committer.Setup()
	}
	if err != nil {
		return errors.Join(err, c.scratch.System.RemoveAll(c.scratch.Output))
	}
	return nil
}

func (c scratched) end(step func() error) error {
	if _, err := c.scratch.System.Stat(c.scratch.Output); err != nil {
		return ignoring(err, status.NotFound)
	} else if err := step(); err != nil {
		return err
	}
	return ignoring(c.scratch.System.RemoveAll(c.scratch.Output), status.NotFound)
}

func (c scratched) Publish(winners []*wire.Winner) error {
	return c.end(func() error { return c.Committer.Publish(winners) })
}

func (c scratched) Abort(winners ...*wire.Winner) error {
	return c.end(func() error { return c.Committer.Abort(winners...) })
}

// Forget removes the scratch directory, if there is one, of a job whose output could not be removed. Blocks.
func Forget(system fs.FileSystem, spec *wire.JobSpec) error {
	if spec.GetScratch() == "" {
		return nil
	}
	return ignoring(system.RemoveAll(spec.Scratch), status.NotFound)
}

// Entrust leaves the secrets of some stores where a job's tasks and its JobTracker find them. Blocks.
func Entrust(system fs.FileSystem, spec *wire.JobSpec, byStore map[string]env.Secrets) error {
	text, err := json.Marshal(byStore)
	if err != nil {
		return err
	}
	return fs.WriteFile(system, path.Join(spec.Scratch, secretsFile), text, fs.CreateOptions{Mode: 0o600, Replication: secretsReplicas, Coding: fs.NoCoding})
}

// Entrusted returns a router on a cluster that has a job's secrets, and never those of the process.
func Entrusted(e *env.Env, cluster fs.FileSystem, spec *wire.JobSpec) *outside.Router {
	return &outside.Router{Env: e, Usual: cluster, Cluster: cluster, Secrets: func(store string) (env.Secrets, error) {
		var byStore map[string]env.Secrets
		if spec.GetScratch() != "" {
			text, err := fs.ReadFile(cluster, path.Join(spec.Scratch, secretsFile))
			if err != nil {
				return nil, err
			}
			_ = json.Unmarshal(text, &byStore) // its error could quote a secret
		}
		if byStore[store] == nil {
			return nil, status.Denied.Errorf("the job was given no credential for %s", store)
		}
		return byStore[store], nil
	}}
}
