package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/leaks"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/revise"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// Where a prompt, an instruction or a skill is from.
const (
	FromDefault = "default"
	FromOwner   = "owner"
	FromFleet   = "fleet"
)

// MaxGuidance bounds a prompt or a person's instructions, in bytes.
const MaxGuidance = 192 << 10

func scopeOf(l *ledger.Ledger) string {
	if l.Private() {
		return FromOwner
	}
	return FromFleet
}

func ownLedger() (*ledger.Ledger, error) {
	dir, err := home.Dir()
	if err != nil {
		return nil, err
	}
	return ledger.OpenOwn(dir)
}

// layers returns the owner's ledger and then, if a fleet is chosen, the fleet's.
func (s *Session) layers(needFleet bool) ([]*ledger.Ledger, error) {
	l, err := s.Ledger()
	if errors.Is(err, errNoFleetChosen) && !needFleet {
		l, err = ownLedger()
	}
	if err != nil {
		return nil, err
	}
	return l.Layers()
}

// noteIfNoFleet says so when a verb had several fleets to choose from, and showed none.
func (s *Session) noteIfNoFleet() {
	if err := s.whichFleet(); err != nil {
		s.notify("this is only what holds in all your fleets, as %v", err)
	}
}

// whichFleet is an error if there are fleets, and none is chosen.
func (s *Session) whichFleet() error {
	if _, err := s.Fleet(); errors.Is(err, errNoFleetChosen) && len(Topics()) > 0 {
		return err
	}
	return nil
}

// layerToEdit returns the fleet's ledger or the owner's, if the caller may write to it.
func (s *Session) layerToEdit(ctx context.Context, thisFleet bool) (l *ledger.Ledger, err error) {
	if !s.isPerson() {
		return nil, errPersonOnly("change what agents are told")
	}
	open := func() {
		if !thisFleet {
			l, err = ownLedger()
		} else if l, err = s.Ledger(); err == nil {
			err = tasks.CheckPrivate(l)
		}
	}
	open()
	if err != nil {
		return nil, err
	}
	if _, keyless := l.Self(); keyless != nil {
		if err = s.enrol(ctx); err == nil {
			s.ledger = nil
			open()
		}
	}
	return l, err
}

// An Edited says what saving a prompt or instructions did.
type Edited struct {
	ID       string            `json:"id"`
	Scope    string            `json:"scope"`
	Changed  bool              `json:"changed"`
	Reset    bool              `json:"reset"`
	DryRun   bool              `json:"dry_run"`
	Diff     string            `json:"diff"`
	Warnings []prompts.Warning `json:"warnings"`
}

// A Draft is the text from which a person starts an edit.
type Draft struct {
	Text string `json:"text"`
	// Seen goes back with the edit, so that what has changed meanwhile is not lost.
	Seen string `json:"seen"`
}

func tidyText(what, text string) (string, error) {
	text = strings.TrimSpace(protocol.Text([]byte(text)))
	return text, protocol.CheckText(what, text, MaxGuidance)
}

// secretIn names a secret that a text holds, or returns "".
func secretIn(text string) string {
	settings, _ := home.Load() // a broken file leaves the defaults
	return leaks.Find(text, leaks.OnThisMachine(settings))
}

// revise signs a revision that takes the text in force from before to after.
func (s *Session) revise(l *ledger.Ledger, edited Edited, before, after string, dryRun bool, revision ledger.Revision) (_ Edited, err error) {
	edited.Scope = scopeOf(l)
	edited.Reset = revision.Text == ""
	edited.DryRun = dryRun
	edited.Diff = revise.Diff("before", "after", before, after)
	edited.Changed = l.Versions(revision.Subject).Differ(revision.Text, revision.Default)
	if dryRun {
		return edited, nil
	}
	if edited.Changed, err = l.Revise(revision); err != nil {
		return edited, fmt.Errorf("nothing was saved: %w", err)
	}
	if l.Versions(revision.Subject).Rivals() != nil {
		s.notify("%s was also changed while you edited it; yours is in force, and the other is kept until you next save", edited.ID)
	}
	return edited, nil
}
