package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
)

// NoteInput is an entry of a standing agent's memory, or some words of one.
type NoteInput struct {
	Text string `json:"text"`
}

// StoreNote is for a standing agent.
func (s *Session) StoreNote(in NoteInput) (changes []memory.Change, err error) {
	err = s.withNotes(func(store memory.Store) (err error) {
		changes, err = store.Remember("", in.Text)
		return err
	})
	return changes, err
}

// ForgetNote is for a standing agent.
func (s *Session) ForgetNote(in NoteInput) (changes []memory.Change, err error) {
	err = s.withNotes(func(store memory.Store) (err error) {
		changes, err = store.Forget(in.Text)
		return err
	})
	return changes, err
}

// RecallNotes returns all of a standing agent's memory.
func (s *Session) RecallNotes() (file memory.File, err error) {
	err = s.withNotes(func(store memory.Store) error {
		file = store.Read("")
		return nil
	})
	return file, err
}

func (s *Session) grant() (*standing.Grant, error) {
	if s.Supervised == nil || s.Supervised.Grant == nil {
		return nil, errors.New("only a standing agent can do this")
	}
	_, err := s.Ledger()
	return s.Supervised.Grant, err
}

func (s *Session) withNotes(use func(memory.Store) error) error {
	grant, err := s.grant()
	if err != nil {
		return err
	}
	return standing.WithMemory(s.ledger, grant.Name, grant.Agent, func(store memory.Store) (err error) {
		if store.Settings, err = home.Load(); err != nil {
			return err
		}
		if err := s.Supervised.Keeper(&store); err != nil {
			return err
		}
		return use(store)
	})
}

// ApprovedRunInput is a command that a standing agent wants a person to approve.
type ApprovedRunInput struct {
	Command string      `json:"command"`
	Class   state.Class `json:"class"`
	Reason  string      `json:"reason"`
	Secrets []string    `json:"secrets,omitempty"`
}

// ApprovedRun is GatedRun for a standing agent, which waits for the outcome. A
// command that no one has approved by the end of the wait is taken back.
func (s *Session) ApprovedRun(ctx context.Context, in ApprovedRunInput) (state.Execution, error) {
	grant, err := s.grant()
	if err != nil {
		return state.Execution{}, err
	}
	for _, name := range in.Secrets {
		if !slices.Contains(grant.Def.Credentials, name) {
			return state.Execution{}, fmt.Errorf("%.70q is not among your credentials, which are %v", name, grant.Def.Credentials)
		}
	}
	l := s.ledger
	self, err := l.Self()
	settings, loadErr := home.Load()
	if err = errors.Join(err, loadErr); err != nil {
		return state.Execution{}, err
	}
	gate, err := lead.AskToRun(l, state.Command{
		Line: in.Command, Dir: "~", Host: self.Device, Machine: self.Name, Class: in.Class,
		Reason: grant.Name + ": " + in.Reason, Secrets: in.Secrets, Asker: grant.Name,
	})
	if err != nil {
		return state.Execution{}, err
	}
	// Any longer, and the runner would take the silence for a stall.
	ctx, cancel := context.WithTimeout(ctx, max(settings.Duration(home.AgentStall)*9/10, time.Second))
	defer cancel()
	err = l.Until(ctx, func() (bool, error) {
		gate = state.GateOf(l.About(state.GatePrefix + gate.ID))
		return gate.Ended(), nil
	})
	if ctx.Err() != nil && gate.State == state.GateWaiting {
		gate.Execution = state.Execution{State: state.GateDenied, Detail: "no answer came in time"}
		err = standing.Retract(l, gate.ID, gate.Detail)
	} else if ctx.Err() != nil {
		err = nil
	}
	return gate.Execution, err
}
