package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/sim"
)

const (
	superuser = "howdah"
	// restartDelay is how long a node whose daemon has given up stays down, as under a service manager.
	restartDelay = 5 * time.Second
)

// cluster is the simulated nodes, and what can be seen of them from outside. It implements fault.Cluster.
type cluster struct {
	world                     *sim.World
	peers                     topology.Masters
	masters, workers, clients []*member
	members                   []*member // masters and workers
	byNode                    map[*sim.Node]*member

	plan     *plan
	settings *config.Settings
	pools    []hdfs.Pool
	groups   []node.Role

	leaving  []*sim.Node // workers that faults keep out of service
	unseated bool        // a fault has removed a master
	// held is the replicas on the disks, as they were last read. Touched, unless it is nil, gets the blocks that have changed there.
	held    checker.Disks
	touched map[hdfs.BlockID]bool
	changes uint64 // to held
	coded   bool   // some shard has been seen
	copies  checker.Copies
	ledger  checker.Ledger
	// damaged is the only master whose stored bytes faults may harm.
	damaged *member
	// frontier is, by pool, the last entry that any NameNode has applied.
	frontier [hdfs.MaxPools]uint64
	// fetched is what DataNodes read for copies in the lives that they have ended.
	fetched int64
	gaveUp  func(why string)
	filters []*func(sim.Call) sim.Fate
}

type member struct {
	*sim.Node
	kind    string // master, worker or client
	user    string // whom a client acts as
	inside  inside
	daemons *node.Daemons
	holds   int
	whenUp  []func()
	// removals counts the faults that keep it out of the cluster.
	removals int

	// Its disks' files in order, and its state, when they were last read.
	files                      []seenFile
	diskVersion, folderVersion uint64

	powerLosses  int
	wasReachable bool
	// When a disk of its was last wiped, by the world's clock, and whether it has ever rotted.
	wiped  time.Duration
	rotted bool
}

func (m *member) reachable() bool { return m.Up() && m.removals == 0 }

// lay adds the nodes. Boot is called each time that a master or a worker starts, the first time before it has its Node.
func (c *cluster) lay(p *plan, boot func(*member, node.Config, env.Host)) {
	c.plan, c.settings, c.byNode, c.ledger, c.held = p, p.settings, map[*sim.Node]*member{}, checker.Ledger{}, checker.Disks{}
	c.pools, c.groups = hdfs.Mounts(p.settings.Mounts).Pools(), node.Groups(p.settings)
	for i := range p.Cluster.Masters {
		name := fmt.Sprintf("master-%d", i+1)
		c.peers = append(c.peers, env.Peer{Name: name, Address: name})
	}
	for i, rack := range p.Cluster.Masters {
		c.masters = append(c.masters, c.add("master", i, rack, p.usual, node.MasterRoles(), boot))
	}
	for i := range p.Cluster.Racks * p.Cluster.WorkersPerRack {
		rack := fmt.Sprintf("rack-%d", i/p.Cluster.WorkersPerRack+1)
		c.workers = append(c.workers, c.add("worker", i, rack, p.machines[i], node.WorkerRoles(), boot))
	}
	c.members = slices.Concat(c.masters, c.workers)
	for i, user := range p.users() {
		c.clients = append(c.clients, c.addClient(fmt.Sprintf("client-%d", i+1), fmt.Sprintf("rack-%d", i%p.Cluster.Racks+1), user))
	}
}

func (c *cluster) addClient(name, rack, user string) *member {
	principal := env.Principal{Kind: env.User, Name: user, User: user}
	m := &member{kind: "client", user: user, Node: c.world.AddNode(sim.NodeSpec{Name: name, Rack: rack, Principal: principal, Hardware: c.plan.usual.Hardware})}
	c.byNode[m.Node], m.inside = m, simInside{m}
	return m
}

func (c *cluster) add(kind string, index int, rack string, on *machine, roles []node.Role, boot func(*member, node.Config, env.Host)) *member {
	name := fmt.Sprintf("%s-%d", kind, index+1)
	m := &member{kind: kind}
	own := node.Config{
		Self: env.Peer{Name: name, Address: name}, Rack: topology.Rack("/" + rack), Roles: roles,
		Masters: c.peers, Superuser: superuser, Settings: on.settings, Policies: c.plan.policies,
	}
	m.Node = c.world.AddNode(sim.NodeSpec{Name: name, Rack: rack, Principal: own.Principal(), Hardware: on.Hardware, Boot: func(host env.Host) { boot(m, own, host) }})
	c.byNode[m.Node], m.inside = m, simInside{m}
	return m
}

func (m *member) view(role node.Role) consensus.View { return m.inside.view(role) }

// leader returns the master that leads in the highest term, or nil.
func (c *cluster) leader(role node.Role) (leader *member) {
	for _, m := range c.masters {
		if v := m.view(role); v.Leads && m.removals == 0 && (leader == nil || v.Term > leader.view(role).Term) {
			leader = m
		}
	}
	return leader
}

// foremost returns the running master that has applied the most, or nil.
func (c *cluster) foremost(role node.Role) (foremost *member) {
	for _, m := range c.masters {
		if v := m.view(role); v.Running && (foremost == nil || v.Applied > foremost.view(role).Applied) {
			foremost = m
		}
	}
	return foremost
}

func (c *cluster) advanceFrontier() {
	for _, pool := range c.pools {
		role := node.NameNodeOf(pool)
		if m := c.foremost(role); m != nil {
			c.frontier[pool] = max(c.frontier[pool], m.view(role).Applied)
		}
	}
}

// HoldDown implements fault.Cluster.
func (c *cluster) HoldDown(n *sim.Node) func() {
	m := c.byNode[n]
	c.advanceFrontier()
	m.holds++
	m.Crash()
	return func() {
		for _, do := range m.whenUp {
			do()
		}
		if m.whenUp, m.holds = nil, m.holds-1; m.holds == 0 {
			m.Start()
		}
	}
}

// WhenUp implements fault.Cluster.
func (c *cluster) WhenUp(n *sim.Node, do func()) {
	if m := c.byNode[n]; m.Up() {
		do()
	} else {
		m.whenUp = append(m.whenUp, do)
	}
}

// exit restarts a node whose daemon gave up on its disk. No other error is a daemon's to return.
func (c *cluster) exit(n *sim.Node, err error) {
	if !errors.Is(err, sim.ErrIO) && !errors.Is(err, sim.ErrDiskFull) {
		c.world.Fail(checker.Violated(CheckDaemonExit, "%v", err))
		return
	}
	c.gaveUp(fmt.Sprintf("%s stops: %v", n.Name(), err))
	c.world.After(restartDelay, c.HoldDown(n))
}

// Destroy implements fault.Cluster.
func (c *cluster) Destroy(n *sim.Node, damage func()) bool {
	if m := c.byNode[n]; m.kind == "master" {
		if len(c.masters) == 1 || c.damaged != nil && c.damaged != m {
			return false
		}
		c.damaged = m
	}
	m, losses := c.byNode[n], n.PowerLosses()
	blocks := c.blocksOn(m)
	before := c.forLedger(blocks)
	if damage(); n.PowerLosses() > losses {
		m.wiped = c.world.Now()
	} else {
		m.rotted = true
	}
	c.ledger.Record(before, c.forLedger(blocks))
	return true
}

// Intercept implements fault.Cluster.
func (c *cluster) Intercept(filter func(sim.Call) sim.Fate) func() {
	c.filters = append(c.filters, &filter)
	return func() {
		c.filters = slices.DeleteFunc(c.filters, func(other *func(sim.Call) sim.Fate) bool { return other == &filter })
	}
}

func (c *cluster) fate(call sim.Call) sim.Fate {
	for _, filter := range c.filters {
		if fate := (*filter)(call); fate != (sim.Fate{}) {
			return fate
		}
	}
	return sim.Fate{}
}

// fetched returns what its DataNode has read for copies in its last life.
func (m *member) fetched() int64 {
	if m.daemons == nil || m.daemons.DataNode == nil {
		return 0
	}
	return m.daemons.DataNode.View().Fetched
}
