package namespace

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// freed records the blocks that were let go.
type freed []hdfs.BlockID

func (*freed) Finished(hdfs.BlockID, []string) {}
func (f *freed) Freed(id hdfs.BlockID)         { *f = append(*f, id) }

var (
	writer   = consensus.Context{Client: "writer/1", User: "writer"}
	pipeline = []*hdfs.Host{{Name: "a"}, {Name: "b"}}
)

func fresh() (*Namespace, *freed) {
	f := &freed{}
	ns := New(f)
	ns.Init(&Pool{Id: "pool", Superuser: "root"}, 0)
	return ns, f
}

// anyCommand applies a command that may well fail.
func anyCommand(t *rapid.T, ns *Namespace) (err error) {
	path := func() string {
		return "/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 1, 3).Draw(t, "path"), "/")
	}
	flag, r := rapid.Bool().Draw(t, "flag"), &hdfs.WriterRequest{Pipeline: pipeline, Last: &hdfs.Block{}}
	if open := ns.OpenFiles(); len(open) > 0 {
		file := ns.Inode(rapid.SampledFrom(open).Draw(t, "file"))
		r.File = uint64(file.ID)
		if _, last, _ := ns.Leased(file.Writer, file.ID); last != nil {
			r.Last = &hdfs.Block{Id: uint64(last.ID), Stamp: max(last.Stamp, last.Building.ReservedStamp), Length: rapid.Int64Range(0, 600).Draw(t, "length")}
		}
	}
	rapid.SampledFrom([]func(){
		func() {
			_, err = ns.Create(writer, &hdfs.CreateRequest{Path: path(), Overwrite: flag, Replication: 3, BlockSize: 512})
		},
		func() { _, err = ns.AddBlock(writer, r) },
		func() { err = ns.Mkdir(writer, &hdfs.MkdirRequest{Path: path(), Parents: flag}) },
		func() { err = ns.Rename(writer, &hdfs.RenameRequest{From: path(), To: path(), Overwrite: flag}) },
		func() { err = ns.Delete(writer, &hdfs.DeleteRequest{Path: path(), Recursive: flag}) },
		func() { err = ns.AbandonBlock(writer, r) },
		func() { _, err = ns.NewStamp(writer, r) },
		func() { err = ns.UpdatePipeline(writer, r) },
		func() { err = ns.Complete(writer, r) },
		func() { _, err = ns.BeginRecovery(consensus.Context{}, r) },
		func() { err = ns.FinishRecovery(consensus.Context{}, r) },
	}).Draw(t, "command")()
	return err
}

func TestAnyCommandsKeepItWellFormedAndSnapshotsFrozen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ns, let := fresh()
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
			if kept := ns.View().Blocks; kept+len(*let) != int(ns.lastBlock-beforeBlock) {
				t.Fatalf("of %d blocks, %d are kept and %d were freed", ns.lastBlock-beforeBlock, kept, len(*let))
			}
			restored := New(&freed{})
			if err := restored.Restore(after); err != nil || !cmp.Equal(restored.Snapshot()(), after) ||
				!cmp.Equal(restored.View(), ns.View()) || !slices.Equal(restored.OpenFiles(), ns.OpenFiles()) {
				t.Fatalf("a restored namespace differs: %v", err)
			}
		}})
	})
}

func TestOnlyTheLeasesHolderWritesAndItFollowsARename(t *testing.T) {
	ns, _ := fresh()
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
	if _, err := ns.BeginRecovery(consensus.Context{}, r); err != nil {
		t.Fatal(err)
	}
	if err := ns.Complete(writer, r); !errors.Is(err, status.LeaseLost) {
		t.Errorf("the writer closed a file that is being recovered: %v", err)
	}
}

func TestPathsPastTheLimitsAreRefused(t *testing.T) {
	ns, _ := fresh()
	for _, path := range []string{"relative", "/a:b", "/a//b", "/a/..", "/\xff", "/" + strings.Repeat("x", 256), strings.Repeat("/x", maxDepth+1)} {
		if err := ns.Mkdir(writer, &hdfs.MkdirRequest{Path: path, Parents: true}); !errors.Is(err, status.Invalid) {
			t.Errorf("%.20q: %v", path, err)
		}
	}
	if err := ns.Mkdir(writer, &hdfs.MkdirRequest{Path: strings.Repeat("/x", maxDepth), Parents: true}); err != nil {
		t.Error(err)
	}
}
