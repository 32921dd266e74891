package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/howdah/howdah/core/env"
)

// rates are a system's, by the name of the row.
type rates map[string]float64

// listRow is the row of whole dfs -ls processes a second.
const listRow = "dfs-ls"

var (
	rowPattern = regexp.MustCompile(`(?m)^(\S+) (\d+) (ops|MiB)/s$`)
	encryption = []string{"dfs.encrypt.data.transfer=true", "dfs.block.access.token.enable=true", "dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding"}
)

// parseRates lets a later round replace an earlier one.
func parseRates(output string) rates {
	parsed := rates{}
	for _, row := range rowPattern.FindAllStringSubmatch(output, -1) {
		parsed[row[1]], _ = strconv.ParseFloat(row[2], 64) // it is digits
	}
	return parsed
}

// The systems that are timed.
const (
	sameHost  = "same host"
	quicOnly  = "QUIC only"
	overTCP   = "TCP"
	plain     = "plain HDFS"
	encrypted = "encrypted HDFS"
)

func (b *bench) fileSystem() error {
	fmt.Printf("\nFile system, median of %d. Howdah: 3 masters, 3 replicas, everything synced. HDFS: 1 NameNode, 3 replicas, synced only where the row says so\n", b.runs)
	systems := map[string]func() (rates, error){
		sameHost: func() (rates, error) { return b.howdahRates(600) },
		quicOnly: func() (rates, error) { return b.howdahRates(30_000, "transport.same-host=quic") },
		overTCP:  func() (rates, error) { return b.howdahRates(600, "transport.same-host=quic", "transport.bulk=tcp") },
	}
	if b.peer != "" {
		systems[plain] = func() (rates, error) { return b.hadoopRates(30_000) }
		systems[encrypted] = func() (rates, error) { return b.hadoopRates(20, encryption...) }
	}
	samples := map[[2]string][]float64{}
	for range b.runs {
		for system, measure := range env.Sorted(systems) {
			syscall.Sync() // nobody pays for another's writes
			measured, err := measure()
			if err != nil {
				return err
			}
			for row, rate := range measured {
				samples[[2]string{system, row}] = append(samples[[2]string{system, row}], rate)
			}
		}
	}
	for _, c := range [][3]string{
		{"stat", quicOnly, plain}, {"create", quicOnly, plain}, {"mkdir", quicOnly, plain}, {"rename", quicOnly, plain}, {"delete", quicOnly, plain},
		{"write-4KiB-file", quicOnly, plain}, {"write-3-replicas-synced", quicOnly, encrypted}, {"read", quicOnly, encrypted},
		{"write-3-replicas-synced", overTCP, encrypted}, {"read", overTCP, encrypted},
		{"write-3-replicas-synced", sameHost, plain}, {"read", sameHost, plain}, {listRow, sameHost, plain},
	} {
		ours, theirs := samples[[2]string{c[1], c[0]}], samples[[2]string{c[2], c[0]}]
		if fmt.Printf("  %-24s %-10s %6.0f (%.0f to %.0f)", c[0], c[1], median(ours), slices.Min(ours), slices.Max(ours)); theirs != nil {
			fmt.Printf("  %s %.5g  %.2fx", c[2], median(theirs), median(ours)/median(theirs))
		}
		fmt.Println()
	}
	return b.diskRate()
}

func (b *bench) howdahRates(operations int, settings ...string) (measured rates, err error) {
	err = b.withCluster("cluster", settings, func(howdah []string) error {
		output, _, err := timed("env", append(howdah, "bench", "fs", "--operations", strconv.Itoa(operations), "--mib", strconv.Itoa(b.mib))...)
		if err == nil {
			measured, err = withListing(parseRates(output), "env", append(howdah, "dfs", "-ls", "/")...)
		}
		return err
	})
	return measured, err
}

func (b *bench) hadoopRates(operations int, settings ...string) (measured rates, err error) {
	err = b.withHDFS(settings, func(address string) error {
		output, _, err := timed(b.peer, "fsbench", address, strconv.Itoa(operations), strconv.Itoa(b.mib))
		if err == nil {
			measured, err = withListing(parseRates(output), b.peer, "dfs", "-fs", address, "-ls", "/")
		}
		return err
	})
	return measured, err
}

// withListing adds the row of a command's whole process.
func withListing(measured rates, name string, args ...string) (_ rates, err error) {
	times := make([]float64, 5)
	for i := range times {
		if _, times[i], err = timed(name, args...); err != nil {
			return nil, err
		}
	}
	measured[listRow] = 1 / median(times)
	return measured, nil
}

// diskRate writes as much as three replicas are, with nothing in between.
func (b *bench) diskRate() error {
	name, piece := filepath.Join(b.dir, "plain"), []byte(strings.Repeat("x", env.MiB))
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	began := time.Now()
	for i := 0; i < 3*b.mib && err == nil; i++ {
		_, err = file.Write(piece)
	}
	err = errors.Join(err, file.Sync(), file.Close())
	fmt.Printf("  a plain loop that writes and syncs three copies: %.0f MiB/s\n", float64(b.mib)/time.Since(began).Seconds())
	return errors.Join(err, os.Remove(name))
}
