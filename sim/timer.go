package sim

import "time"

// timer is a call at a future instant. Timers of one instant fire in the order they were added.
type timer struct {
	at    time.Duration
	order uint64
	slot  int // position in the heap plus one, or 0
	fire  func()
	once  bool // nothing else refers to it, so it can be used again when it has fired
}

func (t *timer) before(u *timer) bool { return t.at < u.at || t.at == u.at && t.order < u.order }

// timerHeap is a binary heap. Most timers are timeouts that are removed unfired, so each knows its place.
type timerHeap struct {
	timers []*timer
	added  uint64
	spare  []*timer
}

func (h *timerHeap) first() *timer {
	if len(h.timers) == 0 {
		return nil
	}
	return h.timers[0]
}

// addOnce adds a call that cannot be taken back.
func (h *timerHeap) addOnce(fire func(), at time.Duration) {
	if len(h.spare) == 0 {
		h.spare = append(h.spare, &timer{once: true})
	}
	t := h.spare[len(h.spare)-1]
	h.spare, t.fire = h.spare[:len(h.spare)-1], fire
	h.add(t, at)
}

// pop takes out the first timer, and returns its call.
func (h *timerHeap) pop() (fire func()) {
	t := h.timers[0]
	h.remove(t)
	if fire = t.fire; t.once {
		t.fire, h.spare = nil, append(h.spare, t)
	}
	return fire
}

func (h *timerHeap) add(t *timer, at time.Duration) {
	h.added++
	t.at, t.order = at, h.added
	h.timers = append(h.timers, t)
	h.settle(t, len(h.timers)-1)
}

// remove takes t out, if it is in.
func (h *timerHeap) remove(t *timer) {
	if t.slot == 0 {
		return
	}
	hole, end := t.slot-1, len(h.timers)-1
	last := h.timers[end]
	h.timers[end], h.timers, t.slot = nil, h.timers[:end], 0
	if last != t {
		h.settle(last, hole)
	}
}

// settle moves the hole up or down until t belongs in it.
func (h *timerHeap) settle(t *timer, hole int) {
	for hole > 0 && t.before(h.timers[(hole-1)/2]) {
		h.put(h.timers[(hole-1)/2], hole)
		hole = (hole - 1) / 2
	}
	for child := 2*hole + 1; child < len(h.timers); child = 2*hole + 1 {
		if child+1 < len(h.timers) && h.timers[child+1].before(h.timers[child]) {
			child++
		}
		if !h.timers[child].before(t) {
			break
		}
		h.put(h.timers[child], hole)
		hole = child
	}
	h.put(t, hole)
}

func (h *timerHeap) put(t *timer, i int) { h.timers[i], t.slot = t, i+1 }
