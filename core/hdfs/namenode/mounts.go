package namenode

import (
	"cmp"
	"path"
	"slices"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

// Each namespace has its files under their full paths. Clients choose one by the mount table, and it refuses what is not its own.

func (n *NameNode) mounts() hdfs.Mounts { return n.config.Settings.Mounts }

// own makes a handler refuse a call that reaches outside the namespace.
func own[Q, R rpc.Message](n *NameNode, handle func(*consensus.Call, Q) (R, error)) func(*consensus.Call, Q) (R, error) {
	if len(n.mounts()) == 0 {
		return handle
	}
	return func(call *consensus.Call, request Q) (reply R, err error) {
		if err := cmp.Or(n.checkMounted(), n.checkBounds(request)); err != nil {
			return reply, err
		}
		return handle(call, request)
	}
}

func (n *NameNode) checkBounds(request rpc.Message) error {
	switch r := request.(type) {
	case *hdfs.RenameRequest:
		to := r.To
		if r.Into && to == "/" {
			to += path.Base(r.From)
		}
		if err := n.checkRemovable(r.From); err != nil || n.mounts().Pool(to) == n.config.Pool {
			return err
		}
		n.env.Probe.Hit(probe.MountCrossed)
		return status.Elsewhere.Errorf("Renames across Mount points not supported: it is in the namespace of %s, and %s is in that of %s; copy it and then delete it",
			n.mounts().Top(n.config.Pool), to, n.mounts().Top(n.mounts().Pool(to)))
	case *hdfs.DeleteRequest:
		if n.config.Pool == 0 && !r.Recursive && slices.Contains(n.mounts(), r.Path) {
			return nil // the empty directory that held its name while a namespace was being added
		}
		return n.checkRemovable(r.Path)
	case *hdfs.SnapshotRequest:
		if r.Path == "/" && (r.Change == hdfs.SnapshotRequest_ALLOW || r.Change == hdfs.SnapshotRequest_CREATE) {
			return status.Snapshot.Errorf("a snapshot of / would lack the other namespaces, %v; take one of each directory in it", n.mounts())
		}
	case *hdfs.LocateRequest:
		if r.Id != 0 {
			return nil
		}
	}
	return n.checkPath(request.(pathRequest).GetPath())
}

func (n *NameNode) checkPath(name string) error {
	if pool := n.mounts().Pool(name); pool != n.config.Pool {
		return status.Elsewhere.Errorf("it is in the namespace of %s, which this client does not know of; start the client again", n.mounts().Top(pool))
	}
	return nil
}

func (n *NameNode) checkRemovable(name string) error {
	if n.config.Pool != 0 && name == n.mounts().Top(n.config.Pool) {
		return status.Busy.Errorf("a mount point cannot be moved or deleted")
	}
	return n.checkPath(name)
}

// checkMounted refuses a mount table that gives this namespace's place to another directory.
func (n *NameNode) checkMounted() error {
	if pool := n.ns.Pool(); pool.GetNumber() != 0 && pool.Top != n.mounts().Top(n.config.Pool) {
		return status.Invalid.Errorf("dfs.federation.mounts has %s where the namespace of %s belongs", n.mounts().Top(n.config.Pool), pool.Top)
	}
	return nil
}
