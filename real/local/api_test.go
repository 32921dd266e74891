package local_test

import (
	"cmp"
	"errors"
	"fmt"
	iofs "io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/real/connect"
)

type files = map[string]string

// runIn runs a job in a directory of the given files, and returns those of its output.
func runIn(t *testing.T, given files, job mapreduce.Definition, r mapreduce.Request) (written files, ran mapreduce.Status, err error) {
	t.Chdir(t.TempDir())
	for name, text := range given {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if r.Job, r.Output = "job", "out"; r.Inputs == nil && r.Rows == 0 {
		r.Inputs = []string{"in"}
	}
	jobs := mapreduce.Catalog{"job": func([]string) (mapreduce.Definition, error) { return job, nil }}
	err = connect.Run(t.Context(), connect.Options{Jobs: jobs}, func(c *connect.Client) (err error) {
		ran, err = c.Run(r)
		return err
	})
	written = files{}
	_ = filepath.WalkDir("out", func(name string, _ iofs.DirEntry, _ error) error { // what cannot be read is missed by the comparison
		if text, err := os.ReadFile(name); err == nil && name != "out/_SUCCESS" {
			written[name[len("out/"):]] = string(text)
		}
		return nil
	})
	return written, ran, err
}

func wantFiles(t *testing.T, want, got files, err error) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestKeysThatAComparatorTiesStayApartUnlessTheyAreGrouped(t *testing.T) {
	job := mapreduce.Job[string, string]{
		Key: mapreduce.String(), Value: mapreduce.String(), Ordered: true,
		Compare: func(a, b string) int { return cmp.Compare(strings.ToLower(b), strings.ToLower(a)) },
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[string, string]) error {
			out.Emit(string(in.Line), string(in.Line))
			return nil
		},
		Reduce: func(key string, values iter.Seq[string], out *mapreduce.Output) error {
			for value := range values {
				key += " " + value
			}
			out.Line([]byte(key))
			return nil
		},
	}
	given, request := files{"in": "b\na\nB\nc\nb\nA\n"}, mapreduce.Request{Reducers: 2}
	got, _, err := runIn(t, given, job, request)
	wantFiles(t, files{"part-r-00000": "c c\nB B\n", "part-r-00001": "b b b\nA A\na a\n"}, got, err)
	job.Group = strings.ToLower
	got, _, err = runIn(t, given, job, request)
	wantFiles(t, files{"part-r-00000": "c c\n", "part-r-00001": "b B b b\na A a\n"}, got, err)
}

func TestSeveralInputsAndOutputsWithASideFileAndCounters(t *testing.T) {
	var greeting []byte
	got, ran, err := runIn(t, files{"a/1": "k=v\n", "a/2": "bare\n", "b": "<p>x\ny</p>", "lib/hello": "hi"}, mapreduce.Job[[]byte, []byte]{
		Key: mapreduce.Bytes(), Value: mapreduce.Bytes(), MapOnly: true, Formats: []mapreduce.Format{mapreduce.KeyValues("="), mapreduce.Between("<p>", "</p>")},
		Setup: func(t *mapreduce.Task) (err error) {
			greeting, err = t.ReadFile("words/hello")
			return err
		},
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, []byte]) error {
			out.Count("records", in.File, 1)
			out.Named(fmt.Sprint("by-input/", in.Input)).Line(greeting, in.Key, in.Line)
			out.Emit(in.Key, greeting)
			return nil
		},
	}, mapreduce.Request{Inputs: []string{"a", "b"}, Files: []mapreduce.File{{Path: "lib", Name: "words"}}})
	wantFiles(t, files{"part-m-00000": "k\thi\nbare\thi\n\thi\n", "by-input/0-m-00000": "hi\tk\tv\nhi\tbare\t\n", "by-input/1-m-00000": "hi\t\t<p>x\ny</p>\n"}, got, err)
	if want := map[string]int64{"a/1": 1, "a/2": 1, "b": 1}; !gocmp.Equal(ran.Counters.Own["records"], want) || ran.Counters.OutputRecords != 6 {
		t.Errorf("the counters are %+v", ran.Counters)
	}
}

func mapping(do func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, struct{}])) mapreduce.Job[[]byte, struct{}] {
	return mapreduce.Job[[]byte, struct{}]{Key: mapreduce.Bytes(), Value: mapreduce.None(), Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, struct{}]) error {
		do(in, out)
		return nil
	}}
}

func TestWhatPassesALimitFailsTheJobAtOnce(t *testing.T) {
	type emitter = mapreduce.Emitter[[]byte, struct{}]
	for want, c := range map[string]struct {
		text string
		do   func(mapreduce.Record, *emitter)
	}{
		"the record at byte 2 is longer than the limit of 419430 bytes": {"a\n" + strings.Repeat("x", 419431), func(mapreduce.Record, *emitter) {}},
		"a key and its value have 500000 bytes":                         {"a", func(_ mapreduce.Record, out *emitter) { out.Emit(make([]byte, 500_000), struct{}{}) }},
		"Too many counters: 121 max=120":                                {strings.Repeat("a\n", 200), func(in mapreduce.Record, out *emitter) { out.Count("g", fmt.Sprint(in.Offset), 1) }},
	} {
		got, ran, err := runIn(t, files{"in": c.text}, mapping(c.do), mapreduce.Request{Settings: []string{"mapreduce.map.memory.mb=1"}})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "Input: in") || ran.Counters.FailedAttempts != 1 || len(got) > 0 {
			t.Errorf("want %q; got %.300v after %d attempts", want, err, ran.Counters.FailedAttempts)
		}
	}
}

func TestLongRecordsAreMergedAFewAtATime(t *testing.T) {
	var lines []string
	for i := range 9 {
		lines = append(lines, strings.Repeat(string(rune('a'+i)), 400_000-i), string(rune('a'+i))+"z")
	}
	job := mapping(func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, struct{}]) { out.Emit(in.Line, struct{}{}) })
	job.Ordered = true
	got, _, err := runIn(t, files{"in": strings.Join(append(lines[9:18:18], lines[:9]...), "\n")}, job,
		mapreduce.Request{Reducers: 2, Settings: []string{"mapreduce.map.memory.mb=1", "mapreduce.reduce.memory.mb=1"}})
	if err != nil || got["part-r-00000"]+got["part-r-00001"] != strings.Join(lines, "\n")+"\n" {
		t.Errorf("the lines are not in order: %v", err)
	}
}

func TestASortSharesOutAHotKeyAndKeysWithALongPrefix(t *testing.T) {
	job := mapping(func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, struct{}]) { out.Emit(in.Line, struct{}{}) })
	job.Ordered = true
	var prefixed []byte
	for i := range 2000 {
		prefixed = fmt.Appendf(prefixed, "%0500d\n", i*7919%2000)
	}
	for _, text := range []string{strings.Repeat("hot\n", 100_000) + "a\nz\n", string(prefixed)} {
		got, _, err := runIn(t, files{"in": text}, job, mapreduce.Request{Reducers: 8})
		for name, part := range got {
			if len(part) > len(text)/4 {
				t.Errorf("%s has %d of %d bytes", name, len(part), len(text))
			}
		}
		if err != nil || len(got) != 8 {
			t.Error(len(got), err)
		}
	}
}

func TestOnlyAnAttemptThatMakesNoProgressTimesOut(t *testing.T) {
	request := mapreduce.Request{Settings: []string{"mapreduce.task.timeout=1s"}}
	slow := mapping(func(mapreduce.Record, *mapreduce.Emitter[[]byte, struct{}]) { time.Sleep(20 * time.Millisecond) })
	if _, ran, err := runIn(t, files{"in": strings.Repeat("a\n", 75)}, slow, request); err != nil || ran.Counters.FailedAttempts > 0 {
		t.Errorf("%d attempts failed: %v", ran.Counters.FailedAttempts, err)
	}
	release := make(chan struct{})
	defer close(release)
	stuck := mapping(func(mapreduce.Record, *mapreduce.Emitter[[]byte, struct{}]) { <-release })
	request.Settings = []string{"mapreduce.task.timeout=100"}
	if _, _, err := runIn(t, files{"in": "a\n"}, stuck, request); err == nil || !strings.Contains(err.Error(), "Timed out after 100ms") {
		t.Error(err)
	}
}

func TestAFailedAttemptsCountsAndFilesAreThrownAway(t *testing.T) {
	job := mapping(nil)
	job.Map = func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, struct{}]) error {
		out.Count("rows", "seen", 1)
		if out.Named("log").Line([]byte(out.Attempt()[len(out.Attempt())-1:])); in.Offset == 1 && strings.HasSuffix(out.Attempt(), "_0") {
			return errors.New("not this time")
		}
		return nil
	}
	got, ran, err := runIn(t, nil, job, mapreduce.Request{Rows: 2, Maps: 1})
	if wantFiles(t, files{"log-m-00000": "1\n1\n", "part-r-00000": ""}, got, err); ran.Counters.Own["rows"]["seen"] != 2 {
		t.Errorf("the counters are %+v", ran.Counters)
	}
}

func TestAnOutputThatCannotBePublishedIsTakenBack(t *testing.T) {
	job := mapping(func(mapreduce.Record, *mapreduce.Emitter[[]byte, struct{}]) {})
	job.EndReduce = func(out *mapreduce.Output) error {
		out.Named("a/b").Line([]byte("mine"))
		return os.WriteFile("out/part-r-00000", []byte("another's"), 0o666)
	}
	got, _, err := runIn(t, files{"in": "a"}, job, mapreduce.Request{})
	if left, _ := os.ReadDir("out"); !errors.Is(err, iofs.ErrExist) || len(left) != 1 || got["part-r-00000"] != "another's" {
		t.Errorf("%v; it left %v", err, left)
	}
}
