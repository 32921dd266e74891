package cmd

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// testStore is another project's server, on loopback. The environment has its secret.
type testStore struct{ uri, secret string }

func freePorts(t *testing.T, n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// daemon runs a server until the test ends, and waits until it can be used.
func daemon(t *testing.T, use func() error, name string, args ...string) {
	var said bytes.Buffer
	command := exec.Command(name, args...)
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = t.TempDir(), &said, &said, &syscall.SysProcAttr{Setpgid: true}
	must(t, command.Start())
	t.Cleanup(func() {
		must(t, syscall.Kill(-command.Process.Pid, syscall.SIGKILL))
		if err := command.Wait(); t.Failed() {
			t.Logf("%s: %v: %s", name, err, said.Bytes()[max(said.Len()-2000, 0):])
		}
	})
	for began, err := time.Now(), use(); err != nil; err = use() {
		if time.Sleep(100 * time.Millisecond); time.Since(began) > 2*time.Minute {
			t.Fatal(err)
		}
	}
}

func written(t *testing.T, format string, args ...any) string {
	name := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(name, fmt.Appendf(nil, format, args...), 0o600))
	return name
}

func startS3(t *testing.T) testStore {
	secret, ports, sockets := rand.Text(), freePorts(t, 8), t.TempDir()
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=50", "-s3", "-s3.port.iceberg=0",
		"-filer.localSocket=" + sockets + "/filer", "-s3.localSocket=" + sockets + "/s3",
		"-s3.config=" + written(t, `{"identities": [{"name": "tester", "credentials": [{"accessKey": "tester", "secretKey": %q}], "actions": ["Admin"]}]}`, secret),
	}
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	t.Setenv("AWS_ENDPOINT_URL_S3", "http://127.0.0.1:"+ports[0])
	t.Setenv("AWS_ACCESS_KEY_ID", "tester")
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	t.Setenv("AWS_SESSION_TOKEN", "")
	client, err := minio.New("127.0.0.1:"+ports[0], &minio.Options{Creds: credentials.NewStaticV4("tester", secret, ""), MaxRetries: 1})
	must(t, err)
	daemon(t, func() error { return client.MakeBucket(t.Context(), "bucket", minio.MakeBucketOptions{}) }, filepath.Join(*clients, "seaweedfs/bin/weed"), args...)
	return testStore{"s3a://bucket", secret}
}

func startAzure(t *testing.T) testStore {
	secret, port := base64.StdEncoding.EncodeToString([]byte(rand.Text())), freePorts(t, 1)[0]
	connection := "BlobEndpoint=http://127.0.0.1:" + port + "/tester;AccountName=tester;AccountKey=" + secret
	t.Setenv("AZURITE_ACCOUNTS", "tester:"+secret)
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", connection)
	client, err := container.NewClientFromConnectionString(connection, "box", nil)
	must(t, err)
	daemon(t, func() error {
		_, err := client.Create(t.Context(), nil)
		return err
	}, filepath.Join(*clients, "node_modules/.bin/azurite-blob"), "--blobHost", "127.0.0.1", "--blobPort", port, "--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent")
	return testStore{"wasb://box@tester.localhost", secret}
}

func startFTP(t *testing.T) testStore {
	secret, port := rand.Text(), freePorts(t, 1)[0]
	t.Setenv("NETRC", written(t, "machine 127.0.0.1 login anonymous password %s\n", secret))
	daemon(t, func() error {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err != nil {
			return err
		}
		return conn.Close()
	}, "vsftpd", written(t, "listen=YES\nlisten_address=127.0.0.1\nlisten_port=%s\nrun_as_launching_user=YES\nseccomp_sandbox=NO\nisolate=NO\nisolate_network=NO\n"+
		"secure_email_list_enable=YES\nemail_password_file=%s\nmax_per_ip=0\nwrite_enable=YES\nanon_world_readable_only=NO\n"+
		"anon_upload_enable=YES\nanon_mkdir_write_enable=YES\nanon_other_write_enable=YES\n", port, written(t, "%s\n", secret)))
	return testStore{"ftp://anonymous@127.0.0.1:" + port + t.TempDir(), secret}
}
