package cmd

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dsnet/compress/bzip2"
	"golang.org/x/text/encoding/unicode"

	"github.com/howdah/howdah/scenarios/workload"
)

var books = flag.String("books", "", "with -hadoop, a `directory` of text files on which to compare records")

func printed(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	var said bytes.Buffer
	command := exec.Command(name, args...)
	command.Stderr = &said
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v: %s", command, err, &said)
	}
	return output
}

// What jobs write reads back: through Howdah's shell, and with -hadoop through Hadoop's own classes.
func TestInteropOfWhatJobsWrite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	in, text := filepath.Join(dir, "in"), bytes.ReplaceAll(workload.Text(1, 1_200_000, false), []byte(" "), []byte("\t"))
	text = regexp.MustCompile(`(?m)^\w`).ReplaceAll(text, []byte("é\t$0"))
	if err := os.WriteFile(in, text, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, codec := range []string{"gzip", "deflate", "bzip2", "snappy", "lz4", "zstd"} {
		for _, kind := range []string{"text", "none", "record", "block"} {
			slow := codec == "bzip2" && kind == "record"
			// Without its native library, Hadoop has no zstd.
			peer, out := *hadoop != "" && codec != "zstd", filepath.Join(dir, codec+"-"+kind)
			if slow && !peer || kind == "none" && codec != "gzip" {
				continue
			}
			args := []string{"streaming", "-Dmapred.map.tasks=1", "-Dmapred.output.compress=true", "-Dmapred.output.compression.codec=" + codec}
			if kind != "text" {
				args = append(args, "-Dmapred.output.compression.type="+kind, "-outputformat", "SequenceFileOutputFormat")
			}
			printed(t, "howdah", append(args, "-input", in, "-output", out, "-inputformat", "KeyValueTextInputFormat", "-reducer", "NONE")...)
			if !bytes.Equal(printed(t, "howdah", "dfs", "-text", out+"/part-*"), text) || peer && !bytes.Equal(printed(t, *hadoop, "dfs", "-text", out+"/part-*"), text) {
				t.Errorf("%s does not read back", filepath.Base(out))
			}
		}
	}
}

func TestJobsReadTheSequenceFilesThatHadoopWrote(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("testdata/formats/*.seq")
	for _, name := range names {
		out := filepath.Join(t.TempDir(), "out")
		printed(t, "howdah", "streaming", "-Dmapred.map.tasks=5", "-input", name, "-output", out, "-inputformat", "SequenceFileAsTextInputFormat", "-mapper", "cat", "-reducer", "NONE")
		// The shell's transcript holds -text to what Hadoop prints.
		if got, want := printed(t, "howdah", "dfs", "-cat", out+"/part-*"), printed(t, "howdah", "dfs", "-text", name); !bytes.Equal(got, want) || len(got) == 0 {
			t.Errorf("%s gives %.200q, want %.200q", name, got, want)
		}
	}
	if len(names) == 0 {
		t.Error("there are none")
	}
}

// resaved returns a book as people might have saved it, by the names of the files.
func resaved(t *testing.T, book []byte) map[string][]byte {
	lf := bytes.ReplaceAll(bytes.TrimPrefix(book, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	var gz, bz bytes.Buffer
	zipper := gzip.NewWriter(&gz)
	_, err := zipper.Write(book)
	blocks, failure := bzip2.NewWriter(&bz, &bzip2.WriterConfig{Level: 1})
	_, _ = blocks.Write(book) // Close has its error
	if err := errors.Join(err, failure, zipper.Close(), blocks.Close()); err != nil {
		t.Fatal(err)
	}
	return map[string][]byte{
		"as-it-is": book, "lf": lf, "cr": bytes.ReplaceAll(lf, []byte("\n"), []byte("\r")), "book.gz": gz.Bytes(), "book.bz2": bz.Bytes(),
		"bom-crlf": append([]byte("\ufeff"), bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))...), "unended": bytes.TrimRight(lf, "\n"),
		"mixed": bytes.ReplaceAll(bytes.ReplaceAll(lf, []byte("e\n"), []byte("e\r")), []byte(".\n"), []byte(".\r\n")), "paragraphs": lf,
	}
}

func TestInteropOfRecords(t *testing.T) {
	names, _ := filepath.Glob(filepath.Join(*books, "*.txt"))
	if *hadoop == "" || *books == "" {
		t.Skip("it needs -hadoop and -books")
	} else if len(names) == 0 {
		t.Fatalf("%s has no .txt file", *books)
	}
	dir, offsets := t.TempDir(), regexp.MustCompile(`(?m)^\d+\t`)
	ours := func(name string, contents []byte, settings ...string) (in string, records []byte) {
		in = filepath.Join(dir, name)
		if err := os.WriteFile(in, contents, 0o666); err != nil {
			t.Fatal(err)
		}
		printed(t, "howdah", append(append([]string{"streaming", "-Dmapred.map.tasks=13"}, settings...), "-input", in, "-output", in+".ours", "-reducer", "NONE")...)
		return in, printed(t, "howdah", "dfs", "-cat", in+".ours/part-*")
	}
	for i, book := range names {
		text, err := os.ReadFile(book)
		if err != nil {
			t.Fatal(err)
		}
		for name, contents := range resaved(t, text) {
			var settings []string
			if name == "paragraphs" {
				settings = []string{"-Dtextinputformat.record.delimiter=\n\n"}
			}
			in, got := ours(fmt.Sprint(i, name), contents, settings...)
			printed(t, *hadoop, append(append([]string{"mapreduce"}, settings...), "records", in, in+".theirs", "0")...)
			want := printed(t, "howdah", "dfs", "-cat", in+".theirs/part-*")
			if strings.Contains(name, ".") { // offsets in a compressed file mean little on either side
				got, want = offsets.ReplaceAll(got, nil), offsets.ReplaceAll(want, nil)
			}
			if !bytes.Equal(got, want) || len(got) < len(text)/2 {
				t.Errorf("%s, %s: %d bytes of records, and Hadoop has %d, or others", book, name, len(got), len(want))
			}
		}
		// Hadoop cuts UTF-16 into garbage, so that is held to the same text in UTF-8.
		text = bytes.ToValidUTF8(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("é"))
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text) // it is valid
		_, got := ours(fmt.Sprint(i, "utf-16"), wide)
		if _, want := ours(fmt.Sprint(i, "utf-8"), text); !bytes.Equal(got, want) {
			t.Errorf("%s differs in UTF-16", book)
		}
	}
}
