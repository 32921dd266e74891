// Package node builds a node's daemons from its configuration. The simulator and real hosts both
// call it, so they run the same system.
package node

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/datanode"
	"github.com/howdah/howdah/core/hdfs/namenode"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/bulk"
	"github.com/howdah/howdah/core/mapreduce/examples"
	"github.com/howdah/howdah/core/mapreduce/jobtracker"
	"github.com/howdah/howdah/core/mapreduce/streaming"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/tasktracker"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/policy"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/application"
	"github.com/howdah/howdah/core/yarn/localizer"
	"github.com/howdah/howdah/core/yarn/nodemanager"
)

// Role names a daemon. It is also the name of the daemon's service and of its folder.
type Role string

// The roles.
const (
	NameNode    Role = hdfs.NameNode
	JobTracker  Role = yarn.JobTracker
	DataNode    Role = hdfs.DataNode
	TaskTracker Role = yarn.TaskTracker
)

// MasterRoles returns the roles of a master.
func MasterRoles() []Role { return []Role{NameNode, JobTracker} }

// NameNodeOf returns the daemon that keeps a namespace. A node with the role NameNode runs that of each.
func NameNodeOf(pool hdfs.Pool) Role { return Role(pool.Service()) }

// Pool undoes NameNodeOf.
func (r Role) Pool() (_ hdfs.Pool, isNameNode bool) {
	if r == NameNode {
		return 0, true
	}
	digits, numbered := strings.CutPrefix(string(r), hdfs.NameNode+"-")
	if !numbered {
		return 0, false
	}
	number, _ := strconv.Atoi(digits) // what does not parse is printed differently
	pool := hdfs.Pool(number) % hdfs.MaxPools
	return pool, NameNodeOf(pool) == r
}

// Groups returns the daemons of a master, each of which is a member of a raft group.
func Groups(settings *config.Settings) []Role {
	return Config{Roles: MasterRoles(), Settings: settings}.Daemons()
}

// WorkerRoles returns the roles of a worker that both stores and computes.
func WorkerRoles() []Role { return []Role{DataNode, TaskTracker} }

// Kind returns what a node must be to have the role, or 0 if there is no such role.
func (r Role) Kind() env.Kind {
	switch _, isNameNode := r.Pool(); {
	case isNameNode, r == JobTracker:
		return env.Master
	case r == DataNode, r == TaskTracker:
		return env.Worker
	}
	return 0
}

// Config is all that a node needs to know.
type Config struct {
	Self      env.Peer
	Rack      topology.Rack
	Roles     []Role
	Masters   topology.Masters
	Superuser string
	Settings  *config.Settings
	Policies  policy.Set
	// Exposed says that the node's tasks run as its daemons' own user.
	Exposed bool
	// Gateway is where it serves Hadoop's protocol, if it does.
	Gateway string
}

// Principal returns who the node is.
func (c Config) Principal() env.Principal {
	p := env.Principal{Name: c.Self.Name}
	for _, role := range c.Roles {
		p.Kind |= role.Kind()
	}
	return p
}

// Daemons returns its roles, and the NameNodes of the mounted namespaces if it has that one.
func (c Config) Daemons() []Role {
	daemons := slices.Clone(c.Roles)
	for _, pool := range hdfs.Mounts(c.Settings.Mounts).Pools()[1:] {
		if slices.Contains(c.Roles, NameNode) {
			daemons = append(daemons, NameNodeOf(pool))
		}
	}
	return daemons
}

func (c Config) group(role Role) consensus.Config {
	return consensus.Config{Service: string(role), Masters: c.Masters, Self: c.Self.Name, Settings: c.Settings, Superuser: c.Superuser}
}

// Format prepares a role's empty folder, which is e's disk, for a new cluster. Blocks.
func Format(e *env.Env, c Config, role Role) error {
	if role.Kind() != env.Master {
		return nil
	}
	return consensus.Format(e, c.group(role))
}

// Restore is Format for a master's role that begins from a backup. Every master must be given the same one. Blocks.
func Restore(e *env.Env, c Config, role Role, backup []byte) error {
	restored := namenode.Restored
	if role == JobTracker {
		restored = jobtracker.Restored
	}
	state, err := consensus.ReadBackup("the backup of the "+string(role), backup)
	if err == nil {
		state, err = restored(state)
	}
	if err != nil {
		return err
	}
	return consensus.Format(e, c.group(role), state...)
}

// Daemons are a running node's, for checks and reports to look at. Each is set once its daemon has started.
type Daemons struct {
	NameNodes   [hdfs.MaxPools]*namenode.NameNode
	JobTracker  *jobtracker.JobTracker
	DataNode    *datanode.DataNode
	TaskTracker *tasktracker.TaskTracker
}

// Group returns the node's part in one raft group, or nil.
func (d *Daemons) Group(role Role) *consensus.Node {
	switch pool, isNameNode := role.Pool(); {
	case isNameNode && d.NameNodes[pool] != nil:
		return d.NameNodes[pool].Group()
	case role == JobTracker && d.JobTracker != nil:
		return d.JobTracker.Group()
	}
	return nil
}

// Start runs the node's daemons.
func Start(host env.Host, c Config) *Daemons {
	d := &Daemons{}
	for _, role := range c.Daemons() {
		host.Daemon(string(role), func(e *env.Env) error { return d.run(e, c, role) })
	}
	return d
}

func (d *Daemons) run(e *env.Env, c Config, role Role) error {
	if pool, isNameNode := role.Pool(); isNameNode {
		placing, err := c.Policies.Placement(c.Settings.Placement)
		if err != nil {
			return err
		}
		d.NameNodes[pool] = namenode.New(e, namenode.Config{Config: c.group(role), Policy: placing, Pool: pool})
		return d.NameNodes[pool].Run()
	}
	switch role {
	case JobTracker:
		var err error
		if d.JobTracker, err = jobtracker.New(e, c.group(role), c.Policies); err != nil {
			return err
		}
		return d.JobTracker.Run()
	case DataNode:
		d.DataNode = datanode.New(e, datanode.Config{Self: c.Self, Rack: c.Rack, Masters: c.Masters, Settings: c.Settings, Gateway: c.Gateway})
		return d.DataNode.Run()
	case TaskTracker:
		d.TaskTracker = tasktracker.New(e, nodemanager.Config{Self: c.Self, Rack: c.Rack, Masters: c.Masters, Settings: c.Settings, Exposed: c.Exposed, Superuser: c.Superuser})
		return d.TaskTracker.Run()
	}
	return errors.New("there is no such role")
}

// Jobs returns the built-in jobs, and a program's own.
func Jobs(own mapreduce.Catalog) mapreduce.Catalog {
	jobs := examples.Catalog()
	jobs[streaming.JobName] = streaming.Build
	maps.Copy(jobs, bulk.Catalog())
	maps.Copy(jobs, own)
	return jobs
}

// Programs returns what the node's child processes may be asked to run, given the program's own jobs and applications.
func Programs(own mapreduce.Catalog, apps ...application.Catalog) map[string]env.Program {
	return map[string]env.Program{
		wire.Program: task.Program(Jobs(own).Find), wire.ApplicationProgram: application.Program(apps...), localizer.Name: localizer.Program,
	}
}
