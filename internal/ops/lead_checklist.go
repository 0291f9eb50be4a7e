package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
)

// A Tick adds an item to the checklist, or changes the one that has the id.
type Tick struct {
	ID    string          `json:"id,omitempty"`
	Text  string          `json:"text,omitempty"`
	State state.ItemState `json:"state,omitempty"`
	Agent string          `json:"agent,omitempty"`
}

// ChecklistInput changes some items.
type ChecklistInput struct {
	Items []Tick `json:"items,omitempty"`
}

// Checklist is for the lead. It returns the whole list.
func (s *Session) Checklist(in ChecklistInput) ([]Item, error) {
	author, l, err := s.asLead()
	if err != nil {
		return nil, err
	}
	order, _ := orderFor(l, "")
	for _, tick := range in.Items {
		if !slices.Contains([]state.ItemState{"", state.ToDo, state.Doing, state.Ticked, state.Removed}, tick.State) {
			return nil, fmt.Errorf("unknown state %.60q: use to do, doing, done or removed", tick.State)
		}
		apply := func(r *state.Revision) {
			r.Text, r.State = cmp.Or(strings.TrimSpace(tick.Text), r.Text), cmp.Or(tick.State, r.State)
			if tick.Agent != "" {
				r.Agents = []string{fmt.Sprintf("%.40s", tick.Agent)}
			}
		}
		for _, item := range lead.Items(l, state.Checklist, false) {
			if tick.ID == "" && item.Text == strings.TrimSpace(tick.Text) {
				tick.ID = item.ID
			}
		}
		if added := (state.Revision{State: state.ToDo, Order: order}); tick.ID == "" {
			apply(&added)
			_, err = lead.AddItem(l, author, state.Checklist, added, "")
		} else {
			_, err = lead.ReviseItem(l, author, state.Checklist, tick.ID, "", apply)
		}
		if err != nil {
			return nil, err
		}
	}
	return s.Items(state.Checklist, false)
}

// RemoveItemsInput picks items of the checklist. With no ids, it is those that are done.
type RemoveItemsInput struct {
	IDs    []string `json:"ids,omitempty"`
	Reason string   `json:"reason,omitempty"`
	Key    string   `json:"key,omitempty"`
}

// RemoveItems is for a person. The lead is told of any that was not done.
func (s *Session) RemoveItems(in RemoveItemsInput) (removed []Item, err error) {
	author, l, err := s.asKeeper("change the checklist")
	if err != nil {
		return nil, err
	}
	for _, id := range in.IDs {
		if _, err := lead.FindItem(l, state.Checklist, id); err != nil {
			return nil, err
		}
	}
	if len(in.IDs) == 0 {
		for _, item := range lead.Read(l).Items(state.Checklist, state.Ticked) {
			in.IDs = append(in.IDs, item.ID)
		}
	}
	for _, id := range in.IDs {
		item, err := lead.ReviseItem(l, author, state.Checklist, id, in.Key, func(r *state.Revision) {
			r.State = state.Removed
			r.Reason = in.Reason
		})
		if err != nil {
			return nil, err
		}
		removed = append(removed, Item{Item: item})
	}
	return orEmpty(removed), nil
}
