package shell

import (
	"errors"
	"fmt"
	iofs "io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/fs"
)

const stickyBit = 0o1000

func octal(mode iofs.FileMode) uint32 {
	if mode&iofs.ModeSticky != 0 {
		return uint32(mode.Perm()) | stickyBit
	}
	return uint32(mode.Perm())
}

var (
	octalMode  = regexp.MustCompile(`^\+?([01]?[0-7]{3})$`)
	modeClause = regexp.MustCompile(`^([ugoa]*)([+=-])([rwxXt]*)$`)
	ownerGroup = regexp.MustCompile(`^([^\s:]*):?([^\s:]*)$`)
)

// applyMode returns what a mode as chmod takes it makes of a file's, or false if it is malformed.
func applyMode(text string, file fs.Info) (bits uint32, ok bool) {
	if number := octalMode.FindStringSubmatch(strings.TrimSpace(text)); number != nil {
		parsed, err := strconv.ParseUint(number[1], 8, 32)
		return uint32(parsed), err == nil
	}
	bits = octal(file.Mode)
	letters := map[rune]uint32{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111, 't': stickyBit}
	if file.IsDir() || bits&0o111 != 0 {
		letters['X'] = 0o111
	}
	union := func(word string) (all uint32) {
		for _, letter := range word {
			all |= letters[letter]
		}
		return all
	}
	for clause := range strings.SplitSeq(text, ",") {
		parts := modeClause.FindStringSubmatch(strings.TrimSpace(clause))
		if parts == nil {
			return 0, false
		}
		whose := union(parts[1])
		if whose == 0 {
			whose = 0o777
		}
		switch named := union(parts[3]) & (whose | stickyBit); parts[2] {
		case "+":
			bits |= named
		case "-":
			bits &^= named
		default:
			bits = bits&^whose | named
		}
	}
	return bits, true
}

func (s *shell) chmod(operands []string) {
	if _, ok := applyMode(operands[0], fs.Info{}); !ok {
		s.misuse("chmod : mode '%s' does not match the expected pattern", operands[0])
	}
	s.walk(operands[1:], visitor{deep: s.has("-R"), change: func(m match) error {
		bits, _ := applyMode(operands[0], m.Info)
		mode := iofs.FileMode(bits).Perm()
		if bits&stickyBit != 0 {
			mode |= iofs.ModeSticky
		}
		if bits == octal(m.Mode) {
			return nil
		}
		return m.change("permissions", fs.Change{Mode: &mode})
	}})
}

func (s *shell) chgrp(operands []string) {
	s.chown(append([]string{":" + operands[0]}, operands[1:]...))
}

func (s *shell) chown(operands []string) {
	names := ownerGroup.FindStringSubmatch(strings.TrimSpace(operands[0]))
	if names == nil || names[1]+names[2] == "" {
		s.misuse("'%s' does not match expected pattern for [owner][:group]", operands[0])
		return
	}
	s.walk(operands[1:], visitor{deep: s.has("-R"), change: func(m match) error {
		var change fs.Change
		if names[1] != m.Owner {
			change.Owner = names[1]
		}
		if names[2] != m.Group {
			change.Group = names[2]
		}
		if change.Owner+change.Group == "" {
			return nil
		}
		return m.change("ownership", change)
	}})
}

func (m match) change(what string, change fs.Change) error {
	if problem, ok := errors.AsType[*iofs.PathError](m.system.Change(m.Path, change)); ok {
		return fmt.Errorf("changing %s of '%s': %w", what, m.shown(), problem.Err)
	}
	return nil
}
