package lead

import (
	"cmp"
	"slices"
	"strings"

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

// Records is what a board needs of a ledger.
type Records interface {
	Subjects(prefix string) []string
	Count(subject string) int
	About(subject string) []state.Entry
}

// A Reader reads one fleet's board. It folds again only the subjects that have
// changed, so a node keeps one. The zero value is ready, for one goroutine.
type Reader struct {
	// Skip is a subject to leave out.
	Skip  string
	folds map[string]*fold
}

// A fold is one subject, as of a number of its records.
type fold struct {
	records int
	heard   map[string]bool
	value   any
	used    bool
}

// Read returns a fleet's board.
func Read(l Records) *Board { return new(Reader).Read(l) }

// Read returns the board as it stands. The caller must not change what is on it.
func (r *Reader) Read(l Records) *Board {
	if r.folds == nil {
		r.folds = map[string]*fold{}
	}
	b := &Board{Lists: map[state.List][]*state.Item{}, heard: map[string]bool{}}
	for _, subject := range l.Subjects("") {
		if prefix, _, _ := strings.Cut(subject, "/"); folders[prefix] != nil && subject != r.Skip {
			r.place(b, l, subject, r.fold(l, subject, folders[prefix]))
		}
	}
	for subject, f := range r.folds {
		if !f.used {
			delete(r.folds, subject)
		}
		f.used = false
	}
	slices.SortFunc(b.Chat, state.CompareMessages)
	slices.SortStableFunc(b.Work, func(x, y *Work) int { return cmp.Compare(x.Requests[0].Created, y.Requests[0].Created) })
	slices.SortStableFunc(b.Orders, func(x, y *state.Order) int { return cmp.Compare(x.Opened, y.Opened) })
	for _, items := range b.Lists {
		slices.SortFunc(items, state.CompareItems)
	}
	return b
}

// Forget is for a subject that may have changed while it was archived.
func (r *Reader) Forget(subject string) {
	if f := r.folds[subject]; f != nil && f.records == 0 {
		delete(r.folds, subject)
	}
}

type folder func([]state.Entry) any

func foldWith[T any](fold func([]state.Entry) T) folder {
	return func(entries []state.Entry) any { return fold(entries) }
}

// folders holds the fold of each kind of subject, by its first word.
var folders = map[string]folder{
	state.Lead: foldWith(state.OfficeOf), "task": foldWith(worksOf), "chat": foldWith(state.MessageOf), "order": foldWith(state.OrderOf),
	"decision": foldWith(state.ItemOf), "checklist": foldWith(state.ItemOf), "memo": foldWith(state.ItemOf),
	"gate": foldWith(state.GateOf), "secret": foldWith(state.SecretOf), "proposal": foldWith(state.ProposedOf), "event": foldWith(toldIn),
}

func (r *Reader) fold(l Records, subject string, with folder) *fold {
	f, records := r.folds[subject], l.Count(subject)
	if f == nil || f.records != records {
		entries := l.About(subject)
		f = &fold{records: records, heard: state.HeardIn(entries), value: with(entries)}
		r.folds[subject] = f
	}
	f.used = true
	return f
}

func (r *Reader) place(b *Board, l Records, subject string, f *fold) {
	for id := range f.heard {
		b.heard[id] = true
	}
	switch value := f.value.(type) {
	case state.Office:
		b.Office = value
	case []Work:
		for _, work := range value {
			if work.Spawn.Role.Leads() {
				b.Leads = append(b.Leads, work.Task)
			} else if work.Spawn.Role == "" {
				b.Work = append(b.Work, r.withBranch(l, work))
			}
		}
	case *state.Message:
		b.Chat = add(b.Chat, value)
	case *state.Order:
		b.Orders = add(b.Orders, value)
	case *state.Item:
		list := state.List(subject[:strings.Index(subject, "/")+1])
		b.Lists[list] = add(b.Lists[list], value)
	case *state.Gate:
		b.Gates = add(b.Gates, value)
	case *state.Secret:
		b.Secrets = add(b.Secrets, value)
	case *state.Proposed:
		b.Proposals = add(b.Proposals, value)
	case []Event:
		b.told = append(b.told, value...)
	}
}

// add leaves out a subject whose first record is still on its way.
func add[T any](all []*T, one *T) []*T {
	if one == nil {
		return all
	}
	return append(all, one)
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
	if i := slices.IndexFunc(b.Orders, func(o *state.Order) bool { return o.Name == name }); i >= 0 {
		return b.Orders[i]
	}
	return nil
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
