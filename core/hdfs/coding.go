package hdfs

import (
	"fmt"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// Coding is an erasure-coding policy, or 0 for none. Its high 4 bits are a scheme, and the low ones say how often
// a cell of 1 KiB is doubled. Its numbers are stored.
//
// A group's bytes are dealt to its data shards a cell at a time. Each round is a stripe, and gives every parity shard a cell as
// long as its first. A shard that would be empty is not stored.
type Coding uint8

// Replicated is the policy of a directory whose files are not coded, whatever those above it say.
const Replicated Coding = 0x80

// DefaultCoding is RS-6-3-1024k.
const DefaultCoding Coding = 1<<4 | largestCell

const largestCell = 10

var schemes = [...]struct {
	codec        string
	data, parity int
}{1: {"RS", 6, 3}, 2: {"RS", 3, 2}, 3: {"RS", 10, 4}, 4: {"XOR", 2, 1}}

// Codings returns each scheme with cells of 1 MiB.
func Codings() (all []Coding) {
	for scheme := 1; scheme < len(schemes); scheme++ {
		all = append(all, Coding(scheme<<4|largestCell))
	}
	return all
}

// ParseCoding reads a policy's name, in any letter case. Without a size, cells have 1 MiB.
func ParseCoding(name string) (Coding, error) {
	if name = strings.TrimSpace(name); strings.EqualFold(name, fs.NoCoding) {
		return Replicated, nil
	}
	for _, usual := range Codings() {
		for c := usual - largestCell; c <= usual; c++ {
			if strings.EqualFold(name, c.String()) || strings.EqualFold(name+"-1024k", c.String()) {
				return c, nil
			}
		}
	}
	return 0, status.Invalid.Errorf("%.80q is not a coding policy: those are %v, each also with cells of 1k, 2k, 4k and so on, and %s", name, Codings(), fs.NoCoding)
}

// String is empty for none.
func (c Coding) String() string {
	if c.Stripes() {
		return fmt.Sprintf("%s-%d-%d-%dk", c.Codec(), c.Data(), c.Parity(), c.Cell()>>10)
	} else if c == Replicated {
		return fs.NoCoding
	}
	return ""
}

// Stripes reports whether it is a scheme with a size of cell. The methods below are only for those.
func (c Coding) Stripes() bool { return c>>4 > 0 && int(c>>4) < len(schemes) && c&15 <= largestCell }

// Codec is RS or XOR.
func (c Coding) Codec() string { return schemes[c>>4].codec }

// Data returns how many shards hold a group's own bytes. Any so many give the rest.
func (c Coding) Data() int { return schemes[c>>4].data }

// Parity returns how many others there are, which is how many a group can lose.
func (c Coding) Parity() int { return schemes[c>>4].parity }

// Shards returns how many there are in all.
func (c Coding) Shards() int { return c.Data() + c.Parity() }

// Replicas returns how many a replicated block needs to be as safe as a group.
func (c Coding) Replicas() int { return c.Parity() + 1 }

// Cell returns the size of one.
func (c Coding) Cell() int64 { return 1 << 10 << (c & 15) }

// Stripe returns the data in one.
func (c Coding) Stripe() int64 { return c.Cell() * int64(c.Data()) }

// FewestNodes returns how many a group must be spread over to outlast the loss of one.
func (c Coding) FewestNodes() int { return (c.Shards() + c.Parity() - 1) / c.Parity() }

// ShardLength returns that of one shard in a group of some length.
func (c Coding) ShardLength(length int64, index int) int64 {
	if index >= c.Shards() {
		return 0
	} else if index >= c.Data() {
		index = 0
	}
	return length/c.Stripe()*c.Cell() + min(max(length%c.Stripe()-int64(index)*c.Cell(), 0), c.Cell())
}

// Space returns what all the shards of a group take.
func (c Coding) Space(length int64) int64 { return length + int64(c.Parity())*c.ShardLength(length, 0) }

// Outlasts reports whether a group can be read after the loss of any one node, given each shard's. That of a missing one is empty.
func (c Coding) Outlasts(length int64, nodes []string) bool {
	missing, most := 0, 0
	for i, node := range nodes {
		together := 0
		for j := i; j < len(nodes); j++ {
			if nodes[j] == node && c.ShardLength(length, j) > 0 {
				together++
			}
		}
		if node == "" {
			missing = max(missing, together)
		} else {
			most = max(most, together)
		}
	}
	return missing+most <= c.Parity()
}

// Capacity returns the most that a group holds in a file of some block size, which bounds each shard, in whole cells.
// With no coding it is that of a block.
func (c Coding) Capacity(blockSize int64) int64 {
	if c != 0 {
		return max(blockSize/c.Cell(), 1) * c.Stripe()
	}
	return blockSize
}

// Lost reports whether there are too few undamaged replicas or shards to read it from.
func (b *LocatedBlock) Lost() bool {
	if len(b.Shards) == 0 {
		return len(b.Hosts) == int(b.Corrupt)
	}
	return b.Spare() < 0
}

// Parts returns a group's shards, or a block by itself.
func (b *LocatedBlock) Parts() []*LocatedBlock {
	if len(b.Shards) > 0 {
		return b.Shards
	}
	return []*LocatedBlock{b}
}

// Spare returns how many more shards a group can lose.
func (b *LocatedBlock) Spare() int {
	spare := b.Block.BlockID().Coding().Parity()
	for _, shard := range b.Shards {
		if shard.Block.Length > 0 && shard.Lost() {
			spare--
		}
	}
	return spare
}

// Stored returns how many of a group's shards are not empty.
func (b *LocatedBlock) Stored() (n int) {
	for _, shard := range b.Shards {
		if shard.Block.Length > 0 {
			n++
		}
	}
	return n
}

// Makes reports whether it is a whole group, from whose first bytes a shard can be made.
func (b *LocatedBlock) Makes(shard *Block) bool {
	id, coding := shard.BlockID(), b.Block.BlockID().Coding()
	return coding != 0 && id.Coding() == coding && !id.IsGroup() && len(b.Shards) == coding.Shards() && coding.ShardLength(b.Block.Length, id.Index()) == shard.Length
}
