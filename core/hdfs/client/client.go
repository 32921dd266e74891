// Package client is HDFS's client, for the tasks of one domain. It implements fs.FileSystem.
package client

import (
	iofs "io/fs"
	"path"
	"slices"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
)

// Config configures a Client.
type Config struct {
	Masters  topology.Masters
	Settings *config.Settings
	// Place is where the client runs, if that is in the cluster.
	Place topology.Place
	// Home is the directory that relative paths begin at.
	Home string
	// Blamed, if set, hears of each DataNode that a writer gives up on.
	Blamed func(node string, pipeline []*hdfs.Host, cause error)
}

// Client reads and writes one file system. Every method that returns an error blocks.
type Client struct {
	env       *env.Env
	settings  *config.Settings
	home      string
	near      *hdfs.Host
	connect   func(hdfs.Pool) *consensus.Client
	pools     []*pool // each is made when it is first needed
	dataNodes *rpc.Client
	blamed    func(string, []*hdfs.Host, error)
	shunned   map[string]env.Instant // when each DataNode last failed this client

	attended bool // its caller renews its leases
}

var _ fs.FileSystem = (*Client)(nil)

// New returns a client. It makes no call yet.
func New(e *env.Env, config Config) *Client {
	return &Client{
		env: e, settings: config.Settings, home: config.Home, dataNodes: rpc.NewClient(e, hdfs.DataNode), blamed: config.Blamed,
		near:    &hdfs.Host{Name: config.Place.Node, Rack: string(config.Place.Rack)},
		shunned: map[string]env.Instant{},
		connect: func(pool hdfs.Pool) *consensus.Client {
			return consensus.NewClient(e, pool.Service(), config.Masters, config.Settings)
		},
	}
}

// OnBehalf returns a client through which a master acts for a user, fenced by its term.
func (c *Client) OnBehalf(user string, term uint64) *Client {
	return &Client{
		env: c.env, settings: c.settings, home: path.Join(fs.Homes, user), near: c.near, dataNodes: c.dataNodes, shunned: c.shunned,
		connect: func(pool hdfs.Pool) *consensus.Client { return c.pool(pool).nameNode.OnBehalf(user, term) },
	}
}

// Proxy returns a client for the same user or, if this one is the superuser's, for another. Its leases are
// apart from this one's, and last only while its caller renews them with RenewLeases.
func (c *Client) Proxy(user string) *Client {
	proxy := c.OnBehalf(user, 0)
	proxy.connect = func(pool hdfs.Pool) *consensus.Client { return c.pool(pool).nameNode.OnBehalf(user, 0).Apart() }
	if proxy.attended = true; user == "" {
		proxy.home = c.home
	}
	return proxy
}

// Report describes the cluster and its DataNodes.
func (c *Client) Report() (*hdfs.ClusterReport, error) {
	return c.Survey(&hdfs.ReportRequest{Nodes: true})
}

// Abs returns the absolute, clean form of a path.
func (c *Client) Abs(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", c.home, name)
}

// Home implements fs.FileSystem.
func (c *Client) Home() string { return c.home }

// Authority stands for the cluster in a URI, as a nameservice does in Hadoop.
const Authority = "howdah"

// URI implements fs.FileSystem.
func (c *Client) URI(name string) string { return "hdfs://" + Authority + c.Abs(name) }

// Info describes what is at a path.
func Info(name string, s *hdfs.FileStatus) fs.Info {
	mode := iofs.FileMode(s.Mode).Perm()
	if s.Mode&stickyBit != 0 {
		mode |= iofs.ModeSticky
	}
	if s.Directory {
		mode |= iofs.ModeDir
	}
	return fs.Info{
		Path: name, ID: s.Id, Mode: mode, Size: s.Length, BlockSize: s.BlockSize, Replication: int(s.Replication),
		Owner: s.Owner, Group: s.Group, Modified: time.UnixMilli(s.ModifiedMillis).UTC(), Accessed: time.UnixMilli(s.AccessedMillis).UTC(), Open: s.Open,
		ACL: s.Acl, Plain: s.Extras == 0, Snapshot: s.Snapshot, Coding: hdfs.Coding(s.Coding).String(),
	}
}

// Stat implements fs.FileSystem.
func (c *Client) Stat(name string) (fs.Info, error) {
	s, err := c.Status(name)
	return Info(name, s), err
}

// Status is Stat in the NameNode's words.
func (c *Client) Status(name string) (*hdfs.FileStatus, error) {
	s, err := hdfs.Stat.Call(c.NameNode(name), &hdfs.StatRequest{Path: c.Abs(name)})
	if err == nil && c.Abs(name) == "/" {
		s.Children += int64(len(c.Mounts()))
	}
	return s, fs.Error("stat", name, err)
}

// List implements fs.FileSystem. A directory of more than dfs.ls.limit entries is not listed atomically.
func (c *Client) List(dir string) (infos []fs.Info, err error) {
	err = c.Entries(dir, func(entry *hdfs.FileStatus) { infos = append(infos, Info(path.Join(dir, entry.Name), entry)) })
	return infos, err
}

// Entries is List in the NameNode's words.
func (c *Client) Entries(dir string, visit func(*hdfs.FileStatus)) error {
	for request := (&hdfs.ListRequest{Path: c.Abs(dir)}); ; {
		page, err := c.Page(request)
		for _, entry := range page.Entries {
			visit(entry)
			request.After = entry.Name
		}
		if err != nil || !page.More || len(page.Entries) == 0 {
			return fs.Error("list", dir, err)
		}
	}
}

// ListPage returns some of a directory's entries after a name, and whether there are more.
func (c *Client) ListPage(dir, after string) (infos []fs.Info, more bool, err error) {
	page, err := c.Page(&hdfs.ListRequest{Path: c.Abs(dir), After: after})
	infos = make([]fs.Info, len(page.Entries))
	for i, entry := range page.Entries {
		infos[i] = Info(path.Join(dir, entry.Name), entry)
	}
	return infos, page.More, fs.Error("list", dir, err)
}

// Mkdir implements fs.FileSystem.
func (c *Client) Mkdir(name string) error { return c.MakeDirectory(name, iofs.ModePerm, false) }

// MkdirAll implements fs.FileSystem.
func (c *Client) MkdirAll(name string) error { return c.MakeDirectory(name, iofs.ModePerm, true) }

// MakeDirectory is Mkdir or MkdirAll with a mode, from which the umask is taken.
func (c *Client) MakeDirectory(name string, mode iofs.FileMode, parents bool) error {
	request := &hdfs.MkdirRequest{Path: c.Abs(name), Parents: parents}
	request.Mode, request.Masked = c.masked(mode)
	_, err := hdfs.Mkdir.Call(c.NameNode(name), request)
	return fs.Error("mkdir", name, err)
}

// Rename implements fs.FileSystem.
func (c *Client) Rename(from, to string) error {
	_, err := hdfs.Rename.Call(c.NameNode(from), &hdfs.RenameRequest{From: c.Abs(from), To: c.Abs(to)})
	return fs.Error("rename", from, err)
}

// Replace is Rename for a file that may take the place of another, or a directory that of an empty one.
func (c *Client) Replace(from, to string) error {
	_, err := hdfs.Rename.Call(c.NameNode(from), &hdfs.RenameRequest{From: c.Abs(from), To: c.Abs(to), Overwrite: true})
	return fs.Error("rename", from, err)
}

// Remove implements fs.FileSystem.
func (c *Client) Remove(name string) error {
	_, err := hdfs.Delete.Call(c.NameNode(name), &hdfs.DeleteRequest{Path: c.Abs(name)})
	return fs.Error("remove", name, err)
}

// RemoveAll implements fs.FileSystem.
func (c *Client) RemoveAll(name string) error {
	_, err := hdfs.Delete.Call(c.NameNode(name), &hdfs.DeleteRequest{Path: c.Abs(name), Recursive: true})
	return fs.Error("remove", name, err)
}

// Blocks returns a file's blocks and where they are.
func (c *Client) Blocks(name string) (blocks []*hdfs.LocatedBlock, err error) {
	for request := (&hdfs.LocateRequest{Path: c.Abs(name), Near: c.near}); ; {
		page, err := hdfs.Locate.Call(c.NameNode(name), request)
		if err != nil {
			return nil, fs.Error("locate", name, err)
		}
		for _, block := range page.Blocks {
			blocks, request.Offset = append(blocks, block), block.Offset+block.Block.Length
		}
		if request.Id, request.Snapshot = page.Status.Id, page.Status.Snapshot; request.Offset >= page.Status.Length {
			return blocks, nil
		}
	}
}

// Locate implements fs.FileSystem.
func (c *Client) Locate(name string) ([]fs.Location, error) {
	blocks, err := c.Blocks(name)
	locations := make([]fs.Location, len(blocks))
	for i, block := range blocks {
		locations[i] = fs.Location{Offset: block.Offset, Length: block.Block.Length}
		if block.Block.BlockID().Coded() {
			continue // its bytes come from many nodes, wherever they are read
		}
		for _, host := range block.Hosts {
			locations[i].Places = append(locations[i].Places, host.Place())
		}
	}
	return locations, err
}

// copyRate is the speed of a copy in memory, for the simulator.
const copyRate = 10_000 * env.MiB

// copy lets the domain's other tasks go on during a large copy. Blocks.
func (c *Client) copy(to, from []byte) {
	if len(from) < directBytes {
		copy(to, from)
		return
	}
	c.env.Compute(env.Cost(int64(len(from)), copyRate), func() { copy(to, from) })
}

// shun keeps the client away from a DataNode for as long as the NameNode may take to call it stale.
func (c *Client) shun(node string) { c.shunned[node] = c.env.Now() }

func (c *Client) shunnedNodes() []string {
	return slices.DeleteFunc(env.SortedKeys(c.shunned), func(node string) bool {
		expired := c.env.Since(c.shunned[node]) > 2*c.settings.StaleAfter
		if expired {
			delete(c.shunned, node)
		}
		return expired
	})
}

// patience spaces out the tries at something that keeps failing, up to ipc.client.failover.timeout.
type patience struct {
	since env.Instant
	pause time.Duration
}

// wait returns nil when it is time for another try, and otherwise the error to give up with. Blocks.
func (p *patience) wait(c *Client, failure error) error {
	if p.pause == 0 {
		p.since, p.pause = c.env.Now(), 10*time.Millisecond
	}
	if c.env.Since(p.since) >= c.settings.FailoverTimeout {
		return failure
	}
	p.pause = min(2*p.pause, c.settings.Heartbeat)
	return c.env.Sleep(c.env.Jitter(p.pause))
}
