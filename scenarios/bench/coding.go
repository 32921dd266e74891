package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	iofs "io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/real/dfs"
	"github.com/howdah/howdah/scenarios/fsbench"
)

// The rows of the part on coding.
const (
	replicaWrite, codedWrite             = "write, 3 replicas", "write, RS-6-3"
	replicaRead, codedRead, degradedRead = "read, 3 replicas", "read, RS-6-3", "read, RS-6-3, 3 workers killed"
	firstRead                            = "the first read after the kill"
	storedRow                            = "bytes on the disks for each, RS-6-3"
)

func (b *bench) coding() error {
	fmt.Printf("\nErasure coding on 9 workers in 3 racks, everything synced. MiB/s of two streams, median of %d\n", b.runs)
	for _, lane := range [][]string{{sameHost}, {quicOnly, "transport.same-host=quic"}} {
		samples := map[string][]float64{}
		for run := range b.runs {
			measured, err := b.codingRates(run, lane[1:])
			if err != nil {
				return err
			}
			for row, rate := range measured {
				samples[row] = append(samples[row], rate)
			}
		}
		for _, pair := range [][2]string{{replicaWrite}, {codedWrite, replicaWrite}, {replicaRead}, {codedRead, replicaRead}, {degradedRead, codedRead}, {firstRead, codedRead}, {storedRow}} {
			own := samples[pair[0]]
			if fmt.Printf("  %-10s %-36s %8.5g (%.5g to %.5g)", lane[0], pair[0], median(own), slices.Min(own), slices.Max(own)); pair[1] != "" {
				fmt.Printf("  %.2fx of %s", median(own)/median(samples[pair[1]]), pair[1])
			}
			fmt.Println()
		}
	}
	return nil
}

func (b *bench) codingRates(run int, settings []string) (measured rates, err error) {
	dir := b.path("coding")
	measured = rates{}
	err = b.withNodes("coding", []string{"--workers", "9", "--racks", "3"}, settings, func([]string) error {
		c, err := dfs.Connect(context.Background(), connect.Options{Cluster: dir})
		if err != nil {
			return err
		}
		defer c.Close()
		time := func(row, dir string, step func(*dfs.Client, string, int) (float64, error)) {
			if syscall.Sync(); err == nil {
				measured[row], err = step(c, dir, b.mib)
			}
		}
		err = errors.Join(c.Mkdir("/replicas", iofs.ModePerm), c.Mkdir("/coded", iofs.ModePerm), c.SetCoding("/coded", hdfs.DefaultCoding.String()))
		time(codedWrite, "/coded", fsbench.WriteLarge)
		measured[storedRow] = float64(storedBytes(dir)) / float64(b.mib*env.MiB)
		time(replicaWrite, "/replicas", fsbench.WriteLarge)
		time(replicaRead, "/replicas", fsbench.ReadLarge)
		time(codedRead, "/coded", fsbench.ReadLarge)
		time(codedRead, "/coded", fsbench.ReadLarge) // the second counts, as it does after the kill
		if err == nil {
			err = b.killWorkers(dir, run)
		}
		time(firstRead, "/coded", fsbench.ReadLarge) // which waits to find out who is dead
		time(degradedRead, "/coded", fsbench.ReadLarge)
		return err
	})
	return measured, err
}

// storedBytes adds up the room that a cluster's replicas take, with their checksums.
func storedBytes(dir string) (bytes int64) {
	names, _ := filepath.Glob(filepath.Join(dir, "*", hdfs.DataNode, "*", "blocks", "*")) // the pattern is sound
	for _, name := range names {
		var stat syscall.Stat_t
		if syscall.Stat(name, &stat) == nil {
			bytes += stat.Blocks * 512
		}
	}
	return bytes
}

// killWorkers kills three, which differ from one run to the next.
func (b *bench) killWorkers(dir string, run int) error {
	output, _, err := timed(b.howdah, "cluster", "status", "--dir", dir, "--json")
	var status struct{ Nodes []cluster.NodeStatus }
	if err := errors.Join(err, json.Unmarshal([]byte(output), &status)); err != nil {
		return err
	}
	workers := slices.DeleteFunc(status.Nodes, func(n cluster.NodeStatus) bool { return !strings.HasPrefix(n.Name, "worker-") })
	for i := range 3 {
		err = errors.Join(err, syscall.Kill(workers[(3*run+i)%len(workers)].PID, syscall.SIGKILL))
	}
	return err
}
