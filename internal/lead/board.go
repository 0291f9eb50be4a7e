package lead

import (
	"slices"

	"github.com/fleetfs/fleet/internal/state"
)

// A Board is all that is open for a fleet's lead. What has been archived is not on it.
type Board struct {
	Office state.Office
	// Leads are the tasks that are, or were, its conversation, and Work the others.
	Leads []*state.Task
	Work  []*Work

	Chat      []*state.Message
	Orders    []*state.Order
	Lists     map[state.List][]*state.Item
	Gates     []*state.Gate
	Secrets   []*state.Secret
	Proposals []*state.Proposed
	// Mail is the lead's unread mail. Only its host reads that.
	Mail []Letter

	told  []Event
	heard map[string]bool
}

// Current returns the task that is the lead's conversation, or nil.
func (b *Board) Current() (current *state.Task) {
	for _, task := range b.Leads {
		ours := task.Spawn.Conversation == b.Office.Conversation() && task.Spawn.Host == b.Office.Host
		if ours && (current == nil || task.Spawn.Generation > current.Spawn.Generation) {
			current = task
		}
	}
	return current
}

// Order returns the order that has a name, unless it is archived.
func (b *Board) Order(name string) *state.Order {
	return find(b.Orders, func(o *state.Order) bool { return o.Name == name })
}

// Message returns the chat message that has an id, unless it is archived.
func (b *Board) Message(id string) *state.Message {
	return find(b.Chat, func(m *state.Message) bool { return m.ID == id })
}

// OpenOrders returns the orders that are open, oldest first.
func (b *Board) OpenOrders() []*state.Order { return keep(b.Orders, (*state.Order).Open) }

// WorkOn returns the tasks of an order.
func (b *Board) WorkOn(order string) []*Work {
	return keep(b.Work, func(w *Work) bool { return w.Spawn.Order == order })
}

// Items returns the items of a list that are in one of some states.
func (b *Board) Items(list state.List, states ...state.ItemState) []*state.Item {
	return keep(b.Lists[list], func(item *state.Item) bool { return slices.Contains(states, item.State) })
}

func keep[T any](all []T, wanted func(T) bool) (kept []T) {
	for _, one := range all {
		if wanted(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

func find[T any](all []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i]
	}
	return nil
}
