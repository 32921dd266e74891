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

func TestLinearizability(t *testing.T) {
	create, stat, rename := Call{Verb: Create, Path: "a", Tag: 1}, Call{Verb: Stat, Path: "a"}, Call{Verb: Rename, Path: "a", To: "b"}
	found, absent, ok := Answer{Entries: []Entry{{"a", 1}}}, Answer{Code: status.NotFound}, Answer{}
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
		{"another file under the name", History{op(0, 1, create, ok), op(2, 3, stat, Answer{Entries: []Entry{{"a", 2}}})}, CheckLinearizability},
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
	read := func(data env.Payload) error { return c.CheckRead("f", data.Len(), []env.Payload{data}, true) }
	want(t, "a file that nobody wrote", read(first), CheckContents)
	c.Wrote(first)
	want(t, "what was written", read(env.Bytes(first.Bytes())), "")
	want(t, "a lost tail", read(first.Slice(0, 99)), CheckContents)
	want(t, "a changed byte", read(env.Join(first.Slice(0, 99), env.Bytes([]byte{^first.Bytes()[99]}))), CheckContents)
	want(t, "an early end", c.CheckRead("f", 100, []env.Payload{first.Slice(0, 50)}, true), CheckContents)
	want(t, "a lost file", c.CheckAbsent("f"), CheckContents)
	c.MayHaveWritten(second, true)
	want(t, "either version after an atomic write that failed", errors.Join(read(first), read(second)), "")
	want(t, "half of an atomic write", read(second.Slice(0, 40)), CheckContents)
	c.MayHaveWritten(second, false)
	want(t, "half of a plain write, or nothing", errors.Join(read(second.Slice(0, 40)), c.CheckAbsent("f")), "")
	c.Deleted()
	want(t, "a file that has come back", read(first), CheckContents)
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
	want(t, "a stray directory", CheckNames("out", []string{"_SUCCESS", "_temporary", "part-r-00000"}, 1), CheckJobOutput)
	want(t, "no _SUCCESS", CheckNames("out", []string{"part-r-00000"}, 1), CheckJobOutput)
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

func TestReplication(t *testing.T) {
	goal := Goal{Workers: 4, Racks: 2, Scanned: true}
	want(t, "two racks", Restored(files, on("a1", "b1", "b2 down"), goal), "")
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
	replica := func(data, summed env.Payload) func(offset, n int64) env.Payload {
		file := make([]byte, 128)
		file[dataOffsetAt+7] = 128
		copy(file[sumsAt:], summed.Checksums().Bytes())
		file = append(file, data.Bytes()...)
		return func(offset, n int64) env.Payload { return env.Bytes(file[offset:min(int(offset+n), len(file))]) }
	}
	right, other := env.Extent(1, block.Length), env.Extent(2, block.Length)
	var c Copies
	want(t, "two that are the same", errors.Join(c.Check("a", block, replica(right, right)), c.Check("b", block, replica(right, right))), "")
	want(t, "one that fails its checksums", c.Check("c", block, replica(right, other)), CheckReplicasIntact)
	want(t, "one that is short", c.Check("c", block, replica(right.Slice(0, 5), right.Slice(0, 5))), CheckReplicasIntact)
	want(t, "one with other bytes", c.Check("c", block, replica(other, other)), CheckReplicasIntact)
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
	want(t, "a leaked block", with(2, 10, block), CheckNamespace)
}

func TestGroup(t *testing.T) {
	var g Group
	want(t, "an orderly group", errors.Join(g.Leads("a", 2), g.Leads("b", 3), g.Applied("a", 9, 1), g.Applied("b", 9, 1), g.Applied("b", 10, 2)), "")
	want(t, "two leaders", g.Leads("a", 3), CheckOneLeader)
	want(t, "a fork", g.Applied("a", 10, 3), CheckMembersAgree)
}
