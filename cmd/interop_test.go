package cmd

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/scenarios/workload"
)

var clients = flag.String("clients", "", "the `directory` in which make interop has installed Python's and npm's clients")

func needsHadoop(t *testing.T) {
	if *hadoop == "" {
		t.Skip("make interop runs it")
	}
}

func TestInteropOfPythonAndNode(t *testing.T) {
	t.Parallel()
	needsHadoop(t)
	c := newCluster(t, "--masters", "1")
	host, port, _ := strings.Cut(c.gateway().web, ":")
	for _, program := range [][2]string{{filepath.Join(*clients, "python/bin/python"), "clients.py"}, {"node", "client.js"}} {
		command := exec.Command(program[0], "testdata/interop/"+program[1], host, port)
		command.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(*clients, "node_modules"))
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s: %v: %s", program[1], err, output)
		}
	}
	if got := c.must("dfs", "-cat", "/python/note", "/node/note"); got != "from fsspec\nfrom node\nand again\n" {
		t.Errorf("they wrote %q", got)
	}
}

func TestInteropOfJavaJobsAndTheBenchmark(t *testing.T) {
	t.Parallel()
	needsHadoop(t)
	c, text := newCluster(t, "--masters", "1", "--set", "gateway.hdfs.address=:0", "--set", "gateway.webhdfs.address=:0"), workload.Text(1, 3<<20, false)
	lines, _ := checker.Lines("in", text)
	in := filepath.Join(t.TempDir(), "in")
	must(t, os.WriteFile(in, text, 0o666))
	for i, url := range c.nodes[len(c.nodes)-1].Gateways {
		dir := fmt.Sprint("/", i)
		printed(t, *hadoop, "dfs", "-D", "dfs.blocksize=1m", "-put", in, url+dir+".in")
		printed(t, *hadoop, "mapreduce", "wordcount", url+dir+".in", url+dir, "2")
		must(t, checker.WordCount(lines).Check(dir, [][]byte{[]byte(c.must("dfs", "-cat", dir+"/part-r-00000")), []byte(c.must("dfs", "-cat", dir+"/part-r-00001"))}))
		if rows := regexp.MustCompile(`(?m)^\S+ [1-9]\d* \S+/s$`).FindAll(printed(t, *hadoop, "fsbench", url, "200", "16"), -1); len(rows) != 18 {
			t.Errorf("fsbench on %s printed %q", url, rows)
		}
	}
}

// The script prints "busy" from the middle of a job, and the leading NameNode is then killed.
func TestInteropOfSpark(t *testing.T) {
	t.Parallel()
	needsHadoop(t)
	c := newCluster(t)
	g := c.gateway()
	script, err := filepath.Abs("testdata/interop/spark.scala")
	command := exec.Command(*hadoop, "spark-submit", "--conf", "spark.sql.shuffle.partitions=2", "--conf", "spark.roots=hdfs://"+g.hdfs+"/rpc,webhdfs://"+g.web+"/web",
		"--class", "org.apache.spark.repl.Main", "spark-shell", "-usejavacp", "-i", script)
	output, failure := command.StdoutPipe()
	var said bytes.Buffer
	command.Dir, command.Stderr = t.TempDir(), &said
	must(t, err, failure, command.Start())
	var transcript []string
	kills := 0
	for scanner := bufio.NewScanner(output); scanner.Scan(); {
		if transcript = append(transcript, scanner.Text()); scanner.Text() == "busy" {
			c.kill(func(n cluster.NodeStatus) bool { return slices.Contains(n.Leads, node.NameNode) })
			kills++
			c.up()
		}
	}
	if err := command.Wait(); err != nil || kills != 2 || !slices.Contains(transcript, "all passed") {
		t.Errorf("%v after %d kills: %s\n%s", err, kills, strings.Join(transcript, "\n"), &said)
	}
}
