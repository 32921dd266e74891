package checker

// Group checks one raft group as its members are observed. The zero value is ready for use.
type Group struct {
	leaders map[uint64]string   // by term
	states  map[uint64]sighting // by applied index
}

type sighting struct {
	member string
	digest uint64
}

// Leads records that a member leads in a term, and checks that no other has.
func (g *Group) Leads(member string, term uint64) error {
	if g.leaders == nil {
		g.leaders = map[uint64]string{}
	}
	if other, seen := g.leaders[term]; seen && other != member {
		return Violated(CheckOneLeader, "%s and %s both led in term %d", other, member, term)
	}
	g.leaders[term] = member
	return nil
}

// Applied records a member's state after an entry, and checks that every member has had the same
// there, also after a restart.
func (g *Group) Applied(member string, index, digest uint64) error {
	if g.states == nil {
		g.states = map[uint64]sighting{}
	}
	if other, seen := g.states[index]; seen && other.digest != digest {
		return Violated(CheckMembersAgree, "after entry %d, the state of %s differs from the one that %s had", index, member, other.member)
	}
	g.states[index] = sighting{member, digest}
	return nil
}
