package checker

import (
	"bytes"

	"github.com/howdah/howdah/core/hdfs"
)

// times multiplies in GF(256), modulo x^8 + x^4 + x^3 + x^2 + 1.
func times(a, b byte) (product byte) {
	for ; b != 0; a, b = a<<1^a>>7*0x1d, b>>1 {
		product ^= a * (b & 1)
	}
	return product
}

// weight returns what a data shard is multiplied by in a parity shard: in Hadoop's Reed-Solomon the inverse of their indices' XOR.
func weight(coding hdfs.Coding, parity, data int) (inverse byte) {
	for inverse = 1; coding.Codec() != "XOR" && times(inverse, byte(parity^data)) != 1; {
		inverse++
	}
	return inverse
}

// parityOf works out one parity shard from all the data shards, of which the first is the longest.
func parityOf(coding hdfs.Coding, index int, data [][]byte) []byte {
	parity := make([]byte, len(data[0]))
	for d, shard := range data {
		var products [256]byte
		for bit, product := 1, weight(coding, index, d); bit < len(products); bit, product = 2*bit, times(product, 2) {
			for low := range bit {
				products[bit+low] = product ^ products[low]
			}
		}
		for i, b := range shard {
			parity[i] ^= products[b]
		}
	}
	return parity
}

// Parity checks that any enough shards of each group decode to the same bytes, which a read of a healthy group never finds
// out. That is so if each parity shard that has been on a disk solves its equation. Check compares the later copies with the first.
func (c *Copies) Parity(ns hdfs.NamespaceView) (err error) {
	Finished(ns, func(file hdfs.FileView, group hdfs.BlockView) {
		if err == nil && group.ID.IsGroup() && !c.sound[group.ID] {
			err = c.checkGroup(file, group)
		}
	})
	return err
}

func (c *Copies) checkGroup(file hdfs.FileView, group hdfs.BlockView) error {
	var (
		data [][]byte
		seen []hdfs.Replica
	)
	coding, shards := group.ID.Coding(), Shards(group)
	for _, shard := range shards {
		replica := hdfs.Replica{ID: shard.ID, Stamp: shard.Stamp, Length: shard.Length, State: hdfs.ReplicaState_FINAL}
		stored, known := c.shards[replica]
		switch index := shard.ID.Index(); {
		case !known && index < coding.Data():
			return nil
		case !known:
			continue
		case index < coding.Data():
			data = append(data, stored.Bytes())
		case !bytes.Equal(stored.Bytes(), parityOf(coding, index, data)):
			return Violated(CheckParity, "shard %d of %v of %s is not the parity of the group's data, so it would decode to other bytes", index, group.ID, file.Path)
		}
		seen = append(seen, replica)
	}
	if c.sound[group.ID] = len(seen) == len(shards); c.sound[group.ID] {
		for _, replica := range seen {
			delete(c.shards, replica)
		}
	}
	return nil
}
