package cmd

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/cmd/internal/shell"
	"github.com/howdah/howdah/core/config"
)

// hadoopVersion is the release whose commands Howdah follows.
const hadoopVersion = "3.4.2"

// hadoopNames returns Hadoop's programs, and for each of their commands the tool that does it.
func hadoopNames() map[string]map[string]string {
	const yarn = "yarn"
	return map[string]map[string]string{
		"hadoop": {
			"fs": "dfs", "dfs": "dfs", "dfsadmin": "dfsadmin", "fsck": "fsck", "balancer": "balancer", "job": "job", "jar": "streaming",
			"distcp": "distcp", "archive": "archive",
		},
		"hdfs": {
			"dfs": "dfs", "dfsadmin": "dfsadmin", "fsck": "fsck", "balancer": "balancer", "getconf": "getconf", "ec": "ec",
			"snapshotDiff": "snapshotDiff", "lsSnapshottableDir": "lsSnapshottableDir",
		},
		"mapred": {"streaming": "streaming", "job": "job", "distcp": "distcp", "archive": "archive"},
		yarn:     {"application": yarn, "app": yarn, "logs": yarn, "node": yarn, "queue": yarn, "rmadmin": yarn, "jar": "streaming"},
	}
}

// hadoopProgram is the binary under one of Hadoop's names.
func hadoopProgram(name string, tools map[string]string) *cobra.Command {
	commands := append(slices.Sorted(maps.Keys(tools)), "version")
	return &cobra.Command{Use: name, DisableFlagParsing: true, Args: cobra.ArbitraryArgs, SilenceErrors: true, SilenceUsage: true, RunE: func(c *cobra.Command, args []string) error {
		dir := os.Getenv("HADOOP_CONF_DIR")
		for ; len(args) > 1 && (args[0] == "--config" || args[0] == "--loglevel"); args = args[2:] {
			if args[0] == "--config" {
				dir = args[1]
			}
		}
		switch usage := fmt.Sprintf("usage: %s [--config DIR] %s ...", name, strings.Join(commands, "|")); {
		case len(args) == 0:
			return failed(errors.New(usage))
		case slices.Contains([]string{"-h", "-help", "--help", "help"}, args[0]):
			fmt.Fprintln(c.OutOrStdout(), usage)
			return nil
		case args[0] == "version":
			fmt.Fprintf(c.OutOrStdout(), "Hadoop %s\nThis is Howdah %s, which follows the commands of that release.\n", hadoopVersion, version())
			return nil
		case tools[args[0]] == "":
			return failed(fmt.Errorf("%s has no command %q here%s; %s", name, args[0], config.Suggest(args[0], commands), usage))
		}
		tool, args, err := translate(tools[args[0]], args)
		if err != nil {
			return failed(err)
		}
		site, err := shell.ReadSite(dir)
		if err != nil {
			return failed(err)
		}
		return runTool(c, tool, args, site)
	}}
}

// translate returns a tool, and its part of a command line.
func translate(name string, args []string) (shell.Tool, []string, error) {
	tools := shell.Tools()
	tool := tools[slices.IndexFunc(tools, func(t shell.Tool) bool { return t.Name == name })]
	switch {
	case name == "yarn":
		return tool, args, nil
	case args[0] != "jar":
		return tool, args[1:], nil
	case len(args) == 1:
		return tool, nil, errors.New("jar takes the streaming jar, and then its options")
	}
	if streams, _ := filepath.Match("*streaming*.jar", filepath.Base(args[1])); !streams { // the pattern is sound
		return tool, nil, fmt.Errorf("cannot run %s: Howdah runs no Java, and knows only Hadoop's streaming jar. Write the job for streaming or in Go; "+
			"for Hadoop's examples use howdah example; or run the jar in Hadoop's local mode or Spark, on the files that howdah gateway serves", args[1])
	}
	if args = args[2:]; len(args) > 0 && strings.HasPrefix(args[0], "org.apache.hadoop.streaming.") {
		args = args[1:]
	}
	return tool, args, nil
}

func installNamesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "install-names DIR", Args: takes(1, 1), Short: "Install hadoop, hdfs, mapred and yarn as names of this binary",
		Long: "Links them in a directory, and puts an empty streaming jar where tools look for one: in share/hadoop, which is beside the directory if that is named bin,\n" +
			"and otherwise in it. It replaces no file.",
		Example: "  howdah install-names ~/.local/bin",
		RunE:    func(c *cobra.Command, args []string) error { return installNames(c, args[0]) },
	}
}

func installNames(c *cobra.Command, dir string) error {
	self, err := os.Executable()
	own, unknown := os.Stat(self)
	dir, unrooted := filepath.Abs(dir)
	if err := errors.Join(err, unknown, unrooted); err != nil {
		return err
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(hadoopNames())) {
		link := filepath.Join(dir, name)
		if _, err := os.Lstat(link); err != nil {
			missing = append(missing, link)
		} else if there, err := os.Stat(link); err != nil || !os.SameFile(there, own) {
			return fmt.Errorf("%s is there already, and is not this program; move it away, or name another directory", link)
		}
	}
	home := dir
	if filepath.Base(dir) == "bin" {
		home = filepath.Dir(dir)
	}
	jar := filepath.Join(home, "share", "hadoop", "tools", "lib", "hadoop-streaming-"+hadoopVersion+".jar")
	err = errors.Join(os.MkdirAll(dir, 0o777), os.MkdirAll(filepath.Dir(jar), 0o777))
	for _, link := range missing {
		err = errors.Join(err, os.Symlink(self, link))
	}
	if _, absent := os.Lstat(jar); absent != nil {
		var empty bytes.Buffer
		err = errors.Join(err, zip.NewWriter(&empty).Close(), os.WriteFile(jar, empty.Bytes(), 0o666))
	}
	if err == nil {
		fmt.Fprintf(c.OutOrStdout(), "Put %s on the PATH. HADOOP_HOME, if a tool asks for it, is %s\n", dir, home)
	}
	return err
}
