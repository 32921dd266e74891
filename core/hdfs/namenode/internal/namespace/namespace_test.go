package namespace

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

type unobserved struct{}

func (unobserved) Finished(hdfs.BlockID, []string) {}
func (unobserved) Changed(hdfs.BlockID)            {}
func (unobserved) ServiceChanged()                 {}

var (
	writer   = consensus.Context{Client: "writer/1", User: "writer"}
	pipeline = []*hdfs.Host{{Name: "a"}, {Name: "b"}}
)

func fresh() *Namespace {
	ns := New(unobserved{})
	ns.Init(&Pool{Id: "pool", Superuser: writer.User}, 0)
	return ns
}

// anyCommand applies a command that may well fail.
func anyCommand(t *rapid.T, ns *Namespace) (err error) {
	path := func() string {
		return "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 1, 2).Draw(t, "path"), "/")
	}
	length := rapid.Int64Range(0, 600).Draw(t, "length")
	flag, r := rapid.Bool().Draw(t, "flag"), &hdfs.WriterRequest{Pipeline: pipeline, Last: &hdfs.Block{}}
	if leases := ns.Leases(); len(leases) > 0 {
		lease := rapid.SampledFrom(leases).Draw(t, "lease")
		_, last, _ := ns.Leased(lease.Writer, hdfs.InodeID(lease.File))
		r.File, r.Last = lease.File, &hdfs.Block{Id: uint64(last.ID), Stamp: max(last.Stamp, last.Building.GetReservedStamp()), Length: length}
		r.Extend = flag && last.Building == nil
	}
	rapid.SampledFrom([]func(){
		func() {
			_, err = ns.Create(writer, &hdfs.CreateRequest{Path: path(), Overwrite: flag, Parents: length%2 == 0, Replication: 3, BlockSize: 512})
		},
		func() { _, err = ns.AddBlock(writer, r) },
		func() { err = ns.Mkdir(writer, &hdfs.MkdirRequest{Path: path(), Parents: flag}) },
		func() { err = ns.Rename(writer, &hdfs.RenameRequest{From: path(), To: path(), Overwrite: flag}) },
		func() { err = ns.Delete(writer, &hdfs.DeleteRequest{Path: path(), Recursive: flag}) },
		func() { err = ns.AbandonBlock(writer, r) },
		func() { _, err = ns.NewStamp(writer, r) },
		func() { err = ns.UpdatePipeline(writer, r) },
		func() { err = ns.Complete(writer, r) },
		func() { _, err = ns.Append(writer, &hdfs.LeaseRequest{Path: path()}) },
		func() { err = ns.Flushed(writer, r) },
		func() { err = ns.Truncate(writer, &hdfs.TruncateRequest{Path: path(), Length: length / 8}) },
		func() { err = ns.Concat(writer, &hdfs.ConcatRequest{Path: path(), Sources: []string{path()}}) },
		func() {
			err = ns.SetAttributes(writer, &hdfs.AttributesRequest{Path: path(), Replication: new(uint32(length % 4))})
		},
		func() {
			err = ns.SetAttributes(writer, &hdfs.AttributesRequest{Path: path(), SpaceQuota: new(length * 8)})
		},
		func() { _, err = ns.RecoverLease(writer, &hdfs.LeaseRequest{Path: path()}) },
		func() { ns.Reap(&ReapRequest{Steps: 2}) },
		func() {
			err = ns.ChangeXattr(writer, &hdfs.XattrRequest{Path: path(), Xattr: &hdfs.Xattr{Name: "user.x", Value: []byte{byte(length)}}, Create: flag, Replace: flag})
		},
		func() {
			err = ns.ChangeACL(writer, &hdfs.AclRequest{Path: path(), Entries: []*hdfs.AclEntry{{Default: flag, Name: "ann", Access: uint32(length % 8)}}})
		},
		func() {
			err = ns.ChangeSnapshots(writer, &hdfs.SnapshotRequest{Path: path(), Change: hdfs.SnapshotRequest_Change(length % 5), Name: "x", NewName: "y"})
		},
		func() {
			if ns.Cutting() {
				err = ns.FinishCut(&CutRequest{Cut: ns.Cuts()[0]})
			}
		},
		func() { _, err = ns.BeginRecovery(consensus.Context{}, r) },
		func() { err = ns.FinishRecovery(consensus.Context{}, r) },
	}).Draw(t, "command")()
	return err
}

func TestAnyCommandsKeepItWellFormedAndSnapshotsFrozen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ns := fresh()
		t.Repeat(map[string]func(*rapid.T){"command": func(t *rapid.T) {
			frozen, before := ns.Snapshot(), ns.Snapshot()()
			err := anyCommand(t, ns)
			after := ns.Snapshot()()
			if !cmp.Equal(frozen(), before) || err != nil && !cmp.Equal(after, before) {
				t.Fatalf("a snapshot changed, or a command that failed with %v had an effect", err)
			}
			if err := checker.WellFormed(ns.View()); err != nil {
				t.Fatal(err)
			}
			restored := New(unobserved{})
			if err := restored.Restore(after); err != nil || !cmp.Equal(restored.Snapshot()(), after) ||
				!cmp.Equal(restored.View(), ns.View()) || len(restored.Leases()) != len(ns.Leases()) {
				t.Fatalf("a restored namespace differs: %v", err)
			}
		}})
	})
}

func TestOnlyTheLeasesHolderWritesAndItFollowsARename(t *testing.T) {
	ns := fresh()
	file, err := ns.Create(writer, &hdfs.CreateRequest{Path: "/f", Replication: 3, BlockSize: 512})
	r := &hdfs.WriterRequest{File: file.GetId(), Pipeline: pipeline}
	if err := errors.Join(err, ns.Rename(writer, &hdfs.RenameRequest{From: "/f", To: "/g"})); err != nil {
		t.Fatal(err)
	}
	if _, err := ns.AddBlock(consensus.Context{Client: "other/1"}, r); !errors.Is(err, status.LeaseLost) {
		t.Errorf("another client added a block: %v", err)
	}
	block, err := ns.AddBlock(writer, r)
	if err != nil {
		t.Fatal(err)
	}
	r.Last = &hdfs.Block{Id: block.Block.Id, Stamp: block.Block.Stamp, Length: 10}
	if _, err := ns.RecoverLease(writer, &hdfs.LeaseRequest{Path: "/g"}); err != nil {
		t.Fatal(err)
	}
	if err := ns.Complete(writer, r); !errors.Is(err, status.LeaseLost) {
		t.Errorf("the writer closed a file that is being recovered: %v", err)
	}
}

func TestPathsPastTheLimitsAreRefused(t *testing.T) {
	ns := fresh()
	for _, path := range []string{"relative", "/a:b", "/a//b", "/a/..", "/\xff", "/" + strings.Repeat("x", 256), strings.Repeat("/x", maxDepth+1)} {
		if err := ns.Mkdir(writer, &hdfs.MkdirRequest{Path: path, Parents: true}); !errors.Is(err, status.Invalid) {
			t.Errorf("%.20q: %v", path, err)
		}
	}
	if err := ns.Mkdir(writer, &hdfs.MkdirRequest{Path: strings.Repeat("/x", maxDepth), Parents: true}); err != nil {
		t.Error(err)
	}
}

func TestEntriesAgreeWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, model := newEntries(), map[place]hdfs.InodeID{}
		for range rapid.IntRange(0, 300).Draw(t, "changes") {
			at := place{
				rapid.SampledFrom([]hdfs.InodeID{1, 127, 128, 129, 1 << 14, 1 << 40}).Draw(t, "parent"),
				rapid.StringMatching(`[abé]{1,3}`).Draw(t, "name") + strings.Repeat("x", rapid.SampledFrom([]int{0, 60, 240}).Draw(t, "padding")),
			}
			if e.get(at) != model[at] {
				t.Fatalf("%v has %d, not %d", at, e.get(at), model[at])
			}
			if model[at] != 0 {
				e.delete(at)
				delete(model, at)
			} else {
				model[at] = hdfs.InodeID(rapid.Uint64Min(1).Draw(t, "child"))
				e.set(at, model[at])
			}
		}
		var want, got []string
		for at := range model {
			if at.parent == 128 {
				want = append(want, at.name)
			}
		}
		for name := range e.children(128, "") {
			got = append(got, name)
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("listed %q, not %q", got, want)
		}
	})
}

func TestALargeDeleteIsFreedInSteps(t *testing.T) {
	ns := fresh()
	for i := range 1000 {
		if err := ns.Mkdir(writer, &hdfs.MkdirRequest{Path: "/top/" + strconv.Itoa(i), Parents: true}); err != nil {
			t.Fatal(err)
		}
	}
	err := ns.Delete(writer, &hdfs.DeleteRequest{Path: "/top", Recursive: true})
	if _, gone := ns.Stat(writer.User, &hdfs.StatRequest{Path: "/top"}); err != nil || !errors.Is(gone, status.NotFound) || ns.inodes.Len() < 990 {
		t.Fatalf("the delete gave %v, a stat then %v, and it left %d inodes", err, gone, ns.inodes.Len())
	}
	for steps := 0; ns.Doomed() && steps < 30; steps++ {
		ns.Reap(&ReapRequest{Steps: 100})
	}
	if ns.inodes.Len() != 1 || ns.directories.Len() != 1 {
		t.Errorf("%d inodes are left", ns.inodes.Len())
	}
}
