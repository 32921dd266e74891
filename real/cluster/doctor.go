package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real/health"
	"github.com/howdah/howdah/transport"
)

const (
	// maxSkew is how far a clock may be from the operator's. Calls do not depend on clocks, but files' times, the trash and certificates do.
	maxSkew = 2 * time.Second
	// neighbours is how many other workers each node tries to reach, besides the masters.
	neighbours = 8
)

// Finding is something wrong with a cluster.
type Finding struct {
	// Node is empty for the cluster as a whole.
	Node string `json:"node"`
	// Problem is false for what only costs speed or will matter later.
	Problem bool   `json:"problem"`
	Text    string `json:"text"`
}

// examination is what a node finds of its own network.
type examination struct {
	Buffers int
	Paths   []string
}

func (r *running) examine(peers []env.Peer) examination {
	faults := make([]error, len(peers))
	var all sync.WaitGroup
	for i, peer := range peers {
		all.Go(func() { faults[i] = transport.Diagnose(peer.Address) })
	}
	all.Wait()
	found := examination{Buffers: r.machine.Endpoint().Buffers()}
	for i, err := range faults {
		if err != nil {
			found.Paths = append(found.Paths, fmt.Sprintf("cannot reach %s: %v", peers[i].Name, err))
		}
	}
	return found
}

// checkup is a doctor's round.
type checkup struct {
	*operator
	findings []Finding
	answered []env.Peer
}

func (k *checkup) note(node string, problem bool, format string, args ...any) {
	k.findings = append(k.findings, Finding{node, problem, fmt.Sprintf(format, args...)})
}

// Doctor examines every node from here, has each examine its way to others, and asks the NameNode about the blocks.
func (c *Cluster) Doctor(ctx context.Context) ([]Finding, error) {
	_, own, err := ReadCredential(filepath.Join(c.Dir, CredentialFile))
	if err != nil {
		return nil, err
	}
	k := &checkup{findings: []Finding{}}
	k.expiry("", "the superuser's credential", own.Expires())
	err = c.operate(ctx, func(o *operator) error {
		k.operator = o
		if err := o.each(func(_ int, h host) { k.visit(h) }); err != nil {
			return err
		}
		k.blocks()
		return o.each(k.paths)
	})
	position := func(f Finding) int {
		return slices.IndexFunc(c.charter.Nodes, func(h host) bool { return h.Name == f.Node })
	}
	slices.SortStableFunc(k.findings, func(a, b Finding) int { return position(a) - position(b) })
	return k.findings, err
}

func (k *checkup) expiry(node, what string, when time.Time) {
	if left := time.Until(when); left < 0 {
		k.note(node, true, "%s expired on %s; run cluster renew", what, when.Format(time.DateOnly))
	} else if left < health.ExpiryWarning {
		k.note(node, left < health.ExpiryWarning/3, "%s expires on %s; run cluster renew", what, when.Format(time.DateOnly))
	}
}

func (k *checkup) visit(h host) {
	n, err := k.health(h)
	asked := time.Now()
	if err == nil {
		n, err = k.health(h) // now that there is a connection, its time is that of a round trip
	}
	if err != nil {
		if addresses := k.addresses(h); len(addresses) > 0 && !errors.Is(err, errDown) && !errors.Is(err, env.ErrRefused) {
			k.Compute(time.Second, func() {
				if cause := transport.Diagnose(addresses[0]); cause != nil {
					err = cause
				}
			})
		}
		k.note(h.Name, true, "does not answer: %v", err)
		return
	}
	k.answered = append(k.answered, env.Peer{Name: h.Name, Address: n.Address})
	k.judge(n, asked, time.Now())
}

// judge looks at what a node said of itself between two moments.
func (k *checkup) judge(n *health.Node, asked, answered time.Time) {
	if ahead := n.Now.Sub(answered); ahead > maxSkew {
		k.note(n.Name, true, "has clock skew: it is %v ahead of this host", ahead.Round(100*time.Millisecond))
	} else if behind := asked.Sub(n.Now); behind > maxSkew {
		k.note(n.Name, true, "has clock skew: it is %v behind this host", behind.Round(100*time.Millisecond))
	}
	k.expiry(n.Name, "its certificate", n.Expires)
	if err := n.Unready(); err != nil {
		k.note(n.Name, true, "is not ready: %v", err)
	}
	if n.Stale || n.Revision < k.charter.Revision {
		k.note(n.Name, false, "does not run by the latest description of the cluster; run cluster restart %s", n.Name)
	}
	if n.Exposed != "" {
		k.note(n.Name, false, "runs tasks as its own user, so only the superuser and trusted users may submit: %s", n.Exposed)
	}
	if n.DataNode != nil {
		for _, disk := range n.DataNode.Disks {
			if disk.Failed {
				k.note(n.Name, true, "cannot read its disk %s", disk.Name)
			} else if disk.Free < disk.Capacity/20 {
				k.note(n.Name, false, "has less than 5%% of its disk %s free", disk.Name)
			}
		}
	}
}

func (k *checkup) blocks() {
	if len(k.answered) == 0 {
		return
	}
	report, err := k.leaders.HDFS.Survey(&hdfs.ReportRequest{Blocks: true})
	switch {
	case err != nil:
		k.note("", true, "%v", err)
	case report.Missing > 0:
		k.note("", true, "%d blocks are missing; see fsck", report.Missing)
	case report.UnderReplicated > 0:
		k.note("", false, "%d blocks have too few replicas", report.UnderReplicated)
	}
	if report.SafeMode {
		k.note("", false, "the file system is in safe mode")
	}
}

// paths has a node try the masters, and the next few of the others that have answered.
func (k *checkup) paths(_ int, h host) {
	own := slices.IndexFunc(k.answered, func(p env.Peer) bool { return p.Name == h.Name })
	if own < 0 {
		return
	}
	var peers []env.Peer
	for i, peer := range slices.Concat(k.answered[own+1:], k.answered[:own]) {
		if i < neighbours || k.charter.find(peer.Name).has(node.NameNode) {
			peers = append(peers, peer)
		}
	}
	reply, err := callAgent(k.operator, h, examine, &document[[]env.Peer]{Value: peers})
	if err != nil {
		k.note(h.Name, true, "could not examine its network: %v", err)
		return
	}
	for _, fault := range reply.Value.Paths {
		k.note(h.Name, true, "%s", fault)
	}
	if size := reply.Value.Buffers; size < transport.WantedBuffer && size > 0 {
		k.note(h.Name, false, "has socket buffers capped at %s, which slows QUIC; set net.core.rmem_max and net.core.wmem_max to 7500000", config.FormatSize(int64(size)>>10<<10))
	}
}
