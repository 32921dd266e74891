package seqfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func readAll(file []byte) (records []string, err error) {
	r, err := NewReader(bytes.NewReader(file), 1<<20)
	for err == nil {
		var key, value []byte
		if key, value, err = r.Next(); err == nil {
			records = append(records, string(key)+"\t"+string(value))
		}
	}
	return records, err
}

// The shell's transcript checks what these files, which Hadoop wrote, hold.
func TestAFileThatIsCutShortGivesOnlyItsOwnRecords(t *testing.T) {
	names, err := filepath.Glob("../../../cmd/testdata/formats/*.seq")
	if err != nil || len(names) == 0 {
		t.Fatalf("%d files, %v", len(names), err)
	}
	for _, name := range names {
		file, err := os.ReadFile(name)
		all, ended := readAll(file)
		if err != nil || !errors.Is(ended, io.EOF) || len(all) == 0 {
			t.Fatalf("%s has %d records: %v, %v", name, len(all), err, ended)
		}
		for size := range len(file) {
			some, err := readAll(file[:size])
			if !slices.Equal(some, all[:len(some)]) || size == len(file)-1 && errors.Is(err, io.EOF) {
				t.Errorf("%d bytes of %s gave %q, %v", size, name, some, err)
			}
		}
	}
}
