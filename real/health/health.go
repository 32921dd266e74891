// Package health is what a node tells its operator: its state, its metrics, its log and its audit log.
// It is not for use outside Howdah.
package health

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/datanode"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/yarn/nodemanager"
	"github.com/howdah/howdah/real"
)

// ExpiryWarning is how long before its certificate expires that a node begins to say so.
const ExpiryWarning = 90 * 24 * time.Hour

// Node is one node's account of itself.
type Node struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	Rack    string `json:"rack"`
	// Roles are those of its daemons.
	Roles   []node.Role `json:"roles"`
	Version string      `json:"version"`
	Started time.Time   `json:"started"`
	Now     time.Time   `json:"now"`
	// Expires is when its certificate does.
	Expires time.Time `json:"certificate_expires"`
	// Revision is that of the cluster's description. Stale says that the node must restart to follow it.
	Revision uint64 `json:"revision"`
	Stale    bool   `json:"stale"`
	// Founding says that it is a master without data, which waits to hear from the others.
	Founding bool `json:"founding"`
	// Exposed is why its tasks run as its own user, if they do.
	Exposed string `json:"exposed,omitempty"`
	// Pages is their address, with its token.
	Pages string `json:"pages,omitempty"`
	// Gateways are the URLs at which it serves Hadoop's protocols.
	Gateways []string `json:"gateways,omitempty"`
	// Cores and Memory are what it offers to containers.
	Cores  int   `json:"cores"`
	Memory int64 `json:"memory"`

	Groups      map[node.Role]consensus.View `json:"groups,omitempty"`
	DataNode    *datanode.View               `json:"datanode,omitempty"`
	TaskTracker *nodemanager.View            `json:"tasktracker,omitempty"`
	Process     Process                      `json:"process"`
}

// Process is what a node's process holds.
type Process struct {
	PID int `json:"pid"`
	// Heap is the bytes that the last collection found in use.
	Heap        uint64 `json:"heap"`
	Goroutines  int    `json:"goroutines"`
	Descriptors int    `json:"descriptors"`
	Descendants int    `json:"descendants"`
	Connections int    `json:"connections"`
	Streams     int    `json:"streams"`
}

// Look fills in what the node's daemons and its process say.
func (n *Node) Look(machine *real.Machine, daemons *node.Daemons) {
	n.Now, n.Expires, n.Groups = time.Now(), machine.Identity().Expires(), map[node.Role]consensus.View{}
	if build, ok := debug.ReadBuildInfo(); ok {
		n.Version = build.Main.Version
	}
	for _, role := range n.Roles {
		if daemons == nil {
			break
		}
		machine.In(string(role), func() {
			switch group := daemons.Group(role); {
			case group != nil:
				n.Groups[role] = group.View()
			case role == node.DataNode && daemons.DataNode != nil:
				n.DataNode = new(daemons.DataNode.View())
			case role == node.TaskTracker && daemons.TaskTracker != nil:
				n.TaskTracker = new(daemons.TaskTracker.View())
			}
		})
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	open, _ := os.ReadDir("/dev/fd") // without it the count is unknown
	n.Process = Process{PID: os.Getpid(), Heap: heap[0].Value.Uint64(), Goroutines: runtime.NumGoroutine(), Descriptors: len(open), Descendants: len(real.Descendants(os.Getpid()))}
	n.Process.Connections, n.Process.Streams = machine.Endpoint().Load()
}

// Unready returns why the node does not take its part in the cluster, or nil if it does.
func (n *Node) Unready() error {
	if n.Founding {
		return errors.New("it has no data, and waits to hear from every other master whether the cluster is new")
	}
	for _, role := range n.Roles {
		pool, _ := role.Pool()
		switch view := n.Groups[role]; {
		case pool != 0 && view.Term == 1: // the namespace is being added, and waits for other masters to restart
		case role.Kind() == env.Master && !view.Led:
			return fmt.Errorf("its %s has no leader, or has not caught up with it", role)
		case role.Kind() == env.Master && !view.Votes:
			return fmt.Errorf("its %s has no vote yet", role)
		case role == node.DataNode && (n.DataNode == nil || n.DataNode.Term == 0), role == node.TaskTracker && (n.TaskTracker == nil || n.TaskTracker.Term == 0):
			return fmt.Errorf("its %s has yet to hear from a leader", role)
		}
	}
	return nil
}

// Leads returns the roles in which it does.
func (n *Node) Leads() []node.Role {
	roles := []node.Role{}
	for _, role := range n.Roles {
		if n.Groups[role].Leads {
			roles = append(roles, role)
		}
	}
	return roles
}
