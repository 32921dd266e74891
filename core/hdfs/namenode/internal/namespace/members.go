package namespace

import (
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Register records DataNodes, so that a NameNode that restarts knows whom to wait for.
func (ns *Namespace) Register(hosts []*hdfs.Host) {
	for _, host := range hosts {
		ns.members.Set(host.Name, &Member{Host: host, Service: ns.Member(host.Name).GetService()})
	}
}

// Members returns the registered DataNodes, by name.
func (ns *Namespace) Members() []*Member { return ns.members.Values() }

// Member returns a registered DataNode, or nil.
func (ns *Namespace) Member(name string) *Member {
	member, _ := ns.members.Get(name)
	return member
}

// InService returns the number of registered DataNodes that are not leaving.
func (ns *Namespace) InService() int { return ns.members.Len() - ns.leaving }

// Leaving returns the number of the others.
func (ns *Namespace) Leaving() int { return ns.leaving }

// SetService takes DataNodes out of service or puts them back. One that is decommissioned stays so
// when it is told to leave again, and only one that is leaving can become so.
func (ns *Namespace) SetService(r *hdfs.ServiceRequest) error {
	if i := slices.IndexFunc(r.Nodes, func(name string) bool { return ns.Member(name) == nil }); i >= 0 {
		return status.NotFound.Errorf("there is no DataNode named %q", r.Nodes[i])
	}
	named := slices.Sorted(slices.Values(r.Nodes))
	for _, member := range ns.Members() {
		next := member.Service
		switch _, listed := slices.BinarySearch(named, member.Host.Name); {
		case !listed && r.Only:
			next = hdfs.Service_IN_SERVICE
		case listed && (r.Service == hdfs.Service_IN_SERVICE || r.Service == next+1):
			next = r.Service
		}
		ns.members.Set(member.Host.Name, &Member{Host: member.Host, Service: next})
	}
	ns.countLeaving()
	return nil
}

func (ns *Namespace) countLeaving() {
	ns.leaving = len(slices.DeleteFunc(ns.Members(), func(m *Member) bool { return m.Service == hdfs.Service_IN_SERVICE }))
	ns.observer.ServiceChanged()
}
