package cmd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// refusalMemory is what a command may take to find that something is too large.
const refusalMemory = 400 << 20

func TestWhatIsPastALimitIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("other systems count memory otherwise")
	}
	c, dir := newCluster(t, "--masters", "1", "--workers", "1", "--set", "yarn.resourcemanager.scheduler.class=fair"), t.TempDir()
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for name, text := range map[string]string{
		"laughs.yaml": laughs, "deep.yaml": "faults: " + strings.Repeat("[", 100_000), "line": "a\n",
		"queues.xml": "<allocations>" + strings.Repeat(`<queue name="q">`, 17) + strings.Repeat("</queue>", 17) + "</allocations>",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	entries := make([]string, 33)
	for i := range entries {
		entries[i] = fmt.Sprintf("user:u%d:r--", i)
	}
	for _, trial := range [][2]string{
		{"truncate -s 8G huge; howdah sim run huge", "16 ?MiB"},
		{"howdah experiment huge --out out", "16 ?MiB"},
		{"howdah cluster init huge --out out", "16 ?MiB"},
		{"howdah dfs -conf huge -ls /", "16 ?MiB"},
		{"howdah yarn rmadmin -refreshQueues huge", "1 ?MiB"},
		{"howdah yarn rmadmin -refreshQueues queues.xml", `\b16\b`},
		{"howdah sim run swim --set workload.trace=huge", "1 ?GiB"},
		{"howdah sim run laughs.yaml", "2,?000,?000|million"},
		{"howdah sim run deep.yaml", `\b32\b`},
		{"howdah sim run partition --set cluster.workers-per-rack=7000", "20,?000"},
		{"howdah sim run partition --set duration=367d", "366|a year"},
		{"howdah sim run rack-failure --set workload.size=2GiB", "1 ?GiB"},
		{"howdah cluster test partition --set cluster.workers-per-rack=30", `\b64\b`},
		{"howdah experiment late --seeds 1000000 --out out", "1,?000,?000|million"},
		{"howdah cluster up --dir many --workers 257", "256"},
		{"howdah cluster up --dir many --set dfs.federation.mounts=$(seq -s, -f /m%g 16)", `\b15\b`},
		{"howdah cluster up --dir many --masters 9", `\b5\b`},
		{"seq -f '  - {name: h%g, address: 127.0.0.1, roles: [worker]}' 10001 | sed '1i hosts:' > hosts.yaml; howdah cluster init hosts.yaml --out out", "10,?000"},
		{"howdah sim run partition --set workload.clients=1001", "1,?000"},
		{"howdah sim run ten-thousand --set workload.blocks=20000001", "20,?000,?000|million"},
		{"seq -f 'j%.0f 0 0 1 1 1' 1000001 > trace; howdah sim run swim --set workload.trace=trace", "1,?000,?000|million"},
		{"howdah dfs -D dfs.blocksize=2t -put line /vast", "1 ?TiB"},
		{"howdah dfs -touchz /marked; for i in $(seq 33); do howdah dfs -setfattr -n user.$i /marked; done", `\b32\b`},
		{"howdah user groups ann $(seq -f g%g 1025)", "1,?024"},
		{"HOWDAH_CLUSTER= howdah example sort huge out -D mapreduce.input.fileinputformat.split.maxsize=1k", "1,?000,?000|million"},
		{"mkdir side; (cd side; seq 10001 | xargs touch); HOWDAH_CLUSTER= howdah streaming -files $(seq -s, -f side/%g 10001) -input line -output out -mapper cat", "10,?000"},
		{"HOWDAH_CLUSTER= howdah streaming -input line -output out -mapper \"sh -c 'seq -f reporter:counter:g,%g,1 999 >&2'\"", `counters\.max`},
		{"howdah dfs -mkdir /" + strings.Repeat("n", 256), "255"},
		{"howdah dfs -mkdir -p " + strings.Repeat("/d", 1001), "1,?000"},
		{"howdah dfs -mkdir -p " + strings.Repeat("/"+strings.Repeat("n", 200), 40), "8,?000"},
		{"howdah dfs -ls '/" + strings.Repeat("{a,b}", 40) + "'", "100,?000"},
		{"howdah dfs -put line /line; howdah dfs -setrep 513 /line", "512"},
		{"howdah dfs -setfacl -m " + strings.Join(entries, ",") + " /line", `\b32\b`},
		{"howdah dfs -setfattr -n user.a -v " + strings.Repeat("v", 16<<10) + " /line", "16384|16 ?KiB"},
		{"howdah example sort /line /out --reducers 100001", "100,?000"},
		{"howdah yarn run --containers 100001 -- true", "100,?000"},
		{"HOWDAH_CLUSTER= howdah example sort huge out -D mapreduce.map.memory.mb=200", "83886080 bytes"},
	} {
		command := exec.CommandContext(t.Context(), "bash", "-ec", trial[0])
		command.Dir, command.Env = dir, append(os.Environ(), "HOWDAH_CLUSTER="+c.dir)
		said, err := command.CombinedOutput()
		if err == nil || !regexp.MustCompile(trial[1]).Match(said) {
			t.Errorf("%.100s ended with %v, and does not name the limit %q: %.600s", trial[0], err, trial[1], said)
		} else if took := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; took > refusalMemory {
			t.Errorf("%.100s took %d MiB", trial[0], took>>20)
		}
	}
}
