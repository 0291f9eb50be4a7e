package lead

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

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
