package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// props are the files that the manual's commands speak of.
const props = `
printf 'a b\nb c\n' | tee book.txt > notes.txt
mkdir -p logs/2026/01 venv/bin && cp book.txt logs/2026/01/01.log && cp book.txt logs/lost && gzip < book.txt > logs/one.gz
printf '#!/bin/sh\nexec sh "$@"\n' > venv/bin/python && chmod +x venv/bin/python && tar czf venv.tgz -C venv bin
echo cat | tee map.py reduce.py > train.py && export HOME=$PWD
printf 'job0\t1\t1\t1000\t100\t10\n' > FB-2009_samples_24_times_1hr_0.tsv
echo '<allocations><queue name="research"/></allocations>' > fair-scheduler.xml
echo 'hardware: {cores: 2}' > host.yaml
`

const withCluster = "howdah cluster up --dir c --masters 1; export HOWDAH_CLUSTER=$PWD/c; howdah dfs -put book.txt /in\n"

// elsewhere matches the commands that need other programs or fixed ports, or take minutes. Other tests and the Makefile's
// targets run their like.
var elsewhere = regexp.MustCompile(`(?m)^(make|git|spark-submit|curl|rsync|mkdir hdfs|howdah (gateway|cluster test|sim calibrate|sim run ten-thousand|experiment time-to-bug)|.*(s3a://|--image|crash-points)).*`)

// smaller makes the rest quick.
var smaller = strings.NewReplacer(
	"--for 1m", "--for 1s --seeds 1..", "--for 10m", "--for 1s --seeds 1..", "1..5000", "1..2", "1..1000", "1..2",
	"experiment late", "experiment late --seeds 1 --set cluster.racks=1 --set workload.size=1GiB",
	"experiment delay-scheduling", "experiment delay-scheduling --seeds 1 --set workload.count=1",
	"--set key=value", "--set dfs.replication=2", "--memory 2GiB", "--memory 256MiB", "-- python3", "-- sh",
)

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	for page, trial := range map[string]struct{ before, want string }{
		"../README.md":     {"", `^b\t2$`},
		"applications.md":  {withCluster, "^Submitted application"},
		"cluster.md":       {"", "master-3"},
		"coding.md":        {"howdah cluster up --dir c --masters 1 --workers 9; export HOWDAH_CLUSTER=$PWD/c\n", `^RS-6-3-1024k$`},
		"compatibility.md": {"export PATH=$PWD/.local/bin:$PATH\n", "^Found"},
		"federation.md":    {withCluster, " /logs$"},
		"research.md":      {"", "^PASS"},
		"scheduling.md":    {"export HOWDAH_CLUSTER=$PWD/c\n", "root.research"},
		"security.md":      {withCluster + "trap 'howdah dfs -ls /user/ann' EXIT\n", ` ann .* /user/ann/notes.txt$`},
		"shell.md":         {withCluster + "howdah dfs -put logs /\n", "^Difference between"},
		"simulator.md":     {"", "2 seeds from 1: 0 failed"},
		"storage.md":       {withCluster + "howdah dfs -put logs /\n", "^b c$"},
		"strategies.md":    {"", "the strategy was guided"},
		"streaming.md":     {"", "Output directory: out"},
	} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			defer stop(filepath.Join(dir, "c"))
			script := regexp.MustCompile(`\[(--[^]]*)]`).ReplaceAllString(strings.Join(blocks(t, page, "sh"), ""), "$1")
			script = strings.NewReplacer( // what happens between two commands
				"howdah yarn rmadmin", "howdah dfs -put book.txt /in; howdah yarn rmadmin", "howdah dfs -cp", "howdah dfs -rm /logs/lost; howdah dfs -cp",
			).Replace(smaller.Replace(elsewhere.ReplaceAllString(script, "")))
			command := exec.CommandContext(t.Context(), "bash", "-ec", props+trial.before+script)
			command.Dir, command.Env = dir, append(os.Environ(), "HOWDAH_CLUSTER=", "HOWDAH_CREDENTIAL=")
			output, err := command.CombinedOutput()
			if err != nil {
				t.Fatalf("%v:\n%s", err, output)
			}
			wantAll(t, string(output), trial.want)
		})
	}
}
