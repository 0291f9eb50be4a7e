package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
)

// namesLead reports whether a name is no task's, but the lead's or an order's.
func namesLead(l *ledger.Ledger, name string) bool {
	return name == state.Lead || l.Count(state.TaskSubject(name)) == 0 && len(l.About(state.OrderPrefix+name)) > 0
}

// checkSteered offers orders and standing agents as well as tasks for a name that is none.
func checkSteered(l *ledger.Ledger, name string) error {
	if l.Count(state.TaskSubject(name)) > 0 {
		return nil
	}
	orders := l.Subjects(state.OrderPrefix)
	agents := standing.All(l)
	if len(orders)+len(agents) == 0 || l.Task(name) != nil || standing.Lookup(l, name) != nil {
		return nil
	}
	var names []string
	for _, subject := range append(orders, l.Subjects(state.TaskPrefix)...) {
		_, known, _ := strings.Cut(subject, "/")
		if !standing.NamesRun(known) {
			names = append(names, known)
		}
	}
	for _, agent := range agents {
		names = append(names, agent.Name)
	}
	if len(agents) > 0 {
		return fmt.Errorf("no task, order or standing agent %.60q in %s: %s", name, l.Fleet.Topic(), suggest.Among(name, names))
	}
	return fmt.Errorf("no task or order %.60q in %s: %s", name, l.Fleet.Topic(), suggest.Among(name, names))
}

// steerLead is a chat message, with a steer's receipts.
func (s *Session) steerLead(l *ledger.Ledger, in SteerInput) (Steer, error) {
	chat := ChatInput{Text: in.Text, Now: in.Now, Key: in.Key}
	if in.Name != state.Lead {
		chat.Order = in.Name
	}
	sent, err := s.Chat(chat)
	if err != nil {
		return Steer{}, err
	}
	return Steer{
		ID: sent.ID, Task: in.Name, State: state.Pending, Machine: lead.Office(l).Machine, By: sent.By,
		Now: sent.Now, Created: sent.Created, Text: sent.Text,
	}, nil
}

func followLeadSteer(ctx context.Context, l *ledger.Ledger, steer Steer, each func(Steer) error) error {
	var reader lead.Reader
	told := 0
	return l.Until(ctx, func() (final bool, err error) {
		receipts := []Steer{steer}
		if task, wake := reader.Read(l).Carrier(steer.ID); wake != nil {
			receipts = receiptsOf(task, wake)
		}
		for ; told < len(receipts) && err == nil; told++ {
			steer.State = receipts[told].State
			steer.Detail = receipts[told].Detail
			steer.Machine = receipts[told].Machine
			final, err = steer.State.Final(), each(steer)
		}
		return final, err
	})
}

// answerLead settles something that the lead waits on the person for.
func (s *Session) answerLead(need Need, in AnswerInput) (Task, error) {
	l, err := s.asPerson("answer the lead")
	if err != nil {
		return Task{}, err
	}
	text := strings.TrimSpace(in.Text)
	first, rest := firstWord(text)
	given, understood := yesOrNo(first)
	switch {
	case text == "":
		err = errors.New("the answer needs some text")
	case need.Kind == lead.Approval || need.Kind == lead.Secret:
		err = fmt.Errorf("words cannot settle this %s: run %s", need.Kind, lead.HowToAnswer(need.Kind, need.ID))
	case need.Kind == lead.Confirmation && (!understood || given && rest != ""):
		err = errors.New("answer with yes alone, or with no and what to do instead")
	case need.Kind == lead.Confirmation:
		err = consent(l, need.ID, state.Consent{Given: given, Reason: rest}, in.Key)
	default:
		if item, findErr := lead.FindItem(l, state.Decisions, need.ID); need.Kind == state.Question && findErr == nil {
			text = fmt.Sprintf("%d: %s", item.Number, text)
		}
		_, err = s.Chat(ChatInput{Text: text, Key: in.Key})
	}
	status := leadOf(l, lead.Read(l))
	return Task{
		Name: state.Lead, State: status.State, Reason: status.Reason, Machine: status.Machine,
		Online: status.Online, Repo: status.Repo, Tool: status.Tool,
	}, err
}
