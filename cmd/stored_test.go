package cmd

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/real/connect"
)

// The files in testdata/format-1 were written by the first format's code, and must never be rewritten.
func TestClusterOpensWhatFormat1Stored(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--workers", "1", "--set", "mapreduce.cluster.trusted-users=root")
	owner := filepath.Join(t.TempDir(), "root.yaml") // of the stored files, whoever runs the test
	if output, err := c.howdah("user", "add", "root", "--out", owner); err != nil {
		t.Fatal(err, output)
	}
	c.kill(everyNode)
	for _, folder := range []string{"master-1/namenode", "master-1/jobtracker", "worker-1/datanode"} {
		target := filepath.Join(c.dir, folder)
		if err := errors.Join(os.RemoveAll(target), os.CopyFS(target, os.DirFS(filepath.Join("testdata/format-1", filepath.Base(folder))))); err != nil {
			t.Fatal(err)
		}
	}
	c.up()
	must(t, connect.Run(t.Context(), connect.Options{Credential: owner}, func(client *connect.Client) error {
		status, err := client.Run(mapreduce.Request{Job: "sort", Inputs: []string{"/books/rhyme", "/counts"}, Output: "/sorted"})
		got, failure := fs.ReadFile(client.HDFS, "/sorted/part-r-00000")
		want := "row\t300\n" + string(bytes.Repeat([]byte("row row row\n"), 100))
		if string(got) != want || status.ID[max(len(status.ID)-4, 0):] != "0003" {
			t.Errorf("%s wrote %.40q", status.ID, got)
		}
		return errors.Join(err, failure)
	}))
}

// The folder has fixed ports, so it gets a network of its own.
func TestAWholeFolderOfFormat1OpensAndItsBackupRestores(t *testing.T) {
	t.Parallel()
	packed, err := filepath.Abs("testdata/format-1/cluster.tar.gz")
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, apart(t, t.TempDir(), `
tar xzf '`+packed+`'
export HOWDAH_CLUSTER=cluster
check() {
  howdah cluster up
  howdah dfs -cat /coded/file | cmp - <(yes coded | head -c 2500000)
  howdah dfs -cat /logs/rhyme | cmp - <(yes 'row row row' | head -n 10000)
  echo $1 $(HOWDAH_CREDENTIAL=ann.yaml howdah dfs -cat /kept/note /kept/.snapshot/monday/note) $(howdah dfs -cat /counts/part-r-00000 /late)
}
check opened
howdah dfs -getfattr -d /kept/note; howdah dfs -count -q /kept; howdah ec -getPolicy -path /coded/file; howdah job -list all
HOWDAH_CREDENTIAL=ben.yaml howdah dfs -D ipc.client.failover.timeout=1s -ls / || echo ben stays revoked
howdah example sort /logs/rhyme /sorted
howdah fsck /
howdah cluster down
howdah cluster restore backup.zip
check restored
howdah cluster down
`), `^opened before after before row 30000 late$`, `^restored before after before row 30000$`, `^user.origin="web"$`, `^ +9 +7 `, `^XOR-2-1-1024k$`,
		`_0001\s+wordcount\s+SUCCEEDED`, `^ben stays revoked$`, `_0002 succeeded`, `is HEALTHY`)
}

func TestASavedFailureOfFormat1Reproduces(t *testing.T) {
	t.Parallel()
	said, err := exec.Command("howdah", "sim", "replay", "testdata/format-1/failure.yaml").CombinedOutput()
	if err == nil || !bytes.Contains(said, []byte("reproduced")) {
		t.Errorf("%v: %s", err, said)
	}
}
