package ops

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// SendMemosInput picks memos. With no ids, it is all that are queued.
type SendMemosInput struct {
	IDs []string `json:"ids,omitempty"`
}

// SendMemos gives each agent its memos in one message.
func (s *Session) SendMemos(in SendMemosInput) (Act, error) {
	author, l, err := s.asKeeper("send memos")
	if err != nil {
		return Act{}, err
	}
	memos := lead.Items(l, state.Memos, false)
	if len(in.IDs) > 0 {
		memos = make([]*state.Item, len(in.IDs))
	}
	for i, id := range in.IDs {
		if memos[i], err = lead.FindItem(l, state.Memos, id); err != nil {
			return Act{}, err
		}
	}
	revisions, shown := map[string]int{}, []string{"Send these memos:"}
	for _, memo := range memos {
		// What a person has queued for the lead is theirs to send.
		if memo.State == state.Unsent && (author.Person || !slices.Contains(memo.Agents, state.Lead)) {
			revisions[memo.ID] = memo.Revision.Revision
			shown = append(shown, "to "+strings.Join(memo.Agents, ", ")+": "+memo.Text)
		}
	}
	if len(revisions) == 0 {
		return Act{}, errors.New("no memo is queued: add one with `fleet memo add`")
	}
	if s.asksFirst() {
		return s.propose(proposal{Memos: revisions}, strings.Join(shown, "\n"))
	}
	return s.deliverMemos(l, author, revisions)
}

// deliverMemos marks the memos as sent only once all have them. Each delivery has
// a key, so that sending again completes what a failure left.
func (s *Session) deliverMemos(l *ledger.Ledger, author tasks.Author, revisions map[string]int) (act Act, err error) {
	memos := slices.DeleteFunc(lead.Items(l, state.Memos, false), func(memo *state.Item) bool { return revisions[memo.ID] == 0 })
	texts, keys := map[string][]string{}, map[string]string{}
	var addressed []*state.Item
	for _, memo := range memos {
		if memo.Revision.Revision != revisions[memo.ID] {
			return act, fmt.Errorf("the memo %s was changed after it was shown", tasks.Short(memo.ID))
		}
		names := addressees(l, memo.Agents)
		if len(names) > 0 {
			addressed = append(addressed, memo)
		}
		for _, name := range names {
			texts[name] = append(texts[name], memo.Text)
			keys[name] = protocol.DerivedID(keys[name], name, memo.ID, memo.Text)
		}
	}
	if len(texts) == 0 && len(memos) > 0 {
		return act, errors.New("no agent is at work, so the memos stay queued")
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		var sendErr error
		if text := strings.Join(texts[name], "\n\n"); name != state.Lead && l.Task(name) == nil {
			if sendErr = s.checkAddressee(l, author, name); sendErr == nil {
				sendErr = mailAsLead(l, name, text, "", keys[name])
			}
		} else {
			_, sendErr = s.Steer(SteerInput{Name: name, Text: text, Key: keys[name]})
		}
		act.Mailed, err = append(act.Mailed, name), errors.Join(err, sendErr)
	}
	if err != nil {
		return act, fmt.Errorf("%w; the memos stay queued, and sending them again reaches no one twice", err)
	}
	if left := len(memos) - len(addressed); left > 0 {
		s.notify("no agent is at work, so what is for all stays queued (%d of %d memos)", left, len(memos))
	}
	for _, memo := range addressed {
		_, reviseErr := lead.ReviseItem(l, author, state.Memos, memo.ID, "", func(memo *state.Revision) { memo.State = state.Mailed })
		err = errors.Join(err, reviseErr)
	}
	return act, err
}

// addressees spells out "all": the workers that have started and are open.
func addressees(l *ledger.Ledger, names []string) []string {
	if slices.Contains(names, protocol.Everyone) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == protocol.Everyone })
		for _, task := range state.Tasks(l.Entries(state.TaskPrefix)) {
			if task.Open() && task.Attempt != "" && task.Spawn.Role == "" && task.Spawn.Kind != state.Review && !slices.Contains(names, task.Name) {
				names = append(names, task.Name)
			}
		}
	}
	return names
}

func mailAsLead(l *ledger.Ledger, to, text, replyTo, key string) error {
	sender, err := l.Fleet.Agent(state.Lead)
	if err != nil {
		return err
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	_, err = sender.Send(fleetfs.Draft{
		To: []string{to}, Subject: fmt.Sprintf("%.80s", subject), Body: text, ReplyTo: replyTo, Key: key, Sign: MailSigner(l.Fleet),
	})
	return err
}
