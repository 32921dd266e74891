package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	iofs "io/fs"
	"maps"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/streaming"
	"github.com/howdah/howdah/real/connect"
)

const (
	defaultFS = "fs.defaultFS"
	// maxSiteBytes bounds a file of properties.
	maxSiteBytes = 16 << 20
)

// Site is the properties in Hadoop's files. Most are for Hadoop's daemons, and mean nothing here.
type Site struct {
	properties streaming.Conf
	// lenient says that -D may name a key that Howdah does not have, as it may in Hadoop.
	lenient bool
}

// ReadSite reads the *-site.xml of a directory, if one is named, for a program that runs under one of Hadoop's names.
func ReadSite(dir string) (Site, error) {
	site := Site{lenient: true}
	if dir == "" {
		return site, nil
	} else if _, err := os.ReadDir(dir); err != nil {
		return site, fmt.Errorf("HADOOP_CONF_DIR: %w", err)
	}
	for _, name := range []string{"core", "hdfs", "mapred", "yarn"} {
		if err := site.load(filepath.Join(dir, name+"-site.xml")); err != nil && !errors.Is(err, iofs.ErrNotExist) {
			return site, err
		}
	}
	return site, nil
}

func (s *Site) load(name string) error {
	file, err := readSmall(name)
	if err != nil {
		return err
	}
	assignments, err := config.ParseXML(file)
	if s.properties == nil {
		s.properties = streaming.Conf{}
	}
	for _, assignment := range assignments {
		if !strings.HasSuffix(assignment, "=") { // Hadoop takes an empty value for none
			err = cmp.Or(err, s.properties.Assign(assignment))
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func readSmall(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents, err := io.ReadAll(io.LimitReader(file, maxSiteBytes+1))
	if len(contents) > maxSiteBytes {
		return nil, fmt.Errorf("%s is over the limit of %s", name, config.FormatSize(maxSiteBytes))
	}
	return contents, err
}

// get returns a property with its references expanded, or nothing.
func (s Site) get(key string) (string, error) {
	value, err := config.Expand(s.properties[key], func(name string) (string, bool) {
		if me, err := user.Current(); err == nil && (name == "user.name" || name == "user.home") {
			return map[string]string{"user.name": me.Username, "user.home": me.HomeDir}[name], true
		}
		value, found := s.properties[name]
		return value, found
	}, os.LookupEnv)
	if err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	return value, nil
}

// matching returns the properties under some prefixes, as key=value. To Hadoop -1 means the default.
func (s Site) matching(prefixes ...string) (assignments []string, err error) {
	for _, key := range slices.Sorted(maps.Keys(s.properties)) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) && s.properties[key] != "-1" {
			value, bad := s.get(key)
			assignments, err = append(assignments, key+"="+value), cmp.Or(err, bad)
		}
	}
	return assignments, err
}

// forJobs returns those that a job takes. The others may hold secrets.
func (s Site) forJobs() ([]string, error) {
	return s.matching("mapreduce.", "mapred.", "stream.", "textinputformat.", "dfs.blocksize", "dfs.replication", "fs.permissions.")
}

// options returns what to connect to, with the command line's properties on top of the site's.
func (s *Site) options(defined []string) (to connect.Options, err error) {
	to = connect.FromEnvironment()
	if to.Cluster == "" && to.Credential == "" {
		to.Cluster, to.Credential = s.trimmed("howdah.cluster", &err), s.trimmed("howdah.credential", &err)
	}
	system := s.trimmed(defaultFS, &err)
	if named, bad := url.Parse(system); bad == nil && named.Scheme == "hdfs" && named.Host != "" {
		to.Aliases = []string{named.Host, named.Hostname(), named.Hostname() + ":" + cmp.Or(named.Port(), "8020")}
	}
	files, bad := s.matching("dfs.blocksize", "dfs.replication", "dfs.hosts.exclude", "fs.trash.", "fs.permissions.")
	known := streaming.Conf{}
	for _, assignment := range slices.Concat(files, defined) {
		err = cmp.Or(err, known.Assign(assignment))
	}
	system, to.Settings = cmp.Or(known[defaultFS], system), known.Settings()
	if delete(known, defaultFS); !s.lenient {
		err = cmp.Or(err, config.Default().Apply(slices.DeleteFunc(slices.Clone(defined), func(assignment string) bool {
			key, _, _ := strings.Cut(assignment, "=")
			_, setting := known[key]
			return !setting
		})...))
	}
	if err = cmp.Or(err, bad, config.Default().Apply(to.Settings...)); err != nil {
		return to, fmt.Errorf("-D: %w", err)
	}
	s.properties = merged(s.properties, defined)
	return to, chooseFileSystem(system, &to)
}

func merged(properties streaming.Conf, defined []string) streaming.Conf {
	all := streaming.Conf{}
	maps.Copy(all, properties)
	for _, assignment := range defined {
		_ = all.Assign(assignment) // it was checked
	}
	return all
}

func (s Site) trimmed(key string, first *error) string {
	value, err := s.get(key)
	*first = cmp.Or(*first, err)
	return strings.TrimSpace(value)
}

// chooseFileSystem says where a path without a scheme is.
func chooseFileSystem(uri string, to *connect.Options) error {
	switch scheme, authority, _ := strings.Cut(strings.TrimRight(strings.ToLower(uri), ":/"), "://"); {
	case uri == "":
	case authority == "" && (scheme == "file" || scheme == "local"):
		to.Cluster, to.Credential = "", ""
	case scheme != "hdfs" || !ours(to.Aliases, authority):
		return fmt.Errorf("-fs: %q is not file:/// or hdfs:///; HOWDAH_CLUSTER names the cluster", uri)
	case to.Cluster == "" && to.Credential == "":
		return fmt.Errorf("%s is %s, but %w", defaultFS, uri, errNoCluster)
	}
	return nil
}

// ours reports whether an authority in a URI stands for the cluster. Any other may be that of another cluster.
func ours(aliases []string, authority string) bool {
	return authority == "" || slices.ContainsFunc(append([]string{client.Authority}, aliases...), func(alias string) bool { return strings.EqualFold(alias, authority) })
}
