package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"syscall"

	"github.com/howdah/howdah/core/env"
)

// gateway runs the one Java program against both file systems.
func (b *bench) gateway() error {
	if b.peer == "" {
		return nil
	}
	fmt.Printf("\nHadoop's Java client, median of %d. Howdah: a gateway beside it, the same-host lane, 3 masters, everything synced. HDFS as above\n", b.runs)
	ours, theirs := map[string][]float64{}, map[string][]float64{}
	into := func(samples map[string][]float64) func(string) error {
		return func(address string) error {
			syscall.Sync() // nobody pays for another's writes
			output, _, err := timed(b.peer, "fsbench", address, "30000", strconv.Itoa(b.mib))
			for row, rate := range parseRates(output) {
				samples[row] = append(samples[row], rate)
			}
			return err
		}
	}
	for range b.runs {
		if err := errors.Join(b.withGateway(into(ours)), b.withHDFS(nil, into(theirs))); err != nil {
			return err
		}
	}
	for row, rates := range env.Sorted(ours) {
		fmt.Printf("  %-24s %6.0f (%.0f to %.0f)  %s %6.0f (%.0f to %.0f)  %.2fx\n", row, median(rates), slices.Min(rates), slices.Max(rates),
			plain, median(theirs[row]), slices.Min(theirs[row]), slices.Max(theirs[row]), median(rates)/median(theirs[row]))
	}
	return nil
}

func (b *bench) withGateway(use func(address string) error) error {
	return b.withCluster("cluster", nil, func(howdah []string) error {
		return serving(howdah, 1, []string{"gateway", "--hdfs", ":0"}, func(urls []string) error { return use(urls[0]) })
	})
}
