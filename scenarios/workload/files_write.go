package workload

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/scenarios/param"
)

// pieces is in how many pieces a writer writes that is slow or flushes.
const pieces = 5

// writing is a write, a put or an append.
type writing struct {
	verb  string
	size  int64
	over  time.Duration
	flush string // "flush" or "sync", after each piece
	end   string // "abandon": the writer dies; "contest": its file is taken from it as it closes
	data  env.Payload
}

func parseWriting(o op) (w writing, err error) {
	w.verb = o.verb
	w.size, err = param.ParseSize(o.args[1])
	for _, word := range o.args[2:] {
		switch word = strings.ToLower(word); {
		case err != nil:
		case (word == "flush" || word == "sync") && o.verb != "put":
			w.flush = word
		case (word == "abandon" || word == "contest") && o.verb != "put":
			w.end = word
		default:
			if w.over, err = param.ParseDuration(word); err != nil {
				err = fmt.Errorf("%q is not a duration, or for a write or an append one of: flush, sync, abandon, contest", word)
			}
		}
	}
	return w, err
}

func (t *tracked) write(c *Client, o op, synthetic bool) error {
	w, _ := parseWriting(o) // it was checked
	if w.data = env.Extent(xxh3.HashString(o.String()), w.size); !synthetic {
		w.data = env.Bytes(w.data.Bytes())
	}
	if w.end == "abandon" {
		return t.abandon(c, w)
	}
	writer, err := t.begin(c, c.Cluster.HDFS, w)
	if writer == nil {
		return err
	}
	if w.verb == "put" {
		defer writer.Abort()
	} else {
		defer writer.Release()
	}
	if err := t.fill(c, c.Env, c.Cluster.HDFS, writer, w); err != nil {
		return err
	}
	if w.end == "contest" {
		pause := c.Jitter(10 * time.Millisecond)
		defer c.Spawn("contest", func() {
			_, _ = hdfs.RecoverLease.Call(c.Cluster.HDFS.NameNode(t.name), &hdfs.LeaseRequest{Path: t.name}) // either may win
		}).Join()
		if err := c.Sleep(pause - 5*time.Millisecond); err != nil {
			return err
		}
	}
	switch err = writer.Close(); {
	case err == nil && w.verb == "put":
		t.Wrote(w.data)
	case err == nil:
		t.Promised(checker.Closed, writer.Info().Size+w.size)
	case w.end == "contest" && errors.Is(err, status.LeaseLost):
		return nil
	}
	t.open = t.open && err != nil
	return err
}

// begin opens the file. It returns neither a writer nor an error if it was rightly refused.
func (t *tracked) begin(c *Client, system *client.Client, w writing) (writer *client.Writer, err error) {
	began := c.Elapsed()
	if w.verb == "append" {
		if writer, err = system.AppendWriter(t.name, c.Rand.IntN(8) == 0); err != nil {
			t.open = t.open || uncertain(err)
			return nil, t.refusal(err)
		}
		t.weaken(c)
		if err := t.Appends(t.name, writer.Info().Size, w.data); err != nil {
			return nil, err
		}
	} else {
		t.weaken(c)
		t.MayHaveWritten(w.data, w.verb == "put")
		t.open = t.open || w.verb == "write"
		if writer, err = system.CreateWriter(t.name, fs.CreateOptions{Overwrite: true, Staged: w.verb == "put"}); err != nil || w.verb == "put" {
			return writer, err
		}
		t.Created()
	}
	t.open, t.pipeline, t.began = true, writer.Hosts, began
	return writer, nil
}

// fill writes the data. After one of its flushes, it reads what a reader would.
func (t *tracked) fill(c *Client, e *env.Env, system *client.Client, writer *client.Writer, w writing) error {
	if w.over == 0 && w.flush == "" {
		return writer.WritePayload(w.data)
	}
	peek := e.Rand.Int64N(2 * pieces)
	for i := range int64(pieces) {
		end := w.size * (i + 1) / pieces
		err, promise := writer.WritePayload(w.data.Slice(w.size*i/pieces, end)), checker.Flushed
		if err == nil && w.flush == "flush" {
			err = writer.Flush()
		} else if err == nil && w.flush == "sync" {
			err, promise = writer.Sync(), checker.Synced
		}
		if err == nil && w.flush != "" {
			if t.Promised(promise, writer.Info().Size+end); i == peek {
				if violation, ok := errors.AsType[*checker.Violation](t.read(c, system)); ok {
					return violation
				}
			}
		}
		if err = errors.Join(err, e.Sleep(w.over/pieces)); err != nil {
			return err
		}
	}
	return nil
}

// abandon writes from a process that is killed before it closes the file.
func (t *tracked) abandon(c *Client, w writing) (err error) {
	if t.doubtful { // a later command of this client shuts that call out, but those of another process do not
		if err := c.Cluster.HDFS.MkdirAll(c.Dir); err != nil {
			return err
		}
		t.doubtful = false
	}
	done := false
	kill := c.Aside(func(e *env.Env) error {
		system := client.New(e, c.Config)
		var writer *client.Writer
		if writer, err = t.begin(c, system, w); writer != nil {
			err = t.fill(c, e, system, writer, w)
		} else {
			t.lost = uncertain(err) // its call may yet arrive, after any of this client's
		}
		done = true
		return nil
	})
	defer kill()
	for pause := time.Millisecond; !done; pause = min(2*pause, time.Second) {
		if err := c.Sleep(pause); err != nil {
			return err
		}
	}
	return err
}
