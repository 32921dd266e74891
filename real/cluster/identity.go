package cluster

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/transport"
)

// charterBlock follows the key and the certificates in a node's identity file, so that one secret is all that a node needs.
const charterBlock = "HOWDAH CHARTER"

// papers are what a node knows of itself.
type papers struct {
	id      *transport.Identity
	charter *charter
	signed  []byte
}

func (p *papers) self() *host { return p.charter.find(p.id.Principal().Name) }

// with returns the papers under a charter, if it is sound and later.
func (p *papers) with(signed []byte) (*papers, error) {
	c, err := openCharter(signed, p.id)
	if err != nil || p.charter != nil && !c.supersedes(p.charter) {
		return p, err
	}
	later := &papers{p.id, c, signed}
	if self := later.self(); self != nil {
		later.id = p.id.With(self.certificate())
	}
	return later, nil
}

func readIdentity(name string) (*papers, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	p := &papers{}
	p.id, err = transport.ParseIdentity(text)
	for block, rest := pem.Decode(text); block != nil && err == nil; block, rest = pem.Decode(rest) {
		if block.Type == charterBlock {
			p, err = p.with(block.Bytes)
		}
	}
	if err == nil && p.charter == nil {
		err = errors.New("it describes no cluster")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a node's identity: %w", name, err)
	}
	return p, nil
}

// Folder says where a node's files are.
type Folder struct {
	Dir string
	// Identity is its secret, if that is not in Dir. It is only read.
	Identity string
}

func (f Folder) identity() string {
	if f.Identity == "" {
		return filepath.Join(f.Dir, identityFile)
	}
	return f.Identity
}

// papers returns the node's identity under the latest charter that it has been given.
func (f Folder) papers() (*papers, error) {
	p, err := readIdentity(f.identity())
	if err != nil {
		return nil, err
	}
	name := filepath.Join(f.Dir, charterFile)
	signed, err := os.ReadFile(name)
	if err == nil {
		p, err = p.with(signed)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; if the folder is this node's, delete that file, and the masters will send another", name, err)
	} else if p.self() == nil {
		return nil, fmt.Errorf("%s has been removed from the cluster", p.id.Principal().Name)
	}
	return p, nil
}

// provision gives a node a new key, which voids any that it had. The charter must have a new revision, and be saved afterwards.
func (c *Cluster) provision(authority *transport.Identity, h *host) (*transport.Identity, error) {
	if h.Certificate != "" {
		c.charter.revoke(h.Name)
	}
	id, err := authority.Issue(h.principal(), c.charter.terms())
	if err == nil {
		h.Certificate = base64.StdEncoding.EncodeToString(id.Certificate())
	}
	return id, err
}

// writeIdentity makes a node's folder if need be.
func (c *Cluster) writeIdentity(authority, id *transport.Identity, h host) error {
	text, err := id.With(h.certificate()).PEM()
	if err != nil {
		return err
	}
	signed, err := c.charter.excerpt(h).sign(authority)
	if dir := c.NodeDir(h.Name); err == nil && !exists(dir) {
		err = errors.Join(os.Mkdir(dir, 0o700), real.SyncDir(c.Dir))
	}
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(c.NodeDir(h.Name), identityFile), append(text, pem.EncodeToMemory(&pem.Block{Type: charterBlock, Bytes: signed})...))
}

// revise makes a change as the charter's next revision. A node that has no certificate then gets
// a folder, as do those that are named. The folders that are here are brought up to date.
func (c *Cluster) revise(change func(*charter) error, rekeyed ...string) error {
	authority, err := c.authority()
	if err != nil {
		return err
	}
	c.charter.Revision++
	mounts := c.charter.shared().Mounts
	if err := change(c.charter); err != nil {
		return err
	}
	keys := map[string]*transport.Identity{}
	for _, name := range rekeyed {
		keys[name] = nil
	}
	for i := range c.charter.Nodes {
		h := &c.charter.Nodes[i]
		if resolved, err := c.charter.resolve(h); err != nil {
			return err
		} else if !slices.Equal(resolved.Settings.Mounts, mounts) {
			return fmt.Errorf("%s is %q on every node, and changes only with: howdah cluster add namespace", config.MountsKey, strings.Join(mounts, ","))
		} else if _, named := keys[h.Name]; named || h.Certificate == "" {
			if keys[h.Name], err = c.provision(authority, h); err != nil {
				return err
			}
		}
	}
	// The revision is taken first, so that no two charters ever have the same.
	if err := writeYAML(filepath.Join(c.Dir, clusterFile), c.charter); err != nil {
		return err
	}
	for _, h := range c.charter.Nodes {
		if keys[h.Name] == nil {
			if old, err := readIdentity(filepath.Join(c.NodeDir(h.Name), identityFile)); err == nil {
				keys[h.Name] = old.id
			}
		}
		if keys[h.Name] != nil {
			if err := c.writeIdentity(authority, keys[h.Name], h); err != nil {
				return err
			}
		}
	}
	return c.issueCredential(authority, c.charter.Superuser, c.charter.terms(), filepath.Join(c.Dir, CredentialFile))
}
