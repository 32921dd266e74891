package cluster

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real/health"
)

//go:embed howdah.service
var unit []byte

// Init makes a cluster's folder from a file of hosts, with a folder in it for each to run.
func Init(hosts, dir string) (*Cluster, error) {
	described, err := readHosts(hosts)
	if err != nil {
		return nil, err
	} else if n := len(described.Masters); n%2 == 0 {
		return nil, fmt.Errorf("%s: a cluster begins with 1, 3, 5 or 7 masters, not %d", hosts, n)
	}
	described.Superuser = cmp.Or(described.Superuser, userName())
	return found(dir, described, func(c *Cluster) error {
		for _, h := range described.Nodes {
			if err := c.writeUnit(h.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Cluster) writeUnit(name string) error {
	return writeFile(filepath.Join(c.NodeDir(name), unitFile), unit)
}

// Applied is what Apply came to.
type Applied struct {
	// Added have new folders, and have yet to be started.
	Added     []string `json:"added"`
	Restarted []string `json:"restarted"`
	// Missed did not answer. Each follows once it is started, or if it is running is restarted.
	Missed []string `json:"missed"`
}

// Apply makes a cluster what a file of hosts says, and restarts one at a time the nodes that this changes.
func (c *Cluster) Apply(ctx context.Context, hosts string, restarted func(name string)) (a Applied, err error) {
	a = Applied{[]string{}, []string{}, []string{}}
	if !c.Deployed() {
		return a, fmt.Errorf("the cluster in %s runs on this host; change it with cluster up --set, cluster add and cluster remove", c.Dir)
	}
	wanted, err := readHosts(hosts)
	if err != nil {
		return a, err
	} else if err := c.charter.checkChange(wanted); err != nil {
		return a, fmt.Errorf("%s: %w", hosts, err)
	}
	if err := c.revise(func(described *charter) error {
		if table := described.shared().Mounts; len(table) > 0 && len(wanted.shared().Mounts) == 0 {
			wanted.setMounts(table)
		}
		described.Settings, described.CertificateDays = wanted.Settings, cmp.Or(wanted.CertificateDays, certificateDays)
		for _, h := range wanted.Nodes {
			if old := described.find(h.Name); old != nil {
				h.Certificate = old.Certificate
				*old = h
			} else {
				described.add(h)
				a.Added = append(a.Added, h.Name)
			}
		}
		return described.checkMasters()
	}); err != nil {
		return a, err
	}
	for _, name := range a.Added {
		if err := c.writeUnit(name); err != nil {
			return a, err
		}
	}
	err = c.operate(ctx, func(o *operator) error {
		if _, err := o.publish(); err != nil {
			return err
		}
		missed, err := o.roll(func(n *health.Node) bool { return n.Stale }, func(name string) {
			a.Restarted = append(a.Restarted, name)
			restarted(name)
		})
		a.Missed = append(a.Missed, slices.DeleteFunc(missed, func(name string) bool { return slices.Contains(a.Added, name) })...)
		return err
	})
	return a, err
}

// checkChange refuses what would lose data or leave a certificate wrong.
func (c *charter) checkChange(wanted *charter) error {
	if wanted.Superuser != "" && wanted.Superuser != c.Superuser {
		return fmt.Errorf("the superuser is %s, and stays so", c.Superuser)
	}
	for _, name := range c.Removed {
		if wanted.find(name) != nil {
			return fmt.Errorf("%s has been removed, and a name is not used twice; take it out of the file, or rename it", name)
		}
	}
	loser := ""
	for _, old := range c.Nodes {
		h := wanted.find(old.Name)
		switch {
		case h == nil:
			return fmt.Errorf("it lacks %s; to take that out, first: howdah cluster remove %s", old.Name, old.Name)
		case old.principal() != h.principal() || old.has(node.DataNode) && !h.has(node.DataNode):
			return fmt.Errorf("%s cannot change its roles; remove it, and add it under another name", old.Name)
		case !old.has(node.DataNode) || !slices.ContainsFunc(c.disks(&old), func(disk string) bool { return !slices.Contains(wanted.disks(h), disk) }):
		case loser != "":
			return fmt.Errorf("both %s and %s would lose a disk's replicas; change one host at a time, and wait for fsck to find every block whole", loser, old.Name)
		default:
			loser = old.Name
		}
	}
	return nil
}

func (c *charter) disks(h *host) []string {
	settings := config.Default()
	_ = settings.Set(disksKey, cmp.Or(c.stated(h)[disksKey], settings.Disks[0])) // it has been checked
	return settings.Disks
}
