package ops

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/revise"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
)

// A PromptRow is one line of Prompts.
type PromptRow struct {
	ID   string `json:"id"`
	When string `json:"when"`
	// From says whose text is in force.
	From string `json:"from"`
	// Outdated means that our default has changed under an edit.
	Outdated bool `json:"outdated"`
	// Retired means that this version of fleet never sends it.
	Retired bool `json:"retired"`
	// Contested means that two edits were made at once.
	Contested bool `json:"contested"`
}

// A Prompt is one text that goes to a model, with the edits to it.
type Prompt struct {
	PromptRow
	Text         string            `json:"text"`
	Default      string            `json:"default"`
	Placeholders []string          `json:"placeholders"`
	Rules        []prompts.Rule    `json:"rules"`
	Warnings     []prompts.Warning `json:"warnings"`
	// Edits has the owner's, and then the fleet's.
	Edits []PromptEdit `json:"edits"`
}

// A PromptEdit is a person's version of a prompt.
type PromptEdit struct {
	Scope string `json:"scope"`
	Text  string `json:"text"`
	// Diff is from the default that the person edited.
	Diff   string        `json:"diff"`
	Update *PromptUpdate `json:"update,omitempty"`
	Rivals []string      `json:"rivals,omitempty"`
}

// A PromptUpdate is how our default has changed since an edit.
type PromptUpdate struct {
	Diff   string `json:"diff"`
	Merged string `json:"merged"`
	// Conflicts means that both changed the same words, which Merged marks.
	Conflicts bool `json:"conflicts"`
}

// Prompts lists every prompt, and the retired ones that have an edit.
func (s *Session) Prompts() (rows []PromptRow, err error) {
	s.noteIfNoFleet()
	layers, err := s.layers(false)
	for _, id := range idsIn(layers) {
		p, _ := promptIn(layers, id) // it exists
		rows = append(rows, p.PromptRow)
	}
	return rows, err
}

// PromptInput names a prompt.
type PromptInput struct {
	ID string `json:"id"`
	// Default leaves out all edits.
	Default bool `json:"default,omitempty"`
	// ThisFleet insists that a fleet is chosen.
	ThisFleet bool `json:"this_fleet,omitempty"`
}

// Prompt returns a prompt as it holds in the chosen fleet, or else in all.
func (s *Session) Prompt(in PromptInput) (Prompt, error) {
	if in.Default {
		return promptIn(nil, in.ID)
	}
	layers, err := s.layers(in.ThisFleet)
	if err != nil {
		return Prompt{}, err
	}
	return promptIn(layers, in.ID)
}

// EditedPrompts returns those of some prompts, or of all, that have an edit.
func (s *Session) EditedPrompts(ids []string, thisFleet bool) (edited []Prompt, err error) {
	layers, err := s.layers(thisFleet)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		ids = idsIn(layers)
	}
	for _, id := range ids {
		p, err := promptIn(layers, id)
		if err != nil {
			return nil, err
		}
		if p.Edits = slices.DeleteFunc(p.Edits, func(e PromptEdit) bool { return thisFleet && e.Scope != FromFleet }); len(p.Edits) > 0 {
			edited = append(edited, p)
		}
	}
	return orEmpty(edited), nil
}

func idsIn(layers []*ledger.Ledger) []string {
	ids := prompts.IDs()
	for _, l := range layers {
		ids = slices.AppendSeq(ids, maps.Keys(l.Edited(state.PromptPrefix)))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func promptIn(layers []*ledger.Ledger, id string) (Prompt, error) {
	ours, sent := prompts.Find(id)
	p := Prompt{
		PromptRow: PromptRow{ID: id, When: ours.When, From: FromDefault, Retired: !sent},
		Text:      ours.Default, Default: ours.Default, Placeholders: ours.Placeholders, Rules: ours.Rules,
		Warnings: []prompts.Warning{}, Edits: []PromptEdit{},
	}
	for _, l := range layers {
		if edit, ok := editIn(l, ours); ok {
			p.Edits = append(p.Edits, edit)
			p.Outdated = p.Outdated || edit.Update != nil
			p.Contested = p.Contested || edit.Rivals != nil
			if edit.Text != "" {
				p.Text, p.From = edit.Text, edit.Scope
			}
		}
	}
	if sent {
		p.Warnings = ours.Check(p.Text)
	} else if len(p.Edits) == 0 {
		return p, fmt.Errorf("no prompt %.60q (`fleet prompts list` shows them all): %s", id, suggest.Among(id, prompts.IDs()))
	}
	return p, nil
}

func editIn(l *ledger.Ledger, ours prompts.Prompt) (PromptEdit, bool) {
	versions := l.Versions(state.PromptPrefix + ours.ID)
	edit := PromptEdit{Scope: scopeOf(l), Text: versions.Text(), Rivals: versions.Rivals()}
	if edit.Text == "" {
		return edit, edit.Rivals != nil
	}
	base := versions[0].Default
	edit.Diff = revise.Diff("default", "mine", base, edit.Text)
	if base != ours.Default && ours.Default != "" {
		merged, clean := revise.Merge(base, edit.Text, ours.Default)
		edit.Diff = revise.Diff("old default", "mine", base, edit.Text)
		edit.Update = &PromptUpdate{Diff: revise.Diff("old default", "new default", base, ours.Default), Merged: merged, Conflicts: !clean}
	}
	return edit, true
}
