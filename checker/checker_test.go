package checker

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// want checks that err violates the named check, or with no name that there is none.
func want(t *testing.T, what string, err error, check string) {
	t.Helper()
	if v, _ := errors.AsType[*Violation](err); (err == nil) != (check == "") || err != nil && (v == nil || v.Check != check) {
		t.Errorf("%s: got %v, want the check %q to fail", what, err, check)
	}
}

func op(began, ended time.Duration, call Call, answer Answer) Operation {
	return Operation{Client: int(began), Call: call, Answer: answer, Began: began, Ended: ended}
}

func file(tag int64) []Entry {
	return []Entry{{Name: "a", Tag: tag, Group: "supergroup", Replication: NewReplication}}
}

func TestTheModelRefusesEachWrongAnswer(t *testing.T) {
	root, ann := Caller{Client: 1}, Caller{Client: 2, User: "ann"}
	call := func(by Caller, verb Verb, name string, number int64) Call {
		return Call{Caller: by, Verb: verb, Path: name, Number: number}
	}
	put := func(name string, tag int64) Call {
		return Call{Caller: root, Verb: Put, Path: name, Number: 10, Tag: tag}
	}
	pair := func(by Caller, verb Verb, name, to string) Call {
		return Call{Caller: by, Verb: verb, Path: name, To: to}
	}
	dir, inner, quota := call(root, Mkdir, "d", 0o755), put("d/f", 1), call(root, Quota, "d", 2)
	totals := func(length, space int64) Answer { return Answer{Totals: Totals{1, 1, length, space, -1, -1}} }
	for what, c := range map[string]struct {
		before       []Call
		last         Call
		right, wrong Answer
	}{
		"writing in another's directory": {[]Call{dir}, call(ann, Mkdir, "d/e", 0), Answer{Code: status.Denied}, Answer{}},
		"the same after a chmod":         {[]Call{dir, call(root, Chmod, "d", 0o777)}, call(ann, Mkdir, "d/e", 0), Answer{}, Answer{Code: status.Denied}},
		"the same after a chown":         {[]Call{dir, pair(root, Chown, "d", "ann")}, call(ann, Mkdir, "d/e", 0), Answer{}, Answer{Code: status.Denied}},
		"deleting past the sticky bit":   {[]Call{call(root, Mkdir, "d", 0o1777), inner}, call(ann, Delete, "d/f", 0), Answer{Code: status.Denied}, Answer{}},
		"joining a group of others":      {[]Call{call(ann, Mkdir, "d", 0)}, pair(ann, Chgrp, "d", "red"), Answer{Code: status.Denied}, Answer{}},
		"a name past the quota":          {[]Call{dir, inner, quota}, call(root, MkdirAll, "d/e", 0), Answer{Code: status.Quota}, Answer{}},
		"replicas past the quota":        {[]Call{dir, inner, call(root, Space, "d", 25)}, call(root, Setrep, "d/f", 3), Answer{Code: status.Quota}, Answer{}},
		"a second writer":                {[]Call{{Caller: root, Verb: Create, Path: "f", Number: 0o666, Tag: 1}}, call(ann, Append, "f", 0), Answer{Code: status.Busy}, Answer{}},
		"truncating upwards":             {[]Call{dir, inner}, call(root, Truncate, "d/f", 11), Answer{Code: status.Invalid}, Answer{}},
		"a count after a truncate":       {[]Call{dir, inner, call(root, Truncate, "d/f", 4)}, call(root, Count, "d", 0), totals(4, 8), totals(10, 20)},
		"a count after a concat":         {[]Call{dir, inner, put("d/g", 2), pair(root, Concat, "d/g", "d/f")}, call(root, Count, "d", 0), totals(20, 40), totals(10, 20)},
	} {
		var h History
		for i, earlier := range c.before {
			h = append(h, op(time.Duration(i), time.Duration(i+1), earlier, Answer{}))
		}
		want(t, what, append(h, op(8, 9, c.last, c.right)).Check(DefaultBudget), "")
		want(t, what, append(h, op(8, 9, c.last, c.wrong)).Check(DefaultBudget), CheckLinearizability)
	}
}

func TestLinearizability(t *testing.T) {
	create, stat, rename := Call{Caller: Caller{Client: 1}, Verb: Create, Path: "a", Tag: 1}, Call{Verb: Stat, Path: "a"}, Call{Verb: Rename, Path: "a", To: "b"}
	found, absent, ok := Answer{Entries: file(1)}, Answer{Code: status.NotFound}, Answer{}
	for _, c := range []struct {
		what    string
		history History
		check   string
	}{
		{"a read that overlaps a write may miss it", History{op(0, 5, create, ok), op(1, 2, stat, absent), op(3, 4, stat, found)}, ""},
		{"a stale read", History{op(0, 1, create, ok), op(2, 3, stat, absent)}, CheckLinearizability},
		{"a stale read at the instant that the write ends", History{op(0, 1, create, ok), op(1, 2, stat, absent)}, CheckLinearizability},
		{"a read that goes back", History{op(0, 9, create, ok), op(1, 2, stat, found), op(3, 4, stat, absent)}, CheckLinearizability},
		{"a repeated call that took effect twice", History{op(0, 1, create, ok), op(2, 3, rename, absent)}, CheckLinearizability},
		{"two creates that both succeed", History{op(0, 3, create, ok), op(1, 2, create, ok)}, CheckLinearizability},
		{"another file under the name", History{op(0, 1, create, ok), op(2, 3, stat, Answer{Entries: file(2)})}, CheckLinearizability},
		{"an unknown outcome that took effect late", History{op(0, 1, create, Answer{Unknown: true}), op(2, 3, stat, absent), op(4, 5, stat, found)}, ""},
		{"a listing that drops an entry", History{op(0, 1, create, ok), op(2, 3, Call{Verb: List, Path: "."}, ok)}, CheckLinearizability},
	} {
		want(t, c.what, c.history.Check(DefaultBudget), c.check)
	}
	stale := History{op(0, 1, create, ok), op(2, 3, stat, absent), op(4, 5, stat, found)}
	if err := stale.Check(DefaultBudget); !strings.Contains(err.Error(), `client 2's "stat a"`) {
		t.Errorf("the stale read is not the one blamed: %v", err)
	}
	if err := stale[:1].Check(0); !errors.Is(err, ErrInconclusive) {
		t.Errorf("with no budget: %v", err)
	}
}

func TestContents(t *testing.T) {
	first, second := env.Extent(1, 100), env.Extent(2, 80)
	var c Contents
	read := func(data env.Payload) error { return c.CheckRead("f", data.Len(), 0, []env.Payload{data}, true) }
	want(t, "a file that nobody wrote", read(first), CheckContents)
	c.Wrote(first)
	want(t, "what was written", read(env.Bytes(first.Bytes())), "")
	want(t, "a lost tail", read(first.Slice(0, 99)), CheckContents)
	want(t, "a changed byte", read(env.Join(first.Slice(0, 99), env.Bytes([]byte{^first.Bytes()[99]}))), CheckContents)
	want(t, "an early end", c.CheckRead("f", 100, 0, []env.Payload{first.Slice(0, 50)}, true), CheckContents)
	want(t, "a lost file", c.CheckAbsent("f"), CheckContents)
	c.MayHaveWritten(second, true)
	want(t, "either version after an atomic write that failed", errors.Join(read(first), read(second)), "")
	want(t, "half of an atomic write", read(second.Slice(0, 40)), CheckContents)
	c.MayHaveWritten(second, false)
	want(t, "half of a plain write, or nothing", errors.Join(read(second.Slice(0, 40)), c.CheckAbsent("f")), "")
	c.Deleted()
	want(t, "a file that has come back", read(first), CheckContents)
}

func TestContentsThroughAppendFlushAndTruncate(t *testing.T) {
	first, more := env.Extent(1, 100), env.Extent(2, 80)
	all := env.Join(first, more)
	var c Contents
	read := func(n int64) error { return c.CheckRead("f", n, 0, []env.Payload{all.Slice(0, n)}, true) }
	c.Wrote(first)
	want(t, "an append at the end", errors.Join(c.Appends("f", 100, more), read(100), read(150)), "")
	want(t, "closed bytes lost in an append", read(99), CheckContents)
	c.Promised(Synced, 120)
	c.Promised(Flushed, 140)
	want(t, "flushed bytes that a reader misses", read(139), CheckContents)
	c.Weaken(Synced)
	want(t, "flushed bytes that a loss of power took", read(120), "")
	want(t, "synced bytes that it took", read(119), CheckContents)
	want(t, "a truncate", errors.Join(c.Truncated("f", 110, true), read(110)), "")
	want(t, "truncated bytes that come back", read(120), CheckContents)
	want(t, "a positioned read of other bytes", c.CheckRead("f", 110, 10, []env.Payload{all.Slice(11, 21)}, false), CheckContents)
	want(t, "a refusal to truncate what is there", c.CheckShorter("f", 110), CheckContents)
	want(t, "an append that begins elsewhere", c.Appends("f", 100, more), CheckContents)
}

func TestDecommission(t *testing.T) {
	want(t, "a copy elsewhere", Drained("a1", files, on("a1", "b1"), nil, nil, 3), "")
	want(t, "the only copy", Drained("a1", files, on("a1", "b1 stale"), nil, nil, 3), CheckDrained)
	want(t, "too few elsewhere", Drained("a1", files, on("a1", "b1"), nil, map[hdfs.BlockID]int{block.ID: 2}, 3), CheckDrained)
	want(t, "one node in service", Drained("a1", files, on("a1", "b1"), nil, map[hdfs.BlockID]int{block.ID: 2}, 1), "")
	leaving, goal := files, Goal{Workers: workers("b1", "b2"), Racks: 1, Whole: true}
	leaving.Leaving = map[string]hdfs.Service{"a1": hdfs.Service_DECOMMISSIONING}
	want(t, "a leaver's replica that is counted", Restored(leaving, on("a1", "b1"), goal), CheckReplication)
	want(t, "a leaver that is never let go", Restored(leaving, on("a1", "b1", "b2"), goal), "decommission-ends")
}

func TestJobOutput(t *testing.T) {
	lines, err := Lines("f", []byte("\ufeffb a\r\na\vb\ta"))
	want(t, "reading the input", err, "")
	check := func(o Output, parts ...string) error {
		var files [][]byte
		for _, part := range parts {
			files = append(files, []byte(part))
		}
		return o.Check("out", files)
	}
	counts := WordCount(lines)
	want(t, "right counts", check(counts, "b\t2\n", "", "a\t3\n"), "")
	want(t, "a record counted twice", check(counts, "a\t4\nb\t2\n"), CheckJobOutput)
	want(t, "a part committed twice", check(counts, "a\t3\nb\t2\n", "b\t2\n"), CheckJobOutput)
	want(t, "a lost part", check(counts, "a\t3\n"), CheckJobOutput)
	want(t, "a part cut short", check(counts, "a\t3\nb\t2"), CheckJobOutput)
	want(t, "sorted parts", check(Sort(lines), "a\vb\ta\n", "b a\n"), "")
	want(t, "parts out of order", check(Sort(lines), "b a\n", "a\vb\ta\n"), CheckJobOutput)
	want(t, "matches by falling count", check(Grep(lines, regexp.MustCompile(`\w`)), "3\ta\n2\tb\n"), "")
	want(t, "a stray directory", CheckNames("out", []string{"_SUCCESS", "_temporary", "part-r-00000"}, "part-r-", 1), CheckJobOutput)
	want(t, "no _SUCCESS", CheckNames("out", []string{"part-r-00000"}, "part-r-", 1), CheckJobOutput)
}

var (
	block = hdfs.BlockView{ID: 7, Stamp: 5, Length: 10}
	files = hdfs.NamespaceView{Blocks: 1, Files: []hdfs.FileView{{Path: "/f", Length: 10, Replication: 2, Blocks: []hdfs.BlockView{block}}}}
)

// on returns the block's replicas on nodes named like "a1": node 1 of rack a. A word after the name says what is wrong.
func on(nodes ...string) Disks {
	disks := Disks{}
	for _, node := range nodes {
		name, flaw, _ := strings.Cut(node, " ")
		r := Replica{Node: name, Rack: name[:1], Stamp: 5, Length: 10, State: hdfs.ReplicaState_FINAL, Rotted: flaw == "rotted", Reachable: flaw != "down"}
		if flaw == "stale" {
			r.Stamp--
		}
		disks[block.ID] = append(disks[block.ID], r)
	}
	return disks
}

func workers(names ...string) map[string]string {
	racks := map[string]string{}
	for _, name := range names {
		racks[name] = name[:1]
	}
	return racks
}

func TestReplication(t *testing.T) {
	goal := Goal{Workers: workers("a1", "a2", "b1", "b3"), Racks: 2, Scanned: true}
	want(t, "two racks", Restored(files, on("a1", "b1", "b2 down"), goal), "")
	onlyA1 := func(hdfs.BlockID) (whole, damaged []string) { return []string{"a1"}, []string{"b3"} }
	want(t, "replicas that are known, or cannot be", Located("m", files, on("a1", "b1 down", "b2 stale"), onlyA1), "")
	want(t, "one in service that is taken for damaged", Located("m", files, on("a1", "b3"), onlyA1), CheckLocated)
	want(t, "one that is not", Located("m", files, on("a1", "b1"), onlyA1), CheckLocated)
	want(t, "too few", Restored(files, on("a1", "b1 down"), goal), CheckReplication)
	want(t, "too many", Restored(files, on("a1", "a2", "b1"), goal), CheckReplication)
	want(t, "one rack", Restored(files, on("a1", "a2"), goal), CheckReplication)
	want(t, "rot that was not found", Restored(files, on("a1", "b1 rotted"), goal), CheckReplication)
	want(t, "a stale replica", Restored(files, on("a1", "b1", "b2 stale"), goal), CheckGarbage)
	want(t, "a block of no file", Restored(hdfs.NamespaceView{}, on("a1"), goal), CheckGarbage)
	want(t, "an open file", Restored(hdfs.NamespaceView{Files: []hdfs.FileView{{Open: true}}}, nil, goal), CheckFilesClosed)
}

func TestOnlyTheDestructionOfTheLastCopyExcusesALoss(t *testing.T) {
	ledger := Ledger{}
	ledger.Record(on("a1", "b1 down", "b2 stale"), on("a1 rotted", "b1 down"))
	want(t, "a copy on a node that is down", BlocksHeld(files, on("b1 down"), ledger), "")
	want(t, "a loss after a fault that left a copy", BlocksHeld(files, on("a1 rotted", "b2 stale"), ledger), CheckBlocksHeld)
	ledger.Record(on("b1", "b2 stale"), on("b2 stale"))
	want(t, "a loss after a fault that left none", BlocksHeld(files, on("b2 stale"), ledger), "")
}

func TestCopies(t *testing.T) {
	right, other := env.Extent(1, block.Length), env.Extent(2, block.Length)
	var c Copies
	check := func(node string, data, summed env.Payload) error {
		return c.Check(node, hdfs.Replica{ID: block.ID, Stamp: block.Stamp, Length: block.Length}, summed.Checksums(), data)
	}
	want(t, "two that are the same", errors.Join(check("a", right, right), check("b", right, right)), "")
	want(t, "one that fails its checksums", check("c", right, other), CheckReplicasIntact)
	want(t, "one that is short", check("c", right.Slice(0, 5), right.Slice(0, 5)), CheckReplicasIntact)
	want(t, "one with other bytes", check("c", other, other), CheckReplicasIntact)
}

func TestWellFormed(t *testing.T) {
	with := func(blocks int, length int64, list ...hdfs.BlockView) error {
		return WellFormed(hdfs.NamespaceView{Blocks: blocks, Files: []hdfs.FileView{{Length: length, Blocks: list}}})
	}
	want(t, "a sound file", WellFormed(files), "")
	want(t, "a block twice", with(1, 20, block, block), CheckNamespace)
	want(t, "an empty block", with(2, 10, block, hdfs.BlockView{ID: 8}), CheckNamespace)
	want(t, "an unfinished block in a closed file", with(2, 10, block, hdfs.BlockView{ID: 8, Building: true}), CheckNamespace)
	want(t, "a wrong length", with(1, 11, block), CheckNamespace)
	drifted := files
	drifted.Directories = []hdfs.DirectoryView{{Files: 1, Length: 10, Space: 30}}
	want(t, "totals that have drifted", WellFormed(drifted), CheckNamespace)
	want(t, "a leaked block", with(2, 10, block), CheckNamespace)
}

func TestGroup(t *testing.T) {
	var g Group
	want(t, "an orderly group", errors.Join(g.Leads("a", 2), g.Leads("b", 3), g.Applied("a", 9, 1), g.Applied("b", 9, 1), g.Applied("b", 10, 2)), "")
	want(t, "two leaders", g.Leads("a", 3), CheckOneLeader)
	want(t, "a fork", g.Applied("a", 10, 3), CheckMembersAgree)
}

func TestALossIsNotMadeGoodByAFileThatIsBeingRemoved(t *testing.T) {
	sound := Replica{Node: "a", Stamp: 1, Length: 512, State: hdfs.ReplicaState_FINAL}
	going, rotted, elsewhere := sound, sound, sound
	going.GivenUp, rotted.Rotted, elsewhere.Node = true, true, "b"
	ledger := Ledger{}
	ledger.Record(
		Disks{1: {going, sound}, 2: {going, sound, elsewhere}, 3: {going, elsewhere}, 4: {going}},
		Disks{1: {going, rotted}, 2: {going, rotted, elsewhere}, 3: {going}},
	)
	excuses := func(id hdfs.BlockID) bool { return ledger.Excuses(hdfs.BlockView{ID: id}) }
	if !excuses(1) || excuses(2) || !excuses(3) || excuses(4) {
		t.Errorf("it excuses %v", ledger)
	}
}
