package cluster

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real"
)

// A backup is a zip file of the groups' snapshots. It also has the charter, whose signature says whose it is.

// Backup writes the masters' state to a new file. The cluster goes on meanwhile.
func (c *Cluster) Backup(ctx context.Context, name string) error {
	if exists(name) {
		return fmt.Errorf("%s already exists", name)
	}
	authority, err := c.authority()
	if err = errors.Join(err, c.serving()); err != nil {
		return err
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name string, contents []byte, err error) error {
		if err != nil {
			return err
		}
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = entry.Write(contents)
		}
		return err
	}
	signed, err := c.charter.sign(authority)
	if err := add(charterFile, signed, err); err != nil {
		return err
	}
	if err := c.operate(ctx, func(o *operator) error {
		// The jobs come first, so that each one that has succeeded has its output in the namespace.
		for _, role := range append([]node.Role{node.JobTracker}, slices.DeleteFunc(node.Groups(c.charter.shared()), func(role node.Role) bool { return role == node.JobTracker })...) {
			state, err := consensus.NewClient(o.Env, string(role), c.Masters(), config.Default()).Backup()
			if err := add(string(role), state, err); err != nil {
				return err
			}
		}
		return archive.Close()
	}); err != nil {
		return err
	}
	return writeFile(name, file.Bytes())
}

// Restore gives each of this folder's masters the state in a backup. Every node must be stopped.
func (c *Cluster) Restore(name string) error {
	if err := c.local("run on each master: howdah node restore FILE --dir FOLDER"); err != nil {
		return err
	}
	nodes, _, err := c.Processes()
	for _, n := range nodes {
		if n.PID != 0 {
			return fmt.Errorf("%s is running; first: howdah cluster down --dir %s", n.Name, c.Dir)
		}
	}
	var lost []string
	for _, h := range c.charter.Nodes {
		if !exists(filepath.Join(c.NodeDir(h.Name), identityFile)) {
			lost = append(lost, h.Name)
		}
	}
	if err == nil && len(lost) > 0 {
		err = c.revise(func(*charter) error { return nil }, lost...)
	}
	for _, master := range c.Masters().Present() {
		if err == nil {
			err = Folder{Dir: c.NodeDir(master.Name)}.Restore(name)
		}
	}
	return err
}

// Restore gives a master that is stopped the state in a backup. What it had is kept beside, as ROLE.before-TIME.
func (f Folder) Restore(name string) error {
	p, err := f.papers()
	if err != nil {
		return err
	} else if !p.self().has(node.NameNode) {
		return fmt.Errorf("%s is not a master", p.self().Name)
	} else if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	locked, err := lock(f.Dir)
	if err != nil {
		return err
	}
	defer locked.Close()
	states, err := readBackup(name, p)
	if err != nil {
		return fmt.Errorf("%s is not a sound backup of this cluster: %w", name, err)
	}
	stamp := time.Now().UTC().Format("20060102T150405.000")
	for role := range states {
		folder := filepath.Join(f.Dir, string(role))
		if err := os.Rename(folder, folder+".before-"+stamp); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(real.SyncDir(f.Dir), formatMaster(f.Dir, p.charter, p.self().Name, env.SortedKeys(states), func(e *env.Env, c node.Config, role node.Role) error {
		return node.Restore(e, c, role, states[role])
	}))
}

func readBackup(name string, p *papers) (map[node.Role][]byte, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	signed, err := fs.ReadFile(archive, charterFile)
	if err != nil {
		return nil, err
	}
	then, err := openCharter(signed, p.id)
	if err != nil {
		return nil, err
	}
	states := map[node.Role][]byte{}
	for _, role := range node.Groups(then.shared()) { // a namespace that was added since stays as it is
		if err == nil {
			states[role], err = fs.ReadFile(archive, string(role))
		}
		if err == nil {
			_, err = consensus.ReadBackup(string(role), states[role])
		}
	}
	return states, err
}
