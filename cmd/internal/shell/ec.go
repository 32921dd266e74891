package shell

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/placement"
	"github.com/howdah/howdah/core/topology"
)

// How many files are converted in parallel, and how many if all are small.
const conversionsAtOnce, smallConversionsAtOnce = 8, 64

func ec() Tool {
	return Tool{
		Name: "ec", Short: "Store directories with erasure coding, as hdfs ec does", failure: exitFailed, needsCluster: true,
		about:   "Sets the policy by which new files under a directory are stored, and converts old ones.",
		Example: "  howdah ec -setPolicy -path /cold -policy RS-6-3-1024k\n  howdah ec -convert -path /cold",
		commands: []command{
			{"-listPolicies", "", "", 0, 0, "List the policies", (*shell).listPolicies},
			{"-getPolicy", "-path=PATH", "", 0, 0, "Print a file's policy, or the one that holds in a directory", atPath((*shell).getPolicy)},
			{"-setPolicy", "-path=PATH -policy=POLICY -replicate", "", 0, 0, "Set a directory's policy, by default " + hdfs.DefaultCoding.String(), atPath((*shell).setPolicy)},
			{"-unsetPolicy", "-path=PATH", "", 0, 0, "Leave it to the directories above", atPath((*shell).unsetPolicy)},
			{"-convert", "-path=PATH", "", 0, 0, "Store a file, or each in a tree, afresh under its directory's policy", atPath((*shell).convert)},
			{"-enablePolicy", "-policy=POLICY", "", 0, 0, "Do nothing, since every policy is enabled", (*shell).enablePolicy},
			{"-verifyClusterSetup", "-policy=POLICY", "[<policy> ...]", 0, many, "Say how many DataNodes and racks a policy can lose in this cluster", (*shell).verifySetup},
		},
	}
}

func atPath(run func(*shell, match) error) func(*shell, []string) {
	return func(s *shell, _ []string) {
		if !s.has("-path") {
			s.misuse("-path is missing")
			return
		}
		s.eachOnCluster([]string{s.flags["-path"]}, func(m match) error { return run(s, m) })
	}
}

func (s *shell) listPolicies([]string) {
	s.printf("Erasure Coding Policies:\n")
	for _, c := range hdfs.Codings() {
		s.printf("ErasureCodingPolicy=[Name=%v, Schema=[ECSchema=[Codec=%s, numDataUnits=%d, numParityUnits=%d]], CellSize=%d], State=ENABLED\n",
			c, strings.ToLower(c.Codec()), c.Data(), c.Parity(), c.Cell())
	}
}

func (s *shell) enablePolicy([]string) {
	if policy, err := hdfs.ParseCoding(s.flags["-policy"]); s.check(err) {
		s.printf("Erasure coding policy %v is enabled\n", policy)
	}
}

func (s *shell) getPolicy(m match) error {
	policy, err := s.HDFS.Coding(m.Path)
	if err == nil {
		s.printf("%s\n", cmp.Or(policy.String(), "The erasure coding policy of "+m.shown()+" is unspecified"))
	}
	return err
}

func (s *shell) setPolicy(m match) error {
	name := cmp.Or(s.flags["-policy"], hdfs.DefaultCoding.String())
	if s.has("-replicate") && s.has("-policy") {
		return errors.New("-replicate and -policy cannot be used together")
	} else if s.has("-replicate") {
		name = fs.NoCoding
	}
	policy, err := hdfs.ParseCoding(name)
	if err == nil {
		err = s.HDFS.SetCoding(m.Path, policy)
	}
	if err != nil {
		return err
	}
	if s.printf("Set %v erasure coding policy on %s\n", policy, m.shown()); policy.Stripes() {
		if verdict, full, err := s.tolerance(policy); err == nil && !full {
			s.warn("Warning: %s", verdict)
		}
	}
	return s.mentionOldFiles(m)
}

func (s *shell) unsetPolicy(m match) error {
	if err := s.HDFS.SetCoding(m.Path, 0); err != nil {
		return err
	}
	s.printf("Unset erasure coding policy from %s\n", m.shown())
	return s.mentionOldFiles(m)
}

func (s *shell) mentionOldFiles(m match) error {
	dir, err := s.HDFS.Status(m.Path)
	if dir.Children > 0 {
		s.warn("The files that are there stay as they are, until: howdah ec -convert -path %s", m.shown())
	}
	return err
}

// tolerance places a group on the DataNodes in service, and says what that can lose.
func (s *shell) tolerance(policy hdfs.Coding) (verdict string, full bool, err error) {
	report, err := s.HDFS.Report()
	var places []topology.Place
	for _, n := range report.Nodes {
		if n.Service == hdfs.Service_IN_SERVICE {
			places = append(places, n.Host.Place())
		}
	}
	if len(places) < policy.FewestNodes() {
		return fmt.Sprintf("%v needs %d DataNodes and %d are in service, so new files are replicated", policy, policy.FewestNodes(), len(places)), false, err
	}
	request, byNode, byRack := placement.Request{Nodes: placement.NewNodes(places), Rand: s.Env.Rand}, map[string]int{}, map[string]int{}
	for range policy.Shards() {
		place, _ := request.Spread() // there are nodes
		request.Have = append(request.Have, place)
		byNode[place.Node]++
		byRack[string(place.Rack)]++
	}
	canLose := func(shards map[string]int) (units int) {
		left := policy.Parity()
		for _, n := range slices.Backward(slices.Sorted(maps.Values(shards))) {
			if left -= n; left >= 0 {
				units++
			}
		}
		return units
	}
	nodes, racks := canLose(byNode), canLose(byRack)
	return fmt.Sprintf("%v can lose any %d of the %d DataNodes, or any %d of the %d racks", policy, nodes, len(places), racks, topology.CountRacks(places)),
		nodes == policy.Parity() && (racks > 0 || len(byRack) == 1), nil
}

func (s *shell) verifySetup(more []string) {
	for _, name := range append([]string{cmp.Or(s.flags["-policy"], hdfs.DefaultCoding.String())}, more...) {
		policy, err := hdfs.ParseCoding(name)
		if !s.check(err) || !policy.Stripes() {
			continue
		}
		if verdict, full, err := s.tolerance(policy); s.check(err) {
			if s.printf("%s\n", verdict); !full {
				s.code = exitFailed
			}
		}
	}
}

func (s *shell) convert(m match) error {
	top := s.HDFS.Abs(m.Path)
	if m.IsDir() {
		return s.convertTree(top)
	}
	m.Path = top
	return s.convertFiles(path.Dir(top), []fs.Info{m.Info})
}

// convertTree goes on past a file that fails.
func (s *shell) convertTree(dir string) error {
	entries, err := s.HDFS.List(dir)
	var files []fs.Info
	for _, entry := range entries {
		if entry.IsDir() && !s.stopped {
			s.check(s.convertTree(entry.Path))
		} else if !strings.HasSuffix(entry.Path, fs.StagingSuffix) {
			files = append(files, entry)
		}
	}
	if err != nil || len(files) == 0 || s.stopped {
		return err
	}
	return s.convertFiles(dir, files)
}

func (s *shell) convertFiles(dir string, files []fs.Info) error {
	policy, err := s.HDFS.Coding(dir)
	if err != nil {
		return err
	}
	width := smallConversionsAtOnce
	if slices.ContainsFunc(files, func(file fs.Info) bool { return !small(file) }) {
		width = conversionsAtOnce
	}
	return s.Env.Parallel("convert", len(files), width, func(i int) error {
		converted, err := s.HDFS.Convert(files[i].Path, policy)
		if converted {
			s.printf("Converted %s to %v\n", files[i].Path, cmp.Or(policy, hdfs.Replicated))
		} else if fs.Fatal(err) {
			return err
		}
		s.check(err)
		return nil
	})
}
