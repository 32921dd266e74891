package sim

import (
	"fmt"
	"time"

	"github.com/howdah/howdah/core/env"
)

// EventKind says what an Event is.
type EventKind uint8

// The kinds of event.
const (
	TaskRan   EventKind = iota // a task ran until it blocked or ended; Label is its name
	Delivered                  // a frame arrived; Label is the frame's
	DiskUsed                   // a disk call took effect; Label is the call's name
	Faulted                    // something broke or was mended; Label says what
)

func (k EventKind) String() string { return [...]string{"task", "frame", "disk", "fault"}[k] }

// Event is one step of a run.
type Event struct {
	// Index counts events from 1.
	Index uint64
	Time  time.Duration
	Kind  EventKind
	Node  string
	Label string
	// Detail is a hash of what else was involved, such as a frame's bytes.
	Detail uint64
	// Hash covers this event and all before it.
	Hash uint64
}

func (e Event) String() string {
	return fmt.Sprintf("#%d %v %s %s %s %016x", e.Index, e.Time, e.Node, e.Kind, e.Label, e.Detail)
}

// Events returns how many events there have been.
func (w *World) Events() uint64 { return w.events }

// Hash returns the hash of all events so far. Two runs of one seed have the same.
func (w *World) Hash() uint64 { return w.hash }

func (w *World) record(kind EventKind, node *Node, label string, detail uint64) {
	w.events++
	w.hash = env.Mix(env.Mix(w.hash^uint64(w.now)) ^ detail ^ uint64(node.index)<<32 ^ uint64(len(label))<<8 ^ uint64(kind))
	if w.options.Trace != nil {
		w.options.Trace(Event{w.events, w.now, kind, node.spec.Name, label, detail, w.hash})
	}
}
