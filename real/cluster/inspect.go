package cluster

import (
	"runtime"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/real/health"
)

// Insides is all that a test's checks look at in a node. Only one that is part of a test tells it.
type Insides struct {
	Health health.Node
	// A group's view and its digest are of the same moment, as is the rest of its daemon's state.
	Groups     map[node.Role]consensus.View
	Digests    map[node.Role]uint64
	Namespaces [hdfs.MaxPools]hdfs.NamespaceView
	Live       [hdfs.MaxPools][]string
	// Holders has each block's and shard's whole replicas, and its damaged ones.
	Holders map[hdfs.BlockID][2][]string
	Jobs    []*wire.JobStatus
}

func (r *running) insides(collect bool) Insides {
	if collect {
		runtime.GC()
	}
	in := Insides{Health: *r.health(), Groups: map[node.Role]consensus.View{}, Digests: map[node.Role]uint64{}, Holders: map[hdfs.BlockID][2][]string{}}
	d := r.daemons.Load()
	for role, view := range in.Health.Groups {
		r.machine.In(string(role), func() {
			if !view.Running {
				return
			}
			if in.Groups[role], in.Digests[role] = d.Group(role).View(), d.Group(role).Digest(); role == node.JobTracker {
				in.Jobs = d.JobTracker.View()
				return
			}
			pool, _ := role.Pool()
			in.Namespaces[pool], in.Live[pool] = d.NameNodes[pool].View(), d.NameNodes[pool].Live()
			for _, file := range in.Namespaces[pool].Files {
				for _, block := range file.Blocks {
					for _, id := range block.ID.Pieces() {
						whole, damaged := d.NameNodes[pool].Holders(id)
						in.Holders[id] = [2][]string{whole, damaged}
					}
				}
			}
		})
	}
	return in
}

// Inspector asks the nodes of a test, as the superuser.
type Inspector struct {
	cluster *Cluster
	client  *rpc.Client
}

// Inspector returns one for the tasks of a domain.
func (c *Cluster) Inspector(e *env.Env) Inspector { return Inspector{c, rpc.NewClient(e, agent)} }

// Inspect returns a node's insides, if asked after a collection of its garbage. Blocks.
func (i Inspector) Inspect(name string, collect bool, timeout time.Duration) (*Insides, error) {
	reply, err := inspect.Call(i.client, i.cluster.charter.find(name).peer(), &document[bool]{Value: collect}, timeout)
	return &reply.Value, err
}
