package namespace

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// portrait describes all that a reader can learn of a tree.
func portrait(t rapid.TB, ns *Namespace, top, name string) (lines []string) {
	found, err := ns.Stat(writer.User, &hdfs.StatRequest{Path: path.Join(top, name)})
	byID, failure := ns.Open(writer.User, &hdfs.LocateRequest{Id: uint64(found.ID), Snapshot: uint64(found.At)})
	if err := errors.Join(err, failure); err != nil || byID.Inode != found.Inode {
		t.Fatalf("%s in %s: %v", name, top, err)
	}
	s, spans := ns.Status(found.Inode, name), ns.Spans(found.Inode)
	s.Snapshot, s.Snapshottable, s.Open = 0, false, false
	total := ns.usage(found.Inode)
	lines = append(lines, fmt.Sprint(s, total.directories, total.files, total.length))
	for i, span := range spans {
		if b, _ := ns.Block(span.Block); b.Length < ns.Part(found.Inode, spans, i) || ns.Replication(b) == 0 {
			t.Fatalf("%s in %s has lost bytes of %v", name, top, span.Block)
		} else if b.Length > 0 {
			lines = append(lines, fmt.Sprint("a block at ", span.Offset))
		}
	}
	for after, more := "", found.Directory(); more; {
		page, err := ns.List(writer.User, &hdfs.ListRequest{Path: path.Join(top, name), After: after}, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range page.Entries {
			lines, after = append(lines, portrait(t, ns, top, path.Join(name, entry.Name))...), entry.Name
		}
		more = page.More
	}
	return lines
}

func TestSnapshotsNeverChangeAndLeaveNothingBehind(t *testing.T) {
	type key struct {
		dir  hdfs.InodeID
		name string
	}
	rapid.Check(t, func(t *rapid.T) {
		ns, taken := fresh(), map[key][]string{}
		where := func(k key) string {
			return "/" + strings.TrimPrefix(ns.pathOf(ns.inode(k.dir), map[hdfs.InodeID]string{rootID: ""}), "/")
		}
		remove := func(k key) {
			if err := ns.ChangeSnapshots(writer, &hdfs.SnapshotRequest{Path: where(k), Change: hdfs.SnapshotRequest_DELETE, Name: k.name}); err != nil {
				t.Fatal(err)
			}
			delete(taken, k)
		}
		for range rapid.IntRange(1, 60).Draw(t, "rounds") {
			for range rapid.IntRange(1, 15).Draw(t, "commands") {
				_ = anyCommand(t, ns) // it may well fail
			}
			dir, name := rapid.SampledFrom([]string{"/", "/a", "/b", "/a/b"}).Draw(t, "dir"), rapid.SampledFrom([]string{"s", "t"}).Draw(t, "name")
			if ns.ChangeSnapshots(writer, &hdfs.SnapshotRequest{Path: dir, Change: hdfs.SnapshotRequest_ALLOW}) == nil {
				found, _ := ns.Stat(writer.User, &hdfs.StatRequest{Path: dir})
				if k := (key{found.ID, name}); ns.ChangeSnapshots(writer, &hdfs.SnapshotRequest{Path: dir, Name: name}) == nil {
					taken[k] = portrait(t, ns, dir, ".")
				} else {
					remove(k)
				}
			}
			if rapid.Bool().Draw(t, "restart") {
				if err := ns.Restore(ns.Snapshot()()); err != nil {
					t.Fatal(err)
				}
			}
			for k, want := range taken {
				if diff := cmp.Diff(want, portrait(t, ns, path.Join(where(k), ".snapshot", k.name), ".")); diff != "" {
					t.Fatalf("%s of %s has changed: %s", k.name, where(k), diff)
				}
			}
			if err := checker.WellFormed(ns.View()); err != nil {
				t.Fatal(err)
			}
		}
		for _, k := range slices.Collect(maps.Keys(taken)) {
			remove(k)
		}
		for ns.Doomed() {
			ns.Reap(&ReapRequest{Steps: 3})
		}
		if err := checker.WellFormed(ns.View()); err != nil || ns.snapshots == 0 && ns.relics.Len()+ns.pins.Len()+ns.ages.Len() > 0 {
			t.Fatalf("%d relics and %d pins are left: %v", ns.relics.Len(), ns.pins.Len(), err)
		}
	})
}

func TestASnapshotKeepsOnlyWhatItSees(t *testing.T) {
	ns := fresh()
	churn := func(dir string) error {
		_, err := ns.Create(writer, &hdfs.CreateRequest{Path: dir + "/f", Parents: true, Overwrite: true, Replication: 1, BlockSize: 512})
		return err
	}
	err := errors.Join(churn("/in"), churn("/out"), ns.ChangeSnapshots(writer, &hdfs.SnapshotRequest{Path: "/in", Change: hdfs.SnapshotRequest_ALLOW}),
		ns.ChangeSnapshots(writer, &hdfs.SnapshotRequest{Path: "/in", Name: "s"}))
	if err != nil || ns.relics.Len() > 0 {
		t.Fatalf("taking it left %d relics: %v", ns.relics.Len(), err)
	}
	for range 100 {
		err = errors.Join(err, churn("/in"), churn("/out"), ns.Rename(writer, &hdfs.RenameRequest{From: "/out/f", To: "/in/g", Overwrite: true}))
	}
	if err != nil || ns.relics.Len() != 3 {
		t.Errorf("there are %d relics, and not those of a directory, an entry and a file: %v", ns.relics.Len(), err)
	}
	if err := ns.Delete(writer, &hdfs.DeleteRequest{Path: "/in", Recursive: true}); !errors.Is(err, status.Snapshot) {
		t.Errorf("deleting the directory gave %v", err)
	}
}
