package shell

import (
	"cmp"
	"errors"
	iofs "io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

var specifier = regexp.MustCompile(`(?s)%.?`)

func (s *shell) stat(operands []string) {
	format := "%y"
	if strings.Contains(operands[0], "%") {
		format, operands = operands[0], operands[1:]
	}
	if len(operands) == 0 {
		s.misuse("Not enough arguments: expected 1 but got 0")
	}
	s.each(operands, func(m match) error {
		s.printf("%s\n", specifier.ReplaceAllStringFunc(format, func(field string) string { return s.statField(m, field[1:]) }))
		return nil
	})
}

func (s *shell) statField(m match, letter string) string {
	switch letter {
	case "a":
		return strconv.FormatUint(uint64(octal(m.Mode)), 8)
	case "A":
		return fs.ModeString(m.Mode)[1:]
	case "b":
		return strconv.FormatInt(m.Size, 10)
	case "F":
		return map[bool]string{true: "directory", false: "regular file"}[m.IsDir()]
	case "g":
		return m.Group
	case "n":
		return s.baseName(m.location)
	case "o":
		return strconv.FormatInt(m.BlockSize, 10)
	case "r":
		return replicas(m)
	case "u":
		return m.Owner
	case "x":
		return m.Accessed.UTC().Format(time.DateTime)
	case "X":
		return strconv.FormatInt(m.Accessed.UnixMilli(), 10)
	case "y":
		return m.Modified.UTC().Format(time.DateTime)
	case "Y":
		return strconv.FormatInt(m.Modified.UnixMilli(), 10)
	}
	return letter
}

func (s *shell) test(operands []string) {
	if len(s.flags) != 1 {
		s.misuse("%s", map[bool]string{true: "No test flag given", false: "Only one test flag is allowed"}[len(s.flags) == 0])
	}
	s.eachOr(operands, func(at location) error {
		if s.code = exitFailed; strings.ContainsAny(at.path, "*?[{") {
			return fs.Error("stat", at.path, status.NotFound)
		}
		return nil
	}, func(m match) (err error) {
		if s.has("-r") {
			err = m.system.Access(m.Path, fs.Read)
		} else if s.has("-w") {
			err = m.system.Access(m.Path, fs.Write)
		}
		if errors.Is(err, iofs.ErrPermission) || s.has("-d") && !m.IsDir() || s.has("-f") && m.IsDir() || s.has("-s") && m.Size == 0 || s.has("-z") && m.Size > 0 {
			s.code, err = exitFailed, nil
		}
		return err
	})
}

func (s *shell) find(operands []string) {
	paths := slices.IndexFunc(append(slices.Clip(operands), "-"), func(word string) bool { return strings.HasPrefix(word, "-") })
	tests, err := s.parseExpression(operands[paths:])
	if !s.check(err) {
		return
	}
	s.walk(orHome(operands[:paths]), visitor{deep: true, report: func(m match) {
		for _, passes := range tests {
			if !passes(m) {
				break
			}
		}
	}})
}

// parseExpression returns the tests of -find, in order. Printing is a test that passes.
func (s *shell) parseExpression(words []string) (tests []func(match) bool, err error) {
	prints := false
	printing := func(end string) func(match) bool {
		prints = true
		return func(m match) bool {
			s.printf("%s%s", m.shown(), end)
			return true
		}
	}
	for ; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case word == "-a" || word == "-and":
		case word == "-print" || word == "-print0":
			tests = append(tests, printing(cmp.Or(strings.Repeat("\x00", len(word)-len("-print")), "\n")))
		case (word == "-name" || word == "-iname") && len(words) > 1:
			fold := strings.Clone
			if words = words[1:]; word == "-iname" {
				fold = strings.ToLower
			}
			matches, err := fs.Matcher(fold(words[0]))
			if err != nil {
				return nil, err
			}
			tests = append(tests, func(m match) bool { return matches(fold(s.baseName(m.location))) })
		default:
			return nil, status.Invalid.Errorf("Unexpected argument: %s", word)
		}
	}
	if !prints {
		tests = append(tests, printing("\n"))
	}
	return tests, nil
}
