package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dsnet/compress/bzip2"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/scenarios/param"
)

func unescape(text string) (string, error) { return strconv.Unquote(`"` + text + `"`) }

func inputParams() []param.Param {
	return []param.Param{
		{Name: "input", Help: "a text file, beside the scenario; without one, text is made up"},
		{Name: "size", Default: "1MiB", Check: param.Sizes(0, maxRealBytes), Help: "of the made-up text"},
		{Name: "messy", Default: "false", Check: param.Checks(param.ParseBool), Help: "give the made-up text a BOM and mixed line endings"},
		{Name: "pieces", Default: "1", Check: param.Int("", 1, 100_000), Help: "cut the made-up text into so many files"},
		{Name: "bzip2", Check: param.Sizes(1, 900_000), Help: "compress the made-up text, in blocks of this size"},
		{Name: "delimiter", Check: param.Checks(unescape), Help: `what ends a record, with escapes such as \n; by default any line end`},
		{Name: "split", Check: param.Sizes(1, 1<<40), Help: "the largest split, if it is to be smaller than a block"},
	}
}

// jobInput is a job's files, and the records that a sequential read finds in them.
type jobInput struct {
	name     string
	files    [][]byte
	lines    []string
	settings []string
}

// newJobInput takes a text and its name from the scenario, unless they are given.
func newJobInput(spec Spec, name string, text []byte) (in *jobInput, err error) {
	p := spec.Params
	in = &jobInput{name: cmp.Or(name, InputName(p["input"])), files: [][]byte{text}}
	delimiter, _ := unescape(p["delimiter"]) // it was checked
	if delimiter != "" {
		in.settings = append(in.settings, "textinputformat.record.delimiter="+delimiter)
	}
	if p["split"] != "" {
		in.settings = append(in.settings, "mapreduce.input.fileinputformat.split.maxsize="+p["split"])
	}
	switch {
	case name != "":
	case p["input"] != "":
		in.files[0], err = spec.ReadFile(p["input"])
	default:
		err = in.makeUp(p, delimiter)
	}
	for i := 0; i < len(in.files) && err == nil; i++ {
		var lines []string
		lines, err = checker.Records(in.name, in.files[i], delimiter)
		in.lines = append(in.lines, lines...)
	}
	return in, err
}

func (in *jobInput) makeUp(p param.Values, delimiter string) (err error) {
	text := Text(1, p.Sizes("size").High, p.Bool("messy"))
	if delimiter != "" { // with empty records, and what is nearly a delimiter
		near := delimiter[:len(delimiter)-1]
		text = []byte(strings.NewReplacer("a\n", "a"+delimiter+delimiter, "e\n", "e"+delimiter+near, "i ", "i"+near, "\n", delimiter).Replace(string(text)))
	}
	in.files = nil
	for left := p.Int("pieces"); left > 0; left-- {
		n := len(text) / left
		in.files, text = append(in.files, text[:n]), text[n:]
	}
	if p["bzip2"] == "" {
		return nil
	}
	in.name += ".bz2"
	w, err := bzip2.NewWriter(nil, &bzip2.WriterConfig{Level: int(p.Sizes("bzip2").High+99_999) / 100_000})
	for i := 0; i < len(in.files) && err == nil; i++ {
		var compressed bytes.Buffer
		for block := range slices.Chunk(in.files[i], int(p.Sizes("bzip2").High)) {
			err = errors.Join(err, w.Reset(&compressed))
			_, failure := w.Write(block)
			err = errors.Join(err, failure, w.Close())
		}
		in.files[i] = compressed.Bytes()
	}
	return err
}

// InputName returns the name under which a job's input file is stored. It keeps a suffix that says
// how the file is compressed.
func InputName(file string) string {
	if suffix := path.Ext(file); len(suffix) <= 8 && !strings.ContainsAny(suffix, ":") {
		return "input" + suffix
	}
	return "input"
}

func (in *jobInput) path(c *Client) string { return path.Join(c.Dir, in.name) }

func (in *jobInput) upload(c *Client) error {
	system := c.Cluster.HDFS
	if len(in.files) == 1 {
		return fs.WriteFile(system, in.path(c), in.files[0], fs.CreateOptions{})
	}
	err := system.Mkdir(in.path(c))
	for i := 0; i < len(in.files) && err == nil; i++ {
		err = fs.WriteFile(system, fmt.Sprintf("%s/%d-%s", in.path(c), i, in.name), in.files[i], fs.CreateOptions{})
	}
	return err
}
