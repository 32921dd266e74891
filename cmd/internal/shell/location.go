package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
)

// location is a path as it was typed, and the file system that it is on.
type location struct {
	system fs.FileSystem
	scheme string // such as "hdfs://", if one was typed
	path   string
}

// JobPaths returns the paths that a user means by a job's inputs and output.
func JobPaths(client *connect.Client, inputs []string, output string) (_ []string, _ string, err error) {
	var paths []string
	for _, typed := range append(slices.Clone(inputs), output) {
		at, err := locate(client, typed, client.FileSystem())
		if err != nil {
			return nil, "", err
		} else if at.system != client.FileSystem() {
			return nil, "", status.Invalid.Errorf("%s: a job on a cluster reads and writes the cluster's files; copy it there with: howdah dfs -put", typed)
		}
		paths = append(paths, at.path)
	}
	return paths[:len(inputs)], paths[len(inputs)], nil
}

// locate goes by a path's scheme, if it has one.
func locate(client *connect.Client, typed string, usual fs.FileSystem) (location, error) {
	scheme, rest, found := strings.Cut(typed, ":")
	switch {
	case typed == "":
		return location{}, status.Invalid.Errorf("Can not create a Path from an empty string")
	case !found || !strings.HasPrefix(rest, "/") || strings.Contains(scheme, "/"):
		return location{usual, "", tidy(typed)}, nil
	}
	authority, name := "", rest
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		authority, name, _ = strings.Cut(after, "/")
		name = "/" + name
	}
	at := location{scheme: strings.TrimSuffix(typed, name), path: tidy(name)}
	switch scheme = strings.ToLower(scheme); {
	case scheme != "file" && scheme != "hdfs":
		return at, status.Invalid.Errorf("No FileSystem for scheme %q", scheme)
	case authority != "" && (scheme != "hdfs" || !ours(client.Aliases, authority)):
		return at, status.Invalid.Errorf("%s: write %s:///path, with no host but that of fs.defaultFS; HOWDAH_CLUSTER names the cluster", typed, scheme)
	case scheme == "file":
		at.system = client.Local
	case client.HDFS == nil:
		return at, status.Invalid.Errorf("%s: %v", typed, errNoCluster)
	default:
		at.system = client.HDFS
	}
	return at, nil
}

// tidy drops "." and ".." from a path as Hadoop does, by its text alone, so that every step of a
// command means the same file by it. A slash at the end stays, since it asks for a directory.
func tidy(name string) string {
	clean := path.Clean(name)
	if strings.HasSuffix(name, "/") && clean != "/" && clean != "." {
		clean += "/"
	}
	return clean
}

// match is something that exists.
type match struct {
	location
	fs.Info
}

// shown returns the path in the style in which it was typed.
func (m match) shown() string { return m.scheme + path.Clean(m.Path) }

func (l location) glob() ([]match, error) {
	infos, err := fs.Glob(l.system, l.path)
	return l.matches(infos), err
}

func (m match) children() ([]match, error) {
	infos, err := m.system.List(m.Path)
	return m.matches(infos), err
}

func (l location) matches(infos []fs.Info) []match {
	matches := make([]match, len(infos))
	for i, info := range infos {
		matches[i] = match{location{l.system, l.scheme, info.Path}, info}
	}
	return matches
}
