package cmd

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/scenarios/workload"
)

// plant makes a tree of files, and returns it.
func plant(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var text []byte
			if text, err = os.ReadFile(filepath.Join(dir, name)); os.IsNotExist(err) {
				return nil
			}
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func TestInteropOfStores(t *testing.T) {
	needsHadoop(t)
	for name, start := range map[string]func(*testing.T) testStore{"s3": startS3, "azure": startAzure, "ftp": startFTP} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, "--masters", "1") // whose nodes have none of the secrets
			store := start(t)
			must(t, connect.Run(t.Context(), connect.Options{}, func(client *connect.Client) error {
				return checkContract(t, client.Env, client.Everywhere(), store.uri)
			}))
			c.useStore(store)
			for name, text := range filesIn(t, c.dir) { // only a DataNode has had it, in a file that has gone
				if strings.Contains(text, store.secret) && !strings.Contains(name, "datanode") {
					t.Errorf("%s has the secret", name)
				}
			}
			if left := c.must("dfs", "-find", "/user", "-name", "secrets"); left != "" {
				t.Errorf("the jobs left %s", left)
			}
		})
	}
}

// useStore copies a tree there and back by way of the cluster, and runs jobs that read and write there.
func (c *testCluster) useStore(store testStore) {
	t, text := c.T, workload.Text(1, 9<<20, false)
	files := map[string]string{"text": string(text), "a b/ü": "one", "a b/c/empty": "", "extra": "two"}
	c.must("dfs", "-put", plant(t, files), "/tree")
	c.must("distcp", "/tree", store.uri+"/tree")
	delete(files, "extra")
	files["a b/ü"] = "eno"
	if said := c.must("distcp", "-update", "-delete", "file://"+plant(t, files), store.uri+"/tree"); !strings.Contains(said, "Files Copied=1") {
		t.Errorf("one file had changed: %s", said)
	}
	c.must("archive", "-archiveName", "tree.har", "-p", store.uri+"/tree", store.uri)
	back := t.TempDir()
	if c.must("distcp", "-update", "har://"+strings.Replace(store.uri, "://", "-", 1)+"/tree.har", "file://"+back); !maps.Equal(filesIn(t, back), files) {
		t.Errorf("it came back as %.20q", filesIn(t, back))
	}

	c.must("example", "sort", "--reducers", "1", store.uri+"/tree/text", store.uri+"/sorted")
	lines, _ := checker.Lines("in", text)
	must(t, checker.Sort(lines).Check("sorted", [][]byte{[]byte(c.must("dfs", "-cat", store.uri+"/sorted/part-r-00000"))}))
	if got, want := c.must("dfs", "-ls", "-C", store.uri+"/sorted"), fmt.Sprintf("%[1]s/sorted/_SUCCESS\n%[1]s/sorted/part-r-00000\n", store.uri); got != want {
		t.Errorf("the output is %s", got)
	}
	if said, err := c.howdah("streaming", "-D", "mapreduce.reduce.maxattempts=1", "-input", store.uri+"/tree/text", "-output", store.uri+"/failed", "-mapper", "cat", "-reducer", "sh -c 'cat; exit 1'"); err == nil {
		t.Errorf("a job that fails: %s", said)
	} else if said, err := c.howdah("dfs", "-ls", "-R", store.uri+"/failed"); err == nil {
		t.Errorf("it left %s", said)
	}
}

// The archive has more than one range in its master index.
func TestInteropOfArchives(t *testing.T) {
	t.Parallel()
	needsHadoop(t)
	files, out := map[string]string{"a b/ü+%𝄞": "odd", "empty": ""}, t.TempDir()
	for i := range 1100 {
		files[fmt.Sprint(i%7, "/", i)] = string(bytes.Repeat([]byte{byte(i)}, i))
	}
	printed(t, "howdah", "archive", "-archiveName", "x.har", "-p", plant(t, files), out)
	if listed := printed(t, *hadoop, "dfs", "-ls", "-R", "har://"+out+"/x.har"); bytes.Count(listed, []byte("\n")) != len(files)+8 {
		t.Errorf("Hadoop lists %.1000s", listed)
	}
	if printed(t, *hadoop, "dfs", "-get", "har://"+out+"/x.har", out+"/copy"); !maps.Equal(filesIn(t, out+"/copy"), files) {
		t.Errorf("Hadoop reads %.20q", filesIn(t, out+"/copy"))
	}
}
