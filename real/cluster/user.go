package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
)

// principalName is what the name of a user or a group looks like. A user's is also that of their home.
var principalName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]{0,63}$`)

func checkNames(names ...string) error {
	for _, name := range names {
		if !principalName.MatchString(name) {
			return fmt.Errorf("%q is not a name: one has up to 64 letters, digits and _ . @ -", name)
		}
	}
	return nil
}

// AddUser writes a credential to a new file. With groups, the cluster must be running.
func (c *Cluster) AddUser(ctx context.Context, name string, groups []string, file string) error {
	if err := checkNames(name); err != nil {
		return err
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s already exists", file)
	}
	own, err := readYAML[credential](filepath.Join(c.Dir, CredentialFile))
	if err != nil {
		return err
	}
	authority, err := c.authority()
	if err != nil {
		return err
	}
	identity, err := issue(authority, env.Principal{Kind: env.User, Name: name, User: name})
	if err == nil && len(groups) > 0 {
		err = c.SetGroups(ctx, name, groups)
	}
	if err != nil {
		return err
	}
	return writeYAML(file, &credential{format, own.Masters, string(identity)})
}

// SetGroups says which groups a user is in. It takes effect at once.
func (c *Cluster) SetGroups(ctx context.Context, name string, groups []string) error {
	if err := checkNames(append([]string{name}, groups...)...); err != nil {
		return err
	}
	return c.asSuperuser(ctx, func(_ *env.Env, cluster *jobclient.Cluster) error {
		_, err := hdfs.SetGroups.Call(cluster.HDFS.NameNode(), &hdfs.Membership{User: name, Groups: groups})
		return err
	})
}
