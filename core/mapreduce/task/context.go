package task

import (
	"cmp"
	"errors"
	"fmt"
	iofs "io/fs"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce/commit"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/meter"
	"github.com/howdah/howdah/core/mapreduce/output"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

const (
	// PartName is the name of a task's usual file, less its number.
	PartName = "part"
	// maxFiles bounds those that one task writes.
	maxFiles = 2000
	// So much is gathered for one write to the part, and to any other file.
	partBytes, namedBytes = 256 << 10, 32 << 10
	// maxTextBytes bounds a status, and a counter's group and name.
	maxTextBytes = 512
	// maxRecordBytes bounds a record, however much memory there is.
	maxRecordBytes = 1 << 30
)

// Context is what a job's code has during one attempt.
type Context struct {
	*meter.Meter
	Spec     *wire.TaskSpec
	Attempt  wire.Attempt
	Settings *config.Settings
	System   *outside.Router
	// Budget is the bytes that each stage of the task may hold, and Limit bounds a record.
	Budget, Limit int
	Counters      *wire.Counters

	code    *Code
	reading *input.Reader
	status  string
	log     []byte
	echo    func([]byte)
	begun   bool // the attempt has a directory
	listed  bool // which others write to
	files   map[string]*output.File
	err     error
}

// NewContext shares out a task's memory. A third is for the records that wait to be sorted, or were
// fetched. A record may take two fifths, so that a merge has room for two.
func NewContext(e *env.Env, system *outside.Router, settings *config.Settings, code *Code, spec *wire.TaskSpec) *Context {
	c := &Context{
		Meter: &meter.Meter{Env: e, Rate: settings.TaskRate}, Spec: spec, Settings: settings, System: system, Counters: &wire.Counters{},
		Limit: int(min(min(settings.MapMemory, settings.ReduceMemory)*2/5, maxRecordBytes)), code: code, files: map[string]*output.File{},
	}
	share := settings.MapMemory / 3
	if c.Attempt, _ = wire.ParseAttempt(spec.Attempt); c.Attempt.Reduce {
		share = settings.ReduceMemory / 3
	} else if code.HoldsBack {
		share /= 2
	}
	c.Budget = int(min(settings.SortBuffer, share))
	return c
}

// Source returns what reads the job's input.
func (c *Context) Source(buffer *[]byte) *input.Source {
	return &input.Source{Meter: c.Meter, System: c.System, Formats: c.code.Inputs, Delimiter: c.Settings.Delimiter, Limit: c.Limit, Buffer: buffer}
}

// Sampling reports whether the client is running Map on a sample, whose files and counts are thrown away.
func (c *Context) Sampling() bool { return c.Spec.Attempt == "" }

// Err returns the first error that a call without a result has met.
func (c *Context) Err() error { return c.err }

func clip(text string) string { return text[:min(len(text), maxTextBytes)] }

// Count adds to one of the job's own counters. Blocks.
func (c *Context) Count(group, name string, by int64) {
	if c.err == nil {
		c.Counters.Find(clip(group), clip(name)).Value += by
		c.err = c.Counters.Check(c.Settings.MaxCounters)
	}
	c.Step()
}

// SetStatus says what the attempt is doing. Blocks.
func (c *Context) SetStatus(text string) {
	c.status = clip(text)
	c.Step()
}

// Record adds a line to the attempt's log. Blocks.
func (c *Context) Record(line []byte) {
	if c.echo != nil {
		c.echo(line)
	}
	if c.log = append(append(c.log, line[max(len(line)-wire.LogBytes, 0):]...), '\n'); len(c.log) > 4*wire.LogBytes {
		c.log = append(c.log[:0], c.log[len(c.log)-wire.LogBytes-1:]...)
	}
	c.Step()
}

// Report describes the attempt, with so much of its log.
func (c *Context) Report(logBytes int) *wire.TaskReport {
	r := &wire.TaskReport{Permille: c.Permille(), Status: c.status, Log: slices.Clone(wire.Tail(c.log, logBytes))}
	if c.reading != nil {
		r.Input = c.reading.Piece.Describe()
	}
	return r
}

// Open opens a side file. Blocks.
func (c *Context) Open(name string) (fs.Reader, error) {
	first, rest, nested := strings.Cut(name, "/")
	i := slices.IndexFunc(c.Spec.Spec.Files, func(r *yarn.Resource) bool { return r.Name == first })
	if i < 0 || !iofs.ValidPath(name) {
		return nil, status.NotFound.Errorf("the job has no side file %q", name)
	}
	if file := c.Spec.Spec.Files[i]; !nested {
		return file.Open(c.System)
	}
	return c.System.Open(c.Spec.Spec.Files[i].Path + "/" + rest)
}

func (c *Context) committer() commit.Committer { return commit.For(c.System, c.Spec.Spec, nil) }

func (c *Context) begin() (err error) {
	if !c.begun {
		err = c.committer().Begin(c.Spec.Attempt)
		c.begun = err == nil
	}
	return err
}

// OutputDir returns a directory whose files, whoever writes them, join the output if the attempt wins. Blocks.
func (c *Context) OutputDir() (string, error) {
	c.listed = true
	return c.committer().Dir(c.Spec.Attempt), c.begin()
}

// Verbatim makes a file of just that name, which joins the output if the attempt wins. The caller closes or aborts it. Blocks.
func (c *Context) Verbatim(name string) (fs.Writer, error) {
	if _, err := c.OutputDir(); err != nil {
		return nil, err
	}
	return c.committer().Create(c.Spec.Attempt, name)
}

// File returns the attempt's output of that name, which it makes if it must. Blocks.
func (c *Context) File(name string) *output.File {
	f := c.files[name]
	if f == nil {
		var err error
		if f, err = c.create(name); err != nil {
			c.err = cmp.Or(c.err, err)
			return output.Failed(err)
		}
		c.files[name] = f
	}
	return f
}

func (c *Context) fileName(name string) string {
	kind := "-m"
	if c.code.Plain {
		kind = ""
	} else if c.Attempt.Reduce {
		kind = "-r"
	}
	return fmt.Sprintf("%s%s-%05d%s", name, kind, c.Attempt.Index, c.code.Output.Suffix(c.Settings))
}

func (c *Context) create(name string) (_ *output.File, err error) {
	first, _, _ := strings.Cut(name, "/")
	switch {
	case !iofs.ValidPath(name) || name == "." || first == commit.TemporaryDir || first == commit.SuccessFile:
		return nil, status.Invalid.Errorf("%.300q cannot be the name of an output", name)
	case len(c.files) == maxFiles:
		return nil, status.TooLarge.Errorf("a task writes at most %d outputs", maxFiles)
	case name == PartName && !c.Attempt.Reduce && c.code.Reduce != nil:
		return nil, status.Invalid.Errorf("a map has a part only in a job that is map-only")
	}
	var file fs.Writer = discard{}
	if !c.Sampling() {
		if err = c.begin(); err == nil {
			file, err = c.committer().Create(c.Spec.Attempt, c.fileName(name))
		}
	}
	if err != nil {
		return nil, err
	}
	size := namedBytes
	if name == PartName {
		size = partBytes
	}
	return output.New(c.Meter, file, c.code.Output, c.Settings, size), nil
}

type discard struct{}

func (discard) Write(b []byte) (int, error) { return len(b), nil }
func (discard) Close() error                { return nil }
func (discard) Abort()                      {}

// closeFiles returns the names of what the attempt has written. Blocks.
func (c *Context) closeFiles() (names []string, err error) {
	if (c.Attempt.Reduce || c.code.Reduce == nil) && !c.code.Lazy {
		c.File(PartName)
	}
	for name, f := range env.Sorted(c.files) {
		if c.err == nil {
			c.err = f.Close()
		}
		names = append(names, c.fileName(name))
		c.Counters.OutputBytes, c.Counters.OutputRecords = c.Counters.OutputBytes+f.Bytes, c.Counters.OutputRecords+f.Records
	}
	if c.err == nil && len(names) > 0 {
		c.Probe.Hit(probe.PartWritten)
	}
	if c.err == nil && c.listed {
		if names, c.err = c.committer().Written(c.Spec.Attempt); len(names) > maxFiles {
			c.err = errors.Join(c.err, status.TooLarge.Errorf("a task writes at most %d outputs", maxFiles))
		}
	}
	return names, c.err
}

func (c *Context) abortFiles() {
	for _, f := range env.Sorted(c.files) {
		f.Abort()
	}
}
