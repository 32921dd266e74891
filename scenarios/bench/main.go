// Bench times Howdah's command beside its peers, in one run, and checks that their outputs agree.
// Run it with "make bench", with nothing else running.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// bench is one run's settings.
type bench struct {
	howdah, peer, dir string
	shape             string
	mib, runs         int
	tenth             bool
}

func main() {
	var b bench
	flag.StringVar(&b.howdah, "howdah", "bin/howdah", "the `program` to time")
	flag.StringVar(&b.peer, "peer", os.Getenv("HOWDAH_PEER"), "the `script` that runs Spark and Hadoop (default $HOWDAH_PEER); docs/performance.md says what it must do")
	flag.IntVar(&b.mib, "mib", 1024, "the size of each job's input, and of the large files")
	flag.IntVar(&b.runs, "runs", 3, "how often each is run; the median counts")
	only := flag.String("only", "", "run one part: jobs, cluster, fs, coding, gateway, overload, failover, sim, wide, or large, which runs only if it is named")
	flag.StringVar(&b.shape, "shape", "", "with -only wide or large, only the inputs whose name has this `text`")
	flag.BoolVar(&b.tenth, "tenth", false, "with -only wide, only the smaller size")
	flag.Parse()
	log.SetFlags(0)
	run := func() error { return b.run(*only) }
	if flag.NArg() > 0 {
		run = func() error { return tool(flag.Args()) }
	}
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(only string) (err error) {
	if b.dir, err = os.MkdirTemp("", "howdah-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }() // it holds nothing of value
	names := []string{"jobs", "cluster", "fs", "coding", "gateway", "overload", "failover", "sim", "wide", "large"}
	parts := []func() error{b.localJobs, b.clusterJobs, b.fileSystem, b.coding, b.gateway, b.overload, b.failover, b.simulator, b.wide, b.largeJobs}
	if only != "" && !slices.Contains(names, only) || b.runs < 1 || b.mib < 1 {
		return fmt.Errorf("-only is one of %v, and -runs and -mib are at least 1", names)
	}
	fmt.Printf("%d cores, %s/%s\n", runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH)
	if b.peer == "" {
		fmt.Println("Spark and Hadoop are left out, since HOWDAH_PEER is not set")
	} else if _, _, err := timed(b.peer, "install"); err != nil {
		return err
	}
	for i, part := range parts {
		if only == "" && names[i] != "large" || only == names[i] {
			if err := part(); err != nil {
				return fmt.Errorf("%s: %w", names[i], err)
			}
		}
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// timed runs a command in local mode, and returns what it printed and how long it took.
func timed(name string, args ...string) (string, float64, error) {
	command := exec.Command(name, args...)
	var output, said strings.Builder
	command.Stdout, command.Stderr, command.Env = &output, &said, append(os.Environ(), "LC_ALL=C", "HOWDAH_CLUSTER=", "HOWDAH_CREDENTIAL=")
	began := time.Now()
	if err := command.Run(); err != nil {
		return "", 0, fmt.Errorf("%v: %w: %s", command, err, &said)
	}
	return output.String(), time.Since(began).Seconds(), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
