package client

import (
	"cmp"
	"path"
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/rpc"
)

// pool is the client's dealings with one namespace.
type pool struct {
	nameNode *consensus.Client
	writers  int
	renewer  env.Task
}

// Mounts returns the mount table.
func (c *Client) Mounts() hdfs.Mounts { return c.settings.Mounts }

func (c *Client) pool(number hdfs.Pool) *pool {
	if int(number) >= len(c.pools) {
		c.pools = append(c.pools, make([]*pool, int(number)+1-len(c.pools))...)
	}
	if c.pools[number] == nil {
		c.pools[number] = &pool{nameNode: c.connect(number)}
	}
	return c.pools[number]
}

// NameNode returns the client of the NameNode that has a path. Its calls are the layer under this one.
func (c *Client) NameNode(name string) *consensus.Client {
	if len(c.Mounts()) == 0 {
		return c.pool(0).nameNode
	}
	return c.pool(c.Mounts().Pool(c.Abs(name))).nameNode
}

// keeper returns that of an inode. An id of no pool goes to the root's, which has no such inode.
func (c *Client) keeper(inode uint64) *pool {
	if number := hdfs.InodeID(inode).Pool(); int(number) <= len(c.Mounts()) {
		return c.pool(number)
	}
	return c.pool(0)
}

// NameNodes returns those of all namespaces, by pool.
func (c *Client) NameNodes() (all []*consensus.Client) {
	for _, number := range c.Mounts().Pools() {
		all = append(all, c.pool(number).nameNode)
	}
	return all
}

// Everywhere makes a call in each namespace in turn. If it fails, it may have taken effect in some. Blocks.
func Everywhere[Q, R rpc.Message](c *Client, method consensus.Method[Q, R], request Q) (replies []R, _ error) {
	for _, nameNode := range c.NameNodes() {
		reply, err := method.Call(nameNode, request)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

// RenewLeases renews those of all the client's writers.
func (c *Client) RenewLeases() error {
	var failure error
	pools := slices.DeleteFunc(slices.Clone(c.pools), func(p *pool) bool { return p == nil || p.writers == 0 })
	err := c.env.Parallel("renew-lease", len(pools), len(pools), func(i int) error {
		_, err := hdfs.RenewLease.Call(pools[i].nameNode, &rpc.Empty{})
		failure = cmp.Or(failure, err)
		return nil
	})
	return cmp.Or(err, failure)
}

// Survey describes the cluster, with all its namespaces added up. A DataNode is live, or decommissioned, once it is so in each.
func (c *Client) Survey(request *hdfs.ReportRequest) (*hdfs.ClusterReport, error) {
	reports, err := Everywhere(c, hdfs.Report, request)
	if err != nil {
		return &hdfs.ClusterReport{}, err
	}
	all := reports[0]
	for _, r := range reports[1:] {
		all.Live = slices.DeleteFunc(all.Live, func(name string) bool {
			_, live := slices.BinarySearch(r.Live, name)
			return !live
		})
		all.Starting, all.SafeMode = all.Starting || r.Starting, all.SafeMode || r.SafeMode
		all.UnderReplicated, all.Corrupt, all.Missing = all.UnderReplicated+r.UnderReplicated, all.Corrupt+r.Corrupt, all.Missing+r.Missing
		for _, more := range r.Nodes {
			i, known := slices.BinarySearchFunc(all.Nodes, more, func(a, b *hdfs.NodeReport) int { return cmp.Compare(a.Host.Name, b.Host.Name) })
			if !known {
				all.Nodes = slices.Insert(all.Nodes, i, more)
				continue
			}
			n := all.Nodes[i]
			n.Used, n.Blocks, n.Dead, n.Service = n.Used+more.Used, n.Blocks+more.Blocks, n.Dead && more.Dead, min(n.Service, more.Service)
		}
	}
	return all, nil
}

// SetService takes DataNodes out of service in every namespace, or puts them back.
func (c *Client) SetService(request *hdfs.ServiceRequest) error {
	for number, nameNode := range c.NameNodes() {
		own := request.CloneVT()
		if number > 0 { // it does not know a node that has been down since it was added
			report, err := hdfs.Report.Call(nameNode, &hdfs.ReportRequest{Nodes: true})
			if err != nil {
				return err
			}
			own.Nodes = slices.DeleteFunc(own.Nodes, func(name string) bool {
				return !slices.ContainsFunc(report.Nodes, func(n *hdfs.NodeReport) bool { return n.Host.Name == name })
			})
		}
		if _, err := hdfs.SetService.Call(nameNode, own); err != nil {
			return err
		}
	}
	return nil
}

// Page is the NameNode's List. That of the root has the mount points among its entries.
func (c *Client) Page(request *hdfs.ListRequest) (*hdfs.Listing, error) {
	page, err := hdfs.List.Call(c.NameNode(request.Path), request)
	if err != nil || request.Path != "/" {
		return page, err
	}
	for _, top := range c.Mounts() {
		i, hides := slices.BinarySearchFunc(page.Entries, top[1:], func(entry *hdfs.FileStatus, name string) int { return cmp.Compare(entry.Name, name) })
		if top[1:] <= request.After || page.More && i == len(page.Entries) {
			continue
		}
		entry, err := hdfs.Stat.Call(c.NameNode(top), &hdfs.StatRequest{Path: top})
		if err != nil {
			return &hdfs.Listing{}, err
		}
		end := i
		if hides {
			end++
		}
		if page.Entries = slices.Replace(page.Entries, i, end, entry); request.Locations {
			page.Located = slices.Replace(page.Located, i, end, &hdfs.LocatedFile{})
		}
	}
	return page, nil
}

// TrashOf returns a user's trash in one namespace. Nothing can be moved to another's.
func (c *Client) TrashOf(user string, number hdfs.Pool) fs.Trash {
	if dir := c.Mounts().Trashes(number); dir != "" {
		return fs.Trash{System: c, Root: path.Join(dir, user), Owner: user}
	}
	return fs.Trash{System: c, Root: path.Join(fs.Homes, user, fs.TrashName)}
}

// Trash returns the one that takes what this client's user deletes at a path.
func (c *Client) Trash(name string) fs.Trash {
	return c.TrashOf(path.Base(c.home), c.Mounts().Pool(c.Abs(name)))
}
