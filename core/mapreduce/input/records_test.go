package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
)

// oneFile is a file system with one file, which it reads out a few bytes at a time.
type oneFile struct {
	fs.FileSystem
	info     fs.Info
	contents []byte
	atOnce   int
}

type fileReader struct {
	*bytes.Reader
	file *oneFile
}

func (f *oneFile) Open(string) (fs.Reader, error) {
	return fileReader{bytes.NewReader(f.contents), f}, nil
}
func (f *oneFile) Locate(string) ([]fs.Location, error) { return nil, nil }
func (r fileReader) Read(b []byte) (int, error)         { return r.Reader.Read(b[:min(len(b), r.file.atOnce)]) }
func (r fileReader) Info() fs.Info                      { return r.file.info }
func (fileReader) Expect(int64)                         {}
func (fileReader) Close() error                         { return nil }

type freeTasks struct{ env.Tasks }

func (freeTasks) Compute(time.Duration, func()) {}
func (freeTasks) Canceled() error               { return nil }

// readAll returns the records of all of a file's splits.
func readAll(name string, contents []byte, splitSize int64, atOnce int) (lines []string, err error) {
	system := &oneFile{info: fs.Info{Path: name, Size: int64(len(contents))}, contents: contents, atOnce: atOnce}
	splits, err := Splits(system, []fs.Info{system.info}, splitSize)
	for _, split := range splits {
		r, err := Open(&env.Env{Tasks: freeTasks{}}, system, split, 1)
		if err != nil {
			return nil, err
		}
		for r.Next() {
			lines = append(lines, string(r.Line))
		}
		if err := r.Close(); err != nil {
			return nil, err
		}
	}
	return lines, err
}

func TestEachRecordIsInOneSplitWhereverTheyAreCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{"a", "bc", "\n", "\r", "\r\n", "\ufeff", "\xc3", strings.Repeat("long", 200)}
		text := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "text"), ""))
		atOnce := rapid.SampledFrom([]int{1, 3, 300, 1 << 20}).Draw(t, "bytes a read")
		want, _ := checker.Lines("f", text)
		for size := 1 + int64(len(text))/100; size <= int64(len(text))+1; size += 1 + size/8 {
			if got, err := readAll("f", text, size, atOnce); err != nil || !slices.Equal(got, want) {
				t.Fatalf("in splits of %d: got %q, %v; want %q", size, got, err, want)
			}
		}
	})
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestRecordsFollowHadoopsRules(t *testing.T) {
	for _, c := range []struct{ name, contents, want string }{
		{"f", "\ufeffa\r\nb\rc\n\n\ufeffd", `["a" "b" "c" "" "\ufeffd"]`},
		{"f", "\ufeff", "[]"},
		{"f", "\xff\xfea\x00\r\x00\n\x00\xe9\x00", `["a" "é"]`},
		{"f", "\xfe\xff\x00a\x00\n\x00b", `["a" "b"]`},
		{"f.GZ", gzipped("\ufeffa\nb") + gzipped("c\n"), `["a" "bc"]`},
		{"f.gz", "", "[]"},
	} {
		if got, err := readAll(c.name, []byte(c.contents), 2, 100); err != nil || fmt.Sprintf("%q", got) != c.want {
			t.Errorf("%s with %q: got %q, %v; want %s", c.name, c.contents, got, err, c.want)
		}
	}
}

func TestATruncatedArchiveIsAnErrorThatNamesIt(t *testing.T) {
	whole := gzipped("a\nb\n")
	for end := 1; end < len(whole); end++ {
		if _, err := readAll("logs.gz", []byte(whole[:end]), 100, 100); !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), "logs.gz") {
			t.Errorf("cut at %d: %v", end, err)
		}
	}
}
