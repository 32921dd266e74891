package shuffle

import (
	"bytes"

	"github.com/howdah/howdah/core/env"
)

// Merger yields the records of several runs in key order, through a tree of losers.
type Merger struct {
	// Key and Value are the present record's. Next overwrites them.
	Key, Value []byte

	cursors []cursor
	losers  []int32 // of the match at each inner node; the winner is at 0
	started bool
	err     error
}

func newMerger(e *env.Env, rate int64, runs []run) (*Merger, error) {
	m := &Merger{cursors: make([]cursor, len(runs)), losers: make([]int32, len(runs))}
	for i, r := range runs {
		m.cursors[i] = cursor{run: r, env: e, rate: rate}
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
	if m.cursors[loser].before(&m.cursors[winner]) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

func (c *cursor) before(other *cursor) bool {
	if c.prefix != other.prefix {
		return c.prefix < other.prefix
	}
	return c.beforeByKey(other)
}

func (c *cursor) beforeByKey(other *cursor) bool {
	return !c.done && goesOn(c.prefix) && bytes.Compare(c.key, other.key) < 0
}

// Next moves to the next record, if there is one. Blocks.
func (m *Merger) Next() bool {
	if len(m.cursors) == 0 || m.err != nil {
		return false
	}
	winner := m.losers[0]
	if m.started {
		if m.err = m.cursors[winner].advance(); m.err != nil {
			return false
		}
		for node := (int(winner) + len(m.cursors)) / 2; node > 0; node /= 2 {
			if rival := m.losers[node]; m.cursors[rival].before(&m.cursors[winner]) {
				m.losers[node], winner = winner, rival
			}
		}
		m.losers[0] = winner
	}
	c := &m.cursors[winner]
	m.Key, m.Value, m.started = c.key, c.value, true
	return !c.done
}

// Err returns the error that ended the records early, if one did.
func (m *Merger) Err() error { return m.err }

func (m *Merger) close() {
	for i := range m.cursors {
		m.cursors[i].close()
	}
}

// mergeTo writes the merge of some runs as one run. Blocks.
func mergeTo(e *env.Env, rate int64, runs []run, w *runWriter) (span, error) {
	m, err := newMerger(e, rate, runs)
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
