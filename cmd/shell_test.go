package cmd

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/core/env"
)

var (
	hadoop = flag.String("hadoop", "", "run the shell's transcript on Hadoop, through this `script`")
	record = flag.Bool("record", false, "with -hadoop, rewrite the transcript")
)

// The transcript is commands for sh, each with what Hadoop's shell prints: its output, its first line
// of errors after "! ", and its exit code unless that is 0. After "~ " in place of "$ ", the words of
// the errors are Howdah's own, and are left out.
const transcriptFile = "testdata/shell.txt"

// startHadoop returns the command that is Hadoop's shell on a new HDFS.
func startHadoop(t *testing.T) string {
	said, err := exec.Command(*hadoop, "hdfs-start", "dfs.namenode.acls.enabled=true").Output()
	t.Cleanup(func() { _ = exec.Command(*hadoop, "hdfs-stop").Run() }) // the next start stops it too
	address := regexp.MustCompile(`(?m)^hdfs://\S+`).Find(said)
	if err != nil || address == nil {
		t.Fatalf("%v: %s", err, said)
	}
	return hadoopShell(t, strings.TrimPrefix(string(address), "hdfs://"))
}

// hadoopShell also allows snapshots of the root, which that cannot.
func hadoopShell(t *testing.T, address string) string {
	me, err := user.Current()
	must(t, err)
	must(t, dialAs(t, address, me.Username).AllowSnapshots("/"))
	return fmt.Sprintf("%s dfs -fs hdfs://%s", shellQuote(*hadoop), address)
}

func shellInputs(t *testing.T) string {
	var zipped bytes.Buffer
	zipper, dir := gzip.NewWriter(&zipped), t.TempDir()
	_, err := zipper.Write([]byte("unzipped\n"))
	err = errors.Join(err, zipper.Close(), os.MkdirAll(filepath.Join(dir, "tree/deep"), 0o777), os.CopyFS(filepath.Join(dir, "formats"), os.DirFS("testdata/formats")))
	for name, contents := range map[string][]byte{
		"one": []byte("1\n"), "two": []byte("22\n"), "empty": nil, "tree/x": []byte("x\n"), "tree/.y": []byte("y\n"), "tree/deep/z": []byte("z\n"),
		"big": env.Extent(1, 5000).Bytes(), "zipped": zipped.Bytes(),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), contents, 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// neutral takes out what differs from run to run.
func neutral(text, owner, dir string) string {
	for _, change := range [][2]string{
		{`(?m)^.*(WARN|INFO|SLF4J).*\n|hdfs://127\.0\.0\.1:\d+`, ""},
		{`\b2[0-9][2-9]\d-\d\d-\d\d \d\d:\d\d(:\d\d)?`, "NOW"},
		{`(file:/*)?` + regexp.QuoteMeta(dir[1:]) + "/", ""},
		{`\b` + regexp.QuoteMeta(owner) + `\b`, "ME"},
	} {
		text = regexp.MustCompile(change[0]).ReplaceAllString(text, change[1])
	}
	return text
}

func TestTheShellPrintsWhatHadoopsDoes(t *testing.T) {
	t.Parallel()
	if *hadoop != "" {
		followTranscript(t, startHadoop(t), *record)
		return
	}
	c := newCluster(t, "--masters", "1")
	c.must("dfsadmin", "-allowSnapshot", "/")
	followTranscript(t, "HOWDAH_CLUSTER="+shellQuote(c.dir)+" howdah dfs", false)
}

func TestInteropOfHadoopsShell(t *testing.T) {
	t.Parallel()
	needsHadoop(t)
	followTranscript(t, hadoopShell(t, newCluster(t, "--masters", "1").gateway().hdfs), false)
}

func followTranscript(t *testing.T, program string, rewrite bool) {
	want, err := os.ReadFile(transcriptFile)
	me, unknown := user.Current()
	if err := errors.Join(err, unknown); err != nil {
		t.Fatal(err)
	}
	dir, environment := shellInputs(t), append(os.Environ(), "TZ=UTC", "HOWDAH_CREDENTIAL=")
	var got strings.Builder
	for line := range strings.Lines(string(want)) {
		if !strings.HasPrefix(line, "$ ") && !strings.HasPrefix(line, "~ ") {
			continue
		}
		var output, said strings.Builder
		command := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("dfs() { %s \"$@\"; }; %s", program, line[2:]))
		command.Dir, command.Env, command.Stdout, command.Stderr, command.WaitDelay = dir, environment, &output, &said, time.Second
		failure := command.Run()
		if got.WriteString(line + neutral(output.String(), me.Username, dir)); !strings.HasSuffix(got.String(), "\n") {
			got.WriteString("\n")
		}
		if first, _, _ := strings.Cut(neutral(said.String(), me.Username, dir), "\n"); first != "" && line[0] == '$' {
			fmt.Fprintln(&got, "!", first)
		}
		if failure != nil {
			fmt.Fprintf(&got, "[%v]\n", failure)
		}
	}
	if rewrite {
		want, err = []byte(got.String()), os.WriteFile(transcriptFile, []byte(got.String()), 0o666)
	}
	if diff := gocmp.Diff(strings.Split(string(want), "\n"), strings.Split(got.String(), "\n")); diff != "" || err != nil {
		t.Error(cmp.Or(diff, fmt.Sprint(err)))
	}
}
