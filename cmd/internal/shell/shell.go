// Package shell holds the commands that have Hadoop's flags, output and exit codes: dfs, dfsadmin,
// fsck, balancer, streaming, job and yarn. Package cmd calls it.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
)

// Exit codes.
const (
	exitFailed = 1
	exitUsage  = 255
)

// Streams are a program's standard ones.
type Streams struct {
	In            io.Reader
	Out, Problems io.Writer
}

// shell is one run of a command.
type shell struct {
	*connect.Client
	name     string
	usage    string
	flags    map[string]string
	repeated map[string][]string // every value of each
	usual    fs.FileSystem       // of a path without a scheme
	sources  map[string]bool     // of a copy, as its operands matched them
	in       io.Reader
	out      *bufio.Writer
	problems io.Writer
	failure  int // the exit code of an error
	code     int
	stopped  bool // by an error that the next path would meet too
}

// Run runs the tool, and returns its exit code.
func (t Tool) Run(ctx context.Context, args []string, streams Streams) int {
	if t.own != nil {
		return t.own(ctx, args, streams)
	}
	s := &shell{name: t.Name, in: streams.In, out: bufio.NewWriter(streams.Out), problems: streams.Problems, failure: t.failure}
	to := connect.FromEnvironment()
	args, err := takeGenericOptions(args, &to)
	if err != nil {
		fmt.Fprintln(s.problems, err)
		return exitUsage
	}
	command, args, err := t.choose(args)
	if err != nil {
		fmt.Fprintln(s.problems, err)
		return exitUsage
	}
	if command.run == nil {
		fmt.Fprint(streams.Out, t.help(args))
		return 0
	}
	if s.usage = t.usage(command); command.called != "" {
		s.name = strings.TrimPrefix(command.called, "-")
	}
	operands, err := s.parse(command, args)
	if err != nil {
		s.misuse("%v", err)
		return s.code
	}
	s.check(connect.Run(ctx, to, func(client *connect.Client) error {
		if s.Client, s.usual = client, client.FileSystem(); t.needsCluster && client.HDFS == nil {
			return errNoCluster
		}
		command.run(s, operands)
		return s.out.Flush()
	}))
	return s.code
}

var errNoCluster = status.Invalid.Errorf("no cluster is named; set HOWDAH_CLUSTER or HOWDAH_CREDENTIAL")

// takeGenericOptions takes the -D and -fs that come first.
func takeGenericOptions(args []string, to *connect.Options) ([]string, error) {
	for ; len(args) > 0; args = args[1:] {
		switch flag := args[0]; {
		case flag != "-D" && strings.HasPrefix(flag, "-D"):
			to.Settings = append(to.Settings, flag[2:])
		case flag != "-D" && flag != "-fs":
			if err := config.Default().Apply(to.Settings...); err != nil {
				return nil, fmt.Errorf("-D: %w", err)
			}
			return args, nil
		case len(args) == 1:
			return nil, fmt.Errorf("%s: Missing argument", flag)
		case flag == "-D":
			to.Settings, args = append(to.Settings, args[1]), args[1:]
		default:
			if err := chooseFileSystem(args[1], to); err != nil {
				return nil, err
			}
			args = args[1:]
		}
	}
	return args, nil
}

func chooseFileSystem(uri string, to *connect.Options) error {
	switch strings.TrimRight(strings.ToLower(uri), ":/") {
	case "file", "local":
		to.Cluster, to.Credential = "", ""
	case "hdfs", "hdfs://" + client.Authority:
		if to.Cluster == "" && to.Credential == "" {
			return fmt.Errorf("-fs: %w", errNoCluster)
		}
	default:
		return fmt.Errorf("-fs: %q is not file:/// or hdfs:///; HOWDAH_CLUSTER names the cluster", uri)
	}
	return nil
}

func (s *shell) has(flag string) bool {
	_, given := s.flags[flag]
	return given
}

// misuse refuses the command line.
func (s *shell) misuse(format string, args ...any) {
	s.code, s.stopped = exitUsage, true
	fmt.Fprintf(s.problems, "-%s: %s; usage: %s\n", s.name, fmt.Sprintf(format, args...), s.usage)
}

// warn prints a line among the errors.
func (s *shell) warn(format string, args ...any) {
	_ = s.out.Flush() // it keeps the two streams in order, and any error for the last flush
	fmt.Fprintf(s.problems, format+"\n", args...)
}

// check prints an error in Hadoop's form, and reports whether there was none.
func (s *shell) check(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { // only the outermost join is a list of paths
		for _, one := range joined.Unwrap() {
			s.check(one)
		}
	} else if err != nil && !s.stopped {
		if s.code, s.stopped = s.failure, fs.Fatal(err); s.Client == nil || s.Env.Canceled() == nil {
			s.warn("%s: %s", s.name, strings.ReplaceAll(describe(err), "\n", "; "))
		}
	}
	return err == nil
}

// describe names the path, unless the NameNode's own words do.
func describe(err error) string {
	problem, ok := errors.AsType[*iofs.PathError](err)
	if !ok {
		return err.Error()
	}
	if code := status.Of(err); (code == status.Denied || code == status.Quota) && problem.Err.Error() != code.Error() {
		return problem.Err.Error()
	}
	return fmt.Sprintf("`%s': %v", problem.Path, problem.Err)
}

// Write writes to standard output, which may be slow, while the domain's other tasks go on.
func (s *shell) Write(b []byte) (n int, err error) {
	s.Domain.Outside(func() { n, err = s.out.Write(b) })
	return n, err
}

func (s *shell) printf(format string, args ...any) { fmt.Fprintf(s.out, format, args...) }
