package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/howdah/howdah/scenarios/workload"
)

// eachJob makes the input of each job that is timed.
func (b *bench) eachJob(use func(job, in string) error) error {
	for _, job := range []struct{ name, input string }{{"wordcount", "words"}, {"sort", "records"}} {
		in := b.path("input")
		if err := b.makeInput(in, job.input, b.mib); err != nil {
			return err
		}
		if err := use(job.name, in); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) makeInput(name, kind string, mib int) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	if b.peer != "" {
		command := exec.Command(b.peer, "input", kind, strconv.Itoa(mib), "1")
		command.Stdout, command.Stderr = file, os.Stderr
		err = command.Run()
	}
	for i := 0; b.peer == "" && i < mib && err == nil; i++ {
		_, err = file.Write(workload.Text(uint64(i), 1<<20, false))
	}
	return errors.Join(err, file.Close())
}

func seconds(name string, args ...string) (float64, error) {
	_, seconds, err := timed(name, args...)
	return seconds, err
}

func (b *bench) spark(job, in, out string) (float64, error) {
	output, _, err := timed(b.peer, "spark", job, in, out)
	_, seconds, found := strings.Cut(output, "job_seconds ")
	if err != nil || !found {
		return 0, errors.Join(err, errors.New("the peer printed no job_seconds"))
	}
	return strconv.ParseFloat(strings.Fields(seconds + " ?")[0], 64)
}

// piped is a shell's pipeline that reads $1 and writes $2. SORT is the system's sort on all cores, with room for all its input.
func piped(name, pipeline, in string) contender {
	pipeline = strings.Replace(pipeline, "SORT", fmt.Sprintf("sort --parallel=%d -S 8G", runtime.GOMAXPROCS(0)), 1)
	return contender{name, func(out string) (float64, error) {
		if err := os.Mkdir(out, 0o777); err != nil {
			return 0, err
		}
		return seconds("sh", "-c", pipeline, "sh", in, filepath.Join(out, "part-0"))
	}}
}

func (b *bench) localJobs() error {
	fmt.Printf("\nLocal files, %d MiB, median of %d; outputs compared. A ratio is how many times as fast Howdah is\n", b.mib, b.runs)
	return b.eachJob(func(job, in string) error {
		all := []contender{{"Howdah, the whole command, output synced", func(out string) (float64, error) { return seconds(b.howdah, "example", job, in, out) }}}
		if b.peer != "" {
			all = append(all, contender{"Spark, job_seconds (no start-up), not synced", func(out string) (float64, error) { return b.spark(job, in, out) }})
		}
		if job == "sort" {
			return b.race(job, 1, append(all, piped("the system's sort, not synced", `SORT -o "$2" "$1"`, in)))
		}
		if err := b.race(job, 1, all); err != nil {
			return err
		}
		const mapper = `tr -s ' ' '\n'`
		return b.race("streaming", 1, []contender{
			{"Howdah, tr and uniq -c, output synced", func(out string) (float64, error) {
				return seconds(b.howdah, "streaming", "-input", in, "-output", out, "-mapper", mapper, "-reducer", "uniq -c", "-numReduceTasks", strconv.Itoa(runtime.GOMAXPROCS(0)))
			}},
			piped("tr | sort | uniq -c, not synced", mapper+` < "$1" | SORT | uniq -c > "$2"`, in),
		})
	})
}

// onCluster times a job whose input is already stored.
func onCluster(name string, howdah []string, job, in string) (contender, error) {
	_, err := seconds("env", append(howdah, "dfs", "-put", "-f", in, "/in")...)
	return contender{name, func(out string) (float64, error) {
		took, err := seconds("env", append(howdah, "example", job, "/in", "/out")...)
		_, fetched := seconds("env", append(howdah, "dfs", "-get", "/out", out)...)
		_, removed := seconds("env", append(howdah, "dfs", "-rm", "-r", "/out")...)
		return took, errors.Join(err, fetched, removed)
	}}, err
}

func (b *bench) onHDFS(address, job, in string) (contender, error) {
	dfs := func(args ...string) error {
		_, err := seconds(b.peer, append([]string{"dfs", "-fs", address}, args...)...)
		return err
	}
	return contender{"Spark on HDFS, job_seconds, not synced", func(out string) (float64, error) {
		took, err := b.spark(job, address+"/in", address+"/out")
		return took, errors.Join(err, dfs("-get", "/out", out), dfs("-rm", "-r", "/out"))
	}}, dfs("-put", "-f", in, "/in")
}

func (b *bench) clusterJobs() error {
	fmt.Printf("\n3 workers and 3 replicas, %d MiB, median of %d; outputs compared. The ratios are for the first lane, and for the second\n", b.mib, b.runs)
	return b.withCluster("same-host", nil, func(sameHost []string) error {
		return b.withCluster("quic-only", []string{"transport.same-host=quic"}, func(quicOnly []string) error {
			races := func(address string) error {
				return b.eachJob(func(job, in string) error { return b.clusterRace(job, in, sameHost, quicOnly, address) })
			}
			if b.peer == "" {
				return errors.Join(b.smallJob(sameHost), races(""))
			}
			return errors.Join(b.smallJob(sameHost), b.withHDFS(nil, races))
		})
	})
}

func (b *bench) clusterRace(job, in string, sameHost, quicOnly []string, hdfs string) error {
	first, err := onCluster("Howdah, same-host lane, whole command, synced", sameHost, job, in)
	second, failure := onCluster("Howdah, QUIC only", quicOnly, job, in)
	all := []contender{first, second}
	if err = errors.Join(err, failure); hdfs != "" && err == nil {
		var third contender
		third, err = b.onHDFS(hdfs, job, in)
		all = append(all, third)
	}
	if err != nil {
		return err
	}
	return b.race(job, 2, all)
}

func (b *bench) smallJob(howdah []string) error {
	in := b.path("small")
	if err := b.makeInput(in, "words", 1); err != nil {
		return err
	}
	ours, err := onCluster("1 MiB: Howdah, same-host lane, the whole command", howdah, "wordcount", in)
	all := []contender{ours}
	if err != nil {
		return err
	} else if b.peer != "" {
		all = append(all, contender{"1 MiB: Hadoop's local runner, the whole command", func(out string) (float64, error) {
			return seconds(b.peer, "mapreduce", "wordcount", in, out, "1")
		}})
	}
	return b.race("wordcount", 1, all)
}
