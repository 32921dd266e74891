package hdfs

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPoliciesAreNamedAsInHadoop(t *testing.T) {
	for typed, want := range map[string]string{
		"RS-6-3-1024k": "RS-6-3-1024k", "rs-10-4": "RS-10-4-1024k", "xor-2-1-64K": "XOR-2-1-64k", "Replication": "replication",
		"": "", "RS-6-4-1024k": "", "RS-6-3-3k": "", "RS-LEGACY-6-3-1024k": "", "RS-6-3-2048k": "",
	} {
		if got, err := ParseCoding(typed); got.String() != want || (err == nil) != (want != "") {
			t.Errorf("%q is %q: %v", typed, got, err)
		}
	}
}

func TestShardsHaveTheCellsThatAreDealtToThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(Codings()).Draw(t, "scheme") - Coding(rapid.IntRange(8, 10).Draw(t, "halvings"))
		length, dealt := rapid.Int64Range(0, 3*c.Stripe()).Draw(t, "length"), make([]int64, c.Data())
		for at := int64(0); at < length; at += c.Cell() {
			dealt[at/c.Cell()%int64(c.Data())] += min(c.Cell(), length-at)
		}
		group, space := Pool(rapid.IntRange(0, MaxPools-1).Draw(t, "pool")).BlockID(c, 1<<48-1), int64(0)
		for i, id := range group.Pieces() {
			if space += c.ShardLength(length, i); c.ShardLength(length, i) != append(dealt, dealt[0])[min(i, c.Data())] {
				t.Fatalf("shard %d has %d bytes, and was dealt %v", i, c.ShardLength(length, i), dealt)
			} else if id.Whole() != group || id.Index() != i || id.Coding() != c || id.Pool() != group.Pool() || id.Serial() != 1<<48-1 || int64(id) < 0 {
				t.Fatalf("shard %d of %v is %v", i, group, id)
			}
		}
		if space != c.Space(length) {
			t.Fatalf("they take %d bytes, and not %d", space, c.Space(length))
		}
	})
}

func TestAGroupOutlastsANodeUnlessItHasTooManyOfItsShards(t *testing.T) {
	c, _ := ParseCoding("RS-3-2-1k")
	for _, test := range []struct {
		nodes  string
		length int64
		want   bool
	}{{"a,b,c,a,b", 9000, true}, {"a,b,a,a,b", 9000, false}, {"a,b,,c,d", 9000, true}, {"a,b,,a,d", 9000, false}, {"a,,,c,d", 9000, false}, {"a,,,c,d", 1000, true}} {
		if got := c.Outlasts(test.length, strings.Split(test.nodes, ",")); got != test.want {
			t.Errorf("%+v: %t", test, got)
		}
	}
}

func TestAPathBelongsToTheMountThatItIsUnder(t *testing.T) {
	for name, want := range map[string]Pool{"/": 0, "/log": 0, "/logs": 1, "/logs/a": 1, "/logs2": 0, "/user/logs": 2, "": 0} {
		if got := (Mounts{"/logs", "/user"}).Pool(name); got != want {
			t.Errorf("%q is in pool %d", name, got)
		}
	}
}
