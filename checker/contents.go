package checker

import (
	"slices"

	"github.com/howdah/howdah/core/env"
)

// Promise is what a writer was told of its bytes, from the weakest to the strongest.
type Promise uint8

// The promises.
const (
	Flushed Promise = iota // they survive crashes
	Synced                 // and losses of power
	Closed                 // and are never silently dropped
)

// Contents is what one path may hold, given what its only writer did and was told. The zero value
// is a path that does not exist.
type Contents struct {
	present  bool // it must exist
	versions []version
}

// version is some prefix of its data.
type version struct {
	data env.Payload
	// least is how long the prefix must be, by the weakest promise that still stands.
	least [Closed + 1]int64
}

func exactly(data env.Payload) version {
	return version{data, [...]int64{data.Len(), data.Len(), data.Len()}}
}

func (v version) allows(size int64) bool { return size >= v.least[Flushed] && size <= v.data.Len() }

// Wrote records a write whose close was acknowledged.
func (c *Contents) Wrote(data env.Payload) { *c = Contents{true, []version{exactly(data)}} }

// MayHaveWritten records a write that has begun. One that is not atomic may leave a prefix, or nothing.
func (c *Contents) MayHaveWritten(data env.Payload, atomic bool) {
	v := version{data: data}
	if atomic {
		v = exactly(data)
	}
	c.present, c.versions = c.present && atomic, append(c.versions, v)
}

// Created records that the write which is not atomic has replaced what was there.
func (c *Contents) Created() { c.versions = c.versions[len(c.versions)-1:] }

// Appends judges the size at which an append begins, and records what it will add.
func (c *Contents) Appends(name string, size int64, more env.Payload) error {
	c.versions = slices.DeleteFunc(c.versions, func(v version) bool { return !v.allows(size) })
	for i, v := range c.versions {
		c.versions[i] = version{env.Join(v.data.Slice(0, size), more), [...]int64{size, size, size}}
	}
	if c.present = true; len(c.versions) == 0 {
		return Violated(CheckContents, "an append to %s began at %d bytes, which it cannot have", name, size)
	}
	return nil
}

// Promised records that the write under way was told that the file has so many bytes.
func (c *Contents) Promised(promise Promise, size int64) {
	for i := range c.versions {
		for weaker := range promise + 1 {
			c.versions[i].least[weaker] = size
		}
	}
	c.present = true
}

// Weaken records that faults have voided the promises below this one.
func (c *Contents) Weaken(standing Promise) {
	for i := range c.versions {
		for weaker := range standing {
			c.versions[i].least[weaker] = c.versions[i].least[standing]
		}
	}
}

// Truncated judges and records a truncation that was acknowledged, or with certain unset, one that may have happened.
func (c *Contents) Truncated(name string, size int64, certain bool) error {
	var after []version
	for _, v := range c.versions {
		if size <= v.data.Len() {
			after = append(after, exactly(v.data.Slice(0, size)))
		}
	}
	if !certain {
		c.versions = append(c.versions, after...)
	} else if c.present, c.versions = true, after; len(after) == 0 {
		return Violated(CheckContents, "%s was truncated to %d bytes, which is more than it can have", name, size)
	}
	return nil
}

// CheckShorter judges the answer that the file has fewer than so many bytes.
func (c *Contents) CheckShorter(name string, size int64) error {
	if !slices.ContainsFunc(c.versions, func(v version) bool { return v.least[Flushed] < size }) {
		return Violated(CheckContents, "%s must have at least %d bytes, and is said not to", name, size)
	}
	return nil
}

// Known returns what the file holds, if there is no doubt of that.
func (c *Contents) Known() (env.Payload, bool) {
	if !c.present || len(c.versions) != 1 || c.versions[0].least[Closed] != c.versions[0].data.Len() {
		return env.Payload{}, false
	}
	return c.versions[0].data, true
}

// Frozen returns what the path may hold in a snapshot that is taken now, which has only what was closed for certain.
func (c *Contents) Frozen() Contents {
	frozen := Contents{c.present, slices.Clone(c.versions)}
	frozen.Weaken(Closed)
	return frozen
}

// Deleted records a delete that was acknowledged.
func (c *Contents) Deleted() { *c = Contents{} }

// MayHaveDeleted records a delete whose outcome is unknown.
func (c *Contents) MayHaveDeleted() { c.present = false }

// CheckAbsent judges the answer that there is no such file.
func (c *Contents) CheckAbsent(name string) error {
	if c.present {
		return Violated(CheckContents, "%s was written and acknowledged, and is gone", name)
	}
	return nil
}

// CheckRead judges what a read of a file of some size gave, from an offset on. A read that failed may stop short.
func (c *Contents) CheckRead(name string, size, offset int64, pieces []env.Payload, whole bool) error {
	end := offset
	for _, piece := range pieces {
		end += piece.Len()
	}
	if end > size || whole && end < size {
		return Violated(CheckContents, "%s has %d bytes, and a read ended at %d", name, size, end)
	}
	if slices.ContainsFunc(c.versions, func(v version) bool { return v.allows(size) && v.matches(offset, pieces) }) {
		return nil
	}
	if len(c.versions) == 0 {
		return Violated(CheckContents, "%s was deleted or never written, and has %d bytes", name, size)
	}
	newest := c.versions[len(c.versions)-1]
	return Violated(CheckContents, "the %d bytes of %s are not the %d that were written, of which %d were acknowledged", size, name, newest.data.Len(), newest.least[Flushed])
}

func (v version) matches(offset int64, pieces []env.Payload) bool {
	for _, piece := range pieces {
		if !piece.Equal(v.data.Slice(offset, offset+piece.Len())) {
			return false
		}
		offset += piece.Len()
	}
	return true
}
