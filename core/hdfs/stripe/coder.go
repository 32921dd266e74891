// Package stripe turns a coded group's bytes into shards, and reads them back from whichever are at hand. Clients
// and DataNodes use it. It is not for use outside Howdah.
package stripe

import (
	"github.com/klauspost/reedsolomon"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// codingRate is the speed at which data is coded, for the simulator.
const codingRate = 5000 * env.MiB

// Coder does the sums of one coding. They are Hadoop's: a Cauchy matrix over GF(256), or for a single parity XOR.
type Coder struct {
	env    *env.Env
	coding hdfs.Coding
	sums   reedsolomon.Encoder
}

// NewCoder returns one for a single task.
func NewCoder(e *env.Env, coding hdfs.Coding) *Coder {
	sums, err := reedsolomon.New(coding.Data(), coding.Parity(), reedsolomon.WithCauchyMatrix(), reedsolomon.WithFastOneParityMatrix(), reedsolomon.WithMaxGoroutines(1))
	if err != nil {
		panic(err) // every scheme is within its limits
	}
	return &Coder{e, coding, sums}
}

// padded returns the bytes, followed by zeros up to a size.
func padded(p env.Payload, size int64) []byte {
	if p.Len() == size {
		return p.Bytes()
	}
	return append(make([]byte, 0, size), p.Bytes()...)[:size]
}

// Encode returns each shard's cell of one stripe, which may be short or empty. Blocks.
func (c *Coder) Encode(data env.Payload) []env.Payload {
	cells, cell := make([]env.Payload, c.coding.Shards()), c.coding.Cell()
	if data.Len() == 0 {
		return cells
	}
	c.env.Compute(env.Cost(data.Len(), codingRate), func() {
		shards, size := make([][]byte, len(cells)), min(data.Len(), cell)
		for i := range cells {
			if at := int64(i) * cell; i < c.coding.Data() {
				cells[i] = data.Slice(min(at, data.Len()), min(at+cell, data.Len()))
				shards[i] = padded(cells[i], size)
			} else {
				shards[i] = make([]byte, size)
				cells[i] = env.Bytes(shards[i])
			}
		}
		if err := c.sums.Encode(shards); err != nil {
			panic(err) // they are all of one size
		}
	})
	return cells
}

// decode fills in the wanted pieces of a row from those that are known. All count as being of one size. Blocks.
func (c *Coder) decode(pieces []env.Payload, known, wanted []bool, size int64) (err error) {
	c.env.Compute(env.Cost(size*int64(c.coding.Data()), codingRate), func() {
		shards, required, parity := make([][]byte, len(pieces)), make([]bool, len(pieces)), false
		for i := len(pieces) - 1; i >= 0; i-- {
			if known[i] {
				shards[i] = padded(pieces[i], size)
			}
			parity = parity || wanted[i] && !known[i] && i >= c.coding.Data()
			required[i] = wanted[i] || parity && i < c.coding.Data() // parity is made from all the data
		}
		err = c.sums.ReconstructSome(shards, required)
		for i := range pieces {
			if wanted[i] && !known[i] {
				pieces[i] = env.Bytes(shards[i])
			}
		}
	})
	return err
}
