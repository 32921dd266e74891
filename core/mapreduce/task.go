package mapreduce

import (
	"errors"
	"fmt"
	"io"

	"github.com/howdah/howdah/core/mapreduce/task"
)

// Task is the attempt that a job's functions run in. Emitter and Output have its methods.
type Task struct {
	context *task.Context
	part    *Output
	named   map[string]*Output
}

// Attempt returns its id. That is empty while the client runs Map on a sample, for a job that is Ordered.
func (t *Task) Attempt() string { return t.context.Spec.Attempt }

// Index returns the number of the map or the reduce, from 0.
func (t *Task) Index() int { return t.context.Attempt.Index }

// Reducing reports whether it is a reduce.
func (t *Task) Reducing() bool { return t.context.Attempt.Reduce }

// Count adds to a counter. The job's total is that of one attempt at each task.
func (t *Task) Count(group, name string, by int64) { t.context.Count(group, name, by) }

// SetStatus says what the attempt is doing. Like any call here, it keeps a slow attempt from timing out.
func (t *Task) SetStatus(text string) { t.context.SetStatus(text) }

// Logf adds a line to the attempt's log.
func (t *Task) Logf(format string, args ...any) { t.context.Record(fmt.Appendf(nil, format, args...)) }

// Open opens one of the request's Files by its name, or a file in one that is a directory.
func (t *Task) Open(name string) (io.ReadSeekCloser, error) { return t.context.Open(name) }

// ReadFile returns the contents of such a file.
func (t *Task) ReadFile(name string) ([]byte, error) {
	file, err := t.context.Open(name)
	if err != nil {
		return nil, err
	}
	contents := make([]byte, file.Info().Size)
	_, err = io.ReadFull(file, contents)
	return contents, errors.Join(err, file.Close())
}

// Part returns the part file of a reduce, or of a map in a job that is MapOnly.
func (t *Task) Part() *Output {
	if t.part == nil {
		t.part = &Output{Task: t, file: t.context.File(task.PartName)}
	}
	return t.part
}

// Named returns another output, such as errors-r-00000 for "errors". A name may have slashes. Any map or reduce can have up to 2,000.
func (t *Task) Named(name string) *Output {
	out := t.named[name]
	if out == nil {
		if t.named == nil {
			t.named = map[string]*Output{}
		}
		if out = (&Output{Task: t, file: t.context.File(name)}); out.file.Err() == nil {
			t.named[name] = out
		}
	}
	return out
}
