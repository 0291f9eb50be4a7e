package ops

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A Talk is the end of the chat, with what belongs between its messages.
type Talk struct {
	Lead  Lead       `json:"lead"`
	Turns []TalkTurn `json:"turns"`
	// Earlier means that there may be messages before these.
	Earlier bool `json:"earlier"`
}

// A TalkTurn is a message, or a report of one of the lead's agents.
type TalkTurn struct {
	Message *state.Message `json:"message,omitempty"`
	// Receipt is how far a person's message got, and Need what the message waits on them for.
	Receipt state.Delivery `json:"receipt,omitempty"`
	Need    *Need          `json:"need,omitempty"`
	// Undo names the changes to memory that the message tells of, while any of them stands.
	Undo   string  `json:"undo,omitempty"`
	Report *Report `json:"report,omitempty"`
}

// Talk returns the last so many messages, oldest first.
func (s *Session) Talk(last int) (talk Talk, err error) {
	l, err := s.Ledger()
	if err != nil {
		return talk, err
	}
	b, messages := s.leadBoard(l), lead.Chat(l, last)
	talk.Lead, talk.Earlier = leadOf(l, b), len(messages) == last
	changes, err := s.changesToldIn(messages)
	var since protocol.Timestamp
	if talk.Earlier {
		since = messages[0].Created
	}
	reports, untold := reportsToLead(b, since, last), b.Untold()
	for _, message := range messages {
		for ; len(reports) > 0 && reports[0].Report.Created < message.Created; reports = reports[1:] {
			talk.Turns = append(talk.Turns, reports[0])
		}
		talk.Turns = append(talk.Turns, turnOf(b, message, talk.Lead.WaitsOnYou, changes, untold))
	}
	talk.Turns = orEmpty(append(talk.Turns, reports...))
	return talk, err
}

func (s *Session) changesToldIn(messages []*state.Message) ([]memory.Change, error) {
	var refs []string
	for _, message := range messages {
		if message.Topic == memory.ChatTopic {
			refs = append(refs, message.Ref)
		}
	}
	if refs == nil {
		return nil, nil
	}
	stores, err := s.stores(false)
	return recentOf(stores, 0, refs...), err
}

func turnOf(b *lead.Board, message *state.Message, needs []Need, changes []memory.Change, untold []lead.Event) TalkTurn {
	turn := TalkTurn{Message: message}
	if i := slices.IndexFunc(needs, func(n Need) bool { return n.ID == message.ID || n.ID == message.Ref }); i >= 0 {
		turn.Need = &needs[i]
	}
	if message.Topic == memory.ChatTopic && slices.ContainsFunc(changes, func(c memory.Change) bool {
		return !c.Undone && message.Ref != "" && (c.ID == message.Ref || c.Batch == message.Ref)
	}) {
		turn.Undo = message.Ref
	}
	if message.Voice != state.PersonVoice {
		return turn
	} else if task, wake := b.Carrier(message.ID); wake != nil {
		turn.Receipt = steerOf(task, wake).State
	} else if slices.ContainsFunc(untold, func(e lead.Event) bool { return e.Message == message.ID }) {
		turn.Receipt = state.Pending
	}
	return turn
}

func reportsToLead(b *lead.Board, since protocol.Timestamp, most int) (turns []TalkTurn) {
	for _, work := range b.Work {
		for _, told := range work.Reports {
			if work.Ours() && told.Created >= since {
				turns = append(turns, TalkTurn{Report: new(ReportOf(work.Task, told))})
			}
		}
	}
	slices.SortStableFunc(turns, func(a, b TalkTurn) int { return cmp.Compare(a.Report.Created, b.Report.Created) })
	turns, _ = newest(turns, most)
	return turns
}
