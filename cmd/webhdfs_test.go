package cmd

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
)

func (g testGateway) request(t *testing.T, method, target, body string) *http.Request {
	r, err := http.NewRequestWithContext(t.Context(), method, "http://"+g.web+"/webhdfs/v1"+target, strings.NewReader(body))
	must(t, err)
	return r
}

func answered(t *testing.T, client *http.Client, r *http.Request, code int, part string) *http.Response {
	t.Helper()
	response, err := client.Do(r)
	must(t, err)
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	if len(got) > 0 && response.Header.Get("Content-Type") == "application/json" && !json.Valid(got) {
		t.Errorf("%s %.200s gave no JSON: %s", r.Method, r.URL, got)
	}
	if err != nil || response.StatusCode != code || !strings.Contains(string(got), part) || part == "" && len(got) > 0 {
		t.Errorf("%s %.200s gave %d, %v: %s", r.Method, r.URL, response.StatusCode, err, got)
	}
	return response
}

// expect follows redirects, and checks the status and a part of the body.
func (g testGateway) expect(t *testing.T, method, target, body string, code int, part string) {
	t.Helper()
	answered(t, http.DefaultClient, g.request(t, method, target, body), code, part)
}

func TestWebHDFSAnswersAsHadoopDoes(t *testing.T) {
	t.Parallel()
	g := newCluster(t, "--masters", "1", "--set", "dfs.ls.limit=2").gateway()
	for _, step := range []struct {
		method, target, body string
		code                 int
		part                 string
	}{
		{"GET", "?op=liststatus", "", 200, `{"FileStatuses":{"FileStatus":[]}}`},
		{"PUT", "/d/a+b%20%25%3D;%C3%A9?OP=create&Permission=0600&unknown=1", "hello", 201, ""},
		{"GET", "/d?op=LISTSTATUS", "", 200, `"pathSuffix":"a+b %=;é","permission":"600","replication":3`},
		{"PUT", "/d/a%2Bb%20%25=;%C3%A9?op=RENAME&destination=/d/f", "", 200, `{"boolean":true}`},
		{"PUT", "/d/f?op=CREATE", "x", 403, `"exception":"FileAlreadyExistsException"`},
		{"POST", "/d/f?op=APPEND&overwrite=true&permission=0755", ", world", 200, ""},
		{"GET", "/d/f?op=OPEN&offset=7&length=3", "", 200, "wor"},
		{"GET", "/d/f?op=OPEN&offset=12", "", 200, ""},
		{"GET", "/d/f?op=OPEN&offset=13", "", 403, "out of the range"},
		{"GET", "/d/f?op=OPEN&offset=x", "", 400, `Invalid value for webhdfs parameter \"offset\"`},
		{"GET", "/d/f?op=OPEN&noredirect=True", "", 200, `{"Location":"http://` + g.web},
		{"GET", "/d?op=OPEN", "", 404, "Path is not a file"},
		{"GET", "/none?op=GETFILESTATUS", "", 404, "does not exist"},
		{"GET", "/none?op=LISTSTATUS", "", 404, "does not exist"},
		{"GET", "/d/f?op=LISTSTATUS", "", 200, `"length":12,`},
		{"GET", "/d/f?op=DELETE", "", 400, "DELETE is not a valid GET operation"},
		{"GET", "/d/f?op=GETFILECHECKSUM", "", 200, `"algorithm":"MD5-of-0MD5-of-512CRC32C"`},
		{"PUT", "/d/g?op=CREATE&overwrite=True", "!", 201, ""},
		{"PUT", "/d/e?op=MKDIRS", "", 200, "true"},
		{"PUT", "/d/f/x?op=MKDIRS", "", 403, "ParentNotDirectoryException"},
		{"GET", "/d?op=LISTSTATUS", "", 200, `"pathSuffix":"g"`},
		{"GET", "/d?op=LISTSTATUS_BATCH", "", 200, `"remainingEntries":1`},
		{"GET", "/d?op=LISTSTATUS_BATCH&startafter=f", "", 200, `"remainingEntries":0`},
		{"PUT", "/d/g?op=RENAME&destination=/d/f", "", 200, "false"},
		{"PUT", "/d/g?op=RENAME&destination=/none/f", "", 200, "false"},
		{"PUT", "/d/g?op=RENAME&destination=f", "", 400, "InvalidPathException"},
		{"PUT", "/d/g?op=RENAME&destination=/d/f&renameoptions=NONE", "", 403, "FileAlreadyExistsException"},
		{"POST", "/d/f?op=CONCAT&sources=/d/g", "", 200, ""},
		{"PUT", "/d/f?op=RENAME&destination=/d/e", "", 200, "true"},
		{"GET", "/d/e/f?op=OPEN", "", 200, "hello, world!"},
		{"PUT", "/d?op=ALLOWSNAPSHOT", "", 200, ""},
		{"PUT", "/d?op=CREATESNAPSHOT&snapshotname=s", "", 200, `{"Path":"/d/.snapshot/s"}`},
		{"POST", "/d/e/f?op=TRUNCATE", "", 400, "newlength"},
		{"POST", "/d/e/f?op=TRUNCATE&newlength=5", "", 200, "true"},
		{"GET", "/d?op=GETSNAPSHOTDIFF&oldsnapshotname=s", "", 200, `"diffList":[{"sourcePath":"e/f","type":"MODIFY"}]`},
		{"PUT", "/d/e/f?op=SETREPLICATION&replication=2", "", 200, "true"},
		{"GET", "/d?op=GETCONTENTSUMMARY", "", 200, `"directoryCount":2,"fileCount":1,"length":5,"quota":-1,"spaceConsumed":10`},
		{"PUT", "/d/e?op=SETTIMES&modificationtime=7", "", 200, ""},
		{"PUT", "/d/e?op=SETOWNER&owner=ann", "", 200, ""},
		{"PUT", "/d/e?op=SETPERMISSION&permission=1770", "", 200, ""},
		{"PUT", "/d/e?op=MODIFYACLENTRIES&aclspec=user:ben:r-x", "", 200, ""},
		{"GET", "/d/e?op=GETFILESTATUS", "", 200, `"modificationTime":7,"owner":"ann","pathSuffix":"","permission":"1770"`},
		{"GET", "/d/e?op=GETACLSTATUS", "", 200, `"entries":["user:ben:r-x","group::rwx"]`},
		{"PUT", "/d/e?op=SETXATTR&xattr.name=user.x&xattr.value=0x6869&flag=CREATE", "", 200, ""},
		{"GET", "/d/e?op=GETXATTRS&encoding=base64", "", 200, `[{"name":"user.x","value":"0saGk="}]`},
		{"PUT", "/d/e?op=SETQUOTA&namespacequota=2", "", 200, ""},
		{"PUT", "/d/e/x?op=MKDIRS", "", 403, "NSQuotaExceededException"},
		{"DELETE", "/d/.snapshot/s/e/f?op=DELETE", "", 403, "SnapshotAccessControlException"},
		{"DELETE", "/d?op=DELETE&recursive=true", "", 403, "SnapshotException"},
		{"DELETE", "/d?op=DELETESNAPSHOT&snapshotname=s", "", 200, ""},
		{"DELETE", "/d?op=DELETE", "", 403, "PathIsNotEmptyDirectoryException"},
		{"DELETE", "/d?op=DELETE&recursive=maybe", "", 400, "recursive"},
		{"DELETE", "/d?op=DELETE&recursive=true", "", 200, "true"},
		{"DELETE", "/d?op=DELETE", "", 200, "false"},
	} {
		g.expect(t, step.method, step.target, step.body, step.code, step.part)
	}

	if response, err := http.DefaultClient.Do(g.request(t, "GET", "/?op=LISTSTATUS&x="+strings.Repeat("x", 1<<20+64<<10), "")); err == nil && (response.Body.Close() != nil || response.StatusCode != 431) {
		t.Errorf("a request past the limit gave %s", response.Status)
	}

	torn := g.request(t, "PUT", "/torn?op=CREATE&data=true", "")
	torn.Body, torn.ContentLength = io.NopCloser(io.MultiReader(strings.NewReader(strings.Repeat("x", 1<<20)), iotest.ErrReader(io.ErrClosedPipe))), 2<<20
	if response, err := http.DefaultClient.Do(torn); err == nil {
		t.Fatal(response.Status, response.Body.Close())
	}
	eventually(t, "an upload that broke off is removed", func() bool {
		response, err := http.DefaultClient.Do(g.request(t, "GET", "/torn?op=GETFILESTATUS", ""))
		return err == nil && response.Body.Close() == nil && response.StatusCode == 404
	})
}

func TestWebHDFSRefusesWhatAPageSends(t *testing.T) {
	t.Parallel()
	g := newCluster(t, "--masters", "1", "--workers", "1").gateway("--advertise", "files.test")
	for _, header := range [][2]string{{"Origin", "null"}, {"Origin", "http://" + g.web}, {"Sec-Fetch-Site", "same-site"}, {"Referer", "http://page.test/"}, {"Host", "page.test"}} {
		r := g.request(t, "PUT", "/d?op=MKDIRS", "")
		if r.Header.Set(header[0], header[1]); header[0] == "Host" {
			r.Host = header[1]
		}
		answered(t, http.DefaultClient, r, 403, "Permission denied")
	}
	r := g.request(t, "GET", "/?op=LISTSTATUS", "")
	r.Host = "files.test:80"
	answered(t, http.DefaultClient, r, 200, `"FileStatus":[]`)
}

// The client knows the gateway only by a port that is mapped to it.
func TestWebHDFSRedirectsToWhereTheClientCame(t *testing.T) {
	t.Parallel()
	g := newCluster(t, "--masters", "1", "--workers", "1").gateway()
	const mapped = "localhost:1"
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, Transport: &http.Transport{
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			if address != mapped {
				return nil, fmt.Errorf("%s cannot be reached", address)
			}
			return net.Dial(network, g.web)
		},
	}}
	for _, step := range []struct {
		method, op, body string
		code             int
		reply            string
	}{{"PUT", "CREATE", "hi", 201, ""}, {"GET", "OPEN", "", 200, "hi"}} {
		first := answered(t, client, testGateway{web: mapped}.request(t, step.method, "/t/f?op="+step.op, ""), 307, "")
		second, err := http.NewRequest(step.method, first.Header.Get("Location"), strings.NewReader(step.body))
		must(t, err)
		second.Header.Set("Expect", "100-continue")
		answered(t, client, second, step.code, step.reply)
	}
}
