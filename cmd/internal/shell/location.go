package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
)

// location is a path as it was typed, and the file system that it is on.
type location struct {
	system fs.FileSystem
	scheme string // such as "hdfs://", if one was typed
	path   string
	// routed is the whole for an outside.Router, if a scheme was typed. Hidden is the beginning of the path that stands for an archive's authority.
	routed, hidden string
}

// JobPaths returns the paths that a user means by a job's inputs and output.
func JobPaths(client *connect.Client, inputs []string, output string) (_ []string, _ string, err error) {
	var paths []string
	for _, typed := range append(slices.Clone(inputs), output) {
		at, err := locate(client, typed, client.FileSystem())
		if err != nil {
			return nil, "", err
		} else if at.system == client.FileSystem() {
			at.routed = at.path
		}
		paths = append(paths, at.routed)
	}
	return paths[:len(inputs)], paths[len(inputs)], nil
}

// locate goes by a path's scheme, if it has one. Blocks.
func locate(client *connect.Client, typed string, usual fs.FileSystem) (location, error) {
	scheme, rest, found := strings.Cut(typed, ":")
	switch {
	case typed == "":
		return location{}, status.Invalid.Errorf("Can not create a Path from an empty string")
	case !found || !strings.HasPrefix(rest, "/") || strings.Contains(scheme, "/"):
		return location{system: usual, path: tidy(typed)}, nil
	}
	authority, name := "", rest
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		authority, name, _ = strings.Cut(after, "/")
		name = "/" + name
	}
	at := location{scheme: strings.TrimSuffix(typed, name), path: tidy(name)}
	host, archived := strings.CutPrefix(strings.ToLower(scheme+"://"+authority), "har://hdfs-")
	if scheme = strings.ToLower(scheme); archived && !ours(client.Aliases, host) || scheme == "hdfs" && !ours(client.Aliases, authority) || scheme == "file" && authority != "" {
		return at, status.Invalid.Errorf("%s: write %s:///path, with no host but that of fs.defaultFS; HOWDAH_CLUSTER names the cluster", typed, scheme)
	}
	var err error
	if at.routed, err = outside.Path(scheme + "://" + authority + at.path); err != nil {
		return at, err
	}
	var inner string
	if at.system, inner, err = client.Everywhere().Resolve(at.routed); scheme == "har" && authority != "" {
		at.hidden = strings.TrimSuffix(inner, strings.TrimSuffix(path.Clean(name), "/"))
		at.path = tidy(at.hidden + at.path)
	}
	if status.Of(err) == status.Invalid {
		err = status.Invalid.Errorf("%s: %v", typed, err)
	}
	return at, err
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
func (m match) shown() string { return m.scheme + strings.TrimPrefix(path.Clean(m.Path), m.hidden) }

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
		matches[i] = match{location{system: l.system, scheme: l.scheme, path: info.Path, hidden: l.hidden}, info}
	}
	return matches
}
