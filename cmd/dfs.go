package cmd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/real/connect"
)

// shellCommand is one of the commands of dfs.
type shellCommand struct {
	names    []string
	flags    string
	operands string
	least    int
	about    string
	run      func(s *shell, operands []string)
}

func shellCommands() []shellCommand {
	return []shellCommand{
		{[]string{"-ls"}, "-C -d -h -q -R -t -S -r", "[<path> ...]", 0, "List files", (*shell).ls},
		{[]string{"-mkdir"}, "-p", "<path> ...", 1, "Make directories", (*shell).mkdir},
		{[]string{"-put", "-copyFromLocal"}, "-f -d", "<localsrc> ... <dst>", 1, "Copy local files in; - is standard input", (*shell).put},
		{[]string{"-get", "-copyToLocal"}, "-f", "<src> ... <localdst>", 1, "Copy files out", (*shell).get},
		{[]string{"-cat"}, "", "<src> ...", 1, "Print files", (*shell).cat},
		{[]string{"-mv"}, "", "<src> ... <dst>", 2, "Move files, never over others", (*shell).mv},
		{[]string{"-rm"}, "-f -r -R -skipTrash", "<src> ...", 1, "Delete files", (*shell).rm},
	}
}

func (c shellCommand) usage() string {
	words := []string{c.names[0]}
	for flag := range strings.FieldsSeq(c.flags) {
		words = append(words, "["+flag+"]")
	}
	return strings.Join(append(words, c.operands), " ")
}

func dfsCommand() *cobra.Command {
	long := "Hadoop's file-system shell, on the cluster that HOWDAH_CLUSTER names or else on local files.\nPaths may be patterns. A relative path on a cluster begins at /user/NAME.\n"
	for _, command := range shellCommands() {
		long += fmt.Sprintf("\n  %s\n      %s", command.usage(), command.about)
	}
	return &cobra.Command{
		Use: "dfs [-D key=value]... -COMMAND [ARGUMENT...]", Short: "Work with files, as hdfs dfs does", Long: long,
		Example:            "  howdah dfs -put book.txt /\n  howdah dfs -cat '/counts/part-*'",
		DisableFlagParsing: true, DisableFlagsInUseLine: true, RunE: runDFS,
	}
}

// shell is one run of a command.
type shell struct {
	*connect.Client
	name     string
	flags    map[string]bool
	in       io.Reader
	out      *bufio.Writer
	problems io.Writer
	failed   bool
	stopped  bool // by an error that the next path would meet too
}

func runDFS(c *cobra.Command, args []string) error {
	to := connect.FromEnvironment()
	misuse := func(format, word, hint string) error {
		c.PrintErrf(format+"\n", word, hint)
		return &exitError{code: exitHadoopUsage}
	}
	for len(args) > 0 && strings.HasPrefix(args[0], "-D") {
		if args[0] == "-D" && len(args) > 1 {
			args = append([]string{"-D" + args[1]}, args[2:]...)
		}
		to.Settings, args = append(to.Settings, args[0][2:]), args[1:]
	}
	if err := config.Default().Apply(to.Settings...); err != nil {
		return misuse("%s: %s", "-D", err.Error())
	}
	if len(args) == 0 {
		return misuse("%s: %s", "dfs", "no command was given (see howdah dfs --help)")
	}
	if slices.Contains([]string{"--help", "-help", "-h", "-usage"}, args[0]) || len(args) > 1 && args[1] == "--help" {
		return c.Help()
	}
	var names []string
	for _, command := range shellCommands() {
		if names = append(names, command.names...); !slices.Contains(command.names, args[0]) {
			continue
		}
		s := &shell{name: args[0][1:], in: c.InOrStdin(), out: bufio.NewWriter(c.OutOrStdout()), problems: c.ErrOrStderr()}
		operands, err := s.parse(command, args[1:])
		if err != nil {
			return misuse("%s: %s", args[0], fmt.Sprintf("%v; usage: howdah dfs %s", err, command.usage()))
		}
		s.check(connect.Run(c.Context(), to, func(client *connect.Client) error {
			s.Client = client
			command.run(s, operands)
			return s.out.Flush()
		}))
		if s.failed {
			return failed(nil)
		}
		return nil
	}
	return misuse("%s: Unknown command%s", args[0], config.Suggest(args[0], names))
}

// parse takes the flags, which end at the first operand or at "--".
func (s *shell) parse(command shellCommand, args []string) ([]string, error) {
	s.flags = map[string]bool{}
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "-"; args = args[1:] {
		if args[0] == "--" {
			args = args[1:]
			break
		}
		if !slices.Contains(strings.Fields(command.flags), args[0]) {
			return nil, fmt.Errorf("%s %s", "Illegal option", args[0])
		}
		s.flags[args[0]] = true
	}
	if len(args) < command.least {
		return nil, fmt.Errorf("%s: expected %d but got %d", "Not enough arguments", command.least, len(args))
	}
	return args, nil
}

// check prints an error in Hadoop's form, and reports whether there was none.
func (s *shell) check(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { // only the outermost join is a list of paths
		for _, one := range joined.Unwrap() {
			s.check(one)
		}
	} else if err != nil && !s.stopped {
		s.failed, s.stopped = true, fs.Fatal(err)
		if problem, ok := errors.AsType[*iofs.PathError](err); ok {
			err = fmt.Errorf("`%s': %w", problem.Path, problem.Err)
		}
		_ = s.out.Flush() // it keeps the two streams in order, and any error for the last flush
		if s.Client == nil || s.Env.Canceled() == nil {
			fmt.Fprintf(s.problems, "%s: %s\n", s.name, oneLine(err))
		}
	}
	return err == nil
}

// expand returns what the operands match, and prints an error for each that matches nothing.
func (s *shell) expand(operands []string, usual fs.FileSystem) (matches []match) {
	for _, operand := range operands {
		at, err := locate(s.Client, operand, usual)
		if s.stopped || !s.check(err) {
			continue
		}
		found, err := at.glob()
		if s.name != "rm" || !s.flags["-f"] || !errors.Is(err, iofs.ErrNotExist) {
			s.check(err)
		}
		matches = append(matches, found...)
	}
	return matches
}

// each calls do for each match of the operands.
func (s *shell) each(operands []string, do func(match) error) {
	for _, operand := range operands {
		for _, m := range s.expand([]string{operand}, s.FileSystem()) {
			if !s.stopped {
				s.check(do(m))
			}
		}
	}
}
