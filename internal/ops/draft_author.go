package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/suggest"
)

// AuthorInput opens a draft, changes it, and then reviews, saves or publishes it.
// With no Draft it makes one: From something, from a Definition, or blank.
type AuthorInput struct {
	Draft, From string
	Definition  *string
	Name, On    string
	Pick        string
	Review      bool
	// Save takes the Digest of a review.
	Save    bool
	Digest  string
	Publish string
	Key     string
}

// Authored is a draft, and what was done with it.
type Authored struct {
	draft.Draft
	*Review
	Saved     *StandingAgent `json:"saved,omitempty"`
	Published string         `json:"published,omitempty"`
}

// Author calls no model.
func (s *Session) Author(ctx context.Context, in AuthorInput) (Authored, error) {
	shelf, err := s.shelf()
	switch {
	case err != nil:
		return Authored{}, err
	case in.Save && (in.Draft == "" || in.Digest == "" || in.Review):
		return Authored{}, errors.New("a save follows a review: run `fleet author DRAFT --review`, then `fleet author DRAFT --save --review-digest DIGEST`")
	case in.Digest != "" && !in.Save:
		return Authored{}, errors.New("--review-digest needs --save")
	case in.Draft != "" && in.From != "":
		return Authored{}, errors.New("--from makes a new draft, so it takes no DRAFT")
	}
	return draft.Once(shelf, in.Key, in, func() (done Authored, err error) {
		if done.Draft, err = s.prepareDraft(shelf, in); err != nil {
			return done, err
		}
		if in.Review {
			done.Draft, done.Review, err = s.reviewDraft(ctx, done.ID)
		} else if in.Save {
			done.Draft, done.Saved, err = s.saveDraft(ctx, done.ID, in.Digest)
		}
		if err == nil && in.Publish != "" {
			done.Published, err = in.Publish, s.publishDraft(ctx, in.Publish, done.Draft)
		}
		return done, err
	})
}

func (s *Session) prepareDraft(shelf draft.Shelf, in AuthorInput) (d draft.Draft, err error) {
	change := func(d *draft.Draft) (err error) {
		next := d.Definition
		if in.Pick != "" {
			err = d.Pick(in.Pick)
			next = d.Definition
		}
		if in.Definition != nil && err == nil {
			next, err = definition.Parse(*in.Definition)
		}
		if in.Name != "" && err == nil {
			next.Name, err = in.Name, definition.CheckName(in.Name)
		}
		if in.On != "" && in.On != d.On {
			d.On = in.On
			d.Touch()
		}
		d.Set(next)
		d.Title = cmp.Or(d.Title, draft.TitleOf(next.Description))
		return err
	}
	if in.Draft != "" {
		return shelf.Change(in.Draft, change)
	}
	d.Definition = definition.Blank()
	if in.From != "" {
		d, err = s.draftFrom(in.From)
	}
	if err != nil {
		return d, err
	}
	if err := change(&d); err != nil {
		return d, err
	}
	return shelf.Add(d)
}

// draftFrom takes a saved agent before a library entry, unless it is asked for library/LABEL.
func (s *Session) draftFrom(from string) (d draft.Draft, err error) {
	l, err := s.Ledger()
	if err != nil {
		return d, err
	}
	if agent := standing.Lookup(l, from); agent != nil {
		return draft.Draft{Definition: agent.Def, Edits: agent.Name, Base: agent.RevisionID}, agent.Unreadable
	}
	entries, err := s.Library()
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Label)
		if from == entry.Label || from == "library/"+entry.Label {
			return draft.Draft{Definition: entry.Definition}, nil
		}
	}
	for _, agent := range standing.All(l) {
		names = append(names, agent.Name)
	}
	return d, cmp.Or(err, fmt.Errorf("no standing agent or library entry %.70q: %s", from, suggest.Among(from, names)))
}
