package consensus

import (
	"errors"
	"testing"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
)

type silentProbe struct{}

func (silentProbe) Hit(string)       {}
func (silentProbe) Rare(string) bool { return false }

func TestACallTakesEffectOnce(t *testing.T) {
	effects := 0
	n := &Node{env: &env.Env{Probe: silentProbe{}}, sessions: newSessions(&SnapshotHead{}), ops: map[string]applyFunc{
		"add": func(Context, []byte) (rpc.Message, error) {
			effects++
			return &rpc.Empty{}, nil
		},
	}}
	step := func(what, caller string, origin *Origin, want error, wantEffects int) {
		t.Helper()
		n.applied++
		result := n.applyOnce(&Command{Op: "add", Caller: caller, Origin: origin}, Context{})
		if err := status.Restore(result.Code, result.Text); !errors.Is(err, want) || effects != wantEffects {
			t.Fatalf("%s: got %v after %d effects, want %v after %d", what, err, effects, want, wantEffects)
		}
	}
	first, second := &Origin{Client: 1, Call: 1, Lowest: 1}, &Origin{Client: 1, Call: 2, Lowest: 2}
	step("a call", "a", first, nil, 1)
	step("its repeat", "a", first, nil, 1)
	step("the same ids from another principal", "b", first, nil, 2)
	n.sessions = newSessions(n.sessions.freeze())
	step("its repeat after a snapshot", "a", first, nil, 2)
	step("the next call", "a", second, nil, 3)
	step("the first, arriving late", "a", first, status.SessionExpired, 3)
	n.sessions.expire(n.applied)
	step("a repeat after the session has expired", "a", second, status.SessionExpired, 3)
	step("a call begun since", "a", &Origin{Client: 1, Call: 3, Lowest: 3, Since: n.applied}, nil, 4)
	step("a master of term 5", "m", &Origin{Client: 2, Call: 1, Since: n.applied, Fence: 5}, nil, 5)
	step("a master of term 4", "m", &Origin{Client: 3, Call: 1, Since: n.applied, Fence: 4}, status.Fenced, 5)
}
