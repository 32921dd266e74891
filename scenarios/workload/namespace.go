package workload

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/scenarios/param"
)

// maxUnknown bounds the calls of unknown outcome in a history, because each makes its check much slower.
const maxUnknown = 5

func verbs() []checker.Verb {
	return []checker.Verb{
		checker.Mkdir, checker.MkdirAll, checker.Create, checker.Replace, checker.Rename, checker.RenameF,
		checker.Delete, checker.DeleteAll, checker.Stat, checker.List,
	}
}

func renames(verb string) bool { return strings.HasPrefix(verb, string(checker.Rename)) }

func namespaceKind() Kind {
	return Kind{
		Name: "namespace", Help: "Clients contend for a few names; their history must be linearizable",
		Params: timingParams("3", "200"), Plan: planNamespace, New: newNamespace,
	}
}

func planNamespace(params param.Values, random *rand.Rand) []string {
	name := func() string {
		parts := make([]string, pick(random, 1, 1, 1, 2, 2, 3))
		for i := range parts {
			parts[i] = pick(random, "a", "a", "b", "c")
		}
		return path.Join(parts...)
	}
	ops := schedule(params, 5, random)
	for i := range ops {
		o := &ops[i]
		o.verb, o.args = string(pick(random, append(verbs(), checker.Stat, checker.List)...)), []string{name()}
		if renames(o.verb) {
			o.args = append(o.args, name())
		} else if o.verb == string(checker.List) && random.IntN(2) == 0 {
			o.args[0] = "."
		}
	}
	return formatOps(ops)
}

func checkNamespaceOp(o op) error {
	switch {
	case !slices.Contains(verbs(), checker.Verb(o.verb)):
		return fmt.Errorf("the verb is not one of %v", verbs())
	case len(o.args) != 1 && !renames(o.verb) || len(o.args) != 2 && renames(o.verb):
		return errors.New("a rename takes two paths, and the other verbs one")
	case o.at == inSetup:
		return errors.New("this workload has no setup")
	}
	for _, name := range o.args {
		if !fs.ValidPath(name) || strings.Contains(name, ":") || len(name) > 255 || name == "." && o.verb != string(checker.List) {
			return fmt.Errorf("%q is not a path such as a/b", name)
		}
	}
	return nil
}

type namespaceRun struct {
	nameNodes []*consensus.Client
	history   checker.History
	tags      int64
	unknown   int
}

func newNamespace(spec Spec) (Workload, error) {
	byClient, err := parseOps(spec.Ops, checkNamespaceOp)
	n := &namespaceRun{nameNodes: make([]*consensus.Client, len(byClient))}
	return Workload{
		Clients: len(byClient),
		Setup: func(c *Client) error {
			patient := *c.Config.Settings
			patient.FailoverTimeout = env.Forever / 4 // it repeats a call until it knows the outcome
			n.nameNodes[c.Index] = consensus.NewClient(c.Env, hdfs.NameNode, c.Config.Masters, &patient)
			return nil
		},
		Run: perform(byClient, false, n.do),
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
	return nil
}

func (n *namespaceRun) do(c *Client, o op) error {
	call := checker.Call{Verb: checker.Verb(o.verb), Path: o.args[0]}
	switch {
	case call.Verb.Changes() && n.unknown >= maxUnknown:
		return nil
	case renames(o.verb):
		call.To = o.args[1]
	case call.Verb == checker.Create || call.Verb == checker.Replace:
		n.tags++
		call.Tag = n.tags
	}
	record := checker.Operation{Client: c.Index + 1, Call: call, Began: c.Elapsed()}
	created, err := n.call(c, call, &record.Answer)
	record.Ended, record.Code = c.Elapsed(), status.Of(err)
	if record.Unknown = record.Code == status.SessionExpired; record.Unknown {
		n.unknown++
		if err := c.Tolerate(call.String(), record.Began, err); err != nil {
			return err
		}
	}
	if n.history = append(n.history, record); created != 0 {
		// Another client may have deleted the file by now, so any answer will do.
		_, _ = hdfs.Complete.Call(n.nameNodes[c.Index], &hdfs.WriterRequest{File: created})
	}
	return nil
}

// A file's tag is kept in its block size.
func entry(s *hdfs.FileStatus) checker.Entry {
	return checker.Entry{Name: s.Name, Tag: max(s.BlockSize-env.ChunkBytes, 0)}
}

func (n *namespaceRun) call(c *Client, call checker.Call, answer *checker.Answer) (created uint64, err error) {
	nameNode, name := n.nameNodes[c.Index], path.Join(c.Dir, call.Path)
	switch call.Verb {
	case checker.Mkdir, checker.MkdirAll:
		_, err = hdfs.Mkdir.Call(nameNode, &hdfs.MkdirRequest{Path: name, Parents: call.Verb == checker.MkdirAll})
	case checker.Create, checker.Replace:
		file, err := hdfs.Create.Call(nameNode, &hdfs.CreateRequest{
			Path: name, Overwrite: call.Verb == checker.Replace, Replication: 1, BlockSize: env.ChunkBytes + call.Tag,
		})
		return file.Id, err
	case checker.Rename, checker.RenameF:
		_, err = hdfs.Rename.Call(nameNode, &hdfs.RenameRequest{From: name, To: path.Join(c.Dir, call.To), Overwrite: call.Verb == checker.RenameF})
	case checker.Delete, checker.DeleteAll:
		_, err = hdfs.Delete.Call(nameNode, &hdfs.DeleteRequest{Path: name, Recursive: call.Verb == checker.DeleteAll})
	case checker.Stat:
		var found *hdfs.FileStatus
		if found, err = hdfs.Stat.Call(nameNode, &hdfs.StatRequest{Path: name}); err == nil {
			answer.Entries = []checker.Entry{entry(found)}
		}
	case checker.List:
		var listing *hdfs.Listing
		listing, err = hdfs.List.Call(nameNode, &hdfs.ListRequest{Path: name})
		for _, found := range listing.Entries {
			answer.Entries = append(answer.Entries, entry(found))
		}
		answer.More = listing.More
	}
	return 0, err
}
