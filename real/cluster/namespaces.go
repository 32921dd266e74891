package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	iofs "io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/health"
)

// shared returns the settings that the charter gives every node.
func (c *charter) shared() *config.Settings {
	settings := config.Default()
	for key, value := range c.Settings {
		_ = settings.Set(key, value) // a wrong one is refused when a node's are resolved
	}
	return settings
}

func (c *charter) setMounts(table []string) {
	settings := map[string]string{config.MountsKey: strings.Join(table, ",")}
	maps.DeleteFunc(c.Settings, func(key, _ string) bool { return strings.EqualFold(key, config.MountsKey) })
	maps.Copy(settings, c.Settings)
	c.Settings = settings
}

// markFounded records how many mounted namespaces a master may have taken part in.
func markFounded(dir string, settings *config.Settings) error {
	return writeFile(filepath.Join(dir, foundedFile), strconv.AppendInt(nil, int64(len(settings.Mounts)), 10))
}

// foundNamespaces formats those that have been added since this master last ran, in which it can have promised nothing.
// A master that has no record of that joins each as one that has lost its log.
func (r *running) foundNamespaces() error {
	dir, settings := r.folder.Dir, r.config.Settings
	text, err := os.ReadFile(filepath.Join(dir, foundedFile))
	if errors.Is(err, iofs.ErrNotExist) {
		return markFounded(dir, settings)
	} else if err != nil {
		return err
	}
	known, err := strconv.ParseUint(cmp.Or(string(text), "0"), 10, 8)
	if err != nil || int(known) > len(settings.Mounts) {
		return fmt.Errorf("%s says that there are %.20q mounted namespaces, and %s has %d", filepath.Join(dir, foundedFile), text, config.MountsKey, len(settings.Mounts))
	} else if int(known) == len(settings.Mounts) {
		return nil
	}
	var added []node.Role
	for _, pool := range hdfs.Mounts(settings.Mounts).Pools()[known+1:] {
		if role := node.NameNodeOf(pool); !exists(filepath.Join(dir, string(role))) {
			added = append(added, role)
		}
	}
	return formatMaster(dir, r.papers.Load().charter, r.config.Self.Name, added, node.Format)
}

// AddNamespace mounts a new one on a directory of the root that is empty or missing. Every node is restarted, one at a
// time. If it fails, it can be run again.
func (c *Cluster) AddNamespace(ctx context.Context, dir string) error {
	asked, table := config.Default(), c.charter.shared().Mounts
	if err := cmp.Or(asked.Set(config.MountsKey, dir), c.serving()); err != nil {
		return err
	} else if len(asked.Mounts) != 1 {
		return fmt.Errorf("%q is not one directory of the root, such as /logs", dir)
	}
	if dir = asked.Mounts[0]; !slices.Contains(table, dir) {
		table = append(table, dir)
		if err := asked.Set(config.MountsKey, strings.Join(table, ",")); err != nil {
			return err
		} else if err := c.operate(ctx, func(o *operator) error { return o.reserve(dir) }); err != nil {
			return err
		}
		c.charter.setMounts(table)
	}
	if _, err := c.amend(ctx, func(*charter) error { return nil }); err != nil {
		return err
	}
	return c.operate(ctx, func(o *operator) error {
		if _, err := o.roll(func(n *health.Node) bool { return n.Stale }, func(string) {}); err != nil {
			return err
		}
		return o.await(startTimeout, func() error { return o.furnish(dir) })
	})
}

// reserve makes sure that every master will be a founder, and that the mount will hide nothing. Blocks.
func (o *operator) reserve(dir string) error {
	for _, master := range o.Masters().Present() {
		if _, err := o.health(*o.charter.find(master.Name)); err != nil {
			return fmt.Errorf("a namespace is added only while every master runs, and %s does not answer: %w", master.Name, err)
		}
	}
	system := o.leaders.HDFS
	empty := func() error {
		total, err := system.Summarize(dir)
		if err == nil && total.Files+total.Directories > 1 {
			err = fmt.Errorf("%s is not empty; move it aside, add the namespace, and copy it back with distcp", dir)
		}
		return err
	}
	if err := system.MkdirAll(dir); err != nil {
		return err
	} else if err := empty(); err != nil {
		return err
	} else if err := system.Change(dir, fs.Change{NameQuota: new(int64(1))}); err != nil {
		return err
	} else if err := empty(); err != nil {
		return errors.Join(err, system.Change(dir, fs.Change{NameQuota: new(int64(fs.NoQuota))}))
	}
	return nil
}

// furnish gives a new namespace the users' groups and the DataNodes' service, as the root's has them, and removes what reserve made. Blocks.
func (o *operator) furnish(dir string) error {
	system := o.leaders.HDFS
	root, err := hdfs.Report.Call(system.NameNode("/"), &hdfs.ReportRequest{Nodes: true, Groups: true})
	if err != nil {
		return err
	} else if all, err := system.Report(); err != nil || len(all.Live) < len(root.Live) {
		return cmp.Or(err, errors.New("some DataNodes have yet to report to the new namespace"))
	}
	for _, membership := range root.Groups {
		if _, err := hdfs.SetGroups.Call(system.NameNode(dir), membership); err != nil {
			return err
		}
	}
	leaving := &hdfs.ServiceRequest{Service: hdfs.Service_DECOMMISSIONING}
	for _, n := range root.Nodes {
		if n.Service != hdfs.Service_IN_SERVICE {
			leaving.Nodes = append(leaving.Nodes, n.Host.Name)
		}
	}
	if err := system.SetService(leaving); err != nil {
		return err
	} else if _, err := hdfs.Delete.Call(system.NameNode("/"), &hdfs.DeleteRequest{Path: dir}); !errors.Is(err, status.NotFound) {
		return err
	}
	return nil
}
