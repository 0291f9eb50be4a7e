package ops

import (
	"cmp"
	"errors"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/home"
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
	return orEmpty(drafts), nil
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
		}
		if d.Rival != nil {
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
