package cmd

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/transport"
)

// must runs a command as the superuser.
func (c *testCluster) must(args ...string) string {
	c.Helper()
	output, err := c.howdah(args...)
	if err != nil {
		c.Fatalf("%v: %v: %s", args, err, output)
	}
	return output
}

// user returns the credential of a new one, who has a home.
func (c *testCluster) user(name string) string {
	file := filepath.Join(c.TempDir(), name+".yaml")
	c.must("user", "add", name, "--out", file)
	return file
}

func as(credential string, args ...string) (string, error) {
	command := exec.Command("howdah", args...)
	command.Env = append(os.Environ(), "HOWDAH_CREDENTIAL="+credential)
	output, err := command.CombinedOutput()
	return string(output), err
}

func wantRefusal(t *testing.T, text, credential string, args ...string) {
	t.Helper()
	if output, err := as(credential, args...); err == nil || !strings.Contains(output, text) {
		t.Errorf("%v ended with %v: %s", args, err, output)
	}
}

func wantDenied(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, status.Denied) {
		t.Errorf("%s: %v", what, err)
	}
}

func TestClusterRefusesWhoeverHasNoGoodCertificate(t *testing.T) {
	t.Parallel()
	c, other := newCluster(t, "--workers", "1"), newCluster(t, "--masters", "1", "--workers", "1")
	for _, n := range c.nodes {
		conn, err := quic.DialAddr(t.Context(), n.Address, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"howdah/1"}}, nil)
		if err == nil {
			_, err = conn.AcceptUniStream(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), "certificate required") {
			t.Errorf("%s, without a certificate: %v", n.Name, err)
		}
	}

	own, _ := os.ReadFile(filepath.Join(c.dir, cluster.CredentialFile))
	theirs, _ := os.ReadFile(filepath.Join(other.dir, cluster.CredentialFile))
	masters, _, _ := strings.Cut(string(own), "identity:")
	_, identity, _ := strings.Cut(string(theirs), "identity:")
	root := own[strings.LastIndex(string(own), "  -----BEGIN CERTIFICATE"):]
	// With the cluster's own root at the end of its chain, the client trusts the masters, and it is they who refuse.
	for _, text := range []string{masters + "identity:" + identity, masters + "identity:" + identity + string(root)} {
		stranger := filepath.Join(t.TempDir(), "stranger.yaml")
		if err := os.WriteFile(stranger, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		wantRefusal(t, "is not this cluster's", stranger, "dfs", "-ls", "/")
	}

	ann, ben := c.user("ann"), c.user("ben")
	if err := connect.Run(t.Context(), connect.Options{Credential: ann}, func(client *connect.Client) error {
		err := fs.WriteFile(client.HDFS, "f", []byte("f"), fs.CreateOptions{})
		blocks, failure := client.HDFS.Blocks("f")
		if err := errors.Join(err, failure); err != nil {
			return err
		}
		c.must("user", "revoke", "ann")
		if _, err := client.HDFS.Stat("f"); err == nil || !strings.Contains(err.Error(), "revoked") {
			t.Errorf("on a connection that was open: %v", err)
		}
		request := &hdfs.ReadRequest{Block: blocks[0].Block, Token: blocks[0].Token, To: 1}
		if _, err := hdfs.GetPiece.Call(rpc.NewClient(client.Env, hdfs.DataNode), blocks[0].Hosts[0].Peer(), request, time.Minute); !errors.Is(err, env.ErrRefused) {
			t.Errorf("with a block's token: %v", err)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	c.kill(everyNode)
	c.up()
	wantRefusal(t, "the certificate of user ann has been revoked", ann, "dfs", "-ls", "/")
	for _, credential := range []string{ben, c.user("ann")} {
		if output, err := as(credential, "dfs", "-ls", "/"); err != nil {
			t.Errorf("%v: %s", err, output)
		}
	}
}

func TestClusterKeepsUsersApart(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--workers", "1", "--set", "mapreduce.cluster.trusted-users=*")
	ann, ben := c.user("ann"), c.user("ben")
	var secret *hdfs.LocatedBlock
	if err := connect.Run(t.Context(), connect.Options{Credential: ann}, func(client *connect.Client) error {
		err := fs.WriteFile(client.HDFS, "secret", []byte("secret\n"), fs.CreateOptions{Mode: 0o600})
		blocks, failure := client.HDFS.Blocks("secret")
		secret = blocks[0]
		return errors.Join(err, failure)
	}); err != nil {
		t.Fatal(err)
	}
	output, err := as(ann, "yarn", "run", "--", "echo", "private")
	id := regexp.MustCompile(`application(_\d+_\d+)`).FindStringSubmatch(output)
	if err != nil || id == nil {
		t.Fatalf("%v: %s", err, output)
	}
	wantRefusal(t, "Permission denied", ben, "dfs", "-cat", "/user/ann/secret")
	wantRefusal(t, "belongs to ann", ben, "job", "-kill", "job"+id[1])
	wantRefusal(t, "belongs to ann", ben, "job", "-history", "job"+id[1])
	wantRefusal(t, "belongs to ann", ben, "yarn", "logs", "-applicationId", id[0])
	wantRefusal(t, "Permission denied", ben, "dfs", "-ls", "-R", "/user/ann/.howdah/logs")
	wantRefusal(t, "Permission denied", ben, "streaming", "-input", "/user/ann/secret", "-output", "out", "-mapper", "cat")
	claim := exec.Command("howdah", "dfs", "-cat", "/user/ann/secret")
	if claim.Env = append(os.Environ(), "HOWDAH_CREDENTIAL="+ben, "HADOOP_USER_NAME=ann", "USER=ann"); claim.Run() == nil {
		t.Error("a name in the environment was believed")
	}
	if err := connect.Run(t.Context(), connect.Options{Credential: ben}, func(client *connect.Client) error {
		_, err := client.HDFS.OnBehalf("ann", 0).Stat("/user/ann/secret")
		wantDenied(t, "claiming a name in a call", err)
		_, err = wire.Recall.Call(client.Cluster.JobTracker().OnBehalf("ann", 0), &wire.JobRequest{Job: "job" + id[1]})
		wantDenied(t, "claiming a name to the JobTracker", err)
		_, err = client.Cluster.JobTracker().Backup()
		wantDenied(t, "taking a backup", err)
		err = fs.WriteFile(client.HDFS, "own", []byte("own"), fs.CreateOptions{})
		own, failure := client.HDFS.Blocks("own")
		for _, token := range [][]byte{nil, own[0].Token} {
			_, err := hdfs.GetPiece.Call(rpc.NewClient(client.Env, hdfs.DataNode), secret.Hosts[0].Peer(), &hdfs.ReadRequest{Block: secret.Block, Token: token, To: 1}, time.Minute)
			wantDenied(t, "reading another's block", err)
		}
		return errors.Join(err, failure)
	}); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the audit log has a refusal and a change", func() bool {
		audit, _ := os.ReadFile(filepath.Join(c.dir, "master-1", "audit.log"))
		return strings.Contains(string(audit), `"call":"Locate","caller":"user ben","user":"ben","subjects":["/user/ann/secret"],"result":"Permission denied"`) &&
			strings.Contains(string(audit), `"call":"Create","caller":"user ann","user":"ann","subjects":["/user/ann/secret"],"result":"OK"`)
	})
}

func TestClusterTakesOnlyItsOwnersJobsIfTasksWouldRunAsTheOwner(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--workers", "1", "--set", "yarn.nodemanager.separate-tasks=false")
	ann := c.user("ann")
	c.must("example", "sort", c.put("/in"), "/out")
	wantRefusal(t, "tasks on worker-1 would run as its daemon's own user", ann, "example", "sort", "/in", "out")
	wantRefusal(t, "mapreduce.cluster.trusted-users", ann, "yarn", "run", "--", "true")
}

func TestClusterKeepsTasksFromTheNodeAndFromEachOther(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give tasks users of their own")
	}
	t.Setenv("NODE_SECRET", "hush")
	c, shared := newCluster(t, "--masters", "1", "--workers", "1"), sharedDir(t)
	ann, ben := c.user("ann"), c.user("ben")
	if output, err := as(ann, "yarn", "run", "--detach", "--", "sh", "-c", `echo hush > own; echo $$ $PWD > $0/new; chmod 644 $0/new; mv $0/new $0/ann; sleep 600`, shared); err != nil {
		t.Fatal(output)
	}
	eventually(t, "ann's container runs", func() bool { _, err := os.Stat(filepath.Join(shared, "ann")); return err == nil })
	const script = `read pid dir < $0/ann; [ $(id -u) != 0 ] && [ $(id -G) = $(id -u) ] && echo unprivileged
cat $1/worker-1/identity.pem $1/authority.pem $1/worker-1/datanode/data/VERSION $dir/own /proc/$pid/cwd/own /proc/$pid/environ 2>&1
kill $pid; echo "variable:$NODE_SECRET"; echo fine > $HOME/file && cat $HOME/file`
	output, err := as(ben, "yarn", "run", "--", "sh", "-c", script, shared, c.dir)
	if wantAll(t, output, `^unprivileged$`, `not permitted`, `^variable:$`, `^fine$`); err != nil || strings.Count(output, "cat: ") != 6 {
		t.Errorf("%v: %s", err, output)
	}
	c.must("user", "revoke", "ann")
	eventually(t, "ann's job is over", func() bool { return !strings.Contains(c.must("yarn", "application", "-list"), "ann") })
	wantAll(t, c.must("yarn", "application", "-list", "-appStates", "ALL"), `ann.*KILLED`)
}

func TestClusterRefusesTheCredentialOfAJobThatIsOver(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "--masters", "1", "--workers", "1")
	job := "job" + regexp.MustCompile(`_\d+_\d+`).FindString(c.must("yarn", "run", "--detach", "--", "sleep", "600"))
	pem, _ := os.ReadFile(filepath.Join(c.dir, "master-1", "identity.pem"))
	master, err := transport.ParseIdentity(pem)
	opened, failure := cluster.Open(c.dir)
	if err := errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	try := func() error {
		id, _ := master.Issue(env.Principal{Kind: env.Job, Name: job, User: "ann"}, transport.Terms{Now: time.Now(), Revision: 1})
		machine, err := real.NewMachine(real.Options{Identity: id})
		if err != nil {
			return err
		}
		defer machine.Close()
		domain, e := machine.NewDomain("task", ".")
		return domain.Run(t.Context(), func() error {
			_, err := client.New(e, client.Config{Masters: opened.Masters(), Settings: config.Default()}).Stat("/")
			return err
		})
	}
	if err := try(); err != nil {
		t.Errorf("while it runs: %v", err)
	}
	c.must("job", "-kill", job)
	eventually(t, "it is refused", func() bool { return strings.Contains(fmt.Sprint(try()), job+" is over") })
}
