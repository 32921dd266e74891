package checker

import (
	"bytes"
	"strings"
	"testing"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// coded returns a namespace with one group.
func coded(policy string, length int64) (hdfs.NamespaceView, hdfs.BlockView) {
	coding, _ := hdfs.ParseCoding(policy)
	group := hdfs.BlockView{ID: hdfs.Pool(0).BlockID(coding, 1), Stamp: 5, Length: length}
	return hdfs.NamespaceView{Blocks: 1, Files: []hdfs.FileView{{Path: "/f", Length: length, Blocks: []hdfs.BlockView{group}}}}, group
}

// spread puts each shard on the nodes of one word, which are joined by plus signs. A dash is none.
func spread(group hdfs.BlockView, words string) Disks {
	disks := Disks{}
	for i, word := range strings.Fields(words) {
		shard := Shards(group)[i]
		for node := range strings.SplitSeq(word, "+") {
			if node != "-" {
				disks[shard.ID] = append(disks[shard.ID], Replica{Node: node, Rack: node[:1], Stamp: 5, Length: shard.Length, State: hdfs.ReplicaState_FINAL, Reachable: true})
			}
		}
	}
	return disks
}

func TestParityIsCheckedAgainstTheData(t *testing.T) {
	check := func(policy string, shards ...[]byte) error {
		ns, group := coded(policy, 1025)
		var copies Copies
		for i, shard := range Shards(group) {
			data := env.Bytes(shards[i])
			want(t, "a shard", copies.Check("a1", hdfs.Replica{ID: shard.ID, Stamp: 5, Length: shard.Length, State: hdfs.ReplicaState_FINAL}, data.Checksums(), data), "")
		}
		return copies.Parity(ns)
	}
	cell := func(first, rest byte) []byte { return append([]byte{first}, bytes.Repeat([]byte{rest}, 1023)...) }
	want(t, "XOR", check("XOR-2-1-1k", cell(6, 6), []byte{3}, cell(5, 6)), "")
	want(t, "XOR without the short cell", check("XOR-2-1-1k", cell(6, 6), []byte{3}, cell(6, 6)), CheckParity)
	// In GF(256) the inverses of 3, 2, 4 and 5 are f4, 8e, 47 and a7.
	want(t, "Reed-Solomon", check("RS-3-2-1k", cell(1, 1), []byte{1}, cell(0xf4^0x8e, 0xf4), cell(0x47^0xa7, 0x47)), "")
	want(t, "parity of zeros", check("RS-3-2-1k", cell(1, 1), []byte{1}, cell(0xf4^0x8e, 0xf4), cell(0, 0)), CheckParity)
}

func TestAGroupIsLostOnlyIfAFaultLeftTooFewShards(t *testing.T) {
	ns, group := coded("RS-3-2-1k", 5000)
	on, ledger := func(words string) Disks { return spread(group, words) }, Ledger{}
	ledger.Record(on("a1 a2 b1 b2 c1"), on("- - b1 b2 c1"))
	want(t, "three shards", BlocksHeld(ns, on("- - b1 b2 c1"), ledger), "")
	want(t, "a loss after a fault that left three", BlocksHeld(ns, on("- - - b2 c1"), ledger), CheckBlocksHeld)
	ledger.Record(on("- - b1 b2 c1"), on("- - - b2 c1"))
	want(t, "a loss after one that left two", BlocksHeld(ns, on("- - - b2 c1"), ledger), "")

	ns, group = coded("RS-3-2-1k", 10)
	want(t, "a short group's one parity shard", BlocksHeld(ns, spread(group, "- - c1"), nil), "")
}

func TestNoShardMayLoseItsLastCopyButToAFault(t *testing.T) {
	ns, group := coded("XOR-2-1-1k", 5000)
	on, known, ledger := func(words string) Disks { return spread(group, words) }, Reported{}, Ledger{}
	holders := func(hdfs.BlockID) (whole, damaged []string) { return []string{"a1"}, nil }
	want(t, "one that was never written", known.Kept(ns, on("a1 b1 -"), ledger, holders), "")
	want(t, "one that was deleted", known.Kept(ns, on("a1+c1 - -"), ledger, holders), CheckBlocksHeld)
	ledger.Record(on("a1 b1"), on("a1 -"))
	want(t, "one that was destroyed", known.Kept(ns, on("a1 - -"), ledger, holders), "")
}

func TestAGroupMustEndUpWholeAndSpread(t *testing.T) {
	ns, group := coded("RS-3-2-1k", 5000)
	restored := func(words string, nodes ...string) error {
		return Restored(ns, spread(group, words), Goal{Workers: workers(nodes...), Racks: 2})
	}
	all := []string{"a1", "a2", "a3", "b1", "b2", "c1"}
	want(t, "two to a rack", restored("a1 a2 b1 b2 c1", all...), "")
	want(t, "a missing shard", restored("a1 a2 b1 b2 -", all...), CheckReplication)
	want(t, "an extra copy", restored("a1+a3 a2 b1 b2 c1", all...), CheckReplication)
	want(t, "three on a rack", restored("a1 a2 a3 b1 c1", all...), CheckSpread)
	want(t, "two on a node", restored("a1 a1 b1 b2 c1", all...), CheckSpread)
	want(t, "two on a node, for want of others", restored("a1 a1 b1 b1 c1", "a1", "b1", "c1"), "")
}
