// Package cluster makes a cluster's folder, starts and stops its nodes as local processes, and runs one node.
package cluster

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/transport"
)

// The files of a cluster's folder, and of each node's folder in it.
const (
	clusterFile   = "cluster.yaml"
	authorityFile = "authority.pem"
	// CredentialFile is the superuser's.
	CredentialFile = "credential.yaml"

	nodeFile     = "node.yaml"
	identityFile = "identity.pem"
	logFile      = "log"
	lockFile     = "lock"
)

// format is the version of these files.
const format = 1

// maxPacket keeps a packet and its checksums well inside a frame.
const maxPacket = 64 << 20

type versioned struct {
	Format int `yaml:"format"`
}

// manifest is cluster.yaml. It is written last, so a folder that has it is whole.
type manifest struct {
	Format int      `yaml:"format"`
	Nodes  []member `yaml:"nodes"`
	// Removed has the nodes that have left. Their names are not used again.
	Removed []member `yaml:"removed,omitempty"`
}

// member is what both the cluster's folder and a node's own say of the node.
type member struct {
	Name    string      `yaml:"name"`
	Address string      `yaml:"address"`
	Rack    string      `yaml:"rack"`
	Roles   []node.Role `yaml:"roles"`
}

type peer struct {
	Name    string `yaml:"name"`
	Address string `yaml:"address"`
}

func toMasters(peers []peer) (masters topology.Masters) {
	for _, p := range peers {
		masters = append(masters, env.Peer(p))
	}
	return masters
}

// nodeConfig is node.yaml.
type nodeConfig struct {
	Format    int               `yaml:"format"`
	Member    member            `yaml:",inline"`
	Masters   []peer            `yaml:"masters"`
	Superuser string            `yaml:"superuser"`
	Settings  map[string]string `yaml:"settings"`
}

func settingsMap(settings *config.Settings) map[string]string {
	changes := map[string]string{}
	for _, change := range settings.Changes() {
		key, value, _ := strings.Cut(change, "=")
		changes[key] = value
	}
	return changes
}

// CheckSettings refuses settings that cannot work on real hosts.
func CheckSettings(settings *config.Settings) error {
	if settings.PacketSize > maxPacket {
		return fmt.Errorf("dfs.client-write-packet-size: at most %s on real hosts", config.FormatSize(maxPacket))
	}
	return node.Check(settings)
}

func (c *nodeConfig) resolve() (node.Config, error) {
	m := c.Member
	resolved := node.Config{
		Self: env.Peer{Name: m.Name, Address: m.Address}, Rack: topology.Rack(m.Rack), Roles: m.Roles,
		Masters: toMasters(c.Masters), Superuser: c.Superuser, Settings: config.Default(),
	}
	if m.Name == "" || m.Address == "" || len(m.Roles) == 0 || len(c.Masters) == 0 {
		return resolved, errors.New("a node needs a name, an address, roles and masters")
	}
	for _, role := range m.Roles {
		if role.Kind() == 0 {
			return resolved, fmt.Errorf("%q is not namenode, jobtracker, datanode or tasktracker", role)
		}
	}
	for key, value := range env.Sorted(c.Settings) {
		if err := resolved.Settings.Set(key, value); err != nil {
			return resolved, err
		}
	}
	return resolved, CheckSettings(resolved.Settings)
}

// credential is a user's credential file.
type credential struct {
	Format   int    `yaml:"format"`
	Masters  []peer `yaml:"masters"`
	Identity string `yaml:"identity"`
}

// ReadCredential returns all that a client needs.
func ReadCredential(name string) (topology.Masters, *transport.Identity, error) {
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
	return toMasters(c.Masters), id, nil
}

func readYAML[T credential | nodeConfig | manifest](name string) (*T, error) {
	raw, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, err := config.Text(raw)
	var version versioned
	if err == nil {
		err = yaml.Unmarshal(text, &version)
	}
	if err == nil && version.Format == 0 {
		err = errors.New("it is not a file that Howdah wrote, since it states no format")
	} else if err == nil && version.Format != format {
		err = fmt.Errorf("its format is %d, and this program reads format %d", version.Format, format)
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

func writeYAML[T credential | nodeConfig | manifest](name string, value *T) error {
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
		return err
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

// Cluster is a cluster's folder.
type Cluster struct {
	Dir            string
	nodes, removed []member
}

// Open reads a cluster's folder.
func Open(dir string) (*Cluster, error) {
	m, err := readYAML[manifest](filepath.Join(dir, clusterFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no cluster in %s; make one with: howdah cluster up --dir %s", dir, dir)
	} else if err != nil {
		return nil, err
	}
	dir, err = filepath.Abs(dir)
	return &Cluster{dir, m.Nodes, m.Removed}, err
}
