package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/protocol"
)

// A Review is what saving a draft would do, beside its Definition.
type Review struct {
	Digest  string `json:"digest"`
	Machine string `json:"machine"`
	// Replaces is the Definition that the agent has now, if it has one.
	Replaces      string                  `json:"replaces,omitempty"`
	Prerequisites []standing.Prerequisite `json:"prerequisites"`
}

// planOf returns what a draft would save, and a digest of all that.
func planOf(l *ledger.Ledger, d *draft.Draft) (plan standing.Plan, digest string, err error) {
	if d.Rival != nil {
		return plan, "", draft.ErrCollision
	}
	if err := d.Definition.Check(); err != nil {
		return plan, "", fmt.Errorf("the draft is not complete: %w", err)
	}
	machine, err := lead.Machine(l, d.On)
	plan = standing.Plan{Def: d.Definition, Host: machine.Device, Machine: machine.Name}
	if agent := standing.Named(l, d.Edits); agent != nil && d.Edits == d.Definition.Name {
		if d.On != "" && plan.Host != agent.Host && err == nil {
			err = fmt.Errorf("%s and its memory stay on %s: for another machine, give the copy another --name", agent.Name, agent.Machine)
		}
		plan.Host, plan.Machine, plan.Replaces = agent.Host, agent.Machine, d.Base
	}
	whole := strings.Join([]string{l.Fleet.Topic(), d.ID, fmt.Sprint(d.Version), plan.Host, plan.Def.JSON()}, "\x00")
	return plan, protocol.Hash([]byte(whole)), err
}

// awaitModels waits for this machine's models, if a draft needs one: a machine that takes
// no work has not looked for its tools. If it fails, the model shows as missing.
func (s *Session) awaitModels(ctx context.Context, l *ledger.Ledger, id string, mayStartNode bool) {
	d, err := s.AgentDraft(id)
	if err != nil || d.Definition.Model == "" {
		return
	}
	plan, _, err := planOf(l, &d)
	if self, _ := l.Self(); err != nil || plan.Host != self.Device {
		return
	} else if !mayStartNode && nodeIsDown() {
		s.notify("this machine's node is not running, so its models are as it last found them: `fleet up` looks again, and so does a save")
	} else if _, err := askNode(ctx, s, control.Survey, l.Fleet.Topic(), nil); err != nil {
		s.notify("cannot tell which models this machine has: %v", err)
	}
}

func (s *Session) reviewDraft(ctx context.Context, id string) (d draft.Draft, review *Review, err error) {
	l, err := s.layerToEdit(ctx, true)
	if err != nil {
		return d, nil, err
	}
	s.awaitModels(ctx, l, id, false)
	d, err = s.changeDraft(id, func(d *draft.Draft) error {
		plan, digest, err := planOf(l, d)
		if err == nil {
			err = errors.Join(l.Refresh(), plan.Check(l))
		}
		if err != nil {
			return fmt.Errorf("draft %s: %w", id, err)
		}
		review = &Review{Digest: digest, Machine: plan.Machine, Prerequisites: standing.Prerequisites(l, plan.Def, plan.Host, plan.Machine)}
		d.Reviewed = digest
		if plan.Replaces != "" {
			review.Replaces = standing.Named(l, plan.Def.Name).Definition
		}
		return nil
	})
	return d, review, err
}

func (s *Session) saveDraft(ctx context.Context, id, reviewed string) (d draft.Draft, saved *StandingAgent, err error) {
	l, err := s.layerToEdit(ctx, true)
	if err != nil {
		return d, nil, err
	}
	s.awaitModels(ctx, l, id, true)
	d, err = s.changeDraft(id, func(d *draft.Draft) error {
		plan, digest, err := planOf(l, d)
		if err != nil {
			return err
		}
		if digest == d.Reviewed && digest != reviewed {
			return fmt.Errorf("that is not the digest of the draft's latest review, so nothing was saved: copy it from `fleet author %s --review`", id)
		}
		if digest != d.Reviewed {
			return fmt.Errorf("the draft has changed since that review, so nothing was saved: review it again, with /review or `fleet author %s --review`", id)
		}
		agent, err := standing.Save(l, plan, protocol.DerivedID(digest))
		if err != nil {
			return err
		}
		d.Closed, d.Edits, d.Base, saved = true, agent.Name, agent.RevisionID, new(standingRow(l, agent, nil))
		return nil
	})
	if err == nil {
		s.wakeHost(ctx, l, saved.Name)
	}
	return d, saved, err
}
