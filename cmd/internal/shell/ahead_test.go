package shell

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesThatAreReadAheadComeInOrder(t *testing.T) {
	t.Setenv("HOWDAH_CLUSTER", "")
	t.Setenv("HOWDAH_CREDENTIAL", "")
	dir := t.TempDir()
	var want []byte
	for i := range stretch + 200 {
		name, contents := filepath.Join(dir, fmt.Sprintf("%05d", i)), fmt.Appendln(nil, i)
		switch {
		case i == 70:
			contents = bytes.Repeat(contents, bufferBytes) // it is not small
		case i > 100 && i < 200:
			contents = bytes.Repeat(contents, bufferBytes/4) // these are more than may be held
		case i == 300:
			if err := os.Mkdir(name, 0o777); err != nil {
				t.Fatal(err)
			}
			continue
		}
		if want = append(want, contents...); os.WriteFile(name, contents, 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	var out, problems bytes.Buffer
	code := dfs().Run(t.Context(), []string{"-cat", dir + "/*"}, Streams{Out: &out, Problems: &problems})
	if code != exitFailed || !bytes.Equal(out.Bytes(), want) || strings.Count(problems.String(), "00300': Is a directory") != 1 {
		t.Errorf("-cat ended with %d and %q, and printed %d bytes for %d", code, &problems, out.Len(), len(want))
	}
}
