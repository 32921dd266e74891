package workload

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/scenarios/param"
)

// maxRealBytes bounds what a workload writes that is not synthetic, since the simulator holds it in memory.
const maxRealBytes = 1 << 30

func filesKind() Kind {
	return Kind{
		Name: "files", Help: "Clients write, append to, flush, truncate, join, convert, snapshot, read and delete files; every acknowledged byte must read back",
		Params: append(timingParams("3", "30"),
			param.Param{Name: "preload", Default: "0", Check: param.Int("", 0, 1_000_000), Help: "how many files are written before the faults"},
			param.Param{Name: "size", Default: "0..256KiB", Check: param.Sizes(0, 1<<50), Help: "what one write adds, or a range"},
			param.Param{Name: "slow", Default: "30%", Check: param.Int("%", 0, 100), Help: "the share of writes that take up to 30s"},
			param.Param{Name: "abandon", Default: "0%", Check: param.Int("%", 0, 100), Help: "the share of writers that die before they close, or have their file taken"},
			param.Param{Name: "snapshots", Default: "0%", Check: param.Int("%", 0, 100), Help: "the share of operations that take, read or delete a snapshot"},
			param.Param{Name: "synthetic", Default: "false", Check: param.Checks(param.ParseBool), Help: "move extents that take no memory, in place of bytes; files are then only written whole"},
			codingParam(),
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
	verbs := []string{"write", "write", "write", "put", "put", "read", "read", "read", "delete", "trash", "setrep"}
	if !params.Bool("synthetic") {
		verbs = append(verbs, "append", "append", "append", "append", "append", "truncate", "truncate", "concat")
	}
	if params[ParamCoding] != "" {
		verbs = append(verbs, "convert", "convert")
	}
	names, before := make([][]string, params.Int("clients")), make([][2]op, params.Int("clients"))
	for i := range ops {
		o := &ops[i]
		known := names[o.client][max(len(names[o.client])-4, 0):] // so that several things happen to one file
		if o.verb, o.args = pick(random, verbs...), []string{fmt.Sprintf("f%d", i)}; o.at == inSetup || len(known) == 0 {
			o.verb = "write"
		} else if next, name := sequel(before[o.client]); next != "" && params.Int("snapshots") > 0 && random.IntN(3) > 0 {
			o.verb, o.args[0] = next, name
		} else if params.Int("snapshots") > 0 && random.IntN(100) < params.Int("snapshots") {
			o.verb, o.args[0] = pick(random, "snapshot", "snapshot", "snapshot", "reread", "reread", "unsnapshot"), pick(random, snapshotNames()...)
		} else if o.verb != "write" && o.verb != "put" || random.IntN(3) == 0 {
			o.args[0] = pick(random, known...)
		}
		switch size := params.Sizes("size").Draw(random); o.verb {
		case "truncate":
			o.args = append(o.args, config.FormatSize(size/2))
		case "concat":
			o.args = append(o.args, pick(random, known...))
		case "convert":
			o.args = append(o.args, pick(random, fs.NoCoding, params[ParamCoding]))
		case "setrep":
			o.args = append(o.args, pick(random, "1", "2", "2", "3", "3", "4", "4", "5"))
		case "write", "put", "append":
			if o.args = append(o.args, config.FormatSize(size)); !slices.Contains(known, o.args[0]) {
				names[o.client] = append(names[o.client], o.args[0])
			}
			if o.at != inSetup {
				o.args = append(o.args, drawManner(o.verb, params, random)...)
			}
		}
		before[o.client] = [2]op{before[o.client][1], *o}
	}
	return formatOps(ops)
}

func drawManner(verb string, params param.Values, random *rand.Rand) (words []string) {
	if random.IntN(100) < params.Int("slow") {
		words = append(words, param.Range[time.Duration]{High: 30 * time.Second}.Draw(random).String())
	}
	if verb != "put" && !params.Bool("synthetic") && random.IntN(2) == 0 {
		words = append(words, pick(random, "flush", "sync"))
	}
	if verb != "put" && random.IntN(100) < params.Int("abandon") {
		words = append(words, pick(random, "abandon", "abandon", "contest"))
	}
	return words
}

// filesRun knows what each path may hold. Only one client uses each.
type filesRun struct {
	synthetic bool
	planned   int64                  // bytes
	files     []map[string]*tracked  // by client and path
	snapshots []map[string]*snapshot // likewise
}

// tracked is one path.
type tracked struct {
	checker.Contents
	name string
	// lost says that anything is possible, and open that a writer may not have closed it.
	lost, open bool
	// doubtful says that a call which its client gave up on may still be on its way.
	doubtful bool
	// The last writer's pipeline, and when it began.
	pipeline func() []*hdfs.Host
	began    time.Duration
}

func (f *filesRun) check(o op) (err error) {
	if strings.ContainsAny(o.args[0], "/:") || len(o.args[0]) > 200 {
		return fmt.Errorf("%q is not a file's name", o.args[0])
	}
	switch operands := len(o.args); {
	case slices.Contains([]string{"read", "delete", "trash", "snapshot", "reread", "unsnapshot"}, o.verb) && operands == 1:
	case o.verb == "concat" && operands == 2 && !strings.ContainsAny(o.args[1], "/:"):
	case o.verb == "truncate" && operands == 2:
		_, err = param.ParseSize(o.args[1])
	case o.verb == "convert" && operands == 2:
		_, err = hdfs.ParseCoding(o.args[1])
	case o.verb == "setrep" && operands == 2:
		_, err = param.ParseInt(o.args[1], "", 1, 512)
	case slices.Contains([]string{"write", "put", "append"}, o.verb) && operands >= 2:
		var w writing
		if w, err = parseWriting(o); err == nil && !f.synthetic {
			f.planned += min(w.size, maxRealBytes+1)
		}
	default:
		err = errors.New("it is not one of: write, put or append NAME SIZE; truncate NAME SIZE; concat NAME OTHER; setrep NAME N; convert NAME POLICY; read, delete, trash, snapshot, reread or unsnapshot NAME")
	}
	if f.planned > maxRealBytes {
		return errors.New("files of over 1GiB in all need synthetic: true")
	} else if f.synthetic && (o.verb == "append" || o.verb == "concat" || o.verb == "convert") {
		return errors.New("synthetic files cannot be joined, appended to or converted")
	}
	return err
}

func newFiles(spec Spec) (Workload, error) {
	f := &filesRun{synthetic: spec.Params.Bool("synthetic")}
	if coding, _ := hdfs.ParseCoding(spec.Params[ParamCoding]); coding.Stripes() && f.synthetic { // most have none
		return Workload{}, &param.Error{Name: ParamCoding, Cause: errors.New("parity is made of real bytes, so it does not go with synthetic")}
	}
	byClient, err := parseOps(spec.Ops, f.check)
	for range byClient {
		f.files, f.snapshots = append(f.files, map[string]*tracked{}), append(f.snapshots, map[string]*snapshot{})
	}
	return Workload{Clients: len(byClient), Setup: coded(spec.Params, perform(byClient, true, f.do)), Run: perform(byClient, false, f.do), Verify: f.verify}, err
}

func (f *filesRun) file(c *Client, short string) *tracked {
	name := fmt.Sprintf("%s/%d-%s", c.Dir, c.Index+1, short)
	if f.files[c.Index][name] == nil {
		f.files[c.Index][name] = &tracked{name: name}
	}
	return f.files[c.Index][name]
}

func (f *filesRun) do(c *Client, o op) (err error) {
	if o.verb == "snapshot" || o.verb == "reread" || o.verb == "unsnapshot" {
		return f.doSnapshot(c, o)
	}
	file, began := f.file(c, o.args[0]), c.Elapsed()
	switch {
	case file.lost:
		return nil
	case o.verb == "read":
		err = file.read(c, c.Cluster.HDFS)
	case o.verb == "delete" || o.verb == "trash":
		err = file.remove(c, o.verb == "trash")
	case o.verb == "truncate":
		size, _ := param.ParseSize(o.args[1]) // it was checked
		err = file.truncate(c, size)
	case o.verb == "concat":
		err = file.concat(c, f.file(c, o.args[1]))
	case o.verb == "convert":
		policy, _ := hdfs.ParseCoding(o.args[1]) // it was checked
		err = file.convert(c, policy)
	case o.verb == "setrep":
		replication, _ := param.ParseInt(o.args[1], "", 1, 512) // it was checked
		err = file.setrep(c, replication)
	default:
		err = file.write(c, o, f.synthetic)
	}
	if _, violated := errors.AsType[*checker.Violation](err); violated {
		return err
	}
	if file.doubtful = file.doubtful || o.verb != "read" && uncertain(err); err == nil {
		c.Checked(1)
	} else if !c.Excused(file.name) {
		return c.Tolerate(o.verb+" "+file.name, began, err)
	}
	return nil
}

func (f *filesRun) verify(c *Client) error {
	files := maps.Clone(f.files[c.Index])
	for _, s := range env.Sorted(f.snapshots[c.Index]) {
		maps.Copy(files, s.files)
	}
	for name, file := range env.Sorted(files) {
		if file.lost || c.Excused(name) {
			continue
		}
		err := file.read(c, c.Cluster.HDFS)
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
