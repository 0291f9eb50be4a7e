package ops

import (
	"context"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/standing"
)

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

func (s *Session) publishDraft(ctx context.Context, label string, d draft.Draft) error {
	own, err := s.layerToEdit(ctx, false)
	if err != nil {
		return err
	}
	if d.Rival != nil {
		return draft.ErrCollision
	}
	return standing.Publish(own, label, d.Definition)
}
