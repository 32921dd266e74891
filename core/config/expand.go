package config

import (
	"fmt"
	"regexp"
	"strings"
)

// Limits of expanding one value: how many references may be replaced, and what that may come to.
const (
	maxReferences    = 1000
	maxExpandedBytes = 1 << 20
)

// Expand replaces ${name}, ${env.NAME} and ${env.NAME:-usual} as Hadoop does. A reference to nothing stays as it is.
func Expand(value string, property, variable func(name string) (string, bool)) (string, error) {
	if !strings.Contains(value, "${") {
		return value, nil
	}
	reference, done := regexp.MustCompile(`\$\{[^}$ ]+\}`), 0
	for range maxReferences {
		at := reference.FindStringIndex(value[done:])
		if at == nil {
			return value, nil
		}
		from, to := done+at[0], done+at[1]
		text, found := property(value[from+2 : to-1])
		if name, ok := strings.CutPrefix(value[from+2:to-1], "env."); ok {
			text, found = fromEnvironment(name, variable)
		}
		if done = to; found {
			value, done = value[:from]+text+value[to:], 0
		}
		if len(value) > maxExpandedBytes {
			break
		}
	}
	return "", fmt.Errorf("it refers to itself, to more than %d others, or to more than %s", maxReferences, FormatSize(maxExpandedBytes))
}

// fromEnvironment takes NAME, NAME-usual for one that is not set, or NAME:-usual for one that is empty too.
func fromEnvironment(reference string, variable func(string) (string, bool)) (string, bool) {
	name, usual, hasUsual := strings.Cut(reference, "-")
	name, orEmpty := strings.CutSuffix(name, ":")
	if text, set := variable(name); set && (text != "" || !orEmpty) {
		return text, true
	}
	return usual, hasUsual
}
