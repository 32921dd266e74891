package shuffle

import (
	"math/bits"

	"github.com/howdah/howdah/core/mapreduce/meter"
)

// Merger yields the records of several runs in key order, through a tree of losers.
type Merger struct {
	// Key and Value are the present record's. Next overwrites them.
	Key, Value []byte
	// Records counts those so far.
	Records int64

	compare func(a, b []byte) int
	cursors []cursor
	losers  []player // of the match at each inner node; the winner is at 0
	err     error
}

// player is a cursor, with all that most matches need of it.
type player struct {
	prefix uint64
	cursor int
}

func newMerger(meter *meter.Meter, order Order, runs []run) (*Merger, error) {
	m := &Merger{compare: order.Comparison(), cursors: make([]cursor, len(runs)), losers: make([]player, len(runs))}
	for i, r := range runs {
		m.cursors[i] = cursor{run: r, meter: meter, blind: order.Compare != nil}
		if err := m.cursors[i].open(); err != nil {
			m.close()
			return nil, err
		}
	}
	if len(runs) > 0 {
		m.losers[0] = m.play(1)
	}
	return m, nil
}

// play fills in the subtree at a node, and returns its winner.
func (m *Merger) play(node int) player {
	if i := node - len(m.cursors); i >= 0 {
		return player{m.cursors[i].prefix, i}
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if loser.prefix < winner.prefix || loser.prefix == winner.prefix && m.breaksTie(loser, winner) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

// breaksTie reports whether a player comes before another that has the same prefix.
func (m *Merger) breaksTie(p, other player) bool {
	c := &m.cursors[p.cursor]
	return !c.done && goesOn(p.prefix) && m.compare(c.key, m.cursors[other.cursor].key) < 0
}

// replay takes a player from its leaf to the top. Who wins is a toss-up, so it is decided without a branch.
func (m *Merger) replay(p player) player {
	losers := m.losers
	for node := uint(p.cursor+len(losers)) / 2; node > 0; node /= 2 {
		rival := losers[node]
		_, loses := bits.Sub64(rival.prefix, p.prefix, 0)
		if rival.prefix == p.prefix && m.breaksTie(rival, p) {
			loses = 1
		}
		prefixes, cursors := (p.prefix^rival.prefix)&-loses, (p.cursor^rival.cursor)&-int(loses)
		losers[node], p = player{rival.prefix ^ prefixes, rival.cursor ^ cursors}, player{p.prefix ^ prefixes, p.cursor ^ cursors}
	}
	return p
}

// Next moves to the next record, if there is one. Blocks.
func (m *Merger) Next() bool {
	if len(m.cursors) == 0 || m.err != nil {
		return false
	}
	winner := m.losers[0]
	c := &m.cursors[winner.cursor]
	if m.Records > 0 {
		if m.err = c.advance(); m.err != nil {
			return false
		}
		if c.prefix != winner.prefix || goesOn(c.prefix) { // or the key is the same, and wins again
			m.losers[0] = m.replay(player{c.prefix, winner.cursor})
			c = &m.cursors[m.losers[0].cursor]
		}
	}
	if c.done {
		return false
	}
	m.Key, m.Value, m.Records = c.key, c.value, m.Records+1
	return true
}

// Err returns the error that ended the records early, if one did.
func (m *Merger) Err() error { return m.err }

func (m *Merger) close() {
	for i := range m.cursors {
		m.cursors[i].close()
	}
}

// mergeTo writes the merge of some runs as one run. Blocks.
func mergeTo(meter *meter.Meter, order Order, runs []run, w *runWriter) (span, error) {
	m, err := newMerger(meter, order, runs)
	if err != nil {
		return span{}, err
	}
	defer m.close()
	for m.Next() && w.err == nil {
		w.add(m.cursors[m.losers[0].cursor].record)
	}
	if m.err != nil {
		return span{}, m.err
	}
	return w.endRun(), w.flush()
}
