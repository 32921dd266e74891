package shell

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
)

// Tool is one of Hadoop's programs.
type Tool struct {
	Name, Short, Example string
	about                string
	commands             []command
	failure              int
	needsCluster         bool
	// own takes the place of the commands, in a tool whose command line is unlike the others'.
	own func(context.Context, []string, Streams) int
}

// Tools returns them all.
func Tools() []Tool {
	return []Tool{dfs(), dfsadmin(), fsck(), balancer(), streamingTool(), jobTool(), yarnTool(), snapshotDiff(), lsSnapshottableDir(), getconf(), distcp(), archive(), ec()}
}

// many is as many operands as there are.
const many = math.MaxInt

// command is one of a tool's commands, or with no names the tool itself.
type command struct {
	names string
	// flags are separated by spaces. One that takes a value is written -t=N.
	flags       string
	operands    string
	least, most int
	about       string
	run         func(s *shell, operands []string)
}

// invocation is a command, and the name that it was called by.
type invocation struct {
	command
	called string
}

// choose returns a command that cannot be run if help is asked for.
func (t Tool) choose(args []string) (invocation, []string, error) {
	switch {
	case len(args) > 0 && slices.Contains([]string{"--help", "-help", "-h", "-usage"}, args[0]):
		return invocation{}, args[1:], nil
	case len(args) > 1 && args[1] == "--help":
		return invocation{}, args[:1], nil
	case t.commands[0].names == "":
		return invocation{command: t.commands[0]}, args, nil
	case len(args) == 0:
		return invocation{}, nil, fmt.Errorf("%s: no command was given (see howdah %[1]s --help)", t.Name)
	}
	var names []string
	for _, c := range t.commands {
		if names = append(names, strings.Fields(c.names)...); slices.Contains(strings.Fields(c.names), args[0]) {
			return invocation{c, args[0]}, args[1:], nil
		}
	}
	return invocation{}, nil, fmt.Errorf("%s: Unknown command%s", args[0], config.Suggest(args[0], names))
}

func (t Tool) usage(c invocation) string {
	words := []string{"howdah", t.Name, c.called}
	for flag := range strings.FieldsSeq(c.flags) {
		words = append(words, "["+strings.Replace(flag, "=", " ", 1)+"]")
	}
	return strings.Join(strings.Fields(strings.Join(append(words, c.operands), " ")), " ")
}

// help describes the named commands, or the whole tool.
func (t Tool) help(names []string) string {
	var all, named string
	for _, c := range t.commands {
		text := fmt.Sprintf("  %s\n      %s\n", t.usage(invocation{c, strings.ReplaceAll(c.names, " ", "|")}), c.about)
		if all += text; slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains(strings.Fields(c.names), "-"+strings.TrimPrefix(name, "-"))
		}) {
			named += text
		}
	}
	if named != "" {
		return named
	}
	return fmt.Sprintf("%s\nSettings come first, as -D key=value.\n\nUsage:\n%s\nExamples:\n%s\n", t.about, all, t.Example)
}

// parse takes the flags. Those of a tool's command end at the first operand; all end at "--".
func (s *shell) parse(c invocation, args []string) (operands []string, err error) {
	s.flags, s.repeated = map[string]string{}, map[string][]string{}
	for known := strings.Fields(c.flags); len(args) > 0; args = args[1:] {
		word := args[0]
		switch {
		case len(operands) > 0 && c.called != "" || !strings.HasPrefix(word, "-") || word == "-":
			operands = append(operands, word)
		case word == "--":
			operands, args = append(operands, args[1:]...), args[:1]
		case slices.Contains(known, word):
			s.flags[word] = ""
		case strings.HasPrefix(word, "-p") && slices.ContainsFunc(known, func(flag string) bool {
			return strings.HasPrefix(flag, "-p[") && strings.Trim(word[2:], strings.Trim(flag[2:], "[]")) == ""
		}):
			s.flags["-p"] = word[2:]
		case slices.ContainsFunc(known, func(flag string) bool { return strings.HasPrefix(flag, word+"=") }):
			if args = args[1:]; len(args) == 0 {
				return nil, fmt.Errorf("%s %s", "Missing argument of", word)
			}
			s.flags[word], s.repeated[word] = args[0], append(s.repeated[word], args[0])
		case strings.HasPrefix(c.operands, "<mode>") || strings.Contains(c.operands, "<expression>"): // which begin with a dash
			operands = append(operands, word)
		default:
			return nil, fmt.Errorf("%s %s", "Illegal option", word)
		}
	}
	if len(operands) < c.least {
		return nil, fmt.Errorf("%s: expected %d but got %d", "Not enough arguments", c.least, len(operands))
	} else if len(operands) > c.most {
		return nil, fmt.Errorf("%s: expected %d but got %d", "Too many arguments", c.most, len(operands))
	}
	return operands, nil
}

// Complete returns the commands, or once one has been typed its flags, that begin with a word.
func (t Tool) Complete(args []string, typed string) (words []string) {
	for _, c := range t.commands {
		names := strings.Fields(c.names)
		if len(names) == 0 || slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(names, arg) }) {
			words = nil
			for flag := range strings.FieldsSeq(c.flags) {
				words = append(words, flag[:strings.IndexAny(flag+"=", "=[")])
			}
			if typed == "" {
				return nil // an operand is more likely
			}
			break
		}
		words = append(words, names...)
	}
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) })
}
