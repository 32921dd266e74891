package shell

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
)

func getconf() Tool {
	return Tool{
		Name: "getconf", Short: "Print a setting, as hdfs getconf does", failure: exitUsage,
		about: "Prints what a command would use, in Hadoop's units.", Example: "  howdah getconf -confKey dfs.blocksize",
		commands: []command{
			{"-confKey", "", "<key>", 1, 1, "Print a setting, or a property of Hadoop's files", (*shell).confKey},
			{"-namenodes", "", "", 0, 0, "Print the hosts of the masters", (*shell).nameNodes},
		},
	}
}

func (s *shell) confKey(operands []string) {
	key, keys := operands[0], s.Settings.Keys()
	if key == "fs.default.name" {
		key = defaultFS
	}
	value, err := s.site.get(key)
	if i := slices.IndexFunc(keys, func(k config.Key) bool { return k.Name == key }); i >= 0 {
		value = cmp.Or(value, config.Bare(keys[i].Value))
	} else if key == defaultFS {
		value = cmp.Or(value, map[bool]string{true: "file:///", false: strings.TrimSuffix(s.usual.URI("/"), "/")}[s.HDFS == nil])
	}
	if s.check(err) && value == "" {
		s.warn("Configuration %s is missing.", key)
		s.code = exitUsage
	} else if err == nil {
		fmt.Fprintln(s.out, strings.TrimSpace(value))
	}
}

func (s *shell) nameNodes([]string) {
	var hosts []string
	for _, master := range s.Masters.Present() {
		host, _, _ := net.SplitHostPort(master.Address) // it has been dialed
		hosts = append(hosts, host)
	}
	if len(hosts) == 0 {
		s.check(errNoCluster)
	} else {
		fmt.Fprintln(s.out, strings.Join(hosts, " "))
	}
}
