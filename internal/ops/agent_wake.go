package ops

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/wake"
	"github.com/fleetfs/fleet/protocol"
)

// WakeInput changes how an agent on this machine is woken. Its zero value
// changes nothing.
type WakeInput struct {
	Command string
	// Off removes the command.
	Off bool
	// Resume lifts a pause, and gives up on a wake-up that went unanswered.
	Resume bool
}

// Waking is how an agent is woken, and how that is going.
type Waking struct {
	Name    string        `json:"name"`
	Wake    protocol.Wake `json:"wake"`
	Command string        `json:"command,omitempty"`
	InARow  int           `json:"in_a_row"`
	Limit   int           `json:"limit"`
	// Failure is why the last attempt failed.
	Failure string `json:"failure,omitempty"`
}

// Wake shows or changes how an agent is woken. Only a person may change it: the
// command runs outside any sandbox, and the cap is there to bind agents.
func (s *Session) Wake(ctx context.Context, in WakeInput) (Waking, error) {
	if err := s.outsideAgent("change how an agent is woken"); err != nil && in != (WakeInput{}) {
		return Waking{}, err
	}
	agent, err := s.localAgent()
	if err == nil && in != (WakeInput{}) {
		err = changeWake(ctx, agent, in)
	}
	if err != nil {
		return Waking{}, err
	}
	card, err := s.fleet.Card(agent.Name())
	state := conversation.StateOf(agent).Read()
	waking := Waking{
		Name: card.Name, Wake: wakeOf(card, s.fleet.Listening(home.Machine())[card.Name]), InARow: state.Streak, Limit: wake.Limit(),
	}
	if command, _ := wake.CommandOf(agent); !s.insideAgent() { // it may hold a token
		waking.Command = command.Line
	}
	if state.Call != nil {
		waking.Failure = state.Call.Failure
	}
	return waking, err
}

// ServeWake runs an agent's wake command whenever that is due.
func (s *Session) ServeWake(ctx context.Context) error {
	agent, err := s.localAgent()
	if err != nil {
		return err
	}
	if _, set := wake.CommandOf(agent); !set {
		return fmt.Errorf("%s has no wake command: give one with --command", agent.Name())
	}
	wake.Serve(ctx, agent)
	return nil
}

// localAgent does not check the agent in, as it is a person who acts.
func (s *Session) localAgent() (*fleetfs.Agent, error) {
	fleet, err := s.Fleet()
	if err != nil {
		return nil, err
	}
	if s.agentName() == "" {
		return nil, errors.New("name the agent with --as NAME")
	}
	card, err := fleet.Card(s.agentName())
	if err != nil {
		return nil, err
	}
	if card.Machine != home.Machine() {
		return nil, fmt.Errorf("%s runs on %s: run this there", card.Name, card.Machine)
	}
	return fleet.Agent(card.Name)
}

func changeWake(ctx context.Context, agent *fleetfs.Agent, in WakeInput) error {
	if err := protocol.CheckText("command", in.Command, protocol.MaxHeader); err != nil {
		return err
	}
	if in.Off || in.Command != "" {
		if err := wake.SetCommand(agent, in.Command); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return wake.Restart(ctx, agent)
}

// wakeOf returns what is known: a card's word holds only while something is
// listening, or while a turn is running, at whose end something will.
func wakeOf(card protocol.Card, listening bool) protocol.Wake {
	working := (card.Status == protocol.Busy || card.Status == protocol.Blocked) && time.Since(card.LastSeen.Time()) < fleetfs.Silence
	switch {
	case card.Wake == protocol.WakeNode && card.Status != protocol.Offline:
		return card.Wake
	case card.Wake != "" && (listening || working && card.Wake != protocol.WakeCommand):
		return card.Wake
	case listening:
		return protocol.WakeWatch
	}
	return protocol.WakeNone
}
