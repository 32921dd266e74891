package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/transport"
)

// RunNode runs the node whose folder this is, until ctx ends or a daemon fails. The caller must
// then exit: a node needs no shutdown, because it is built to be killed.
func RunNode(ctx context.Context, dir string, log *slog.Logger) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	saved, err := readYAML[nodeConfig](filepath.Join(dir, nodeFile))
	if err != nil {
		return err
	}
	config, err := saved.resolve()
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(dir, nodeFile), err)
	}
	pem, err := os.ReadFile(filepath.Join(dir, identityFile))
	if err != nil {
		return err
	}
	identity, err := transport.ParseIdentity(pem)
	if err == nil && identity.Principal() != config.Principal() {
		err = fmt.Errorf("it is that of %s, but the node is %s", identity.Principal(), config.Principal())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(dir, identityFile), err)
	}
	locked, err := lock(dir)
	if err != nil {
		return err
	}
	lockedUntilExit = append(lockedUntilExit, locked)
	machine, err := real.NewMachine(real.Options{Dir: dir, Identity: identity, Address: config.Self.Address, Log: log, Lanes: Lanes(config.Settings)})
	if err != nil {
		return err
	}
	if slices.Contains(config.Roles, node.TaskTracker) {
		config.Settings.NodeGPUs = findGPUs(ctx, dir, config, log)
	}
	log.Info("starts", "node", config.Self.Name, "address", config.Self.Address, "pid", os.Getpid())
	node.Start(machine, config)
	select {
	case err = <-machine.Failed():
	case <-ctx.Done():
	}
	return errors.Join(err, machine.Close())
}

// Lanes returns those that the settings ask for besides QUIC.
func Lanes(settings *config.Settings) transport.Lanes {
	return transport.Lanes{NoUnix: settings.SameHost != "unix", ServeTCP: settings.Bulk == "tcp"}
}

// lockedUntilExit keeps the collector from closing a node's lock, since its daemons run until the process exits.
var lockedUntilExit []*os.File
