package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/scenarios/workload"
)

// contender writes a job's output as part files in a directory, and returns its time.
type contender struct {
	name string
	run  func(job, in, out string) (float64, error)
}

func (b *bench) contenders(job string) []contender {
	all := []contender{{"Howdah, the whole command, output synced", func(job, in, out string) (float64, error) {
		_, seconds, err := timed(b.howdah, "example", job, in, out)
		return seconds, err
	}}}
	if b.peer != "" {
		all = append(all, contender{"Spark, job_seconds (no start-up), not synced", func(job, in, out string) (float64, error) {
			output, _, err := timed(b.peer, "spark", job, in, out)
			_, seconds, found := strings.Cut(output, "job_seconds ")
			if err != nil || !found {
				return 0, errors.Join(err, errors.New("the peer printed no job_seconds"))
			}
			return strconv.ParseFloat(strings.Fields(seconds + " ?")[0], 64)
		}})
	}
	if job == "sort" {
		all = append(all, contender{"the system's sort, not synced", func(_, in, out string) (float64, error) {
			if err := os.Mkdir(out, 0o777); err != nil {
				return 0, err
			}
			_, seconds, err := timed("sort", "-S", "4G", "-o", filepath.Join(out, "part-0"), in)
			return seconds, err
		}})
	}
	return all
}

func (b *bench) jobs() error {
	fmt.Printf("\nLocal mode, %d MiB, median of %d\n", b.mib, b.runs)
	for _, job := range []struct{ name, input string }{{"wordcount", "words"}, {"sort", "records"}} {
		in := b.path("input")
		if err := b.makeInput(in, job.input); err != nil {
			return err
		}
		if err := b.race(job.name, in); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) makeInput(name, kind string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	if b.peer != "" {
		command := exec.Command(b.peer, "input", kind, strconv.Itoa(b.mib), "1")
		command.Stdout, command.Stderr = file, os.Stderr
		err = command.Run()
	}
	for i := 0; b.peer == "" && i < b.mib && err == nil; i++ {
		_, err = file.Write(workload.Text(uint64(i), 1<<20, false))
	}
	return errors.Join(err, file.Close())
}

// race takes the contenders in turn, so that a change in the machine's speed meets them all.
func (b *bench) race(job, in string) error {
	contenders, out := b.contenders(job), b.path("output")
	times := make([][]float64, len(contenders))
	var first uint64
	for run := range b.runs {
		for i, c := range contenders {
			syscall.Sync() // nobody pays for another's writes
			seconds, err := c.run(job, in, out)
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
		if fmt.Printf("  %-10s %-46s %6.2f s", job, c.name, median(times[i])); i > 0 {
			fmt.Printf("  Howdah is %.1fx as fast; same output", median(times[i])/median(times[0]))
		}
		fmt.Println()
	}
	return nil
}

// digestOf hashes the lines of a directory's parts, in their order or in any.
func digestOf(dir string, ordered bool) (digest uint64, err error) {
	parts, err := filepath.Glob(filepath.Join(dir, "part-*"))
	if len(parts) == 0 {
		return 0, errors.Join(err, fmt.Errorf("%s has no parts", dir))
	}
	for _, part := range parts {
		file, err := os.Open(part)
		if err != nil {
			return 0, err
		}
		lines := bufio.NewScanner(file)
		for lines.Buffer(make([]byte, 1<<20), 1<<20); lines.Scan(); {
			if ordered {
				digest = xxh3.HashSeed(lines.Bytes(), digest)
			} else {
				digest += xxh3.Hash(lines.Bytes())
			}
		}
		if err := errors.Join(lines.Err(), file.Close()); err != nil {
			return 0, err
		}
	}
	return digest, nil
}
