package ops

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
)

// ChatHistoryInput picks the end of the chat.
type ChatHistoryInput struct {
	// Last is how many messages: 20 if it is 0, and all of them if it is less.
	Last int `json:"last,omitempty"`
}

// ChatHistory returns messages, oldest first.
func (s *Session) ChatHistory(in ChatHistoryInput) ([]ChatMessage, error) {
	const usual = 20
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	messages := markWaits(lead.Chat(l, cmp.Or(in.Last, usual)), lead.Read(l).Waits())
	for i, message := range messages { // not as they arrive, which may be ahead of what they announce
		_, asked := lead.Announced(message.Message)
		messages[i].Settled = asked && !message.Waits
	}
	return messages, nil
}

func markWaits(messages []*state.Message, waits []lead.Wait) []ChatMessage {
	all := make([]ChatMessage, len(messages))
	for i, message := range messages {
		awaited := func(w lead.Wait) bool { return w.ID == message.ID || w.ID == message.Ref }
		all[i] = ChatMessage{Message: message, Waits: slices.ContainsFunc(waits, awaited)}
	}
	return all
}

// FollowChat passes on the end of the chat, and then what is added to it and
// where the lead stands, after each change, until ctx ends.
func (s *Session) FollowChat(ctx context.Context, in ChatHistoryInput, each func([]ChatMessage, Lead) error) error {
	fresh, err := s.ChatHistory(in)
	if err != nil {
		return err
	}
	var reader lead.Reader
	l, told := s.ledger, map[string]bool{}
	for _, message := range reader.Read(l).Chat {
		told[message.ID] = true
	}
	return l.Until(ctx, func() (bool, error) {
		b := reader.Read(l)
		for _, message := range markWaits(b.Chat, b.Waits()) {
			if !told[message.ID] && !message.Partial {
				told[message.ID], fresh = true, append(fresh, message)
			}
		}
		defer func() { fresh = nil }()
		return false, each(fresh, leadOf(l, b))
	})
}

// AwaitReply returns what was added to the chat after a message, once the lead has
// ended the turn in which it read that.
func (s *Session) AwaitReply(ctx context.Context, sent ChatMessage) (replies []ChatMessage, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	var reader lead.Reader
	err = l.Until(ctx, func() (bool, error) {
		b := reader.Read(l)
		replies = slices.DeleteFunc(markWaits(b.Chat, b.Waits()), func(m ChatMessage) bool {
			return state.CompareMessages(m.Message, sent.Message) <= 0
		})
		return b.Replied(sent.Message)
	})
	if err == nil && len(replies) == 0 {
		s.notify("the lead had nothing to say")
	} else if errors.Is(err, context.DeadlineExceeded) {
		s.notify("no reply yet (timeout); the message is kept, and `fleet chat --history` will show the reply")
	}
	return orEmpty(replies), err
}
