package checker

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// pairs is a map that can be compared: NAME=VALUE in order, with a space between.
type pairs string

func pack(m map[string]int64) pairs {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		words = append(words, fmt.Sprint(name, "=", m[name]))
	}
	return pairs(strings.Join(words, " "))
}

// Pairs returns an Answer's text.
func Pairs(m map[string]int64) string { return string(pack(m)) }

func (p pairs) unpack() map[string]int64 {
	m := map[string]int64{}
	for word := range strings.FieldsSeq(string(p)) {
		name, value, _ := strings.Cut(word, "=")
		m[name], _ = strconv.ParseInt(value, 10, 64) // pack wrote it
	}
	return m
}

const defaults = "default:"

// masked reports whether the group's bits in the mode are a mask.
func (n node) masked() bool { return strings.Contains(" "+string(n.acl), " group:=") }

// entries returns the whole ACL.
func (n node) entries() map[string]int64 {
	acl, middle := n.acl.unpack(), "group:"
	if n.masked() {
		middle = "mask:"
	}
	acl["user:"], acl[middle], acl["other:"] = n.Mode>>6&7, n.Mode>>3&7, n.Mode&7
	return acl
}

func (n node) withEntries(acl map[string]int64) node {
	middle := "group:"
	if _, masked := acl["mask:"]; masked {
		middle = "mask:"
	}
	n.Mode = n.Mode&sticky | acl["user:"]<<6 | acl[middle]<<3 | acl["other:"]
	maps.DeleteFunc(acl, func(name string, _ int64) bool { return name == "user:" || name == middle || name == "other:" })
	n.acl = pack(acl)
	return n
}

// granted is may for one who does not own a node that has a mask.
func (c Caller) granted(n node, need int64) bool {
	acl := n.entries()
	if own, named := acl["user:"+c.User]; named {
		return own&acl["mask:"]&need == need
	}
	var offers []int64
	for _, group := range c.Groups {
		if group == n.Group {
			offers = append(offers, acl["group:"]&acl["mask:"])
		}
		if offer, named := acl["group:"+group]; named {
			offers = append(offers, offer&acl["mask:"])
		}
	}
	if len(offers) == 0 {
		offers = append(offers, acl["other:"])
	}
	return slices.ContainsFunc(offers, func(offer int64) bool { return offer&need == need })
}

// heirOf gives a new node its directory's default ACL, within its own mode.
func (n node) heirOf(dir node) node {
	acl := map[string]int64{}
	for name, bits := range dir.acl.unpack() {
		if own, ok := strings.CutPrefix(name, defaults); ok {
			if acl[own] = bits; n.directory() {
				acl[name] = bits
			}
		}
	}
	if len(acl) == 0 {
		return n
	}
	heir := n.withEntries(acl)
	heir.Mode &= n.Mode
	return heir
}

// changeACL takes an entry such as default:user:ann:5. One that is revoked names a user or a group, and has no digit.
func (o *outcome) changeACL(n node) node {
	acl, name, scope := n.entries(), o.To, ""
	if strings.HasPrefix(name, defaults) {
		scope = defaults
	}
	switch _, present := acl[name]; {
	case o.Verb == Strip:
		return n.withEntries(map[string]int64{"user:": acl["user:"], "group:": acl["group:"], "other:": acl["other:"]})
	case o.Verb == Revoke && !present:
		return n
	case o.Verb == Revoke:
		delete(acl, name)
	default:
		name = o.To[:len(o.To)-2]
		acl[name] = int64(o.To[len(o.To)-1] - '0')
		o.refuse(status.Invalid, scope == defaults && !n.directory())
	}
	for _, base := range []string{"user:", "group:", "other:"} {
		if _, present := acl[scope+base]; !present {
			acl[scope+base] = acl[base]
		}
	}
	_, masked := acl[scope+"mask:"]
	union := acl[scope+"group:"]
	for other, bits := range acl {
		if strings.HasPrefix(other, defaults) == (scope == defaults) && !strings.HasSuffix(other, ":") {
			masked, union = true, union|bits
		}
	}
	if masked && name != scope+"mask:" {
		acl[scope+"mask:"] = union
	}
	return n.withEntries(acl)
}

func (o *outcome) label(n node) node {
	if n.directory() && n.Mode&sticky != 0 {
		o.refuse(status.Denied, !o.owns(n))
	} else {
		o.refuse(status.Denied, !o.may(n, mayWrite))
	}
	labels := n.labels.unpack()
	_, present := labels[o.To]
	if labels[o.To] = o.Tag; o.Verb == Unlabel {
		o.refuse(status.NoAttribute, !present)
		delete(labels, o.To)
	}
	n.labels = pack(labels)
	return n
}
