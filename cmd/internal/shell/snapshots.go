package shell

import (
	"cmp"
	"path"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
)

func (s *shell) createSnapshot(operands []string) {
	s.eachOnCluster(operands[:1], func(m match) error {
		made, err := s.HDFS.CreateSnapshot(m.Path, cmp.Or(operands[1:]...))
		if err == nil {
			s.printf("Created snapshot %s\n", made)
		}
		return err
	})
}

func (s *shell) deleteSnapshot(operands []string) {
	s.eachOnCluster(operands[:1], func(m match) error {
		err := s.HDFS.DeleteSnapshot(m.Path, operands[1])
		if err == nil {
			s.printf("Deleted snapshot %s under %s\n", operands[1], s.lexical(m.location))
		}
		return err
	})
}

func (s *shell) renameSnapshot(operands []string) {
	s.eachOnCluster(operands[:1], func(m match) error {
		err := s.HDFS.RenameSnapshot(m.Path, operands[1], operands[2])
		if err == nil {
			s.printf("Renamed snapshot %s to %s under %s\n", operands[1], operands[2], s.lexical(m.location))
		}
		return err
	})
}

func allowing(allow bool) func(*shell, []string) {
	return func(s *shell, operands []string) {
		s.eachOnCluster(operands, func(m match) error {
			err := s.HDFS.AllowSnapshots(m.Path, allow)
			if err == nil {
				s.printf("%s snapshot on %s succeeded\n", map[bool]string{true: "Allowing", false: "Disallowing"}[allow], m.shown())
			}
			return err
		})
	}
}

func snapshotDiff() Tool {
	return Tool{
		Name: "snapshotDiff", Short: "List what has changed between two snapshots", failure: exitFailed, needsCluster: true,
		about: "Goes through two snapshots of a directory, as hdfs snapshotDiff does.", Example: "  howdah snapshotDiff /logs monday .",
		commands: []command{{"", "", "<dir> <from> <to>", 3, 3, "Mark what is made (+), deleted (-), modified (M) or renamed (R); . is the directory as it is", (*shell).compareSnapshots}},
	}
}

func (s *shell) compareSnapshots(operands []string) {
	s.eachOnCluster(operands[:1], func(m match) error {
		differences, err := s.HDFS.CompareSnapshots(m.Path, operands[1], operands[2])
		if err != nil {
			return err
		}
		named := func(name string) string {
			if name == "." {
				return "current directory"
			}
			return "snapshot " + path.Base(name)
		}
		s.printf("Difference between %s and %s under directory %s:\n", named(operands[1]), named(operands[2]), s.lexical(m.location))
		for _, d := range differences {
			if s.printf("%s\t%s", d.Kind, strings.TrimSuffix("./"+d.Path, "/")); d.Target != "" {
				s.printf(" -> ./%s", d.Target)
			}
			s.printf("\n")
		}
		s.printf("\n")
		return nil
	})
}

func lsSnapshottableDir() Tool {
	return Tool{
		Name: "lsSnapshottableDir", Short: "List the directories that allow snapshots", failure: exitFailed, needsCluster: true,
		about: "Lists those that you own, or for a superuser all.", Example: "  howdah lsSnapshottableDir",
		commands: []command{{"", "", "", 0, 0, "Print each as -ls does, with how many snapshots it has and may have", (*shell).listSnapshottables}},
	}
}

func (s *shell) listSnapshottables([]string) {
	found, err := s.HDFS.Snapshottables()
	s.check(err)
	for i, dir := range found.Directories {
		info := client.Info(dir.Name, dir)
		s.printf("%s 0 %s %s 0 %s %d %d %s\n", fs.ModeString(info.Mode), dir.Owner, dir.Group, info.Modified.Local().Format("2006-01-02 15:04"), found.Snapshots[i], hdfs.MaxSnapshots, dir.Name)
	}
}
