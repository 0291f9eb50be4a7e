package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/suggest"
)

// shelf is for a person alone, as a draft is theirs and a save grants rights.
func (s *Session) shelf() (draft.Shelf, error) {
	if err := s.inPerson("author a standing agent"); err != nil {
		return "", err
	}
	fleet, err := s.Fleet()
	if err != nil {
		return "", err
	}
	dir, err := home.Create()
	if err != nil {
		return "", err
	}
	return draft.Open(dir, fleet.Topic())
}

func (s *Session) changeDraft(id string, change func(*draft.Draft) error) (draft.Draft, error) {
	shelf, err := s.shelf()
	if err != nil {
		return draft.Draft{}, err
	}
	return shelf.Change(id, change)
}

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
			done.Draft, done.Review, err = s.review(ctx, done.ID)
		} else if in.Save {
			done.Draft, done.Saved, err = s.save(ctx, done.ID, in.Digest)
		}
		if err == nil && in.Publish != "" {
			done.Published, err = in.Publish, s.publish(ctx, in.Publish, done.Draft)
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
	if d.Definition = definition.Blank(); in.From != "" {
		d, err = s.draftFrom(in.From)
	}
	if err != nil {
		return d, err
	} else if err := change(&d); err != nil {
		return d, err
	}
	return shelf.Add(d)
}

// draftFrom takes a saved agent before a library entry, unless it is asked for library/LABEL.
func (s *Session) draftFrom(from string) (d draft.Draft, err error) {
	l, err := s.Ledger()
	if err != nil {
		return d, err
	} else if agent := standing.Lookup(l, from); agent != nil {
		return draft.Draft{Definition: agent.Def, Edits: agent.Name, Base: agent.RevisionID}, agent.Unreadable
	}
	entries, err := s.Library()
	var names []string
	for _, entry := range entries {
		if names = append(names, entry.Label); from == entry.Label || from == "library/"+entry.Label {
			return draft.Draft{Definition: entry.Definition}, nil
		}
	}
	for _, agent := range standing.All(l) {
		names = append(names, agent.Name)
	}
	return d, cmp.Or(err, fmt.Errorf("no standing agent or library entry %.70q: %s", from, suggest.Among(from, names)))
}

// A LibraryEntry is a Definition to start from.
type LibraryEntry struct {
	Label      string                `json:"label"`
	Definition definition.Definition `json:"definition"`
}

// Library lists the entries that fleet ships, and those that the owner has published.
func (s *Session) Library() (entries []LibraryEntry, err error) {
	own, err := ownLedger()
	if err != nil {
		return nil, err
	}
	texts := standing.Library(own)
	for _, label := range slices.Sorted(maps.Keys(texts)) {
		if d, err := definition.Parse(texts[label]); err != nil {
			s.notify("the library's %s cannot be read: %v", label, err)
		} else {
			entries = append(entries, LibraryEntry{label, d})
		}
	}
	return entries, nil
}

func (s *Session) publish(ctx context.Context, label string, d draft.Draft) error {
	own, err := s.layerToEdit(ctx, false)
	if err != nil {
		return err
	} else if d.Rival != nil {
		return draft.ErrCollision
	}
	return standing.Publish(own, label, d.Definition)
}

// AgentDrafts lists the person's drafts, newest first.
func (s *Session) AgentDrafts() ([]draft.Draft, error) {
	shelf, err := s.shelf()
	if err != nil {
		return nil, err
	}
	drafts, problems := shelf.List()
	if problems != nil {
		s.notify("%v", problems)
	}
	return list(drafts), nil
}

// AgentDraft returns one draft.
func (s *Session) AgentDraft(id string) (draft.Draft, error) {
	shelf, err := s.shelf()
	if err != nil {
		return draft.Draft{}, err
	}
	return shelf.Read(id)
}

// RenameDraft gives a draft a title.
func (s *Session) RenameDraft(id, title, key string) (draft.Draft, error) {
	shelf, err := s.shelf()
	if title = draft.TitleOf(title); err != nil || title == "" {
		return draft.Draft{}, cmp.Or(err, errors.New("the title is empty"))
	}
	return draft.Once(shelf, key, []string{"rename", id, title}, func() (draft.Draft, error) {
		return shelf.Change(id, func(d *draft.Draft) error { d.Title = title; return nil })
	})
}

// DeleteDraft removes a draft and its chat. What was saved from it stays.
func (s *Session) DeleteDraft(id, key string) (draft.Draft, error) {
	shelf, err := s.shelf()
	if err != nil {
		return draft.Draft{}, err
	}
	return draft.Once(shelf, key, []string{"delete", id}, func() (draft.Draft, error) {
		d, err := shelf.Remove(id)
		return draft.Draft{ID: d.ID, Title: d.Title}, err // a key keeps nothing more of it
	})
}

// EditDraft takes a person's edit of base, which the draft may have moved on from.
func (s *Session) EditDraft(id string, base definition.Definition, text string) (draft.Draft, error) {
	return s.changeDraft(id, func(d *draft.Draft) error {
		edited, err := definition.Parse(text)
		if err != nil {
			return err
		} else if d.Rival != nil {
			return draft.ErrCollision
		}
		d.Edit(base, edited)
		return nil
	})
}

// SetDraftModel chooses the model that a draft's chat talks to.
func (s *Session) SetDraftModel(id, model string) (draft.Draft, error) {
	return s.changeDraft(id, func(d *draft.Draft) error { d.Model = model; return nil })
}
