package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/zeebo/xxh3"
)

// contender leaves a job's output as part files in a local directory, and returns the job's time.
type contender struct {
	name string
	run  func(out string) (float64, error)
}

// race takes the contenders in turn, so that a change in the machine's speed meets them all. The first so many are Howdah.
func (b *bench) race(job string, ours int, contenders []contender) error {
	out, times := b.path("output"), make([][]float64, len(contenders))
	var first uint64
	for run := range b.runs {
		for i, c := range contenders {
			syscall.Sync() // nobody pays for another's writes
			seconds, err := c.run(out)
			if times[i] = append(times[i], seconds); err != nil {
				return err
			}
			digest, err := digestOf(out, job == "sort")
			if err := errors.Join(err, os.RemoveAll(out)); err != nil {
				return err
			}
			if run == 0 && i == 0 {
				first = digest
			} else if digest != first {
				return fmt.Errorf("the output of %s differs: %s", job, c.name)
			}
		}
	}
	for i, c := range contenders {
		fmt.Printf("  %-10s %-50s %7.3f s", job, c.name, median(times[i]))
		for k := 0; k < ours && i >= ours; k++ {
			fmt.Printf("  %.1fx", median(times[i])/median(times[k]))
		}
		fmt.Println()
	}
	return nil
}

// eachLine reads the files that match a pattern.
func eachLine(pattern string, take func(line []byte)) error {
	names, err := filepath.Glob(pattern)
	if len(names) == 0 {
		return errors.Join(err, fmt.Errorf("nothing matches %s", pattern))
	}
	buffer := make([]byte, 1<<20)
	for _, name := range names {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		lines := bufio.NewScanner(file)
		for lines.Buffer(buffer, 1<<30); lines.Scan(); {
			take(lines.Bytes())
		}
		if err := errors.Join(lines.Err(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// digestOf hashes the lines of a directory's parts, in their order or in any. It leaves out the tab that Streaming puts at their end.
func digestOf(dir string, ordered bool) (digest uint64, err error) {
	err = eachLine(filepath.Join(dir, "part-*"), func(line []byte) {
		if ordered {
			digest = xxh3.HashSeed(line, digest)
		} else {
			digest += xxh3.Hash(bytes.TrimSuffix(line, []byte("\t")))
		}
	})
	return digest, err
}
