package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/env"
)

const (
	taskMemory = "256"
	// largeScale is how many times as large the second input is.
	largeScale = 10
)

// shape is a kind of input. Its line gives the nth, without its end.
type shape struct {
	name, job string
	// files is how many there are for each GiB.
	files int
	line  func(b []byte, n uint64) []byte
}

// noise adds so many digits that only n decides.
func noise(b []byte, n uint64, digits int) []byte {
	var word [8]byte
	for end, x := len(b)+digits, n; len(b) < end; b = b[:min(len(b), end)] {
		x = env.Mix(x)
		binary.BigEndian.PutUint64(word[:], x)
		b = hex.AppendEncode(b, word[:])
	}
	return b
}

func shapes() []shape {
	random := func(b []byte, n uint64) []byte { return noise(b, n, 99) }
	return []shape{
		{"random lines", "sort", 0, random},
		{"one line is 90%", "sort", 0, func(b []byte, n uint64) []byte { return random(b, n*(1-min(n%10, 1))) }},
		{"one key has 90% of the values", "join", 0, func(b []byte, n uint64) []byte {
			return noise(append(noise(b, n*(1-min(n%10, 1)), 10), '\t'), n, 88)
		}},
		{"all keys distinct", "wordcount", 0, random},
		{"500 bytes of shared prefix", "sort", 0, func(b []byte, n uint64) []byte { return noise(noise(b, 0, 500), n, 20) }},
		{"10,000 files a GiB", "sort", 10_000, random},
		{"a 100 MB line", "sort", 0, func(b []byte, n uint64) []byte {
			if n == 1_000_000 {
				return noise(b, n, 100_000_000)
			}
			return random(b, n)
		}},
	}
}

// write returns the sum of the lines' hashes.
func (s shape) write(dir string, mib int) (digest uint64, err error) {
	files, n, line := max(s.files*mib/1024, 1), uint64(0), []byte{}
	w := bufio.NewWriterSize(nil, env.MiB)
	for i := range files {
		file, err := os.Create(filepath.Join(dir, strconv.Itoa(i)))
		if err != nil {
			return 0, err
		}
		w.Reset(file)
		for left := mib * env.MiB / files; left > 0; left, n = left-len(line), n+1 {
			line = s.line(line[:0], n)
			digest, line = digest+xxh3.Hash(line), append(line, '\n')
			_, _ = w.Write(line) // Flush has its error
		}
		if err := errors.Join(w.Flush(), file.Close()); err != nil {
			return 0, err
		}
	}
	return digest, nil
}

// check wants the same lines, in order if they were sorted, and with what the job adds to each.
func (s shape) check(out string, want uint64) error {
	var (
		got  uint64
		last []byte
	)
	ordered, added := true, []byte(map[string]string{"join": "\t", "wordcount": "\t1"}[s.job])
	err := eachLine(filepath.Join(out, "part-*"), func(line []byte) {
		if got += xxh3.Hash(bytes.TrimSuffix(line, added)); s.job == "sort" {
			ordered, last = ordered && bytes.Compare(last, line) <= 0, append(last[:0], line...)
		}
	})
	if err == nil && (got != want || !ordered) {
		err = fmt.Errorf("the output for %s is wrong", s.name)
	}
	return err
}

// largeJobs runs in local mode, where the process's peak is that of all its tasks together.
func (b *bench) largeJobs() error {
	cores := runtime.GOMAXPROCS(0)
	fmt.Printf("\nLocal mode with %s MiB a task, one run, output checked and synced; peak resident MiB of the whole process\n", taskMemory)
	const row = "  %-30s %-10s %9v %9v %6v %14v %14v\n"
	fmt.Printf(row, "", "", fmt.Sprint(b.mib, " MiB"), fmt.Sprint(largeScale*b.mib, " MiB"), "ratio", "peak, 1 task", fmt.Sprintf("peak, %d tasks", cores))
	for _, s := range shapes() {
		if !strings.Contains(s.name, b.shape) {
			continue
		}
		small, err := b.measure(s, b.mib, cores, 1)
		if err != nil {
			return err
		}
		large, err := b.measure(s, largeScale*b.mib, cores)
		if err != nil {
			return err
		}
		fmt.Printf(row, s.name, s.job, small[0].took.Round(10*time.Millisecond), large[0].took.Round(10*time.Millisecond),
			fmt.Sprintf("%.1f", large[0].took.Seconds()/small[0].took.Seconds()), small[1].peak, large[0].peak)
	}
	return nil
}

type usage struct {
	took time.Duration
	peak int64 // MiB
}

// measure runs a shape's job with each number of tasks at a time.
func (b *bench) measure(s shape, mib int, tasks ...int) (used []usage, err error) {
	in, out, none := b.path("in"), b.path("out"), b.path("none")
	defer func() { err = errors.Join(err, os.RemoveAll(in)) }()
	if err := errors.Join(os.Mkdir(in, 0o777), os.WriteFile(none, nil, 0o666)); err != nil {
		return nil, err
	}
	digest, err := s.write(in, mib)
	operands := []string{in, out}
	if s.job == "join" {
		operands = []string{in, none, out, "left"}
	}
	for i := 0; i < len(tasks) && err == nil; i++ {
		command := exec.Command(b.howdah, append([]string{"example", s.job,
			"-D", "mapreduce.map.memory.mb=" + taskMemory, "-D", "mapreduce.reduce.memory.mb=" + taskMemory}, operands...)...)
		command.Env = append(os.Environ(), "HOWDAH_CLUSTER=", "HOWDAH_CREDENTIAL=", fmt.Sprint("GOMAXPROCS=", tasks[i]))
		syscall.Sync()
		began := time.Now()
		peak, failure := peakOf(command)
		if failure != nil {
			return nil, failure
		}
		used = append(used, usage{time.Since(began), peak})
		err = errors.Join(s.check(out, digest), os.RemoveAll(out))
	}
	return used, err
}

// peakOf runs a command, and keeps reading its high-water mark from Linux. The one that wait
// returns is of no use, since a child begins with its parent's.
func peakOf(command *exec.Cmd) (mib int64, err error) {
	var said strings.Builder
	command.Stderr = &said
	if err := command.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				return 0, fmt.Errorf("%w: %s", err, &said)
			}
			return mib, nil
		case <-time.After(20 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid)) // it may just have ended
			if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
				kib, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
				mib = max(mib, kib>>10)
			}
		}
	}
}
