package stripe

import (
	"math/bits"
	"testing"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// inline does its work at once.
type inline struct{ env.Tasks }

func (inline) Compute(_ time.Duration, work func()) { work() }

func TestAnyEnoughShardsGiveEachOfTheOthers(t *testing.T) {
	for _, coding := range hdfs.Codings() {
		coding -= 10 // cells of 1 KiB
		coder := NewCoder(&env.Env{Tasks: inline{}}, coding)
		for _, length := range []int64{1, coding.Cell() + 1, coding.Stripe()} {
			cells := coder.Encode(env.Bytes(env.Extent(7, length).Bytes()))
			for lost := range uint(1) << coding.Shards() {
				if bits.OnesCount(lost) != coding.Parity() {
					continue
				}
				for target := range cells {
					pieces, known, wanted := make([]env.Payload, len(cells)), make([]bool, len(cells)), make([]bool, len(cells))
					for i := range cells {
						if known[i], wanted[i] = lost>>i&1 == 0, i == target; known[i] {
							pieces[i] = cells[i]
						}
					}
					if err := coder.decode(pieces, known, wanted, cells[0].Len()); err != nil || !pieces[target].Slice(0, cells[target].Len()).Equal(cells[target]) {
						t.Fatalf("%v of %d bytes without the shards %b: shard %d differs: %v", coding, length, lost, target, err)
					}
				}
			}
		}
	}
}
