package fs

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// maxAlternatives bounds what the braces of one pattern may expand to.
const maxAlternatives = 100_000

// Glob returns what matches a pattern, sorted by path, or status.NotFound. As in Hadoop, a pattern
// may hold *, ?, [a-c], [^a], [!a], nested {a,b} and backslash escapes, and * matches a leading dot.
// A file whose very name is the pattern is the only match.
func Glob(system FileSystem, pattern string) ([]Info, error) {
	literal, err := system.Stat(pattern)
	if err == nil {
		return []Info{literal}, nil
	}
	if !strings.ContainsAny(pattern, `*?[{\`) || !missing(err) && !errors.Is(err, status.Invalid) {
		return nil, err
	}
	alternatives, err := expandBraces(pattern)
	if err != nil {
		return nil, Error("glob", pattern, err)
	}
	var matches []Info
	for _, alternative := range alternatives {
		more, err := match(system, alternative)
		if errors.Is(err, path.ErrBadPattern) {
			return nil, Error("glob", pattern, status.Invalid.Errorf("Illegal file pattern"))
		} else if err != nil {
			return nil, err
		}
		matches = append(matches, more...)
	}
	if len(matches) == 0 {
		return nil, Error("glob", pattern, status.NotFound)
	}
	slices.SortFunc(matches, func(a, b Info) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(matches, func(a, b Info) bool { return a.Path == b.Path }), nil
}

func missing(err error) bool {
	return errors.Is(err, status.NotFound) || errors.Is(err, status.NotDirectory)
}

// match expands a pattern without braces, one component at a time.
func match(system FileSystem, pattern string) ([]Info, error) {
	found := []Info{{Path: "."}}
	if path.IsAbs(pattern) {
		found[0].Path = "/"
	}
	for part := range strings.SplitSeq(strings.TrimLeft(path.Clean(pattern), "/"), "/") {
		var next []Info
		for _, dir := range found {
			children, err := matchIn(system, dir.Path, part)
			if err != nil && !missing(err) {
				return nil, err
			}
			next = append(next, children...)
		}
		found = next
	}
	return found, nil
}

func matchIn(system FileSystem, dir, part string) ([]Info, error) {
	if !strings.ContainsAny(part, `*?[\`) {
		info, err := system.Stat(path.Join(dir, part))
		if err != nil {
			return nil, err
		}
		return []Info{info}, nil
	}
	part = forMatch(part)
	if _, err := path.Match(part, ""); err != nil {
		return nil, err
	}
	children, err := system.List(dir)
	return slices.DeleteFunc(children, func(child Info) bool {
		matched, _ := path.Match(part, child.Name()) // the pattern was checked above
		return !matched
	}), err
}

// forMatch rewrites a pattern without braces for path.Match.
func forMatch(pattern string) string {
	return strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^").Replace(pattern)
}

// Matcher returns a test of one name against a pattern of Glob's.
func Matcher(pattern string) (func(name string) bool, error) {
	alternatives, err := expandBraces(pattern)
	for i, alternative := range alternatives {
		alternatives[i] = forMatch(alternative)
		if _, bad := path.Match(alternatives[i], ""); bad != nil {
			err = status.Invalid.Errorf("Illegal file pattern")
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(alternatives, func(alternative string) bool {
			matched, _ := path.Match(alternative, name) // it was checked above
			return matched
		})
	}, err
}

func expandBraces(pattern string) ([]string, error) {
	var done []string
	for todo := []string{pattern}; len(todo) > 0; {
		text := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		marks, closed := firstGroup(text)
		switch {
		case len(marks) == 0:
			done = append(done, text)
		case !closed:
			return nil, status.Invalid.Errorf("Illegal file pattern: a { is not closed")
		case len(done)+len(todo) > maxAlternatives:
			return nil, status.Invalid.Errorf("the pattern has more than %d alternatives", maxAlternatives)
		}
		for i := 1; i < len(marks); i++ {
			todo = append(todo, text[:marks[0]]+text[marks[i-1]+1:marks[i]]+text[marks[len(marks)-1]+1:])
		}
	}
	return done, nil
}

// firstGroup returns the offsets of the first opening brace, its own commas and its closing brace.
func firstGroup(text string) (marks []int, closed bool) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				marks = append(marks, i)
			}
		case c == ',' && depth == 1:
			marks = append(marks, i)
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				return append(marks, i), true
			}
		}
	}
	return marks, false
}

// SplitPatterns cuts a list at the commas that are outside braces.
func SplitPatterns(list string) (patterns []string) {
	depth, start := 0, 0
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\':
			i++
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			patterns, start = append(patterns, list[start:i]), i+1
		}
	}
	return append(patterns, list[start:])
}
