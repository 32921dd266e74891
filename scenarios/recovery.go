package scenarios

import (
	"slices"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
)

// recovery follows the blocks that faults have left short of replicas. It looks only at those whose
// replicas have changed, so it can afford to look often in a large run.
type recovery struct {
	// short has when each began to lack a good replica on a reachable node.
	short       map[hdfs.BlockID]time.Duration
	unavailable int
	// It last looked at looked. A replica was last finished, or a fault last ended, at changed.
	looked, changed time.Duration

	longest         time.Duration
	mostUnavailable int
	blockSeconds    float64
}

// beginRecovery is called before each fault.
func (r *run) beginRecovery() {
	if c, v := r.cluster, &r.recovery; c.touched == nil {
		r.measureStorage(c.disks())
		c.touched, v.short, v.looked = map[hdfs.BlockID]bool{}, map[hdfs.BlockID]time.Duration{}, r.Elapsed()
	}
}

// measureStorage compares what the disks hold with what the files do.
func (r *run) measureStorage(disks checker.Disks) {
	var stored, used int64
	checker.Finished(r.observer.Namespace, func(file hdfs.FileView, block hdfs.BlockView) {
		if !file.Kept {
			used += block.Length
			for _, piece := range checker.Shards(block) {
				stored += piece.Length * int64(good(disks, piece))
			}
		}
	})
	if used > 0 {
		r.measured[metricStored] = float64(stored) / float64(used)
	}
}

func (r *run) watchRecovery() {
	c, v, now := r.cluster, &r.recovery, r.Elapsed()
	v.blockSeconds += float64(v.unavailable) * (now - v.looked).Seconds()
	disks, masters, ended := c.disks(), make([]*member, len(c.pools)), now
	for _, pool := range c.pools {
		masters[pool] = c.foremost(node.NameNodeOf(pool))
	}
	if v.changed > v.looked {
		ended = v.changed
	}
	if v.looked = now; slices.Contains(masters, nil) {
		return
	}
	for id := range c.touched {
		if _, known := v.short[id]; !known {
			v.short[id] = now
		}
	}
	c.touched, v.unavailable = map[hdfs.BlockID]bool{}, 0
	for id, since := range v.short {
		master := masters[id.Pool()]
		block, replication := master.inside.block(id)
		switch {
		case !slices.ContainsFunc(checker.Shards(block), func(piece hdfs.BlockView) bool { return good(disks, piece) < min(replication, len(c.workers)) }):
			v.longest = max(v.longest, ended-since)
			delete(v.short, id)
		case !disks.Holds(block):
			if delete(v.short, id); c.ledger.Excuses(block) && master.view(node.NameNodeOf(id.Pool())).Applied >= c.frontier[id.Pool()] {
				r.lost[id] = block.Length
			}
		case !disks.Serves(block):
			v.unavailable++
		}
	}
	v.mostUnavailable = max(v.mostUnavailable, v.unavailable)
}

func good(disks checker.Disks, block hdfs.BlockView) (n int) {
	for _, replica := range disks[block.ID] {
		if serves(replica, block) {
			n++
		}
	}
	return n
}

func serves(r checker.Replica, block hdfs.BlockView) bool {
	return r.Reachable && r.State == hdfs.ReplicaState_FINAL && !r.Rotted && r.Stamp == block.Stamp
}

// longestRepair counts the blocks that are still short, too.
func (v *recovery) longestRepair() time.Duration {
	longest := v.longest
	for _, since := range v.short {
		longest = max(longest, v.looked-since)
	}
	return longest
}
