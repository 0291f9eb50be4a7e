package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/revise"
	"github.com/fleetfs/fleet/internal/state"
)

// A PromptDraft is where an edit of a prompt starts.
type PromptDraft struct {
	Draft
	// Edit is the one that is being replaced, if any.
	Edit PromptEdit `json:"edit"`
	// Inherited is what holds without it.
	Inherited string `json:"inherited"`
	Default   string `json:"default"`

	ledger *ledger.Ledger
	ours   prompts.Prompt
}

// DraftPrompt starts an edit, for one fleet or for all.
func (s *Session) DraftPrompt(ctx context.Context, id string, thisFleet bool) (draft PromptDraft, err error) {
	if _, err := s.Prompt(PromptInput{ID: id, ThisFleet: thisFleet}); err != nil {
		return draft, err
	}
	if draft.ledger, err = s.layerToEdit(ctx, thisFleet); err != nil {
		return draft, err
	}
	layers, err := draft.ledger.Layers()
	if err != nil {
		return draft, err
	}
	with, _ := promptIn(layers, id) // a retired one may have its only edit elsewhere
	without, _ := promptIn(layers[:len(layers)-1], id)
	draft.ours, _ = prompts.Find(id)
	draft.Default = draft.ours.Default
	draft.Edit, _ = editIn(draft.ledger, draft.ours)
	draft.Text = with.Text
	draft.Inherited = without.Text
	draft.Seen = draft.ledger.Versions(state.PromptPrefix + id).Seen()
	return draft, nil
}

// What to take when our default has changed under an edit.
const (
	TakeMerged = "merged"
	TakeMine   = "mine"
	TakeNew    = "new"
)

// SetPromptInput gives a prompt a new text, resets it, or settles an update.
type SetPromptInput struct {
	ID        string `json:"id"`
	Text      string `json:"text,omitempty"`
	Reset     bool   `json:"reset,omitempty"`
	Take      string `json:"take,omitempty"`
	ThisFleet bool   `json:"this_fleet,omitempty"`
	DryRun    bool   `json:"dry_run,omitempty"`
	Seen      string `json:"-"`
	Key       string `json:"key,omitempty"`
}

// SetPrompt is for a person. It warns of much, and refuses only empty text.
func (s *Session) SetPrompt(ctx context.Context, in SetPromptInput) (Edited, error) {
	draft, err := s.DraftPrompt(ctx, in.ID, in.ThisFleet)
	if err != nil {
		return Edited{}, err
	}
	text, err := draft.wanted(in)
	if err != nil {
		return Edited{}, err
	}
	revision := ledger.Revision{Subject: state.PromptPrefix + in.ID, Seen: in.Seen, Key: in.Key}
	edited := Edited{ID: in.ID, Warnings: []prompts.Warning{}}
	if text != draft.Inherited {
		revision.Text, revision.Default, edited.Warnings = text, draft.ours.Default, draft.ours.Check(text)
	}
	if secret := secretIn(revision.Text); secret != "" {
		edited.Warnings = append(edited.Warnings, prompts.Warning{
			Kind: "secret", Text: "it holds " + secret + ", which will be sent to models and to all your machines",
		})
	}
	if strings.Contains(revision.Text, revise.ConflictStart) {
		edited.Warnings = append(edited.Warnings, prompts.Warning{
			Kind: "conflict_marks", Text: "the marks of a conflict are still in it, and will be sent",
		})
	}
	if shown, _ := s.Prompt(PromptInput{ID: in.ID}); !in.ThisFleet && !in.DryRun && shown.From == FromFleet {
		s.notify("this fleet has its own %s, which still applies there; --this-fleet changes that one", in.ID)
	}
	return s.revise(draft.ledger, edited, draft.Text, text, in.DryRun, revision)
}

func (d PromptDraft) wanted(in SetPromptInput) (string, error) {
	switch update := d.Edit.Update; {
	case in.Reset && in.Take+in.Text != "", in.Take != "" && in.Text != "":
		return "", errors.New("give only one of a text, a reset and what to take")
	case in.Reset:
		return d.Inherited, nil
	case d.ours.Default == "":
		return "", fmt.Errorf("%s is no longer sent, so an edit would change nothing; `fleet prompts reset %[1]s` drops yours", in.ID)
	case in.Take == "":
	case !slices.Contains([]string{TakeMerged, TakeMine, TakeNew}, in.Take):
		return "", fmt.Errorf("cannot take %.40q: use merged, mine or new", in.Take)
	case in.Take == TakeMine, update == nil: // a repeat finds it settled
		return d.Text, nil
	case in.Take == TakeNew:
		return d.ours.Default, nil
	case update.Conflicts:
		return "", fmt.Errorf("you and the new default changed the same words of %s: take mine or new, or settle it with `fleet prompts edit %[1]s`", in.ID)
	default:
		return update.Merged, nil
	}
	text, err := tidyText("text", in.Text)
	if text == "" {
		return "", fmt.Errorf("a prompt cannot be empty; `fleet prompts reset %s` restores the default", in.ID)
	}
	return text, err
}
