package namenode

import (
	"fmt"
	"path"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/blockmap"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/topology"
)

// Stock is a file system that a cluster begins with, so that a large run need not write it first.
// It is made by the commands and the policy that would make it for a writer outside the cluster.
type Stock struct {
	// Blocks are those that each DataNode is to hold, by name.
	Blocks map[string][]*hdfs.Block

	ns      *namespace.Namespace
	policy  placement.Policy
	request placement.Request
	hosts   []*hdfs.Host
	call    consensus.Context
	made    string // the directory of the last file
}

func newPool(e *env.Env, config Config) *namespace.Pool {
	pool := &namespace.Pool{Id: fmt.Sprintf("BP-%x", e.Secret(8)), TokenKey: e.Secret(32), Superuser: config.Superuser}
	if config.Pool != 0 {
		pool.Number, pool.Top = uint32(config.Pool), hdfs.Mounts(config.Settings.Mounts).Top(config.Pool)
	}
	return pool
}

// NewStock returns an empty one on some DataNodes, which are in the order of their names.
func NewStock(e *env.Env, config Config, hosts []*hdfs.Host) *Stock {
	s := &Stock{
		Blocks: map[string][]*hdfs.Block{}, ns: blockmap.New(blockmap.Options{Clock: e.Clock}).Namespace, policy: config.Policy, hosts: hosts,
		call: consensus.Context{UnixMillis: e.Wall().UnixMilli(), Client: "stock", User: config.Superuser},
	}
	s.ns.Init(newPool(e, config), s.call.UnixMillis)
	s.ns.Register(hosts)
	places := make([]topology.Place, len(hosts))
	for i, host := range hosts {
		places[i] = host.Place()
	}
	nodes := placement.NewNodes(places)
	s.request = placement.Request{Replication: config.Settings.Replication, Nodes: nodes, Known: nodes, Settings: config.Settings, Rand: e.Rand}
	return s
}

// Add adds a file, with the directories above it.
func (s *Stock) Add(name string, size int64) error {
	if dir := path.Dir(name); dir != s.made {
		if err := s.ns.Mkdir(s.call, &hdfs.MkdirRequest{Path: dir, Parents: true, Mode: 0o755}); err != nil {
			return err
		}
		s.made = dir
	}
	blockSize := s.request.Settings.BlockSize
	file, err := s.ns.Create(s.call, &hdfs.CreateRequest{Path: name, Mode: 0o644, Replication: uint32(s.request.Replication), BlockSize: blockSize})
	if err != nil {
		return err
	}
	r := &hdfs.WriterRequest{File: file.Id}
	for ; size > 0; size -= blockSize {
		r.Pipeline, s.request.Have = nil, s.request.Have[:0]
		for _, place := range s.request.Fill(s.policy, s.request.Replication) {
			i, _ := s.request.Nodes.Index(place.Node)
			r.Pipeline = append(r.Pipeline, s.hosts[i])
		}
		located, err := s.ns.AddBlock(s.call, r)
		if err != nil {
			return err
		}
		r.Last, located.Block.Length = located.Block, min(size, blockSize)
		for _, host := range r.Pipeline {
			s.Blocks[host.Name] = append(s.Blocks[host.Name], r.Last)
		}
	}
	return s.ns.Complete(s.call, r)
}

// Pool returns the name that the DataNodes' disks must bear.
func (s *Stock) Pool() string { return s.ns.Pool().Id }

// State returns what each NameNode is formatted with.
func (s *Stock) State() [][]byte { return s.ns.Snapshot()() }
