package cluster

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	iofs "io/fs"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/transport"
)

// checkNames refuses what cannot be the name of a user or a group. A user's is also that of their home.
func checkNames(names ...string) error {
	principalName := regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]{0,63}$`) // not before it is needed, since that takes a millisecond
	for _, name := range names {
		if !principalName.MatchString(name) {
			return fmt.Errorf("%q is not a name: one has up to 64 letters, digits and _ . @ -", name)
		}
	}
	return nil
}

// Identity returns a new one for a user.
func (c *Cluster) Identity(user string) (*transport.Identity, error) {
	authority, err := c.authority()
	if err != nil {
		return nil, err
	}
	return authority.Issue(env.Principal{Kind: env.User, Name: user, User: user}, c.charter.terms())
}

func (c *Cluster) issueCredential(authority *transport.Identity, user string, terms transport.Terms, file string) error {
	id, err := authority.Issue(env.Principal{Kind: env.User, Name: user, User: user}, terms)
	if err != nil {
		return err
	}
	return writeCredential(file, c.Masters(), id)
}

// AddUser writes a credential to a new file. Its life is by default that of a node's. With groups, the cluster must be running.
func (c *Cluster) AddUser(ctx context.Context, name string, groups []string, life time.Duration, file string) error {
	if err := checkNames(name); err != nil {
		return err
	} else if exists(file) {
		return fmt.Errorf("%s already exists", file)
	}
	authority, err := c.authority()
	if err == nil && len(groups) > 0 {
		err = c.SetGroups(ctx, name, groups)
	}
	if err != nil {
		return err
	}
	terms := c.charter.terms()
	terms.Life = cmp.Or(life, terms.Life)
	return c.issueCredential(authority, name, terms, file)
}

// MakeHome makes a user's directory, unless something has its name.
func (c *Cluster) MakeHome(ctx context.Context, name string) error {
	if err := c.serving(); err != nil {
		return err
	}
	return c.operate(ctx, func(o *operator) error {
		home := path.Join(fs.Homes, name)
		if _, err := o.leaders.HDFS.Stat(home); !errors.Is(err, iofs.ErrNotExist) {
			return err
		} else if err := o.leaders.HDFS.MkdirAll(home); err != nil {
			return err
		}
		return o.leaders.HDFS.Change(home, fs.Change{Owner: name})
	})
}

// SetGroups says which groups a user is in. It takes effect at once.
func (c *Cluster) SetGroups(ctx context.Context, name string, groups []string) error {
	if err := checkNames(append([]string{name}, groups...)...); err != nil {
		return err
	}
	return c.operate(ctx, func(o *operator) error {
		_, err := client.Everywhere(o.leaders.HDFS, hdfs.SetGroups, &hdfs.Membership{User: name, Groups: groups})
		return err
	})
}

// Revoke voids every credential that a user has been issued so far, and kills their jobs. The superuser's in
// this folder is replaced. It returns the nodes that were not reached, which learn of it from the others.
func (c *Cluster) Revoke(ctx context.Context, name string) (missed []string, err error) {
	if err := checkNames(name); err != nil {
		return nil, err
	}
	// Jobs that lost their credentials first would fail for no reason that their status gives.
	brief, cancel := context.WithTimeout(ctx, killPatience)
	defer cancel()
	if c.serving() == nil {
		_ = c.killJobs(brief, name) // it is tried again below
	}
	missed, err = c.amend(ctx, func(described *charter) error {
		described.revoke(userKey(name))
		return nil
	})
	if len(missed) == len(c.charter.Nodes) {
		return missed, errors.New("no node was reached, so the credentials still work; run this again when one answers")
	} else if err != nil || c.serving() != nil {
		return missed, err
	}
	if err := c.killJobs(ctx, name); err != nil {
		return missed, fmt.Errorf("the credentials are revoked, but the user's jobs could not be killed: %w", err)
	}
	return missed, nil
}

// killPatience is the longest that a JobTracker can hold up a revocation.
const killPatience = 5 * time.Second

func (c *Cluster) killJobs(ctx context.Context, user string) error {
	return c.operate(ctx, func(o *operator) error {
		jobs, err := wire.List.Call(o.leaders.JobTracker(), &rpc.Empty{})
		for _, job := range jobs.Jobs {
			if err == nil && job.User == user && !job.State.Over() {
				_, err = wire.Kill.Call(o.leaders.JobTracker(), &wire.JobRequest{Job: job.Id})
			}
		}
		return err
	})
}

// Renew gives every node a new certificate for the key that it has, which it uses at once, and the
// superuser a new credential. It returns the nodes that were not reached, which get theirs from the others.
func (c *Cluster) Renew(ctx context.Context) (missed []string, err error) {
	authority, err := c.authority()
	if err != nil {
		return nil, err
	}
	return c.amend(ctx, func(described *charter) error {
		for i, h := range described.Nodes {
			renewed, err := authority.Renew(h.certificate(), described.terms())
			if err != nil {
				return fmt.Errorf("the certificate of %s: %w", h.Name, err)
			}
			described.Nodes[i].Certificate = base64.StdEncoding.EncodeToString(renewed)
		}
		return nil
	})
}

// Rekey gives a node a new key in a new identity file, and voids its old one.
func (c *Cluster) Rekey(ctx context.Context, name string) (missed []string, err error) {
	if c.charter.find(name) == nil {
		return nil, fmt.Errorf("the cluster has no node %q", name)
	} else if !c.Deployed() {
		return nil, fmt.Errorf("on this host, stop %s, delete its %s, and run cluster up", name, identityFile)
	}
	missed, err = c.amend(ctx, func(*charter) error { return nil }, name)
	return slices.DeleteFunc(missed, func(other string) bool { return other == name }), cmp.Or(err, c.writeUnit(name))
}
