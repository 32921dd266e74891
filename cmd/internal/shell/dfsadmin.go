package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/rpc"
)

func dfsadmin() Tool {
	none := new(int64(fs.NoQuota))
	return Tool{
		Name: "dfsadmin", Short: "Operate a cluster's file system, as hdfs dfsadmin does", failure: exitUsage, needsCluster: true,
		about:   "Operates the file system of the cluster that HOWDAH_CLUSTER names. Changes take the superuser.",
		Example: "  howdah dfsadmin -report\n  howdah dfsadmin -setSpaceQuota 10g /user/ann",
		commands: []command{
			{"-report", "-live -dead -decommissioning", "", 0, 0, "Describe the space, the blocks and the DataNodes", (*shell).report},
			{"-printTopology", "", "", 0, 0, "List the DataNodes by rack", (*shell).printTopology},
			{"-safemode", "", "enter|leave|get|wait|forceExit", 1, 1, "Make the file system read-only, or writable again", (*shell).safemode},
			{"-saveNamespace", "", "", 0, 0, "Have every NameNode take a snapshot and shorten its log", (*shell).saveNamespace},
			{"-decommission", "", "<datanode> ...", 1, many, "Have DataNodes' blocks copied elsewhere, so that they can be stopped", serving(hdfs.Service_DECOMMISSIONING)},
			{"-recommission", "", "<datanode> ...", 1, many, "Put DataNodes back into service", serving(hdfs.Service_IN_SERVICE)},
			{"-refreshNodes", "", "[<file>]", 0, 1, "Decommission just the DataNodes in the file, by default dfs.hosts.exclude", (*shell).refreshNodes},
			{"-setQuota", "", "<quota> <dir> ...", 2, many, "Limit the files and directories of trees", (*shell).setQuota},
			{"-clrQuota", "", "<dir> ...", 1, many, "Lift that limit", func(s *shell, dirs []string) { s.changeAll(dirs, fs.Change{NameQuota: none}) }},
			{"-setSpaceQuota", "", "<quota> <dir> ...", 2, many, "Limit the bytes of trees, with their replicas", (*shell).setSpaceQuota},
			{"-clrSpaceQuota", "", "<dir> ...", 1, many, "Lift that limit", func(s *shell, dirs []string) { s.changeAll(dirs, fs.Change{SpaceQuota: none}) }},
			{"-allowSnapshot", "", "<dir>", 1, 1, "Let a directory's owner take snapshots of it", allowing(true)},
			{"-disallowSnapshot", "", "<dir>", 1, 1, "Undo that, once it has none", allowing(false)},
			{"-recoverLease", "", "<file> ...", 1, many, "Take files from their writers and close them", (*shell).recoverLease},
		},
	}
}

func (s *shell) changeAll(operands []string, change fs.Change) {
	s.each(operands, func(m match) error { return m.system.Change(m.Path, change) })
}

func (s *shell) setQuota(operands []string) {
	quota, err := strconv.ParseInt(operands[0], 10, 64)
	if err != nil || quota < 1 {
		s.misuse("%q is not a valid value for a quota", operands[0])
	}
	s.changeAll(operands[1:], fs.Change{NameQuota: &quota})
}

func (s *shell) setSpaceQuota(operands []string) {
	quota, err := config.ParseSize(operands[0], 1)
	if err != nil {
		s.misuse("%v", err)
	}
	s.changeAll(operands[1:], fs.Change{SpaceQuota: &quota})
}

func (s *shell) recoverLease(operands []string) {
	s.eachOnCluster(operands, func(m match) error {
		err := s.HDFS.RecoverLease(m.Path)
		if err == nil {
			s.printf("recoverLease SUCCEEDED on %s\n", m.shown())
		}
		return err
	})
}

func (s *shell) safemode(operands []string) {
	action := strings.ToLower(operands[0])
	switch action {
	case "get", "wait":
	case "enter", "leave", "forceexit":
		if _, err := client.Everywhere(s.HDFS, hdfs.SetSafeMode, &hdfs.SafeModeRequest{Enter: action == "enter"}); s.check(err) {
			s.printSafeMode(action == "enter")
		}
		return
	default:
		s.misuse("Illegal argument %s", operands[0])
		return
	}
	for {
		report, err := s.HDFS.Survey(&hdfs.ReportRequest{})
		if on := report.SafeMode || report.Starting; err == nil && (!on || action == "get") {
			s.printSafeMode(on)
			return
		}
		if !s.check(cmp.Or(err, s.Env.Sleep(pollInterval))) {
			return
		}
	}
}

func (s *shell) printSafeMode(on bool) {
	s.printf("Safe mode is %s\n", map[bool]string{true: "ON", false: "OFF"}[on])
}

func (s *shell) saveNamespace([]string) {
	if _, err := client.Everywhere(s.HDFS, consensus.Checkpoint, &rpc.Empty{}); s.check(err) {
		s.printf("Save namespace successful\n")
	}
}

func serving(service hdfs.Service) func(*shell, []string) {
	return func(s *shell, nodes []string) {
		s.check(s.setService(&hdfs.ServiceRequest{Nodes: nodes, Service: service}))
	}
}

// setService takes nodes by their names, in any letter case, or by their addresses.
func (s *shell) setService(request *hdfs.ServiceRequest) error {
	report, err := s.HDFS.Report()
	if err != nil {
		return err
	}
	for i, name := range request.Nodes {
		for _, node := range report.Nodes {
			if strings.EqualFold(name, node.Host.Name) || name == node.Host.Address {
				request.Nodes[i] = node.Host.Name
			}
		}
	}
	return s.HDFS.SetService(request)
}

func (s *shell) refreshNodes(operands []string) {
	name := cmp.Or(append(operands, s.Settings.ExcludeFile)...)
	if name == "" {
		s.misuse("no file was given, and dfs.hosts.exclude is not set")
		return
	}
	file, err := fs.ReadFile(s.Local, name)
	if !s.check(err) {
		return
	}
	if file, err = config.Text(file); !s.check(fs.Error("read", name, err)) {
		return
	}
	request := &hdfs.ServiceRequest{Service: hdfs.Service_DECOMMISSIONING, Only: true}
	for line := range strings.Lines(string(file)) {
		line, _, _ = strings.Cut(line, "#")
		request.Nodes = append(request.Nodes, strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })...)
	}
	if s.check(s.setService(request)) {
		s.printf("Refresh nodes successful\n")
	}
}

func (s *shell) printTopology([]string) {
	report, err := s.HDFS.Report()
	s.check(err)
	racks := map[string]string{}
	for _, node := range report.Nodes {
		if !node.Dead {
			state := map[hdfs.Service]string{hdfs.Service_IN_SERVICE: "In Service", hdfs.Service_DECOMMISSIONING: "Decommission In Progress"}[node.Service]
			racks[node.Host.Rack] += fmt.Sprintf("   %s (%s) %s\n", node.Host.Address, node.Host.Name, cmp.Or(state, "Decommissioned"))
		}
	}
	for _, rack := range slices.Sorted(maps.Keys(racks)) {
		s.printf("Rack: %s\n%s\n", rack, racks[rack])
	}
}
