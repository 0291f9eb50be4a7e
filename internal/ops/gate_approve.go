package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// GateToApprove returns a command that waits, for a person to read before they sign.
func (s *Session) GateToApprove(id string) (Gate, error) {
	if err := s.inPerson("approve a command"); err != nil {
		return Gate{}, err
	}
	gates, err := s.Gates()
	if err != nil {
		return Gate{}, err
	}
	gate, err := byPrefix("need", id, gates, func(g Gate) string { return g.ID })
	if err != nil {
		return gate, s.explainOtherNeed(id, err)
	} else if gate.State != state.GateWaiting && gate.State != state.GateApproved {
		err = fmt.Errorf("that command no longer waits: its state is %s", gate.State)
	}
	return gate, err
}

// ApproveInput approves the command that was shown.
type ApproveInput struct {
	KeyedRef
	Digest     string
	Passphrase string
	For        time.Duration
}

// Approve signs one command with the approval key. It returns once the command's
// machine has acted on that, if it can be reached.
func (s *Session) Approve(ctx context.Context, in ApproveInput) (Gate, error) {
	gate, err := s.GateToApprove(in.ID)
	if err != nil {
		return Gate{}, err
	}
	if gate.Digest != in.Digest {
		return Gate{}, errors.New("the command is not the one that was shown: look at it again")
	}
	l := s.ledger
	for _, name := range slices.Concat(gate.Secrets, gate.SecretFiles) {
		if lead.Sealed(l, name, gate.Host) == "" {
			return Gate{}, fmt.Errorf("it needs a secret that %s lacks: first run `fleet secret set %s --on %[1]s`", gate.Machine, name)
		}
	}
	approval := state.Approval{Expires: protocol.At(time.Now().Add(cmp.Or(in.For, DefaultApprovalTime)))}
	answer, err := keyring.Ask(keyring.Request{Sign: &keyring.Signing{
		Statement: gate.Statement(l.Fleet.Topic(), approval.Expires), Passphrase: in.Passphrase,
	}})
	if err != nil {
		return Gate{}, err
	}
	approval.Signature = answer.Result
	record := ledger.Draft{Subject: state.GatePrefix + gate.ID, By: state.Person, Payload: approval, ID: ledger.KeyID(state.Person, in.Key)}
	if _, err := l.Write(record); err != nil {
		return Gate{}, err
	}
	gate = s.awaitGate(ctx, gate, func(g Gate) bool { return g.State != state.GateApproved })
	if gate.State == state.GateWaiting || gate.State == state.GateRefused {
		return gate, fmt.Errorf("%s did not run it: %s", gate.Machine, gate.Detail)
	}
	return gate, nil
}

func (s *Session) awaitGate(ctx context.Context, gate Gate, settled func(Gate) bool) Gate {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	gate, _ = s.followGate(ctx, gate, func(g Gate) bool { return settled(g) || !tasks.Online()[g.Host] })
	if !settled(gate) {
		s.notify(waitsForMachine, gate.Machine)
	}
	return gate
}

func (s *Session) followGate(ctx context.Context, gate Gate, enough func(Gate) bool) (Gate, error) {
	l := s.ledger
	err := l.Until(ctx, func() (bool, error) {
		gate = findGate(l, gate.ID)
		return enough(gate), nil
	})
	return gate, err
}

// AwaitOutcome returns a command that was approved, once it has ended or waits again.
func (s *Session) AwaitOutcome(ctx context.Context, gate Gate) (Gate, error) {
	return s.followGate(ctx, gate, func(g Gate) bool { return g.Ended() || g.State == state.GateWaiting })
}

// DenyInput turns down a command, a request for a secret, or an operator's proposal.
type DenyInput struct {
	KeyedRef
	Reason string `json:"reason,omitempty"`
}

// Deny needs no key, and stops a command that is running. The lead is told, with the reason.
func (s *Session) Deny(ctx context.Context, in DenyInput) (Need, error) {
	l, err := s.ledgerInPerson("deny a request")
	if err = cmp.Or(err, protocol.CheckText("reason", in.Reason, protocol.MaxLine)); err != nil {
		return Need{}, err
	}
	b := lead.Read(l)
	needs := slices.DeleteFunc(needsOf(b.Waits()), func(n Need) bool { return n.Kind != lead.Secret && n.Kind != lead.Confirmation })
	for _, gate := range b.Gates {
		needs = append(needs, Need{state.Need{ID: gate.ID, Kind: lead.Approval, Text: lead.DescribeGate(gate), Since: gate.Created}, state.Lead, gate.Machine})
	}
	need, err := byPrefix("need", in.ID, needs, func(n Need) string { return n.ID })
	switch {
	case err != nil:
		return need, s.explainOtherNeed(in.ID, err)
	case need.Kind == lead.Confirmation:
		return need, consent(l, need.ID, state.Consent{Reason: in.Reason}, in.Key)
	case need.Kind == lead.Secret:
		_, err = s.RemoveSecret(SecretInput{Name: need.ID, Reason: in.Reason, Key: in.Key})
		return need, err
	}
	gate := findGate(l, need.ID)
	if !gate.State.Final() {
		record := ledger.Draft{Subject: state.GatePrefix + gate.ID, By: state.Person, Payload: state.Denial{Reason: in.Reason}}
		if _, err := l.Write(record); err != nil {
			return need, err
		}
		gate = s.awaitGate(ctx, gate, func(g Gate) bool { return g.Ended() })
	}
	if gate.State == state.GateStopped {
		s.notify("it had started, and has been stopped: it may have done part of its work")
	} else if gate.State != state.GateDenied && gate.State != state.GateRefused && gate.State != state.GateRunning {
		return need, fmt.Errorf("it is too late to deny that command: its state is %s", gate.State)
	}
	return need, nil
}
