package ops

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// ChatInput is a message for the lead.
type ChatInput struct {
	Text  string   `json:"text"`
	Now   bool     `json:"now,omitempty"`
	Files []string `json:"files,omitempty"`
	Order string   `json:"order,omitempty"`
	// From names the integration that speaks. Its text is input, and not the person's.
	From string `json:"from,omitempty"`
	Key  string `json:"key,omitempty"`
}

// A ChatMessage is one message of the chat.
type ChatMessage struct {
	*state.Message
	// Waits means that it waits on the person.
	Waits bool `json:"waits"`
	// Settled means that it asked for an approval, a secret or a confirmation, and no longer waits.
	Settled bool `json:"-"`
}

// Chat says something to the lead. A lead that is working reads it as a steer.
func (s *Session) Chat(in ChatInput) (ChatMessage, error) {
	l, by, voice, err := s.speaker(in)
	if err = cmp.Or(err, lead.CheckMessage(in.Text, len(in.Files))); err != nil {
		return ChatMessage{}, err
	}
	if err := tasks.CheckPrivate(l); err != nil {
		return ChatMessage{}, err
	}
	remark := state.Remark{Voice: voice, Text: in.Text, Now: in.Now, Order: in.Order}
	if in.Order != "" {
		if _, err := lead.FindOrder(l, in.Order); err != nil {
			return ChatMessage{}, err
		}
	}
	if remark.Attachments, err = s.attach(l, by, in.Files); err != nil {
		return ChatMessage{}, err
	}
	office := lead.Office(l)
	repeated := l.Count(state.ChatPrefix+ledger.KeyID(by, in.Key)) > 0
	if voice == state.PersonVoice && office.Role == state.OperatorRole && len(in.Files) == 0 && !repeated {
		if remark.Topic, err = s.confirmInChat(l, in.Text); err != nil {
			return ChatMessage{}, err
		}
	}
	message, err := lead.Say(l, by, in.Key, remark)
	switch {
	case err != nil:
	case !office.Held():
		s.notify("no lead is running, so this waits for one: run `fleet lead start`")
	case tasks.Online()[office.Host]:
	case nodeIsDown():
		s.notify(waitsForNode)
	default:
		s.notify("the lead's machine, %s, is out of reach, so this waits for it; `fleet lead start` moves the lead here", office.Machine)
	}
	return ChatMessage{Message: message}, err
}

func (s *Session) speaker(in ChatInput) (l *ledger.Ledger, by string, voice state.Voice, err error) {
	if s.supervised() {
		return nil, "", "", errors.New("a supervised agent cannot write in the chat: call ask_lead")
	}
	if by = cmp.Or(in.From, s.agentName()); by == "" {
		l, err = s.asPerson("speak as the person (an agent or a script gives --from NAME)")
		return l, state.Person, state.PersonVoice, err
	}
	if slices.Contains([]string{state.Person, state.Lead, state.AutoPilot, state.ByNode}, by) {
		return nil, "", "", fmt.Errorf("input cannot come from %q: give another name", by)
	}
	if in.Now {
		return nil, "", "", errors.New("only the person may cut the lead's work short: leave out --now")
	}
	l, err = s.Ledger()
	return l, by, state.InputVoice, cmp.Or(protocol.CheckName(by), err)
}

func (s *Session) attach(l *ledger.Ledger, by string, paths []string) (attachments []protocol.Attachment, err error) {
	files, err := s.readAttachments(paths)
	for _, file := range files {
		attachment := protocol.NewAttachment(by, file.Name, file.Content)
		attachments = append(attachments, attachment)
		if !lead.Arrived(l.Fleet, attachment) {
			if err := l.Fleet.WriteFile(attachment.Path, file.Content); err != nil {
				return nil, err
			}
		}
	}
	return attachments, err
}
