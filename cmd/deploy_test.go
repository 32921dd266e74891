package cmd

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	specs "github.com/opencontainers/runtime-spec/specs-go"
)

// apart runs a script in a folder, with processes, mounts and a network of its own, and returns what it printed.
func apart(t *testing.T, dir, script string, needs ...string) string {
	t.Helper()
	for _, program := range append(needs, "ip") {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
	namespaces := []string{"--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if exec.Command("unshare", append(namespaces, "true")...).Run() != nil {
		t.Skip("only root can make namespaces")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "unshare", append(namespaces, "bash", "-exc", "mount -t tmpfs none /run; ip link set lo up\n"+script)...)
	command.Dir, command.WaitDelay = dir, time.Second
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

func wantAll(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Fatalf("nothing matches %q in:\n%s", pattern, text)
		}
	}
}

// guide returns the commands of the rehearsal, block by block.
func guide(t *testing.T) []string { return blocks(t, "deployment.md", "sh") }

func TestTheDeploymentGuideWorksWordForWord(t *testing.T) {
	t.Parallel()
	wantAll(t, apart(t, t.TempDir(), strings.Join(guide(t), ""), "nft"),
		`^ *worker-[34]\s+RUNNING.*[1-9]$`, `^PROBLEM  worker-3 does not answer`, `^PROBLEM  worker-4 does not answer`, `^100000\s*$`,
		`^worker-1 +\d+ +10.77.1.21:7420 `, `^master-3 +\d+ +10.77.3.2:7420 `, `is HEALTHY`)
}

func TestADeployedClusterChangesWhileItRunsAndTheDoctorNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	const script = `
start() { ip netns exec $1 howdah node --dir cluster/$1 --log cluster/$1/log & }
host() {
  ip netns add $1; ip link add $1 type veth peer name eth0 netns $1; ip link set $1 master howdah up
  ip -n $1 address add $2/16 dev eth0; ip -n $1 link set eth0 up; ip -n $1 link set lo up
}
host master-4 10.77.4.1; host roamer 10.77.4.2; mkdir disk-a disk-b
cat >> hosts.yaml <<END
  - {name: master-4, address: 10.77.4.1, roles: master}
  - {name: roamer, address: auto, roles: worker, disks: [$PWD/disk-a, $PWD/disk-b]}
END
howdah cluster apply hosts.yaml
start master-4; start roamer
howdah cluster status --wait 1m
howdah cluster remove master-1
howdah dfs -setrep -w 5 /numbers
ls disk-a/howdah-roamer/blocks disk-b/howdah-roamer/blocks
ip -n roamer address flush dev eth0; ip -n roamer address add 10.77.4.3/16 dev eth0
until howdah dfsadmin -printTopology | grep '10.77.4.3:7420 (roamer)'; do sleep 0.5; done

# A master that has lost all that it had is refilled, and does not found a cluster of its own.
kill -9 $(ip netns pids master-2); sleep 0.2
find cluster/master-2 -mindepth 1 ! -name identity.pem -delete; start master-2
howdah cluster status --wait 1m
grep -c 'is a voting member again' cluster/master-2/log | sed 's/^/rejoined /'

# Without this capability a node cannot force its buffers past the system's limit.
kill $(ip netns pids worker-4); sleep 0.5
ip netns exec worker-4 setpriv --bounding-set -net_admin howdah node --dir cluster/worker-4 --log cluster/worker-4/log &
until ip netns exec worker-4 howdah node health --dir cluster/worker-4; do sleep 0.2; done
ip netns exec worker-1 nft 'add table ip t; add chain ip t in { type filter hook input priority 0; }; add rule ip t in udp dport 7420 drop'
ip link set worker-2 mtu 1000
kill $(ip netns pids worker-3); sleep 0.5
howdah cluster doctor || echo "doctor exits with $?"
`
	want := []string{
		`^Restarted worker-4$`, `^Added roamer\.`, `^rejoined 2$`, `^doctor exits with 1$`, `^PROBLEM  worker-1 does not answer: UDP to 10.77.1.11:7420 is blocked`,
		`^PROBLEM  worker-2 does not answer: the MTU on the way to 10.77.1.12:7420 is too low`, `^PROBLEM  worker-3 does not answer: nothing listens`,
	}
	if limit, _ := os.ReadFile("/proc/sys/net/core/rmem_max"); len(limit) < len("7340032\n") {
		want = append(want, `^warning  master-1 has socket buffers capped at .*\(also .*worker-4`)
	}
	wantAll(t, apart(t, t.TempDir(), strings.Join(guide(t)[:4], "")+script, "nft", "setpriv"), want...)
}

// image follows the Dockerfile: it fills the root, and returns its variables and what the instructions that are lists say.
func image(t *testing.T, root string) (variables []string, lists map[string][]string) {
	text, err := os.ReadFile("../docs/containers/Dockerfile")
	lists = map[string][]string{}
	for line := range strings.Lines(string(text)) {
		switch words := strings.Fields(line); words[0] {
		case "COPY":
			build := exec.Command("go", "build", "-o", filepath.Join(root, words[2]), "./"+words[1])
			build.Env = append(os.Environ(), "CGO_ENABLED=0")
			err = errors.Join(err, build.Run())
		case "ENV":
			variables = append(variables, words[1])
		case "HEALTHCHECK", "ENTRYPOINT", "CMD":
			var list []string
			_, items, _ := strings.Cut(line, "[")
			err = errors.Join(err, json.Unmarshal([]byte("["+items), &list))
			lists[words[0]] = list
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return variables, lists
}

func TestTheImageRunsAsProcessOne(t *testing.T) {
	if _, err := exec.LookPath("crun"); err != nil || os.Geteuid() != 0 {
		t.Skip("it needs crun and root")
	}
	t.Parallel()
	dir := t.TempDir()
	variables, lists := image(t, filepath.Join(dir, "rootfs"))
	var capabilities []string
	for name := range strings.FieldsSeq("CHOWN DAC_OVERRIDE FSETID FOWNER MKNOD NET_RAW SETGID SETUID SETFCAP SETPCAP NET_BIND_SERVICE SYS_CHROOT KILL AUDIT_WRITE") {
		capabilities = append(capabilities, "CAP_"+name)
	}
	bundle, _ := json.Marshal(specs.Spec{
		Version: "1.0.2", Root: &specs.Root{Path: "rootfs", Readonly: true},
		Process: &specs.Process{
			Args: slices.Concat(lists["ENTRYPOINT"], lists["CMD"]), Env: variables, Cwd: "/",
			Capabilities: &specs.LinuxCapabilities{Bounding: capabilities, Effective: capabilities, Permitted: capabilities},
		},
		Mounts: []specs.Mount{
			{Destination: "/proc", Type: "proc", Source: "proc"}, {Destination: "/dev", Type: "tmpfs", Source: "tmpfs"},
			{Destination: "/data", Type: "bind", Source: filepath.Join(dir, "data"), Options: []string{"bind", "rw"}},
			{Destination: "/run/secrets/identity.pem", Type: "bind", Source: filepath.Join(dir, "cluster/only/identity.pem"), Options: []string{"bind", "ro"}},
		},
		Linux: &specs.Linux{Namespaces: []specs.LinuxNamespace{{Type: specs.PIDNamespace}, {Type: specs.MountNamespace}}},
	})
	if err := os.WriteFile(filepath.Join(dir, "config.json"), bundle, 0o600); err != nil {
		t.Fatal(err)
	}
	wantAll(t, apart(t, dir, `
umount /sys/fs/cgroup/unified || true
crun() { command crun --root $PWD/state --cgroup-manager=disabled "$@"; }
echo 'hosts: [{name: only, address: 127.0.0.1, roles: [master, worker]}]' > hosts.yaml
howdah cluster init hosts.yaml --out cluster; mkdir data; chmod 755 rootfs rootfs/usr rootfs/usr/local rootfs/usr/local/bin
export HOWDAH_CLUSTER=cluster
crun run --no-new-keyring node & running=$!
howdah cluster status --wait 1m
crun exec node `+strings.Join(lists["HEALTHCHECK"], " ")+` --json
howdah user add ann --out ann.yaml --groups supergroup
echo to be or not to be | howdah dfs -put - /in
HOWDAH_CREDENTIAL=ann.yaml howdah example wordcount /in /out
howdah dfs -cat '/out/*'
howdah cluster restart
crun kill node TERM; wait $running
grep -rl 'PRIVATE KEY' data || echo the data has no key
`, "crun"), `^be\t2$`, `^Restarted only$`, `^the data has no key$`, `"descendants": 0`)
}

func TestTheUnitIsSound(t *testing.T) {
	howdah, err := exec.LookPath("howdah")
	unit, failure := os.ReadFile("../real/cluster/howdah.service")
	name := filepath.Join(t.TempDir(), "howdah.service")
	if _, missing := exec.LookPath("systemd-analyze"); missing != nil {
		t.Skip("systemd is not installed")
	} else if err := errors.Join(err, failure, os.WriteFile(name, []byte(strings.ReplaceAll(string(unit), "/usr/local/bin/howdah", howdah)), 0o644)); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("systemd-analyze", "verify", name).CombinedOutput(); err != nil || strings.Contains(string(output), "howdah.service") {
		t.Errorf("%v: %s", err, output)
	}
}
