package hook

import (
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/wake"
	"github.com/fleetfs/fleet/protocol"
)

// The card changes only as a turn starts, blocks and ends. In between, what the
// agent itself says with `fleet status` stands.

func (v *visit) work(state *conversation.State) error {
	if state.Working {
		return nil
	}
	state.Working = true
	return v.setCard(func(card *protocol.Card) {
		if card.Status != protocol.Busy {
			card.Status, card.Task = protocol.Busy, ""
		}
		if card.Wake == "" {
			card.Wake = wake.WayOf(v.Tie.Tool)
		}
	})
}

// block names the tool and not its input, which may hold a secret.
func (v *visit) block(state *conversation.State) error {
	return v.setCard(func(card *protocol.Card) {
		if state.Interrupted == nil {
			state.Interrupted = &conversation.Activity{Status: card.Status, Task: card.Task}
		}
		card.Status, card.Task = protocol.Blocked, "waiting for a person to allow "+line(v.event.Tool)
		card.Asked = card.LastSeen
	})
}

func (v *visit) unblock(state *conversation.State) error {
	before := state.Interrupted
	if state.Interrupted = nil; before == nil {
		return nil
	}
	return v.setCard(func(card *protocol.Card) {
		if card.Status == protocol.Blocked { // else the tool that was allowed was `fleet status`
			card.Status, card.Task, card.Asked = before.Status, before.Task, ""
		}
	})
}

// rest keeps the word of an agent that says that it is blocked, or is busy with
// a job that runs on in the background.
func (v *visit) rest(state *conversation.State) error {
	if v.event.Subagent != "" {
		return nil
	}
	v.warnOfPause(state)
	state.Working, state.Cut = false, v.event.Name != conversation.Stop && v.event.Name != conversation.SessionStart
	if err := v.unblock(state); err != nil {
		return err
	}
	return v.setCard(func(card *protocol.Card) {
		if card.Status == protocol.Busy && (card.Task == "" || len(v.event.Background) == 0) {
			card.Status, card.Task = protocol.Idle, ""
		}
	})
}

func (v *visit) setCard(change func(*protocol.Card)) (err error) {
	v.Card, err = v.Agent.UpdateCard(change)
	return err
}

// checkIn spares the usual call its reads by trusting the card in hand.
func (v *visit) checkIn() error {
	if time.Since(v.Card.LastSeen.Time()).Abs() < time.Minute {
		return nil
	}
	return v.Agent.CheckIn()
}
