package shuffle

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/meter"
)

// run is a run to be merged: in memory, in a file on the task's disk, or in one that another node has shared.
type run struct {
	span
	file   string
	shared env.File
	memory []byte
	// attempt is the map that wrote it. It is empty for the result of a merge.
	attempt string
	// largest is as much as a block of it may have.
	largest int64
}

// cursor reads a run.
type cursor struct {
	run
	meter *meter.Meter
	// blind says that keys have an order of their own, so their prefixes tell nothing.
	blind  bool
	source env.File
	buffer []byte
	header [blockHeader]byte // of the next block, read with the one before
	rest   []byte            // the block's records after the present one
	// The start of those is in the cache, until fewer than warmUntil bytes are left.
	warmUntil int
	touched   byte

	record, key, value []byte
	prefix             uint64
	done               bool
}

func (c *cursor) open() error {
	if c.source = c.shared; c.memory == nil && c.shared == nil {
		source, err := c.meter.Disk.Open(c.file)
		if err != nil {
			return c.blame(err)
		}
		c.source = source
	}
	header, err := c.read(blockHeader)
	if err != nil {
		return c.blame(err)
	}
	copy(c.header[:], header)
	return c.advance()
}

func (c *cursor) blame(err error) error {
	if c.attempt == "" {
		return err
	}
	return &LostError{[]string{c.attempt}, err}
}

func (c *cursor) read(n int64) (b []byte, err error) {
	if n > c.length {
		return nil, errDamaged
	}
	if c.memory != nil {
		b = c.memory[c.offset:][:n]
	} else {
		if int64(cap(c.buffer)) < n {
			c.buffer = make([]byte, n+min(n/8, blockBytes))
		}
		b = c.buffer[:n]
		if got, failure := c.source.ReadAt(b, c.offset); got < len(b) {
			err = errors.Join(io.ErrUnexpectedEOF, failure)
		}
	}
	c.offset, c.length = c.offset+n, c.length-n
	return b, err
}

// advance moves to the next record, or sets done.
func (c *cursor) advance() error {
	if len(c.rest) == 0 {
		if c.length == 0 {
			c.done, c.prefix = true, ^uint64(0)
			return nil
		}
		if err := c.nextBlock(); err != nil {
			return c.blame(err)
		}
	}
	if len(c.rest) < c.warmUntil {
		c.warm()
	}
	var size int
	c.key, c.value, size = splitRecord(c.rest)
	if c.record, c.rest, c.prefix = c.rest[:size], c.rest[size:], prefixOf(c.key); c.blind {
		c.prefix = prefixBytes + 1
	}
	return nil
}

// warm loads the next records together, so that their cache misses overlap. A processor foresees
// the reads of a few runs, but not of a hundred.
func (c *cursor) warm() {
	const line, ahead, margin = 64, 2048, 256
	var touched byte
	for i := 0; i < min(ahead, len(c.rest)); i += line {
		touched += c.rest[i]
	}
	c.touched, c.warmUntil = touched, len(c.rest)-ahead+margin
}

func (c *cursor) nextBlock() error {
	size, sum := int64(binary.LittleEndian.Uint32(c.header[:])), binary.LittleEndian.Uint32(c.header[4:])
	if size > c.largest {
		return errDamaged
	}
	n := size
	if size < c.length {
		n += blockHeader
	}
	b, err := c.read(n)
	if err != nil {
		return err
	}
	if c.rest = b[:size]; size == 0 || env.CRC(c.rest) != sum {
		return errDamaged
	}
	copy(c.header[:], b[size:])
	c.warmUntil = len(c.rest) + 1
	c.meter.Done += size
	return c.meter.Work(size)
}

func (c *cursor) close() {
	if c.source != nil && c.shared == nil {
		_ = c.source.Close() // it was only read
	}
}
