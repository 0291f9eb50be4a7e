package hook

import (
	"errors"
	"io"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/internal/wake"
	"github.com/fleetfs/fleet/protocol"
)

// A visit is one event, as it bears on one of the conversation's names.
type visit struct {
	conversation.Member
	event             event
	toModel, toPerson io.Writer
	// several means that the conversation has other names, so each command that
	// it is told to run must say which is meant.
	several bool
	prompts *prompts.Set
}

func (v *visit) handle(c conversation.Conversation) error {
	switch {
	case v.Moved():
		return v.letGo()
	case v.SignedOff():
		return nil
	case v.event.Name == conversation.SessionEnd && v.event.Reason == "clear":
		return v.Loosen()
	case v.event.Name == conversation.SessionEnd:
		return v.End()
	}
	if v.event.Subagent == "" {
		if err := v.Attend(c); err != nil {
			return err
		}
	}
	switch v.event.Name {
	case conversation.SessionStart:
		return v.start()
	case conversation.UserPromptSubmit:
		v.concede()
		return v.update(v.prompt)
	case conversation.PostToolUse, conversation.PostToolUseFailure:
		return v.afterTool()
	case conversation.PermissionRequest:
		return v.update(v.block)
	case conversation.Stop, conversation.StopFailure, conversation.Interrupt:
		return v.update(v.rest)
	default:
		return nil
	}
}

func (v *visit) state() conversation.State { return conversation.StateOf(v.Agent).Read() }

func (v *visit) update(change func(*conversation.State) error) error {
	return conversation.StateOf(v.Agent).Update(change)
}

// start lists the unread mail without announcing it. No turn need follow, and
// mail that is announced wakes no one.
func (v *visit) start() error {
	v.introduce()
	if v.event.Source == "compact" {
		return nil
	}
	return v.update(func(state *conversation.State) error {
		state.Call = nil // it went to a process that has since ended
		return v.rest(state)
	})
}

func (v *visit) prompt(state *conversation.State) error {
	if v.event.Subagent != "" {
		return nil
	}
	// A wake command words its own prompt, but is outstanding when that arrives.
	if v.event.fromPerson() && (v.Card.Wake != protocol.WakeCommand || state.Call == nil || state.Call.Failure != "") {
		state.Streak = 0
	}
	if state.Cut {
		state.Cut = false
		v.remind(state.Announced)
	}
	state.Working = false // an interrupted turn ends with no event
	return v.step(state)
}

// afterTool runs hundreds of times an hour, and takes no lock unless there is
// something to write.
func (v *visit) afterTool() error {
	v.warnOfClaims()
	state := v.state()
	switch {
	case v.event.Subagent != "": // the mail is for the conversation, not its helper
		if state.Interrupted == nil {
			return nil
		}
		return v.update(v.unblock)
	case state.Working && state.Interrupted == nil && len(state.News(v.Agent)) == 0:
		return v.checkIn()
	}
	return v.update(v.step)
}

// step notes that the agent is at work, and gives it any new mail.
func (v *visit) step(state *conversation.State) error {
	// A card that cannot be written must not hold back the mail.
	if err := errors.Join(v.unblock(state), v.work(state)); err != nil {
		view.Printf(v.toPerson, "fleet: %s\n", view.Line(err.Error()))
	}
	if !state.Greeted {
		state.Greeted = true
		v.tell("hook.greeting", nil) // or it keeps a watch too, and is woken twice
	}
	if news := state.News(v.Agent); len(news) > 0 {
		state.Announce(v.Agent, news)
		v.deliver(news)
	}
	return nil
}

func (v *visit) letGo() error {
	if name := v.event.Name; name != conversation.SessionStart && name != conversation.UserPromptSubmit && name != conversation.PostToolUse || v.event.Subagent != "" {
		return nil // wait for an event that can tell the model
	}
	v.tell("hook.moved", prompts.Values{"machine": line(v.Card.Machine)})
	return v.Untie()
}

func (v *visit) warnOfPause(state *conversation.State) {
	if v.event.Name == conversation.Stop && state.Streak > 0 && state.Streak >= wake.Limit() {
		view.Printf(v.toPerson, "fleet: mail has woken %s %d times in a row, and will not again until you write here (see `fleet config get wake.limit`).\n",
			v.Tie.Name, state.Streak)
	}
}
