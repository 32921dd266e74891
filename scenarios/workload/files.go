package workload

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/scenarios/param"
)

const (
	// maxRealBytes bounds what a workload writes that is not synthetic, since the simulator holds it in memory.
	maxRealBytes = 1 << 30
	// slowPieces is in how many pieces a slow writer writes.
	slowPieces = 8
)

func filesKind() Kind {
	return Kind{
		Name: "files", Help: "Clients write, replace, read and delete files; every acknowledged byte must read back",
		Params: append(timingParams("3", "30"),
			param.Param{Name: "preload", Default: "0", Check: param.Int("", 0, 1_000_000), Help: "how many files are written before the faults"},
			param.Param{Name: "size", Default: "0..256KiB", Check: param.Sizes(0, 1<<50), Help: "a file's size, or a range"},
			param.Param{Name: "slow", Default: "30%", Check: param.Int("%", 0, 100), Help: "the share of writes that take up to 30s"},
			param.Param{Name: "abandon", Default: "0%", Check: param.Int("%", 0, 100), Help: "the share of writers that die before they close"},
			param.Param{Name: "synthetic", Default: "false", Check: param.Checks(param.ParseBool), Help: "move extents that take no memory, in place of bytes"},
		),
		Plan: planFiles, New: newFiles,
	}
}

func planFiles(params param.Values, random *rand.Rand) []string {
	ops := make([]op, params.Int("preload"))
	for i := range ops {
		ops[i] = op{at: inSetup, client: i % params.Int("clients")}
	}
	ops = append(ops, schedule(params, 2, random)...)
	names := make([][]string, params.Int("clients"))
	for i := range ops {
		o := &ops[i]
		known := names[o.client]
		o.verb = pick(random, "write", "write", "put", "put", "read", "read", "delete")
		if o.args = []string{fmt.Sprintf("f%d", i)}; o.at == inSetup || len(known) == 0 {
			o.verb = "write"
		} else if o.verb == "read" || o.verb == "delete" || random.IntN(3) == 0 {
			o.args[0] = pick(random, known...)
		}
		if o.verb == "read" || o.verb == "delete" {
			continue
		}
		names[o.client] = append(known, o.args[0])
		if o.args = append(o.args, config.FormatSize(params.Sizes("size").Draw(random))); o.at == inSetup {
			continue
		}
		if random.IntN(100) < params.Int("slow") {
			o.args = append(o.args, param.Range[time.Duration]{High: 30 * time.Second}.Draw(random).String())
		}
		if random.IntN(100) < params.Int("abandon") {
			o.verb = "abandon"
		}
	}
	return formatOps(ops)
}

// filesRun knows what each path may hold. Only one client uses each.
type filesRun struct {
	synthetic bool
	planned   int64                          // bytes
	contents  []map[string]*checker.Contents // by client and path; nil once anything is possible
}

func (f *filesRun) check(o op) error {
	writes := slices.Contains([]string{"write", "put", "abandon"}, o.verb)
	switch {
	case !writes && o.verb != "read" && o.verb != "delete":
		return errors.New("the verb is not one of: write, put, abandon, read, delete")
	case writes && (len(o.args) < 2 || len(o.args) > 3) || !writes && len(o.args) != 1:
		return errors.New("read and delete take a name, and the other verbs a name, a size and perhaps a duration")
	case strings.ContainsAny(o.args[0], "/:") || len(o.args[0]) > 200:
		return fmt.Errorf("%q is not a file's name", o.args[0])
	case !writes:
		return nil
	}
	size, _, err := sizeAndPace(o)
	if f.planned += min(size, maxRealBytes+1); f.planned > maxRealBytes && !f.synthetic {
		return errors.New("files of over 1GiB in all need synthetic: true")
	}
	return err
}

func sizeAndPace(o op) (size int64, over time.Duration, err error) {
	if size, err = param.ParseSize(o.args[1]); err == nil && len(o.args) > 2 {
		over, err = param.ParseDuration(o.args[2])
	}
	return size, over, err
}

func newFiles(spec Spec) (Workload, error) {
	f := &filesRun{synthetic: spec.Params.Bool("synthetic")}
	byClient, err := parseOps(spec.Ops, f.check)
	for range byClient {
		f.contents = append(f.contents, map[string]*checker.Contents{})
	}
	return Workload{Clients: len(byClient), Setup: perform(byClient, true, f.do), Run: perform(byClient, false, f.do), Verify: f.verify}, err
}

func (f *filesRun) do(c *Client, o op) error {
	name, began := fmt.Sprintf("%s/%d-%s", c.Dir, c.Index+1, o.args[0]), c.Elapsed()
	contents, known := f.contents[c.Index][name]
	if !known {
		contents = &checker.Contents{}
		f.contents[c.Index][name] = contents
	} else if contents == nil {
		return nil
	}
	var err error
	switch o.verb {
	case "read":
		err = read(c, name, contents)
	case "delete":
		err = remove(c, name, contents)
	default:
		err = f.write(c, o, name, contents)
	}
	if _, violated := errors.AsType[*checker.Violation](err); violated {
		return err
	}
	if err == nil {
		c.Checked(1)
	} else if o.verb != "read" || !c.Excused(name) {
		return c.Tolerate(o.verb+" "+name, began, err)
	}
	return nil
}

func (f *filesRun) write(c *Client, o op, name string, contents *checker.Contents) error {
	size, over, _ := sizeAndPace(o)
	data := env.Extent(xxh3.HashString(o.String()), size)
	if !f.synthetic {
		data = env.Bytes(data.Bytes())
	}
	options := fs.CreateOptions{Overwrite: true, Staged: o.verb == "put"}
	if contents.MayHaveWritten(data, options.Staged); o.verb == "abandon" {
		return f.abandon(c, name, data, over)
	}
	w, err := c.Cluster.HDFS.CreateWriter(name, options)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := fill(c.Env, w, data, over); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	contents.Wrote(data)
	return nil
}

func fill(e *env.Env, w *client.Writer, data env.Payload, over time.Duration) error {
	if over == 0 {
		return w.WritePayload(data)
	}
	for i := range int64(slowPieces) {
		if err := w.WritePayload(data.Slice(data.Len()*i/slowPieces, data.Len()*(i+1)/slowPieces)); err != nil {
			return err
		}
		if err := e.Sleep(over / slowPieces); err != nil {
			return err
		}
	}
	return nil
}

// abandon writes a file from a process that is killed before it closes it.
func (f *filesRun) abandon(c *Client, name string, data env.Payload, over time.Duration) (err error) {
	var created, done bool
	kill := c.Aside(func(e *env.Env) error {
		var w *client.Writer
		if w, err = client.New(e, c.Config).CreateWriter(name, fs.CreateOptions{Overwrite: true}); err == nil {
			created, err = true, fill(e, w, data, over)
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
	if !created {
		f.contents[c.Index][name] = nil // its call may yet arrive, after any of this client's
	}
	return err
}

func remove(c *Client, name string, contents *checker.Contents) error {
	err := c.Cluster.HDFS.Remove(name)
	if errors.Is(err, status.NotFound) {
		err = contents.CheckAbsent(name)
	}
	if contents.MayHaveDeleted(); err == nil {
		contents.Deleted()
	}
	return err
}

func read(c *Client, name string, contents *checker.Contents) error {
	r, err := c.Cluster.HDFS.OpenReader(name)
	if err != nil {
		if errors.Is(err, status.NotFound) {
			return contents.CheckAbsent(name)
		}
		return err
	}
	defer r.Close()
	var pieces []env.Payload
	for err == nil {
		var piece env.Payload
		piece, err = r.ReadPayload(math.MaxInt64)
		pieces = append(pieces, piece)
	}
	whole := errors.Is(err, io.EOF)
	if violation := contents.CheckRead(name, r.Info().Size, pieces, whole); violation != nil || whole {
		return violation
	}
	if errors.Is(err, status.NotFound) { // a delete of unknown outcome may have arrived just now
		return contents.CheckAbsent(name)
	}
	return err
}

func (f *filesRun) verify(c *Client) error {
	for name, contents := range env.Sorted(f.contents[c.Index]) {
		if contents == nil || c.Excused(name) {
			continue
		}
		err := read(c, name, contents)
		if _, violated := errors.AsType[*checker.Violation](err); err != nil && !violated {
			err = checker.Violated(checker.CheckContents, "%s does not read back: %v", name, err)
		}
		if err != nil {
			return err
		}
		c.Checked(1)
	}
	return nil
}
