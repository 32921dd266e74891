package scenarios

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/datanode"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/core/yarn/nodemanager"
	realcluster "github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/health"
	"github.com/howdah/howdah/sim"
)

// All of these are in real time.
const (
	pollEvery, pollTimeout = 100 * time.Millisecond, time.Second
	sampleEvery            = time.Minute
	// restFor is how long a file must have been left alone for its time to vouch for its bytes.
	restFor = 20 * time.Millisecond
	// releaseWithin is how long nodes have to let go of what the last clients and tasks used.
	releaseWithin = 10 * time.Second
)

// What a node may hold at the end beyond what it did when the workloads began. Each daemon keeps a pool of goroutines.
const (
	spareDescriptors = 24
	spareGoroutines  = 512
	spareHeap        = 64 << 20
)

// Sample is what a node's process held at one time.
type Sample struct {
	Node    string  `json:"node"`
	Seconds float64 `json:"seconds"`
	health.Process
}

// diskCopy is a worker's replicas and the names of its applications, as they were once.
type diskCopy struct {
	version  uint64
	dirs     map[string][]sim.FileInfo
	contents map[string][]byte
}

// realInside shows the checks what was last seen of a node. The namespace and the disks are of one moment.
type realInside struct {
	stage  *realStage
	member *member
	node   *realNode
}

func (r realInside) view(role node.Role) consensus.View {
	if r.node.seen == nil || !r.member.Up() {
		return consensus.View{}
	}
	return r.node.seen.Groups[role]
}

func (r realInside) digest(role node.Role) uint64    { return r.node.seen.Digests[role] }
func (r realInside) live(pool hdfs.Pool) []string    { return r.node.seen.Live[pool] }
func (r realInside) jobs() []*wire.JobStatus         { return r.node.seen.Jobs }
func (r realInside) Files(dir string) []sim.FileInfo { return r.node.disk.dirs[dir] }
func (r realInside) DiskVersion() uint64             { return r.node.disk.version }

func (r realInside) FolderVersion(string) uint64 { return r.DiskVersion() }

func (r realInside) namespace(pool hdfs.Pool) (uint64, func() hdfs.NamespaceView) {
	steady := r.stage.steady[pool]
	return steady.applied, func() hdfs.NamespaceView { return steady.NamespaceView }
}

func (r realInside) block(id hdfs.BlockID) (found hdfs.BlockView, replication int) {
	checker.Finished(r.stage.steady[id.Pool()].NamespaceView, func(file hdfs.FileView, block hdfs.BlockView) {
		if block.ID == id && id.IsGroup() {
			found, replication = block, 1
		} else if block.ID == id {
			found, replication = block, file.Replication
		}
	})
	return found, replication
}

func (r realInside) holders(id hdfs.BlockID) (whole, damaged []string) {
	if r.node.seen == nil {
		return nil, nil
	}
	return r.node.seen.Holders[id][0], r.node.seen.Holders[id][1]
}

func (r realInside) Peek(name string, offset, length int64) env.Payload {
	contents := r.node.disk.contents[name]
	size := int64(len(contents))
	return env.Bytes(contents[min(offset, size):min(offset+length, size)])
}

// keepLooking takes the disks as of one moment with the namespace if that is the same before and after they are read.
func (s *realStage) keepLooking() {
	inspector, sampled := s.cluster.Inspector(s.env), -env.Forever/2
	for before := s.poll(inspector); s.env.Sleep(max(s.scaled(pollEvery), lookEvery/4)) == nil; {
		disks, steady := s.readDisks()
		after := s.poll(inspector)
		if steady && after != nil && slices.EqualFunc(before, after, func(a, b namespaceAt) bool { return a.applied == b.applied }) {
			copy(s.steady[:], after)
			for i, m := range s.run.cluster.workers {
				s.nodes[m.Node].disk = disks[i]
			}
		}
		if before = after; s.run.begun && s.Now()-sampled >= s.scaled(sampleEvery) {
			sampled = s.Now()
			s.run.result.Real.Samples = append(s.run.result.Real.Samples, s.sample(inspector)...)
		}
	}
}

// ask inspects those of some nodes that run, and reports whether all of them answered. Blocks.
func (s *realStage) ask(inspector realcluster.Inspector, members []*member, collect bool, told func(*member, *realcluster.Insides)) (all bool) {
	all = true
	_ = s.env.Parallel("inspect", len(members), len(members), func(i int) error { // each counts for itself
		m, host := members[i], s.nodes[members[i].Node]
		if life := host.life; life != 0 && !host.paused {
			insides, err := inspector.Inspect(m.Name(), collect, s.scaled(pollTimeout))
			if all = all && err == nil; err == nil && host.life == life {
				told(m, insides)
			}
		}
		return nil
	})
	return all
}

// poll returns what the leading NameNodes have, by pool, if no other can be further on. Blocks.
func (s *realStage) poll(inspector realcluster.Inspector) []namespaceAt {
	c := s.run.cluster
	leaders, terms, foremost := make([]namespaceAt, len(c.pools)), make([]uint64, len(c.pools)), make([]uint64, len(c.pools))
	all := s.ask(inspector, c.masters, false, func(m *member, now *realcluster.Insides) {
		host := s.nodes[m.Node]
		was := host.seen
		host.seen = now
		for role, view := range now.Groups {
			pool, isNameNode := role.Pool()
			if view.Leads && (was == nil || !was.Groups[role].Leads || was.Groups[role].Term != view.Term) {
				s.run.hit(m.Node, map[bool]string{true: probe.NameNodeElected, false: probe.JobTrackerElected}[isNameNode])
			}
			if !isNameNode {
				continue
			}
			if foremost[pool] = max(foremost[pool], view.Applied); view.Leads && view.Term > terms[pool] {
				leaders[pool], terms[pool] = namespaceAt{now.Namespaces[pool], view.Applied}, view.Term
			}
		}
	})
	if !all || slices.ContainsFunc(c.pools, func(pool hdfs.Pool) bool { return terms[pool] == 0 || leaders[pool].applied < foremost[pool] }) {
		return nil
	}
	return leaders
}

// readDisks reports whether nothing changed from shortly before it began until it ended. Blocks.
func (s *realStage) readDisks() (disks []diskCopy, steady bool) {
	c, apps := s.run.cluster, yarn.TaskTracker+"/"+nodemanager.AppsDir
	var dirs []string
	for disk := range c.settings.Disks {
		dirs = append(dirs, c.Folder(c.workers[0].Node, disk+1)+"/"+datanode.BlocksDir)
	}
	for _, m := range c.workers {
		disks = append(disks, s.nodes[m.Node].disk)
	}
	s.domain.Outside(func() {
		rested := uint64(time.Now().Add(-restFor).UnixNano())
		for i, m := range c.workers {
			if disks[i], steady = disks[i].read(s.cluster.NodeDir(m.Name()), dirs, rested); !steady {
				return
			}
		}
		for i, m := range c.workers {
			root := s.cluster.NodeDir(m.Name())
			steady = steady && maps.EqualFunc(list(root, dirs), disks[i].dirs, sameFiles)
			disks[i].dirs[apps] = list(root, []string{apps})[apps]
		}
	})
	return disks, steady
}

func sameFile(a, b sim.FileInfo) bool {
	return a.Name == b.Name && a.Size == b.Size && a.Version == b.Version
}
func sameFiles(a, b []sim.FileInfo) bool { return slices.EqualFunc(a, b, sameFile) }

// list takes a file's time for its version. A directory or a file that cannot be read is left out.
func list(root string, dirs []string) map[string][]sim.FileInfo {
	listed := map[string][]sim.FileInfo{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(filepath.Join(root, dir))
		listed[dir] = nil
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				listed[dir] = append(listed[dir], sim.FileInfo{Name: info.Name(), Directory: info.IsDir(), Size: info.Size(), Version: uint64(info.ModTime().UnixNano())})
			}
		}
	}
	return listed
}

// read returns a later copy, unless a file has been changed since a time.
func (d diskCopy) read(root string, dirs []string, rested uint64) (later diskCopy, ok bool) {
	later = diskCopy{d.version, list(root, dirs), map[string][]byte{}}
	for _, dir := range dirs {
		if !sameFiles(later.dirs[dir], d.dirs[dir]) {
			later.version = d.version + 1
		}
		known := map[string]sim.FileInfo{}
		for _, file := range d.dirs[dir] {
			known[file.Name] = file
		}
		for _, file := range later.dirs[dir] {
			name := dir + "/" + file.Name
			contents, err := d.contents[name], error(nil)
			if !sameFile(known[file.Name], file) && file.Version <= rested {
				contents, err = os.ReadFile(filepath.Join(root, name))
			}
			if later.contents[name] = contents; err != nil || file.Version > rested {
				return d, false
			}
		}
	}
	return later, true
}

func (s *realStage) sample(inspector realcluster.Inspector) (samples []Sample) {
	s.ask(inspector, s.run.cluster.members, true, func(m *member, insides *realcluster.Insides) {
		samples = append(samples, Sample{m.Name(), s.run.Elapsed().Round(time.Second).Seconds(), insides.Health.Process})
	})
	return samples
}

// checkLeaks compares what each node holds with its first sample. Blocks.
func (s *realStage) checkLeaks() (err error) {
	inspector, facts := s.cluster.Inspector(s.env), s.run.result.Real
	for deadline := s.Now() + s.scaled(releaseWithin); ; {
		last := s.sample(inspector)
		if err = s.leak(facts.Samples, last); err == nil || s.Now() > deadline {
			facts.Samples = append(facts.Samples, last...)
			return err
		} else if s.env.Sleep(s.scaled(pollEvery)) != nil {
			return errStopped
		}
	}
}

func (s *realStage) leak(earlier, last []Sample) error {
	for _, now := range last {
		first := now
		if i := slices.IndexFunc(earlier, func(sample Sample) bool { return sample.Node == now.Node }); i >= 0 {
			first = earlier[i]
		}
		for _, held := range []struct {
			what        string
			count, most int
		}{
			{"processes", len(s.nodes[s.run.world.Node(now.Node)].connections), 1}, // with those that an earlier life left
			{"children", now.Descendants, 1},                                       // the one that removes its cgroups
			{"descriptors", now.Descriptors, first.Descriptors + spareDescriptors},
			{"goroutines", now.Goroutines, first.Goroutines + spareGoroutines},
			{"bytes of heap", int(now.Heap), int(first.Heap) + spareHeap},
		} {
			if held.count > held.most {
				return checker.Violated(CheckLeak, "%s has %d %s at the end, and should have at most %d", now.Node, held.count, held.what, held.most)
			}
		}
	}
	return nil
}
