package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"sync"

	"github.com/colinmarc/hdfs/v2"

	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/real/dfs"
	"github.com/howdah/howdah/scenarios/workload"
)

// fillers is how many goroutines make directories.
const fillers = 32

// tool does what the scripts in wide.yaml call this program for.
func tool(args []string) error {
	n, err := strconv.Atoi(args[len(args)-1])
	switch {
	case err == nil && args[0] == "text":
		for i := 0; i < n && err == nil; i++ {
			_, err = os.Stdout.Write(workload.Text(uint64(i), 1<<20, false))
		}
		return err
	case err == nil && args[0] == "fill" && len(args) == 4:
		return fill(args[1], args[2], n)
	}
	return fmt.Errorf("%q is not a flag", args[0])
}

type dirMaker interface {
	Mkdir(name string, mode fs.FileMode) error
}

// fill makes directories in a new one: through Howdah's client, or on an HDFS through one of colinmarc's for each goroutine.
func fill(system, dir string, n int) error {
	dial := sync.OnceValues(func() (dirMaker, error) { return dfs.Connect(context.Background(), connect.FromEnvironment()) })
	if system != "howdah" {
		dial = func() (dirMaker, error) {
			me, err := user.Current()
			if err != nil {
				return nil, err
			}
			return hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{system}, User: me.Username})
		}
	}
	first, err := dial()
	if err != nil {
		return err
	} else if err := first.Mkdir(dir, 0o755); err != nil {
		return err
	}
	var group sync.WaitGroup
	failures := make([]error, fillers)
	for start := range fillers {
		group.Go(func() {
			c, err := dial()
			for i := start; i < n && err == nil; i += fillers {
				err = c.Mkdir(fmt.Sprint(dir, "/entry-", i), 0o755)
			}
			failures[start] = err
		})
	}
	group.Wait()
	return cmp.Or(failures...)
}
