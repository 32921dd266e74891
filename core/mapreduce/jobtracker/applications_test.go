package jobtracker

import (
	"errors"
	"testing"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

func TestAReplacedMasterIsFencedAlsoAfterASnapshot(t *testing.T) {
	state := newJobs()
	id := state.submit(consensus.Context{UnixMillis: 1}, &wire.Submission{Spec: &wire.JobSpec{Master: &yarn.Size{Memory: 1}}}).status.Id
	master := func(try uint64) string { return wire.Attempt{Job: id, Container: true, Try: try}.String() }
	direct := func(try uint64, start string, stop ...string) error {
		_, err := state.direct(&wire.Direction{Attempt: master(try), Start: []*wire.ContainerSpec{{Name: start}}, Stop: stop})
		return errors.Join(err, state.restore(state.snapshot()()))
	}
	if err := errors.Join(direct(1, "a"), direct(1, "b"), direct(2, "a", "b"), direct(2, "a", "a")); err != nil {
		t.Fatal(err)
	}
	if err := direct(1, "c"); !errors.Is(err, status.Fenced) {
		t.Errorf("the first master, after the second has called: %v", err)
	}
	_ = state.progress(&wire.Progress{Job: id, Attempts: []*wire.AttemptRecord{{Id: master(2), Failure: "lost"}}})
	if err := direct(2, "d"); !errors.Is(err, status.Fenced) {
		t.Errorf("the second master, once it has been given up: %v", err)
	}
	if j := state.byID[id]; len(j.containers) != 2 || len(j.results) != 2 || j.results[0].Name != "b" {
		t.Errorf("it has %v and %v", j.containers, j.results)
	}
}

func TestTooManySizesAreRefusedWhole(t *testing.T) {
	state := newJobs()
	j := state.submit(consensus.Context{}, &wire.Submission{Spec: &wire.JobSpec{Master: &yarn.Size{Memory: 1}}})
	d := &wire.Direction{Attempt: wire.Attempt{Job: j.status.Id, Container: true}.String()}
	for i := range int64(wire.MaxSizes + 1) {
		d.Start = append(d.Start, &wire.ContainerSpec{Name: string(rune('a' + i)), Size: &yarn.Size{Memory: i + 1}})
	}
	if _, err := state.direct(d); !errors.Is(err, status.TooLarge) || len(j.containers) > 0 {
		t.Errorf("it has %d containers: %v", len(j.containers), err)
	}
}
