package cmd

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/seqfile"
	"github.com/howdah/howdah/core/mapreduce/streaming"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/mapreduce/writable"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

// The decoders of what users bring. None may panic, loop or pass its limit.

const fuzzLimit = 1 << 20

func addFormats(f *testing.F, pattern string, add func(name string, contents []byte)) {
	names, _ := filepath.Glob(filepath.Join("testdata/formats", pattern))
	for _, name := range names {
		contents, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		add(name, contents)
	}
}

func FuzzSequenceFile(f *testing.F) {
	addFormats(f, "*.seq", func(_ string, contents []byte) { f.Add(contents) })
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := seqfile.NewReader(bytes.NewReader(file), fuzzLimit)
		for records := 0; err == nil && records < 10_000; records++ {
			var key, value []byte
			if key, value, err = r.Next(); len(key) > fuzzLimit || len(value) > fuzzLimit {
				t.Fatalf("a record has %d and %d bytes", len(key), len(value))
			} else if err == nil {
				_, _ = r.KeyClass.AppendText(nil, key)
				_, _ = r.ValueClass.AppendText(nil, value)
			}
		}
	})
}

func FuzzCompressed(f *testing.F) {
	addFormats(f, "lines.*", func(name string, contents []byte) { f.Add(filepath.Ext(name), contents) })
	f.Fuzz(func(_ *testing.T, suffix string, file []byte) {
		if c := codec.ForFile("file" + suffix); c != nil {
			if r, err := c.Reader(bytes.NewReader(file)); err == nil {
				_, _ = io.CopyN(io.Discard, r, fuzzLimit)
			}
		}
		blocks := codec.NewBzip2Blocks(bytes.NewReader(file), int64(len(suffix)%2))
		for range 4 {
			if _, _, err := blocks.Next(); err != nil {
				return
			}
		}
	})
}

func FuzzTypedBytes(f *testing.F) {
	f.Add([]byte("\x07\x00\x00\x00\x01k\x08\x00\x00\x00\x02\x03\x00\x00\x00\x07\x09\x02\x01\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = streaming.ReadTyped(bytes.NewReader(data), fuzzLimit, func(_, _ []byte) error { return nil })
		if value, err := writable.ReadTyped(bufio.NewReader(bytes.NewReader(data)), nil, fuzzLimit); err == nil && !bytes.HasPrefix(data, value) {
			t.Errorf("it reads as %q", value)
		}
	})
}

func FuzzXML(f *testing.F) {
	f.Add([]byte(`<allocations><queue name="a"><minResources>30%</minResources><queue name="b"><weight>2</weight><maxResources>1024 mb, 2 vcores</maxResources></queue></queue></allocations>`))
	f.Add([]byte(`<configuration><property><name>yarn.scheduler.capacity.root.queues</name><value>a</value></property><property><name>yarn.scheduler.capacity.root.a.capacity</name><value>100</value></property></configuration>`))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _ = config.ParseXML(file)
		for _, policy := range []scheduler.Policy{scheduler.Fair{}, scheduler.Capacity{}} {
			if layout, err := policy.Parse(file); err == nil && layout.Queue(scheduler.Root) == nil {
				t.Error("its layout has no root")
			}
		}
	})
}

func FuzzWords(f *testing.F) {
	for _, text := range []string{"dfs.blocksize=1.5m", "{a,b[!c-e]}*", "attempt_1_0001_m_000003_0", "-D\nmapreduce.partition.keycomparator.options=-k2.1,3nr\n-input\na\n-output\nb\n-mapper\n'sh' \"a b\""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if settings := config.Default(); settings.Apply(text) == nil {
			if err := config.Default().Apply(settings.Changes()...); err != nil {
				t.Errorf("what it prints does not read back: %v", err)
			}
		}
		property := func(string) (string, bool) { return text, len(text)%2 == 0 }
		if expanded, err := config.Expand(text, property, property); err == nil && expanded != text && !strings.Contains(text, "${") {
			t.Errorf("it is expanded to %q", expanded)
		}
		if matches, err := fs.Matcher(text); err == nil {
			matches(text)
		}
		if _, ok := wire.ParseAttempt(text); ok && strings.Contains(text, "/") {
			t.Error("it is taken for an attempt")
		}
		if options, err := streaming.Parse(strings.Split(text, "\n"), func(string) ([]byte, error) { return nil, os.ErrNotExist }); err == nil {
			if request, err := options.Request(); err == nil {
				_, _ = streaming.Build(request.Params)
			}
		}
	})
}
