package blockmap

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/hdfs/placement"
)

// bench is a leader with one closed file of one block, and DataNodes named like "a1": node 1 of rack a.
type bench struct {
	*Map
	now      env.Instant
	block    *hdfs.Block
	sessions map[string]uint64
	terms    map[string]uint64
	sequence uint64
}

func (b *bench) Now() env.Instant { return b.now }
func (b *bench) Wall() time.Time  { return time.Time{} }
func (b *bench) Hit(string)       {}
func (b *bench) Rare(string) bool { return false }

func newBench(t *testing.T, replication uint32) *bench {
	b := &bench{sessions: map[string]uint64{}, terms: map[string]uint64{}}
	b.Map = New(Options{config.Default(), placement.RackAware{}, b, rand.New(rand.NewPCG(1, 1)), b})
	b.Namespace.Init(&namespace.Pool{Id: "pool", Superuser: "root"}, 0)
	b.write(t, "/f", replication)
	b.Lead(2)
	return b
}

// write makes a file, whose block is then the bench's.
func (b *bench) write(t *testing.T, path string, replication uint32) {
	ns, writer := b.Namespace, consensus.Context{Client: "writer/1", User: "root"}
	file, created := ns.Create(writer, &hdfs.CreateRequest{Path: path, Replication: replication, BlockSize: 512})
	located, added := ns.AddBlock(writer, &hdfs.WriterRequest{File: file.Id, Pipeline: []*hdfs.Host{{Name: "a1"}}})
	b.block = &hdfs.Block{Id: located.Block.Id, Stamp: located.Block.Stamp, Length: 100}
	if err := errors.Join(created, added, ns.Complete(writer, &hdfs.WriterRequest{File: file.Id, Last: b.block})); err != nil {
		t.Fatal(err)
	}
}

func (b *bench) good() hdfs.Replica {
	return hdfs.Replica{ID: b.block.BlockID(), Stamp: b.block.Stamp, Length: b.block.Length, State: hdfs.ReplicaState_FINAL}
}

// beat sends a full report as a DataNode would, and then lets the leader think.
func (b *bench) beat(name string, replicas ...hdfs.Replica) *hdfs.Orders {
	inventory := &hdfs.Inventory{}
	for _, r := range replicas {
		inventory.Replicas = r.Append(inventory.Replicas)
	}
	b.sequence++
	orders, _ := b.Heartbeat(&hdfs.Heartbeat{
		Host: &hdfs.Host{Name: name, Rack: "/" + name[:1]}, Session: b.sessions[name], Sequence: b.sequence, Term: b.terms[name], Inventory: inventory,
	})
	if b.terms[name] = orders.Term; orders.Session != 0 {
		b.sessions[name] = orders.Session
		return b.beat(name, replicas...)
	}
	b.CheckLiveness()
	for ids := range b.Suspects() {
		for _, id := range ids {
			b.Judge(id)
		}
	}
	return orders
}

// settle has the holders and some empty nodes report a few times, and returns who was told to delete and to copy.
func (b *bench) settle(holders []string, empty ...string) (deleted, copied []string) {
	for range 4 {
		for _, name := range slices.Concat(holders, empty) {
			var replicas []hdfs.Replica
			if slices.Contains(slices.Concat(holders, copied), name) && !slices.Contains(deleted, name) {
				replicas = append(replicas, b.good())
			}
			orders := b.beat(name, replicas...)
			if len(orders.Trim) > 0 {
				deleted = append(deleted, name)
			}
			if len(orders.Copy) > 0 {
				copied = append(copied, name)
			}
		}
	}
	return deleted, copied
}

func TestTrimmingKeepsTheRacks(t *testing.T) {
	deleted, copied := newBench(t, 3).settle([]string{"b1", "a1", "a2", "a3", "a4"})
	if len(deleted) != 2 || slices.Contains(deleted, "b1") || len(copied) > 0 {
		t.Errorf("deleted on %v, copied to %v", deleted, copied)
	}
}

func TestABlockOnOneRackIsSpread(t *testing.T) {
	deleted, copied := newBench(t, 3).settle([]string{"a1", "a2", "a3"}, "a4", "b1")
	if !slices.Equal(copied, []string{"b1"}) || len(deleted) != 1 || deleted[0] == "b1" {
		t.Errorf("deleted on %v, copied to %v", deleted, copied)
	}
}

func TestSilentHoldersAreNoReasonToTrim(t *testing.T) {
	b := newBench(t, 2)
	b.settle([]string{"a1", "b1"})
	b.now = b.now.Add(b.Settings.StaleAfter)
	if deleted, _ := b.settle([]string{"a2", "b2"}); len(deleted) > 0 {
		t.Errorf("deleted on %v", deleted)
	}
}

func TestANewLeaderTrimsNothingUntilTheHoldersHaveReportedToIt(t *testing.T) {
	b := newBench(t, 1)
	b.settle([]string{"a1"})
	b.Lead(3)
	if deleted, _ := b.settle([]string{"a2"}); len(deleted) > 0 {
		t.Errorf("deleted on %v, though the old leader may have had the other replica deleted", deleted)
	}
}

func TestAStaleReplicaIsNeverReadAndGoesOnlyOnceMadeUpFor(t *testing.T) {
	b := newBench(t, 1)
	stale := b.good()
	stale.Stamp--
	b.beat("a1", stale)
	block, _ := b.Namespace.Block(b.block.BlockID())
	if hosts := b.Locate(block, (&hdfs.Host{}).Place()).Hosts; len(hosts) > 0 || len(b.beat("a1", stale).Delete) > 0 {
		t.Errorf("it is offered by %v, or was deleted", hosts)
	}
	if b.beat("a2", b.good()); len(b.beat("a1", stale).Delete) != 1 {
		t.Error("it was kept beside a good replica")
	}
}

func TestAReportAheadOfTheLogDeletesNothing(t *testing.T) {
	b := newBench(t, 1)
	later := b.good()
	later.ID, later.Stamp = later.ID+1, later.Stamp+1
	if b.beat("a1", later); len(b.beat("a1", later).Delete) > 0 {
		t.Error("a block that this member has yet to hear of was deleted")
	}
}

func TestSafeModeHoldsRepairsUntilTheRegisteredHaveReportedOrAreDead(t *testing.T) {
	b := newBench(t, 2)
	b.Namespace.Register([]*hdfs.Host{{Name: "b1"}})
	if _, copied := b.settle([]string{"a1"}, "b2"); len(copied) > 0 || !b.Starting() {
		t.Errorf("copied to %v before b1 had reported", copied)
	}
	b.now = b.now.Add(b.Settings.DeadAfter)
	if _, copied := b.settle([]string{"a1"}, "b2"); !slices.Equal(copied, []string{"b2"}) {
		t.Errorf("copied to %v after b1 was given up", copied)
	}
}

func TestALeaverIsNeededUntilItsBlocksAreElsewhere(t *testing.T) {
	b := newBench(t, 2)
	b.settle([]string{"a1", "b1"}, "a2")
	b.Namespace.Register(b.Unregistered())
	if err := b.Namespace.SetService(&hdfs.ServiceRequest{Nodes: []string{"a1"}, Service: hdfs.Service_DECOMMISSIONING}); err != nil || !b.Needs(b.block.BlockID(), "a1") {
		t.Fatalf("it is not needed at first: %v", err)
	}
	if deleted, copied := b.settle([]string{"a1", "b1"}, "a2"); len(deleted) > 0 || !slices.Equal(copied, []string{"a2"}) || b.Needs(b.block.BlockID(), "a1") {
		t.Errorf("deleted on %v, copied to %v; still needed: %t", deleted, copied, b.Needs(b.block.BlockID(), "a1"))
	}
}

func TestTheBlockWithFewestReplicasIsCopiedFirst(t *testing.T) {
	b := newBench(t, 3)
	b.Settings.CopyStreams = 1
	twice := b.good()
	b.write(t, "/g", 3)
	b.beat("a1", twice, b.good())
	b.beat("b1", twice)
	b.beat("b2")
	if copies := b.beat("b2").Copy; len(copies) != 1 || copies[0].Block.Id != b.block.Id {
		t.Errorf("b2 was told to copy %v", copies)
	}
}
