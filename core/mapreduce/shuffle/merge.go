package shuffle

import (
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
	losers  []int32 // of the match at each inner node; the winner is at 0
	err     error
}

func newMerger(meter *meter.Meter, order Order, runs []run) (*Merger, error) {
	m := &Merger{compare: order.Comparison(), cursors: make([]cursor, len(runs)), losers: make([]int32, len(runs))}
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
func (m *Merger) play(node int) int32 {
	if node >= len(m.cursors) {
		return int32(node - len(m.cursors))
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if m.before(&m.cursors[loser], &m.cursors[winner]) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

func (m *Merger) before(c, other *cursor) bool {
	if c.prefix != other.prefix {
		return c.prefix < other.prefix
	}
	return m.beforeByKey(c, other)
}

func (m *Merger) beforeByKey(c, other *cursor) bool {
	return !c.done && goesOn(c.prefix) && m.compare(c.key, other.key) < 0
}

// Next moves to the next record, if there is one. Blocks.
func (m *Merger) Next() bool {
	if len(m.cursors) == 0 || m.err != nil {
		return false
	}
	winner := m.losers[0]
	c := &m.cursors[winner]
	if last := c.prefix; m.Records > 0 {
		if m.err = c.advance(); m.err != nil {
			return false
		}
		if c.prefix != last || goesOn(last) { // or the key is the same, and wins again
			for node := (int(winner) + len(m.cursors)) / 2; node > 0; node /= 2 {
				if rival := m.losers[node]; m.before(&m.cursors[rival], c) {
					m.losers[node], winner, c = winner, rival, &m.cursors[rival]
				}
			}
			m.losers[0] = winner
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
		w.add(m.cursors[m.losers[0]].record)
	}
	if m.err != nil {
		return span{}, m.err
	}
	return w.endRun(), w.flush()
}
