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
)

// Ask puts a numbered question to the person, in the chat. One that has been asked
// before is returned as it stands, and is not asked again.
func Ask(l *ledger.Ledger, author tasks.Author, question, advice, order string) (item *state.Item, err error) {
	question = strings.TrimSpace(question)
	if err := cmp.Or(required("question", question), required("advice", advice)); err != nil {
		return nil, err
	}
	err = l.Exclusively(func() error {
		revision := state.Revision{
			State: state.Undecided, Number: 1, Question: question, Advice: advice, Order: order,
			AfterSeq: lastSeq(l),
		}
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
		_, err := Say(l, state.Lead, item.ID, state.Remark{
			Voice: state.LeadVoice, Text: text, Order: item.Order, Topic: string(state.Question), Ref: item.ID,
		})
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
		if decision != "" && !slices.ContainsFunc(Chat(l, max(KeptMessages, 2*(lastSeq(l)-open[0].AfterSeq))), answered) {
			return errors.New("the person has said nothing since you asked, and no one else's words are their answer")
		}
		item, err = revise(l, author, state.Decisions, open[0], "", func(r *state.Revision) {
			r.State, r.Text = state.Decided, decision
			if decision == "" {
				r.State = state.Removed
			}
		})
		return err
	})
	return item, err
}
