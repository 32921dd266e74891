package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/bulk"
)

func distcp() Tool {
	return Tool{
		Name: "distcp", Short: "Copy trees between file systems, as a job", failure: exitFailed,
		about: "Copies with many maps, and reads each copy back. A file that is there already is skipped, unless -update finds that it differs or -overwrite is given.\n" +
			"With either of those a directory's entries go straight into the target, so -update also resumes. If one side is file://, the job runs on this host.",
		Example: "  howdah distcp /logs s3a://backup/logs\n  howdah distcp -update -delete /logs s3a://backup/logs",
		commands: []command{{
			"", "-update -overwrite -delete -skipcrccheck -p[rbugpt] -m=MAPS -f=LIST", "<src> ... <dst>", 1, many,
			"-delete removes what the sources lack; -p keeps replication, block size, user, group, permissions and times; -f names the sources in a file", (*shell).distcp,
		}},
	}
}

func archive() Tool {
	return Tool{
		Name: "archive", Short: "Pack small files into one of Hadoop's archives", failure: exitFailed,
		about:    "Makes DST/NAME.har of the sources, which are relative to the parent and stay as they are. har:// reads it in place.",
		Example:  "  howdah archive -archiveName 2026.har -p /logs 2026 /archives\n  howdah dfs -ls -R har:///archives/2026.har",
		commands: []command{{"", "-archiveName=NAME.har -p=PARENT -r=REPLICATION", "[<src> ...] <dst>", 1, many, "Without sources, all of the parent is packed", (*shell).archive}},
	}
}

// routes returns some typed paths in full, and a runner whose tasks can reach them all.
func (s *shell) routes(typed []string) (paths []string, runner mapreduce.Runner, err error) {
	runner = s.Runner
	for _, name := range typed {
		at, err := locate(s.Client, name, s.usual)
		switch {
		case err != nil:
			return nil, nil, err
		case at.system == s.Local:
			at.routed = "file:" + s.absolute(at)
		case s.clustered(at):
			at.routed = "hdfs:" + s.lexical(at)
		case outside.Scheme(at.routed) == "har" && s.HDFS != nil && outside.Scheme(outside.Holder(at.routed)) == "":
			at.routed = "har:/hdfs:" + at.path
		}
		if paths = append(paths, at.routed); outside.Scheme(outside.Holder(at.routed)) == "file" {
			runner = s.Here()
		}
	}
	return paths, runner, nil
}

func (s *shell) sourcesIn(list string) (sources []string, err error) {
	at, err := locate(s.Client, list, s.usual)
	if err != nil {
		return nil, err
	}
	text, err := fs.ReadFile(at.system, at.path)
	if err == nil {
		text, err = config.Text(text)
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			sources = append(sources, line)
		}
	}
	return sources, err
}

func (s *shell) distcp(operands []string) {
	if s.has("-f") {
		listed, err := s.sourcesIn(s.flags["-f"])
		if operands = append(listed, operands...); !s.check(err) {
			return
		}
	}
	maps, err := strconv.Atoi(cmp.Or(s.flags["-m"], "0"))
	if len(operands) < 2 || err != nil || maps < 0 {
		s.misuse("it takes a source and a target, and after -m a number")
		return
	}
	paths, runner, err := s.routes(operands)
	if !s.check(err) {
		return
	}
	m := &monitor{to: s.problems}
	c := bulk.Copy{
		Sources: paths[:len(paths)-1], Target: paths[len(paths)-1], Delete: s.has("-delete"), Maps: maps, Progress: m.changed,
		Manner: bulk.Manner{Update: s.has("-update"), Overwrite: s.has("-overwrite"), Trusting: s.has("-skipcrccheck")},
	}
	if s.has("-p") {
		c.Keep = cmp.Or(s.flags["-p"], "rbugpt")
	}
	if s.Settings.TrashInterval > 0 && outside.Scheme(c.Target) == "hdfs" {
		c.Discard = func(name string) error {
			name = strings.TrimPrefix(name, "hdfs:")
			_, err := s.HDFS.Trash(name).Put(name, time.Now())
			return err
		}
	}
	result, err := c.Run(runner)
	if s.check(err) && result.ID != "" {
		m.ended(result.Status, "")
	}
	if result.Deleted > 0 {
		m.log("INFO", "mapred.CopyCommitter", "Deleted from target: %d files and directories", result.Deleted)
	}
}

func (s *shell) archive(operands []string) {
	name := s.flags["-archiveName"]
	if !s.has("-p") || name == "" || strings.Contains(name, "/") {
		s.misuse("it needs -archiveName with a name, and -p with the parent of the sources")
		return
	}
	paths, runner, err := s.routes([]string{s.flags["-p"], operands[len(operands)-1]})
	if !s.check(err) {
		return
	}
	m := &monitor{to: s.problems}
	a := bulk.Archive{Parent: paths[0], Sources: operands[:len(operands)-1], Target: path.Join(paths[1], name), Progress: m.changed}
	if s.has("-r") {
		a.Settings = []string{"dfs.replication=" + s.flags["-r"]}
	}
	if ran, err := a.Run(runner); s.check(err) {
		m.ended(ran, "")
	}
}
