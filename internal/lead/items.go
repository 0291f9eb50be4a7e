package lead

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// Items returns a list. With all, it also has what is removed or archived.
func Items(l *ledger.Ledger, list state.List, all bool) []*state.Item {
	read := l.Entries
	if all {
		read = l.History
	}
	items := keep(state.EachSubject(read(string(list)), state.ItemOf), func(item *state.Item) bool {
		return all || item.State != state.Removed && item.State != state.Mailed
	})
	slices.SortFunc(items, state.CompareItems)
	return items
}

// FindItem returns the item whose id starts with what was typed.
func FindItem(l *ledger.Ledger, list state.List, typed string) (*state.Item, error) {
	var found []*state.Item
	if typed != "" {
		if found = state.EachSubject(l.Entries(string(list)+typed), state.ItemOf); found == nil {
			found = state.EachSubject(l.History(string(list)+typed), state.ItemOf)
		}
	}
	what := map[state.List]string{state.Decisions: "decision", state.Checklist: "checklist item", state.Memos: "memo"}[list]
	if len(found) == 0 {
		return nil, fmt.Errorf("no %s has the id %.60q", what, typed)
	} else if len(found) > 1 {
		return nil, fmt.Errorf("%d ids start with %.60q: give more of it", len(found), typed)
	}
	return found[0], nil
}

// AddItem adds to a list. One that the list has already, word for word, is returned.
func AddItem(l *ledger.Ledger, author tasks.Author, list state.List, revision state.Revision, key string) (item *state.Item, err error) {
	err = l.Exclusively(func() error {
		item, err = addItem(l, author, list, revision, key)
		return err
	})
	return item, err
}

func addItem(l *ledger.Ledger, author tasks.Author, list state.List, revision state.Revision, key string) (*state.Item, error) {
	revision.Text = strings.TrimSpace(revision.Text)
	if err := checkTexts("text", cmp.Or(revision.Text, revision.Question)); err != nil {
		return nil, err
	}
	for _, item := range Items(l, list, false) {
		if item.Text == revision.Text && item.Question == revision.Question && item.Order == revision.Order && slices.Equal(item.Agents, revision.Agents) {
			return item, nil
		}
		revision.Place = max(revision.Place, item.Place)
	}
	revision.Place, revision.Revision, revision.FromPerson = revision.Place+1, 1, author.Person
	id := cmp.Or(ledger.KeyID(author.Name, key), protocol.NewID())
	_, err := l.Write(ledger.Draft{Subject: string(list) + id, By: author.Name, Payload: revision, ID: id})
	return state.ItemOf(l.About(string(list) + id)), err
}

// ReviseItem changes an item, unless it has been removed or sent.
func ReviseItem(l *ledger.Ledger, author tasks.Author, list state.List, id, key string, change func(*state.Revision)) (item *state.Item, err error) {
	err = l.Exclusively(func() error {
		if item, err = FindItem(l, list, id); err == nil {
			item, err = revise(l, author, list, item, key, change)
		}
		return err
	})
	return item, err
}

func revise(l *ledger.Ledger, author tasks.Author, list state.List, item *state.Item, key string, change func(*state.Revision)) (*state.Item, error) {
	id := ledger.KeyID(author.Name, key)
	if slices.ContainsFunc(item.Revisions, func(r state.Revised) bool { return r.ID == id }) {
		return item, nil
	} else if item.State == state.Removed || item.State == state.Mailed {
		return nil, fmt.Errorf("%s has been %s", tasks.Short(item.ID), item.State)
	}
	next := item.Revision
	next.Revision, next.FromPerson, next.Reason = next.Revision+1, author.Person, ""
	change(&next)
	if err := checkTexts("text", cmp.Or(next.Text, next.Question), "reason?", next.Reason); err != nil {
		return nil, err
	}
	_, err := l.Write(ledger.Draft{Subject: string(list) + item.ID, By: author.Name, Payload: next, ID: id})
	return state.ItemOf(l.About(string(list) + item.ID)), err
}

// Ask puts a numbered question to the person, in the chat. One that has been asked
// before is returned as it stands, and is not asked again.
func Ask(l *ledger.Ledger, author tasks.Author, question, advice, order string) (item *state.Item, err error) {
	question = strings.TrimSpace(question)
	if err := checkTexts("question", question, "advice", advice); err != nil {
		return nil, err
	}
	err = l.Exclusively(func() error {
		revision := state.Revision{State: state.Undecided, Number: 1, Question: question, Advice: advice, Order: order, AfterSeq: lastSeq(l)}
		for _, earlier := range Items(l, state.Decisions, false) {
			if strings.EqualFold(earlier.Question, question) && (earlier.Order == order || earlier.State == state.Undecided) {
				item = earlier
			} else if earlier.State == state.Undecided {
				revision.Number = max(revision.Number, earlier.Number+1)
			}
		}
		if item == nil {
			if item, err = addItem(l, author, state.Decisions, revision, ""); err != nil {
				return err
			}
		}
		text := fmt.Sprintf("%d. %s\nAdvice: %s", item.Number, item.Question, item.Advice)
		_, err := Say(l, state.Lead, item.ID, state.Remark{Voice: state.LeadVoice, Text: text, Order: item.Order, Topic: string(state.Question), Ref: item.ID})
		return err
	})
	return item, err
}

// Settle logs the person's answer to a numbered question, or withdraws the question
// if there is no decision. Only the person can have answered.
func Settle(l *ledger.Ledger, author tasks.Author, number int, decision string) (item *state.Item, err error) {
	err = l.Exclusively(func() error {
		open := keep(Items(l, state.Decisions, false), func(i *state.Item) bool { return i.State == state.Undecided && i.Number == number })
		if len(open) == 0 {
			return fmt.Errorf("no question %d is open", number)
		}
		answered := func(m *state.Message) bool {
			return m.Voice == state.PersonVoice && m.Topic == "" && m.Seq > open[0].AfterSeq
		}
		if decision != "" && !slices.ContainsFunc(Chat(l, max(keptMessages, 2*(lastSeq(l)-open[0].AfterSeq))), answered) {
			return errors.New("the person has said nothing since you asked, and no one else's words are their answer")
		}
		item, err = revise(l, author, state.Decisions, open[0], "", func(r *state.Revision) {
			if r.State, r.Text = state.Decided, decision; decision == "" {
				r.State = state.Removed
			}
		})
		return err
	})
	return item, err
}
