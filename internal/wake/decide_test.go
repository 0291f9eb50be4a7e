package wake

import (
	"slices"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/protocol"
)

// anHour looks every second while five messages wait, and returns when it woke
// the agent and what the card says in the end.
func anHour(state conversation.State, way protocol.Wake, failure string) (wakes []time.Duration, shown protocol.Wake) {
	s := situation{mail: []protocol.MessageName{"a", "b", "c", "d", "e"}, limit: 20, way: way}
	for ; s.waited < time.Hour; s.waited += time.Second {
		if s.now = time.Unix(0, 0).Add(s.waited); decide(&state, s) {
			wakes, state.Call.Failure = append(wakes, s.waited), failure
		}
	}
	return wakes, standing(state, s)
}

func TestMailThatIsIgnoredForAnHour(t *testing.T) {
	const second, minute = time.Second, time.Minute
	for name, c := range map[string]struct {
		state   conversation.State
		way     protocol.Wake
		failure string
		wakes   []time.Duration
		shown   protocol.Wake
	}{
		"a command gets no answer": {way: protocol.WakeCommand, wakes: []time.Duration{0, 5 * minute, 10 * minute, 15 * minute}, shown: protocol.WakeUnanswered},
		"a queue is held":          {way: protocol.WakeQueue, wakes: []time.Duration{0}, shown: protocol.WakeUnanswered},
		"the way fails":            {failure: "exit 1", wakes: []time.Duration{0, second, 31 * second, 331 * second}, shown: protocol.WakeUnanswered},
		"a turn that hung":         {way: protocol.WakeCommand, state: conversation.State{Working: true}, wakes: []time.Duration{2 * minute}, shown: protocol.WakeCommand},
		"at the cap":               {state: conversation.State{Streak: 20}, shown: protocol.WakePaused},
	} {
		if wakes, shown := anHour(c.state, c.way, c.failure); !slices.Equal(wakes, c.wakes) || shown != c.shown {
			t.Errorf("%s: woke at %v and shows %s; want %v and %s", name, wakes, shown, c.wakes, c.shown)
		}
	}
}

func TestAnAnswerMakesWayForTheNextWakeUp(t *testing.T) {
	state := conversation.State{Streak: 1, Call: &conversation.Call{For: "a", Attempts: maxAttempts}}
	if !decide(&state, situation{mail: []protocol.MessageName{"b"}, limit: 20}) || state.Streak != 2 || state.Call.For != "b" {
		t.Fatalf("%+v", state)
	}
}
