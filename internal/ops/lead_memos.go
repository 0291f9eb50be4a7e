package ops

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// MemoInput adds a memo, or changes the one that has the id.
type MemoInput struct {
	ID     string   `json:"id,omitempty"`
	Text   string   `json:"text,omitempty"`
	To     []string `json:"to,omitempty"`
	Remove bool     `json:"remove,omitempty"`
	Key    string   `json:"key,omitempty"`
}

// PutMemo queues a note. A person's is for the lead unless it says otherwise.
func (s *Session) PutMemo(in MemoInput) (*state.Item, error) {
	author, l, err := s.asKeeper("write memos")
	if err != nil {
		return nil, err
	}
	if in.To = splitNames(in.To); len(in.To) == 0 && in.ID == "" && author.Person {
		in.To = []string{state.Lead}
	} else if len(in.To) == 0 && in.ID == "" {
		return nil, errors.New("say whom the memo is for")
	}
	for _, name := range in.To {
		if err := s.checkAddressee(l, author, name); err != nil {
			return nil, err
		}
	}
	if in.ID == "" {
		return lead.AddItem(l, author, state.Memos, state.Revision{State: state.Unsent, Text: in.Text, Agents: in.To}, in.Key)
	}
	return lead.ReviseItem(l, author, state.Memos, in.ID, in.Key, func(memo *state.Revision) {
		if in.Remove {
			memo.State = state.Removed
		}
		if text := strings.TrimSpace(in.Text); text != "" {
			memo.Text = text
		}
		if len(in.To) > 0 {
			memo.Agents = in.To
		}
	})
}

func (s *Session) checkAddressee(l *ledger.Ledger, author tasks.Author, name string) (err error) {
	mailOnly := name != state.Lead && l.Task(name) == nil && l.Fleet.HasAgent(name)
	switch {
	case name == state.Lead && !author.Person:
		return errors.New("a memo is for another agent")
	case name == state.Lead || name == protocol.Everyone || mailOnly && !author.Person:
	case mailOnly:
		return fmt.Errorf("%s is not supervised, so it takes mail and not memos: use `fleet send`", name)
	case author.Person:
		_, err = tasks.Find(l, name)
	default:
		_, err = s.findWorker(name)
	}
	return err
}
