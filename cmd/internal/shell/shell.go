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
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
)

// Exit codes.
const (
	exitFailed = 1
	exitUsage  = 255
)

// Streams are a program's standard ones, and the site that it runs in.
type Streams struct {
	In            io.Reader
	Out, Problems io.Writer
	Site          Site
}

// shell is one run of a command.
type shell struct {
	*connect.Client
	site     Site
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
	args, to, err := takeGenericOptions(args, &streams.Site)
	if s.site = streams.Site; err != nil {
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

// takeGenericOptions takes the -D, -conf and -fs that come first.
func takeGenericOptions(args []string, site *Site) (_ []string, to connect.Options, err error) {
	var defined []string
	for ; len(args) > 0 && (strings.HasPrefix(args[0], "-D") || args[0] == "-fs" || args[0] == "-conf"); args = args[1:] {
		flag := args[0]
		if len(flag) > 2 && flag[1] == 'D' {
			defined = append(defined, flag[2:])
			continue
		} else if args = args[1:]; len(args) == 0 {
			return nil, to, fmt.Errorf("%s: Missing argument", flag)
		}
		switch flag {
		case "-D":
			defined = append(defined, args[0])
		case "-fs":
			defined = append(defined, defaultFS+"="+args[0])
		default:
			if err := site.load(args[0]); err != nil {
				return nil, to, err
			}
		}
	}
	to, err = site.options(defined)
	return args, to, err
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
	if code := status.Of(err); slices.Contains([]status.Code{status.Denied, status.Quota, status.Snapshot, status.NoAttribute}, code) && problem.Err.Error() != code.Error() ||
		code == status.ReadOnly || problem.Op == "setfacl" && code == status.Invalid {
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
