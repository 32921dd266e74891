package streaming

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestACommandIsCutAsHadoopCutsIt(t *testing.T) {
	for command, want := range map[string]string{
		`awk -F'\t' '{print $1}'`: `["awk" "-F" "\\t" "{print $1}"]`,
		`x --a="b c"`:             `["x" "--a=" "b c"]`,
		`x ''`:                    `["x"]`,
		" a\tb  | \"it's\" 'open": `["a\tb" "|" "it's" "open"]`,
	} {
		if got := fmt.Sprintf("%q", SplitCommand(command)); got != want {
			t.Errorf("%s gives %s, want %s", command, got, want)
		}
	}
}

// Hadoop 3.4.2's KeyFieldBasedPartitioner and KeyFieldBasedComparator wrote the file. A row has their
// options, each key's partition of 10, and how each compares with each; "?" where that differs with their order.
func TestKeyFieldsPartitionAndOrderAsInHadoop(t *testing.T) {
	file, err := os.ReadFile("testdata/keyfields.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSuffix(string(file), "\n"), "\n")
	keys := bytes.Fields([]byte(strings.TrimPrefix(rows[0], "keys\t")))
	for _, row := range rows[1:] {
		fields, r := strings.Split(row, "\t"), &reader{Conf: Conf{"mapreduce.map.output.key.field.separator": ","}}
		k := r.keyFields("options", fields[0])
		order := func(key []byte) []byte {
			if len(k.specs) == 0 {
				return key
			}
			return k.appendOrder(nil, key)
		}
		// Hadoop gives no consistent order to text that it is told is a number, and is not.
		sound := func(key []byte) bool {
			return !slices.ContainsFunc(k.specs, func(s keySpec) bool {
				part, _ := k.pick(key, s)
				return s.numeric && !regexp.MustCompile(`^-?\d*\.?\d+$`).Match(part)
			})
		}
		for i, key := range keys {
			if got := k.partition(key, 10); r.err != nil || got != int(fields[1][i]-'0') {
				t.Errorf("%q: %s goes to %d, not %c: %v", fields[0], key, got, fields[1][i], r.err)
			}
			for j, other := range keys {
				if got, want := "<=>"[bytes.Compare(order(key), order(other))+1], fields[2][i*len(keys)+j]; got != want && want != '?' && sound(key) && sound(other) {
					t.Errorf("%q: %s %c %s, and in Hadoop %c", fields[0], key, got, other, want)
				}
			}
		}
	}
}

func TestFieldsMayBeSeparatedBySeveralBytes(t *testing.T) {
	k := (&reader{Conf: Conf{"mapreduce.map.output.key.field.separator": "::"}}).keyFields("options", "-k2,2")
	if got, _ := k.pick([]byte("a:b::c::d"), k.specs[0]); string(got) != "c" {
		t.Errorf("got %q", got)
	}
}

func TestOptionsBecomeProperties(t *testing.T) {
	site := "\ufeff<?xml version='1.0'?>\r\n<configuration><property><name> a.b </name><value>site</value></property>" +
		"<property><name>mapred.job.name</name><value>x &amp; y</value></property></configuration>"
	o, err := Parse(strings.Split("-Da.b=given|-conf|site|-D|mapred.reduce.tasks=3|-files|a,d/b#c|-input|x,{y,z}|w|--output|out|-file|bin/m.py|-mapper|bin/m.py 1|"+
		"-cmdenv|V=two words|-jobconf|io.sort.mb=5|-cacheArchive|/lib.zip#lib|-lazyOutput|-input|v", "|"), func(string) ([]byte, error) { return []byte(site), nil })
	if err != nil {
		t.Fatal(err)
	}
	r, err := o.Request()
	if diff := cmp.Diff([]any{
		[]string{"x", "{y,z}", "w", "v"}, []File{{"a", "", true, false}, {"d/b", "c", true, false}, {"bin/m.py", "", true, false}, {"/lib.zip", "lib", false, true}},
		Conf{"a.b": "given", keyName: "x & y", keyReduces: "3", keyMapper: "m.py+1", cmdenvPrefix + "V": "two words", "mapreduce.task.io.sort.mb": "5", keyLazy: "true"},
		3, []string{"mapreduce.task.io.sort.mb=5"}, nil,
	}, []any{o.Inputs, o.Files, o.Conf, r.Reducers, r.Settings, err}); diff != "" {
		t.Error(diff)
	}
}
