package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the table in docs/settings.md")

func TestValuesAreReadAsPeopleWriteThem(t *testing.T) {
	s := Default()
	if err := s.Apply("DFS.BlockSize = 64m", "mapreduce.task.io.sort.mb=200", "dfs.heartbeat.interval=2",
		"dfs.client.socket-timeout=1500", "mapreduce.map.memory.mb=1.5 GiB", "dfs.namenode.dead.datanode.interval=1M 30S"); err != nil {
		t.Fatal(err)
	}
	want := Default()
	want.BlockSize, want.SortBuffer, want.MapMemory = 64<<20, 200<<20, 1536<<20
	want.Heartbeat, want.DataTimeout, want.DeadAfter = 2*time.Second, 1500*time.Millisecond, 90*time.Second
	if diff := cmp.Diff(want, s); diff != "" {
		t.Error(diff)
	}
	again := Default()
	if err := again.Apply(s.Changes()...); err != nil || !cmp.Equal(s, again) {
		t.Errorf("%v does not give the same settings: %v", s.Changes(), err)
	}
}

func TestWrongSettingsAreNamed(t *testing.T) {
	for assignment, want := range map[string]string{
		"dfs.replicaton=2":                   "did you mean dfs.replication?",
		"dfs.replication=0":                  `dfs.replication: "0" is not a whole number from 1 to 512`,
		"dfs.blocksize=big":                  `"big" is not a size`,
		"dfs.blocksize=99999999999999999999": "is not a size",
		"dfs.blocksize=1,024":                "is not a size",
		"dfs.heartbeat.interval=-1s":         "is not a duration",
		"dfs.replication":                    "not of the form key=value",
		"dfs.heartbeat.interval=1m":          "at least twice dfs.heartbeat.interval",
	} {
		s := Default()
		err := s.Apply(assignment)
		if err == nil {
			err = s.Validate()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", assignment, err, want)
		}
	}
}

func TestTheManualListsEverySetting(t *testing.T) {
	const file, header = "../../docs/settings.md", "| Key | Default | Meaning |\n|---|---|---|\n"
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(text), header)
	want += header
	for _, key := range Default().Keys() {
		want += fmt.Sprintf("| `%s` | %s | %s |\n", key.Name, key.Default, key.Meaning)
	}
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(text)); diff != "" {
		t.Errorf("run make generate:\n%s", diff)
	}
}
