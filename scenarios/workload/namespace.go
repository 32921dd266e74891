package workload

import (
	"errors"
	"fmt"
	iofs "io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/scenarios/param"
)

// maxUnknown bounds the calls of unknown outcome in a history, because each makes its check much slower.
const maxUnknown = 5

// form is how a verb is written: how often it is drawn, and what may follow its path.
type form struct {
	verb   checker.Verb
	weight int
	second operand
	values []string // what is drawn for it, unless it is a path
}

type operand uint8

const (
	none operand = iota
	otherPath
	word
	number
	mode // it may be left out
)

func forms() []form {
	modes := []string{"777", "777", "777", "777", "777", "775", "1777", "1777", "755", "770", "700", "311", "666", "555"}
	named, labels := []string{"user:ann", "user:ben", "group:red", "default:user:ben", "default:group:red"}, []string{"user.x", "user.y"}
	var grants []string
	for _, name := range append([]string{"mask:", "group:", "other:", "default:other:", "default:mask:"}, named...) {
		grants = append(grants, name+":7", name+":7", name+":5", name+":2")
	}
	return []form{
		{checker.Mkdir, 4, mode, modes}, {checker.MkdirAll, 4, mode, modes}, {checker.Create, 2, mode, modes}, {checker.Replace, 2, mode, modes},
		{checker.Put, 2, number, []string{"1", "100", "512"}}, {checker.Rename, 4, otherPath, nil}, {checker.RenameF, 3, otherPath, nil},
		{checker.Delete, 3, none, nil}, {checker.DeleteAll, 3, none, nil}, {checker.Append, 2, none, nil}, {checker.Recover, 1, none, nil},
		{checker.Truncate, 2, number, []string{"0", "1", "50", "100"}}, {checker.Concat, 2, otherPath, nil}, {checker.Chmod, 2, mode, modes},
		{checker.Chown, 1, word, users()}, {checker.Chgrp, 1, word, []string{"red", "blue"}}, {checker.Touch, 1, number, []string{"1", "2", "3"}},
		{checker.Setrep, 1, number, []string{"2", "3"}}, {checker.Quota, 1, number, []string{"-1", "1", "2", "3"}},
		{checker.Space, 1, number, []string{"-1", "0", "250", "1100"}}, {checker.Stat, 6, none, nil}, {checker.List, 6, none, nil}, {checker.Count, 3, none, nil},
		{checker.CreateAll, 1, mode, modes}, {checker.Move, 1, otherPath, nil}, {checker.Grant, 4, word, grants}, {checker.Revoke, 1, word, named}, {checker.Strip, 1, none, nil},
		{checker.GetACL, 2, none, nil}, {checker.Label, 2, word, labels}, {checker.Unlabel, 1, word, labels}, {checker.GetLabels, 2, none, nil},
		{checker.Allow, 3, none, nil}, {checker.Disallow, 1, none, nil}, {checker.Snapshot, 4, word, snapshotNames()}, {checker.Unsnapshot, 2, word, snapshotNames()},
	}
}

func snapshotNames() []string { return []string{"s", "s", "t"} }

// aboutSnapshots reports whether a verb makes or ends them.
func aboutSnapshots(verb checker.Verb) bool {
	return verb == checker.Allow || verb == checker.Disallow || verb == checker.Snapshot || verb == checker.Unsnapshot
}

// inSnapshots returns the percentage of a verb's calls whose path is in one.
func inSnapshots(verb checker.Verb, favour []checker.Verb) int {
	switch {
	case verb.Changes():
		return 1
	case slices.Contains(favour, checker.Snapshot):
		return 70
	}
	return 15
}

func users() []string { return []string{"ann", "ben"} }

func groupsOf(user string) []string {
	return map[string][]string{"ann": {"red", "blue"}, "ben": {"blue"}}[user]
}

func namespaceKind() Kind {
	return Kind{
		Name: "namespace", Help: "The superuser and two others contend for a few names; their history must be linearizable",
		Params: append(timingParams("3", "200"), param.Param{
			Name: "reads", Default: "0%", Check: param.Int("%", 0, 100), Help: "the share of calls that list the top, besides the usual mix",
		}, param.Param{
			Name: "favour", Default: "none", Help: "acls or snapshots, to have most calls be about those, among fewer names",
			Check: param.OneOf("none", "acls", "snapshots"),
		}),
		Plan: planNamespace, New: newNamespace,
	}
}

// favoured returns the verbs of a subject.
func favoured(subject string) []checker.Verb {
	return map[string][]checker.Verb{
		"acls":      {checker.Grant, checker.Chmod, checker.Chgrp, checker.MkdirAll, checker.List, checker.GetACL, checker.GetLabels, checker.Label},
		"snapshots": {checker.Allow, checker.Snapshot, checker.Unsnapshot, checker.MkdirAll, checker.Move, checker.Label, checker.GetLabels, checker.Stat, checker.List, checker.Count},
	}[strings.ToLower(subject)]
}

func planNamespace(params param.Values, random *rand.Rand) []string {
	favour := favoured(params["favour"])
	name := func() string {
		if favour != nil {
			return pick(random, "a", "a", "a", "b", "a/a", "a/b")
		}
		parts := make([]string, pick(random, 1, 1, 1, 2, 2, 3))
		for i := range parts {
			parts[i] = pick(random, "a", "a", "b", "c")
		}
		return path.Join(parts...)
	}
	var urn []form
	for _, f := range forms() {
		if slices.Contains(favour, f.verb) {
			f.weight *= 6
		}
		urn = append(urn, slices.Repeat([]form{f}, f.weight)...)
	}
	ops := schedule(params, 5, random)
	for i := range ops {
		o, f := &ops[i], pick(random, urn...)
		switch o.verb, o.args = string(f.verb), []string{name()}; {
		case params.Int("reads") > 0 && random.IntN(100) < params.Int("reads"):
			o.verb, o.args[0] = string(checker.List), "."
		case f.verb == checker.Concat:
			o.args = append(o.args, path.Join(path.Dir(o.args[0]), pick(random, "a", "b", "c")))
		case f.second == otherPath:
			o.args = append(o.args, name())
		case f.second != none:
			o.args = append(o.args, pick(random, f.values...))
		case (f.verb == checker.List || f.verb == checker.Count) && random.IntN(2) == 0:
			o.args[0] = "."
		}
		shelved := pick(random, ".", ".", ".", "a", "a", "b")
		if aboutSnapshots(f.verb) {
			o.args[0] = shelved
		} else if random.IntN(100) < inSnapshots(f.verb, favour) && params.Int("reads") == 0 {
			o.args[0] = path.Join(shelved, fs.SnapshotsName, pick(random, snapshotNames()...), o.args[0])
		}
		if f.verb == checker.Quota || f.verb == checker.Space || aboutSnapshots(f.verb) {
			o.client = pick(random, 0, 0, o.client)
		}
	}
	return formatOps(ops)
}

// parseCall returns the call that an operation stands for, less its caller and its tag.
func (n *namespaceRun) parseCall(o op) (call checker.Call, err error) {
	all := n.forms
	i := slices.IndexFunc(all, func(f form) bool { return string(f.verb) == o.verb })
	if i < 0 {
		var verbs []string
		for _, f := range all {
			verbs = append(verbs, string(f.verb))
		}
		return call, fmt.Errorf("the verb is not one of %v", verbs)
	}
	f, paths := all[i], o.args[:1]
	switch call = (checker.Call{Verb: f.verb, Path: o.args[0]}); {
	case o.at == inSetup:
		return call, errors.New("this workload has no setup")
	case f.second == mode && len(o.args) == 1:
		call.Number = 0o777
	case len(o.args) != 1+min(int(f.second), 1):
		return call, fmt.Errorf("%s takes %s", f.verb, [...]string{"a path", "two paths", "a path and a name", "a path and a number", "a path and a mode"}[f.second])
	case f.second == otherPath:
		call.To, paths = o.args[1], o.args
	case f.second == word && f.verb != checker.Chown && f.verb != checker.Chgrp && !slices.Contains(f.values, o.args[1]):
		return call, fmt.Errorf("%s takes one of %v", f.verb, slices.Compact(slices.Clone(f.values)))
	case f.second == word:
		call.To = o.args[1]
	case f.second == number:
		call.Number, err = strconv.ParseInt(o.args[1], 10, 16)
	case f.second == mode:
		call.Number, err = strconv.ParseInt(o.args[1], 8, 11)
	}
	if low, high := bounds(f.verb); err != nil || call.Number < low || call.Number > high || f.verb == checker.Quota && call.Number == 0 {
		return call, fmt.Errorf("%s cannot take %s", f.verb, o.args[1])
	}
	for _, name := range paths {
		if !iofs.ValidPath(name) || strings.Contains(name, ":") || len(name) > 255 || name == "." && f.verb.Changes() && !aboutSnapshots(f.verb) ||
			name == "." && f.verb == checker.Stat || path.Base(name) == fs.SnapshotsName && f.verb != checker.List {
			return call, fmt.Errorf("%q is not a path such as a/b", name)
		}
	}
	return call, nil
}

func bounds(verb checker.Verb) (low, high int64) {
	switch verb {
	case checker.Put, checker.Setrep:
		return 1, env.ChunkBytes
	case checker.Quota, checker.Space:
		return -1, 1 << 15
	}
	return 0, 1 << 15
}

type namespaceRun struct {
	nameNodes []*consensus.Client
	forms     []form
	superuser string
	history   checker.History
	tags      int64
	unknown   int
}

func newNamespace(spec Spec) (Workload, error) {
	n := &namespaceRun{forms: forms()}
	byClient, err := parseOps(spec.Ops, func(o op) error {
		_, err := n.parseCall(o)
		return err
	})
	n.nameNodes = make([]*consensus.Client, len(byClient))
	return Workload{
		Clients: len(byClient), Users: users(), Setup: n.setup, Run: perform(byClient, false, n.do),
		Verify: func(c *Client) error {
			if c.Index > 0 {
				return nil
			}
			if err := n.readBack(c, "."); err != nil {
				return err
			}
			c.Checked(len(n.history))
			return c.Judge(n.history)
		},
	}, err
}

// staging is where files are written before they are put.
func staging(c *Client) string { return c.Dir + "-staging" }

func (n *namespaceRun) setup(c *Client) error {
	patient := *c.Config.Settings
	patient.FailoverTimeout = env.Forever / 4 // it repeats a call until it knows the outcome
	if n.nameNodes[c.Index] = consensus.NewClient(c.Env, hdfs.NameNode, c.Config.Masters, &patient); c.Index > 0 {
		return nil
	}
	system, open := c.Cluster.HDFS, fs.Change{Mode: new(iofs.ModePerm)}
	dir, err := system.Stat(c.Dir)
	n.superuser, err = dir.Owner, errors.Join(err, system.Mkdir(staging(c)), system.Change(staging(c), open), system.Change(c.Dir, open))
	for _, user := range users() {
		_, failure := hdfs.SetGroups.Call(n.nameNodes[0], &hdfs.Membership{User: user, Groups: groupsOf(user)})
		err = errors.Join(err, failure)
	}
	return err
}

// readBack lists all that is left, so that the history also says what survived.
func (n *namespaceRun) readBack(c *Client, dir string) error {
	if err := n.do(c, op{verb: string(checker.List), args: []string{dir}}); err != nil {
		return err
	}
	for _, entry := range n.history[len(n.history)-1].Entries {
		if entry.Tag == 0 {
			if err := n.readBack(c, path.Join(dir, entry.Name)); err != nil {
				return err
			}
		}
	}
	if strings.Contains(dir, fs.SnapshotsName) {
		return nil
	}
	return n.readBack(c, path.Join(dir, fs.SnapshotsName))
}

func (n *namespaceRun) do(c *Client, o op) error {
	call, _ := n.parseCall(o) // it was checked
	if call.Verb.Changes() && n.unknown >= maxUnknown {
		return nil
	}
	if call.Client = c.Index + 1; c.Index > 0 {
		call.User = users()[(c.Index-1)%len(users())]
		call.Groups = groupsOf(call.User)
	}
	if slices.Contains([]checker.Verb{checker.Create, checker.CreateAll, checker.Replace, checker.Put, checker.Label}, call.Verb) {
		n.tags++
		call.Tag = n.tags
	}
	if began := c.Elapsed(); call.Verb == checker.Put {
		if err := stage(c, call); err != nil {
			return c.Tolerate(call.String(), began, err)
		}
	}
	leased, err := n.record(c, call, 0)
	if err == nil && leased != nil {
		_, err = n.record(c, checker.Call{Caller: call.Caller, Verb: checker.Close, Path: call.Path, Tag: n.entry(leased).Tag}, leased.Id)
	}
	return err
}

// record makes a call and adds it to the history. It returns the file whose lease the call has taken, if any.
func (n *namespaceRun) record(c *Client, call checker.Call, file uint64) (*hdfs.FileStatus, error) {
	record := checker.Operation{Client: call.Client, Began: c.Elapsed()}
	leased, err := n.call(c, call, file, &record.Answer)
	call.Lapse = n.unknown > 0 || c.Disturbed(record.Began)
	record.Call, record.Ended, record.Code = call, c.Elapsed(), status.Of(err)
	if record.Unknown = record.Code == status.SessionExpired; record.Unknown {
		n.unknown++
	}
	if n.history = append(n.history, record); record.Unknown || record.Code == status.SafeMode {
		return nil, c.Tolerate(call.String(), record.Began, err)
	} else if err != nil {
		return nil, nil
	}
	return leased, nil
}
