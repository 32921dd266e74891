package checker

import (
	"slices"

	"github.com/howdah/howdah/core/env"
)

// Contents is what one path may hold, given what its only writer did and was told. The zero value
// is a path that does not exist.
type Contents struct {
	present  bool // it must exist
	versions []version
}

type version struct {
	data env.Payload
	// partial allows any prefix.
	partial bool
}

// Wrote records a write whose close was acknowledged.
func (c *Contents) Wrote(data env.Payload) { *c = Contents{true, []version{{data, false}}} }

// MayHaveWritten records a write that failed or was abandoned. One that was not atomic may have
// left a prefix, or nothing.
func (c *Contents) MayHaveWritten(data env.Payload, atomic bool) {
	c.present, c.versions = c.present && atomic, append(c.versions, version{data, !atomic})
}

// Deleted records a delete that was acknowledged.
func (c *Contents) Deleted() { *c = Contents{} }

// MayHaveDeleted records a delete whose outcome is unknown.
func (c *Contents) MayHaveDeleted() { c.present = false }

// CheckAbsent judges the answer that there is no such file.
func (c *Contents) CheckAbsent(name string) error {
	if c.present {
		return Violated(CheckContents, "%s was written and closed, and is gone", name)
	}
	return nil
}

// CheckRead judges what a read of a file of some size gave. A read that failed may stop short.
func (c *Contents) CheckRead(name string, size int64, pieces []env.Payload, whole bool) error {
	var read int64
	for _, piece := range pieces {
		read += piece.Len()
	}
	if read > size || whole && read < size {
		return Violated(CheckContents, "%s has %d bytes, and a read gave %d", name, size, read)
	}
	if slices.ContainsFunc(c.versions, func(v version) bool { return v.matches(size, pieces) }) {
		return nil
	}
	if len(c.versions) == 0 {
		return Violated(CheckContents, "%s was deleted or never written, and has %d bytes", name, size)
	}
	return Violated(CheckContents, "the %d bytes of %s are not the %d that were written", size, name, c.versions[len(c.versions)-1].data.Len())
}

func (v version) matches(size int64, pieces []env.Payload) bool {
	if size > v.data.Len() || size < v.data.Len() && !v.partial {
		return false
	}
	var offset int64
	for _, piece := range pieces {
		if !piece.Equal(v.data.Slice(offset, offset+piece.Len())) {
			return false
		}
		offset += piece.Len()
	}
	return true
}
