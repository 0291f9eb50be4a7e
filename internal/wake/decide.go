package wake

import (
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/protocol"
)

const (
	// maxAttempts bounds the tries at one wake-up.
	maxAttempts = 4
	// answerWithin is how long a wake-up that went out is given to work.
	answerWithin = 5 * time.Minute
	// turnPatience is how long mail waits for a working agent's own hooks to
	// bring it. Claude Code runs no hook when a person interrupts a turn, so
	// "working" can be out of date.
	turnPatience = 2 * time.Minute
)

// A situation is all that the decision to wake an agent rests on.
type situation struct {
	now time.Time
	// mail is what the agent does not know of and is worth waking it for.
	mail []protocol.MessageName
	// waited is how long there has been such mail.
	waited time.Duration
	limit  int
	way    protocol.Wake
}

// decide reports whether to wake the agent now, and records that in state.
func decide(state *conversation.State, s situation) (wake bool) {
	if state.Call != nil && !slices.Contains(s.mail, state.Call.For) {
		state.Call = nil
	}
	switch call := state.Call; {
	case len(s.mail) == 0:
		return false
	case call == nil:
		if state.Streak >= s.limit || state.Working && s.waited < turnPatience {
			return false
		}
		state.Streak++
		state.Call = &conversation.Call{For: s.mail[0], Attempts: 1, Last: s.now}
		return true
	case isLast(call, s.way), state.Working && call.Failure == "", s.now.Sub(call.Last).Abs() < retryAfter(call):
		return false
	default:
		state.Call = &conversation.Call{For: call.For, Attempts: call.Attempts + 1, Last: s.now}
		return true
	}
}

// isLast reports whether no further attempt will be made. A tool keeps a wake-up
// that it has accepted, so another would only queue behind it.
func isLast(call *conversation.Call, way protocol.Wake) bool {
	return call.Attempts >= maxAttempts || call.Failure == "" && way != protocol.WakeCommand
}

func retryAfter(call *conversation.Call) time.Duration {
	switch {
	case call.Failure != "" && call.Attempts == 1:
		return time.Second
	case call.Failure != "" && call.Attempts == 2:
		return 30 * time.Second
	}
	return answerWithin
}

// standing returns what the card should say: the way, or why it is not in use.
func standing(state conversation.State, s situation) protocol.Wake {
	switch call := state.Call; {
	case call == nil && state.Streak >= s.limit:
		return protocol.WakePaused
	case call != nil && isLast(call, s.way) && (call.Failure != "" || s.now.Sub(call.Last) >= answerWithin):
		return protocol.WakeUnanswered
	}
	return s.way
}
