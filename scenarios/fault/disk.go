package fault

import (
	"path"
	"slices"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/sim"
)

func diskKinds() []Kind {
	return []Kind{
		{
			Name: "disk-errors", Help: "Fails disk calls with an I/O error; at 100% the disk is dead",
			Params: []param.Param{{Name: "share", Default: "100%", Check: param.Int("%", 1, 100), Help: "of the calls"}},
			Inject: impairs(func(p param.Values) sim.Impairment { return sim.Impairment{DiskErrorPercent: p.Int("share")} }),
		},
		{Name: "disk-full", Help: "Fails whatever needs more room", Inject: impairs(func(param.Values) sim.Impairment { return sim.Impairment{DiskFull: true} })},
		{Name: "disk-stall", Help: "Keeps every disk call waiting", Inject: impairs(func(param.Values) sim.Impairment { return sim.Impairment{DiskStalled: true} })},
		{Name: "wipe", Help: "Crashes the node, which comes back with an empty disk when the fault ends", Inject: func(s *Strike) func() {
			return s.each(func(node *sim.Node) (release func()) {
				s.Destroy(node, func() {
					release = s.HoldDown(node)
					node.Wipe()
					s.Struck()
				})
				return release
			})
		}},
		{
			Name: "bit-rot", Help: "Flips a bit in some of a running node's replicas, logs, snapshots and map outputs", Inject: rot,
			Params: []param.Param{{Name: "files", Default: "1", Check: param.Int("", 1, 1_000_000), Help: "how many files"}},
		},
	}
}

func rot(s *Strike) func() {
	for _, node := range s.Nodes {
		if !node.Up() {
			continue
		}
		s.Destroy(node, func() {
			files := rottable(node, ".")
			for range min(s.Params.Int("files"), len(files)) {
				i := s.Dice.IntN(len(files))
				if node.Rot(files[i], s.Dice) {
					s.Struck()
				}
				files = slices.Delete(files, i, i+1)
			}
		})
	}
	return nil
}

// rottable lists the files that hold data at rest. Of a DataNode's, those are the finished replicas.
func rottable(node *sim.Node, dir string) (names []string) {
	for _, file := range node.Files(dir) {
		switch name := path.Join(dir, file.Name); {
		case file.Directory:
			names = append(names, rottable(node, name)...)
		case file.Rotted: // a second flip could undo the first
		case dir != hdfs.DataNode && path.Dir(dir) != hdfs.DataNode || path.Ext(name) == ".final":
			names = append(names, name)
		}
	}
	return names
}
