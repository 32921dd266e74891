package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/meter"
	"github.com/howdah/howdah/core/mapreduce/seqfile"
	"github.com/howdah/howdah/core/mapreduce/writable"
	"github.com/howdah/howdah/core/status"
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
func (freeTasks) Yield()                        {}
func (freeTasks) Canceled() error               { return nil }

const testLimit = 30_000

// readAs returns the records of all of a file's splits.
func readAs(format Format, name string, contents []byte, splitSize int64, atOnce int) (lines []string, err error) {
	system := &oneFile{info: fs.Info{Path: name, Size: int64(len(contents))}, contents: contents, atOnce: atOnce}
	source := &Source{Meter: &meter.Meter{Env: &env.Env{Tasks: freeTasks{}}, Rate: 1 << 30}, System: system, Formats: Formats{format}, Limit: testLimit}
	splits, err := source.cut(File{Info: system.info}, splitSize)
	for _, split := range splits {
		source.Buffer = new([]byte)
		r := source.Open(split)
		for r.Next() {
			lines = append(lines, string(r.Key)+string(r.Line))
		}
		if err := r.Close(); err != nil {
			return nil, err
		}
		if format.Kind == NLine && r.Records != int64(format.Count) && split != splits[len(splits)-1] {
			return nil, fmt.Errorf("a split has %d lines", r.Records)
		}
	}
	return lines, err
}

func readAll(name string, contents []byte, splitSize int64, atOnce int) ([]string, error) {
	return readAs(Format{}, name, contents, splitSize, atOnce)
}

// sweep tries splits of every size, or of many if the file is long.
func sweep(t *rapid.T, format Format, name string, file []byte, want []string) {
	atOnce := rapid.SampledFrom([]int{1, 3, 300, 1 << 20}).Draw(t, "bytes a read")
	for size := 1 + int64(len(file))/100; size <= int64(len(file))+1; size += 1 + size/16 {
		if got, err := readAs(format, name, file, size, atOnce); err != nil || !slices.Equal(got, want) {
			t.Fatalf("in splits of %d: got %q, %v; want %q", size, got, err, want)
		}
	}
}

// drawText returns a delimiter, which may overlap itself, and text that is full of it and of its parts.
func drawText(t *rapid.T) (delimiter string, text []byte) {
	pieces := []string{"a", "bc", "\n", "\r", "\r\n", "\ufeff", "\xc3", strings.Repeat("long", 200)}
	if delimiter = rapid.OneOf(rapid.Just(""), rapid.StringOfN(rapid.RuneFrom([]rune("ab\né")), 1, 5, -1)).Draw(t, "delimiter"); delimiter != "" {
		pieces = append(pieces, delimiter, delimiter, delimiter, delimiter[1:], delimiter[:len(delimiter)-1], "b")
	}
	return delimiter, []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 25).Draw(t, "text"), ""))
}

func TestEachRecordIsInOneSplitWhereverTheyAreCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delimiter, text := drawText(t)
		want, _ := checker.Records("f", text, delimiter)
		sweep(t, Format{Delimiter: delimiter}, "f", text, want)
		format := Format{Kind: NLine, Delimiter: delimiter, Count: rapid.IntRange(1, 3).Draw(t, "lines a map")}
		if got, err := readAs(format, "f", text, 1, 100); err != nil || !slices.Equal(got, want) {
			t.Fatalf("by lines: got %q, %v; want %q", got, err, want)
		}
	})
}

func compressed(c *codec.Codec, pieces ...[]byte) []byte {
	var b bytes.Buffer
	for _, piece := range pieces {
		w, _ := c.Writer(&b)
		_, _ = w.Write(piece)
		_ = w.Close()
	}
	return b.Bytes()
}

func TestEachRecordOfABzip2FileIsInOneSplitWhereverItsBlocksEnd(t *testing.T) {
	bzip2 := codec.ForFile(".bz2")
	rapid.Check(t, func(t *rapid.T) {
		delimiter, text := drawText(t)
		text = bytes.ReplaceAll(text, []byte("long"), nil)
		var blocks [][]byte
		for rest := text; len(rest) > 0 && len(blocks) < 5; {
			n := rapid.IntRange(0, len(rest)).Draw(t, "block")
			blocks, rest = append(blocks, rest[:n]), rest[n:]
		}
		want, _ := checker.Records("f", bytes.Join(blocks, nil), delimiter)
		file, size := compressed(bzip2, blocks...), rapid.Int64Range(2, 120).Draw(t, "split")
		if got, err := readAs(Format{Delimiter: delimiter}, "f.bz2", file, size, 50); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

// The blocks of one stream do not begin at whole bytes.
func TestALongBzip2StreamIsSharedOutAndItsDamageIsSeen(t *testing.T) {
	var text []byte
	for random := rand.New(rand.NewPCG(1, 1)); len(text) < 1_900_000; {
		text = fmt.Appendf(text, "%d\r\n", random.IntN(50))
	}
	want, _ := checker.Lines("f", text)
	file := compressed(codec.ForFile(".bz2"), text)
	size := int64(len(file) / 5)
	if got, err := readAll("f.bz2", file, size, 1<<20); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %d of %d lines, or others: %v", len(got), len(want), err)
	}
	for _, at := range []int{len(file) / 2, len(file) - 100} {
		damaged := bytes.Clone(file)
		damaged[at] ^= 4
		_, err := readAll("f.bz2", damaged, size, 1<<20)
		if _, cut := readAll("f.bz2", file[:at], size, 1<<20); err == nil || cut == nil {
			t.Errorf("at byte %d, damage gives %v and a cut %v", at, err, cut)
		}
	}
}

func TestRecordsOfOtherFormatsAreEachInOneSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var fixed, marked []string
		for i := range rapid.IntRange(0, 12).Draw(t, "records") {
			fixed, marked = append(fixed, fmt.Sprintf("\xff\xfe\n%04d", i)), append(marked, fmt.Sprintf("<p>%s\n</q></p>", strings.Repeat("<", i)))
		}
		sweep(t, Format{Kind: Fixed, Count: 7}, "f", []byte(strings.Join(fixed, "")), fixed)
		sweep(t, Format{Kind: Marked, Begin: "<p>", Delimiter: "</p>"}, "f", []byte("<all>"+strings.Join(marked, " </p> <")+"</all>"), marked)
	})
}

func TestASequenceFilesRecordsAreEachInOneSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, h := range []seqfile.Header{{}, {Codec: codec.Named("lz4")}, {Codec: codec.Named("zstd"), InBlocks: true}} {
		var (
			file bytes.Buffer
			want []string
		)
		h.KeyClass, h.ValueClass, h.Sync = writable.Text, writable.Bytes, []byte("sixteen bytes!!!")
		w := seqfile.NewWriter(&file, h)
		for i := range 600 {
			key, value := fmt.Sprint(i), fmt.Sprint(random.Perm(random.IntN(30)))
			if err := w.Add([]byte(key), []byte(value)); err != nil || i%37 == 0 && h.InBlocks && w.Close() != nil {
				t.Fatal(err)
			}
			want = append(want, key+value)
		}
		for i := 0; i < 60 && !h.InBlocks; i++ { // enough for some markers
			value := env.Extent(uint64(i), 6000).Bytes()
			want, _ = append(want, string(value)), w.Add(nil, value)
		}
		_ = w.Close()
		for size := int64(file.Len()/200 + 1); size < int64(file.Len()); size += size/2 + 1 {
			if got, err := readAs(Format{Kind: Sequence}, "f.gz", file.Bytes(), size, 1000); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%+v in splits of %d: got %d of %d records, or others: %v", h, size, len(got), len(want), err)
			}
		}
	}
}

func TestARecordThatIsTooLongOrCutShortIsRefused(t *testing.T) {
	line := strings.Repeat("x", testLimit)
	if got, err := readAll("f", []byte("a\n"+line+"\r\nb"), 3000, 700); err != nil || len(got) != 3 {
		t.Errorf("a line at the limit gives %d lines, %v", len(got), err)
	}
	for text, format := range map[string]Format{"a\n" + line + "x\nb": {}, line + "x": {Delimiter: "||"}} {
		if _, err := readAs(format, "f", []byte(text), 3000, 700); !errors.Is(err, status.TooLarge) {
			t.Errorf("a line over it gives %v", err)
		}
	}
	for _, format := range []Format{{Kind: Fixed, Count: 5}, {Kind: Marked, Begin: "<p>", Delimiter: "</p>"}} {
		if _, err := readAs(format, "f", []byte("<p>a</p><p>b"), 4, 100); !errors.Is(err, status.Corrupt) {
			t.Errorf("%+v: %v", format, err)
		}
	}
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
