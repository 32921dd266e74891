package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
)

// adjust checks that the cluster is the one asked for, changes its settings if it is down, and
// replaces the folders of nodes that have lost theirs.
func (c *Cluster) adjust(asked Shape, assignments []string) error {
	if s := c.shape(); s != (Shape{cmp.Or(asked.Masters, s.Masters), cmp.Or(asked.Workers, s.Workers), cmp.Or(asked.Racks, s.Racks)}) {
		return fmt.Errorf("the cluster in %s has %d masters and %d workers on %d racks, and keeps that shape; see cluster add and cluster remove", c.Dir, s.Masters, s.Workers, s.Racks)
	}
	var (
		changed []*nodeConfig
		lost    []member
		model   *nodeConfig
	)
	for _, m := range c.nodes {
		n, err := readYAML[nodeConfig](filepath.Join(c.nodeDir(m), nodeFile))
		if errors.Is(err, fs.ErrNotExist) {
			lost = append(lost, m)
			continue
		} else if err != nil {
			return err
		}
		differs, err := c.apply(n, assignments)
		if model = n; err != nil {
			return err
		} else if differs {
			changed = append(changed, n)
		}
	}
	if model == nil {
		return fmt.Errorf("%s has no node's folder left", c.Dir)
	}
	for _, n := range changed {
		if err := writeYAML(filepath.Join(c.nodeDir(n.Member), nodeFile), n); err != nil {
			return err
		}
	}
	for _, m := range lost {
		if err := c.reprovision(&nodeConfig{format, m, model.Masters, model.Superuser, model.Settings}); err != nil {
			return err
		}
	}
	return nil
}

// apply changes a node's settings in memory, and reports whether they differ. A running node's may not.
func (c *Cluster) apply(n *nodeConfig, assignments []string) (differs bool, err error) {
	dir := c.nodeDir(n.Member)
	resolved, err := n.resolve()
	if err != nil {
		return false, fmt.Errorf("%s: %w", filepath.Join(dir, nodeFile), err)
	}
	before := settingsMap(resolved.Settings)
	if err := cmp.Or(resolved.Settings.Apply(assignments...), CheckSettings(resolved.Settings)); err != nil {
		return false, err
	}
	if n.Settings = settingsMap(resolved.Settings); maps.Equal(before, n.Settings) {
		return false, nil
	}
	if pid, err := holder(dir); pid != 0 || err != nil {
		return false, cmp.Or(err, fmt.Errorf("%s is running; to change its settings, first: howdah cluster down --dir %s", n.Member.Name, c.Dir))
	}
	return true, nil
}
