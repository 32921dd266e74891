package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/sim"
)

// Events writes a run's events as JSON lines. A write that fails shows in Close.
type Events struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
}

// NewEvents returns a writer of events.
func NewEvents(w io.Writer) *Events {
	buffer := bufio.NewWriter(w)
	return &Events{buffer, json.NewEncoder(buffer)}
}

type eventLine struct {
	Index  uint64 `json:"index"`
	Nanos  int64  `json:"nanos"`
	Kind   string `json:"kind"`
	Node   string `json:"node"`
	Label  string `json:"label"`
	Detail string `json:"detail"`
	Hash   string `json:"hash"`
}

// Add writes one event.
func (e *Events) Add(event sim.Event) {
	_ = e.encoder.Encode(eventLine{ // the buffer keeps the error
		event.Index, int64(event.Time), event.Kind.String(), event.Node, event.Label, fmt.Sprintf("%016x", event.Detail), fmt.Sprintf("%016x", event.Hash),
	})
}

// Close writes what is buffered.
func (e *Events) Close() error { return e.buffer.Flush() }

// Perfetto writes a run in the Trace Event Format, with a process for each node. A write that fails shows in Close.
type Perfetto struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
	nodes   map[string]int
	written int
}

// logThread is the thread that shows a node's log. Each kind of event has one below it.
const logThread = int(sim.Faulted) + 2

type traceEvent struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitempty"`
	Phase    string            `json:"ph"`
	Micros   float64           `json:"ts"`
	Process  int               `json:"pid"`
	Thread   int               `json:"tid"`
	ID       int               `json:"id,omitempty"`
	Args     map[string]string `json:"args,omitempty"`
}

// NewPerfetto returns a writer of a trace.
func NewPerfetto(w io.Writer) *Perfetto {
	buffer := bufio.NewWriter(w)
	return &Perfetto{buffer: buffer, encoder: json.NewEncoder(buffer), nodes: map[string]int{}}
}

func (p *Perfetto) write(node string, at time.Duration, event traceEvent) {
	if p.nodes[node] == 0 {
		p.nodes[node] = len(p.nodes) + 1
		p.write(node, 0, traceEvent{Name: "process_name", Phase: "M", Args: map[string]string{"name": node}})
		for thread := 1; thread <= logThread; thread++ {
			name := "log"
			if thread < logThread {
				name = sim.EventKind(thread - 1).String()
			}
			p.write(node, 0, traceEvent{Name: "thread_name", Phase: "M", Thread: thread, Args: map[string]string{"name": name}})
		}
	}
	separator := byte(',')
	if p.written++; p.written == 1 {
		separator = '['
	}
	event.Process, event.Micros = p.nodes[node], float64(at)/float64(time.Microsecond)
	_ = p.buffer.WriteByte(separator) // the buffer keeps the errors
	_ = p.encoder.Encode(event)
}

// Add writes one event.
func (p *Perfetto) Add(e sim.Event) {
	p.write(e.Node, e.Time, traceEvent{Name: e.Label, Phase: "i", Thread: int(e.Kind) + 1, Args: map[string]string{"event": fmt.Sprint(e.Index)}})
}

// Close adds the logs, the faults, the reigns and the attempts, and ends the trace.
func (p *Perfetto) Close(t scenarios.Timeline, log *Log) error {
	for _, line := range log.Lines {
		p.write(line.Node(), line.Time, traceEvent{Name: line.Message, Phase: "i", Thread: logThread, Args: map[string]string{"text": line.Text()}})
	}
	span := func(category, name string, s scenarios.Span) {
		event := traceEvent{Name: name, Category: category, Phase: "b", ID: p.written + 1, Args: map[string]string{"what": s.What}}
		p.write(s.Node, t.Origin+s.From, event)
		event.Phase, event.Args = "e", nil
		p.write(s.Node, t.Origin+s.To, event)
	}
	for _, s := range t.Faults {
		span("fault", s.What, s)
	}
	for _, s := range t.Leaders {
		span("leader", "leads "+s.What, s)
	}
	for _, a := range log.attempts(t) {
		span("attempt", "attempt "+a.End, a.Span)
	}
	_, _ = p.buffer.WriteString("]\n") // the buffer keeps the error
	return p.buffer.Flush()
}
