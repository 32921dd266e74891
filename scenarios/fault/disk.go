package fault

import (
	"path"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/sim"
)

const paramDisk = "disk"

func diskKinds() []Kind {
	disk := param.Param{Name: paramDisk, Check: param.Int("", 1, 256), Help: "only this one of a DataNode's disks, counted from 1"}
	return []Kind{
		{
			Name: "disk-errors", Help: "Fails disk calls with an I/O error; at 100% the disk is dead",
			Params: []param.Param{{Name: "share", Default: "100%", Check: param.Int("%", 1, 100), Help: "of the calls"}, disk},
			Inject: impairsDisk(func(p param.Values) sim.Impairment { return sim.Impairment{DiskErrorPercent: p.Int("share")} }),
		},
		{
			Name: "disk-full", Help: "Fails whatever needs more room", Params: []param.Param{disk},
			Inject: impairsDisk(func(param.Values) sim.Impairment { return sim.Impairment{DiskFull: true} }),
		},
		{
			Name: "disk-stall", Help: "Keeps every disk call waiting", Params: []param.Param{disk},
			Inject: impairsDisk(func(param.Values) sim.Impairment { return sim.Impairment{DiskStalled: true} }),
		},
		{Name: "wipe", Help: "Crashes the node, which comes back with an empty disk when the fault ends", Params: []param.Param{disk}, Inject: wipe},
		{
			Name: "bit-rot", Help: "Flips a bit in some of a running node's replicas, logs, snapshots and map outputs", Inject: rot,
			Params: []param.Param{{Name: "files", Default: "1", Check: param.Int("", 1, 1_000_000), Help: "how many of those"}},
		},
	}
}

// folder returns the directory that the fault is confined to, or nothing.
func (s *Strike) folder(node *sim.Node) string {
	if s.Params[paramDisk] == "" {
		return ""
	}
	return s.Folder(node, s.Params.Int(paramDisk))
}

func impairsDisk(by func(param.Values) sim.Impairment) func(*Strike) func() {
	return func(s *Strike) func() {
		s.InForce()
		return s.each(func(node *sim.Node) func() {
			impairment := by(s.Params)
			impairment.Folder = s.folder(node)
			return node.Impair(impairment, s.Struck)
		})
	}
}

func wipe(s *Strike) func() {
	return s.each(func(node *sim.Node) (release func()) {
		s.Destroy(node, func() {
			if release = s.HoldDown(node); s.folder(node) == "" {
				node.Wipe()
			} else {
				node.WipeFolder(s.folder(node))
			}
			s.Struck()
		})
		return release
	})
}

func rot(s *Strike) func() {
	for _, node := range s.Nodes {
		if !node.Up() {
			continue
		}
		s.Destroy(node, func() {
			victims := s.Replicas(node)
			for _, name := range rottable(node, ".") {
				victims = append(victims, []Stretch{{File: name}})
			}
			for range min(s.Params.Int("files"), len(victims)) {
				i := s.Dice.IntN(len(victims))
				part := victims[i][s.Dice.IntN(len(victims[i]))]
				if part.Length == 0 && node.Rot(part.File, s.Dice) || node.RotWithin(part.File, part.Offset, part.Length, s.Dice) {
					s.Struck()
				}
				victims = slices.Delete(victims, i, i+1)
			}
		})
	}
	return nil
}

// rottable lists the files that hold data at rest, other than a DataNode's.
func rottable(node *sim.Node, dir string) (names []string) {
	for _, file := range node.Files(dir) {
		switch name := path.Join(dir, file.Name); {
		case name == hdfs.DataNode:
		case file.Directory:
			names = append(names, rottable(node, name)...)
		case len(file.Rots) == 0: // a second flip could undo the first
			names = append(names, name)
		}
	}
	return names
}
