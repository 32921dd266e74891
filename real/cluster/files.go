// Package cluster makes a cluster's folder and its hosts', runs one node, and operates a running
// cluster: on this host as local processes, or on others through their nodes.
package cluster

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/goccy/go-yaml"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/transport"
)

// The files of a cluster's folder, and of each node's.
const (
	clusterFile   = "cluster.yaml"
	authorityFile = "authority.pem"
	metricsFile   = "metrics-token"
	// CredentialFile is the superuser's.
	CredentialFile = "credential.yaml"

	identityFile = "identity.pem"
	charterFile  = "charter"
	foundedFile  = "founded"
	unitFile     = "howdah.service"
	logFile      = "log"
	auditFile    = "audit.log"
	lockFile     = "lock"
)

// format is the version of these files.
const format = 1

type versioned struct {
	Format int `yaml:"format"`
}

func (v versioned) check() error {
	if v.Format == 0 {
		return errors.New("it is not a file that Howdah wrote, since it states no format")
	} else if v.Format != format {
		return fmt.Errorf("its format is %d, and this program reads format %d", v.Format, format)
	}
	return nil
}

type peer struct {
	Name    string `yaml:"name"`
	Address string `yaml:"address"`
}

// credential is a user's credential file.
type credential struct {
	Format   int    `yaml:"format"`
	Masters  []peer `yaml:"masters"`
	Identity string `yaml:"identity"`
}

// ReadCredential returns all that a client needs.
func ReadCredential(name string) (masters topology.Masters, _ *transport.Identity, _ error) {
	c, err := readYAML[credential](name)
	if err != nil {
		return nil, nil, err
	}
	id, err := transport.ParseIdentity([]byte(c.Identity))
	if err == nil && len(c.Masters) == 0 {
		err = errors.New("it names no masters")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s is not a credential: %w", name, err)
	}
	for _, p := range c.Masters {
		if _, _, err := net.SplitHostPort(p.Address); err != nil || p.Name == "" {
			return nil, nil, fmt.Errorf("%s: each master needs a name and an address such as host:8020, and %q has %q", name, p.Name, p.Address)
		}
		masters = append(masters, env.Peer(p))
	}
	return masters, id, nil
}

func writeCredential(name string, masters topology.Masters, id *transport.Identity) error {
	pem, err := id.PEM()
	if err != nil {
		return err
	}
	c := &credential{Format: format, Identity: string(pem)}
	for _, master := range masters.Present() {
		c.Masters = append(c.Masters, peer(master))
	}
	return writeYAML(name, c)
}

func readYAML[T credential | charter](name string) (*T, error) {
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, err := config.Text(raw)
	var version versioned
	if err == nil {
		err = yaml.Unmarshal(text, &version)
	}
	if err == nil {
		err = version.check()
	}
	value := new(T)
	if err == nil {
		err = yaml.UnmarshalWithOptions(text, value, yaml.DisallowUnknownField())
	}
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, fmt.Errorf("%s:%d: %s", name, syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

func writeYAML[T credential | charter](name string, value *T) error {
	text, err := yaml.MarshalWithOptions(value, yaml.UseLiteralStyleIfMultiline(true))
	if err != nil {
		return err
	}
	return writeFile(name, text)
}

// writeFile replaces a file atomically and durably. Only its owner can read it.
func writeFile(name string, contents []byte) error {
	draft := name + "." + rand.Text()[:8]
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	_, err = file.Write(contents)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return real.SyncDir(filepath.Dir(name))
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// Cluster is a cluster's folder, which has its authority's key.
type Cluster struct {
	Dir     string
	charter *charter
	// Variables, as key=value, are added to those of each node that is started.
	Variables func(node string) []string
}

// Open reads a cluster's folder.
func Open(dir string) (*Cluster, error) {
	c, err := readYAML[charter](filepath.Join(dir, clusterFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no cluster in %s; make one with: howdah cluster up --dir %s", dir, dir)
	case err != nil:
		return nil, err
	case c.Superuser == "" || len(c.Masters) == 0:
		return nil, fmt.Errorf("%s names no superuser or no masters", filepath.Join(dir, clusterFile))
	}
	dir, err = filepath.Abs(dir)
	return &Cluster{Dir: dir, charter: c}, err
}

// Change opens a cluster's folder, and keeps others from changing it meanwhile.
func Change(dir string, change func(*Cluster) error) (*Cluster, error) {
	if _, err := Open(dir); err != nil {
		return nil, err
	}
	locked, err := lock(dir)
	if err != nil {
		return nil, err
	}
	defer locked.Close()
	c, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return c, change(c)
}

// Deployed reports whether its nodes run on hosts of their own, and not from this folder.
func (c *Cluster) Deployed() bool { return c.charter.Deployed }

// Masters returns what a client dials.
func (c *Cluster) Masters() topology.Masters { return c.charter.masters() }

// NodeDir returns a node's folder.
func (c *Cluster) NodeDir(name string) string { return filepath.Join(c.Dir, name) }

func (c *Cluster) authority() (*transport.Identity, error) {
	pem, err := os.ReadFile(filepath.Join(c.Dir, authorityFile))
	if err != nil {
		return nil, err
	}
	authority, err := transport.ParseIdentity(pem)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(c.Dir, authorityFile), err)
	}
	return authority, nil
}
