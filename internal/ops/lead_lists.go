package ops

import (
	"errors"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// An Item is a decision, an entry of the checklist or a memo.
type Item struct {
	*state.Item
	// Work is where the agents that it is linked to stand, and their changes.
	Work []Work `json:"work,omitempty"`
}

// Items returns one of the lead's lists. With all, it also has what has been
// removed, sent or archived.
func (s *Session) Items(of state.List, all bool) (rows []Item, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	b := &lead.Board{}
	if of == state.Checklist {
		b = s.leadBoard(l)
	}
	for _, item := range lead.Items(l, of, all) {
		row := Item{Item: item}
		for _, work := range b.Work {
			if slices.Contains(item.Agents, work.Name) {
				row.Work = append(row.Work, workOf(work))
			}
		}
		rows = append(rows, row)
	}
	return orEmpty(rows), nil
}

// DecideInput asks a numbered question, logs its answer, or logs a decision that
// needed no question.
type DecideInput struct {
	Question string `json:"question,omitempty"`
	Advice   string `json:"advice,omitempty"`
	Number   int    `json:"number,omitempty"`
	Decision string `json:"decision,omitempty"`
	Order    string `json:"order,omitempty"`
}

// Decide is for the lead. With no input it lists the decisions.
func (s *Session) Decide(in DecideInput) ([]Item, error) {
	author, l, err := s.asLead()
	if err != nil {
		return nil, err
	}
	if in == (DecideInput{}) {
		return s.Items(state.Decisions, false)
	}
	if in.Order, err = orderFor(l, in.Order); err != nil {
		return nil, err
	}
	var item *state.Item
	switch {
	case in.Number != 0:
		item, err = lead.Settle(l, author, in.Number, strings.TrimSpace(in.Decision))
	case in.Question != "" && in.Decision != "":
		err = errors.New("give a question to ask it, or its number and the decision once the person has answered")
	case in.Question != "":
		item, err = lead.Ask(l, author, in.Question, in.Advice, in.Order)
	default:
		item, err = lead.AddItem(l, author, state.Decisions, state.Revision{State: state.Decided, Text: in.Decision, Order: in.Order}, "")
	}
	return []Item{{Item: item}}, err
}

// orderFor returns the order that something belongs to: the one that is named, else
// the only one that is open, else none.
func orderFor(l *ledger.Ledger, name string) (string, error) {
	order, err := lead.FindOpenOrder(l, name)
	if err == nil {
		return order.Name, nil
	}
	if name == "" {
		return "", nil
	}
	return "", err
}

// ChangeDecisionInput replaces a decision, or revokes it if there is no text.
type ChangeDecisionInput struct {
	KeyedRef
	Text   string `json:"text,omitempty"`
	Reason string `json:"reason"`
}

// ChangeDecision is for a person. The lead is told at its next wake.
func (s *Session) ChangeDecision(in ChangeDecisionInput) ([]Item, error) {
	author, l, err := s.asKeeper("change a decision")
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(in.Reason) == "" {
		return nil, errors.New("give a reason, which the lead is told")
	}
	item, err := lead.ReviseItem(l, author, state.Decisions, in.ID, in.Key, func(r *state.Revision) {
		r.State, r.Reason = state.Removed, in.Reason
		if in.Text != "" {
			r.State, r.Text = state.Decided, strings.TrimSpace(in.Text)
		}
	})
	return []Item{{Item: item}}, err
}

// NudgeInput is why the person is wanted.
type NudgeInput struct {
	Text string `json:"text"`
}

// Nudge is for the lead: it writes in the chat and notifies the person. A second
// one, before they have spoken, is refused.
func (s *Session) Nudge(in NudgeInput) (ChatMessage, error) {
	_, l, err := s.asLead()
	if err != nil {
		return ChatMessage{}, err
	}
	if slices.ContainsFunc(lead.Read(l).Waits(), func(w lead.Wait) bool { return w.Kind == lead.Nudge }) {
		return ChatMessage{}, errors.New("the person has not answered your last nudge: put this in your reply")
	}
	message, err := lead.Say(l, state.Lead, "", state.Remark{Voice: state.LeadVoice, Text: in.Text, Topic: string(lead.Nudge)})
	return ChatMessage{Message: message, Waits: true}, err
}
