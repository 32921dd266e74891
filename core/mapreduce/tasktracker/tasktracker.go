// Package tasktracker is the worker's daemon for jobs: a NodeManager, and the service that hands
// map outputs to reduces. Package node starts it. It is not for use outside Howdah.
package tasktracker

import (
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/nodemanager"
)

// Run serves until the node cannot go on. Blocks.
func Run(e *env.Env, config nodemanager.Config) error {
	server := rpc.NewServer(e, yarn.TaskTracker)
	shuffle.Serve(e, server, nodemanager.AppsDir)
	parts := []func() error{server.Serve, nodemanager.New(e, server, config).Run}
	return e.Parallel(yarn.TaskTracker, len(parts), len(parts), func(i int) error { return parts[i]() })
}
