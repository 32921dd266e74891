package real

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/howdah/howdah/core/env"
)

// keepOrphans makes this process the parent of whatever its descendants leave behind, so that none can slip out of its tree.
func keepOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) } // without it only process groups are killed

// numbers returns those in a file of the kernel's, from the line that begins with a word, or from all of it. A file that is gone has none.
func numbers(name, word string) (found []int64) {
	text, _ := os.ReadFile(name)
	for line := range bytes.Lines(text) {
		fields := bytes.Fields(line)
		if word != "" && (len(fields) == 0 || string(fields[0]) != word) {
			continue
		}
		for _, field := range fields {
			if n, err := strconv.ParseInt(string(field), 10, 64); err == nil {
				found = append(found, n)
			}
		}
	}
	return found
}

func number(name, word string) int64 { return append(numbers(name, word), 0)[0] }

func descendants(pid int) (all []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is sound
	for _, list := range lists {
		for _, child := range numbers(list, "") {
			all = append(append(all, int(child)), descendants(int(child))...)
		}
	}
	return all
}

// resident returns the memory of a process and its descendants that no file backs.
func resident(pid int) (total int64) {
	for _, pid := range append(descendants(pid), pid) {
		if pages := numbers(fmt.Sprintf("/proc/%d/statm", pid), ""); len(pages) > 2 {
			total += (pages[1] - pages[2]) * int64(os.Getpagesize())
		}
	}
	return total
}

func hostUsage() (u env.Usage) {
	const tick = 10 * time.Millisecond
	if times := numbers("/proc/stat", "cpu"); len(times) >= 8 {
		for _, ticks := range times[:8] {
			u.Available += time.Duration(ticks) * tick
		}
		u.Busy = u.Available - time.Duration(times[3]+times[4])*tick // idle, and waiting for a disk
	}
	u.Memory = (number("/proc/meminfo", "MemTotal:") - number("/proc/meminfo", "MemAvailable:")) << 10
	u.DiskBytes = (number("/proc/vmstat", "pgpgin") + number("/proc/vmstat", "pgpgout")) << 10
	counters, _ := filepath.Glob("/sys/class/net/*/statistics/[rt]x_bytes") // the pattern is sound
	for _, name := range counters {
		if filepath.Base(filepath.Dir(filepath.Dir(name))) != "lo" {
			u.NetworkBytes += number(name, "")
		}
	}
	return u
}
