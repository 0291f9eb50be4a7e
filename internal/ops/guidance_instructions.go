package ops

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
)

// Instructions are a person's standing words to every agent.
type Instructions struct {
	Scope string `json:"scope"`
	Draft
	// Rivals were saved on another machine at the same time, and are not in force.
	Rivals []string `json:"rivals,omitempty"`
}

func instructionsIn(l *ledger.Ledger) Instructions {
	versions := l.Versions(state.InstructionsSubject)
	return Instructions{scopeOf(l), Draft{versions.Text(), versions.Seen()}, versions.Rivals()}
}

// Instructions returns the general instructions and then the fleet's, or only the fleet's.
func (s *Session) Instructions(thisFleet bool) (all []Instructions, err error) {
	layers, err := s.layers(thisFleet)
	if err == nil {
		s.noteIfNoFleet()
	}
	for _, l := range layers {
		if each := instructionsIn(l); (each.Text != "" || each.Rivals != nil) && (!thisFleet || !l.Private()) {
			all = append(all, each)
		}
	}
	return orEmpty(all), err
}

// DraftInstructions starts an edit. It appends any rivals, for the person to keep or delete.
func (s *Session) DraftInstructions(ctx context.Context, thisFleet bool) (Draft, error) {
	l, err := s.layerToEdit(ctx, thisFleet)
	if err != nil {
		return Draft{}, err
	}
	current := instructionsIn(l)
	current.Text = strings.Join(append([]string{current.Text}, current.Rivals...), "\n\n")
	return current.Draft, nil
}

// SetInstructionsInput replaces instructions. An empty text removes them.
type SetInstructionsInput struct {
	Draft
	ThisFleet, DryRun bool
	Key               string
}

// SetInstructions is for a person.
func (s *Session) SetInstructions(ctx context.Context, in SetInstructionsInput) (Edited, error) {
	l, err := s.layerToEdit(ctx, in.ThisFleet)
	text, textErr := tidyText("text", in.Text)
	if err = cmp.Or(err, textErr); err != nil {
		return Edited{}, err
	}
	if secret := secretIn(text); secret != "" {
		return Edited{}, fmt.Errorf("nothing was saved: the text holds %s, and every agent is sent it; a secret goes in `fleet secret set`", secret)
	}
	edited := Edited{ID: state.InstructionsSubject, Warnings: prompts.CheckInstructions(text)}
	return s.revise(l, edited, instructionsIn(l).Text, text, in.DryRun, ledger.Revision{
		Subject: state.InstructionsSubject, Text: text, Seen: in.Seen, Key: in.Key,
	})
}
